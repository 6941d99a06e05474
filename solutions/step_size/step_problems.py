"""Random arguments for the hidden tests, each built to bring out one kind of mistake."""

import numpy as np
from common.regression import regression


def scaled_regression(rng, scales):
    """`(y, tX)` with a feature for each scale. No feature is centred."""
    y, tX, _ = regression(rng, n=12, d=len(scales))
    tX[:, 1:] = (tX[:, 1:] + 1) * scales
    return y, tX


def dependent_columns(rng):
    """`(y, tX)` with a repeated feature and a column of zeros, all exact in floating point."""
    feature = rng.permutation(np.arange(-3.0, 5.0))
    other = rng.integers(-5, 6, 8)
    return rng.normal(1, 3, 8), np.column_stack([np.ones(8), feature, feature, 0 * other, other])


def with_constant_columns(rng):
    """Eight rows, so that a constant column's mean is exact however it is summed."""
    X = rng.normal(3, 2, (8, 4))
    X[:, 1], X[:, 3] = rng.integers(2, 10), 0
    return X


def bowl(curvatures, bottom):
    """A quadratic function with these curvatures along the axes, and its gradient."""

    def f(x):
        return np.sum(curvatures * np.square(x - bottom)) / 2

    def gradient(x):
        return curvatures * (x - bottom)

    return f, gradient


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


def descent_problem(rng, curvature, distance):
    """`(gradient, x)` on a round bowl in four dimensions, this far from its bottom."""
    bottom = rng.standard_normal(4)
    return bowl(curvature, bottom)[1], bottom + rng.choice([-0.5, 0.5], 4) * distance


def halving_steps(rng):
    """`(gradient, x, learningRate)` whose steps are exactly 4, 2, 1, 0.5, ... long."""
    bottom = rng.integers(-999, 1000, 1).astype(float)
    return bowl(2.0, bottom)[1], bottom + 8, 0.25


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
