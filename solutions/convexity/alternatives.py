import itertools
import math

import numpy as np
from convexity import chordGap, isPositiveDefinite, isPositiveSemidefinite, secondDerivative

from grader import alternative


@alternative(of="chordGap")
def stepping_from_a(f, a, b, t):
    start = f(a)
    return start + t * (f(b) - start) - f(a + t * (b - a))


@alternative(of="chordGap")
def as_weighted_averages(function, left, right, share):
    weights = [1 - share, share]
    between = np.average([left, right], axis=0, weights=weights)
    return np.array(np.dot(weights, [function(left), function(right)]) - function(between))


@alternative(of="findViolation")
def every_ordered_pair(f, points, tol=1e-9):
    for t, b, a in itertools.product([0.75, 0.5, 0.25], points, points):
        if chordGap(f, a, b, t) + tol < 0:
            return [a, b, t]


@alternative(of="findViolation")
def the_worst_violation(function, xs, tolerance=1e-9):
    heights = {x: function(x) for x in sorted(xs.tolist())}
    gap, *triple = min(
        (heights[a] + t * (heights[b] - heights[a]) - function(a + t * (b - a)), a, b, t)
        for a, b in itertools.combinations(heights, 2)
        for t in np.linspace(0, 1, 5)[1:-1]
    )
    return np.array(triple) if gap < -tolerance else None


@alternative(of="isConvex")
def all_gaps(f, points, tol=1e-9):
    return all(chordGap(f, a, b, k / 4) >= -tol for a in points for b in points for k in (1, 2))


@alternative(of="isConvex")
def graph_under_every_chord(function, xs, tolerance=1e-9):
    f, t = np.vectorize(function, otypes=[float]), np.array([[0.25], [0.5], [0.75]])
    a, b = xs[np.array(np.triu_indices(len(xs), 1))]
    return np.all(f((1 - t) * a + t * b) <= (1 - t) * f(a) + t * f(b) + tolerance)


@alternative(of="secondDerivative")
def slope_of_the_slope(f, x, h=1e-4):
    def slope(at):
        return (f(at + h / 2) - f(at - h / 2)) / h

    return (slope(x + h / 2) - slope(x - h / 2)) / h


@alternative(of="secondDerivative")
def one_sided(function, at, step=1e-4):
    return np.dot([2, -5, 4, -1], [function(at + k * step) for k in range(4)]) / step**2


@alternative(of="secondDerivative")
def five_points(f, x, h=1e-4):
    weights = {-2: -1, -1: 16, 0: -30, 1: 16, 2: -1}
    return sum(weight * f(x + k * h) for k, weight in weights.items()) / (12 * h * h)


@alternative(of="numericalHessian")
def from_directional_curvatures(f, x, h=1e-4):
    def along(direction):
        return secondDerivative(lambda s: f(x + s * direction), 0.0, h)

    axes = np.eye(len(x))
    H = np.diag([along(axis) for axis in axes])
    for i, j in itertools.combinations(range(len(x)), 2):
        H[i, j] = H[j, i] = (along(axes[i] + axes[j]) - H[i, i] - H[j, j]) / 2
    return H


@alternative(of="numericalHessian")
def gradient_of_the_gradient(function, point, step=1e-4):
    def partial(g, i):
        def moved(p, by):
            return [value + by * (j == i) for j, value in enumerate(p)]

        return lambda p: (g(moved(p, step)) - g(moved(p, -step))) / (2 * step)

    indices = range(len(point))
    return [[partial(partial(function, i), j)(point) for j in indices] for i in indices]


@alternative(of="computeHessianMSE")
def mean_of_outer_products(tX):
    return np.mean([np.outer(row, row) for row in tX], axis=0)


@alternative(of="computeHessianMSE")
def column_by_column(design):
    return [[sum(u * v) / len(u) for v in design.T] for u in design.T]


def has_cholesky_factor(M):
    try:
        np.linalg.cholesky(M)
    except np.linalg.LinAlgError:
        return False
    return True


@alternative(of="isPositiveSemidefinite")
def semidefinite_by_cholesky(M, tol=1e-9):
    return has_cholesky_factor(M + tol * np.eye(len(M)))


@alternative(of="isPositiveSemidefinite")
def no_low_eigenvalue(matrix, tolerance=1e-9):
    return not any(value < -tolerance for value in np.linalg.eigvals(matrix))


@alternative(of="isPositiveDefinite")
def definite_by_cholesky(M, tol=1e-9):
    return has_cholesky_factor(M - tol * np.eye(len(M)))


@alternative(of="isPositiveDefinite")
def all_eigenvalues_high(matrix, tolerance=1e-9):
    return np.all(np.linalg.eig(matrix)[0] > tolerance)


@alternative(of="isConvexByHessian")
def all_hessians_at_once(hessian, points, tol=1e-9):
    return np.linalg.eigvalsh([hessian(x) for x in points]).min() >= -tol


@alternative(of="isConvexByHessian")
def counting_bad_points(second_derivatives, rows, tolerance=1e-9):
    shift = tolerance * np.eye(rows.shape[1])
    return sum(not has_cholesky_factor(second_derivatives(x) + shift) for x in rows.tolist()) == 0


@alternative(of="classifyPoint")
def by_definiteness(g, H, tol=1e-9):
    if g @ g > tol**2:
        return "not stationary"
    if isPositiveDefinite(H, tol) or isPositiveDefinite(-H, tol):
        return "minimum" if np.trace(H) > 0 else "maximum"
    if isPositiveSemidefinite(H, tol) or isPositiveSemidefinite(-H, tol):
        return "inconclusive"
    return "saddle"


@alternative(of="classifyPoint")
def by_counting(gradient, hessian, tolerance=1e-9):
    values = np.linalg.eigvals(hessian).real
    up, down = sum(values > tolerance), sum(values < -tolerance)
    cases = {
        "not stationary": math.hypot(*gradient) > tolerance,
        "saddle": up and down,
        "minimum": up == len(values),
        "maximum": down == len(values),
    }
    return next((kind for kind, holds in cases.items() if holds), "inconclusive")
