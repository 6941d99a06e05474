"""Random arguments for the hidden tests, each built to bring out one kind of mistake."""

import numpy as np
from common.regression import MANY_FEATURES, MANY_ROWS, TINY, regression

from grader import Portable


def scaled_regression(rng, scales):
    """`(y, tX)` with a feature for each scale. No feature is centred."""
    y, tX, _ = regression(rng, n=12, d=len(scales))
    tX[:, 1:] = (tX[:, 1:] + 1) * scales
    return y, tX


def nearly_round_bowl(rng):
    """A wide tX whose two largest eigenvalues are 1% apart, which a few rounds cannot separate."""
    _, tX, _ = regression(rng, n=16, d=12)
    eigenvalues = np.append(rng.uniform(1, 3, 10), np.array([0.99, 1]) * rng.uniform(4, 5))
    tX[:, 1:] = np.linalg.qr(tX)[0][:, 1:] * np.sqrt(16 * eigenvalues)
    return tX


def lopsided_signs(rng):
    """A tX for which the vector of ones is an eigenvector, but not of the largest eigenvalue."""
    signs = np.repeat([-1.0, 1.0], [rng.integers(8, 16), rng.integers(1, 4)])
    return np.column_stack([np.ones(len(signs)), rng.permutation(signs)])


def singular_square(rng):
    """`(y, tX)` of three rows and columns that no beta fits, since one feature is constant."""
    columns = [np.ones(3), rng.permutation([-1.0, 0.0, 1.0]), np.full(3, rng.integers(2, 5))]
    return rng.normal(size=3) + 9 * columns[1] ** 2, np.column_stack(columns)


def dependent_columns(rng):
    """`(y, tX)` with a repeated feature, a sum of two and zeros, all exact in floating point."""
    feature = rng.permutation(np.arange(-3.0, 5.0))
    other = rng.integers(-5, 6, 8)
    columns = [np.ones(8), feature, feature, 0 * other, other, feature + other]
    return rng.normal(1, 3, 8), np.column_stack(columns)


def with_constant_columns(rng):
    """Eight rows, so that a constant column's mean is exact however it is summed."""
    X = rng.normal(3, 2, (8, 5))
    X[:, 1], X[:, 3] = rng.integers(2, 10), 0
    # Constant but for one row.
    X[:, 4] = rng.integers(2, 10) + (np.arange(8) == 5)
    return X


def timestamps(rng, level):
    """Eight rows with a spread of about 2, between `level` and twice that from 0."""
    steps = rng.permuted(np.tile(np.arange(8.0)[:, None], 2), axis=0)
    return steps + rng.uniform(1, 2, 2) * [level, -level]


def with_an_outlier(rng):
    """Many rows of one feature. One of the last lies some 30 deviations out."""
    X = rng.normal(3, 2, (MANY_ROWS, 1))
    X[-3] = rng.uniform(200, 300)
    return X


def bowl(curvatures, bottom):
    """A quadratic function with these curvatures along the axes, and its gradient."""

    def f(x):
        return np.sum(curvatures * np.square(x - bottom)) / 2

    def gradient(x):
        return curvatures * (x - bottom)

    return f, gradient


def slope_of_bowl(curvature, bottom):
    """The same gradient, at a fraction of the cost of a callback."""
    return Portable(np.polyval, [np.full_like(bottom, curvature), -curvature * bottom])


def search_problem(rng, curvature):
    """`(f, x, g)` on which a step is accepted up to the size 2 (1 - c) / curvature."""
    bottom = rng.standard_normal(3)
    f, gradient = bowl(curvature, bottom)
    x = bottom + rng.uniform(2, 4, 3) * rng.choice([-1, 1], 3)
    return f, x, gradient(x)


def exact_search_problem(rng):
    """`(f, x, g)` on which, with c = 0.5, the step 0.25 meets the condition with equality."""
    f, gradient = bowl(4.0, rng.integers(-99, 100, 1).astype(float))
    x = rng.integers(100, 200, 1).astype(float)
    return f, x, gradient(x)


