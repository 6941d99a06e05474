from itertools import combinations, pairwise

import numpy as np
from convexity import (
    chordGap,
    classifyPoint,
    computeHessianMSE,
    findViolation,
    isConvex,
    isConvexByHessian,
    isPositiveDefinite,
    isPositiveSemidefinite,
    numericalHessian,
    secondDerivative,
)

from grader import mistake


@mistake(of="chordGap")
def graph_minus_chord(f, a, b, t):
    """Your gap has the opposite sign. Subtract the graph's height from the chord's."""
    return -chordGap(f, a, b, t)


@mistake(of="chordGap")
def from_b_to_a(f, a, b, t):
    """Your t runs from b to a. At t = 0 the point is a, so a has the weight 1 - t."""
    return chordGap(f, b, a, t)


@mistake(of="chordGap")
def always_the_midpoint(f, a, b, t):
    """You measure at the midpoint whatever t is. Use the weights 1 - t and t."""
    return chordGap(f, a, b, 0.5)


@mistake(of="chordGap")
def absolute_gap(f, a, b, t):
    """Your gap is never negative. Keep its sign: it tells on which side the chord is."""
    return abs(chordGap(f, a, b, t))


def search(f, pairs, tol, fractions=(0.25, 0.5, 0.75)):
    triples = ((a, b, t) for a, b in pairs for t in fractions)
    return next((triple for triple in triples if chordGap(f, *triple) < -tol), None)


@mistake(of="findViolation")
def tries_midpoints_only(f, points, tol=1e-9):
    """You miss violations away from the midpoint. Try t = 0.25 and t = 0.75 too."""
    return search(f, combinations(points, 2), tol, [0.5])


@mistake(of="findViolation")
def tries_neighbours_only(f, points, tol=1e-9):
    """You try only neighbouring points. Try the chord between every two of them."""
    return search(f, pairwise(points), tol)


@mistake(of="findViolation")
def tries_near_pairs_only(f, points, tol=1e-9):
    """You miss violations between points that are far apart in the list. Try every pair."""
    return search(f, [*pairwise(points), *zip(points, points[2:], strict=False)], tol)


@mistake(of="findViolation")
def stops_after_the_first_point(f, points, tol=1e-9):
    """You find only chords from the first point.

    Check that every pair is tried, and that `return None` comes after all the loops.
    """
    return search(f, [(points[0], b) for b in points], tol)


@mistake(of="findViolation")
def any_negative_gap(f, points, tol=1e-9):
    """You report every negative gap. A violation is a gap below -tol."""
    return findViolation(f, points, 0)


@mistake(of="findViolation")
def gap_below_plus_tol(f, points, tol=1e-9):
    """You compare the gap with +tol, so a gap of 0 counts too. It must be below -tol."""
    return findViolation(f, points, -tol)


@mistake(of="findViolation")
def returns_positions(f, points, tol=1e-9):
    """You return positions in `points`. Return the values a and b themselves."""
    found = findViolation(f, points, tol)
    return found and (list(points).index(found[0]), list(points).index(found[1]), found[2])


@mistake(of="isConvex")
def true_for_a_violation(f, points, tol=1e-9):
    """Your answers are the wrong way round. Convex means that there is no violation."""
    return not isConvex(f, points, tol)


@mistake(of="isConvex")
def keeps_the_default_tol(f, points, tol=1e-9):
    """Your answer does not depend on `tol`. Check that it reaches the test of each gap."""
    return isConvex(f, points)


@mistake(of="isConvex")
def judges_by_midpoints(f, points, tol=1e-9):
    """You miss violations away from the midpoint. findViolation tries all three values of t."""
    return search(f, combinations(points, 2), tol, [0.5]) is None


@mistake(of="isConvex")
def any_gap_at_all(f, points, tol=1e-9):
    """You also reject chords above the graph. Only a gap below -tol is a violation."""
    return isConvex(f, points, tol) and isConvex(lambda x: -f(x), points, tol)


@mistake(of="isConvex")
def returns_the_violation(f, points, tol=1e-9):
    """You return what findViolation found. Return whether it is None."""
    return findViolation(f, points, tol)


@mistake(of="secondDerivative")
def divides_by_h(f, x, h=1e-4):
    """Your estimate is h times the expected one. Divide by h squared."""
    return secondDerivative(f, x, h) * h


@mistake(of="secondDerivative")
def steps_forward_only(f, x, h=1e-4):
    """You use x, x + h and x + 2h, which estimates f'' at x + h. Center the points on x."""
    return secondDerivative(f, x + h, h)


@mistake(of="secondDerivative")
def first_derivative(f, x, h=1e-4):
    """This is the first derivative. The second one also needs -2 f(x), and h squared."""
    return (f(x + h) - f(x - h)) / (2 * h)


