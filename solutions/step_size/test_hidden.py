import numpy as np
from common.long_runs import MOST_COLUMNS, MOST_ROWS, MOST_STEPS, large_shapes, past_limit
from common.regression import HUGE, MANY_FEATURES, MANY_ROWS, TINY, regression
from course_data import rents
from linear_model import cost
from numpy import inf, nan
from step_problems import (
    bumpy_search,
    dependent_columns,
    descent_problem,
    escape_to_infinity,
    exact_search_problem,
    halving_steps,
    huge_but_finite,
    long_descent,
    long_search,
    lopsided_signs,
    nearly_round_bowl,
    raised_search,
    scaled_regression,
    search_problem,
    shallow_search,
    singular_square,
    slow_escape,
    step_out_of_the_domain,
    timestamps,
    wide_search,
    with_an_outlier,
    with_constant_columns,
)

from grader import Portable, check, choice, expect, fail, keeps_arguments, keeps_defaults, shaped


@check("oneParameterIterate", points=2)
def test_iterate_step_sizes(compare, rng):
    """Step sizes that overshoot, diverge, arrive at once, bounce or stand still"""
    for alpha, k in [(rng.uniform(1.5, 1.9), 5), (rng.uniform(3, 4), 50), (1.0, 2)]:
        compare.oneParameterIterate(rng.normal(5, 2, 7), alpha, k)
    for alpha, k in [(1.0, 0), (2.0, 3), (2.0, 4), (0.0, 3)]:
        compare.oneParameterIterate(rng.normal(5, 2, 3), alpha, k)


@check("oneParameterIterate")
def test_iterate_first_steps(compare, rng):
    """No step, one step on many data points, and many steps on a single tiny one"""
    compare.oneParameterIterate(rng.normal(5, 2, 4), rng.uniform(0.1, 0.4), 0)
    compare.oneParameterIterate(rng.normal(-5, 1, MANY_ROWS), rng.uniform(0.1, 0.4), 1)
    compare(atol=0).oneParameterIterate(TINY * rng.uniform(1, 2, 1), rng.uniform(1e-4, 2e-4), 520)


@check("oneParameterIterate")
def test_iterate_keeps_arguments(student, compare, rng):
    """Many small steps, and y stays unchanged"""
    keeps_arguments(compare.oneParameterIterate, rng.normal(5, 2, 9), rng.uniform(0.01, 0.1), 25)
    for k in past_limit(student, "oneParameterIterate", 519, MOST_STEPS):
        compare.oneParameterIterate(rng.normal(5, 1, 2), 1e-4, k)
    for n in past_limit(student, "oneParameterIterate", MANY_ROWS - 1, MOST_ROWS):
        compare.oneParameterIterate(rng.normal(5, 2, n), 0.3, 1)


@check("maxStepSize", points=2)
def test_limit_scales(compare, rng):
    """One feature, on a large, a small and a huge scale"""
    compare(rtol=1e-6).maxStepSize(scaled_regression(rng, [10])[1])
    compare(rtol=1e-6).maxStepSize(scaled_regression(rng, [0.2])[1])
    compare(rtol=1e-6, atol=0).maxStepSize(scaled_regression(rng, [HUGE])[1])


@check("maxStepSize")
def test_limit_shapes(compare, rng):
    """A square tX, a single row, a repeated feature or none, many columns and many rows"""
    # At most one eigenvalue is 0: with more, eigvals may round them to complex numbers.
    tX = scaled_regression(rng, [1, 2, 3])[1]
    for part in (tX[:4], tX[:1, :2], tX[:, [0, 2, 2]], tX[:, :1], nearly_round_bowl(rng)):
        compare(rtol=1e-6).maxStepSize(part)
    compare(rtol=1e-6).maxStepSize(lopsided_signs(rng))
    compare(rtol=1e-6).maxStepSize(regression(rng, n=MANY_ROWS, d=1)[1])


@check("maxStepSize")
def test_limit_keeps_arguments(student, compare, rng):
    """Three features, and tX stays unchanged"""
    keeps_arguments(compare(rtol=1e-6).maxStepSize, scaled_regression(rng, [1, 3, 2])[1])
    for n, d in large_shapes(student, "maxStepSize", features=12):
        # Features that are not centred leave a wide gap below the largest eigenvalue.
        tX = np.column_stack([np.ones(n), rng.normal(3, 1, (n, d))])
        compare(rtol=1e-6).maxStepSize(tX)


