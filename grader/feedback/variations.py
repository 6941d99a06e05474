"""Calls that differ from a check's in one respect."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from grader.feedback.questions import Question


def is_real(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")


def is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def with_argument(
    question: Question, index: int, label: str, change: Callable[[Any], Any]
) -> Question:
    return question.varied(
        f"{index}: {label}", lambda args: (*args[:index], change(args[index]), *args[index + 1 :])
    )


def scaled(question: Question, factors: Iterable[float]) -> Iterator[Question]:
    for factor in factors:
        for index, argument in enumerate(question.call.args):
            if is_real(argument):
                yield with_argument(question, index, f"* {factor}", _times(factor))


def parts(question: Question) -> Iterator[Question]:
    """With only the first or the last entry of one array."""
    for index, argument in enumerate(question.call.args):
        if isinstance(argument, np.ndarray) and argument.ndim:
            yield with_argument(question, index, "first", lambda array: array[:1])
            yield with_argument(question, index, "last", lambda array: array[-1:])


def _times(factor: float) -> Callable[[Any], Any]:
    return lambda value: value * factor


def _each_array(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_each_array(item, change) for item in value)
    return change(value) if isinstance(value, np.ndarray | float) else value


def cut(question: Question, size: int, smaller: int) -> Question:
    """Every axis of length `size` is cut to `smaller`, so that the arguments still fit together."""

    def shorten(value: Any) -> Any:
        parts = tuple(slice(smaller if side == size else None) for side in np.shape(value))
        return value[parts].copy() if parts else value

    return question.varied(f"{size} to {smaller}", lambda args: _each_array(args, shorten))


def rounded(question: Question, digits: int) -> Question:
    """With that many significant digits."""
    shorten = np.vectorize(lambda number: float(f"{number:.{digits}g}"), otypes=[float])

    def change(value: Any) -> Any:
        if not is_real(value):
            return value
        return shorten(value).astype(value.dtype) if np.ndim(value) else shorten(value).item()

    return question.varied(f"{digits} digits", lambda args: _each_array(args, change))


def as_floats(question: Question, index: int) -> Question:
    return with_argument(question, index, "floats", lambda array: array.astype(float))