def raised_search(rng):
    """`(f, x, g)` with values far from 0, on which the first try just fails."""
    f, x, g = search_problem(rng, 2 * (1 - 0.95e-4))
    return lambda x: f(x) + 1e7, x, g


def wide_search(rng, size):
    """`(f, x, g, alpha, shrink, c)` on |x|, on which all of x and g decide the result."""
    g = rng.choice([-1.0, 1.0], size) / np.sqrt(size)
    # Steps pass up to 2 |x| / (1 + c), which the first try just exceeds.
    return Portable(np.linalg.norm), g, g.copy(), 4 / 3 + 1e-6, 0.5, 0.5


def long_search(rng):
    """Arguments for which the 67th try is the first to pass, at a step size of some 2e-11."""
    alpha, shrink = rng.uniform(0.9e7, 1.1e7), 0.54
    # On f = |x|, steps pass up to about twice the distance from 0. Only the last entry counts.
    g = np.append(np.zeros(MANY_FEATURES), rng.choice([-1.0, 1.0]))
    return Portable(np.linalg.norm), g * alpha * shrink**65.5 / 2, g, alpha, shrink


def shallow_search(rng):
    """`(f, x, g)` with a tiny gradient and tiny values, on which the third try passes."""
    f, gradient = bowl(rng.uniform(5, 7), np.zeros(2))
    x = rng.uniform(1, 2, 2) * TINY**1.5
    return f, x, gradient(x)


def bumpy_search(rng):
    """`(f, x, g)` with negative values, on which the second try passes and the third would not."""
    start, depth = rng.integers(-99, 100), rng.uniform(5, 9)
    knots = start + np.array([-1, -0.5, -0.25, -0.125, 0.125])
    heights = np.array([1e-4, -0.01, 1, -0.125, 0.125]) - depth
    return lambda x: np.interp(x[0], knots, heights), np.array([float(start)]), np.ones(1)


def descent_problem(rng, curvature, distance, size=4):
    """`(gradient, x)` on a round bowl in `size` dimensions, this far from its bottom."""
    bottom = rng.standard_normal(size)
    return slope_of_bowl(curvature, bottom), bottom + rng.choice(
        [-1, 1], size
    ) * distance / size**0.5


def long_descent(rng):
    """`(gradient, x, learningRate, threshold)` whose 23rd tiny step is the first short one."""
    curvature, x = rng.uniform(1, 2), rng.uniform(1, 2, 1) * TINY / 10
    return Portable(np.multiply, curvature), x, 0.002 / curvature, 0.002 * x[0] * 0.998**21.5


def slow_escape(rng, size=1):
    """`(gradient, x, learningRate, threshold)` whose steps grow a little each time."""
    return Portable(np.multiply, 2.001), rng.uniform(1, 2, size), 1.0, 1e-3


def huge_but_finite(rng):
    """`(gradient, x, learningRate)` whose last entry converges. The sum of the others overflows."""
    return Portable(np.multiply, [0, 0, 2]), rng.uniform(1, 1.5, 3) * [1e308, 1e308, 1], 0.25


def halving_steps(rng):
    """`(gradient, x, learningRate)` whose steps are exactly 4, 2, 1, 0.5, ... long."""
    # Only the last of twelve entries moves.
    bottom = rng.integers(-999, 1000, 12).astype(float)
    return slope_of_bowl(2.0, bottom), bottom + 8 * np.eye(12)[-1], 0.25


def escape_to_infinity(rng):
    """`(gradient, x)` for the sum of exp(-x): one entry jumps to infinity, where all is flat."""

    @np.errstate(all="ignore")
    def gradient(x):
        return -np.exp(np.negative(x))

    return gradient, rng.uniform(800, 900, 2) * [1, -1]


def step_out_of_the_domain(rng):
    """`(gradient, x)` for the sum of x log x - x: a step of size 10 makes the gradient NaN."""

    @np.errstate(all="ignore")
    def gradient(x):
        return np.log(x)

    return gradient, np.array([1.0, rng.uniform(2, 5)])