@check("normalizeFeatures", points=2)
def test_normalize_shapes(compare, rng):
    """A square X, many features, and many rows of one feature"""
    compare.normalizeFeatures(rng.normal(-1, 2, (4, 4)))
    compare.normalizeFeatures(rng.normal(0, 2, (8, MANY_FEATURES)))
    compare.normalizeFeatures(with_an_outlier(rng))


@check("normalizeFeatures", points=2)
def test_normalize_constant_columns(compare, rng):
    """Constant columns among others, and a single row"""
    compare.normalizeFeatures(with_constant_columns(rng))
    compare.normalizeFeatures(rng.integers(-9, 10, (1, 3)).astype(float))


@check("normalizeFeatures")
def test_normalize_keeps_arguments(student, compare, rng):
    """Features on very different scales or far from 0, and X stays unchanged"""
    keeps_arguments(compare.normalizeFeatures, rng.normal(1, 1, (9, 3)) * [5e-11, 1, HUGE])
    # Near enough for mean(x**2) - mean**2 to keep the digits that are compared.
    compare(rtol=1e-3, atol=1e-3).normalizeFeatures(timestamps(rng, 3e5))
    for shape in large_shapes(student, "normalizeFeatures", features=MANY_FEATURES - 1):
        compare.normalizeFeatures(rng.normal(3, 2, shape))


@check("backtrackingLineSearch")
def test_search_defaults(compare, rng):
    """The defaults, where the first step just passes and where it just fails"""
    compare.backtrackingLineSearch(*search_problem(rng, 2 * (1 - 1.05e-4)))
    compare.backtrackingLineSearch(*search_problem(rng, 2 * (1 - 0.95e-4)))


@check("backtrackingLineSearch", points=2)
def test_search_options(compare, rng):
    """Other values of alpha, shrink and c, and a long search"""
    compare.backtrackingLineSearch(*search_problem(rng, 1.5), rng.uniform(2, 3), 0.7, 0.6)
    compare.backtrackingLineSearch(*search_problem(rng, 3.0), rng.uniform(0.1, 0.2), 0.3, 0.4)
    compare.backtrackingLineSearch(*search_problem(rng, 1.0), rng.uniform(0.081, 0.085), 0.96, 0.96)
    compare(atol=0).backtrackingLineSearch(*long_search(rng))


@check("backtrackingLineSearch")
def test_search_extremes(compare, rng):
    """Equality, a bumpy function, tiny and huge values, and a gradient of 0"""
    compare.backtrackingLineSearch(*exact_search_problem(rng), 1.0, 0.5, 0.5)
    compare.backtrackingLineSearch(*bumpy_search(rng))
    compare.backtrackingLineSearch(*shallow_search(rng))
    compare.backtrackingLineSearch(*raised_search(rng))
    compare.backtrackingLineSearch(Portable(np.linalg.norm), *np.zeros((2, 2)), rng.uniform(2, 3))


@check("backtrackingLineSearch")
def test_search_keeps_arguments(student, compare, rng):
    """A few shrinks, and the arguments stay unchanged"""
    keeps_arguments(compare.backtrackingLineSearch, *search_problem(rng, rng.uniform(4.5, 7.5)))
    for size in past_limit(student, "backtrackingLineSearch", MANY_FEATURES, MOST_COLUMNS):
        compare.backtrackingLineSearch(*wide_search(rng, size))


@check("minimize")
def test_minimize_defaults(compare, rng):
    """The default learning rate, threshold and maxIters"""
    keeps_defaults(compare.minimize, *descent_problem(rng, curvature=5.0, distance=2.8e-4))


@check("minimize", points=2)
def test_minimize_runs_out(compare, rng):
    """maxIters ends a slow run, a diverging one, a bouncing one and one with threshold 0"""
    compare.minimize(*descent_problem(rng, curvature=1.0, distance=3), 0.1, 1e-3, 4)
    compare.minimize(*descent_problem(rng, curvature=1.0, distance=3), 2e17, 1e-3, 7)
    compare.minimize(*halving_steps(rng)[:2], 1.0, 1e-3, 5)
    compare.minimize(*descent_problem(rng, curvature=1.0, distance=0), 0.5, 0.0, 1)


@check("minimize")
def test_minimize_last_step(compare, rng):
    """The last allowed step is below the threshold or exactly as long, and a run of many steps"""
    compare.minimize(*halving_steps(rng), 1.0, 4)
    compare.minimize(*halving_steps(rng), 1.0, 3)
    compare(atol=0).minimize(*long_descent(rng))


