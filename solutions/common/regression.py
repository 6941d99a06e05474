"""Random regression problems for hidden tests. Not handed out."""

import numpy as np

# Just past the round numbers at which code is cut short, and no multiple of a likely chunk.
MANY_ROWS = 1031
MANY_FEATURES = 33
# Past the round numbers at which values are clipped, or taken for zero.
HUGE, TINY = 1e7, 1e-9
# Some 1e9. The square of such a value has lost its last digits, and a spread of 1 with them.
FAR = 2.0**30
# Far enough for `isclose` to go wrong, yet a cost that is multiplied out keeps its digits.
DISTANT = 2.0**15


def regression(rng, n, d):
    """`(y, tX, beta)` for n rows, d features and the intercept, with residuals of order 1."""
    tX = rng.standard_normal((n, d + 1))
    tX[:, 0] = 1.0
    beta = rng.standard_normal(d + 1)
    return tX @ beta + rng.standard_normal(n), tX, beta


def scaled(problem, factor):
    """The same problem, with its residuals multiplied by the factor."""
    y, tX, beta = problem
    return factor * y, tX, factor * beta


def far_from_zero(problem):
    """A problem with no feature, moved far from 0. Binary fractions keep its sums exact."""
    y, tX, beta = problem
    return DISTANT + np.round(64 * y) / 64, tX, DISTANT + (np.round(64 * beta) + 0.5) / 64


def uneven_row(rng):
    """`(y, tX, beta)` of one row, whose gradient has entries of order 1, 1e-5 and 1e-10."""
    tX = np.append(1, rng.uniform(1, 2, 2) * [1e-5, 1e-10])[None]
    return rng.uniform(3, 4, 1), tX, rng.uniform(-1, 1, 3)
