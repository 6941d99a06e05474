import itertools
import math

import numpy as np
from course_data import rents

from grader import alternative


@alternative(of="oneParameterIterate")
def by_taking_the_steps(y, alpha, k):
    beta = 0
    for _ in range(k):
        beta += alpha * sum(value - beta for value in y) / len(y)
    return beta


@alternative(of="oneParameterIterate")
def as_a_geometric_series(targets, rate, steps):
    return rate * targets.mean() * np.sum((1 - rate) ** np.arange(steps))


@alternative(of="maxStepSize")
def by_singular_values(tX):
    return 2 * len(tX) / np.linalg.svd(tX, compute_uv=False)[0] ** 2


@alternative(of="maxStepSize")
def by_unsorted_eigenvalues(design):
    return 2 / max(np.linalg.eigvals(sum(np.outer(row, row) for row in design) / len(design)).real)


@alternative(of="normalizeFeatures")
def column_by_column(X):
    means = [sum(x / len(X) for x in column) for column in X.T]
    stds = [
        math.dist(column, [mean] * len(X)) / math.sqrt(len(X)) or 1
        for column, mean in zip(X.T, means, strict=True)
    ]
    return [[[(row[j] - means[j]) / stds[j] for j in range(len(row))] for row in X], means, stds]


@alternative(of="normalizeFeatures")
def by_moments(X):
    mean = np.ones(len(X)) @ X / len(X)
    std = np.sqrt((X**2).mean(axis=0) - mean**2)
    std = np.where(std < 1e-12, 1, std)
    return X / std - mean / std, mean, std


@alternative(of="backtrackingLineSearch")
def by_powers(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    steps = (alpha * shrink**k for k in itertools.count())
    return next(s for s in steps if f(x) - f(x - s * g) >= c * s * np.linalg.norm(g) ** 2)


@alternative(of="backtrackingLineSearch")
def by_recursion_on_lists(f, x, g, t=1, factor=0.5, share=0.0001):
    trial = [x[j] - t * g[j] for j in range(len(x))]
    if f(trial) <= f(list(x)) - share * t * sum(slope * slope for slope in g):
        return t
    return by_recursion_on_lists(f, x, g, t * factor, factor, share)


@alternative(of="backtrackingLineSearch")
def with_the_tightest_guard_allowed(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    for _ in range(100):
        if alpha < 1e-12 or f(x - alpha * g) <= f(x) - c * alpha * (g @ g):
            break
        alpha *= shrink
    return alpha


@alternative(of="minimize")
def by_the_distance_moved(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    # A distance that is NaN or infinite is never below the threshold.
    for _ in range(maxIters):
        before, x = x, x - learningRate * gradient(x)
        arrived = np.sqrt(np.sum((x - before) ** 2)) < threshold
        if arrived:
            break
    return x, arrived


@alternative(of="minimize")
def on_lists(slope, start, rate=0.01, epsilon=1e-5, limit=10_000):
    point, length = start.tolist(), math.inf
    while limit and length >= epsilon and all(map(math.isfinite, point)):
        g = slope(point)
        point = [point[j] - rate * g[j] for j in range(len(point))]
        length, limit = rate * math.hypot(*g), limit - 1
    return [point, length < epsilon and all(map(math.isfinite, point))]


@alternative(of="assessConvergence")
def without_numpy(costs, tol=1e-6):
    *_, before, last = costs
    if any(math.isnan(cost) or math.isinf(cost) for cost in costs) or last > costs[0]:
        return "diverged"
    return "converged" if -tol < last - before < tol else "running"


@alternative(of="assessConvergence")
def by_selection(history, epsilon=1e-6):
    failed = ~np.isfinite(history.sum()) | (history[-1] - history[0] > 0)
    verdicts = np.array(["diverged", "converged", "running"])
    return verdicts[np.argmax([failed, np.ptp(history[-2:]) < epsilon, True])]


@alternative(of="leastSquares")
def by_the_normal_equations(y, tX):
    return list(np.linalg.pinv(tX.T @ tX) @ (tX.T @ y))


@alternative(of="leastSquares")
def without_the_redundant_columns(y, tX):
    kept = []
    for column in range(tX.shape[1]):
        if np.linalg.matrix_rank(tX[:, [*kept, column]]) > len(kept):
            kept.append(column)
    q, r = np.linalg.qr(tX[:, kept])
    beta = np.zeros(tX.shape[1])
    beta[kept] = np.linalg.solve(r, q.T @ y)
    return beta


@alternative(of="tunedStepSize")
def by_trial():
    return 0.044


@alternative(of="tunedStepSize")
def just_below_the_limit():
    tX = rents()[2]
    return 0.99 * 2 * len(tX) / np.linalg.norm(tX, 2) ** 2
