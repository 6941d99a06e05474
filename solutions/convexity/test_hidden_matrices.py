"""The exercises about eigenvalues.

Every check mixes answers, so that a constant passes none. Each exercise has calls in random
order, so that a remembered list of answers fails too.

No eigenvalue is exactly -tol where semidefiniteness matters: a Cholesky factorization of
M + tol * I is a right test of it, and differs from the eigenvalues at that one point.
"""

import numpy as np
from common.long_runs import MOST_STEPS, past_limit
from common.regression import FAR

from grader import Portable, check, keeps_arguments

# Just outside and just inside the default tol. Rounding moves an eigenvalue by about 1e-15.
OUTSIDE, INSIDE = 1.05e-9, 0.95e-9
# Beyond a tol of 0, on a diagonal, where nothing is rounded.
BARELY = 1e-13
REFLECTION = np.eye(3) - 2 / 3


def reflection(rng):
    """An orthogonal matrix that mixes all three axes."""
    return REFLECTION * rng.choice([-1.0, 1.0], (3, 1))


def symmetric(basis, eigenvalues):
    M = basis * eigenvalues @ basis.T
    return (M + M.T) / 2


def with_eigenvalues(rng, *eigenvalues):
    """A dense matrix with these eigenvalues, filled up to three with others from 2 to 4."""
    others = rng.uniform(2, 4, 3 - len(eigenvalues))
    return symmetric(reflection(rng), rng.permutation([*eigenvalues, *others]))


def large_matrix(rng, lowest, n=12):
    """Many rows, with eigenvalues from 0.1 to 0.2 but for `lowest`.

    That one's direction is spread over all axes, so without any one row and column a matrix with
    a `lowest` of -0.024 / n is definite.
    """
    direction = rng.choice([-1, 1], n) / np.sqrt(n)
    basis = np.linalg.qr(np.column_stack([direction, rng.normal(size=(n, n - 1))]))[0]
    return symmetric(basis, np.append(lowest, np.linspace(0.1, 0.2, n - 1)))


def matrices_past_limits(student, name, rng):
    """An indefinite and a definite matrix, larger than any limit of the code's own."""
    sizes = past_limit(student, name, 11, 200)
    return [large_matrix(rng, sign * 0.024 / n, n) for n in sizes for sign in (-1, 1)]


def misleading_matrices(rng):
    """Matrices that the signs of the entries, the diagonal or the determinant would misjudge."""
    small, large = rng.uniform(0.5, 1), rng.uniform(2, 3)
    matrices = [
        np.array([[large, -small], [-small, large]]),
        np.array([[small, large], [large, small]]),
        with_eigenvalues(rng, -small / 4, -small / 8),
        np.diag([large, 0, -small]),
        with_eigenvalues(rng, 0),
        np.array([[-small]]),
    ]
    rng.shuffle(matrices)
    return [*matrices, np.zeros((1, 1)), large_matrix(rng, -0.002), large_matrix(rng, 0.002)]


def exact_tol(rng):
    """A multiple of 5/64, so that a vector of this length has exact entries."""
    return 5 * int(rng.integers(1, 7)) / 64


@check("isPositiveSemidefinite", points=2)
def test_semidefinite(compare, rng):
    """Definite, singular and indefinite matrices"""
    for M in misleading_matrices(rng):
        compare.isPositiveSemidefinite(M)


@check("isPositiveSemidefinite")
def test_semidefinite_tolerance(student, compare, rng):
    """Eigenvalues close to -tol, and M stays unchanged"""
    tol = exact_tol(rng)
    keeps_arguments(compare.isPositiveSemidefinite, with_eigenvalues(rng, -0.9 * tol), tol)
    compare.isPositiveSemidefinite(with_eigenvalues(rng, -1.1 * tol), tol)
    for lowest in (-INSIDE, -OUTSIDE):
        compare.isPositiveSemidefinite(with_eigenvalues(rng, lowest))
    compare.isPositiveSemidefinite(np.diag([tol, -BARELY]), 0.0)
    # Beside a huge eigenvalue a small one counts all the same. A diagonal rounds neither.
    compare.isPositiveSemidefinite(np.diag([1e15 * tol, -1e-5]))
    for M in matrices_past_limits(student, "isPositiveSemidefinite", rng):
        compare.isPositiveSemidefinite(M)


@check("isPositiveDefinite", points=2)
def test_definite(compare, rng):
    """Definite, singular and indefinite matrices"""
    for M in misleading_matrices(rng):
        compare.isPositiveDefinite(M)


@check("isPositiveDefinite")
def test_definite_tolerance(student, compare, rng):
    """Eigenvalues close to tol and equal to it, and M stays unchanged"""
    tol = exact_tol(rng)
    keeps_arguments(compare.isPositiveDefinite, with_eigenvalues(rng, 1.1 * tol), tol)
    compare.isPositiveDefinite(np.diag([2.0, tol]), tol)
    for lowest in (INSIDE, OUTSIDE):
        compare.isPositiveDefinite(with_eigenvalues(rng, lowest))
    compare.isPositiveDefinite(np.array([[BARELY * (1 + tol)]]), 0.0)
    compare.isPositiveDefinite(np.diag([1e-5, 1e15 * tol]))
    for M in matrices_past_limits(student, "isPositiveDefinite", rng):
        compare.isPositiveDefinite(M)


