from itertools import product

import numpy as np
from gradient_descent import computeCost, computeGradient, computeMAE, gradientDescent, gridSearch

from grader import mistake


@mistake(of="addIntercept")
def ones_last(X):
    """Your ones are in the last column. They belong in the first, where beta[0] meets them."""
    return np.column_stack([X, np.ones(len(X))])


@mistake(of="addIntercept")
def row_of_ones(X):
    """You add a row of ones. Add a column: every data point needs its own 1."""
    return np.vstack([np.ones(X.shape[1]), X])


@mistake(of="addIntercept")
def column_of_zeros(X):
    """Your new column holds zeros, which cancel the intercept. Fill it with ones."""
    return np.column_stack([np.zeros(len(X)), X])


@mistake(of="addIntercept")
def first_feature_only(X):
    """You keep only the first feature. X can have any number of columns: keep them all."""
    return np.column_stack([np.ones(len(X)), X[:, 0]])


@mistake(of="addIntercept")
def overwrites_first_feature(X):
    """Your ones replace the first feature. Put them in front of it, in a new column."""
    return np.column_stack([np.ones(len(X)), X[:, 1:]])


@mistake(of="computeCost")
def divides_by_n(y, tX, beta):
    """Your cost is twice the expected one: divide by 2N, not N."""
    return np.mean((y - tX @ beta) ** 2)


@mistake(of="computeCost")
def halves_the_sum(y, tX, beta):
    """Your cost is N times the expected one: divide by 2N, not just by 2."""
    return np.sum((y - tX @ beta) ** 2) / 2


@mistake(of="computeCost")
def sums_the_squares(y, tX, beta):
    """You return the plain sum of the squared residuals. Divide it by 2N."""
    return np.sum((y - tX @ beta) ** 2)


@mistake(of="computeCost")
def multiplies_by_n(y, tX, beta):
    """Your cost is N² times the expected one.

    A likely cause is `/ 2 * N`, which Python reads as `(/ 2) * N`. Write `/ (2 * N)`.
    """
    return np.sum((y - tX @ beta) ** 2) / 2 * len(y)


@mistake(of="computeCost")
def mae_as_cost(y, tX, beta):
    """You return the mean absolute error. The cost squares the residuals and divides by 2N."""
    return np.mean(np.abs(y - tX @ beta))


@mistake(of="computeCost")
def cost_broadcasts(y, tX, beta):
    """Your cost comes from N x N residuals, not N.

    That happens when a column (N, 1) meets a flat vector (N,). Keep y and tX @ beta flat.
    """
    return np.mean((y - (tX @ beta)[:, None]) ** 2) / 2


@mistake(of="computeCost")
def cost_sums_a_broadcast(y, tX, beta):
    """You sum N x N residuals: a column (N, 1) met a flat vector (N,). Keep both flat."""
    return np.sum((y - (tX @ beta)[:, None]) ** 2) / (2 * len(y))


@mistake(of="computeCost")
def cost_of_two_parameters(y, tX, beta):
    """You use only beta[0] and beta[1]. There can be any number of parameters: use tX @ beta."""
    return np.mean((y - beta[0] - beta[1] * tX[:, 1]) ** 2) / 2


@mistake(of="computeCost")
def cost_with_the_examples_n(y, tX, beta):
    """You divide by 6 whatever the data, as in the example. Take N from the argument y."""
    return np.sum((y - tX @ beta) ** 2) / 6


@mistake(of="computeMAE")
def halves_the_mae(y, tX, beta):
    """Your MAE is half the expected one. Unlike the cost, it has no half: divide by N."""
    return np.mean(np.abs(y - tX @ beta)) / 2


@mistake(of="computeMAE")
def cost_as_mae(y, tX, beta):
    """You return the squared cost. The MAE is the mean of the residuals' absolute values."""
    return np.mean((y - tX @ beta) ** 2) / 2


@mistake(of="computeMAE")
def mean_square_as_mae(y, tX, beta):
    """You square the residuals. The MAE takes their absolute values."""
    return np.mean((y - tX @ beta) ** 2)


@mistake(of="computeMAE")
def sums_the_errors(y, tX, beta):
    """You return the sum of the absolute errors. Divide it by N."""
    return np.sum(np.abs(y - tX @ beta))


@mistake(of="computeMAE")
def signed_errors(y, tX, beta):
    """You average the residuals with their signs, so they cancel. Take absolute values first."""
    return np.mean(y - tX @ beta)


@mistake(of="computeMAE")
def absolute_of_the_mean(y, tX, beta):
    """You take the absolute value after averaging, when errors have cancelled. Take it before."""
    return abs(np.mean(y - tX @ beta))


@mistake(of="computeMAE")
def mae_broadcasts(y, tX, beta):
    """You average N x N residuals: a column (N, 1) met a flat vector (N,). Keep both flat."""
    return np.mean(np.abs(y - (tX @ beta)[:, None]))


@mistake(of="computeMAE")
def root_mean_square(y, tX, beta):
    """You return the root of the mean square. The MAE is the mean of the absolute residuals."""
    return np.sqrt(np.mean((y - tX @ beta) ** 2))


