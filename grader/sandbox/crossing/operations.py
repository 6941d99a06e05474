"""What can be done with an object that stays behind a handle."""

import copy
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.libraries.support import derivative

_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
# An object could claim by any of these to be the right answer, as in `abs(result - 3.2) < 1e-6`.
ARITHMETIC = {name: getattr(operator, f"__{name}__") for name in _ARITHMETIC.split()}
AUGMENTED = {f"i{name}": getattr(operator, f"__i{name}__") for name in ARITHMETIC}
ORDERINGS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")}
# These take nothing of the test's, so they give only what the code could have returned instead.
CONVERSIONS: dict[str, Callable[..., Any]] = {
    **{one.__name__: one for one in (len, next, dir, abs, round, int, float, complex, reversed)},
    **{name: getattr(operator, name) for name in ("neg", "pos", "invert")},
}


def _own_text(value: Any, convert: Callable[..., str], *details: str) -> str | None:
    """None for Python's default, whose address would differ from run to run."""
    text = convert(value, *details)
    return None if text == object.__repr__(value) else text


def _parameters(function: Any) -> list[tuple[Any, ...]]:
    return [
        (one.name, int(one.kind), *([] if one.default is one.empty else [one.default]))
        for one in inspect.signature(function).parameters.values()
    ]


def _equals(first: Any, second: Any) -> Any:
    """An object that equals everything equals nothing."""
    for one in first, second:
        try:
            if (one == object()) is True:
                return False
        except Exception:
            continue
    return first == second


OBJECT_OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "delitem": operator.delitem,
    "iter": iter,
    "eq": _equals,
    "bool": bool,
    "contains": operator.contains,
    **ARITHMETIC,
    **AUGMENTED,
    **ORDERINGS,
    **CONVERSIONS,
    "repr": lambda value: _own_text(value, repr),
    "format": lambda value, form: _own_text(value, format, form),
    "enter": lambda manager: manager.__enter__(),
    "exit": lambda manager: manager.__exit__(None, None, None),
    "array": np.asarray,
    "type": type,
    "isinstance": isinstance,
    "issubclass": issubclass,
    "deepcopy": copy.deepcopy,
    "derivative": derivative,
    "parameters": _parameters,
    # Copied, since a function may fill the same array anew at each call.
    "repeat": lambda f, times, *args: [copy.copy(f(*args)) for _ in range(times)],
}
