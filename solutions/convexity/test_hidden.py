"""Chords and finite differences."""

import itertools

import numpy as np
from common.long_runs import MOST_COLUMNS, large_shapes, past_limit
from common.regression import FAR, HUGE, MANY_FEATURES, MANY_ROWS, TINY, regression

from grader import Portable, check, curves, expect, fail, keeps_arguments, keeps_defaults, shaped

FRACTIONS = (0.25, 0.5, 0.75)
DEFAULT_TOL = 1e-9


def gap(f, a, b, t):
    return (1 - t) * f(a) + t * f(b) - f((1 - t) * a + t * b)


def violations(f, points, tol=DEFAULT_TOL):
    pairs = itertools.permutations(points.tolist(), 2)
    return ((a, b, t) for a, b in pairs for t in FRACTIONS if gap(f, a, b, t) < -tol)


def wave(rng):
    """A function of a number or a vector that is concave while the entries are in (0, 3)."""
    height = rng.uniform(1, 3)
    return lambda x: height * float(np.sin(x).sum())


@check("chordGap")
def test_gap_of_numbers(compare, rng):
    """Numbers, with the chord below and above the graph, on any scale, and at its end"""
    a, b = rng.uniform(0.1, 1), rng.uniform(2, 3)
    compare.chordGap(wave(rng), a, b, rng.uniform(0.1, 0.4))
    compare.chordGap(wave(rng), -a, -b, rng.uniform(0.6, 0.9))
    cube = Portable(np.polyval, [1, 0, 0, 0])
    for scale, t in [(TINY, 0.03), (-TINY, 0.3), (HUGE, 0.7), (-HUGE, 0.97), (1, 0.0), (1, 1.0)]:
        compare(atol=1e-9 * abs(scale) ** 3).chordGap(cube, scale * a, scale * b, t)
    f, points = spiked(rng, [0, 4], {1: 3}, shift=FAR)
    compare.chordGap(f, *points.tolist(), 0.25)


@check("chordGap")
def test_gap_of_vectors(student, compare, rng):
    """Vectors, which stay unchanged"""
    keeps_arguments(compare.chordGap, wave(rng), *rng.normal(size=(2, 3)), rng.uniform(0.1, 0.4))
    compare.chordGap(Portable(np.linalg.norm), *rng.normal(size=(2, MANY_FEATURES)), 0.5)
    for size in past_limit(student, "chordGap", MANY_FEATURES - 1, MOST_COLUMNS):
        compare.chordGap(Portable(np.linalg.norm), *rng.normal(size=(2, size)), 0.3)


def places_between(points):
    """All the places at which a search may call f, the points included."""
    return points[:, None] + np.multiply.outer(FRACTIONS, points - points[:, None])


def spiked(rng, offsets, spikes, *, bend=0.0, level=0, shift=0.0, unit=1.0):
    """`(f, points)`: a line or a bowl with narrow spikes, given as `{offset: height}`.

    All numbers are small binary fractions, so each gap is exact however it is computed.
    """
    origin, slope = int(rng.integers(-64, 64)) / 8, int(rng.integers(-8, 9)) / 32
    offsets = np.array(offsets, dtype=float)
    corners = np.add.outer(list(spikes), [-0.25, 0, 0.25])
    u = np.union1d(places_between(offsets), corners)
    values = level + slope * u + bend * (u - 8) ** 2
    for offset, height in spikes.items():
        values += height * np.maximum(0, 1 - 4 * abs(u - offset))
    xp, points = shift + unit * (origin + u), shift + unit * (origin + offsets)
    return Portable(np.interp, xp=xp, fp=values), points


def one_spike(points, first, second, t, *, height=1.0):
    """`(f, points)`: f is 0 but for a spike that only the chord between those two points meets."""
    peak = (1 - t) * points[first] + t * points[second]
    distances = np.abs(places_between(points) - peak)
    width = distances[distances > 1e-12].min() / 2
    knots = peak + np.array([-width, 0, width])
    return Portable(np.interp, xp=knots, fp=np.array([0, height, 0])), points


def well_hidden_spikes(rng):
    """Calls with one violation among many chords."""
    many = np.array([-10.0, *rng.uniform(-9, 9, 10), 10.0]) + rng.normal()
    close = rng.uniform(1e-4, 9e-4, 9)
    close[:2] = 0, 1e-3
    return [
        # Only the outer pair, at t = 0.75.
        spiked(rng, [0, 5, 16], {12: 3}, bend=1 / 32),
        # Only the last pair, which is listed in falling order.
        spiked(rng, [0, 16, 5], {13.25: 3}, bend=1 / 32),
        # The two points that are farthest apart, on the line and in the list.
        one_spike(many, 0, -1, 0.25),
        # Two that are at no end of either, and that most searches reach late.
        one_spike(close, -3, -2, 0.75),
        # Points that agree to eleven digits, and tiny ones of which one comes twice.
        spiked(rng, [0, 16], {4: 1}, shift=FAR, unit=2.0**-12),
        spiked(rng, [0, 0, 16], {8: 1}, unit=2.0**-70),
    ]


