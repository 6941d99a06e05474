"""The two functions. The plot and the written answers are marked by hand."""

import numpy as np
from common.long_runs import MOST_STEPS, large_shapes, past_limit
from common.regression import HUGE, MANY_FEATURES, MANY_ROWS, TINY, regression, scaled

from grader import check, keeps_arguments


def draw_batches(rng, n, sizes):
    return [rng.choice(n, size, replace=False) for size in sizes]


@check("descentCosts", points=2)
def test_descent(compare, rng):
    """A few steps with three features"""
    compare.descentCosts(*regression(rng, n=20, d=3), rng.uniform(0.1, 0.3), 5)


@check("descentCosts")
def test_descent_shapes(student, compare, rng):
    """No step, a single row, and many rows without a feature"""
    compare.descentCosts(*regression(rng, n=6, d=1), 0.2, 0)
    compare.descentCosts(*regression(rng, n=1, d=MANY_FEATURES), 0.01, 2)
    compare.descentCosts(*regression(rng, n=MANY_ROWS, d=0), rng.uniform(0.1, 0.3), 2)
    for n, d in large_shapes(student, "descentCosts"):
        compare.descentCosts(*regression(rng, n, d), 0.001, 2)


@check("descentCosts")
def test_descent_never_stops(student, compare, rng):
    """A long run, a diverging one, and huge and tiny values"""
    for steps in (130, *past_limit(student, "descentCosts", 130, MOST_STEPS)):
        compare.descentCosts(*regression(rng, n=8, d=1), rng.uniform(0.2, 0.3), steps)
    compare.descentCosts(*regression(rng, n=8, d=1), rng.uniform(50, 60), 8)
    compare.descentCosts(*scaled(regression(rng, n=8, d=1), HUGE), 0.1, 3)
    compare(atol=0).descentCosts(*scaled(regression(rng, n=8, d=1), TINY), 0.1, 3)


@check("descentCosts")
def test_descent_keeps_arguments(compare, rng):
    """The arguments stay unchanged"""
    keeps_arguments(compare.descentCosts, *regression(rng, n=9, d=2), rng.uniform(0.1, 0.3), 3)


@check("batchCosts", points=2)
def test_batches(compare, rng):
    """Batches of different sizes, with three features"""
    batches = draw_batches(rng, 20, [4, 1, 13, 2])
    compare.batchCosts(*regression(rng, n=20, d=3), rng.uniform(0.1, 0.2), batches)


@check("batchCosts")
def test_batch_shapes(student, compare, rng):
    """No batch, a single row, and many rows without a feature"""
    compare.batchCosts(*regression(rng, n=6, d=1), 0.2, [])
    compare.batchCosts(*regression(rng, n=1, d=MANY_FEATURES), 0.01, [np.array([0])])
    for n, d in [(MANY_ROWS, 0), *large_shapes(student, "batchCosts")]:
        compare.batchCosts(*regression(rng, n, d), 0.01, draw_batches(rng, n, [n - 1, 2]))


@check("batchCosts")
def test_batches_never_stop(student, compare, rng):
    """A long run, a diverging one, a step of size 0, and huge and tiny values"""
    for steps in (130, *past_limit(student, "batchCosts", 130, MOST_STEPS)):
        compare.batchCosts(*regression(rng, n=8, d=1), 0.05, draw_batches(rng, 8, [3] * steps))
    batches = draw_batches(rng, 8, [3] * 8)
    compare.batchCosts(*regression(rng, n=8, d=1), rng.uniform(50, 60), batches)
    compare.batchCosts(*regression(rng, n=8, d=1), 0.0, batches)
    compare.batchCosts(*scaled(regression(rng, n=8, d=1), HUGE), 0.1, batches)
    compare(atol=0).batchCosts(*scaled(regression(rng, n=8, d=1), TINY), 0.1, batches)


@check("batchCosts")
def test_batches_keep_arguments(compare, rng):
    """The arguments stay unchanged"""
    batches = draw_batches(rng, 9, [3, 3])
    keeps_arguments(compare.batchCosts, *regression(rng, n=9, d=2), rng.uniform(0.1, 0.2), batches)
