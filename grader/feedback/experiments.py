"""Diagnoses from further calls: what has to change for the student's function to be right?"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.feedback.evidence import Evidence, Finding
from grader.feedback.questions import Question
from grader.feedback.student_code import function_code, may_use_parameter
from grader.feedback.values import is_telling, numbers, same
from grader.feedback.variations import as_floats, cut, is_real, is_whole, with_argument

Shape = tuple[int, ...]

_MOST_CALLS = 4


def _is_right(evidence: Evidence, question: Question) -> bool:
    return bool(question.expected and evidence.answer(question).equals(question.expected))


def wrong_calls(evidence: Evidence) -> list[Question]:
    """A few wrong calls, or none: an experiment on one alone could succeed by chance."""
    first = evidence.first_wrong
    if not (first and first.is_function_call and evidence.reference):
        return []
    wrong = evidence.wrong_like(first, most=_MOST_CALLS)
    return wrong if len(wrong) > 1 else []


def keeps_state(evidence: Evidence) -> Finding | None:
    first = evidence.first_wrong
    if not (first and first.is_function_call):
        return None
    earlier = evidence.answer(first)
    if not (earlier.has_value and same(earlier.value, earlier.value)):
        return None
    later = evidence.interview.ask(first)
    if not later.has_value or later.equals(earlier):
        return None
    # The first may differ for its random numbers. From here on they are the same.
    last = evidence.interview.ask(first)
    if not last.has_value or last.equals(later):
        return None
    text = (
        f"The same call of {first.call.name} gives another result each time, so something is left "
        "over from earlier calls. Look for a global variable or a default argument that it "
        "changes, or for an `np.empty` array with entries that are never set."
    )
    return Finding("keeps state", text)


def wrong_default(evidence: Evidence) -> Finding | None:
    first = evidence.first_wrong
    if not first or len(first.filled.call.args) == len(first.call.args):
        return None
    wrong = wrong_calls(evidence)
    if not wrong or not all(_is_right(evidence, question.filled) for question in wrong):
        return None
    given = min(len(question.call.args) for question in wrong)
    defaults = list(evidence.parameters(wrong[0]).items())[given:]
    names = ", ".join(f"`{name}`" for name, _ in defaults)
    text = (
        f"{first.call.name} is right when every argument is given, but not when it falls back on "
        f"a default. Give {names} the default{'s' * (len(defaults) > 1)} of the task."
    )
    return Finding("default", text)


def fails_on_integers(evidence: Evidence) -> Finding | None:
    first = evidence.first_wrong
    for index, (name, value) in enumerate(evidence.parameters(first).items()) if first else ():
        wrong = [call.filled for call in wrong_calls(evidence)] if _holds_integers(value) else []
        if wrong and all(_is_right_on_floats(evidence, question, index) for question in wrong):
            text = (
                f"Your function is right when `{name}` holds floats, but not when it holds "
                "integers: an integer array cannot store fractions. Begin with "
                f"`{name} = np.array({name}, dtype=float)`."
            )
            return Finding(f"integers in {name}", text)
    return None


def _is_right_on_floats(evidence: Evidence, question: Question, index: int) -> bool:
    has_integers = any(map(_holds_integers, question.call.args[index : index + 1]))
    return has_integers and _is_right(evidence, as_floats(question, index))


def _holds_integers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iu"


def expects_column(evidence: Evidence) -> Finding | None:
    """Silent broadcasting: the result is right once a flat argument is made a column."""
    first = evidence.first_wrong
    for index, (name, value) in enumerate(evidence.parameters(first).items()) if first else ():
        wrong = wrong_calls(evidence) if len(_shape(value)) == 1 else []
        if wrong and all(_is_right_on_column(evidence, question, index) for question in wrong):
            text = (
                f"Your function works only if `{name}` is a column, of shape (n, 1), but it is "
                "flat. Where a column meets a flat array, numpy broadcasts the two to (n, n). "
                "Keep all your vectors flat."
            )
            return Finding("broadcasts", text)
    return None


def _is_right_on_column(evidence: Evidence, question: Question, index: int) -> bool:
    if not question.expected or index >= len(question.call.args):
        return False
    column = with_argument(question, index, "column", lambda array: np.reshape(array, (-1, 1)))
    actual, expected = numbers(evidence.answer(column).value), numbers(question.expected.value)
    return (
        actual is not None and expected is not None and same(actual.squeeze(), expected.squeeze())
    )


def ignores_parameter(evidence: Evidence) -> Finding | None:
    wrong = [q for q in wrong_calls(evidence) if evidence.answer(q).has_value]
    if len(wrong) < 2:
        return None
    code = function_code(evidence.program, wrong[0].call.name)
    for index, (name, value) in enumerate(evidence.parameters(wrong[0]).items()):
        # A choice among a few answers often stays the same by chance.
        is_unused = code is not None and not may_use_parameter(code, index)
        calls = [q for q in wrong if is_unused or is_telling(evidence.answer(q).value)]
        if _is_ignored(evidence, calls, index):
            text = f"Your result stays the same when `{name}` changes, but it should depend on it. "
            if is_unused:
                text += "Your code never reads the value that it is given: use it."
            else:
                text += (
                    "That held for each value that was tried. Print what it is combined or "
                    "compared with: the fault may lie there."
                )
            if is_whole(value) and not is_unused:
                text += " If it counts a loop's rounds, look for a `return` inside that loop."
            return Finding(f"ignores {name}", text, is_symptom=True)
    return None


def _is_ignored(evidence: Evidence, questions: list[Question], index: int) -> bool:
    """Whether the reference's answers follow that argument, and the student's never do."""
    matters = set()
    for question in questions:
        for value in question.filled.call.args[index : index + 1]:
            for label, change in _disturbances(value):
                varied = with_argument(question.filled, index, label, change)
                if not (varied.expected and question.expected):
                    continue
                if not evidence.answer(varied).equals(evidence.answer(question)):
                    return False
                if not varied.expected.equals(question.expected):
                    matters.add(question)
    return len(matters) > 1


def _disturbances(value: Any) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    if isinstance(value, bool):
        yield "not", lambda truth: not truth
    elif is_whole(value):
        yield from [("one", lambda _: 1), ("one more", lambda n: n + 1), ("two", lambda _: 2)]
    elif isinstance(value, float):
        yield from [("less", lambda x: 0.61 * x), ("tiny", lambda x: 1e-4 * x)]
        yield from [("0.9", lambda _: 0.9), ("huge", lambda x: 1e3 * (abs(x) + 1))]
    elif is_real(value):
        yield "moved", lambda array: 0.61 * array + 0.3
        yield "negated", np.negative
    elif isinstance(value, np.ndarray) and value.ndim:
        yield "first half", lambda array: array[: (len(array) + 1) // 2]
    elif callable(value):
        yield "scaled", lambda function: lambda *args: np.multiply(-0.61, function(*args))


def fits_one_size(evidence: Evidence) -> Finding | None:
    """Right for one feature but not for several, or only for a square matrix or several rows."""
    first = evidence.first_wrong
    parameters = evidence.parameters(first).items() if first else ()
    name = next((key for key, value in parameters if len(_shape(value)) == 2), None)
    if not (first and name and (wrong := wrong_calls(evidence))):
        return None
    shapes = _shapes(evidence, evidence.like(first) + wrong, name)
    telling = (q.expected and is_telling(q.expected.value) for q in wrong)
    if any(len(shape) != 2 for shape in shapes.values()) or not any(telling):
        return None
    bad = {shape for question, shape in shapes.items() if evidence.is_wrong(question)}
    good = {shape for question, shape in shapes.items() if not evidence.is_wrong(question)}
    if finding := _fails_on_one_form(name, good, bad):
        return finding
    width = max((columns for rows, columns in good if rows > 1), default=0)
    if width not in (1, 2) or any(columns == width for _, columns in bad):
        return None
    if not _is_right_when_narrowed(evidence, [*shapes, *evidence.like(first, 1)], name, width):
        return None
    text = (
        f"Your function is right when `{name}` has {'one column' if width == 1 else 'two columns'}"
        ", but not when it has more. Make it work for any number: look for a fixed index "
        "or size, or for a step that mixes the columns because it has no `axis`."
    )
    return Finding(f"only {width} columns", text, is_symptom=True)


def _fails_on_one_form(name: str, good: set[Shape], bad: set[Shape]) -> Finding | None:
    if not good:
        return None
    if all(rows == 1 for rows, _ in bad) and all(rows > 1 for rows, _ in good):
        text = (
            f"Your function goes wrong only when `{name}` has a single row. Look for a step that "
            "drops an axis of length 1, such as `squeeze`, or that needs two rows."
        )
        return Finding("single row", text, is_symptom=True)
    if all(rows == cols for rows, cols in bad) and all(rows != cols for rows, cols in good):
        text = (
            f"Your function goes wrong only when `{name}` is square. Do not tell rows from "
            "columns by their number: they always stand the same way."
        )
        return Finding("square input", text, is_symptom=True)
    return None


def _is_right_when_narrowed(
    evidence: Evidence, questions: list[Question], name: str, width: int
) -> bool:
    narrowed = [
        cut(question, shape[1], width)
        for question, shape in _shapes(evidence, questions, name).items()
        if len(shape) == 2 and shape[0] != shape[1] > width and evidence.is_wrong(question)
    ]
    return len(narrowed) > 1 and all(_is_right(evidence, question) for question in narrowed)


def _shapes(evidence: Evidence, questions: list[Question], name: str) -> dict[Question, Shape]:
    return {question: _shape(evidence.parameters(question).get(name)) for question in questions}


def _shape(value: Any) -> Shape:
    return value.shape if isinstance(value, np.ndarray) else ()