def spikes_past_limits(student, name, rng):
    """Calls with more points, or more pairs, than a limit of the code's own would let it see."""
    for n in past_limit(student, name, 11, 100):
        points = rng.uniform(-9, 9, n)
        points[[1, -2]] = -10, 10
        yield one_spike(points, 1, -2, 0.25)
    for pairs in past_limit(student, name, 100, 2000):
        yield one_spike(rng.uniform(-9, 9, int(np.sqrt(2 * pairs)) + 4), -3, -2, 0.75)


def almost_a_violation(rng):
    """One spike lies between two values of t, and the other leaves a gap of -0.93e-9."""
    return spiked(rng, [0, 16], {6: 6, 8: 2 + 8 * 2.0**-33}, bend=1 / 32)


def around_the_tolerance(rng):
    """Calls whose lowest gap is just below -tol, or exactly -tol."""
    tol = int(rng.integers(4, 32)) / 64
    return [
        (*spiked(rng, [16, 0], {8: tol + 1 / 64}), tol),
        (*spiked(rng, [16, 0], {4: tol}), tol),
        spiked(rng, [0, 16], {4: 9 * 2.0**-33}, level=1024),  # 1.05e-9
        (*one_spike(rng.integers(1, 99) + np.array([0.0, 4.0]), 0, 1, 0.5, height=1e-14), 0.0),
    ]


def chord_and_graph(call):
    f, points = call.args[:2]
    xs = np.linspace(points.min(), points.max(), 129)
    lines = {"f": (xs, f(xs))}
    for a, b, t in itertools.islice(violations(*call.args), 1):
        # A spike can be narrower than the steps of xs.
        xs = np.union1d(xs, (1 - t) * a + t * b)
        lines["f"] = (xs, f(xs))
        lines[f"a chord that is below f at t = {t}"] = ([a, b], [f(a), f(b)])
    return curves("The function and its chords", lines, x_label="x", y_label="f(x)")


def expect_violation(returned, f, points, tol=DEFAULT_TOL):
    problem = "You found none, but"
    if returned is not None:
        a, b, t = shaped(returned, (0.0, 0.0, 0.0), what="the violation (a, b, t)")
        if not (a in points and b in points):
            problem = "a and b must be values from points."
        elif t not in FRACTIONS:
            problem = "t must be 0.25, 0.5 or 0.75."
        elif gap(f, a, b, t) < -tol:
            return
        else:
            problem = f"Your gap is {gap(f, a, b, t):.4g}, not below -tol."
    # Searched only now, since a right triple speaks for itself.
    if right := next(violations(f, points, tol), None):
        fail(f"{problem} {right} is a violation: its gap is {gap(f, *right):.4g}.")
    assert returned is None, f"No gap is below -tol = {-tol:g}, so the answer is None."


@check("findViolation", points=2, plot=chord_and_graph)
def test_finds_the_only_violation(student, rng):
    """One violation among many chords"""
    for f, points in [*well_hidden_spikes(rng), *spikes_past_limits(student, "findViolation", rng)]:
        expect_violation(student.findViolation(f, points), f, points)


@check("findViolation")
def test_violation_tolerance(student, rng):
    """Gaps close to -tol, and the points stay unchanged"""
    for arguments in [*around_the_tolerance(rng), almost_a_violation(rng)]:
        expect_violation(keeps_arguments(student.findViolation, *arguments), *arguments)


@check("isConvex", plot=chord_and_graph)
def test_convex_or_not(student, compare, rng):
    """One violation among many chords, or none"""
    cases = [*well_hidden_spikes(rng), almost_a_violation(rng)]
    rng.shuffle(cases)
    for f, points in cases:
        compare.isConvex(f, points)
    for f, points in spikes_past_limits(student, "isConvex", rng):
        compare.isConvex(f, points)


@check("isConvex")
def test_convex_tolerance(compare, rng):
    """Gaps close to -tol, and the points stay unchanged"""
    for arguments in around_the_tolerance(rng):
        keeps_arguments(compare.isConvex, *arguments)


def with_step(estimate, f, x, h):
    """`estimate(f, x, h)`, which must use h. On a cubic its value alone cannot show that."""
    distances = []

    def watched(point):
        value = f(point)
        distances.append(np.max(np.abs(np.subtract(point, x))))
        return value

    returned = estimate(watched, x, h)
    # A distance below 1e-9 is x itself, but for rounding.
    strays = [distance for distance in distances if 1e-9 < distance < h / 500]
    # A scheme may take halves and multiples of h, but not a step of another order.
    if distances and not h / 2.01 < max(distances) < 20 * h:
        strays.append(max(distances))
    if strays:
        fail(
            f"h is {h:.3g}, but f was called {strays[0]:.2g} away from x.",
            hint="A step of yours does not depend on the argument h. Use h, and pass it on.",
        )
    return returned


