"""Diagnoses of code that raises, is stopped, or is not there to be called."""

import ast
import difflib
import re

from grader.feedback.diagnoses.exception_advice import ADVICE
from grader.feedback.diagnosis import Diagnosis, Line
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.places import (
    exception_name,
    exception_text,
    raising_line,
    source_of,
    without_path,
)
from grader.feedback.evidence.smallest import RunStep
from grader.feedback.evidence.values import digest
from grader.feedback.examples.messages import guarded_message
from grader.feedback.flags import is_refusal, missing_library
from grader.feedback.judged import (
    NO_NAME,
    InvalidSyntax,
    Misplaced,
    NeedsBlank,
    NoAnswer,
    StudentError,
)
from grader.libraries import how_to_install
from grader.result import Outcome
from grader.sandbox import Cause, Raised, Stopped

_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
} | {name: f"import {name}" for name in ("numpy", "math", "itertools", "random", "scipy", "copy")}
_ERROR_NAME = re.compile("[A-Za-z]{1,20}Error")
# Without values, only these words of a guest's are passed on.
_FORM = re.compile(r"None|a number|an empty (list|tuple|dict|set|string)")
_MOST_VARIABLES = 5
_STOPS = {
    Cause.CPU: "Most often a loop never ends: check that its condition can become false, and "
    "that the loop changes what the condition tests.",
    Cause.IDLE: "Take out any `sleep` and anything that waits for input.",
    Cause.MEMORY: "Look for a list that grows without end, or for a far too large array.",
    Cause.ENDED: "Do not call `exit`: return a result, or raise an exception.",
}


def no_answer(evidence: Evidence) -> Diagnosis | None:
    """Work that is there but cannot run. A plain blank needs no diagnosis."""
    for verdict in evidence.verdicts:
        text = guarded_message(verdict.error)
        match verdict.error:
            case Misplaced():
                return Diagnosis("misplaced", text)
            case InvalidSyntax(broken=broken):
                text, line = f"{text.rstrip('.')}.", Line(broken.label, broken.line)
                return Diagnosis("syntax error", text, "Python cannot run this code.", line)
            case NeedsBlank():
                return Diagnosis("needs a blank", text)
            case NoAnswer(outcome=outcome) if outcome is not Outcome.NOT_ATTEMPTED:
                return Diagnosis(f"top level {outcome}", text)
            case NoAnswer():
                return _left_in_raise(evidence)
    return None


def _left_in_raise(evidence: Evidence) -> Diagnosis | None:
    """The handout's `raise`, with the student's own code below it."""
    handout = b"".join(evidence.assignment.stub.values()).decode(errors="replace")
    for code in evidence.definitions[:1]:
        for block in (getattr(one, "body", []) for one in code.parts):
            for at, one in enumerate(block):
                below = (source_of(evidence.program, code.line(x)) for x in block[at + 1 :])
                is_stub = isinstance(one, ast.Raise) and "NotImplemented" in ast.unparse(one)
                if is_stub and any(line not in handout for line in below):
                    fact = f"The `raise` in {code.line(one)} ends the call before your code runs."
                    return Diagnosis("raise left in", fact, "Take it out.", line=code.line(one))
    return None


def stopped(evidence: Evidence) -> Diagnosis | None:
    stops = [verdict.error for verdict in evidence.verdicts if isinstance(verdict.error, Stopped)]
    if not stops:
        return None
    opening = "For some inputs your" if len(stops) < len(evidence.verdicts) else "Your"
    key, advice = f"stopped {stops[0].cause.name.lower()}", _STOPS.get(stops[0].cause, "")
    loops = (c.line(x) for c in evidence.definitions for x in c.parts if isinstance(x, ast.While))
    if loop := stops[0].loop:
        fact = f"The loop of {Line(*loop)} never ends: it comes back to the same values."
        return Diagnosis(key, f"{opening} code {stops[0]}. {fact}", line=Line(*loop))
    return Diagnosis(key, f"{opening} code {stops[0]}.", advice, next(loops, None))


def _raised(evidence: Evidence) -> Raised | None:
    failure = evidence.smallest
    is_raised = failure and isinstance(failure.verdict.error, StudentError)
    return failure.output.raised if failure and is_raised else None


