"""Random arguments for the hidden tests, each built to bring out one kind of mistake."""

import numpy as np
from common.regression import DISTANT, TINY, regression


def grid_problem(rng, sizes, n=8):
    """Uneven, unsorted grids over a narrow valley, where no parameter can be chosen alone."""
    y, tX, beta = regression(rng, n=n, d=len(sizes) - 1)
    y += 5 * beta[1:].sum()
    tX[:, 1:] += 5
    # With an outlier, the MAE prefers other points than the cost does.
    y[0] += 16
    grids = [b + rng.uniform(-2, 2, size) for b, size in zip(beta, sizes, strict=True)]
    # The best point gets another index on each axis, so that mixed-up axes never find it by luck.
    indices = np.indices(sizes).reshape(len(sizes), -1)
    points = np.array([grid[index] for grid, index in zip(grids, indices, strict=True)])
    best = indices[:, np.square(y[:, None] - tX @ points).sum(axis=0).argmin()]
    for grid, old, new in zip(grids, best, rng.permutation(min(sizes)), strict=False):
        grid[old], grid[new] = grid[new], grid[old]
    return y, tX, grids


def distant_grids(rng, side):
    """Sorted grids with huge costs. The best point is their first (side 1) or last (side -1)."""
    y, tX, _ = regression(rng, n=5, d=1)
    return y, np.abs(tX), [np.sort(side * rng.uniform(1e6, 9e6, size)) for size in (3, 2)]


def valley_with_dents(rng):
    """Five points are each best along both axes. The best of all is at no edge or middle."""
    steps = 10.0 * np.arange(5)
    first, second = rng.uniform(50, 60, 2)
    dents = rng.uniform(1, 2, 5)
    dents[rng.choice([1, 3])] = 0
    # Both columns are ones, so only the sum of the parameters counts.
    y = first + second + 40 + rng.normal(0, 0.1, 3)
    return y, np.ones((3, 2)), [first + steps + dents, second + steps]


def tied_grids(rng):
    """`(y, tX, grids)` and its two best points. Small integers keep the tie exact."""
    low, gap = rng.integers(1, 9, 2).astype(float)
    # The only feature equals the intercept's column, so only the sum of the parameters counts.
    y = 2 * low + gap + rng.permutation([-3.0, -1.0, 1.0, 3.0]) * rng.integers(1, 9)
    grid = np.array([low - 2 * gap, low, low + gap])
    return (y, np.ones((4, 2)), [grid, grid.copy()]), [grid[[1, 2]], grid[[2, 1]]]


def start_with_slope(rng, squared_length):
    """Data without noise, on a nearly round bowl, and a start whose gradient g has this g @ g."""
    _, tX, bottom = regression(rng, n=8, d=2)
    tX[:, 1:] = np.linalg.qr(tX)[0][:, 1:] * np.sqrt([6, 12])
    g = rng.uniform(1, 2, 3) * rng.choice([-1, 1], 3)
    g *= np.sqrt(squared_length / (g @ g))
    return tX @ bottom, tX, bottom + g / [1, 0.75, 1.5]


def halving_gradient(rng):
    """With step size 0.5, g @ g is exactly 16, 4, 1, 0.25, ... however it is summed."""
    y = rng.integers(-99, 100, 4).astype(float)
    # All of the gradient is in the last of twelve entries.
    tX = np.column_stack([np.ones(4), np.zeros((4, 10)), [1, -1, 1, -1]])
    return y, tX, tX.T @ y / 4 + 4 * np.eye(12)[-1]


def flat_grid(rng, size, spacing):
    """One grid of tiny costs, as close as `spacing` makes them. The lowest is the last but one."""
    y = rng.normal(3, 1, 12)
    y[-1] += 6
    offsets = rng.permutation(np.arange(1, size)) * rng.choice([-spacing, spacing], size - 1)
    grid = y.mean() + np.insert(offsets, size - 2, 0)
    return TINY * y, np.ones((12, 1)), [TINY * grid]


def close_grid(rng):
    """Three values that agree to five digits, of which the middle one is best."""
    level = DISTANT + rng.integers(1000)
    return level + np.array([-0.75, 1]), np.ones((2, 1)), [level + np.array([-0.25, 0, 0.5])]


def perfect_fit(rng):
    """No feature, and a start from which a step of size 1 leads to a cost of exactly 0."""
    level = float(rng.integers(-999, 1000))
    return np.full(2, level), np.ones((2, 1)), np.array([level + 4])


def long_way_down(rng):
    """Two rows, to keep each step cheap, so far from 0 that beta hardly seems to move."""
    return DISTANT + rng.uniform(2, 4, 2), np.ones((2, 1)), DISTANT - rng.uniform(2, 4, 1)


def slow_rise(rng):
    """`(y, tX, beta, alpha)` whose cost rises a little in each step, for as long as one likes."""
    return rng.uniform(2, 4, 2), np.ones((2, 1)), -rng.uniform(2, 4, 1), 2 + 1e-10
