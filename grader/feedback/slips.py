"""Suspects that any assignment has: the reference on other arguments, and the other exercises."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from grader.feedback.bank import Suspect
from grader.feedback.evidence import Evidence, Finding
from grader.feedback.matching import matching
from grader.feedback.questions import Answer, Question
from grader.feedback.values import is_telling
from grader.feedback.variations import is_real, is_whole

Change = Callable[[Any], Any]
_SIGN = "Look for a wrong sign where you use it."
_COUNT = "Check where your counting or your loop starts and ends."
_FORMULA = "Check how it enters your formula."
_HAIR = 1e-12
_AT_A_LIMIT = (
    "Your function goes wrong only when two values that it compares are exactly equal. "
    "Check `<` against `<=`, and `>` against `>=`."
)

_OF_WHOLE_NUMBERS: list[tuple[str, str, Change]] = [
    ("{} + 1", _COUNT, lambda n: n + 1),
    ("{} - 1", _COUNT, lambda n: n - 1),
    ("1", "Does your loop end after its first round, as with a `return` inside it?", lambda _: 1),
]
_OF_REALS: list[tuple[str, str, Change]] = [
    ("0", "Check that you use it, and in the way that the task describes.", lambda _: 0.0),
    ("-{}", _SIGN, lambda x: -x),
    ("1", "Use the value that you are given.", lambda _: 1.0),
    ("2 * {}", _FORMULA, lambda x: 2 * x),
    ("{} / 2", _FORMULA, lambda x: x / 2),
    ("{} ** 2", "Check what is squared and what is not.", lambda x: x * x),
    ("sqrt({})", "Check what is squared and what is not.", lambda x: abs(x) ** 0.5),
    ("1 / {}", "Do you divide by it where you should multiply, or the reverse?", lambda x: 1 / x),
    ("1 - {}", _FORMULA, lambda x: 1 - x),
    ("abs({})", "Its sign matters.", abs),
]
_OF_ARRAYS: list[tuple[str, str, Change]] = [
    ("-{}", _SIGN, np.negative),
    ("np.zeros_like({})", "Use the values that you are given.", np.zeros_like),
    ("np.abs({})", "The signs of its entries matter.", np.abs),
    ("{}.T", "Rows and columns are swapped: check each `axis` and transpose.", np.transpose),
    ("{}[:1]", "You use only its first entry. Is a `return` inside your loop?", lambda a: a[:1]),
    (
        "{}[-1:]",
        "Only its last entry counts. Does each round overwrite the one before?",
        lambda a: a[-1:],
    ),
]
# On yes/no answers these would match by chance.
_OF_ENTRIES: list[tuple[str, str, Change]] = [
    ("{}[:-1]", "You leave out its last entry.", lambda array: array[:-1]),
    ("{}[1:]", "You leave out its first entry.", lambda array: array[1:]),
    ("{}[::-1]", "You go through it in the wrong direction.", lambda array: array[::-1]),
]
_POSITIONS: tuple[str, str, Change] = (
    "np.arange(len({}))",
    "You use only its length. Use its entries.",
    lambda array: np.arange(len(array)),
)
_OF_ROWS = [
    ("last row left out", slice(-1), "leave out the last", _COUNT),
    ("first row left out", slice(1, None), "leave out the first", _COUNT),
    ("first row only", slice(1), "use only the first", "Is a `return` inside your loop?"),
    ("last row only", slice(-1, None), "use only the last", "Do you write `=` for `+=`?"),
]


def other_exercise(evidence: Evidence) -> Finding | None:
    reference, first = evidence.reference, _first_wrong_value(evidence)
    if not (reference and first):
        return None
    name, assignment = first.call.name, evidence.assignment
    suspects = []
    for other in assignment.exercises:
        if other != name and other in assignment.names and callable(reference.lookup(other)):
            hint = f"Your {name} returns what {other} should. Read again what {name} is to do."
            answer = functools.partial(_of_other, other=other, function=reference.lookup(other))
            suspects.append(Suspect(f"answers {other}", hint, answer))
    return _first_match(evidence, first, suspects)


def _of_other(question: Question, other: str, function: Any) -> Answer:
    return question.answer_of(f"exercise {other}", lambda _: function, is_hurried=True)


def misused_argument(evidence: Evidence) -> Finding | None:
    first = _first_wrong_value(evidence)
    if not (evidence.reference and first):
        return None
    is_rich = any(is_telling(evidence.answer(each).value) for each in evidence.wrong_questions)
    return _first_match(evidence, first, _slips(evidence.parameters(first), is_rich))


def _first_wrong_value(evidence: Evidence) -> Question | None:
    """An exception of the reference's, on arguments that it was not made for, explains nothing."""
    first = evidence.first_wrong
    return first if first and first.is_function_call and evidence.answer(first).has_value else None