def cannot_be_called(evidence: Evidence) -> Diagnosis | None:
    """An exception that no input could avoid: a missing library or name, or a wrong signature."""
    if not ((raised := _raised(evidence)) and (failure := evidence.smallest)):
        return None
    line = raising_line(evidence.program, raised)
    if library := missing_library(evidence.program, raised):
        where, advice = "available in grading", "Do without it."
        if evidence.reference is None:
            where, advice = "installed here", f"{how_to_install(library)} Grading may lack it too."
        fact = f"Your code imports {library}, which is not {where}."
        return Diagnosis(f"imports {library}", fact, advice, line)
    if is_refusal(raised):
        fact = "Your code tries something that grading does not allow, such as using the network, "
        fact += "starting a program, or a file outside its own folder."
        return Diagnosis("refused", fact, line=line)
    if (
        raised.builtin == "TypeError"
        and "argument" in raised.text
        and failure.recorded
        and not line
    ):
        names = ", ".join(evidence.parameters(failure.recorded))
        wanted = f"({names}), with the defaults" if evidence.reference else "those"
        fact = f"{failure.recorded.call.name} cannot be called as the task describes."
        line = next((code.line(code.tree) for code in evidence.definitions), None)
        advice = f"Its parameters must be {wanted} of the handout."
        return Diagnosis("signature", fact, advice, line)
    match = NO_NAME.match(raised.text) if raised.builtin == "NameError" else None
    # A name that stands in the student's line carries nothing out.
    if match and line and match[1] in re.findall(r"\w+", source_of(evidence.program, line)):
        return _undefined(evidence, match[1], line)
    return None


def _undefined(evidence: Evidence, name: str, line: Line) -> Diagnosis:
    program, loaded = evidence.program, evidence.session.loaded
    opening = f"`{name}`, which you use in {line}, is not defined"
    for broken in (one for one in reversed(program.broken) if name in one.binds):
        at = Line(broken.label, broken.line)
        fact = f"{opening}, because {at} has a syntax error: {broken.message.rstrip('.')}."
        return Diagnosis("helper broken", fact, line=at)
    for statement in (one for one in reversed(program.statements) if name in one.binds):
        at = Line(statement.label, statement.line)
        cause = f"{opening}, because the code that sets it, in {at},"
        if stop := loaded.stopped.get(statement):
            return Diagnosis("top level stopped", f"{cause} {stop.value}.", line=at)
        if raised := loaded.raised.get(statement):
            error = "an exception" if evidence.judged.holds_secret else exception_text(raised)
            return Diagnosis("top level raised", f"{cause} raised {error}", line=at)
    if name in _USUAL_IMPORTS:
        advice = f"Add `{_USUAL_IMPORTS[name]}` at the top."
        return Diagnosis(f"no import {name}", f"{opening}.", advice, line)
    known = {bound for statement in program.statements for bound in statement.binds}
    known.update(["True", "False", "None"], *(own.bindings for own in evidence.definitions[:1]))
    spellings = {each.casefold(): each for each in sorted(known - {name})}
    advice = "It is no parameter of that function, and has no value there."
    for close in difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.85):
        advice = f"Do you mean `{spellings[close]}`?"
    return Diagnosis("undefined name", f"{opening}.", advice, line)


def any_exception(evidence: Evidence) -> Diagnosis | None:
    if not ((raised := _raised(evidence)) and (failure := evidence.smallest)):
        return None
    name, line = exception_name(raised), raising_line(evidence.program, raised)
    advice = forms = ""
    if failure.is_clean:
        name = raised.name if _ERROR_NAME.fullmatch(raised.name) else name
        steps = (
            s for s in evidence.steps if line and s.statement is s.code.statement_at(line.number)
        )
        step = [None, *steps][-1] if evidence.has_all_steps else None
        forms = _forms(step, evidence.may_show(failure)) if step else ""
        forms = (
            f" Python says: {without_path(raised.text).rstrip('. ')}."
            * (evidence.may_show(failure) and bool(raised.text))
            + forms
        )
        text = f"{exception_name(raised)} {raised.text[:300]} {forms}"
        advice = next((ADVICE[each] for each in ADVICE if re.match(each, text)), "")
    place = f" in {line}: `{source_of(evidence.program, line)}`" if line else ""
    is_always = all(isinstance(verdict.error, StudentError) for verdict in evidence.verdicts)
    opening = "Your" if is_always else "For some inputs your"
    fact = f"{opening} code raises {'an exception' if name == 'Exception' else name}{place}.{forms}"
    return Diagnosis(f"raises {name} {digest(advice)}", fact, advice, line)


def _forms(step: RunStep, may_show: bool) -> str:
    """What the variables of a line hold."""
    held = [
        (name, *step.variables[name])
        for name in step.code.reads(step.statement)
        if name in step.variables
    ]
    words = [
        f"`{name}` is {text if may_show and form == 'a number' else form}"
        for name, form, text in held[:_MOST_VARIABLES]
        if may_show or _FORM.fullmatch(form)
    ]
    return f" There, {', '.join(words)}." if words else ""