@mistake(of="computeMAE")
def length_of_the_residuals(y, tX, beta):
    """You divide the residuals' Euclidean length by N. Sum their absolute values instead."""
    return np.linalg.norm(y - tX @ beta) / len(y)


def search(y, tX, points, cost=computeCost, pick=min):
    best = pick(map(np.array, points), key=lambda beta: cost(y, tX, beta))
    return best, cost(y, tX, best)


@mistake(of="gridSearch")
def searches_by_mae(y, tX, grids):
    """You search for the lowest MAE. Grid search should use computeCost."""
    return search(y, tX, product(*grids), cost=computeMAE)


@mistake(of="gridSearch")
def keeps_the_highest(y, tX, grids):
    """You return the point of highest cost, not lowest. Check which way you compare."""
    return search(y, tX, product(*grids), pick=max)


@mistake(of="gridSearch")
def walks_the_diagonal(y, tX, grids):
    """You pair the grids' values by position, as zip does. Try every combination of them."""
    return search(y, tX, zip(*grids, strict=False))


@mistake(of="gridSearch")
def two_loops(y, tX, grids):
    """Your search handles exactly two parameters. `grids` can hold one, two or three arrays."""
    return search(y, tX, product(grids[0], grids[1]))


@mistake(of="gridSearch")
def skips_the_last_value(y, tX, grids):
    """You never try the last value of a grid. Look at where your loops end."""
    return gridSearch(y, tX, [grid[:-1] for grid in grids])


@mistake(of="gridSearch")
def cost_before_beta(y, tX, grids):
    """You return (cost, beta). The order is (beta, cost)."""
    return gridSearch(y, tX, grids)[::-1]


@mistake(of="gridSearch")
def returns_the_last_point(y, tX, grids):
    """Your cost is right, but beta is the last point that you tried.

    Return the best point, and keep a copy of it if your loop goes on to change that array.
    """
    return np.array([grid[-1] for grid in grids]), gridSearch(y, tX, grids)[1]


@mistake(of="gridSearch")
def doubles_the_grid_cost(y, tX, grids):
    """Your point is right, but its cost is twice the expected one: divide by 2N, not N."""
    beta, cost = gridSearch(y, tX, grids)
    return beta, 2 * cost


@mistake(of="computeGradient")
def wrong_sign(y, tX, beta):
    """Every entry has the opposite sign.

    With e = y - tX @ beta, the gradient starts with a minus.
    """
    return -computeGradient(y, tX, beta)


@mistake(of="computeGradient")
def sums_the_gradient(y, tX, beta):
    """Your gradient is N times the expected one: divide by N."""
    return len(y) * computeGradient(y, tX, beta)


@mistake(of="computeGradient")
def doubles_the_gradient(y, tX, beta):
    """Your gradient is twice the expected one. The 2 from the square cancels the cost's half."""
    return 2 * computeGradient(y, tX, beta)


@mistake(of="computeGradient")
def halves_the_gradient(y, tX, beta):
    """Your gradient is half the expected one. The cost's half has cancelled: divide by N."""
    return computeGradient(y, tX, beta) / 2


@mistake(of="computeGradient")
def gradient_and_residuals(y, tX, beta):
    """You return the gradient in a pair with the residuals. Return the gradient alone."""
    return computeGradient(y, tX, beta), y - tX @ beta


@mistake(of="computeGradient")
def gradient_as_a_column(y, tX, beta):
    """Your gradient is a column, of shape (D + 1, 1). Return a flat array, like beta."""
    return computeGradient(y, tX, beta)[:, None]


@mistake(of="computeGradient")
def no_transpose(y, tX, beta):
    """Your result is that of tX @ e, which fits only a square tX. It needs tX.T @ e."""
    return -tX @ (y - tX @ beta) / len(y)


@mistake(of="computeGradient")
def two_partial_derivatives(y, tX, beta):
    """You return two entries whatever the data. The gradient has one for each column of tX."""
    return computeGradient(y, tX, beta)[:2]


@mistake(of="computeGradient")
def gradient_of_the_mae(y, tX, beta):
    """You use the signs of the residuals, which suits the MAE. Use the residuals themselves."""
    return -tX.T @ np.sign(y - tX @ beta) / len(y)


@mistake(of="computeGradient")
def gradient_with_the_examples_n(y, tX, beta):
    """You divide by 3 whatever the data, as in the example. Take N from the argument y."""
    return -tX.T @ (y - tX @ beta) / 3


@mistake(of="computeGradient")
def squeezes_the_gradient(y, tX, beta):
    """With no feature you return a number, as np.squeeze does. Return an array of shape (1,)."""
    return np.squeeze(computeGradient(y, tX, beta))


def walk(y, tX, beta, alpha, steps, is_flat):
    """The start and every later point of a descent that ends once `is_flat(gradient)`."""
    points = [beta]
    for _ in range(steps):
        g = computeGradient(y, tX, points[-1])
        points.append(points[-1] - alpha * g)
        if is_flat(g):
            break
    return points


def below(tol):
    return lambda g: g @ g < tol


