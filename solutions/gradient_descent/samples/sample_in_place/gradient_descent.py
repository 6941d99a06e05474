"""A sample: beta is updated in place, and the gradient comes in a pair with the residuals."""

from itertools import product

import numpy as np


def addIntercept(X):
    tX = np.ones((X.shape[0], X.shape[1] + 1))
    tX[:, 1:] = X
    return tX


def computeCost(y, tX, beta):
    return np.mean((y - np.dot(tX, beta)) ** 2) / 2


def computeMAE(y, tX, beta):
    return np.mean(np.abs(y - np.dot(tX, beta)))


def gridSearch(y, tX, grids):
    tried = {b: computeCost(y, tX, b) for b in product(*grids)}
    winner = min(tried, key=tried.get)
    return np.array(winner), tried[winner]


def computeGradient(y, tX, beta):
    err = y - np.dot(tX, beta)
    return -np.dot(tX.T, err) / len(err), err


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    costs = []
    for i in range(maxIters):
        grad, err = computeGradient(y, tX, beta)
        beta -= alpha * grad
        costs.append(computeCost(y, tX, beta))
        if np.dot(grad, grad) < tol:
            break
    return beta, costs


dotProductCost = "c"
matrixProductCost = "a"
gradientCost = "d"
gridSearchCost = "b"
gradientDescentCost = "d"
gridSearchWeakness = "b"
