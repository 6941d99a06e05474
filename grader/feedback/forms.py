"""How a wrong value stands to the expected one, in its type or in how it is packed."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.feedback.judged import as_numbers
from grader.feedback.relations import Relation, Sample
from grader.feedback.values import is_sequence, near, numbers
from grader.sandbox import Handle

_LONGEST_TUPLE = 5
ORDINALS = ("first", "second", "third", "fourth", "fifth")
Test = Callable[[Any, Any], Any]


def _either(test: Test) -> Callable[[Sample], bool]:
    return lambda sample: bool(test(sample.actual, sample.expected))


def _is_a(kind: type) -> Callable[[Sample], bool]:
    return lambda sample: isinstance(sample.actual, kind)


def _is_truth(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def type_relations(first: Sample) -> Iterator[Relation]:
    actual, expected = first.actual, first.expected
    if isinstance(actual, Handle):
        kinds = {
            ("function", "method", "builtin_function_or_method"): "{it} is a function. Call it, "
            "with parentheses, and return what it gives.",
            ("generator", "map", "zip", "filter"): "{it} is an iterator, whose values have not "
            "been worked out. Turn it into a list or an array.",
        }
        for names, text in kinds.items():
            if actual._kind in names:
                yield Relation(names[0], text, _is_a(Handle), is_occasional=True)
    if isinstance(expected, str):
        yield Relation(
            "spelling",
            "{it} is the expected text in another spelling. Letter case, spaces and punctuation "
            "must be exactly as in the task.",
            _either(lambda a, e: isinstance(a, str) and _letters(a) == _letters(e)),
            is_occasional=True,
        )
    elif isinstance(actual, str):
        text = "{it} is a string. Return the value itself, not a text that shows it."
        yield Relation("string", text, _is_a(str), is_occasional=True)
    if _is_truth(expected):
        yield from _truth_relations()
    array = as_numbers(actual)
    if array is not None and array.dtype.kind == "c":
        yield Relation(
            "complex",
            "{it} is complex. A root or power of a negative number, or a routine for general "
            "matrices, gives complex numbers where real ones are expected.",
            _either(lambda a, e: np.iscomplexobj(as_numbers(a)) and numbers(e) is not None),  # type: ignore[arg-type]
            is_occasional=True,
        )


def _letters(text: Any) -> str:
    return "".join(filter(str.isalnum, str(text)[:1000])).casefold()


def _truth_relations() -> Iterator[Relation]:
    yield Relation(
        "negated",
        "{it} is always the opposite of the expected one. Turn the condition around.",
        _either(lambda a, e: _is_truth(a) and a != e),
        is_fitted=True,
    )
    yield Relation(
        "truth per entry",
        "{it} holds one True or False for each entry. Combine them into one, with all() or any().",
        _either(lambda a, _: is_sequence(a) and np.asarray(as_numbers(a)).dtype == bool),
        is_occasional=True,
    )
    yield Relation(
        "number for truth",
        "{it} is a number. Return True or False.",
        _either(lambda a, _: isinstance(a, int | float) and not _is_truth(a)),
        is_occasional=True,
    )


def tuple_relations(first: Sample) -> Iterator[Relation]:
    """Return values that are swapped, extra or missing."""
    actual, expected = first.actual, first.expected
    is_several = isinstance(expected, tuple) and len(expected) <= _LONGEST_TUPLE
    is_packed = isinstance(actual, tuple | list) and 0 < len(actual) <= _LONGEST_TUPLE
    if is_packed and is_several and len(actual) >= len(expected):
        yield from _selections(len(actual), len(expected))
    if is_packed and not is_several:
        for index in range(len(actual)):
            text = f"You return several values, of which the {ORDINALS[index]} is the expected "
            text += "one. Return it alone."
            if len(actual) == 1:
                text = "{it} is wrapped in a list or a tuple. Return the value itself."
            yield Relation(f"value {index} of {len(actual)}", text, _holds_at(index, len(actual)))
    if is_several:
        for index in range(len(expected)):
            text = f"You return only the {ORDINALS[index]} of {len(expected)} expected values. "
            yield Relation(f"only value {index}", f"{text}Return them all.", _is_item(index))
        yield Relation(
            "count of values",
            f"{{it}} has the wrong number of values. Return {len(expected)}, as in `return "
            f"{', '.join('abcde'[: len(expected)])}`.",
            _either(
                lambda a, e: isinstance(a, tuple) and isinstance(e, tuple) and len(a) != len(e)
            ),
            is_occasional=True,
        )


def _selections(given: int, wanted: int) -> Iterator[Relation]:
    for order in itertools.permutations(range(given), wanted):
        if given > wanted:
            text = f"You return {given} values, but {wanted} are expected. "
            spare = [ORDINALS[index] for index in range(given) if index not in order]
            text += f"Leave out the {' and the '.join(spare)}."
        else:
            places = ", then your ".join(ORDINALS[index] for index in order)
            text = f"Your values are right, but in the wrong order. Return your {places}."
        if order != tuple(range(given)):
            yield Relation(f"values {order} of {given}", text, _picks(order, given))


def _picks(order: tuple[int, ...], length: int) -> Callable[[Sample], bool]:
    return _either(
        lambda a, e: is_sequence(a) and len(a) == length and near(tuple(a[i] for i in order), e)
    )


def _holds_at(index: int, length: int) -> Callable[[Sample], bool]:
    return _either(lambda a, e: is_sequence(a) and len(a) == length and near(a[index], e))


def _is_item(index: int) -> Callable[[Sample], bool]:
    return _either(lambda a, e: isinstance(e, tuple) and index < len(e) and near(a, e[index]))
