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
    return lambda x: height * float(np.sin(x).sum())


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


def spiked(rng, offsets, spikes, *, bend=0.0):
    """`(f, points)`: a line or parabola with narrow spikes, given as `{offset: height}`.

    All numbers are small binary fractions, so each gap is exact however it is computed.
    """
    origin, slope = int(rng.integers(-64, 64)) / 8, int(rng.integers(-8, 9)) / 32

    def f(x):
        u = x - origin
        value = slope * u + bend * (u - 8) ** 2
        for offset, height in spikes.items():
            tent = 1 - 4 * abs(u - offset)
            value = value + height * tent * (tent > 0)
        return value

    return f, origin + np.array(offsets, dtype=float)


def well_hidden_spikes(rng):
    """Calls with one violation among many chords."""
    return [
        # Only the outer pair, at t = 0.75.
        spiked(rng, [0, 5, 16], {12: 3}, bend=1 / 32),
        # Only the last pair, which is listed in falling order.
        spiked(rng, [0, 16, 5], {13.25: 3}, bend=1 / 32),
    ]


def almost_a_violation(rng):
    """One spike lies between two values of t, and the other leaves a gap of -0.93e-9."""
    return spiked(rng, [0, 16], {6: 6, 8: 2 + 8 * 2.0**-33}, bend=1 / 32)


def around_the_tolerance(rng):
    """Calls whose lowest gap is just below -tol, or exactly -tol."""
    tol = int(rng.integers(4, 32)) / 64
    return [
        (*spiked(rng, [16, 0], {8: tol + 1 / 64}), tol),
        (*spiked(rng, [16, 0], {4: tol}), tol),
        spiked(rng, [0, 16], {4: 9 * 2.0**-33}),  # 1.05e-9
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
    """One violation among many chords"""
    for f, points in well_hidden_spikes(rng):
        expect_violation(student.findViolation(f, points), f, points)


@check("findViolation")
def test_violation_tolerance(student, rng):
    """Gaps close to -tol, and the points stay unchanged"""
    for arguments in [*around_the_tolerance(rng), almost_a_violation(rng)]:
        expect_violation(keeps_arguments(student.findViolation, *arguments), *arguments)


@check("isConvex", plot=chord_and_graph)
def test_convex_or_not(compare, rng):
    """One violation among many chords, or none"""
    cases = [*well_hidden_spikes(rng), almost_a_violation(rng)]
    rng.shuffle(cases)
    for f, points in cases:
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
    if tiny := [distance for distance in distances if 1e-9 < distance < h / 500]:
        fail(
            f"h is {h}, but f was called only {tiny[0]:.2g} away from x.",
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
    returned = student.secondDerivative(lambda x: height * np.sin(np.multiply(rate, x)), x)
    exact = -height * rate**2 * np.sin(rate * x)
    expect(returned, exact, atol=DEFAULT_STEP_TOLERANCE, what="the second derivative")


@check("secondDerivative")
def test_second_derivative_of_cubic(student, rng):
    """A cubic, with a large h"""
    c, x, h = rng.uniform(1, 2, 4), rng.uniform(-3, -1.5), rng.uniform(0.2, 0.4)
    returned = with_step(student.secondDerivative, lambda x: np.polyval(c, x), x, h)
    expect(returned, 6 * c[0] * x + 2 * c[1], what="the second derivative")


@check("numericalHessian")
def test_hessian(student, rng):
    """A wave in one variable, with the default h"""
    f, x = wave(rng), rng.uniform(0.5, 2.5, 1)
    exact = np.array([[-f(x)]])
    expect(student.numericalHessian(f, x), exact, atol=DEFAULT_STEP_TOLERANCE, what="the Hessian")


@check("numericalHessian", points=2)
def test_hessian_of_cubic(student, rng):
    """A cubic in three variables with a large h, and x stays unchanged"""
    # Binary fractions: adding h to x in place and taking it off again restores x exactly.
    w, x, h = rng.uniform(0.5, 1.5, 3), rng.integers(8, 32, 3) / 16, rng.integers(3, 8) / 16

    def estimate(*arguments):
        return keeps_arguments(student.numericalHessian, *arguments)

    returned = with_step(estimate, lambda x: float(w @ x) ** 3, x, h)
    expect(returned, 6 * (w @ x) * np.outer(w, w), what="the Hessian")


@check("computeHessianMSE")
def test_hessian_of_cost(compare, rng):
    """Tall and square matrices and a single row, which stay unchanged"""
    for n, d in [(20, 3), (3, 2), (1, 1)]:
        keeps_arguments(compare.computeHessianMSE, regression(rng, n, d)[1])