def cubic(rng, *lowest):
    """`(hessian, points)` of a sum of cubes, with the Hessian's lowest eigenvalue at each point."""
    basis = reflection(rng)
    spectra = np.column_stack([lowest, rng.uniform(2, 4, (len(lowest), 2))])
    return lambda x: symmetric(basis, x @ basis), spectra @ basis.T


@check("isConvexByHessian", points=2)
def test_hessian_at_every_point(student, compare, rng):
    """Convex everywhere, or not at one point of few or of many, or along one of many axes"""
    cases = [(1,), (1, 0), (-0.2, 1), (1, -0.2, 1), (1, 1, 1, -0.2)]
    rng.shuffle(cases)
    for lowest in cases:
        compare.isConvexByHessian(*cubic(rng, *lowest))
    # Sums of cubes again, whose Hessian is the diagonal matrix of the point.
    layouts = [((14, 1), (12, 0)), ((2, 12), (1, 11))]
    for n in past_limit(student, "isConvexByHessian", 12, MOST_STEPS):
        layouts += [((n, 1), (n - 2, 0)), ((n, 1), (1, 0))]
    for n in past_limit(student, "isConvexByHessian", 11, 200):
        layouts.append(((2, n), (1, n - 1)))
    for shape, place in layouts:
        points = rng.uniform(1, 2, shape)
        points[place] = -0.2
        compare.isConvexByHessian(Portable(np.diag), points)


@check("isConvexByHessian")
def test_hessian_tolerance(compare, rng):
    """Eigenvalues close to -tol, close points, and the points stay unchanged"""
    tol = exact_tol(rng)
    keeps_arguments(compare.isConvexByHessian, *cubic(rng, 1, -0.9 * tol), tol)
    for lowest in (-INSIDE, -OUTSIDE):
        compare.isConvexByHessian(*cubic(rng, lowest))
    compare.isConvexByHessian(Portable(np.diag), np.array([[tol, -BARELY]]), 0.0)
    compare.isConvexByHessian(Portable(np.diag), np.array([[1e14 * tol, -1e-5]]))
    offsets = np.array([[tol], [-tol], [2 * tol]])
    compare.isConvexByHessian(Portable(np.diag), BARELY * offsets, 0.0)
    compare.isConvexByHessian(lambda x: np.diag(np.subtract(x, FAR)), FAR + offsets)


@check("classifyPoint")
def test_clear_points(compare, rng):
    """Minima, maxima, saddles and a slope, and the arguments stay unchanged"""
    bowl, small = with_eigenvalues(rng), rng.uniform(0.1, 0.2)
    keeps_arguments(compare.classifyPoint, np.zeros(3), -bowl)
    # Both saddles have a positive trace, and the second has a positive determinant too.
    saddles = [with_eigenvalues(rng, -small), with_eigenvalues(rng, -small, -2 * small)]
    hessians = [bowl, *saddles, np.array([[-small]])]
    rng.shuffle(hessians)
    for H in hessians:
        compare.classifyPoint(np.zeros(len(H)), H)
    compare.classifyPoint(np.array([0, -small, 0]), bowl)
    compare.classifyPoint(np.zeros(12), large_matrix(rng, -0.002))
    compare.classifyPoint(np.zeros(12), -large_matrix(rng, 0.002))
    compare.classifyPoint(np.append(np.zeros(11), small), large_matrix(rng, 0.002))


@check("classifyPoint")
def test_zero_eigenvalues(compare, rng):
    """Hessians with an eigenvalue of zero, or one that is only small beside the others"""
    trough = with_eigenvalues(rng, 0)
    for H in (trough, -trough, with_eigenvalues(rng, 0, -1), np.zeros((3, 3))):
        compare.classifyPoint(np.zeros(3), H)
    steep = 1e14 * rng.uniform(1, 2)
    compare.classifyPoint(np.zeros(2), np.diag([steep, -1e-5]))
    compare.classifyPoint(np.array([1e-5, 0]), steep * np.eye(2))


@check("classifyPoint")
def test_point_tolerance(student, compare, rng):
    """Gradients and eigenvalues close to tol and equal to it"""
    tol, bowl = exact_tol(rng), np.diag(rng.uniform(1, 2, 2))
    compare.classifyPoint(np.array([0, OUTSIDE]), bowl)
    compare.classifyPoint(np.array([3, -4]) * tol / 5, bowl, tol)
    compare.classifyPoint(np.array([4, -4]) * tol / 5, bowl, tol)
    for eigenvalues in ([2, tol], [-2, -tol], [2, -tol / 2], [-2, tol / 2]):
        compare.classifyPoint(np.zeros(2), np.diag(eigenvalues), tol)
    compare.classifyPoint(np.array([INSIDE, 0, 0]), with_eigenvalues(rng, OUTSIDE))
    compare.classifyPoint(np.array([0, BARELY]), bowl, 0.0)
    compare.classifyPoint(np.zeros(2), np.diag([BARELY, -BARELY * tol]), 0.0)
    for H in matrices_past_limits(student, "classifyPoint", rng):
        compare.classifyPoint(np.zeros(len(H)), H)
        compare.classifyPoint(np.eye(len(H))[-1], H)
