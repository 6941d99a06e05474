import numpy as np
from gradient_descent import computeCost, computeGradient

from grader import alternative


@alternative(of="addIntercept")
def as_lists(X):
    return [[1, *row] for row in X]


@alternative(of="addIntercept")
def by_padding(features):
    return np.pad(features, ((0, 0), (1, 0)), constant_values=1)


@alternative(of="computeCost")
def cost_with_loops(y, tX, beta):
    total = 0
    for target, row in zip(y[::-1], tX[::-1], strict=True):
        total += (target - sum(x * b for x, b in zip(row, beta, strict=True))) ** 2
    return total / 2 / len(y)


@alternative(of="computeCost")
def cost_by_the_norm(targets, design, weights):
    return np.array(0.5 * np.linalg.norm(design.dot(weights) - targets) ** 2 / targets.size)


@alternative(of="computeMAE")
def mae_with_a_loop(y, tX, beta):
    return sum(abs(y[n] - np.dot(tX[n], beta)) / len(y) for n in range(len(y)))


@alternative(of="computeMAE")
def mae_by_the_norm(y, tX, beta):
    return float(np.linalg.norm(tX @ beta - y, 1)) / tX.shape[0]


@alternative(of="gridSearch")
def all_points_at_once(y, tX, grids):
    points = np.stack(np.meshgrid(*grids), axis=-1).reshape(-1, len(grids))
    costs = ((points @ tX.T - y) ** 2).mean(axis=1) / 2
    return points[costs.argmin()], costs.min()


@alternative(of="gridSearch")
def recursion_that_keeps_the_last_tie(y, tX, grids):
    def best(chosen):
        if len(chosen) == len(grids):
            return [chosen, computeCost(y, tX, np.array(chosen))]
        found = [best([*chosen, value]) for value in grids[len(chosen)][::-1]]
        return min(found, key=lambda pair: pair[1])

    return best([])


@alternative(of="computeGradient")
def gradient_by_rows(y, tX, beta):
    total = np.zeros(len(beta))
    for target, row in zip(y, tX, strict=True):
        total += (row @ beta - target) * row / len(y)
    return total


@alternative(of="computeGradient")
def gradient_multiplied_out(y, tX, beta):
    return list((tX.T @ tX @ beta - y @ tX) / len(y))


@alternative(of="gradientDescent")
def in_place_on_a_copy(y, tX, beta, alpha, maxIters, tol=1e-5):
    beta, costs, flat = beta.astype(float), np.empty(0), False
    while len(costs) < maxIters and not flat:
        g = computeGradient(y, tX, beta)
        beta -= alpha * g
        costs = np.append(costs, computeCost(y, tX, beta))
        flat = np.linalg.norm(g) < np.sqrt(tol)
    return beta, costs


@alternative(of="gradientDescent")
def on_its_own(targets, design, start, rate, limit, epsilon=0.00001):
    path = [start]
    for _ in range(limit):
        g = np.mean((design @ path[-1] - targets)[:, None] * design, axis=0)
        path.append(path[-1] - rate * g)
        if sum(g**2) < epsilon:
            break
    return [path[-1].tolist(), tuple(np.mean((targets - design @ b) ** 2) / 2 for b in path[1:])]
