"""Compares a student's value with an expected one: type, then shape, then values."""

import math
import sys
from typing import Any

import numpy as np

from grader.judge.failures import MismatchError
from grader.libraries.support import as_array, is_array_like
from grader.sandbox import Handle

RELATIVE_TOLERANCE = 1e-7
ABSOLUTE_TOLERANCE = 1e-9
_NEAR_MISS_FACTOR = 1000
_NUMBERS = (int, float, complex, np.number)
_TRUTHS = (bool, np.bool_)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")

Array = np.ndarray[Any, Any]
Tolerance = tuple[float, float]


def expect(
    actual: Any,
    expected: Any,
    *,
    rtol: float = RELATIVE_TOLERANCE,
    atol: float = ABSOLUTE_TOLERANCE,
    what: str = "the result",
) -> Any:
    """Fail the check unless `actual` equals `expected`. Return it in the types of `expected`."""
    try:
        return _match(actual, expected, what, (rtol, atol))
    except MismatchError as mismatch:
        mismatch.compared = actual, expected
        mismatch.tolerances = {"rtol": rtol, "atol": atol}
        raise


def shaped(value: Any, like: Any, *, what: str = "the result") -> Any:
    """Return `value` in the types and shapes of `like`, and finite, or fail the check."""
    return _match(value, like, what, None)


def describe(value: Any) -> str:
    """The kind of a value, in words. It tells nothing of the content."""
    if value is None:
        return "None"
    if isinstance(value, _TRUTHS):
        return "True or False"
    if isinstance(value, complex):
        return "a complex number"
    if isinstance(value, _NUMBERS):
        return "a number"
    if isinstance(value, str):
        return "a string"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}" if value.ndim else "a number"
    if isinstance(value, list | tuple | set | dict):
        return f"a {type(value).__name__} of {len(value)} item{'s' * (len(value) != 1)}"
    if isinstance(value, Handle):
        return f"an object of type {value._kind}"
    return f"a {type(value).__name__}"


def _fail(what: str, complaint: str, detail: str = "", *, near: bool = False) -> MismatchError:
    return MismatchError(f"{what[:1].upper()}{what[1:]} {complaint}.", detail, near_miss=near)


def _wrong_kind(what: str, actual: Any, wanted: str) -> MismatchError:
    mismatch = _fail(what, f"should be {wanted}", f"It is {describe(actual)}.")
    mismatch.is_about_form = True
    return mismatch


def _match(actual: Any, like: Any, what: str, tolerance: Tolerance | None) -> Any:
    """With no tolerance, only types and shapes are compared."""
    if tolerance and _is_plainly_close(actual, like, *tolerance):
        return actual
    if isinstance(like, np.ndarray):
        array = _match_array(actual, like, what, tolerance)
        return array if like.ndim else array.item()
    if like is None or isinstance(like, (*_TRUTHS, str, bytes, set, frozenset)):
        return _match_exactly(actual, like, what, tolerance)
    if isinstance(like, _NUMBERS):
        if type(like) is int and type(actual) is int and (tolerance is None or actual == like):
            return actual
        return _match_array(actual, _numeric(like), what, tolerance).item()
    if isinstance(like, list) and like and all(_is_number(item) for item in like):
        return _match_array(actual, _numeric(like), what, tolerance).tolist()
    if isinstance(like, list | tuple):
        return _match_items(actual, like, what, tolerance)
    if isinstance(like, dict):
        if not isinstance(actual, dict):
            raise _wrong_kind(what, actual, "a dict")
        if actual.keys() != like.keys():
            raise _fail(what, "has other keys than expected", _contrast([*actual], [*like]))
        return {
            key: _match(actual[key], item, f"an entry of {what}", tolerance)
            for key, item in like.items()
        }
    if is_array_like(like):
        return _match_labelled(actual, like, what, tolerance)
    raise TypeError(f"A {type(like).__name__} cannot be compared. Compare its attributes.")


def _is_plainly_close(actual: Any, like: Any, rtol: float, atol: float) -> bool:
    """The commonest case, settled in a tenth of the time. False leaves the question open."""
    if type(actual) is float:
        return isinstance(like, float) and abs(actual - like) <= atol + rtol * abs(like) < math.inf
    return (
        type(actual) is type(like) is np.ndarray
        and actual.dtype == like.dtype == float
        and actual.shape == like.shape
        and bool((abs(actual - like) < atol + rtol * abs(like)).all())
    )


def _match_exactly(actual: Any, like: Any, what: str, tolerance: Tolerance | None) -> Any:
    actual, like = (
        item.item() if isinstance(item, np.generic) else item for item in (actual, like)
    )
    is_set = isinstance(like, set | frozenset)
    if not isinstance(actual, set | frozenset if is_set else type(like)):
        raise _wrong_kind(what, actual, "a set" if is_set else describe(like))
    if tolerance and actual != like:
        raise _fail(what, "is not the expected one", _contrast(actual, like))
    return actual


def _match_items(actual: Any, like: Any, what: str, tolerance: Tolerance | None) -> Any:
    actual = as_array(actual)
    is_sequence = isinstance(actual, list | tuple) or (
        isinstance(actual, np.ndarray) and actual.ndim > 0
    )
    if not is_sequence or len(actual) != len(like):
        raise _wrong_kind(what, actual, describe(like))
    items = []
    for index, (item, model) in enumerate(zip(actual, like, strict=True)):
        part = f"the {_ORDINALS[index]} item" if index < len(_ORDINALS) else f"item {index}"
        items.append(_match(item, model, f"{part} of {what}", tolerance))
    return items if isinstance(like, list) else tuple(items)


