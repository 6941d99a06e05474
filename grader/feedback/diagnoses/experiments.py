"""Diagnoses from further calls: on which inputs is the student's function right, or unmoved?"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import RecordedCall
from grader.feedback.evidence.student_code import names_in
from grader.feedback.evidence.values import is_real, is_telling, is_whole, numbers, same
from grader.feedback.evidence.variations import with_argument

_NO_AXIS = (
    "Look for a fixed index or size, or for a step that mixes the columns for lack of `axis`."
)
# What may set the inputs that go wrong apart, by a matrix's rows and columns.
_CONDITIONS: list[tuple[str, str, Callable[[int, int], bool]]] = [
    (
        "has a single row",
        "Look for a step that drops an axis of length 1, such as `squeeze`, or needs two rows.",
        lambda rows, _: rows == 1,
    ),
    ("is square", "Do not tell rows from columns by their number.", lambda n, d: n == d),
    ("has more than one column", _NO_AXIS, lambda _, columns: columns > 1),
    ("has more than two columns", _NO_AXIS, lambda _, columns: columns > 2),
    ("does not have exactly one column", _NO_AXIS, lambda _, columns: columns != 1),
    ("does not have exactly two columns", _NO_AXIS, lambda _, columns: columns != 2),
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


def ignores_parameter(evidence: Evidence) -> Diagnosis | None:
    wrong = [each for each in evidence.several_wrong if evidence.output(each).has_value]
    if len(wrong) < 2:
        return None
    own = evidence.definitions[0] if evidence.definitions else None
    read = {name.id for name in names_in(own.tree)} if own else set()
    unread = {at for at, name in enumerate(own.parameters(None) if own else ()) if name not in read}
    for index, name in enumerate(evidence.parameters(wrong[0])):
        # A choice among a few values often stays the same by chance.
        calls = [c for c in wrong if index in unread or is_telling(evidence.output(c).value)]
        if _is_ignored(evidence, calls, index):
            fact = f"Your result stays the same when `{name}` changes, but it should depend on it."
            advice = "That held for each value that was tried. Print what it is combined with."
            advice = "Your code never reads it." if index in unread else advice
            return Diagnosis(f"ignores {name}", fact, advice, is_symptom=True)
    return None


def _is_ignored(evidence: Evidence, calls: list[RecordedCall], index: int) -> bool:
    """Whether the reference's results follow that argument, and the student's never do."""
    matters = set()
    for recorded in (each for each in calls if index < len(each.filled.call.args)):
        for label, change in _disturbances(recorded.filled.call.args[index]).items():
            varied = with_argument(recorded.filled, index, label, change)
            if not (varied.expected and recorded.expected):
                continue
            if not evidence.output(varied).equals(evidence.output(recorded)):
                return False
            if not varied.expected.equals(recorded.expected):
                matters.add(recorded)
    return len(matters) > 1


def _disturbances(value: Any) -> dict[str, Callable[[Any], Any]]:
    if isinstance(value, bool):
        return {"not": lambda truth: not truth}
    if is_whole(value):
        return {"one": lambda _: 1, "one more": lambda n: n + 1, "two": lambda _: 2}
    if isinstance(value, float):
        smaller = {"less": lambda x: 0.61 * x, "tiny": lambda x: 1e-4 * x}
        return smaller | {"0.9": lambda _: 0.9, "huge": lambda x: 1e3 * (abs(x) + 1)}
    if is_real(value):
        return {"moved": lambda array: 0.61 * array + 0.3, "negated": np.negative}
    if isinstance(value, np.ndarray) and value.ndim:
        return {"first half": lambda array: array[: (len(array) + 1) // 2]}
    if callable(value):
        return {"scaled": lambda function: lambda *args: np.multiply(-0.61, function(*args))}
    return {}


def wrong_only_when(evidence: Evidence) -> Diagnosis | None:
    """A condition on the input that holds for every wrong call, and for no right one."""
    wrong = evidence.several_wrong
    if not any(each.expected and is_telling(each.expected.value) for each in wrong):
        return None
    calls = evidence.like(wrong[0]) + wrong
    are_wrong = list(map(evidence.is_wrong, calls))
    for name in () if all(are_wrong) else evidence.parameters(wrong[0]):
        shapes = [getattr(evidence.parameters(each).get(name), "shape", ()) for each in calls]
        for words, advice, holds in _CONDITIONS:
            if [len(shape) == 2 and holds(*shape) for shape in shapes] == are_wrong:
                fact = f"Your function goes wrong only when `{name}` {words}."
                return Diagnosis(f"only when {name} {words}", fact, advice, is_symptom=True)
    return None
