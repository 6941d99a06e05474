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


def rents():
    """Eight made-up flats: the rent, in hundreds, against the area, in tens of square metres."""
    rent = [7.9, 9.1, 9.4, 10.6, 11.2, 12.1, 13.0, 14.6]
    return _with_intercept(rent, [[3.1], [4.2], [4.8], [5.5], [6.4], [7.0], [8.3], [9.5]])


def _with_intercept(y, X):
    y, X = np.array(y, dtype=float), np.array(X, dtype=float)
    return y, X, np.insert(X, 0, 1.0, axis=1)
