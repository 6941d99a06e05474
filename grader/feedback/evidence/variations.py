"""Calls that differ from a check's: smaller ones to show, and wider ones to hold an edit to.

Nobody has said which inputs a task allows. So each variation keeps what the input may be meant to
have, such as its order, its signs and the sizes that its arguments share.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from grader.feedback.evidence.calls import RecordedCall
from grader.feedback.evidence.values import is_real, is_whole, leaves

_SCALES = (1e-7, 1e-3, 1e4)
_STRETCH = 3
_MOST_BORROWED = 4


def with_argument(
    recorded: RecordedCall, index: int, label: str, change: Callable[[Any], Any]
) -> RecordedCall:
    return recorded.varied(
        f"{index}: {label}", lambda args: (*args[:index], change(args[index]), *args[index + 1 :])
    )


def with_value(recorded: RecordedCall, index: int, value: Any) -> RecordedCall:
    return with_argument(recorded, index, f"= {value!r}", lambda _: value)


def scaled(recorded: RecordedCall, factors: Iterable[float]) -> Iterator[RecordedCall]:
    for factor, (index, argument) in itertools.product(factors, enumerate(recorded.call.args)):
        if is_real(argument):
            yield with_argument(recorded, index, f"* {factor}", _times(factor))


def parts(recorded: RecordedCall) -> Iterator[RecordedCall]:
    """With only the first or the last entry of one array."""
    for index, argument in enumerate(recorded.call.args):
        if isinstance(argument, np.ndarray) and argument.ndim:
            yield with_argument(recorded, index, "first", lambda array: array[:1])
            yield with_argument(recorded, index, "last", lambda array: array[-1:])


def sides(recorded: RecordedCall) -> list[int]:
    """The lengths of its arrays' axes, ascending."""
    arrays = (leaf for leaf in leaves(recorded.call.args) if isinstance(leaf, np.ndarray))
    return sorted({side for array in arrays for side in array.shape})


def resized(recorded: RecordedCall, size: int, other: int) -> RecordedCall:
    """Every axis of length `size` is cut or stretched, so that the arguments still fit together."""
    picks = np.arange(other) * size // max(size, other)

    def change(value: Any) -> Any:
        for axis in (axis for axis, side in enumerate(np.shape(value)) if side == size):
            value = value.take(picks, axis)
        return value

    return recorded.varied(f"{size} to {other}", lambda args: _each_array(args, change))


def rounded(recorded: RecordedCall, digits: int) -> RecordedCall:
    """With that many significant digits."""
    shorten = np.vectorize(lambda number: float(f"{number:.{digits}g}"), otypes=[float])

    def change(value: Any) -> Any:
        if not is_real(value):
            return value
        return shorten(value).astype(value.dtype) if np.ndim(value) else shorten(value).item()

    return recorded.varied(f"{digits} digits", lambda args: _each_array(args, change))


def shortened(recorded: RecordedCall) -> Iterator[RecordedCall]:
    """With a part of one list left out, the largest parts first. No list becomes empty."""
    for index, items in _lists(recorded):
        for size in dict.fromkeys([len(items) // 2, 1]) if items[1:] else ():
            for start in range(0, len(items), size)[-2 * _MOST_BORROWED :][::-1]:
                rest = items[:start] + items[start + size :]
                yield with_argument(recorded, index, f"without {start}:+{size}", _giving(rest))


def wider(recorded: RecordedCall) -> Iterator[RecordedCall]:
    """On other scales, longer, shorter, and with a scalar that also stands in a list."""
    args = recorded.call.args
    for factor in _SCALES:
        yield recorded.varied(f"* {factor}", partial(_each_array, change=_spreading(factor)))
        for index in (index for index, value in enumerate(args) if is_real(value)):
            yield with_argument(recorded, index, f"spread {factor}", _spreading(factor))
    squares = {len(x) for x in args if isinstance(x, np.ndarray) and x.shape == x.shape[:1] * 2}
    # A matrix whose rows and columns repeat has no inverse.
    for side in (side for side in sides(recorded)[-2:] if side not in squares):
        yield resized(recorded, side, _STRETCH * side)
    yield from itertools.islice(shortened(recorded), _MOST_BORROWED)
    for index, items in _lists(recorded):
        longer = type(items)(item for item in items for _ in range(_STRETCH))
        yield with_argument(recorded, index, "stretched", _giving(longer))
    for index, value in enumerate(args):
        if type(value) in (int, str, float):
            others = [leaf for leaf in _beside(value, args) if type(leaf) is type(value)]
            others += [value + 1, _STRETCH * value] if is_whole(value) else []
            yield from (with_value(recorded, index, other) for other in dict.fromkeys(others))


def _beside(value: Any, args: tuple[Any, ...]) -> list[Any]:
    """Entries of the lists that could take a scalar's place: of records, those of its field."""
    found = []
    for items in (one for one in args if type(one) in (list, tuple)):
        with contextlib.suppress(TypeError, ValueError):
            is_table = all(type(item) in (list, tuple) for item in items)
            columns = [c for c in zip(*items, strict=False) if value in c] if is_table else [items]
            found += [x for column in columns for x in (*column[:_MOST_BORROWED], *column[-1:])]
    return found


def _lists(recorded: RecordedCall) -> Iterator[tuple[int, Any]]:
    """The arguments that are lists or tuples of like items, unless those are arrays."""
    for index, value in enumerate(recorded.call.args):
        kinds = set(map(type, value)) if type(value) in (list, tuple) else set()
        if len(kinds) == 1 and np.ndarray not in kinds:
            yield index, value


def _times(factor: float) -> Callable[[Any], Any]:
    return lambda value: value * factor


def _giving(value: Any) -> Callable[[Any], Any]:
    return lambda _: value


def _spreading(factor: float) -> Callable[[Any], Any]:
    """Whole numbers may be labels, and numbers between 0 and 1 may have to stay there."""

    def change(value: Any) -> Any:
        if not is_real(value) or not np.any(value % 1):
            return value
        return value if factor > 1 and np.all((value >= 0) & (value <= 1)) else value * factor

    return change


def _each_array(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_each_array(item, change) for item in value)
    return change(value) if isinstance(value, np.ndarray | float) else value