def expect_flag(result, converged):
    assert isinstance(result, tuple | list) and len(result) == 2, "Return a pair: (x, converged)."
    expect(result[1], converged, what="converged")


@check("minimize")
def test_minimize_not_finite(student, compare, rng):
    """Tells a point that is NaN or infinite from one that has arrived, however far out"""
    expect_flag(student.minimize(*step_out_of_the_domain(rng), 10.0, 1e-3, 5), False)
    expect_flag(student.minimize(*escape_to_infinity(rng), 1.0, 1e-3, 5), False)
    compare.minimize(*descent_problem(rng, curvature=1.0, distance=0), 0.5, 1e-3, 5)
    expect_flag(student.minimize(*huge_but_finite(rng), 0.2, 5), True)


@check("minimize")
def test_minimize_keeps_arguments(student, compare, rng):
    """Twelve dimensions or a long run, and x and what gradient returns stay unchanged"""
    problem = descent_problem(rng, curvature=1.0, distance=rng.uniform(2, 3), size=12)
    keeps_arguments(compare.minimize, *problem, 0.3, 0.05, 50)
    # The first gradient returns its own argument, and the second an array that it keeps.
    for gradient in (Portable(np.asarray), Portable(np.real_if_close, rng.uniform(1, 2, 2))):
        compare.minimize(gradient, rng.uniform(1, 2, 2), 0.25, 1e-5, 3)
    for steps in past_limit(student, "minimize", 6, MOST_STEPS):
        compare.minimize(*slow_escape(rng), steps)
    for size in past_limit(student, "minimize", 11, MOST_COLUMNS):
        # Only with all its entries is the step longer than the threshold.
        gradient, x, rate, _ = slow_escape(rng, size)
        compare.minimize(gradient, x, rate, 2.001 * np.linalg.norm(x) - 1e-6, 1)


def costs(rng, *shape):
    """These costs, all raised by one whole number, which keeps ties and binary fractions exact."""
    return np.array(shape, dtype=float) + rng.integers(10, 1000)


def long_curves(n):
    """A NaN far from both ends, a rise that only the first cost shows, and a late arrival."""
    fall = np.linspace(9, 5, n)
    return [(*fall, nan, *fall), (4, *fall), (*fall, 5)]


@check("assessConvergence", points=2)
def test_verdict_shapes(compare, rng):
    """Curves that fall, rise, pause or jump on the way, at any height"""
    for shape in [(5, 3), (3, 5), (5, 5), (5, 1, 3), (5, 7, 5), (5, 9, 2, 2), (5, 4, 4, 3)]:
        compare.assessConvergence(costs(rng, *shape))
    compare.assessConvergence(costs(rng, 5, 9, 7, 7))
    for shape in [(1e200, 1e250, 1e150, 1e150), (-1, -2, -2), (1, 0.5, 0), (1e-14, 2e-14)]:
        compare.assessConvergence(np.array(shape) * rng.uniform(1, 2))


@check("assessConvergence")
def test_verdict_not_finite(compare, rng):
    """Short and long curves, with and without infinity or NaN"""
    for shape in [(5, 3, nan), (5, nan, 2, 2), (inf, 3, 2), (5, 3, -inf), (5, 2, 2), (5, 3, 2)]:
        compare.assessConvergence(costs(rng, *shape))
    for shape in long_curves(MANY_ROWS):
        compare.assessConvergence(costs(rng, *shape))


@check("assessConvergence")
def test_verdict_tolerance(compare, rng):
    """Differences close to the default tol and to a given one"""
    for shape in [(5, 0.95e-6, 0), (5, 1.05e-6, 0), (5, 0, 0.95e-6), (0, 0.5e-6)]:
        compare.assessConvergence(costs(rng, *shape))
    for difference, tol in [(0.125, 0.25), (0.25, 0.25), (1e-7, 1e-8), (0, 0.0)]:
        compare.assessConvergence(costs(rng, 5, difference, 0), tol)


@check("assessConvergence")
def test_verdict_keeps_arguments(student, compare, rng):
    """One curve for each verdict, and the costs stay unchanged"""
    for shape in [(9, 6, 4, 3), (9, 4, 3, 3), (3, 4, 6, 9)]:
        keeps_arguments(compare.assessConvergence, costs(rng, *shape))
    for n in past_limit(student, "assessConvergence", MANY_ROWS - 1, MOST_ROWS):
        for shape in long_curves(n):
            compare.assessConvergence(costs(rng, *shape))


