"""Diagnoses from further calls: on which inputs is the student's function right?"""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import RecordedCall
from grader.feedback.evidence.literals import shown
from grader.feedback.evidence.student_code import names_in
from grader.feedback.evidence.values import is_telling, numbers, same
from grader.feedback.evidence.variations import with_argument

_NO_AXIS = (
    "Look for a fixed index or size, or for a step that mixes the columns for lack of `axis`."
)
# What may set the inputs that go wrong apart, by a matrix's rows and columns.
_SHAPES: list[tuple[str, str, Callable[[int, int], bool]]] = [
    (
        "has a single row",
        "Look for a step that drops an axis of length 1, such as `squeeze`, or needs two rows.",
        lambda rows, _: rows == 1,
    ),
    ("is square", "Do not tell rows from columns by their number.", lambda n, d: n == d),
    ("has more than one column", _NO_AXIS, lambda _, columns: columns > 1),
    ("has more than two columns", _NO_AXIS, lambda _, columns: columns > 2),
]


def keeps_state(evidence: Evidence) -> Diagnosis | None:
    first = evidence.first_wrong
    if not (first and first.is_function_call):
        return None
    earlier = evidence.output(first)
    # The first repeat may differ by its random numbers. From the second on they are the same.
    for _ in range(2):
        later = evidence.session.call(first)
        if not (later.has_value and earlier.has_value and later.equals(later)):
            return None
        if later.equals(earlier):
            return None
        earlier = later
    return Diagnosis(
        "keeps state",
        f"The same call of {first.call.name} gives another result each time, so something is left "
        "over from earlier calls.",
        "Look for a global variable or a default argument that it changes, or for an `np.empty` "
        "array with entries that are never set.",
    )


def right_on_other_form(evidence: Evidence) -> Diagnosis | None:
    """The function is right once the same input is given in another form."""
    wrong = evidence.several_wrong
    for diagnosis, reform in _forms(evidence, wrong[0]) if wrong else ():
        if all(_is_right_as(evidence, each, reform(each.filled)) for each in wrong):
            return diagnosis
    return None


def _forms(
    evidence: Evidence, first: RecordedCall
) -> Iterator[tuple[Diagnosis, Callable[[RecordedCall], RecordedCall]]]:
    def reforming(index: int, label: str, change: Callable[[Any], Any]) -> Any:
        return lambda recorded: with_argument(recorded, index, label, change)

    parameters = evidence.parameters(first)
    if defaults := [f"`{name}`" for name in list(parameters)[len(first.call.args) :]]:
        fact = f"{first.call.name} is right only when no argument is left to its default."
        advice = f"Give {', '.join(defaults)} the default{'s' * (len(defaults) > 1)} of the task."
        yield Diagnosis("default", fact, advice), lambda filled: filled
    for index, (name, value) in enumerate(parameters.items()):
        if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
            fact = f"Your function is right when `{name}` holds floats, but not when it holds "
            fact += "integers: an integer array cannot store fractions."
            advice = f"Begin with `{name} = np.array({name}, dtype=float)`."
            floats = reforming(index, "floats", lambda array: np.asarray(array, dtype=float))
            yield Diagnosis(f"integers in {name}", fact, advice), floats
        if isinstance(value, np.ndarray) and value.ndim == 1:
            fact = f"Your function works only if `{name}` is a column, of shape (n, 1), but it is "
            fact += "flat. Where a column meets a flat array, numpy broadcasts the two to (n, n)."
            column = reforming(index, "column", lambda array: np.reshape(array, (-1, 1)))
            yield Diagnosis("broadcasts", fact, "Keep all your vectors flat."), column


def _is_right_as(evidence: Evidence, recorded: RecordedCall, reformed: RecordedCall) -> bool:
    assert recorded.expected
    output = evidence.output(reformed)
    actual, expected = numbers(output.value), numbers(recorded.expected.value)
    if actual is None or expected is None or actual.ndim <= expected.ndim:
        return output.equals(recorded.expected)
    return same(actual.squeeze(), expected.squeeze())


def unread_parameter(evidence: Evidence) -> Diagnosis | None:
    if not (evidence.several_wrong and evidence.definitions):
        return None
    first, own = evidence.several_wrong[0].filled, evidence.definitions[0]
    read = {name.id for name in names_in(own.tree)}
    for index, name in enumerate(own.parameters(None)[: len(first.call.args)]):
        if name in read or not (first.expected and evidence.output(first).has_value):
            continue
        without = with_argument(first, index, "none", lambda _: None).expected
        if not (without and without.equals(first.expected)):
            fact = f"Your code never reads `{name}`, but the result should depend on it."
            return Diagnosis(f"ignores argument {index + 1}", fact, is_symptom=True)
    return None


def wrong_only_when(evidence: Evidence) -> Diagnosis | None:
    """A condition that holds for every wrong call, and for no right one."""
    if not (wrong := evidence.several_wrong):
        return None
    calls = evidence.like(wrong[0]) + wrong
    are_wrong = list(map(evidence.is_wrong, calls))
    for words, advice, holds in () if all(are_wrong) else _conditions(evidence, wrong[0]):
        if list(map(holds, calls)) == are_wrong:
            fact = f"Your function goes wrong only when {words}."
            return Diagnosis(f"only when {words}", fact, advice, is_symptom=True)
    return None


def _conditions(
    evidence: Evidence, first: RecordedCall
) -> Iterator[tuple[str, str, Callable[[RecordedCall], bool]]]:
    def has_shape(name: str, test: Callable[[int, int], bool], recorded: RecordedCall) -> bool:
        shape = getattr(evidence.parameters(recorded).get(name), "shape", ())
        return len(shape) == 2 and test(*shape)

    expected = first.expected
    assert expected
    # The expected value is quoted, so it must be one that is never scored.
    if isinstance(expected.value, str | bool) and evidence.is_clean(first):
        words = f"the result should be {shown(expected.value)}"
        advice = "Check the condition for that case, and whether your code can reach it."
        yield words, advice, lambda each: bool(each.expected and each.expected.equals(expected))
    for name in evidence.parameters(first) if is_telling(expected.value) else ():
        for words, advice, test in _SHAPES:
            yield f"`{name}` {words}", advice, functools.partial(has_shape, name, test)
