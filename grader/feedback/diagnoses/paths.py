"""Diagnoses from the way that the smallest failing call takes through the student's code."""

import ast

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.literals import capped, shown
from grader.feedback.evidence.smallest import RunStep
from grader.feedback.evidence.student_code import Loop, called_name, heading
from grader.feedback.evidence.values import count
from grader.feedback.evidence.variations import with_value
from grader.feedback.judged import MismatchError

_IN_PLACE = ("sort", "reverse", "append", "extend", "insert", "remove", "shuffle", "print")
_LONGEST_QUOTE = 80


def missing_return(evidence: Evidence) -> Diagnosis | None:
    failure = evidence.smallest
    if not (failure and failure.recorded and failure.output.has_value):
        return None
    recorded, steps = failure.recorded, _own_steps(evidence)
    wants_value = recorded.expected and recorded.expected.value is not None
    if failure.output.value is not None or not recorded.call.is_called:
        return None
    if not (wants_value or isinstance(failure.verdict.error, MismatchError)):
        return None
    # None is then an answer like any other.
    if any(each.expected and each.expected.equals(failure.output) for each in evidence.calls):
        return None
    outputs = map(evidence.output, evidence.like(recorded))
    is_always = all(output.has_value and output.value is None for output in outputs)
    name = recorded.call.name or evidence.subject
    fact = f"{name} returns None{'' if is_always else ' for some inputs'}"
    line = steps[-1].code.line(steps[-1].statement) if steps else None
    match steps[-1].statement if steps else None:
        case ast.Return(None):
            advice = "Work out the result, and put it after `return`."
            return Diagnosis(
                "bare return", f"{fact}: `return` in {line} has no value.", advice, line
            )
        case ast.Return(value) if called_name(value) in _IN_PLACE:
            fact = f"{fact}: `{called_name(value)}` returns None, and {line} passes that on."
            return Diagnosis("returns None of a call", fact, "Call it on a line of its own.", line)
        case ast.Return(ast.expr() as value):
            fact = f"{fact}, since `{_quote(value)}` in {line} is None."
            return Diagnosis("returns None", fact, "Look at where that gets its value.", line)
    fact = f"{fact}: it gets to its end without meeting a `return`."
    if is_always and failure.output.printed:
        return Diagnosis("prints", fact, "It prints, but printing is not returning.", line)
    if steps and isinstance(loop := steps[-1].statement, Loop):
        rounds = sum(step.is_entered for step in steps if step.statement is loop)
        ending = "runs through without returning" if rounds else "makes no round"
        fact += f" For one input the loop of {line} {ending}{_empties(evidence, steps[-1])}."
    advice = "Make every path through it end in a `return`."
    return Diagnosis("no return" if is_always else "sometimes no return", fact, advice, line)


def leaves_loop_at_once(evidence: Evidence) -> Diagnosis | None:
    steps = _own_steps(evidence)
    if not (steps and evidence.first_wrong and isinstance(steps[-1].statement, ast.Return)):
        return None
    code, end = steps[-1].code, steps[-1].statement
    for loop in code.around(end):
        if isinstance(loop, ast.For) and _always_returns(loop.body):
            fact = f"The loop of {code.line(loop)} never gets past its first round: every path "
            fact += "through it ends in a `return`."
            advice = "An answer that depends on all items can only be given after the loop."
            return Diagnosis("returns in the first round", fact, advice, code.line(end))
    return None


def unread_parameter(evidence: Evidence) -> Diagnosis | None:
    """An argument that the reference cannot do without is never read, or replaced before."""
    if not (evidence.several_wrong and evidence.definitions):
        return None
    code, first = evidence.definitions[0], evidence.several_wrong[0].filled
    for index, name in enumerate(code.parameters(None)[: len(first.call.args)]):
        uses = (one for one in code.parts if name in (*code.reads(one), *code.writes(one)))
        use = next(uses, code.tree)
        is_replaced = isinstance(use, ast.For) and use in code.tree.body and not use.orelse
        is_unread = use is code.tree or (is_replaced and name not in code.reads(use))
        if is_unread and not with_value(first, index, None).expected:
            fact = f"Your code never reads the argument `{name}`, but the result depends on it."
            if is_replaced:
                fact = f"The loop of {code.line(use)} overwrites `{name}` before anything reads it."
            return Diagnosis(
                f"ignores argument {index}", fact, line=code.line(use) if is_replaced else None
            )
    return None


def _always_returns(block: list[ast.stmt]) -> bool:
    for statement in block:
        if any(isinstance(node, ast.Continue) for node in ast.walk(statement)):
            return False
        is_choice = isinstance(statement, ast.If)
        branches = (getattr(statement, side) for side in ("body", "orelse"))
        if isinstance(statement, ast.Return) or (is_choice and all(map(_always_returns, branches))):
            return True
    return False


def way_to_the_result(evidence: Evidence) -> Diagnosis | None:
    """Which `return` gives a wrong answer of one word or number, and what has led there."""
    failure, steps = evidence.smallest, _own_steps(evidence)
    expected = failure.recorded.expected if failure and failure.recorded else None
    if not (failure and evidence.may_show(failure) and expected and steps):
        return None
    *earlier, last = steps
    is_compared = isinstance(failure.verdict.error, MismatchError) and count(expected.value) == 1
    if not (is_compared and isinstance(last.statement, ast.Return)):
        return None
    line, returned = last.code.line(last.statement), last.code.reads(last.statement)
    own, right = (capped(shown(one.value), _LONGEST_QUOTE) for one in (failure.output, expected))
    fact = f"On the failing call, `{_quote(last.statement)}` in {line} gives {own}, not {right}."
    for step in reversed(earlier):
        one = step.statement
        at = f"`{_quote(getattr(one, 'test', one))}` in line {one.lineno}"
        values = ", ".join(f"`{name} = {text}`" for name, (_, text) in step.variables.items())
        if any(name in returned for name in step.code.writes(one)) and not isinstance(one, Loop):
            cause = f"That was last set by {at}, with {values}."
        elif not any(isinstance(node, ast.Return) for node in ast.walk(one)):
            continue
        elif isinstance(one, ast.If | ast.While):
            cause = f"It gets there because {at} is {str(step.is_entered).lower()}, with {values}."
        elif isinstance(one, ast.For) and not step.is_entered:
            cause = f"It gets there after the loop {at} has run through without returning."
        else:
            continue
        at_fault = line if isinstance(one, ast.For) else step.code.line(one)
        return Diagnosis("", fact, cause.replace(", with .", "."), at_fault)
    return Diagnosis("", fact, line=line)


def _own_steps(evidence: Evidence) -> list[RunStep]:
    """Those of the answer itself, if the call was followed to its end."""
    steps = evidence.steps if evidence.has_all_steps else []
    return [step for step in steps if step.code is evidence.definitions[0]]


def _empties(evidence: Evidence, step: RunStep) -> str:
    is_clean = evidence.smallest and evidence.smallest.is_clean
    names = [name for name, (form, _) in step.variables.items() if form.startswith("an empty")]
    return f", since `{names[0]}` is empty" if names and is_clean else ""


def _quote(node: ast.AST) -> str:
    return capped(heading(node), _LONGEST_QUOTE)
