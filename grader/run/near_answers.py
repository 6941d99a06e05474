"""Functions that only just miss being an answer: by their name, or by a parameter too many."""

import ast
import difflib
from collections.abc import Iterator
from itertools import islice

from grader.source.answers import folded
from grader.source.candidate import Candidate
from grader.source.finding import MAX_CANDIDATES, SubmissionCode
from grader.source.parsing import parse_cell
from grader.source.script import Placed
from grader.source.units import Unit

# Running tells whether the guess was good, so it may be generous.
_LIKENESS = 0.7
_MOST_NAMES = 3


def near_names(submission: SubmissionCode, name: str) -> list[str]:
    """The student's own names that resemble a graded one, the closest first."""
    task, wanted = submission.task, folded(name)
    taken = task.names.union(*task.second_names.values())
    is_function = name in submission.functions
    # Where nothing has the graded name, any function that takes its arguments may be the one.
    model = None if submission.answering({name}) else submission.functions.get(name)
    likeness = {}
    for entry in submission.entries:
        for written in entry.script.binders.keys() - taken:
            if not any(one.unit.is_definition == is_function for one in entry.answers(written)):
                continue
            ratio = difflib.SequenceMatcher(None, wanted, folded(written)).ratio()
            holds_it = is_function and len(wanted) > 3 and wanted in folded(written)
            fits = any(_takes_as_many(one.unit.node, model) for one in entry.answers(written))
            if fits or holds_it or ratio >= (_LIKENESS if is_function else 1):
                likeness[written] = ratio
    return sorted(likeness, key=lambda written: (-likeness[written], written))[:_MOST_NAMES]


def _takes_as_many(own: ast.stmt, model: ast.stmt | None) -> bool:
    if not (isinstance(own, ast.FunctionDef) and isinstance(model, ast.FunctionDef)):
        return False
    return len(own.args.args) == len(model.args.args)


def with_parameters_filled(
    submission: SubmissionCode, candidate: Candidate, name: str
) -> Iterator[tuple[Candidate, str]]:
    """For a function with required parameters that the handout's lacks: ways to supply them."""
    written = candidate.spelling.get(name, name)
    wanted = submission.functions.get(name)
    for answer in candidate.answers(name)[-1:]:
        own = answer.unit.node
        if not (isinstance(own, ast.FunctionDef) and isinstance(wanted, ast.FunctionDef)):
            return
        required, theirs = _required(own), [one.arg for one in wanted.args.args]
        count = len(required) - len(_required(wanted))
        if count < 1 or len(own.args.args) <= len(theirs):
            return
        new = [one for one in required if one not in theirs]
        extra = new if len(new) == count else required[-count:]
        kept = [one for one in required if one not in extra]
        for values in islice(_values(candidate, written, required, extra, kept), MAX_CANDIDATES):
            arguments = ", ".join(values.get(one, one) for one in required)
            signature = ", ".join([*kept, "*rest", "**named"])
            text = f"def {name}_filled({signature}): return {written}({arguments}, *rest, **named)"
            for piece in parse_cell(text):
                assert isinstance(piece.content, Unit)
                wrapper = Placed(piece.content, answer.label, answer.line - 1)
                statements = [*candidate.script.statements, wrapper]
                how = ", ".join(f"{one}={value}" for one, value in values.items())
                yield candidate.varied(statements, {name: f"{name}_filled"}), how


def _required(function: ast.FunctionDef) -> list[str]:
    names = [one.arg for one in (*function.args.posonlyargs, *function.args.args)]
    return names[: len(names) - len(function.args.defaults)]


def _values(
    candidate: Candidate, written: str, required: list[str], extra: list[str], kept: list[str]
) -> Iterator[dict[str, str]]:
    """What the student's own calls pass, then what such a parameter usually is."""
    found = []
    for placed in candidate.script.statements:
        for node in ast.walk(placed.unit.node) if written in placed.unit.facts.reads else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == written:
                passed = dict(zip(required, node.args, strict=False))
                passed |= {one.arg or "": one.value for one in node.keywords}
                if all(isinstance(passed.get(one), ast.Constant | ast.Name) for one in extra):
                    found.append(tuple(ast.unparse(passed[one]) for one in extra))
    usual = ["None", *(f"len({one})" for one in kept), "0"]
    options = [*list(dict.fromkeys(found))[:3], *((value,) * len(extra) for value in usual)]
    return (dict(zip(extra, option, strict=True)) for option in options)
