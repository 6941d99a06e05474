"""Factors that follow a size of the input, or one of its numbers."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from grader.feedback.relations import (
    SIMPLEST_DENOMINATOR,
    Relation,
    Sample,
    predicts,
    ratio_in,
    simple,
)

Formula = Callable[[dict[str, float]], float]


def _formulas(names: list[str]) -> Iterator[tuple[str, str, Formula]]:
    """Each is a spelling, advice, and the factor for given sizes."""
    for n in names:
        yield n, f"Is a division by `{n}` missing, or do you multiply by it?", _power(n, 1)
        yield (
            f"1 / {n}",
            f"You divide by `{n}` once too often, or fail to multiply by it.",
            _power(n, -1),
        )
    for n in names:
        for step, sign in (-1, "-"), (1, "+"):
            other = f"({n} {sign} 1)"
            yield (
                f"{n} / {other}",
                f"You divide by `{other[1:-1]}` where `{n}` belongs.",
                _beside(n, step, 1),
            )
            yield (
                f"{other} / {n}",
                f"Check where `{n}` and where `{other[1:-1]}` belongs.",
                _beside(n, step, -1),
            )
            yield (
                f"sqrt({n} / {other})",
                f"Under the root you divide by `{other[1:-1]}`, not by `{n}`.",
                _beside(n, step, 0.5),
            )
            yield (
                f"sqrt({other} / {n})",
                f"Under the root you divide by `{n}`, not by `{other[1:-1]}`.",
                _beside(n, step, -0.5),
            )
        for power in 2, -2, 0.5, -0.5:
            yield f"{n} ** {power}", f"Check the power of `{n}` in your formula.", _power(n, power)
    for n in names:
        for m in names:
            if m != n:
                yield (
                    f"{n} / {m}",
                    f"Check whether `{m}` stands where `{n}` belongs, or the reverse.",
                    _quotient(n, m),
                )


def _power(name: str, power: float) -> Formula:
    return lambda sizes: np.float64(sizes[name]) ** power


def _beside(name: str, step: int, power: float) -> Formula:
    return lambda sizes: (np.float64(sizes[name]) / (sizes[name] + step)) ** power


def _quotient(above: str, below: str) -> Formula:
    return lambda sizes: np.float64(sizes[above]) / sizes[below]


def following_factors(first: Sample) -> Iterator[Relation]:
    if not (ratio := ratio_in(first)):
        return
    sizes = first.sizes
    formulas = [(*entry, entry[2](sizes)) for entry in _formulas(list(sizes))]
    for is_plain in True, False:
        for spelling, advice, formula, value in formulas:
            rest = simple(ratio / value) if value and math.isfinite(ratio / value) else None
            if rest and (rest == 1) == is_plain:
                spelling = spelling if is_plain else _scaled_spelling(rest, spelling)
                advice = advice if is_plain else "Check what you multiply and divide by."
                text = f"{{it}} is `{spelling}` times the expected one. {advice}"
                yield Relation(f"factor {spelling}", text, _follows(rest, formula), is_fitted=True)


def _scaled_spelling(constant: float, spelling: str) -> str:
    fraction = Fraction(constant).limit_denominator(SIMPLEST_DENOMINATOR)
    above = (
        "-" if fraction.numerator == -1 else f"{fraction.numerator} * " * (fraction.numerator != 1)
    )
    return above + spelling + f" / {fraction.denominator}" * (fraction.denominator != 1)


def _follows(constant: float, formula: Formula) -> Callable[[Sample], bool]:
    def holds(sample: Sample) -> bool:
        try:
            factor = constant * formula(sample.sizes)
        except KeyError:
            return False
        if not math.isfinite(factor):
            # As for N / (N - 1) on a single row, where anything may come of it.
            return True
        return predicts(lambda expected: factor * expected)(sample)

    return holds
