"""A sample: everything right, with matrix products."""

import itertools

import numpy as np


def addIntercept(X):
    return np.hstack([np.ones((X.shape[0], 1)), X])


def computeCost(y, tX, beta):
    e = y - tX @ beta
    return e @ e / (2 * y.size)


def computeMAE(y, tX, beta):
    return np.abs(y - tX @ beta).mean()


def gridSearch(y, tX, grids):
    best = min(itertools.product(*grids), key=lambda b: computeCost(y, tX, np.array(b)))
    return np.array(best), computeCost(y, tX, np.array(best))


def computeGradient(y, tX, beta):
    return tX.T @ (tX @ beta - y) / y.size


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    beta = np.array(beta, dtype=float)
    costs = []
    for _ in range(maxIters):
        g = computeGradient(y, tX, beta)
        beta -= alpha * g
        costs.append(computeCost(y, tX, beta))
        if g @ g < tol:
            break
    return beta, costs


dotProductCost = "c"
matrixProductCost = "a"
gradientCost = "d"
gridSearchCost = "b"
gradientDescentCost = "d"
gridSearchWeakness = "b"
