"""The data sets of the course. Each function returns new arrays `(y, X, tX)`."""

import numpy as np


def running_example():
    """Three points and one feature: small enough to work through on paper."""
    return _with_intercept([2.0, -1.0, 1.5], [[-1.0], [1.0], [-1.0]])


def noisy_line(n=60, outliers=0):
    """n points around the line y = 3 + 2x. The first `outliers` of them lie far below it."""
    rng = np.random.default_rng(0)
    x = rng.normal(0.5, 1.0, n)
    y = 3 + 2 * x + rng.normal(0.0, 1.0, n)
    y[:outliers] -= 25
    return _with_intercept(y, x[:, None])


def _with_intercept(y, X):
    y, X = np.array(y, dtype=float), np.array(X, dtype=float)
    return y, X, np.insert(X, 0, 1.0, axis=1)
