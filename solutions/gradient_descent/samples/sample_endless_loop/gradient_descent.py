"""A sample: the descent forgets maxIters, so it never ends when it diverges."""

import numpy as np


def addIntercept(X):
    return np.vstack([np.ones(len(X)), X.T]).T


def computeCost(y, tX, beta):
    return np.average((tX @ beta - y) ** 2) * 0.5


def computeMAE(y, tX, beta):
    return np.average(np.fabs(tX @ beta - y))


def gridSearch(y, tX, grids):
    raise NotImplementedError


def computeGradient(y, tX, beta):
    return np.average(tX.T * (tX @ beta - y), axis=1)


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    costs = []
    while True:
        g = computeGradient(y, tX, beta)
        beta = beta - alpha * g
        costs.append(computeCost(y, tX, beta))
        if g @ g < tol:
            return beta, costs


dotProductCost = "c"
matrixProductCost = "a"
gradientCost = "d"
gridSearchCost = "b"
gradientDescentCost = "c"
gridSearchWeakness = "d"
