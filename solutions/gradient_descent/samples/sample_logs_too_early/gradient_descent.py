"""A sample: the cost is recorded before the step, and the MAE has a half."""

import numpy as np


def addIntercept(X):
    ones = np.ones((len(X), 1))
    return np.concatenate((ones, X), axis=1)


def computeCost(y, tX, beta):
    return ((y - tX.dot(beta)) ** 2).sum() / (2 * len(y))


def computeMAE(y, tX, beta):
    return abs(y - tX.dot(beta)).sum() / (2 * len(y))


def gridSearch(y, tX, grids):
    betas = np.array(np.meshgrid(*grids)).reshape(len(grids), -1).T
    losses = [computeCost(y, tX, b) for b in betas]
    return betas[np.argmin(losses)], min(losses)


def computeGradient(y, tX, beta):
    return -tX.T.dot(y - tX.dot(beta)) / len(y)


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    losses = []
    for n_iter in range(maxIters):
        losses.append(computeCost(y, tX, beta))
        gradient = computeGradient(y, tX, beta)
        beta = beta - alpha * gradient
        if gradient.dot(gradient) < tol:
            break
    return beta, losses


dotProductCost = "c"
matrixProductCost = "a"
gradientCost = "c"
gridSearchCost = "b"
gradientDescentCost = "d"
gridSearchWeakness = "b"
