"""How a wrong value stands to the expected one, in its numbers."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from grader.feedback.judged import Array
from grader.feedback.values import numbers, resembles

SIMPLEST_DENOMINATOR = 12
_LARGEST_SIMPLE = 100
_MOST_DECIMALS = 8
_IN_WORDS = {2.0: "twice", 0.5: "half", 0.25: "a quarter of"}


@dataclass(frozen=True)
class Sample:
    actual: Any
    expected: Any
    # What a factor may follow, by its spelling in code: `len(y)`, `alpha`.
    sizes: dict[str, float]


@dataclass(frozen=True)
class Relation:
    key: str
    # `{it}` stands for "your result", or for one of its items.
    text: str
    holds: Callable[[Sample], bool]
    # It may hold on some calls while others are right.
    is_occasional: bool = False
    # It was fitted to the first sample, so that one alone is no evidence for it.
    is_fitted: bool = False
    # It says nothing of a single entry, and chance gives it on a few round ones.
    needs_variety: bool = False

    @property
    def is_symptom(self) -> bool:
        """Whether slips of many kinds lead to it."""
        is_factor = self.key.startswith("factor")
        return is_factor or self.is_occasional or self.is_fitted or self.needs_variety


def predicts(predict: Callable[[Array], Any]) -> Callable[[Sample], bool]:
    def holds(sample: Sample) -> bool:
        expected = numbers(sample.expected)
        return expected is not None and resembles(sample.actual, predict(expected), expected)

    return holds


def simple(number: float) -> float | None:
    """The small fraction that `number` is, if any."""
    for below in range(1, SIMPLEST_DENOMINATOR + 1) if abs(number) <= _LARGEST_SIMPLE else ():
        above = round(number * below)
        is_small = below == 1 or abs(above) <= SIMPLEST_DENOMINATOR
        if is_small and math.isclose(above, number * below, rel_tol=1e-4):
            return above / below
    return None


def ratio_in(sample: Sample) -> float | None:
    """The factor by which every entry is off, if there is one."""
    actual, expected = numbers(sample.actual), numbers(sample.expected)
    if actual is None or expected is None or actual.shape != expected.shape or not actual.size:
        return None
    largest = np.argmax(abs(expected))
    ratio = float(actual.flat[largest] / expected.flat[largest])
    return ratio if math.isfinite(ratio) and resembles(actual, ratio * expected, expected) else None


def value_relations(first: Sample, *, may_quote: bool) -> Iterator[Relation]:
    """Candidates, the plainest first. Student code chooses a fitted number, hence `may_quote`."""
    actual, expected = numbers(first.actual), numbers(first.expected)
    if actual is None or expected is None or actual.shape != expected.shape or not actual.size:
        return
    if not np.isfinite(actual).all():
        yield from _not_finite()
        return
    yield Relation(
        "sign",
        "{it} has the opposite sign. Look for a lost minus, or a subtraction the wrong way round.",
        predicts(np.negative),
    )
    yield from _roundings(actual)
    if ratio := ratio_in(first):
        yield _constant_factor(ratio, may_quote)
    shift = float(actual.flat[0] - expected.flat[0])
    if math.isfinite(shift):
        yield _shift(shift, may_quote)
    for key, words, function in _FUNCTIONS:
        yield Relation(key, f"{{it}} is {words}.", predicts(function))


_FUNCTIONS: list[tuple[str, str, Callable[[Array], Array]]] = [
    ("absolute", "the absolute value of the expected one. Keep the sign", np.abs),
    ("squared", "the square of the expected one. Take its root", np.square),
    ("root", "the square root of the expected one. Leave the root out", np.sqrt),
    ("reciprocal", "1 divided by the expected one. Turn the fraction over", np.reciprocal),
    ("complement", "1 minus the expected one", lambda expected: 1 - expected),
    ("clipped", "0 wherever the expected one is negative", lambda x: np.maximum(x, 0)),
    ("signs", "only the sign of the expected one, without its size", np.sign),
    (
        "unit length",
        "the expected one scaled to length 1. Do not normalize it",
        lambda expected: expected / np.sqrt(np.sum(expected**2)),
    ),
]


def _not_finite() -> Iterator[Relation]:
    def has(test: Callable[[Array], Array]) -> Callable[[Sample], bool]:
        def holds(sample: Sample) -> bool:
            actual, expected = numbers(sample.actual), numbers(sample.expected)
            if actual is None or expected is None:
                return False
            return bool(test(actual).any() and np.isfinite(expected).all())

        return holds

    yield Relation(
        "infinite",
        "{it} holds an infinity. Look for a division by zero, an overflow, or a starting value "
        "that is never replaced.",
        has(np.isinf),
        is_occasional=True,
    )
    yield Relation(
        "nan",
        "{it} holds NaN. Look for 0 / 0, the root or logarithm of a negative number, the mean of "
        "nothing, or an overflow on the way.",
        has(lambda array: ~np.isfinite(array)),
        is_occasional=True,
    )


def _roundings(actual: Array) -> Iterator[Relation]:
    def exactly(predict: Callable[[Array], Array]) -> Callable[[Sample], bool]:
        def holds(sample: Sample) -> bool:
            found, expected = numbers(sample.actual), numbers(sample.expected)
            if found is None or expected is None or found.shape != expected.shape:
                return False
            return bool(np.allclose(found, predict(expected), rtol=1e-13, atol=0))

        return holds

    decimals = next((n for n in range(_MOST_DECIMALS + 1) if (actual.round(n) == actual).all()), -1)
    # All zeros would pass for the rounding of anything small.
    if decimals == 0 and actual.any():
        cause = "Look for `//`, `int()`, or an array of integers that you store floats in."
        for cut in np.trunc, np.floor:
            yield Relation(
                "truncated", f"{{it}} has lost its fractional part. {cause}", exactly(cut)
            )
        yield Relation("rounded up", "{it} is rounded up to whole numbers.", exactly(np.ceil))
    for digits in range(decimals, decimals + 3) if decimals >= 0 and actual.any() else ():
        places = f"{digits} decimal place{'s' * (digits != 1)}" if digits else "whole numbers"
        text = f"{{it}} is rounded to {places}. Return it unrounded, and round only to print."
        yield Relation(f"rounded {digits}", text, exactly(_rounding(digits)))
    if decimals < 0 and (actual.astype(np.float32) == actual).all():
        text = "{it} has only single precision, about 7 digits. Compute in float64, not float32."
        yield Relation("single precision", text, _is_single_precision)


def _rounding(digits: int) -> Callable[[Array], Array]:
    return lambda array: array.round(digits)


def _is_single_precision(sample: Sample) -> bool:
    actual, expected = numbers(sample.actual), numbers(sample.expected)
    if actual is None or expected is None or actual.shape != expected.shape:
        return False
    return bool(np.allclose(actual, expected, rtol=1e-4, atol=1e-6))


def _number(value: float) -> str:
    fraction = Fraction(value).limit_denominator(SIMPLEST_DENOMINATOR)
    return str(fraction) if simple(value) else f"{value:.4g}"


def _constant_factor(ratio: float, may_quote: bool) -> Relation:
    factor = simple(ratio) or ratio
    is_quoted = may_quote or simple(ratio)
    times = _IN_WORDS.get(factor, f"{_number(factor)} times") if is_quoted else "a multiple of"
    advice = "the sign and the constants" if factor < 0 else "the constants"
    return Relation(
        f"factor {factor:.4g}",
        f"{{it}} is {times} the expected one. Check {advice} that you multiply or divide by.",
        predicts(lambda expected: factor * expected),
        is_fitted=simple(ratio) is None,
    )


def _shift(shift: float, may_quote: bool) -> Relation:
    amount = simple(shift) or shift
    by = _number(abs(amount)) if may_quote or simple(shift) else "a constant"
    return Relation(
        f"shift {amount:.4g}",
        f"{{it}} is too {'large' if shift > 0 else 'small'} by {by}. "
        "Look for an extra term, or for a sum or a count that starts at the wrong value.",
        lambda sample: predicts(lambda e: e + amount)(sample) and _differs_by(sample, amount),
        is_fitted=True,
    )


def _differs_by(sample: Sample, amount: float) -> bool:
    actual, expected = numbers(sample.actual), numbers(sample.expected)
    return actual is not None and bool(np.allclose(actual - expected, amount, rtol=1e-3, atol=0))
