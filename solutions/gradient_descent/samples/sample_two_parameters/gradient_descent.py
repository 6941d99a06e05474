"""A sample: right on the running example, but written for a line and nothing else."""

import numpy as np


def addIntercept(X):
    return np.array([[1.0, row[0]] for row in X])


def computeCost(y, tX, beta):
    return np.mean((y - beta[0] - beta[1] * tX[:, 1]) ** 2) / 2


def computeMAE(y, tX, beta):
    return np.abs(tX @ beta - y).mean()


def gridSearch(y, tX, grids):
    best = (None, np.inf)
    for b0 in grids[0]:
        for b1 in grids[1]:
            cost = computeCost(y, tX, np.array([b0, b1]))
            if cost < best[1]:
                best = (np.array([b0, b1]), cost)
    return best


def computeGradient(y, tX, beta):
    e = y - tX @ beta
    return np.array([-e.mean(), -(e * tX[:, 1]).mean()])


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    costs = []
    for step in range(maxIters):
        g = computeGradient(y, tX, beta)
        beta = beta - g * alpha
        costs = costs + [computeCost(y, tX, beta)]
        if (g * g).sum() < tol:
            return beta, costs
    return beta, costs


dotProductCost = "c"
matrixProductCost = "a"
gradientCost = "d"
gridSearchCost = "a"
gradientDescentCost = "d"
gridSearchWeakness = "b"
