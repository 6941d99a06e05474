"""How a wrong value stands to the expected one, in its numbers."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from grader.feedback.diagnoses.relation import Caveat, Relation, ValuePair, of_arrays
from grader.feedback.evidence.values import resembles
from grader.feedback.judged import Array

_SIMPLEST_DENOMINATOR = 12
_LARGEST_SIMPLE = 100
_MOST_DECIMALS = 8
_IN_WORDS = {2.0: "twice", 0.5: "half", 0.25: "a quarter of"}

_FUNCTIONS: list[tuple[str, str, str, Callable[[Array], Array]]] = [
    ("absolute", "the absolute value of the expected one", "Keep the sign.", np.abs),
    ("squared", "the square of the expected one", "Take its root.", np.square),
    ("root", "the square root of the expected one", "Leave the root out.", np.sqrt),
    ("reciprocal", "1 divided by the expected one", "Turn the fraction over.", np.reciprocal),
]
# Factors that follow sizes of the input, the plainest first.
_FACTORS: dict[str, Callable[..., float]] = {
    "{}": lambda n: n,
    "1 / {}": lambda n: 1 / n,
    "{0} / ({0} - 1)": lambda n: n / (n - 1),
    "({0} - 1) / {0}": lambda n: (n - 1) / n,
    "{0} / ({0} + 1)": lambda n: n / (n + 1),
    "({0} + 1) / {0}": lambda n: (n + 1) / n,
    "sqrt({0} / ({0} - 1))": lambda n: np.sqrt(n / (n - 1)),
    "sqrt(({0} - 1) / {0})": lambda n: np.sqrt((n - 1) / n),
    "{} ** 2": lambda n: n**2,
    "1 / {} ** 2": lambda n: n**-2,
    "sqrt({})": np.sqrt,
    "1 / sqrt({})": lambda n: 1 / np.sqrt(n),
    "{} / {}": lambda n, m: n / m,
}
_NOT_FINITE = [
    Relation(
        "infinite",
        "holds an infinity",
        "Look for a division by zero, an overflow, or a starting value that is never replaced.",
        of_arrays(lambda a, e: np.isinf(a).any() and np.isfinite(e).all()),
        Caveat.OCCASIONAL,
    ),
    Relation(
        "nan",
        "holds NaN",
        "Look for 0 / 0, the root or logarithm of a negative number, the mean of nothing, or an "
        "overflow on the way.",
        of_arrays(lambda a, e: not np.isfinite(a).all() and np.isfinite(e).all()),
        Caveat.OCCASIONAL,
    ),
]


def number_relations(first: ValuePair, may_quote: bool) -> Iterator[Relation]:
    """The plainest first. Student code chooses a fitted number, hence `may_quote`."""
    if not first.arrays or first.arrays[0].shape != first.arrays[1].shape:
        return
    actual, expected = first.arrays
    if not (actual.size and np.isfinite(actual).all()):
        yield from _NOT_FINITE
        return
    advice = "Look for a lost minus, or a subtraction the wrong way round."
    yield Relation("sign", "has the opposite sign", advice, _predicts(np.negative))
    yield from _roundings(actual)
    largest = np.argmax(abs(expected))
    ratio = float(actual.flat[largest] / expected.flat[largest])
    is_multiple = ratio and math.isfinite(ratio) and resembles(actual, ratio * expected, expected)
    if is_multiple:
        yield _constant_factor(ratio, may_quote)
    if math.isfinite(shift := float(actual.flat[0] - expected.flat[0])):
        yield _shift(shift, may_quote)
    for key, words, advice, function in _FUNCTIONS:
        yield Relation(key, f"is {words}", advice, _predicts(function))
    if is_multiple:
        yield from _following_factors(ratio, first.sizes)


def _predicts(predict: Callable[[Array], Any]) -> Callable[[ValuePair], Any]:
    return of_arrays(lambda a, e: resembles(a, predict(e), e))


def _closely(predict: Callable[[Array], Array], rtol: float = 1e-13) -> Callable[[ValuePair], Any]:
    return of_arrays(lambda a, e: a.shape == e.shape and np.allclose(a, predict(e), rtol, rtol))


def _roundings(actual: Array) -> Iterator[Relation]:
    # All zeros would pass for the rounding of anything small.
    if not actual.any():
        return
    decimals = next((n for n in range(_MOST_DECIMALS + 1) if (actual.round(n) == actual).all()), -1)
    if decimals == 0:
        advice = "Look for `//`, `int()`, or an array of integers that you store floats in."
        for cut in np.trunc, np.floor:
            yield Relation("truncated", "has lost its fractional part", advice, _closely(cut))
    for digits in range(decimals, decimals + 3) if decimals >= 0 else ():
        places = f"{digits} decimal place{'s' * (digits != 1)}" if digits else "whole numbers"
        advice = "Return it unrounded, and round only to print."
        holds = _closely(operator.methodcaller("round", digits))
        yield Relation(f"rounded {digits}", f"is rounded to {places}", advice, holds)
    if decimals < 0 and (actual.astype(np.float32) == actual).all():
        fact, advice = "has only single precision, about 7 digits", "Compute in float64."
        yield Relation("single precision", fact, advice, _closely(np.asarray, 1e-5))


def _simple(number: float) -> Fraction | None:
    """The small fraction that `number` is, if any."""
    if not 0 < abs(number) <= _LARGEST_SIMPLE:
        return None
    fraction = Fraction(number).limit_denominator(_SIMPLEST_DENOMINATOR)
    is_small = fraction.denominator == 1 or abs(fraction.numerator) <= _SIMPLEST_DENOMINATOR
    return fraction if is_small and math.isclose(fraction, number, rel_tol=1e-4) else None


def _constant_factor(ratio: float, may_quote: bool) -> Relation:
    simple = _simple(ratio)
    factor = float(simple or ratio)
    times = _IN_WORDS.get(factor, f"{simple or format(ratio, '.4g')} times")
    return Relation(
        f"factor {factor:.4g}",
        f"is {times if may_quote or simple else 'a multiple of'} the expected one",
        f"Check {'the sign and ' * (factor < 0)}the constants that you multiply or divide by.",
        _predicts(lambda expected: factor * expected),
        Caveat.MANY_CAUSES if simple else Caveat.FITTED,
    )


def _shift(shift: float, may_quote: bool) -> Relation:
    simple = _simple(shift)
    amount = float(simple or shift)
    by = abs(simple) if simple else f"{abs(shift):.4g}" if may_quote else "a constant"
    return Relation(
        f"shift {amount:.4g}",
        f"is too {'large' if shift > 0 else 'small'} by {by}",
        "Look for an extra term, or for a sum or a count that starts at the wrong value.",
        of_arrays(lambda a, e: resembles(a, e + amount, e) and np.allclose(a - e, amount, 1e-3, 0)),
        Caveat.FITTED,
    )


def _following_factors(ratio: float, sizes: dict[str, float]) -> list[Relation]:
    found = []
    for spelling, formula in _FACTORS.items():
        for names in itertools.permutations(sizes, max(1, spelling.count("{}"))):
            if rest := _simple(ratio / formula(*(np.float64(sizes[name]) for name in names))):
                above = {1: "", -1: "-"}.get(rest.numerator, f"{rest.numerator} * ")
                below = f" / {rest.denominator}" * (rest.denominator != 1)
                factor = f"{above}{spelling.format(*names)}{below}"
                fact = f"is `{factor}` times the expected one"
                advice = "Check what you multiply and divide by."
                holds = functools.partial(_follows, float(rest), formula, names)
                relation = Relation(f"factor {factor}", fact, advice, holds, Caveat.FITTED)
                found.append((rest != 1, relation))
    return [relation for _, relation in sorted(found, key=lambda entry: entry[0])]


def _follows(
    constant: float, formula: Callable[..., float], names: tuple[str, ...], pair: ValuePair
) -> bool:
    if not pair.sizes.keys() >= set(names):
        return False
    factor = constant * formula(*(np.float64(pair.sizes[name]) for name in names))
    # Where the factor is not finite, as N / (N - 1) is on a single row, anything may come of it.
    return not math.isfinite(factor) or _predicts(lambda expected: factor * expected)(pair)