def _match_array(actual: Any, like: Array, what: str, tolerance: Tolerance | None) -> Array:
    actual = as_array(actual)
    if like.dtype.kind in "Mm":
        if not isinstance(actual, np.ndarray) or actual.dtype.kind != like.dtype.kind:
            raise _fail(what, f"should hold {'dates' if like.dtype.kind == 'M' else 'durations'}")
        # As text in one unit, so that the message can show them and NaT equals NaT.
        unit = f"{like.dtype.kind}8[us]"
        _match_array(
            actual.astype(unit).astype(str), like.astype(unit).astype(str), what, tolerance
        )
        return actual
    if like.dtype.kind not in "biufc":
        items = actual.tolist() if isinstance(actual, np.ndarray) else actual
        return np.array(_match(items, like.tolist(), what, tolerance), dtype=object)
    array = as_numbers(actual)
    kinds = {"b": "b", "c": "iufc"}.get(like.dtype.kind, "iuf")
    if array is None or (array.size and array.dtype.kind not in kinds):
        if like.ndim == 0 or not isinstance(actual, list | tuple | np.ndarray):
            raise _wrong_kind(what, actual, describe(like))
        entries = "True and False" if kinds == "b" else "real numbers"
        raise _fail(what, f"should hold only {entries}, in rows of equal length")
    if array.shape != like.shape:
        raise _wrong_kind(what, array, describe(like))
    if tolerance:
        _match_values(array, like, what, *tolerance)
    elif not np.isfinite(array).all():
        raise _fail(what, "is not finite: it has a NaN or an infinity")
    if like.dtype.kind in "iu" and array.dtype.kind == "f":
        whole = np.round(array)
        if not tolerance and ((whole != array).any() or (abs(array) >= 2**63).any()):
            raise _fail(what, "should be in whole numbers")
        array = whole
    return array.astype({"f": float, "c": complex, "b": bool}.get(like.dtype.kind, int))


def _match_values(array: Array, like: Array, what: str, rtol: float, atol: float) -> None:
    if _is_plainly_close(array, like, rtol, atol):
        return
    equal = array == like
    if equal.all():
        return
    if array.dtype.kind in "biu" and like.dtype.kind in "biu":
        excess = np.where(equal, 0, np.inf)
    else:
        with np.errstate(all="ignore"):
            excess = np.where(equal, 0, abs(array - like) / (atol + rtol * abs(like)))
    # NaN fails this test, whichever side it is on.
    if (excess <= 1).all():
        return
    worst = np.unravel_index(np.argmax(excess), excess.shape)
    place = f"At {[int(index) for index in worst]} it" if worst else "It"
    detail = f"{place} is {array[worst].item():.10g}, not {like[worst].item():.10g}."
    near = bool(excess[worst] < _NEAR_MISS_FACTOR and rtol * _NEAR_MISS_FACTOR < 0.01)
    raise _fail(what, "is not the expected one", detail, near=near)


def _match_labelled(actual: Any, like: Any, what: str, tolerance: Tolerance | None) -> Any:
    pandas = sys.modules["pandas"]
    if like.ndim == 2 and not isinstance(actual, pandas.DataFrame):
        raise _wrong_kind(what, actual, "a DataFrame")
    if is_array_like(actual):
        _match_array(actual.index, like.index.to_numpy(), f"the index of {what}", tolerance)
    if like.ndim == 1:
        values = _match_array(actual, like.to_numpy(), what, tolerance)
        return pandas.Series(values, index=like.index, name=like.name)
    _match(list(actual.columns), list(like.columns), f"the column names of {what}", (0, 0))
    for index, (label, column) in enumerate(like.items()):
        part = f"column {label!r} of {what}"
        _match_array(actual.iloc[:, index], column.to_numpy(), part, tolerance)
    return actual


def as_numbers(value: Any) -> Array | None:
    """`value` as an array of numbers or of truth values, if it is one in any spelling."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "biufc":
            return value
        value = value.tolist()
    if not _holds_only_numbers(value):
        return None
    try:
        return _numeric(value)
    except (ValueError, OverflowError, TypeError):
        return None


def _numeric(value: Any) -> Array:
    array = np.asarray(value)
    return array.astype(float) if array.dtype == object else array


def _holds_only_numbers(value: Any) -> bool:
    # Checked first, since numpy would turn "1" into a number and would walk through a handle.
    if isinstance(value, list | tuple):
        return all(type(item) is float or _holds_only_numbers(item) for item in value)
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biufc"
    if is_array_like(value):
        return _holds_only_numbers(as_array(value))
    return isinstance(value, _NUMBERS + _TRUTHS)


def _is_number(value: Any) -> bool:
    return isinstance(value, _NUMBERS) and not isinstance(value, bool)


def _contrast(actual: Any, expected: Any) -> str:
    try:
        return f"It is {actual!r:.200}, not {expected!r:.200}."
    except ValueError:
        # Python refuses to print an integer of thousands of digits.
        return ""
