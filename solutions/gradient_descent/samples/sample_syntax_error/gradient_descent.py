"""A sample: a missing bracket in computeMAE, and no grid search or descent yet."""

import numpy as np


def addIntercept(X):
    return np.append(np.ones((len(X), 1)), X, axis=1)


def computeCost(y, tX, beta):
    return np.linalg.norm(y - tX @ beta) ** 2 / (2 * len(y))


def computeMAE(y, tX, beta):
    return np.mean(np.abs(y - tX @ beta)


def computeGradient(y, tX, beta):
    return (tX.T @ tX @ beta - tX.T @ y) / len(y)


dotProductCost = "c"
matrixProductCost = "a"
gradientCost = "d"
