"""Chords and finite differences."""

import itertools

import numpy as np
from common.regression import regression

from grader import check, curves, expect, fail, keeps_arguments, shaped

FRACTIONS = (0.25, 0.5, 0.75)
DEFAULT_TOL = 1e-9


def gap(f, a, b, t):
    return (1 - t) * f(a) + t * f(b) - f((1 - t) * a + t * b)


def violations(f, points, tol=DEFAULT_TOL):
    pairs = itertools.permutations(points.tolist(), 2)
    return [(a, b, t) for a, b in pairs for t in FRACTIONS if gap(f, a, b, t) < -tol]


def wave(rng):
    """A function of a number or a vector that is concave while the entries are in (0, 3)."""
    height = rng.uniform(1, 3)
    return lambda x: float(np.sum(height * np.sin(x)))


@check("chordGap")
def test_gap_of_numbers(compare, rng):
    """Numbers, with the chord below and above the graph"""
    a, b = rng.uniform(0.1, 1), rng.uniform(2, 3)
    compare.chordGap(wave(rng), a, b, rng.uniform(0.1, 0.4))
    compare.chordGap(wave(rng), -a, -b, rng.uniform(0.6, 0.9))


@check("chordGap")
def test_gap_of_vectors(compare, rng):
    """Vectors, which stay unchanged"""
    keeps_arguments(compare.chordGap, wave(rng), *rng.normal(size=(2, 3)), rng.uniform(0.1, 0.4))


def spiked(rng, offsets, *, spike, height, bend=0.0):
    """`(f, points)`: a line or parabola with a narrow spike, and points at `offsets` along it.

    All numbers are small binary fractions, so each gap is exact however it is computed.
    """
    origin, slope = rng.integers(-64, 64) / 8, rng.integers(-8, 9) / 32

    def f(x):
        u = np.subtract(x, origin)
        return slope * u + bend * (u - 8) ** 2 + height * np.maximum(0, 1 - 4 * np.abs(u - spike))

    return f, origin + np.array(offsets, dtype=float)


def one_violation_each(rng):
    """Calls in which only one pair of points, at only one t, meets the spike."""
    return [
        # The outer pair, three quarters of the way.
        spiked(rng, [0, 5, 16], spike=12, height=3, bend=1 / 32),
        # The last pair, listed in falling order, a quarter of the way up.
        spiked(rng, [0, 16, 5], spike=7.75, height=3, bend=1 / 32),
    ]


def around_the_tolerance(rng):
    """Calls whose lowest gap is just below -tol, exactly -tol or just above it."""
    tol = rng.integers(4, 32) / 64
    return [
        (*spiked(rng, [0, 16], spike=8, height=tol + 1 / 64), tol),
        (*spiked(rng, [0, 16], spike=4, height=tol), tol),
        spiked(rng, [0, 16], spike=4, height=9 * 2.0**-33),  # 1.05e-9
        spiked(rng, [0, 16], spike=4, height=8 * 2.0**-33),  # 0.93e-9
    ]


def chord_and_graph(call):
    f, points = call.args[:2]
    xs = np.linspace(points.min(), points.max(), 129)
    lines = {"f": (xs, f(xs))}
    for a, b, t in violations(*call.args)[:1]:
        lines[f"a chord that is below f at t = {t}"] = ([a, b], [f(a), f(b)])
    return curves("The function and its chords", lines, x_label="x", y_label="f(x)")


def expect_violation(returned, f, points, tol=DEFAULT_TOL):
    right = violations(f, points, tol)
    if not right:
        assert returned is None, f"No gap is below -tol = {-tol:g}, so the answer is None."
        return
    example = f"{right[0]} is a violation: its gap is {gap(f, *right[0]):.4g}."
    assert returned is not None, f"You found none, but {example}"
    a, b, t = shaped(returned, (0.0, 0.0, 0.0), what="the violation (a, b, t)")
    assert a in points and b in points, f"a and b must be values from points. {example}"
    assert t in FRACTIONS, f"t must be 0.25, 0.5 or 0.75. {example}"
    assert (a, b, t) in right, f"Your gap is {gap(f, a, b, t):.4g}, not below -tol. {example}"


