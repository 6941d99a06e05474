import numpy as np
from common.long_runs import MOST_ROWS, MOST_STEPS, large_shapes, past_limit
from common.regression import (
    HUGE,
    MANY_FEATURES,
    MANY_ROWS,
    TINY,
    far_from_zero,
    regression,
    scaled,
    uneven_row,
)
from descent_problems import (
    close_grid,
    distant_grids,
    flat_grid,
    grid_problem,
    halving_gradient,
    long_way_down,
    perfect_fit,
    slow_rise,
    start_with_slope,
    tied_grids,
    valley_with_dents,
)

from grader import check, choice, curves, expect, fail, keeps_arguments, shaped


def cost_curve(call):
    both = {"yours": call.returned[1], "expected": call.expected[1]}
    return curves("The entries of costs", both, x_label="index", y_label="cost")


@check("addIntercept")
def test_intercept_one_feature(compare, rng):
    """One feature"""
    compare.addIntercept(rng.standard_normal((6, 1)))


@check("addIntercept")
def test_intercept_shapes(compare, rng):
    """A square X, a single row of any values, a feature of ones, and many rows of no feature"""
    compare.addIntercept(rng.standard_normal((4, 4)))
    sizes = np.geomspace(TINY**2, HUGE**2, MANY_FEATURES)
    compare(rtol=1e-12, atol=0).addIntercept(sizes * rng.normal(size=(1, MANY_FEATURES)))
    compare.addIntercept(regression(rng, n=5, d=1)[1])
    compare.addIntercept(np.empty((rng.integers(130, 140), 0)))


@check("addIntercept")
def test_intercept_keeps_arguments(student, compare, rng):
    """Three features, and X stays unchanged"""
    keeps_arguments(compare.addIntercept, rng.standard_normal((5, 3)))
    for shape in large_shapes(student, "addIntercept", rows=129, features=MANY_FEATURES - 1):
        compare.addIntercept(rng.standard_normal(shape))


@check("computeCost")
def test_cost_one_feature(compare, rng):
    """One feature, far from the best line"""
    y, tX, beta = regression(rng, n=12, d=1)
    compare.computeCost(y, tX, HUGE * beta)


@check("computeCost", points=2)
def test_cost_shapes(compare, rng):
    """A square tX, one data point with a tiny residual, and many that lie far from 0"""
    compare.computeCost(*regression(rng, n=5, d=4))
    compare(atol=1e-27).computeCost(*scaled(regression(rng, n=1, d=MANY_FEATURES), TINY))
    compare(atol=1e-6).computeCost(*far_from_zero(regression(rng, n=MANY_ROWS, d=0)))


@check("computeCost")
def test_cost_keeps_arguments(student, compare, rng):
    """Three features, and the arguments stay unchanged"""
    keeps_arguments(compare.computeCost, *regression(rng, n=9, d=3))
    for n, d in large_shapes(student, "computeCost"):
        compare.computeCost(*regression(rng, n, d))


@check("computeMAE")
def test_mae_one_feature(compare, rng):
    """One feature, far from the best line"""
    y, tX, beta = regression(rng, n=20, d=1)
    compare.computeMAE(y, tX, HUGE * beta)


@check("computeMAE")
def test_mae_shapes(compare, rng):
    """A square tX, one data point with a tiny residual, and many that lie far from 0"""
    compare.computeMAE(*regression(rng, n=5, d=4))
    compare(atol=1e-18).computeMAE(*scaled(regression(rng, n=1, d=MANY_FEATURES), TINY))
    compare(atol=1e-6).computeMAE(*far_from_zero(regression(rng, n=MANY_ROWS, d=0)))


@check("computeMAE")
def test_mae_keeps_arguments(student, compare, rng):
    """Three features, and the arguments stay unchanged"""
    keeps_arguments(compare.computeMAE, *regression(rng, n=13, d=3))
    for n, d in large_shapes(student, "computeMAE"):
        compare.computeMAE(*regression(rng, n, d))


@check("gridSearch", points=2)
def test_grid_two_parameters(compare, rng):
    """Two parameters, with grids of equal and of different lengths"""
    compare.gridSearch(*valley_with_dents(rng))
    compare.gridSearch(*grid_problem(rng, sizes=(3, 5)))


