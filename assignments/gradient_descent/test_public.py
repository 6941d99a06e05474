"""The worked examples of the handout."""

import numpy as np
import pytest
from course_data import running_example

from grader import check, expect, one_of

y, X, tX = running_example()
QUESTIONS = [
    "dotProductCost",
    "matrixProductCost",
    "gradientCost",
    "gridSearchCost",
    "gradientDescentCost",
    "gridSearchWeakness",
]


@check("addIntercept")
def test_intercept_example(student):
    """The running example"""
    expect(student.addIntercept(X), tX)


@check("computeCost")
def test_cost_example(student):
    """The running example at (0, 0)"""
    expect(student.computeCost(y, tX, np.zeros(2)), 1.208333, atol=1e-6)


@check("computeMAE")
def test_mae_example(student):
    """The running example at (0, 0)"""
    expect(student.computeMAE(y, tX, np.zeros(2)), 1.5)


@check("gridSearch")
def test_grid_example(student):
    """The running example, on a part of the handout's fine grid"""
    grids = [np.array([0.2, 0.3, 0.4, 0.5]), np.array([-1.5, -1.4, -1.3])]
    expect(student.gridSearch(y, tX, grids), (np.array([0.4, -1.4]), 0.0216667), atol=1e-6)


@check("computeGradient")
def test_gradient_example(student):
    """The running example at (0, 0)"""
    expect(student.computeGradient(y, tX, np.zeros(2)), np.array([-0.833333, 1.5]), atol=1e-6)


@check("gradientDescent")
def test_descent_example(student):
    """The running example: the first step, then all 74"""
    first = (np.array([0.083333, -0.15]), [0.932778])
    expect(student.gradientDescent(y, tX, np.zeros(2), 0.1, 1), first, atol=1e-6)
    # On this data the cost above its minimum is two parts, which shrink at their own rates.
    steps = np.arange(1, 75)
    costs = 1 / 48 + (14 / 15) ** (2 * steps) / 6 + (13 / 15) ** (2 * steps) * 49 / 48
    last = (np.array([0.378010, -1.371946]), costs)
    expect(student.gradientDescent(y, tX, np.zeros(2), 0.1, 1000), last, atol=1e-6)


@check("questions")
@pytest.mark.parametrize("question", QUESTIONS)
def test_answered(student, question):
    """The answer is one of the options"""
    one_of(getattr(student, question), "a", "b", "c", "d")
