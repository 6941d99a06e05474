"""The exercises about eigenvalues.

Every check mixes answers, so that a constant passes none. Each exercise has calls in random
order, so that a remembered list of answers fails too.

No eigenvalue is exactly -tol where semidefiniteness matters: a Cholesky factorization of
M + tol * I is a right test of it, and differs from the eigenvalues at that one point.
"""

import numpy as np

from grader import check, keeps_arguments

# Just outside and just inside the default tol. Rounding moves an eigenvalue by about 1e-15.
OUTSIDE, INSIDE = 1.05e-9, 0.95e-9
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
    return matrices


def exact_tol(rng):
    """A multiple of 5/64, so that a vector of this length has exact entries."""
    return 5 * int(rng.integers(1, 7)) / 64


@check("isPositiveSemidefinite", points=2)
def test_semidefinite(compare, rng):
    """Definite, singular and indefinite matrices"""
    for M in misleading_matrices(rng):
        compare.isPositiveSemidefinite(M)


@check("isPositiveSemidefinite")
def test_semidefinite_tolerance(compare, rng):
    """Eigenvalues close to -tol, and M stays unchanged"""
    tol = exact_tol(rng)
    keeps_arguments(compare.isPositiveSemidefinite, with_eigenvalues(rng, -0.9 * tol), tol)
    compare.isPositiveSemidefinite(with_eigenvalues(rng, -1.1 * tol), tol)
    for lowest in (-INSIDE, -OUTSIDE):
        compare.isPositiveSemidefinite(with_eigenvalues(rng, lowest))


@check("isPositiveDefinite", points=2)
def test_definite(compare, rng):
    """Definite, singular and indefinite matrices"""
    for M in misleading_matrices(rng):
        compare.isPositiveDefinite(M)


@check("isPositiveDefinite")
def test_definite_tolerance(compare, rng):
    """Eigenvalues close to tol and equal to it, and M stays unchanged"""
    tol = exact_tol(rng)
    keeps_arguments(compare.isPositiveDefinite, with_eigenvalues(rng, 1.1 * tol), tol)
    compare.isPositiveDefinite(np.diag([2.0, tol]), tol)
    for lowest in (INSIDE, OUTSIDE):
        compare.isPositiveDefinite(with_eigenvalues(rng, lowest))


def cubic(rng, *lowest):
    """`(hessian, points)` of a sum of cubes, with the Hessian's lowest eigenvalue at each point."""
    basis = reflection(rng)
    spectra = np.column_stack([lowest, rng.uniform(2, 4, (len(lowest), 2))])
    return lambda x: symmetric(basis, x @ basis), spectra @ basis.T


@check("isConvexByHessian", points=2)
def test_hessian_at_every_point(compare, rng):
    """Convex everywhere, or not at the first, the middle or the last point"""
    cases = [(1,), (1, 0), (-0.2, 1), (1, -0.2, 1), (1, 1, 1, -0.2)]
    rng.shuffle(cases)
    for lowest in cases:
        compare.isConvexByHessian(*cubic(rng, *lowest))


@check("isConvexByHessian")
def test_hessian_tolerance(compare, rng):
    """Eigenvalues close to -tol, and the points stay unchanged"""
    tol = exact_tol(rng)
    keeps_arguments(compare.isConvexByHessian, *cubic(rng, 1, -0.9 * tol), tol)
    for lowest in (-INSIDE, -OUTSIDE):
        compare.isConvexByHessian(*cubic(rng, lowest))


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


@check("classifyPoint")
def test_zero_eigenvalues(compare, rng):
    """Hessians with an eigenvalue of zero"""
    trough = with_eigenvalues(rng, 0)
    for H in (trough, -trough, with_eigenvalues(rng, 0, -1), np.zeros((3, 3))):
        compare.classifyPoint(np.zeros(3), H)


@check("classifyPoint")
def test_point_tolerance(compare, rng):
    """Gradients and eigenvalues close to tol and equal to it"""
    tol, bowl = exact_tol(rng), np.diag(rng.uniform(1, 2, 2))
    compare.classifyPoint(np.array([0, OUTSIDE]), bowl)
    compare.classifyPoint(np.array([3, -4]) * tol / 5, bowl, tol)
    compare.classifyPoint(np.array([4, -4]) * tol / 5, bowl, tol)
    for eigenvalues in ([2, tol], [-2, -tol], [2, -tol / 2], [-2, tol / 2]):
        compare.classifyPoint(np.zeros(2), np.diag(eigenvalues), tol)
    compare.classifyPoint(np.array([INSIDE, 0, 0]), with_eigenvalues(rng, OUTSIDE))