@mistake(of="secondDerivative")
def divides_by_two_h(f, x, h=1e-4):
    """You divide by 2h, not by the square of h. That is `h ** 2`, not `h * 2`."""
    return secondDerivative(f, x, h) * h / 2


@mistake(of="secondDerivative")
def fixed_step(f, x, h=1e-4):
    """Your step does not depend on the argument h. Use h instead of a fixed number."""
    return secondDerivative(f, x)


@mistake(of="secondDerivative")
def wider_step_by_default(f, x, h=1e-2):
    """Unless h is given, you take a step of 1e-2. Its default is 1e-4."""
    return secondDerivative(f, x, h)


@mistake(of="numericalHessian")
def h_not_passed_on(f, x, h=1e-4):
    """A step of yours does not depend on the argument h. Use h, and pass it on."""
    return numericalHessian(f, x)


@mistake(of="numericalHessian")
def diagonal_only(f, x, h=1e-4):
    """Your matrix is zero off the diagonal. The mixed derivatives belong there."""
    return np.diag(np.diag(numericalHessian(f, x, h)))


@mistake(of="numericalHessian")
def forgets_the_four(f, x, h=1e-4):
    """Your Hessian is four times the expected one. Each difference spans 2h: divide by 4h²."""
    return 4 * numericalHessian(f, x, h)


@mistake(of="numericalHessian")
def upper_triangle_only(f, x, h=1e-4):
    """Your matrix is zero below the diagonal. Set H[j, i] together with H[i, j]."""
    return np.triu(numericalHessian(f, x, h))


@mistake(of="numericalHessian")
def forward_differences(f, x, h=1e-4):
    """You step only forward from x, which is of first order. Step to both sides."""
    steps = h * np.eye(len(x))
    return (
        np.array([[f(x + u + v) - f(x + u) - f(x + v) + f(x) for v in steps] for u in steps]) / h**2
    )


@mistake(of="computeHessianMSE")
def cost_without_the_half(tX):
    """Your Hessian is twice the expected one. This course's cost has a 1/2 that cancels the 2."""
    return 2 * computeHessianMSE(tX)


@mistake(of="computeHessianMSE")
def keeps_the_half(tX):
    """Your Hessian is half the expected one. The cost's 1/2 has cancelled: divide by N."""
    return computeHessianMSE(tX) / 2


@mistake(of="computeHessianMSE")
def not_divided(tX):
    """Your Hessian is N times the expected one. Divide by the number of rows."""
    return tX.T @ tX


@mistake(of="computeHessianMSE")
def divides_by_the_columns(tX):
    """You divide by the number of columns. N is the number of rows, tX.shape[0]."""
    return tX.T @ tX / tX.shape[1]


@mistake(of="computeHessianMSE")
def transposes_the_second_factor(tX):
    """You compute tX @ tX.T, which is N by N. The transpose comes first."""
    return tX @ tX.T / len(tX)


@mistake(of="isPositiveSemidefinite")
def demands_definite(M, tol=1e-9):
    """You reject an eigenvalue of 0, which semidefinite allows. Compare with -tol."""
    return isPositiveDefinite(M, tol)


@mistake(of="isPositiveSemidefinite")
def entries_not_negative(M, tol=1e-9):
    """You test the entries of M. It is the eigenvalues that must not be below -tol."""
    return M.min() >= -tol


@mistake(of="isPositiveSemidefinite")
def determinant_not_negative(M, tol=1e-9):
    """The determinant is the eigenvalues' product, which hides their signs. Test each of them."""
    return np.linalg.det(M) >= -tol


@mistake(of="isPositiveSemidefinite")
def semidefinite_with_fixed_tol(M, tol=1e-9):
    """Your answer does not depend on `tol`. Use the argument, not a fixed number."""
    return isPositiveSemidefinite(M)


@mistake(of="isPositiveSemidefinite")
def hardly_any_tolerance(M, tol=1e-9):
    """You reject eigenvalues between -tol and 0. Compare with -tol, not with 0."""
    return isPositiveSemidefinite(M, 1e-13)


@mistake(of="isPositiveSemidefinite")
def diagonal_not_negative(M, tol=1e-9):
    """You judge by the diagonal of M, but the other entries matter too. Test the eigenvalues."""
    return bool(np.all(np.diag(M) >= -tol))


@mistake(of="isPositiveDefinite")
def accepts_semidefinite(M, tol=1e-9):
    """You accept an eigenvalue of 0. Definite means that every one is above +tol."""
    return isPositiveSemidefinite(M, tol)


@mistake(of="isPositiveDefinite")
def determinant_positive(M, tol=1e-9):
    """Two negative eigenvalues give a positive determinant too. Test each eigenvalue."""
    return np.linalg.det(M) > tol


