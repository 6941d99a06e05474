"""The worked examples of the handout."""

import numpy as np
import pytest
from course_data import running_example

from grader import check, expect, one_of, shaped

y, X, tX = running_example()
QUESTIONS = ["convergentStepSizes", "overshooting", "normalizationChanges", "changeOfUnits"]


def five_x_squared(x):
    return 5 * np.sum(np.square(x))


def two_x(x):
    return np.multiply(2, x)


@check("oneParameterIterate")
def test_iterate_example(student):
    """Three steps of size 0.5 on the running example"""
    expect(student.oneParameterIterate(y, 0.5, 3), 0.729167, atol=1e-6)


@check("maxStepSize")
def test_limit_example(student):
    """The running example"""
    expect(student.maxStepSize(tX), 1.5, rtol=1e-6)


@check("normalizeFeatures")
def test_normalize_example(student):
    """The running example"""
    Z = np.array([[-0.707107], [1.414214], [-0.707107]])
    mean, std = np.array([-0.333333]), np.array([0.942809])
    expect(student.normalizeFeatures(X), (Z, mean, std), atol=1e-6)


@check("backtrackingLineSearch")
def test_search_example(student):
    """f(x) = 5x² at x = 1"""
    expect(student.backtrackingLineSearch(five_x_squared, np.array([1.0]), np.array([10.0])), 0.125)


@check("minimize")
def test_minimize_example(student):
    """The gradient 2x, from x = 1"""
    expect(student.minimize(two_x, np.array([1.0]), 0.25, 0.01), (np.array([0.0078125]), True))


@check("assessConvergence")
def test_verdict_examples(student):
    """One example of each verdict"""
    expect(student.assessConvergence(np.array([3.0, 2.0, 4.0])), "diverged")
    expect(student.assessConvergence(np.array([3.0, 2.0, 2.0])), "converged")
    expect(student.assessConvergence(np.array([3.0, 1.0, 2.0])), "running")


@check("leastSquares")
def test_least_squares_example(student):
    """The running example"""
    expect(student.leastSquares(y, tX), np.array([0.375, -1.375]), atol=1e-6)


@check("tunedStepSize")
def test_tuned_is_set(student):
    """It is a positive number"""
    assert shaped(student.tunedStepSize, 0.0, what="tunedStepSize") > 0, "It must be above 0."


@check("questions")
@pytest.mark.parametrize("question", QUESTIONS)
def test_answered(student, question):
    """The answer is one of the options"""
    one_of(getattr(student, question), "a", "b", "c", "d")
