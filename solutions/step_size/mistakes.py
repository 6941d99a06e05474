import numpy as np
from course_data import rents
from step_size import (
    assessConvergence,
    backtrackingLineSearch,
    maxStepSize,
    minimize,
    normalizeFeatures,
    oneParameterIterate,
)

from grader import mistake


@mistake(of="oneParameterIterate")
def one_step_too_many(y, alpha, k):
    """You take k + 1 steps. With k = 0 there is no step, and the answer is the start."""
    return oneParameterIterate(y, alpha, k + 1)


@mistake(of="oneParameterIterate")
def distance_left(y, alpha, k):
    """You return the distance that is left to the mean, not the point that was reached."""
    return (1 - alpha) ** k * np.mean(y)


@mistake(of="oneParameterIterate")
def power_of_alpha(y, alpha, k):
    """You raise alpha to the power k. Each step multiplies the distance by 1 - alpha."""
    return (1 - alpha**k) * np.mean(y)


@mistake(of="oneParameterIterate")
def sum_for_the_mean(y, alpha, k):
    """Your result is N times the expected one. The iterates approach the mean of y, not its sum."""
    return len(y) * oneParameterIterate(y, alpha, k)


@mistake(of="oneParameterIterate")
def doubled_gradient(y, alpha, k):
    """Your steps are twice as long as they should be. This course divides the cost by 2N, not N."""
    return oneParameterIterate(y, 2 * alpha, k)


@mistake(of="maxStepSize")
def one_over_lambda(tX):
    """Your limit is half the expected one.

    With this course's cost, which divides by 2N, it is 2 / the largest eigenvalue of tX.T @ tX / N.
    """
    return maxStepSize(tX) / 2


@mistake(of="maxStepSize")
def curvature_without_n(tX):
    """Your limit is N times too small. Divide tX.T @ tX by N."""
    return maxStepSize(tX) / len(tX)


@mistake(of="maxStepSize")
def divides_by_the_columns(tX):
    """You divide tX.T @ tX by the number of columns. N is the number of rows."""
    return maxStepSize(tX) / len(tX) * tX.shape[1]


@mistake(of="maxStepSize")
def smallest_eigenvalue(tX):
    """You use the smallest eigenvalue. The steepest direction, with the largest, sets the limit."""
    return 2 / np.linalg.eigvalsh(tX.T @ tX / len(tX))[0]


@mistake(of="maxStepSize")
def first_eigenvalue(tX):
    """Your limit comes from the first eigenvalue that eig or eigvals gives.

    They do not sort them. Take the largest.
    """
    return 2 / np.linalg.eigvals(tX.T @ tX / len(tX))[0]


@mistake(of="maxStepSize")
def largest_entry(tX):
    """You use the largest entry of H. Use its largest eigenvalue."""
    return 2 / np.max(tX.T @ tX / len(tX))


@mistake(of="maxStepSize")
def trace_for_eigenvalue(tX):
    """You use the sum of the eigenvalues, which is the trace of H. Use the largest alone."""
    return 2 / np.trace(tX.T @ tX / len(tX))


def scaled(X, mean, std):
    std = np.where(std == 0, 1.0, std)
    return (X - mean) / std, mean, std


@mistake(of="normalizeFeatures")
def sample_deviation(X):
    """Your standard deviation divides by N - 1. Divide by N."""
    return scaled(X, X.mean(axis=0), X.std(axis=0, ddof=1))


@mistake(of="normalizeFeatures")
def variance_for_deviation(X):
    """You scale by the variance. The standard deviation is its square root."""
    return scaled(X, X.mean(axis=0), X.var(axis=0))


@mistake(of="normalizeFeatures")
def whole_matrix(X):
    """You take one mean and deviation of the whole matrix. Each column needs its own: axis=0."""
    return scaled(X, X.mean(), X.std())


@mistake(of="normalizeFeatures")
def divides_by_zero(X):
    """A constant column gives NaN, from 0 / 0.

    Its standard deviation must be replaced by 1 before you divide.
    """
    return (X - X.mean(axis=0)) / X.std(axis=0), X.mean(axis=0), X.std(axis=0)


@mistake(of="normalizeFeatures")
def reports_a_zero_deviation(X):
    """Your Z is right, but you return std 0 for a constant column. Return 1 there."""
    return *normalizeFeatures(X)[:2], X.std(axis=0)


