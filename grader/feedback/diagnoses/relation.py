"""A way in which a wrong value can stand to the expected one."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

from grader.feedback.evidence.values import numbers
from grader.feedback.judged import Array

ORDINALS = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class ValuePair:
    """What one call returned, beside what it should have."""

    actual: Any
    expected: Any
    # The sizes and numbers of the input, by their spelling in code: `len(y)`, `alpha`.
    sizes: dict[str, float]

    @functools.cached_property
    def arrays(self) -> tuple[Array, Array] | None:
        """Both values, if both are real numbers."""
        actual, expected = numbers(self.actual), numbers(self.expected)
        return None if actual is None or expected is None else (actual, expected)


class Caveat(Flag):
    """Why a relation is weaker than it looks. One that has any names a symptom, not a cause."""

    NONE = 0
    MANY_CAUSES = auto()
    # It may hold on some calls while others are right.
    OCCASIONAL = auto()
    # It was fitted to the first pair, so that pair alone is no evidence for it.
    FITTED = auto()
    # It says nothing of a single entry, and chance gives it on a few round ones.
    NEEDS_VARIETY = auto()


@dataclass(frozen=True)
class Relation:
    key: str
    # It continues "Your result", or "The first item of your result".
    fact: str
    advice: str
    holds: Callable[[ValuePair], Any]
    caveats: Caveat = Caveat.NONE


def of_values(test: Callable[[Any, Any], Any]) -> Callable[[ValuePair], Any]:
    return lambda pair: test(pair.actual, pair.expected)


def of_arrays(test: Callable[[Array, Array], Any]) -> Callable[[ValuePair], Any]:
    return lambda pair: pair.arrays is not None and test(*pair.arrays)