@mistake(of="isPositiveDefinite")
def diagonal_positive(M, tol=1e-9):
    """You test the diagonal of M, but the other entries matter too. Test the eigenvalues."""
    return np.diag(M).min() > tol


@mistake(of="isPositiveDefinite")
def one_positive_eigenvalue(M, tol=1e-9):
    """You accept M if one eigenvalue is positive. All of them must be."""
    return np.linalg.eigvalsh(M).max() > tol


@mistake(of="isPositiveDefinite")
def accepts_tol_itself(M, tol=1e-9):
    """You accept an eigenvalue that equals tol. It must be strictly above."""
    return np.linalg.eigvalsh(M).min() >= tol


@mistake(of="isPositiveDefinite")
def entries_positive(M, tol=1e-9):
    """You judge by the entries of M. It is the eigenvalues that must be above tol."""
    return bool(np.all(tol < M))


@mistake(of="isPositiveDefinite")
def three_rows_only(M, tol=1e-9):
    """On a large matrix you answer as if a part of it decided. Test all of M's eigenvalues."""
    return isPositiveDefinite(M[:3, :3], tol)


@mistake(of="isConvexByHessian")
def definite_everywhere(hessian, points, tol=1e-9):
    """You demand a positive definite Hessian, as the lecture notes do. Semidefinite is enough."""
    return all(isPositiveDefinite(hessian(x), tol) for x in points)


@mistake(of="isConvexByHessian")
def first_point_decides(hessian, points, tol=1e-9):
    """Your answer depends on the first point alone.

    Most likely a `return` ends the loop in its first round. True needs every point.
    """
    return isConvexByHessian(hessian, points[:1], tol)


@mistake(of="isConvexByHessian")
def last_point_decides(hessian, points, tol=1e-9):
    """Your answer depends on the last point alone. One bad point anywhere makes it False."""
    return isConvexByHessian(hessian, points[-1:], tol)


@mistake(of="isConvexByHessian")
def one_good_point(hessian, points, tol=1e-9):
    """You accept a function that curves up at some point. It must do so at every point."""
    return any(isPositiveSemidefinite(hessian(x), tol) for x in points)


@mistake(of="isConvexByHessian")
def tol_not_passed_on(hessian, points, tol=1e-9):
    """Your answer does not depend on `tol`. Check that it reaches each Hessian's test."""
    return isConvexByHessian(hessian, points)


@mistake(of="classifyPoint")
def ignores_the_gradient(g, H, tol=1e-9):
    """You never answer "not stationary".

    That is the answer whenever the length of g is above tol, whatever H is.
    """
    return classifyPoint(0 * g, H, tol)


@mistake(of="classifyPoint")
def largest_entry_of_the_gradient(g, H, tol=1e-9):
    """You compare each entry of g with tol. Compare its length, np.linalg.norm(g)."""
    return classifyPoint(np.abs(g).max(keepdims=True), H, tol)


@mistake(of="classifyPoint")
def squared_length(g, H, tol=1e-9):
    """You compare g @ g with tol. The length of g is the square root of that."""
    return classifyPoint(np.array([g @ g]), H, tol)


@mistake(of="classifyPoint")
def everything_else_is_a_saddle(g, H, tol=1e-9):
    """You answer "saddle" where it is "inconclusive".

    A saddle needs both an eigenvalue above tol and one below -tol.
    """
    return classifyPoint(g, H, tol).replace("inconclusive", "saddle")


@mistake(of="classifyPoint")
def any_zero_is_inconclusive(g, H, tol=1e-9):
    """With eigenvalues of both signs the point is a saddle, even if another eigenvalue is zero."""
    kind = classifyPoint(g, H, tol)
    singular = np.abs(np.linalg.eigvalsh(H)).min() <= tol
    return "inconclusive" if kind == "saddle" and singular else kind


@mistake(of="classifyPoint")
def semidefinite_is_enough(g, H, tol=1e-9):
    """You allow a zero eigenvalue at a minimum or a maximum. Such a point is inconclusive."""
    kind = classifyPoint(g, H, tol)
    if kind == "inconclusive":
        return "minimum" if isPositiveSemidefinite(H, tol) else "maximum"
    return kind


@mistake(of="classifyPoint")
def upside_down(g, H, tol=1e-9):
    """You swap minimum and maximum. Positive eigenvalues curve upward, as at a minimum."""
    return classifyPoint(g, -H, tol)


@mistake(of="classifyPoint")
def classifies_by_the_diagonal(g, H, tol=1e-9):
    """You judge by the diagonal of H, but the other entries matter too. Use its eigenvalues."""
    return classifyPoint(g, np.diag(np.diag(H)), tol)
