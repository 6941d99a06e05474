"""How a wrong array stands to the expected one, in its shape or its order."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.feedback.judged import Array
from grader.feedback.relations import Relation, Sample
from grader.feedback.values import near, numbers, same

Test = Callable[[Array, Array], Any]


def _arrays(test: Test) -> Callable[[Sample], bool]:
    def holds(sample: Sample) -> bool:
        actual, expected = numbers(sample.actual), numbers(sample.expected)
        return actual is not None and expected is not None and bool(test(actual, expected))

    return holds


def _reduces(larger: Array, smaller: Array, reduce: Callable[..., Any]) -> bool:
    axes = [None] if smaller.ndim == 0 else range(larger.ndim)
    is_larger = larger.ndim > smaller.ndim and larger.size > 0
    return is_larger and any(near(reduce(larger, axis=axis), smaller) for axis in axes)


def _is_flat(actual: Array, expected: Array) -> bool:
    return actual.ndim == expected.ndim == 1


def _lags(later: Array, earlier: Array) -> bool:
    """Whether `later` has the entries of `earlier` one place further on."""
    is_history = _is_flat(later, earlier) and len(later) == len(earlier) > 0
    return is_history and near(later[1:], earlier[:-1])


def _extends(longer: Array, shorter: Array, part: slice) -> bool:
    return longer.ndim == shorter.ndim > 0 and near(longer[part], shorter)


_SHAPES: list[tuple[str, str, Test]] = [
    (
        "array for number",
        "is an array with one entry, but a plain number is expected. Take it out with `.item()`.",
        lambda a, e: e.ndim == 0 < a.ndim and a.size == 1 and near(a.item(), e),
    ),
    (
        "column",
        "is a column, of shape (n, 1), but a flat array of shape (n,) is expected. "
        "Use `.ravel()`, or keep your vectors flat throughout.",
        lambda a, e: e.ndim == 1 and a.shape == (len(e), 1),
    ),
    (
        "row",
        "has the shape (1, n), but a flat array of shape (n,) is expected. Use `.ravel()`.",
        lambda a, e: e.ndim == 1 and a.shape == (1, len(e)),
    ),
    (
        "transposed",
        "is the transpose of the expected one: its rows and columns are swapped.",
        lambda a, e: e.ndim == 2 and near(a.T, e),
    ),
    (
        "reshaped",
        "has the right entries in the wrong shape. Compare its `.shape` with the task's.",
        lambda a, e: a.shape != e.shape and near(a.ravel(), e.ravel()),
    ),
    (
        "unsummed",
        "still holds the separate terms. Their sum is the expected result: add them up.",
        lambda a, e: _reduces(a, e, np.sum),
    ),
    (
        "unaveraged",
        "still holds the separate terms. Their mean is the expected result: average them.",
        lambda a, e: _reduces(a, e, np.mean),
    ),
    (
        "summed",
        "is the sum of the expected entries. Keep them apart: sum along one axis, or not at all.",
        lambda a, e: _reduces(e, a, np.sum),
    ),
    (
        "averaged",
        "is the mean of the expected entries. Keep them apart: give the `axis` to average along.",
        lambda a, e: _reduces(e, a, np.mean),
    ),
    (
        "last only",
        "is only the last of the expected entries. Collect them all.",
        lambda a, e: (
            e.ndim > 0 < len(e) and a.size == e[-1].size and near(a.ravel(), e[-1].ravel())
        ),
    ),
    (
        "first only",
        "is only the first of the expected entries. Is a `return` inside your loop?",
        lambda a, e: e.ndim > 0 < len(e) and a.size == e[0].size and near(a.ravel(), e[0].ravel()),
    ),
    (
        "extra first",
        "has one entry too many, at its start. The rest is right.",
        lambda a, e: _extends(a, e, slice(1, None)),
    ),
    (
        "extra last",
        "has one entry too many, at its end. Check where your loop stops.",
        lambda a, e: _extends(a, e, slice(-1)),
    ),
    (
        "missing first",
        "lacks its first entry. Check where your loop starts.",
        lambda a, e: _extends(e, a, slice(1, None)),
    ),
    (
        "missing last",
        "lacks its last entry. Check where your loop stops.",
        lambda a, e: _extends(e, a, slice(-1)),
    ),
    (
        "lags",
        "is one step behind: each entry is the one expected a place earlier. "
        "Record a value after its update, not before.",
        _lags,
    ),
    (
        "leads",
        "is one step ahead: each entry is the one expected a place later. "
        "Check whether you record a value before or after its update.",
        lambda a, e: _lags(e, a),
    ),
    (
        "reversed",
        "has the right entries in reverse order.",
        lambda a, e: e.ndim > 0 and near(a, e[::-1]),
    ),
    (
        "repeats last",
        "repeats the last expected entry throughout. If you store one array again and again "
        "while changing it in place, store a copy.",
        lambda a, e: e.ndim > 0 < len(e) and near(a, np.broadcast_to(e[-1], e.shape)),
    ),
    (
        "reordered",
        "has the right entries in another order.",
        lambda a, e: a.shape == e.shape and near(np.sort(a, axis=None), np.sort(e, axis=None)),
    ),
    (
        "zeros",
        "is 0 in some entries that should not be, and right in the others. "
        "Check that you fill in every entry.",
        lambda a, e: a.shape == e.shape and near(a, np.where(a == 0, 0, e)),
    ),
]
_ALONG_FIRST_AXIS = {
    *("last only", "first only", "extra first", "extra last", "missing first", "missing last"),
    *("reversed", "repeats last"),
}
_NEED_VARIETY = {"lags", "leads", "reversed", "repeats last", "reordered", "zeros"}


def shape_relations(first: Sample) -> Iterator[Relation]:
    actual, expected = numbers(first.actual), numbers(first.expected)
    if actual is None or expected is None or actual.ndim == expected.ndim == 0:
        return
    for key, text, test in _SHAPES:
        if expected.ndim > 1 and key in _ALONG_FIRST_AXIS:
            text = text.replace("entries", "rows").replace("entry", "row")
        yield Relation(key, f"{{it}} {text}", _arrays(test), needs_variety=key in _NEED_VARIETY)


def loose_relations(first: Sample) -> Iterator[Relation]:
    """What can still be said of a shape when the entries are wrong too."""
    yield Relation(
        "square",
        "{it} is a whole matrix. A column of shape (n, 1) that meets a flat array of shape (n,) "
        "broadcasts to (n, n), and `*` multiplies entry by entry where `@` would sum.",
        _arrays(lambda a, e: a.ndim == 2 > e.ndim),
    )
    yield Relation(
        "array for one number",
        "{it} is an array, but a single number is expected. A step that combines the entries, "
        "such as a sum, a mean or a maximum, is missing.",
        _arrays(lambda a, e: a.ndim == 1 > e.ndim),
    )
    yield Relation(
        "number for array",
        "{it} is a single number, but an array is expected. Do you sum or average over "
        "everything, where one `axis` is meant?",
        _arrays(lambda a, e: a.ndim == 0 < e.ndim),
    )
    actual, expected = numbers(first.actual), numbers(first.expected)
    if actual is not None and expected is not None and not same(actual.shape, expected.shape):
        for name in first.sizes:
            text = f"{{it}} has `{name}` entries, which is not the expected number. "
            text += "Check the axis that you work along, and any transposes."
            yield Relation(f"length {name}", text, _has_length(name), is_fitted=True)


def _has_length(name: str) -> Callable[[Sample], bool]:
    def holds(sample: Sample) -> bool:
        actual = numbers(sample.actual)
        return actual is not None and actual.shape == (sample.sizes.get(name),)

    return holds