def expect_lowest_cost(student, reference, y, tX):
    best = reference.leastSquares(y, tX)
    beta = shaped(student.leastSquares(y, tX), best, what="beta")
    expect(cost(y, tX, beta), cost(y, tX, best), what="the cost of your beta")


@check("leastSquares", points=2)
def test_least_squares_scales(compare, rng):
    """One feature, features on very different scales, and many rows with none"""
    compare(rtol=1e-5, atol=1e-6).leastSquares(*scaled_regression(rng, [1]))
    compare(rtol=1e-5, atol=1e-6).leastSquares(*scaled_regression(rng, [0.01, 10]))
    compare(rtol=1e-5, atol=1e-6).leastSquares(*scaled_regression(rng, [3e-4]))
    y, tX, _ = regression(rng, n=MANY_ROWS, d=0)
    compare(rtol=1e-5, atol=1e-15).leastSquares(TINY * y, tX)


@check("leastSquares")
def test_least_squares_dependent(student, reference, rng):
    """Dependent columns, in a tall and in a square tX: any beta of lowest cost is right"""
    expect_lowest_cost(student, reference, *dependent_columns(rng))
    expect_lowest_cost(student, reference, *singular_square(rng))


@check("leastSquares")
def test_least_squares_few_rows(student, reference, rng):
    """As many rows as columns, a single row, and two rows of many columns"""
    tX = np.vander(rng.permutation([-1.0, 1.0, 2.0]), increasing=True)
    expect_lowest_cost(student, reference, rng.normal(1, 3, 3), tX)
    expect_lowest_cost(student, reference, rng.normal(5, 1, 1), np.array([[1.0, 2.0]]))
    wide = np.column_stack([np.ones(2), np.zeros((2, MANY_FEATURES)), [1.0, 3.0]])
    expect_lowest_cost(student, reference, rng.normal([2, 9]), wide)


@check("leastSquares")
def test_least_squares_keeps_arguments(student, compare, rng):
    """Eleven features, and the arguments stay unchanged"""
    keeps_arguments(compare(rtol=1e-5, atol=1e-6).leastSquares, *regression(rng, n=24, d=11)[:2])
    for n, d in large_shapes(student, "leastSquares"):
        # Enough rows for the answer to be unique, and well conditioned.
        compare(rtol=1e-5, atol=1e-6).leastSquares(*regression(rng, max(n, 2 * d), d)[:2])


@np.errstate(all="ignore")
def cost_after_500_steps(alpha):
    y, _, tX = rents()
    H = tX.T @ tX / len(y)
    best = np.linalg.solve(H, tX.T @ y / len(y))
    return cost(y, tX, best - np.linalg.matrix_power(np.eye(2) - alpha * H, 500) @ best)


@check("tunedStepSize", points=2)
def test_tuned(student):
    """Reaches a cost of 0.03 within 500 steps"""
    reached = cost_after_500_steps(shaped(student.tunedStepSize, 0.0, what="tunedStepSize"))
    if not reached <= 0.03:
        fail(f"After 500 steps the cost is {reached:.4g}. It should be 0.03 or less.")


@check("questions")
def test_convergent_step_sizes(student, reference):
    """convergentStepSizes"""
    choice(
        student.convergentStepSizes,
        reference.convergentStepSizes,
        a="These all converge, but a step may overshoot and still end closer than it began.",
        b="Work out the factor 1 - alpha at the end of your range. Does the distance shrink?",
        d="Try alpha = 3: by what factor does each step change the distance?",
    )


@check("questions")
def test_overshooting(student, reference):
    """overshooting"""
    choice(
        student.overshooting,
        reference.overshooting,
        b="That needs a positive factor 1 - alpha. Work out its sign.",
        c="That needs a factor 1 - alpha of exactly -1.",
        d="That needs a factor 1 - alpha whose absolute value is above 1.",
    )


@check("questions")
def test_normalization_changes(student, reference):
    """normalizationChanges"""
    choice(
        student.normalizationChanges,
        reference.normalizationChanges,
        a="The parameters can undo any shift and scaling, so the same fits remain possible.",
        b="The best parameters change, but in just the way that makes up for the new features.",
        c="The matrix keeps its size, and so does the work of multiplying by it.",
    )


@check("questions")
def test_change_of_units(student, reference):
    """changeOfUnits"""
    choice(
        student.changeOfUnits,
        reference.changeOfUnits,
        a="Look at how often tX appears in H.",
        c="The limit comes from H, which is made of the features' values.",
        d="Larger values make the bowl steeper in that direction, not flatter.",
    )
