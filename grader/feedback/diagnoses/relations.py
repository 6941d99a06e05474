"""The ways in which a wrong value can stand to the expected one."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from grader.feedback.evidence.values import (
    is_sequence,
    is_truth,
    near,
    numbers,
    outline,
    resembles,
    same,
)
from grader.sandbox import Handle

ORDINALS = ("first", "second", "third", "fourth", "fifth")
_FACTORS: dict[str, Callable[[float], float]] = {
    "{}": lambda n: n,
    "1 / {}": lambda n: 1 / n,
    "{0} / ({0} - 1)": lambda n: n / (n - 1),
    "({0} - 1) / {0}": lambda n: (n - 1) / n,
    "{} ** 2": lambda n: n**2,
}
_STARTS, _STOPS = "Check where your loop starts.", "Check where your loop stops."
_SCALE = "Check what you multiply and divide by."
_UPDATE = "Check whether you record a value before or after its update."

# The lengths in a call's input, by their spelling in code.
Sizes = dict[str, int]


class Relation(NamedTuple):
    # It continues "Your result". It is also the key, so it holds nothing of the data.
    fact: str
    advice: str
    # Of the student's value and the expected one.
    holds: Callable[..., Any]
    # Whether it is about the form, which chance does not give, and may hold on some calls only.
    is_form: bool = False
    # It was fitted to one pair, which is then no evidence for it. `holds` also takes the `Sizes`.
    is_fitted: bool = False


def _arrays(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def holds(actual: Any, expected: Any) -> Any:
        own, right = numbers(actual), numbers(expected)
        return own is not None and right is not None and test(own, right)

    return holds


def _predicts(predict: Callable[[Any], Any]) -> Callable[[Any, Any], Any]:
    return _arrays(lambda a, e: resembles(a, predict(e), e))


def _rounds(cut: Callable[[Any], Any]) -> Callable[[Any, Any], Any]:
    return _arrays(lambda a, e: a.any() and a.shape == e.shape and np.allclose(a, cut(e), 1e-13, 0))


def _parts(own: slice, right: slice) -> Callable[[Any, Any], Any]:
    return lambda a, e: is_sequence(a) and is_sequence(e) and len(e) and same(a[own], e[right])


def _reduces(larger: Any, smaller: Any, reduce: Callable[..., Any]) -> bool:
    axes = [None] if smaller.ndim == 0 else range(larger.ndim)
    is_larger = larger.ndim > smaller.ndim and larger.size > smaller.size
    return is_larger and any(near(reduce(larger, axis=axis), smaller) for axis in axes)


def _is_reordered(actual: Any, expected: Any) -> bool:
    if not (is_sequence(actual) and is_sequence(expected)) or len(actual) != len(expected):
        return False
    own, right = (sorted(ascii(outline(item)) for item in one) for one in (actual, expected))
    return own == right and (same(actual, expected) or not near(actual, expected))


_ALL, _TAIL, _HEAD = slice(None), slice(1, None), slice(-1)
_FORMS = [
    ("is an object, not plain data", "Is it a function or an iterator?",
     lambda a, _: type(a) is Handle),
    ("is a string", "Return the value itself.", lambda a, e: type(a) is str is not type(e)),
    ("is a set, not a list", "A set has no order.", lambda a, e: (type(a), type(e)) == (set, list)),
    ("is a number, not True or False", "", lambda a, e: is_truth(e) and type(a) in (int, float)),
    ("holds NaN or infinity", "Look for a division by zero, an overflow or a root.",
     _arrays(lambda a, e: np.isfinite(e).all() > np.isfinite(a).all())),
    ("still holds the separate terms", "Their sum is the expected result: add them up.",
     _arrays(lambda a, e: _reduces(a, e, np.sum))),
    ("is the sum of the expected entries", "Keep them apart.",
     _arrays(lambda a, e: _reduces(e, a, np.sum))),
    ("is a column, of shape (n, 1), but a flat array is expected", "Keep your vectors flat.",
     lambda a, e: type(a) is np.ndarray and np.ndim(e) == 1 and a.shape == (len(e), 1)),
    ("is the transpose of the expected one", "",
     _arrays(lambda a, e: a.shape != e.shape and near(a.T, e))),
    ("has the right entries in the wrong shape", "",
     _arrays(lambda a, e: a.shape != e.shape and near(a.ravel(), e.ravel()))),
    ("has several values, of which the first is the expected one", "Return it alone.",
     lambda a, e: type(a) is tuple and len(a) > 1 and same(a[0], e)),
    ("is only one of the expected values", "Return them all.",
     lambda a, e: type(e) is tuple and any(same(a, item) for item in e)),
]  # fmt: skip
_VALUES = [
    ("has the opposite sign", "Look for a lost minus, or a subtraction the wrong way round.",
     _predicts(np.negative)),
    ("is always the opposite of the expected one", "",
     lambda a, e: is_truth(a) and is_truth(e) and a != e),
    ("is the square of the expected one", "Is a root missing?", _predicts(np.square)),
    ("is the square root of the expected one", "", _predicts(np.sqrt)),
    ("has lost its fractional part", "Look for `//`, `int()`, or an array of integers.",
     _rounds(np.trunc)),
    ("is rounded", "Return it unrounded, and round only to print.",
     lambda a, e: any(_rounds(methodcaller("round", n))(a, e) for n in range(9))),
    ("has only single precision", "Compute in float64.", _rounds(np.float32)),
    ("has one entry too many, at its start", _STARTS, _parts(_TAIL, _ALL)),
    ("has one entry too many, at its end", _STOPS, _parts(_HEAD, _ALL)),
    ("lacks its first entry", _STARTS, _parts(_ALL, _TAIL)),
    ("lacks its last entry", _STOPS, _parts(_ALL, _HEAD)),
    ("is the expected one in reverse order", "", _parts(slice(None, None, -1), _ALL)),
    ("is one step behind: each entry is the one expected a place earlier", _UPDATE,
     _parts(_TAIL, _HEAD)),
    ("has the right entries in another order", "", _is_reordered),
]  # fmt: skip


def relations(actual: Any, expected: Any, sizes: Sizes) -> Iterator[Relation]:
    """Those that may hold of this pair, the plainest first. Only simple numbers are fitted."""
    yield from (Relation(*row, is_form=True) for row in _FORMS)
    yield from itertools.starmap(Relation, _VALUES)
    own, right = numbers(actual), numbers(expected)
    if own is None or right is None or own.shape != right.shape or not own.size:
        return
    at = np.argmax(abs(right))
    ratio = own.flat[at] / right.flat[at]
    if factor := _simple(ratio):
        times = {"2": "twice", "1/2": "half"}.get(str(factor), f"{factor} times")
        yield _fitted(f"is {times} the expected one", _SCALE, lambda e, _: float(factor) * e)
    if shift := _simple(own.flat[at] - right.flat[at]):
        fact = f"is too {'large' if shift > 0 else 'small'} by {abs(shift)}"
        advice = "Look for an extra term, or a count that starts wrong."
        yield _fitted(fact, advice, lambda e, _: e + float(shift))
    for (spelling, formula), name in itertools.product(_FACTORS.items(), sizes):
        if rest := _simple(ratio / formula(np.float64(sizes[name]))):
            fact = (
                f"is `{f'{rest} * ' * (rest != 1)}{spelling.format(name)}` times the expected one"
            )
            yield _fitted(fact, _SCALE, functools.partial(_scaled, float(rest), formula, name))


def _scaled(rest: float, formula: Any, name: str, expected: Any, sizes: Sizes) -> Any:
    return rest * formula(np.float64(sizes.get(name, 0))) * expected


def _fitted(fact: str, advice: str, predict: Callable[[Any, Sizes], Any]) -> Relation:
    def holds(actual: Any, expected: Any, sizes: Sizes) -> Any:
        return _predicts(lambda right: predict(right, sizes))(actual, expected)

    return Relation(fact, advice, holds, is_fitted=True)


def _simple(number: float) -> Fraction | None:
    """The small fraction that `number` is, if any."""
    fraction = Fraction(number).limit_denominator(12) if 0 < abs(number) <= 100 else Fraction()
    is_small = fraction.denominator == 1 or abs(fraction.numerator) <= 12
    return fraction if is_small and math.isclose(fraction, number, rel_tol=1e-4) else None