def _first_match(
    evidence: Evidence, first: Question, suspects: Iterable[Suspect]
) -> Finding | None:
    found = matching(evidence, [each for each in suspects if each.answer(first).has_value])
    return Finding(found[0].key, found[0].hint, is_symptom=True) if found else None


def _slips(parameters: dict[str, Any], is_rich: bool) -> Iterator[Suspect]:
    names = list(parameters)
    for index, (name, value) in enumerate(parameters.items()):
        if isinstance(value, float):
            for way, factor in ("above", 1 + _HAIR), ("below", 1 - _HAIR):
                yield _slip(
                    f"just {way} {name}",
                    _AT_A_LIMIT,
                    _at(index, functools.partial(np.multiply, factor)),
                )
    for index, (name, value) in enumerate(parameters.items()):
        for spelling, advice, change in _changes(value, is_rich):
            used = spelling.format(name)
            hint = f"Your results are those expected for `{used}` in place of `{name}`. {advice}"
            yield _slip(f"{used} for {name}", hint, _at(index, change))
    for one, other in itertools.combinations(range(len(names)), 2):
        pair = f"`{names[one]}` and `{names[other]}`"
        hint = f"Your results are those expected with {pair} swapped. Check the order of your "
        hint += "parameters, and which of the two you use where."
        yield _slip(f"swaps {names[one]} {names[other]}", hint, _swap(one, other))
    if is_rich and any(isinstance(value, np.ndarray) for value in parameters.values()):
        for key, rows, what, advice in _OF_ROWS:
            hint = f"Your results are those expected if you {what} row of the data. {advice}"
            yield _slip(key, hint, _rows(rows))


def _changes(value: Any, is_rich: bool) -> list[tuple[str, str, Change]]:
    if isinstance(value, np.ndarray):
        changes = _OF_ARRAYS + _OF_ENTRIES * is_rich
        return changes + [_POSITIONS] * (is_rich and value.dtype.kind in "iu")
    if isinstance(value, bool):
        return [("not {}", "Its two cases are swapped.", lambda truth: not truth)]
    return _OF_WHOLE_NUMBERS if is_whole(value) else _OF_REALS if is_real(value) else []


def _slip(key: str, hint: str, change: Callable[[list[Any]], None]) -> Suspect:
    def answer(question: Question) -> Answer:
        reference = question.reference
        assert reference

        def changed(*args: Any, **kwargs: Any) -> Any:
            arguments = list(args)
            change(arguments)
            return reference.lookup(question.call.name)(*arguments, **kwargs)

        return question.filled.answer_of(key, lambda _: changed, is_hurried=True)

    return Suspect(key, hint, answer)


def _at(index: int, change: Change) -> Callable[[list[Any]], None]:
    def apply(arguments: list[Any]) -> None:
        arguments[index] = change(arguments[index])

    return apply


def _swap(one: int, other: int) -> Callable[[list[Any]], None]:
    def apply(arguments: list[Any]) -> None:
        arguments[one], arguments[other] = arguments[other], arguments[one]

    return apply


def _rows(rows: slice) -> Callable[[list[Any]], None]:
    def apply(arguments: list[Any]) -> None:
        arrays = [item for item in arguments if isinstance(item, np.ndarray) and item.ndim]
        length = len(arrays[0])
        # A vector that comes after a matrix and fits its columns is no column of data.
        columns: set[int] = set()
        for index, item in enumerate(arguments):
            if isinstance(item, np.ndarray) and item.ndim:
                if len(item) == length and (item.ndim > 1 or length not in columns):
                    arguments[index] = item[rows]
                columns |= set(item.shape[1:])

    return apply