@check("gridSearch")
def test_grid_one_parameter(compare, rng):
    """One parameter: a single point, tiny, nearly equal costs, and close values far from 0"""
    compare.gridSearch(*grid_problem(rng, sizes=(1,), n=130))
    compare(atol=0).gridSearch(*flat_grid(rng, 14, 1e-5))
    compare(rtol=1e-12, atol=1e-4).gridSearch(*close_grid(rng))


@check("gridSearch")
def test_grid_keeps_arguments(compare, rng):
    """Three parameters, and the arguments stay unchanged"""
    keeps_arguments(compare.gridSearch, *grid_problem(rng, sizes=(3, 4, 3)))


@check("gridSearch")
def test_grid_edges(compare, rng):
    """Very large costs, with the lowest on the grid's edge"""
    compare.gridSearch(*distant_grids(rng, side=1))
    compare.gridSearch(*distant_grids(rng, side=-1))


@check("gridSearch")
def test_grid_tie(student, reference, compare, rng):
    """Two points tie, and either is right; every point of a long grid counts"""
    problem, best = tied_grids(rng)
    beta, cost = shaped(student.gridSearch(*problem), (np.zeros(2), 0.0))
    expect(beta, min(best, key=lambda point: np.abs(point - beta).max()), what="beta")
    expect(cost, reference.gridSearch(*problem)[1], what="the cost")
    for size in past_limit(student, "gridSearch", 12, MOST_STEPS):
        y, tX, [grid] = flat_grid(rng, size, 0.1)
        compare(atol=0).gridSearch(y, tX, [grid])
        compare(atol=0).gridSearch(y, tX, [grid[::-1].copy()])
    for n in past_limit(student, "gridSearch", 129, MOST_ROWS):
        compare.gridSearch(*grid_problem(rng, sizes=(2,), n=n))


@check("computeGradient")
def test_gradient_one_feature(compare, rng):
    """One feature, far from the best line"""
    y, tX, beta = regression(rng, n=12, d=1)
    compare.computeGradient(y, tX, HUGE * beta)


@check("computeGradient", points=2)
def test_gradient_shapes(compare, rng):
    """A square tX, one data point with a tiny residual, and many that lie far from 0"""
    compare.computeGradient(*regression(rng, n=5, d=4))
    compare(atol=1e-14).computeGradient(*scaled(regression(rng, n=1, d=MANY_FEATURES), TINY))
    compare(atol=1e-6).computeGradient(*far_from_zero(regression(rng, n=MANY_ROWS, d=0)))
    compare(rtol=1e-3, atol=0).computeGradient(*uneven_row(rng))


@check("computeGradient")
def test_gradient_keeps_arguments(student, compare, rng):
    """Three features, and the arguments stay unchanged"""
    keeps_arguments(compare.computeGradient, *regression(rng, n=9, d=3))
    for n, d in large_shapes(student, "computeGradient"):
        compare.computeGradient(*regression(rng, n, d))


@check("gradientDescent", points=2)
def test_descent_final_point(student, reference, rng):
    """The point after a few steps, whatever the costs"""
    problem = *regression(rng, n=10, d=1), rng.uniform(0.2, 0.3), 4, 1e-12
    result = student.gradientDescent(*problem)
    assert isinstance(result, tuple | list) and len(result) == 2, "Return a pair: (beta, costs)."
    expect(result[0], reference.gradientDescent(*problem)[0], what="beta")


def expect_every_step(student, reference, *problem):
    returned, right = student.gradientDescent(*problem), reference.gradientDescent(*problem)
    match returned:
        case (_, costs) if np.ndim(costs) == 1 and len(costs) < len(right[1]):
            fail(
                f"costs has {len(costs)} entries, not {len(right[1])}.",
                hint="A long descent of yours is cut short, though maxIters allows more and the "
                "gradient is not small. Drop any limit or stop of your own.",
            )
    expect(returned, right)