@mistake(of="normalizeFeatures")
def normalizes_in_place(X):
    """You overwrite the caller's X, as `X -= mean` does. Build a new array."""
    X[:], mean, std = normalizeFeatures(X)
    return X, mean, std


@mistake(of="normalizeFeatures")
def range_for_deviation(X):
    """You scale each column by its range, max - min. Use its standard deviation."""
    spread = np.where(np.ptp(X, axis=0) == 0, 1, np.ptp(X, axis=0))
    return (X - X.mean(axis=0)) / spread, X.mean(axis=0), spread


@mistake(of="normalizeFeatures")
def tiny_counts_as_constant(X):
    """You take a column of tiny values for a constant one. Replace only a deviation of 0."""
    std = X.std(axis=0)
    return scaled(X, X.mean(axis=0), np.where(np.isclose(std, 0), 0, std))


@mistake(of="backtrackingLineSearch")
def shrinks_first(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """You shrink before the first try. Try alpha itself first."""
    return backtrackingLineSearch(f, x, g, alpha * shrink, shrink, c)


@mistake(of="backtrackingLineSearch")
def shrinks_once_more(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """You shrink once more after the condition is met. Return the step that met it."""
    return backtrackingLineSearch(f, x, g, alpha, shrink, c) * shrink


@mistake(of="backtrackingLineSearch")
def any_decrease(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """You accept any step that does not raise f. It must lower f by c * alpha * (g @ g)."""
    return backtrackingLineSearch(f, x, g, alpha, shrink, 0)


@mistake(of="backtrackingLineSearch")
def allows_a_rise(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """You add c * alpha * (g @ g) to f(x), which lets f rise. Subtract it."""
    return backtrackingLineSearch(f, x, g, alpha, shrink, -c)


@mistake(of="backtrackingLineSearch")
def length_not_squared(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """Your condition uses the length of g. It needs the squared length, g @ g."""
    return backtrackingLineSearch(f, x, g, alpha, shrink, c / np.linalg.norm(g))


@mistake(of="backtrackingLineSearch")
def always_halves(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """You always halve the step. Multiply it by the argument shrink."""
    return backtrackingLineSearch(f, x, g, alpha, 0.5, c)


@mistake(of="backtrackingLineSearch")
def refuses_equality(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    """You refuse a step that meets the condition with equality. The condition is <=."""
    return backtrackingLineSearch(f, x, g, alpha, shrink, c + 1e-9)


def descend(gradient, x, rate, limit, is_short):
    """The last two points, and whether `is_short(step)` ended the run."""
    for _ in range(limit):
        step = rate * gradient(x)
        before, x = x, x - step
        if not np.isfinite(x).all() or is_short(step):
            return before, x, np.isfinite(x).all()
    return before, x, False


@mistake(of="minimize")
def returns_the_previous_point(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You return the point before the short step, as the lecture notes do. Return the newest."""
    before, x, short = descend(
        gradient, x, learningRate, maxIters, lambda step: np.linalg.norm(step) < threshold
    )
    return before if short else x, short


@mistake(of="minimize")
def ignores_max_iters(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You go on after maxIters steps. Check that they are counted, then stop with False."""
    return minimize(gradient, x, learningRate, threshold)


@mistake(of="minimize")
def measures_the_gradient(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You compare the gradient's length with threshold. Use the step, learningRate times that."""
    return minimize(gradient, x, learningRate, threshold * learningRate, maxIters)


@mistake(of="minimize")
def squared_length(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You compare the step's squared length with threshold. Take the square root."""
    return minimize(gradient, x, learningRate, np.sqrt(threshold), maxIters)


@mistake(of="minimize")
def largest_coordinate(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You compare each entry of the step with threshold. Use its Euclidean length."""
    return descend(gradient, x, learningRate, maxIters, lambda s: max(abs(s)) < threshold)[1:]


@mistake(of="minimize")
def last_step_never_counts(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You report False when the last allowed step is the short one. That run has converged."""
    end = minimize(gradient, x, learningRate, threshold, maxIters)[0]
    return end, minimize(gradient, x, learningRate, threshold, maxIters - 1)[1]


@mistake(of="minimize")
def converges_at_infinity(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You report True at a point that is not finite.

    Return False as soon as any one entry of x is infinite or NaN, before you test the step's
    length. If you have such a test, check its place, and `any` against `all`.
    """
    for _ in range(maxIters):
        step = learningRate * gradient(x)
        x = x - step
        if np.linalg.norm(step) < threshold:
            return x, True
    return x, False


@mistake(of="minimize")
def climbs(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You walk uphill. Subtract learningRate * gradient(x) from x."""
    return minimize(gradient, x, -learningRate, threshold, maxIters)


@mistake(of="minimize")
def updates_in_place(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    """You change the caller's x, as `x -= ...` does. Write `x = x - ...`, or copy it first."""
    x[:], converged = minimize(gradient, x, learningRate, threshold, maxIters)
    return x, converged


@mistake(of="minimize")
def fewer_steps_by_default(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=100):
    """Unless maxIters is given, you stop after 100 steps. Its default is 10000."""
    return minimize(gradient, x, learningRate, threshold, maxIters)


@mistake(of="assessConvergence")
def convergence_first(costs, tol=1e-6):
    """You call a run converged that levels off above its start. It has diverged.

    Check that the test for divergence comes first, and compares with the first cost.
    """
    return "converged" if abs(costs[-1] - costs[-2]) < tol else assessConvergence(costs, tol)


@mistake(of="assessConvergence")
def signed_difference(costs, tol=1e-6):
    """You take every rise at the end for convergence. Use the absolute difference."""
    verdict = assessConvergence(costs, tol)
    return "converged" if verdict == "running" and costs[-1] > costs[-2] else verdict


@mistake(of="assessConvergence")
def any_rise_diverges(costs, tol=1e-6):
    """You compare the last cost with the one before it. For "diverged", compare with the first."""
    if not np.isfinite(costs).all() or costs[-1] > costs[-2]:
        return "diverged"
    return assessConvergence(costs[-2:], tol)


@mistake(of="assessConvergence")
def only_the_last_is_finite(costs, tol=1e-6):
    """You miss an infinity or NaN unless it is the last cost. Any one of them counts."""
    earlier = np.nan_to_num(costs[:-1], nan=1e300)
    return assessConvergence(np.append(earlier, costs[-1]), tol)


@mistake(of="assessConvergence")
def overlooks_nan(costs, tol=1e-6):
    """A NaN among the costs does not make you answer "diverged".

    Every comparison with NaN is False, even `== np.nan`. np.isfinite finds it.
    """
    if np.isinf(costs).any() or costs[-1] > costs[0]:
        return "diverged"
    return "converged" if abs(costs[-1] - costs[-2]) < tol else "running"


@mistake(of="assessConvergence")
def fixed_tol(costs, tol=1e-6):
    """You compare with 1e-6 whatever the caller asks for. Use the argument tol."""
    return assessConvergence(costs)


@mistake(of="assessConvergence")
def relative_difference(costs, tol=1e-6):
    """You compare the last change, relative to the cost, with tol. Use the change as it is."""
    return assessConvergence(costs, tol * abs(costs[-2]))


@mistake(of="leastSquares")
def needs_an_inverse(y, tX):
    """You fail when columns are dependent, as solve and inv do. lstsq and pinv cope."""
    return np.linalg.solve(tX.T @ tX, tX.T @ y)


@mistake(of="leastSquares")
def solves_the_data(y, tX):
    """You solve tX @ beta = y, which has no solution in general. Minimize the cost instead."""
    return np.linalg.solve(tX, y)


@mistake(of="leastSquares")
def divides_one_side(y, tX):
    """Your beta is N times too large.

    Most likely only one side of the normal equations is divided by N.
    """
    return np.linalg.pinv(tX.T @ tX / len(y)) @ tX.T @ y


@mistake(of="leastSquares")
def one_column_at_a_time(y, tX):
    """You fit each column on its own. The columns overlap, so solve for all of beta at once."""
    return tX.T @ y / np.sum(tX**2, axis=0)


@mistake(of="tunedStepSize")
def at_the_limit():
    """At the largest step size itself, the descent bounces for ever. Stay a little below it."""
    return maxStepSize(rents()[2])


@mistake(of="tunedStepSize")
def half_the_limit():
    """Half the largest step size is safe, but too slow along the valley's floor."""
    return maxStepSize(rents()[2]) / 2


@mistake(of="tunedStepSize")
def tuned_on_normalized_data():
    """A step size of 1 suits the normalized feature. On the raw one it diverges."""
    return 1.0