# With h = 1e-4, a second-order scheme on values below 10 is off by less than 1e-5, mostly from
# rounding. With a large h the schemes agree only on cubics, where all of them are exact.
DEFAULT_STEP_TOLERANCE = 1e-4


@check("secondDerivative")
def test_second_derivative(student, rng):
    """A wave, with the default h"""
    height, rate, x = rng.uniform(1, 2), rng.uniform(1.5, 2), rng.uniform(0.3, 0.6)
    returned = keeps_defaults(
        student.secondDerivative, lambda x: height * np.sin(np.multiply(rate, x)), x
    )
    exact = -height * rate**2 * np.sin(rate * x)
    expect(returned, exact, atol=DEFAULT_STEP_TOLERANCE, what="the second derivative")


@check("secondDerivative")
def test_second_derivative_of_cubic(student, rng):
    """A cubic with a large h, a very flat one with a tiny h, and one far from 0"""
    c, x, h = HUGE * rng.uniform(1, 2, 4), rng.uniform(-3, -1.5), rng.uniform(2.5, 4)
    returned = with_step(student.secondDerivative, lambda x: np.polyval(c, x), x, h)
    expect(returned, 6 * c[0] * x + 2 * c[1], what="the second derivative")
    # At 0, where the values are as small as their differences, rounding loses nothing.
    c, h = 1e-13 * rng.uniform(1, 2, 2), rng.uniform(1e-8, 2e-8)
    returned = with_step(student.secondDerivative, lambda x: (c[0] * x + c[1]) * x**2, 0.0, h)
    expect(returned, 2 * c[1], atol=0, what="the second derivative")
    # Binary fractions, so that x + h is exact even here.
    c, x = int(rng.integers(1, 9)), 8 * FAR + int(rng.integers(1000))
    returned = with_step(
        student.secondDerivative, lambda p: 2**20 + (p - x + c) * (p - x) ** 2, x, 2**-7
    )
    expect(returned, 2.0 * c, rtol=1e-3, what="the second derivative")


@check("numericalHessian")
def test_hessian(student, rng):
    """A wave in one variable and a cone in eleven, with the default h"""
    f, x = wave(rng), rng.uniform(0.5, 2.5, 1)
    exact = np.array([[-f(x)]])
    returned = keeps_defaults(student.numericalHessian, f, x)
    expect(returned, exact, atol=DEFAULT_STEP_TOLERANCE, what="the Hessian")

    for n in [11, *past_limit(student, "numericalHessian", 10, 64)]:
        x = rng.uniform(0.3, 0.6, n)
        exact = (np.eye(n) - np.outer(x, x) / (x @ x)) / np.linalg.norm(x)
        returned = student.numericalHessian(Portable(np.linalg.norm), x)
        expect(returned, exact, atol=DEFAULT_STEP_TOLERANCE, what="the Hessian")


@check("numericalHessian", points=2)
def test_hessian_of_cubic(student, rng):
    """Cubics with a large and a tiny h, a narrow valley far from 0, and x stays unchanged"""
    # Binary fractions: adding h to x in place and taking it off again restores x exactly.
    w, x, h = rng.uniform(0.5, 1.5, 3), rng.integers(8, 32, 3) / 16, rng.integers(40, 64) / 16

    def estimate(*arguments):
        return keeps_arguments(student.numericalHessian, *arguments)

    returned = with_step(estimate, lambda x: float(w @ x) ** 3, x, h)
    expect(returned, 6 * (w @ x) * np.outer(w, w), what="the Hessian")

    c, h = 1e-13 * rng.uniform(1, 2, 2), rng.uniform(1e-8, 2e-8)
    returned = with_step(
        student.numericalHessian, lambda x: (c[0] * x[0] + c[1]) * x[0] ** 2, np.zeros(1), h
    )
    expect(returned, np.array([[2 * c[1]]]), atol=0, what="the Hessian")
    mixed, flat = rng.integers(1, 9, 2)
    H, x = np.array([[2.0**40, mixed], [mixed, flat]]), np.array([8 * FAR, 4 * FAR])
    returned = with_step(student.numericalHessian, lambda p: (p - x) @ H @ (p - x) / 2, x, 2**-7)
    expect(returned, H, rtol=1e-3, atol=0.05, what="the Hessian")


@check("computeHessianMSE")
def test_hessian_of_cost(student, compare, rng):
    """Tall and square matrices, which stay unchanged, and a single row of any values"""
    for n, d in [(20, 3), (3, 2), (2, 0), (MANY_ROWS, 1)]:
        keeps_arguments(compare.computeHessianMSE, regression(rng, n, d)[1])
    compare(atol=0).computeHessianMSE(
        regression(rng, 1, 11)[1] * [1, *np.geomspace(TINY, HUGE, 11)]
    )
    for n, d in large_shapes(student, "computeHessianMSE", features=11):
        compare.computeHessianMSE(regression(rng, n, d)[1])
