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
    grids = [np.array([0.3, 0.4, 0.5]), np.array([-1.5, -1.4])]
    expect(student.gridSearch(y, tX, grids), (np.array([0.4, -1.4]), 0.0216667), atol=1e-6)


@check("computeGradient")
def test_gradient_example(student):
    """The running example at (0, 0)"""
    expect(student.computeGradient(y, tX, np.zeros(2)), np.array([-0.833333, 1.5]), atol=1e-6)


@check("gradientDescent")
def test_descent_example(student):
    """The running example: one step of size 0.1, then all seven of size 1"""
    first = (np.array([0.083333, -0.15]), [0.932778])
    expect(student.gradientDescent(y, tX, np.zeros(2), 0.1, 1), first, atol=1e-6)
    # On this data each step of size 1 leaves a ninth of the cost above its minimum.
    costs = 1 / 48 + 57 / 48 / 9.0 ** np.arange(1, 8)
    last = (np.array([0.375629, -1.375171]), costs)
    expect(student.gradientDescent(y, tX, np.zeros(2), 1.0, 1000), last, atol=1e-6)


@check("questions")
@pytest.mark.parametrize("question", QUESTIONS)
def test_answered(student, question):
    """The answer is one of the options"""
    one_of(getattr(student, question), "a", "b", "c", "d")
