import numpy as np

ONE_HALF = 0.5


def column(values):
    return np.asarray(values, dtype=np.float64).reshape(-1, 1)


def addIntercept(X):
    rows, _ = X.shape
    return np.asfortranarray(np.hstack((column([1] * rows), X)))


def computeCost(y, tX, beta):
    e = column(y) - np.matmul(tX, column(beta))
    return np.squeeze(ONE_HALF * np.matmul(e.T, e) / e.size)


def computeMAE(y, tX, beta):
    e = column(y) - np.matmul(tX, column(beta))
    return (np.sign(e).T @ e).item() / e.size


def gridSearch(y, tX, grids):
    sizes = [len(grid) for grid in grids]
    best = lowest = None
    point = np.empty(len(grids))
    for number in range(np.prod(sizes)):
        for j, size in enumerate(sizes):
            number, position = divmod(number, size)
            point[j] = grids[j][position]
        if lowest is None or computeCost(y, tX, point) < lowest:
            best, lowest = point.copy(), computeCost(y, tX, point)
    return best, lowest


def computeGradient(y, tX, beta):
    return (tX.T @ (tX @ column(beta) - column(y)))[:, 0] * (1 / len(y))


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    current, costs = column(beta).copy(), []
    while True:
        g = column(computeGradient(y, tX, current))
        current -= alpha * g
        costs.append(computeCost(y, tX, current))
        if (g.T @ g).item() < tol or len(costs) == maxIters:
            return current.ravel(), costs
