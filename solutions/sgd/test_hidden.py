"""The exercises that draw nothing at random. The others are in test_hidden_sampling.py."""

import numpy as np
import pytest
from common.long_runs import MOST_COLUMNS, MOST_STEPS, large_shapes, past_limit
from common.regression import (
    FAR,
    HUGE,
    MANY_FEATURES,
    MANY_ROWS,
    TINY,
    far_from_zero,
    regression,
    scaled,
    uneven_row,
)

from grader import Portable, check, choice, fail, keeps_arguments, shaped

SHAPES = [
    pytest.param(30, 4, id="four features"),
    pytest.param(3, 2, id="a square tX"),
    pytest.param(1, MANY_FEATURES, id="a single row"),
    pytest.param(MANY_ROWS, 0, id="many rows and no feature"),
]
# Some 6e-14, and still exact when added to the predictions below.
BARELY = 2.0**-44
# The sum of the |x_i|, and its subgradient.
ABSOLUTE = Portable(np.linalg.norm, ord=1), Portable(np.sign)


def with_predictions(rng, predictions):
    """`(tX, beta)` in small binary fractions, so that `tX @ beta` is exact in any order of sums.

    The first feature differs from row to row, which makes any two rows linearly independent.
    """
    n = len(predictions)
    tX = rng.integers(-64, 65, (n, 4)) / 32
    tX[:, 0] = 1.0
    tX[:, 1] = rng.choice(129, n, replace=False) / 32 - 2
    beta = np.append(rng.integers(1, 17, 3) / 8, 1.0)
    tX[:, -1] += predictions - tX @ beta
    return tX, beta


def expect_subgradient(returned, smooth, kinks, *, lowest):
    """The subgradients are `smooth + weights @ kinks`, with every weight in [lowest, 1]."""
    g = shaped(returned, smooth, what="the subgradient")
    # The rows of `kinks` are independent, so no other weights could explain g.
    weights = np.linalg.lstsq(kinks.T, g - smooth, rcond=None)[0].clip(lowest, 1)
    if not np.allclose(g, smooth + weights @ kinks, rtol=1e-7, atol=1e-9):
        fail(
            f"This is not a subgradient. Each row at a kink may have any weight from {lowest} "
            f"to 1, and still counts in N. With weight 0 the result is {smooth.round(6).tolist()}."
        )


def classification(rng, n, d):
    """`(y, tX, beta)`, where beta misclassifies the first row and every third one after it."""
    _, tX, beta = regression(rng, n, d)
    y = np.sign(tX @ beta)
    y[::3] *= -1
    return y, tX, beta


@check("computeSubgradientMAE", points=2)
@pytest.mark.parametrize(("n", "d"), SHAPES)
def test_mae_between_kinks(compare, rng, n, d):
    """No residual is zero"""
    compare.computeSubgradientMAE(*regression(rng, n, d))


@check("computeSubgradientMAE")
def test_mae_at_kinks(student, compare, rng):
    """Two residuals are exactly zero, two are tiny, and the arguments stay unchanged"""
    e = rng.permutation([0, 0, BARELY, 0.5, 3, -BARELY, -2])
    tX, beta = with_predictions(rng, rng.integers(-16, 17, len(e)) / 8)
    g = keeps_arguments(student.computeSubgradientMAE, tX @ beta + e, tX, beta)
    rows = -tX / len(e)
    expect_subgradient(g, np.sign(e) @ rows, rows[e == 0], lowest=-1)
    compare(atol=0).computeSubgradientMAE(*uneven_row(rng))
    for n, d in large_shapes(student, "computeSubgradientMAE"):
        compare.computeSubgradientMAE(*regression(rng, n, d))


@check("computeStochasticGradient", points=2)
def test_batches(compare, rng):
    """Batches of as many rows as parameters, of all rows, of row 0 alone, and of many rows"""
    compare.computeStochasticGradient(*regression(rng, 10, 3), rng.permutation(10)[:4])
    compare.computeStochasticGradient(*scaled(regression(rng, 10, 3), HUGE), rng.permutation(10))
    tiny = scaled(regression(rng, 2, MANY_FEATURES), TINY)
    compare(atol=1e-14).computeStochasticGradient(*tiny, np.array([0]))
    batch = rng.permutation(MANY_ROWS)[:260]
    compare(atol=1e-6).computeStochasticGradient(
        *far_from_zero(regression(rng, MANY_ROWS, 0)), batch
    )
    compare(atol=0).computeStochasticGradient(*uneven_row(rng), np.array([0]))