def outcome(y, tX, points, cost=computeCost):
    return points[-1], [cost(y, tX, point) for point in points[1:]]


@mistake(of="gradientDescent")
def logs_before_the_step(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Your costs lag one step behind. Step first, then append the cost of the new beta."""
    end, costs = gradientDescent(y, tX, beta, alpha, maxIters, tol)
    return end, [computeCost(y, tX, beta), *costs[:-1]]


@mistake(of="gradientDescent")
def logs_the_start(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Your costs begin with that of the start. Keep one entry per step, and none for the start."""
    end, costs = gradientDescent(y, tX, beta, alpha, maxIters, tol)
    return end, [computeCost(y, tX, beta), *costs]


@mistake(of="gradientDescent")
def logs_the_mae(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Your steps are right, but you record the MAE. Record computeCost."""
    return outcome(y, tX, walk(y, tX, beta, alpha, maxIters, below(tol)), cost=computeMAE)


@mistake(of="gradientDescent")
def logs_twice_the_cost(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Your steps are right, but each cost is twice the expected one: divide by 2N, not N."""
    end, costs = gradientDescent(y, tX, beta, alpha, maxIters, tol)
    return end, [2 * cost for cost in costs]


@mistake(of="gradientDescent")
def stops_before_the_step(y, tX, beta, alpha, maxIters, tol=1e-5):
    """When tol ends the loop, you are one step short.

    Step and append the cost first, and test that step's g @ g < tol last.
    """
    points = walk(y, tX, beta, alpha, maxIters + 1, below(tol))
    return outcome(y, tX, points[:-1])


@mistake(of="gradientDescent")
def stops_before_logging(y, tX, beta, alpha, maxIters, tol=1e-5):
    """The cost of your last step is missing when tol ends the loop. Append it, then test."""
    end = gradientDescent(y, tX, beta, alpha, maxIters, tol)[0]
    return end, gradientDescent(y, tX, beta, alpha, maxIters + 1, tol)[1][:-1]


@mistake(of="gradientDescent")
def stops_by_the_length(y, tX, beta, alpha, maxIters, tol=1e-5):
    """You compare the length of g with tol. Compare its square, g @ g."""
    return gradientDescent(y, tX, beta, alpha, maxIters, tol**2)


@mistake(of="gradientDescent")
def stops_at_tol(y, tX, beta, alpha, maxIters, tol=1e-5):
    """You also stop when g @ g equals tol. Stop only when it is below: <, not <=."""
    return outcome(y, tX, walk(y, tX, beta, alpha, maxIters, lambda g: g @ g <= tol))


@mistake(of="gradientDescent")
def never_stops_early(y, tX, beta, alpha, maxIters, tol=1e-5):
    """You always take maxIters steps.

    The loop must end once g @ g < tol: that test is missing, never true, or does not leave it.
    """
    return gradientDescent(y, tX, beta, alpha, maxIters, 0)


@mistake(of="gradientDescent")
def fixed_tol(y, tX, beta, alpha, maxIters, tol=1e-5):
    """You stop at 1e-5 whatever the caller asks for. Use the argument tol."""
    return gradientDescent(y, tX, beta, alpha, maxIters)


@mistake(of="gradientDescent")
def ignores_max_iters(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Your loop goes on past maxIters steps.

    Check that it counts its steps, and that either reason to stop is enough to end it.
    """
    # Ends at overflow, as a real endless loop would make every diagnosis wait for a timeout.
    return outcome(y, tX, walk(y, tX, beta, alpha, 2000, lambda g: not tol <= g @ g < 1e300))


@mistake(of="gradientDescent")
def returns_the_previous_point(y, tX, beta, alpha, maxIters, tol=1e-5):
    """You return the point before the last step, as the lecture notes do. Return the newest."""
    points = walk(y, tX, beta, alpha, maxIters, below(tol))
    return points[-2], outcome(y, tX, points)[1]


@mistake(of="gradientDescent")
def climbs(y, tX, beta, alpha, maxIters, tol=1e-5):
    """You walk uphill. Subtract alpha * g from beta."""
    return gradientDescent(y, tX, beta, -alpha, maxIters, tol)


@mistake(of="gradientDescent")
def starts_from_zero(y, tX, beta, alpha, maxIters, tol=1e-5):
    """You always start from zeros. Start from the beta that you are given."""
    return gradientDescent(y, tX, np.zeros(len(beta)), alpha, maxIters, tol)


@mistake(of="gradientDescent")
def starts_with_d_entries(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Your beta does not fit tX. It needs D + 1 entries, not D: use the one that you are given."""
    return gradientDescent(y, tX, np.zeros(tX.shape[1] - 1), alpha, maxIters, tol)


@mistake(of="gradientDescent")
def updates_in_place(y, tX, beta, alpha, maxIters, tol=1e-5):
    """Your steps are written into the caller's beta, as `beta -= ...` does.

    That also fails on integers. Begin with beta = np.array(beta, dtype=float).
    """
    end, costs = gradientDescent(y, tX, beta, alpha, maxIters, tol)
    beta -= beta - end
    return beta, costs