@check("findViolation", points=2, plot=chord_and_graph)
def test_finds_the_only_violation(student, rng):
    """Only one pair and one t break convexity"""
    for f, points in one_violation_each(rng):
        expect_violation(student.findViolation(f, points), f, points)
    # Between the three fractions a spike goes unseen.
    f, points = spiked(rng, [0, 16], spike=6, height=3)
    expect_violation(student.findViolation(f, points), f, points)


@check("findViolation")
def test_violation_tolerance(student, rng):
    """Gaps close to -tol, and the points stay unchanged"""
    for f, points, *tol in around_the_tolerance(rng):
        falling = points[::-1].copy()
        returned = keeps_arguments(student.findViolation, f, falling, *tol)
        expect_violation(returned, f, falling, *tol)


@check("isConvex", plot=chord_and_graph)
def test_convex_or_not(compare, rng):
    """One violation among many chords, or none"""
    for f, points in one_violation_each(rng):
        compare.isConvex(f, points)
    compare.isConvex(*spiked(rng, [0, 16], spike=6, height=3))


@check("isConvex")
def test_convex_tolerance(compare, rng):
    """Gaps close to -tol, and the points stay unchanged"""
    for f, points, *tol in around_the_tolerance(rng):
        keeps_arguments(compare.isConvex, f, points[::-1].copy(), *tol)


def with_step(estimate, f, x, h):
    """`estimate(f, x, h)`, which must use h. On a cubic its value alone cannot show that."""
    distances = []

    def watched(point):
        value = f(point)
        distances.append(np.max(np.abs(np.subtract(point, x))))
        return value

    returned = estimate(watched, x, h)
    if distances and 0 < max(distances) < h / 100:
        fail(
            f"h is {h}, but f was called no further than {max(distances):.2g} from x.",
            hint="Your step does not depend on the argument h. Use h instead of a fixed number.",
        )
    return returned


# With h = 1e-4, a second-order scheme on values below 10 is off by less than 1e-5, mostly from
# rounding. With a large h the schemes agree only on cubics, where all of them are exact.
DEFAULT_STEP_TOLERANCE = 1e-4


@check("secondDerivative")
def test_second_derivative(student, rng):
    """A wave, with the default h"""
    height, rate, x = rng.uniform(1, 2), rng.uniform(1.5, 2), rng.uniform(0.3, 0.6)
    returned = student.secondDerivative(lambda x: height * np.sin(np.multiply(rate, x)), x)
    exact = -height * rate**2 * np.sin(rate * x)
    expect(returned, exact, atol=DEFAULT_STEP_TOLERANCE, what="the second derivative")


@check("secondDerivative")
def test_second_derivative_of_cubic(student, rng):
    """A cubic, with a large h"""
    c, x, h = rng.uniform(1, 2, 4), rng.uniform(-3, -1.5), rng.uniform(0.2, 0.4)
    returned = with_step(student.secondDerivative, lambda x: np.polyval(c, x), x, h)
    expect(returned, 6 * c[0] * x + 2 * c[1], what="the second derivative")


@check("numericalHessian", points=2)
def test_hessian(student, rng):
    """Three variables and one variable, with the default h"""
    for d in (3, 1):
        w, x = rng.uniform(0.5, 1.5, d), rng.uniform(0.2, 0.4, d)
        returned = student.numericalHessian(lambda x, w=w: float(np.sin(w @ x)), x)
        exact = -np.sin(w @ x) * np.outer(w, w)
        expect(returned, exact, atol=DEFAULT_STEP_TOLERANCE, what="the Hessian")


@check("numericalHessian")
def test_hessian_of_cubic(student, rng):
    """A cubic with a large h, and x stays unchanged"""
    # Binary fractions: adding h to x in place and taking it off again restores x exactly.
    w, x, h = rng.uniform(0.5, 1.5, 2), rng.integers(8, 32, 2) / 16, rng.integers(3, 8) / 16

    def estimate(*arguments):
        return keeps_arguments(student.numericalHessian, *arguments)

    returned = with_step(estimate, lambda x: float(w @ x) ** 3, x, h)
    expect(returned, 6 * (w @ x) * np.outer(w, w), what="the Hessian")


@check("computeHessianMSE")
def test_hessian_of_cost(compare, rng):
    """Tall and square matrices and a single row, which stay unchanged"""
    for n, d in [(20, 3), (3, 2), (1, 1)]:
        keeps_arguments(compare.computeHessianMSE, regression(rng, n, d)[1])