@check("computeStochasticGradient")
def test_batch_keeps_arguments(student, compare, rng):
    """One feature, and the arguments stay unchanged"""
    batch = np.sort(rng.permutation(20)[:6])[::-1].copy()
    keeps_arguments(compare.computeStochasticGradient, *regression(rng, 20, 1), batch)
    for n, d in large_shapes(student, "computeStochasticGradient", rows=259):
        compare.computeStochasticGradient(*regression(rng, n + 1, d), rng.permutation(n + 1)[1:])


@check("robbinsMonro")
def test_schedule(compare, rng):
    """Early and late steps, with several exponents"""
    compare.robbinsMonro(int(rng.integers(2, 10)), rng.uniform(0.55, 0.95))
    compare.robbinsMonro(int(rng.integers(100, 1000)), rng.uniform(0.1, 0.45))
    compare.robbinsMonro(0, rng.uniform(1.1, 2))
    compare.robbinsMonro(1, -rng.uniform(1.1, 2))
    for r in (0.0, 0.5, 1.0):
        compare.robbinsMonro(int(rng.integers(2, 10)), r)
    compare(atol=0).robbinsMonro(int(rng.integers(10**9, 2 * 10**9)), rng.uniform(2.1, 3))


@check("satisfiesRobbinsMonro")
def test_exponents(compare, rng):
    """Exponents inside, outside and on the ends of the range"""
    near = rng.uniform(1e-13, 2e-13)
    for r in (0.5 - near, 0.5 + near, 1 - near, 1 + near, -rng.uniform(0.6, 0.9), 0.0, 0.5, 1.0):
        compare.satisfiesRobbinsMonro(r)


def towards_a_kink(rng, d, distance, steepness=1.0):
    """`(f, subgradient, x, alpha)` for a weighted sum of |x_i - center_i|.

    Every coordinate moves as x does on |x| from `distance` with alpha 1, so `distance` decides
    which iterate is best, and no two are tied.
    """
    weights, center = steepness * rng.uniform(1.5, 3, d), rng.normal(size=d)
    alpha, floor = rng.uniform(0.2, 0.6) / steepness, steepness * rng.uniform(-20, -15)

    def f(x):
        return floor + float(np.sum(weights * np.abs(x - center)))

    def subgradient(x):
        return weights * np.sign(x - center)

    return f, subgradient, center + distance * alpha * weights * rng.choice([-1, 1], d), alpha


def late_return(rng, steps):
    """`(f, subgradient, x, alpha)`: step 1 overshoots so far that only the last one is better."""
    alpha, last = rng.uniform(1, 2), steps**-0.5
    wall = np.sum(np.arange(2, steps + 1) ** -0.5) + last / 4

    def f(x):
        return max(x[0], -wall * x[0])

    def subgradient(x):
        return np.array([1.0 if x[0] > 0 else -wall])

    return f, subgradient, np.array([-alpha * last / (2 * wall)]), alpha


@check("subgradientDescent")
def test_last_point_is_best(student, compare, rng):
    """Every step goes downhill, on any scale, and the start and the subgradients stay unchanged"""
    keeps_arguments(compare.subgradientDescent, *ABSOLUTE, rng.uniform(3, 4, 3), 0.7, 3)
    compare.subgradientDescent(*towards_a_kink(rng, 12, rng.uniform(3, 4), steepness=1e-13), 2)
    far = rng.uniform(1e20, 2e20, 2)
    compare.subgradientDescent(*ABSOLUTE, far, 1e19, 2)
    # A plane, whose subgradient is one array that it keeps. Far from 0, x hardly seems to move.
    slope = rng.uniform(1, 2, 2)
    plane = Portable(np.dot, slope), Portable(np.real_if_close, slope)
    compare(rtol=1e-13).subgradientDescent(*plane, FAR * rng.uniform(1, 2, 2), 0.3, 3)
    for size in past_limit(student, "subgradientDescent", 11, MOST_COLUMNS):
        compare.subgradientDescent(*ABSOLUTE, rng.uniform(3, 4, size), 0.7, 2)
    for steps in past_limit(student, "subgradientDescent", 129, MOST_STEPS):
        compare.subgradientDescent(*late_return(rng, steps), steps)


