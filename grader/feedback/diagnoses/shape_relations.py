"""How a wrong array stands to the expected one, in its shape or its order."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.feedback.diagnoses.relation import Caveat, Relation, ValuePair, of_arrays
from grader.feedback.evidence.values import near
from grader.feedback.judged import Array

_Row = tuple[str, str, Callable[[Array, Array], Any]]


def _reduces(larger: Array, smaller: Array, reduce: Callable[..., Any]) -> bool:
    axes = [None] if smaller.ndim == 0 else range(larger.ndim)
    is_larger = larger.ndim > smaller.ndim and larger.size > 0
    return is_larger and any(near(reduce(larger, axis=axis), smaller) for axis in axes)


def _lags(later: Array, earlier: Array) -> bool:
    """Whether `later` has the entries of `earlier` one place further on."""
    is_history = later.ndim == earlier.ndim == 1 and len(later) == len(earlier) > 0
    return is_history and near(later[1:], earlier[:-1])


def _is_part(part: Array, whole: Array, where: slice) -> bool:
    return whole.ndim > 0 < len(whole) and near(part.squeeze(), whole[where].squeeze())


_RAVEL = "Use `.ravel()`, or keep your vectors flat throughout."
_STARTS, _STOPS = "Check where your loop starts.", "Check where your loop stops."
_UPDATE = "Check whether you record a value before or after its update."

# The fact, which is also the key; the advice; and the test on the actual and the expected array.
_SHAPES: list[_Row] = [
    (
        "is an array with one entry, but a plain number is expected",
        "Take it out with `.item()`.",
        lambda a, e: e.ndim == 0 and a.size == 1 and near(a.item(), e),
    ),
    (
        "is a column, of shape (n, 1), but a flat array of shape (n,) is expected",
        _RAVEL,
        lambda a, e: e.ndim == 1 and a.shape == (len(e), 1),
    ),
    (
        "has the shape (1, n), but a flat array of shape (n,) is expected",
        _RAVEL,
        lambda a, e: e.ndim == 1 and a.shape == (1, len(e)),
    ),
    ("is the transpose of the expected one", "", lambda a, e: e.ndim == 2 and near(a.T, e)),
    (
        "has the right entries in the wrong shape",
        "Compare its `.shape` with the task's.",
        lambda a, e: a.shape != e.shape and near(a.ravel(), e.ravel()),
    ),
    (
        "still holds the separate terms",
        "Their sum is the expected result: add them up.",
        lambda a, e: _reduces(a, e, np.sum),
    ),
    (
        "still holds the terms of the mean",
        "Their mean is the expected result: average them.",
        lambda a, e: _reduces(a, e, np.mean),
    ),
    (
        "is the sum of the expected entries",
        "Keep them apart: sum along one axis, or not at all.",
        lambda a, e: _reduces(e, a, np.sum),
    ),
    (
        "is the mean of the expected entries",
        "Keep them apart: give the `axis` to average along.",
        lambda a, e: _reduces(e, a, np.mean),
    ),
    (
        "is only the last {entry} of the expected one",
        "Collect them all.",
        lambda a, e: _is_part(a, e, slice(-1, None)),
    ),
    (
        "is only the first {entry} of the expected one",
        "Is a `return` inside your loop?",
        lambda a, e: _is_part(a, e, slice(1)),
    ),
    ("has one {entry} too many, at its start", "", lambda a, e: _is_part(e, a, slice(1, None))),
    ("has one {entry} too many, at its end", _STOPS, lambda a, e: _is_part(e, a, slice(-1))),
    ("lacks its first {entry}", _STARTS, lambda a, e: _is_part(a, e, slice(1, None))),
    ("lacks its last {entry}", _STOPS, lambda a, e: _is_part(a, e, slice(-1))),
]
_ORDERS: list[_Row] = [
    ("is one step behind: each entry is the one expected a place earlier", _UPDATE, _lags),
    (
        "is one step ahead: each entry is the one expected a place later",
        _UPDATE,
        lambda a, e: _lags(e, a),
    ),
    ("is the expected one in reverse order", "", lambda a, e: e.ndim > 0 and near(a, e[::-1])),
    (
        "repeats the last expected {entry} throughout",
        "If you store one array again and again while changing it in place, store a copy.",
        lambda a, e: e.ndim > 0 < len(e) and near(a, np.broadcast_to(e[-1], e.shape)),
    ),
    (
        "has the right entries in another order",
        "",
        lambda a, e: a.shape == e.shape and near(np.sort(a, axis=None), np.sort(e, axis=None)),
    ),
    (
        "is 0 in some entries that should not be, and right in the others",
        "Check that you fill in every entry.",
        lambda a, e: a.shape == e.shape and near(a, np.where(a == 0, 0, e)),
    ),
]
# What can still be said of a shape when the entries are wrong too.
_DIMENSIONS: list[_Row] = [
    (
        "is a whole matrix",
        "A column of shape (n, 1) that meets a flat array of shape (n,) broadcasts to (n, n), and "
        "`*` multiplies entry by entry where `@` would sum.",
        lambda a, e: a.ndim == 2 > e.ndim,
    ),
    (
        "is an array, but a single number is expected",
        "A step that combines the entries, such as a sum, a mean or a maximum, is missing.",
        lambda a, e: a.ndim == 1 > e.ndim,
    ),
    (
        "is a single number, but an array is expected",
        "Do you sum or average over everything, where one `axis` is meant?",
        lambda a, e: a.ndim == 0 < e.ndim,
    ),
]


def _relations(rows: list[_Row], first: ValuePair, caveats: Caveat) -> Iterator[Relation]:
    if first.arrays and any(array.ndim for array in first.arrays):
        entry = "row" if first.arrays[1].ndim > 1 else "entry"
        for template, advice, test in rows:
            fact = template.format(entry=entry)
            yield Relation(fact, fact, advice, of_arrays(test), caveats)


def shape_relations(first: ValuePair) -> Iterator[Relation]:
    yield from _relations(_SHAPES, first, Caveat.NONE)
    yield from _relations(_ORDERS, first, Caveat.NEEDS_VARIETY)


def dimension_relations(first: ValuePair) -> Iterator[Relation]:
    yield from _relations(_DIMENSIONS, first, Caveat.MANY_CAUSES)
    for name in first.sizes if first.arrays and len({x.shape for x in first.arrays}) > 1 else ():
        fact = f"has `{name}` entries, which is not the expected number"
        advice = "Check the axis that you work along, and any transposes."
        yield Relation(fact, fact, advice, functools.partial(_has_length, name), Caveat.FITTED)


def _has_length(name: str, pair: ValuePair) -> bool:
    return pair.arrays is not None and pair.arrays[0].shape == (pair.sizes.get(name),)