@check("gradientDescent", plot=cost_curve)
def test_descent_keeps_arguments(student, reference, compare, rng):
    """Eleven features or a long run, and the arguments stay unchanged"""
    keeps_arguments(compare.gradientDescent, *regression(rng, n=9, d=11), rng.uniform(0.1, 0.2), 3)
    for steps in past_limit(student, "gradientDescent", 4, MOST_STEPS):
        expect_every_step(student, reference, *slow_rise(rng), steps)
    for n, d in large_shapes(student, "gradientDescent", rows=102, features=11):
        compare.gradientDescent(*regression(rng, n, d), 0.01, 2)


@check("gradientDescent", plot=cost_curve)
def test_descent_integer_start(compare, rng):
    """A start that is an array of integers"""
    y, tX, _ = regression(rng, n=103, d=1)
    compare.gradientDescent(y, tX, rng.integers(2, 9, 2), rng.uniform(0.2, 0.3), 2)


@check("gradientDescent", plot=cost_curve)
def test_descent_default_tol(compare, rng):
    """Stops by the default tol, after one step if the start is flat already"""
    compare.gradientDescent(*start_with_slope(rng, 1.25e-5), 0.05, 30)
    compare.gradientDescent(*start_with_slope(rng, 0.95e-5), 0.5, 30)


@check("gradientDescent", plot=cost_curve)
def test_descent_given_tol(compare, rng):
    """Stops by a given tol, and only when g @ g is strictly below it"""
    compare.gradientDescent(*start_with_slope(rng, 1e-7), 0.5, 30, 1e-8)
    compare.gradientDescent(*halving_gradient(rng), 0.5, 30, 4.0)


@check("gradientDescent", plot=cost_curve)
def test_descent_diverges(compare, rng):
    """Takes exactly maxIters steps when the step size is too large or too small, or tol is 0"""
    compare.gradientDescent(*start_with_slope(rng, 1.0), rng.uniform(3e13, 4e13), 5)
    compare.gradientDescent(*perfect_fit(rng), 1.0, 4, 0.0)
    compare(rtol=1e-5).gradientDescent(*long_way_down(rng), 0.01, 13)


@check("questions")
def test_dot_product_cost(student, reference):
    """dotProductCost"""
    choice(
        student.dotProductCost,
        reference.dotProductCost,
        a="It is one call in numpy, but count the multiplications inside that call.",
        b="That would leave most entries unread, and each of them can change the result.",
        d="An entry meets only the entry at the same position, not every other one.",
    )


@check("questions")
def test_matrix_product_cost(student, reference):
    """matrixProductCost"""
    choice(
        student.matrixProductCost,
        reference.matrixProductCost,
        b="That counts the entries of the result. What does each of them take?",
        c="That is the work of reading both matrices once, but each entry is used many times.",
        d="That pairs every entry of one matrix with every entry of the other. Fewer pairs meet.",
    )


@check("questions")
def test_gradient_cost(student, reference):
    """gradientCost"""
    choice(
        student.gradientCost,
        reference.gradientCost,
        a="That is too little even to read all of tX.",
        b="The formula never pairs one data point with another.",
        c="The residuals are computed once, not once per parameter, and tX.T @ tX is not needed.",
    )


@check("questions")
def test_grid_search_cost(student, reference):
    """gridSearchCost"""
    choice(
        student.gridSearchCost,
        reference.gridSearchCost,
        a="That would do for one parameter at a time. Grid search tries every combination.",
        c="Count the points for 2 parameters with 10 values each, and compare.",
        d="Evaluating the cost at a point is not free: it goes through the data.",
    )


@check("questions")
def test_gradient_descent_cost(student, reference):
    """gradientDescentCost"""
    choice(
        student.gradientDescentCost,
        reference.gradientDescentCost,
        a="The gradient changes as beta moves, so one gradient does not serve all iterations.",
        b="Each step moves all parameters at once; no combinations are tried.",
        c="That pays for the updates of beta, but not for finding their direction.",
    )


@check("questions")
def test_grid_search_weakness(student, reference):
    """gridSearchWeakness"""
    choice(
        student.gridSearchWeakness,
        reference.gridSearchWeakness,
        a="Grid search only evaluates the cost. It works as well on the MAE, which has kinks.",
        c="It visits every point of the grid, whatever it has seen before.",
        d="It takes no steps that could grow: it always ends, at one of the grid's points.",
    )
