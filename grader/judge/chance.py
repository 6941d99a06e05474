"""Checks of a random draw, which fail a right one at a stated rate."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.judge.check_run import current_run
from grader.judge.comparison import Array
from grader.judge.failures import CheckFailedError
from grader.sandbox import Handle
from grader.text import as_opening

FALSE_FAILURES = 1e-9


def draws(function: Callable[..., Any], /, *args: Any, times: int) -> list[Any]:
    """The results of that many calls, which are made in the sandbox without a round trip each."""
    if not isinstance(function, Handle) or times < 1:
        raise TypeError("Pass a function of `student`, and `times` of at least 1.")
    check_run = current_run()
    # An ordinary call first, which is the one that feedback shows.
    first = function(*args)
    if times == 1:
        return [first]
    rest = check_run.with_public_generators(
        lambda public, _: check_run.operate("repeat", function, times - 1, *public), args, {}
    )
    if not isinstance(rest, list) or len(rest) != times - 1:
        raise CheckFailedError("The calls did not give one result each.")
    return [first, *rest]


def expect_frequency(
    counts: Any,
    trials: int,
    chance: Any,
    *,
    what: str = "it",
    hint: str | None = None,
    false_failures: float = FALSE_FAILURES,
) -> None:
    """Fail if a count is too far from `trials * chance` to be luck.

    Each count tells how often an event with that chance happened in `trials` draws. These must be
    independent, or made without replacement. The counts may depend on each other in any way.
    """
    seen, chances = np.broadcast_arrays(np.asarray(counts, float), np.asarray(chance, float))
    if not (0 < false_failures < 1 and ((chances >= 0) & (chances <= 1)).all()):
        raise ValueError("A chance and a rate of false failures lie between 0 and 1.")
    if not ((seen >= 0) & (seen <= trials)).all():
        raise ValueError(f"A count lies between 0 and the number of trials, {trials}.")
    # By Chernoff's bound, each of a count's two tails beyond this has a chance below exp(-limit).
    limit = math.log(2 * seen.size / false_failures)
    rarest = float(np.minimum(chances, 1 - chances).min())
    if rarest and -trials * math.log(rarest) <= limit:
        raise ValueError(f"With {trials} trials no count could fail this check. Draw more often.")
    surprise = trials * (
        _entropy_term(seen / trials, chances) + _entropy_term(1 - seen / trials, 1 - chances)
    )
    worst = np.unravel_index(np.argmax(surprise), seen.shape)
    if surprise[worst] > limit:
        event = what.format(*map(int, worst))
        raise CheckFailedError(
            f"{as_opening(event)} came up {seen[worst]:g} times in {trials}, "
            f"instead of about {trials * chances[worst]:.0f}.",
            hint=hint,
        )


def _entropy_term(share: Array, chance: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.where(share > 0, share * np.log(share / chance), 0.0)
