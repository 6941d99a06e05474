"""The worked examples of the handout."""

import numpy as np
import pytest
from course_data import running_example

from grader import check, expect, one_of, shaped

QUESTIONS = [
    "absoluteValueShape",
    "fourthPowerShape",
    "negativeExponentialShape",
    "sumRule",
    "maximumRule",
    "affineRule",
    "compositionRule",
    "convexLosses",
    "localMinimum",
    "strictMinimum",
    "descentGuarantee",
]
CONVEX = [
    np.abs,
    lambda x: x**4,
    lambda x: 3 * x**2 + abs(x),
    lambda x: np.exp(x**2),
    lambda x: np.maximum(0, x),
]


def hill(x):
    return -(x**2)


@check("chordGap")
def test_gap_examples(student):
    """|x| from -1 to 1, and x² from 0 to 4"""
    expect(student.chordGap(np.abs, -1.0, 1.0, 0.5), 1.0)
    expect(student.chordGap(np.square, 0.0, 4.0, 0.25), 3.0)


@check("findViolation")
def test_violation_examples(student):
    """-x² has a violation between 0 and 2, and |x| has none"""
    points = np.array([0.0, 2.0])
    a, b, t = shaped(student.findViolation(hill, points), (0.0, 0.0, 0.0), what="(a, b, t)")
    assert {a, b} == {0, 2}, "a and b must be the two values in points."
    assert t in (0.25, 0.5, 0.75), "t must be 0.25, 0.5 or 0.75."
    assert student.findViolation(np.abs, points) is None, "|x| is convex, so the answer is None."


@check("isConvex")
def test_convex_examples(student):
    """-x² is not convex; |x|, x⁴, 3x² + |x|, exp(x²) and max(0, x) are"""
    points = np.array([-1.0, 2.0])
    expect(student.isConvex(hill, points), False)
    for f in CONVEX:
        expect(student.isConvex(f, points), True)


@check("secondDerivative")
def test_second_derivative_example(student):
    """x³ at 1, with h = 0.5"""
    expect(student.secondDerivative(lambda x: x**3, 1.0, 0.5), 6.0)


@check("numericalHessian")
def test_hessian_example(student):
    """x² + 4xy + y²"""
    H = student.numericalHessian(lambda x: x[0] ** 2 + 4 * x[0] * x[1] + x[1] ** 2, np.ones(2))
    expect(H, np.array([[2.0, 4.0], [4.0, 2.0]]), atol=1e-4)


@check("computeHessianMSE")
def test_cost_hessian_example(student):
    """The running example"""
    _, _, tX = running_example()
    expect(student.computeHessianMSE(tX), np.array([[1, -1 / 3], [-1 / 3, 1]]))


@check("isPositiveSemidefinite")
def test_semidefinite_examples(student):
    """[[1, 1], [1, 1]] is semidefinite, and [[1, 2], [2, 1]] is not"""
    expect(student.isPositiveSemidefinite(np.ones((2, 2))), True)
    expect(student.isPositiveSemidefinite(np.array([[1.0, 2.0], [2.0, 1.0]])), False)


@check("isPositiveDefinite")
def test_definite_examples(student):
    """The identity is definite, and [[1, 1], [1, 1]] is not"""
    expect(student.isPositiveDefinite(np.eye(2)), True)
    expect(student.isPositiveDefinite(np.ones((2, 2))), False)


@check("isConvexByHessian")
def test_convex_by_hessian_examples(student):
    """x² + 4xy + y² is not convex, and x⁴ + y⁴ is"""
    points = np.array([[0.0, 0.0], [1.0, -1.0]])
    expect(student.isConvexByHessian(lambda x: np.array([[2.0, 4.0], [4.0, 2.0]]), points), False)
    expect(student.isConvexByHessian(lambda x: np.diag(12 * np.square(x)), points), True)


@check("classifyPoint")
def test_point_examples(student):
    """One point of each kind"""
    expect(student.classifyPoint(np.ones(2), np.eye(2)), "not stationary")
    kinds = {"minimum": [2, 2], "maximum": [-2, -2], "saddle": [2, -2], "inconclusive": [2, 0]}
    for kind, eigenvalues in kinds.items():
        expect(student.classifyPoint(np.zeros(2), np.diag(eigenvalues).astype(float)), kind)


@check("questions")
@pytest.mark.parametrize("question", QUESTIONS)
def test_answered(student, question):
    """The answer is one of the options"""
    one_of(getattr(student, question), "a", "b", "c", "d")