@check("subgradientDescent", points=2)
def test_earlier_point_is_best(compare, rng):
    """Steps that overshoot: the best point comes in the middle, at the start, or very late"""
    # On |x| from 0.31, the iterates are -0.69, 0.02, -0.56 and -0.06.
    compare.subgradientDescent(*towards_a_kink(rng, 2, rng.uniform(0.3, 0.32)), 4)
    compare.subgradientDescent(*towards_a_kink(rng, 1, rng.uniform(0.02, 0.1)), 2)
    # From here, over 130 steps in a row bring nothing better. The best is step 258 or 260.
    alpha = TINY * rng.uniform(1, 2)
    x = alpha * rng.uniform(1.5907, 1.5909, 1)
    compare(atol=alpha * 1e-9).subgradientDescent(*ABSOLUTE, x, alpha, 261)


@check("perceptronLoss")
def test_perceptron_loss(compare, rng):
    """Huge margins, a square tX, a single row with a tiny margin, and many rows"""
    y, tX, beta = classification(rng, 30, 4)
    compare.perceptronLoss(y, tX, HUGE * beta)
    compare.perceptronLoss(*classification(rng, 3, 2))
    y, tX, beta = classification(rng, 1, MANY_FEATURES)
    compare(atol=1e-22).perceptronLoss(y, tX, 1e-13 * beta)
    compare.perceptronLoss(*classification(rng, MANY_ROWS, 0))


@check("perceptronLoss")
def test_perceptron_loss_keeps_arguments(student, compare, rng):
    """With and without misclassified rows, and the arguments stay unchanged"""
    y, tX, beta = classification(rng, 8, 1)
    keeps_arguments(compare.perceptronLoss, y, tX, beta)
    compare.perceptronLoss(np.sign(tX @ beta), tX, beta)
    compare.perceptronLoss(y, tX, 0 * beta)
    for n, d in large_shapes(student, "perceptronLoss"):
        compare.perceptronLoss(*classification(rng, n, d))


@check("perceptronSubgradient", points=2)
def test_perceptron_off_the_boundary(compare, rng):
    """No row is on the boundary"""
    for n, d in [(30, 4), (3, 2), (1, MANY_FEATURES)]:
        y, tX, beta = classification(rng, n, d)
        compare.perceptronSubgradient(y, tX, beta)
    compare.perceptronSubgradient(-y, tX, beta)
    compare.perceptronSubgradient(*classification(rng, MANY_ROWS, 0))
    y, tX, beta = uneven_row(rng)
    compare(atol=0).perceptronSubgradient(-np.sign(tX @ beta), tX, beta)


@check("perceptronSubgradient")
def test_perceptron_on_the_boundary(student, compare, rng):
    """Rows exactly on the boundary or barely off it, and the arguments stay unchanged"""
    y = np.array([1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0])
    margins = np.append([0, 0], rng.permutation([BARELY, 0.5, 2, -BARELY, -1.5]))
    tX, beta = with_predictions(rng, y * margins)
    rows = -y[:, None] * tX / len(y)
    g = keeps_arguments(student.perceptronSubgradient, y, tX, beta)
    expect_subgradient(g, rows[margins < 0].sum(axis=0), rows[margins == 0], lowest=0)

    # At beta = 0 every row is on the boundary.
    g = student.perceptronSubgradient(y[:2], tX[:2], np.zeros(4))
    expect_subgradient(g, np.zeros(4), -y[:2, None] * tX[:2] / 2, lowest=0)
    for n, d in large_shapes(student, "perceptronSubgradient"):
        compare.perceptronSubgradient(*classification(rng, n, d))


@check("questions")
def test_step_cost(student, reference):
    """stepCost"""
    choice(
        student.stepCost,
        reference.stepCost,
        a="Count the rows that each of the two gradients reads. They are not the same number.",
        b="A row costs the same in both methods, so D cancels in the comparison.",
        d="That factor counts only the rows that GD reads. SGD reads some rows too.",
    )


@check("questions")
def test_larger_batch(student, reference):
    """largerBatch"""
    choice(
        student.largerBatch,
        reference.largerBatch,
        b="The batch gradient is unbiased at every batch size, so there is no bias to remove.",
        c="The batch gradient is a mean, not a sum: more rows do not make it longer.",
        d="Every row of the batch has to be read and multiplied by beta.",
    )


@check("questions")
def test_why_steps_shrink(student, reference):
    """whyStepsShrink"""
    choice(
        student.whyStepsShrink,
        reference.whyStepsShrink,
        a="The cost is a quadratic: its curvature is the same everywhere.",
        b="The step size is one factor in a product. Its value does not change the work.",
        c="Averaged over all batches, the batch gradient is exactly the gradient, at every beta.",
    )
