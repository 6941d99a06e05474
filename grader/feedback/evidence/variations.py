"""Calls that differ from a check's in one respect."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from grader.feedback.evidence.calls import RecordedCall
from grader.feedback.evidence.values import is_real


def with_argument(
    recorded: RecordedCall, index: int, label: str, change: Callable[[Any], Any]
) -> RecordedCall:
    return recorded.varied(
        f"{index}: {label}", lambda args: (*args[:index], change(args[index]), *args[index + 1 :])
    )


def scaled(recorded: RecordedCall, factors: Iterable[float]) -> Iterator[RecordedCall]:
    for factor in factors:
        for index, argument in enumerate(recorded.call.args):
            if is_real(argument):
                yield with_argument(recorded, index, f"* {factor}", _times(factor))


def parts(recorded: RecordedCall) -> Iterator[RecordedCall]:
    """With only the first or the last entry of one array."""
    for index, argument in enumerate(recorded.call.args):
        if isinstance(argument, np.ndarray) and argument.ndim:
            yield with_argument(recorded, index, "first", lambda array: array[:1])
            yield with_argument(recorded, index, "last", lambda array: array[-1:])


def _times(factor: float) -> Callable[[Any], Any]:
    return lambda value: value * factor


def _each_array(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_each_array(item, change) for item in value)
    return change(value) if isinstance(value, np.ndarray | float) else value


def cut(recorded: RecordedCall, size: int, smaller: int) -> RecordedCall:
    """Every axis of length `size` is cut to `smaller`, so that the arguments still fit together."""

    def shorten(value: Any) -> Any:
        parts = tuple(slice(smaller if side == size else None) for side in np.shape(value))
        return value[parts].copy() if parts else value

    return recorded.varied(f"{size} to {smaller}", lambda args: _each_array(args, shorten))


def rounded(recorded: RecordedCall, digits: int) -> RecordedCall:
    """With that many significant digits."""
    shorten = np.vectorize(lambda number: float(f"{number:.{digits}g}"), otypes=[float])

    def change(value: Any) -> Any:
        if not is_real(value):
            return value
        return shorten(value).astype(value.dtype) if np.ndim(value) else shorten(value).item()

    return recorded.varied(f"{digits} digits", lambda args: _each_array(args, change))
