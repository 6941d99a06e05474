"""A sample: right, under another file name, with its own module and a noisy top level."""

import sys
import warnings

import numpy as np
from google.colab import drive
from my_helpers import combinations, residuals

drive.mount("/content/drive")
name = input("Your name: ")
warnings.warn("still to tidy up")


def addIntercept(X):
    return np.block([np.ones((len(X), 1)), X])


def computeCost(y, tX, beta):
    print("computing the cost at", beta, file=sys.stderr)
    return np.mean(residuals(y, tX, beta) ** 2 / 2)


def computeMAE(y, tX, beta):
    return np.mean(np.abs(residuals(y, tX, beta)))


sys.exit()


def gridSearch(y, tX, grids):
    pairs = [(b, computeCost(y, tX, b)) for b in combinations(grids)]
    return sorted(pairs, key=lambda pair: pair[1])[0]


def computeGradient(y, tX, beta):
    return -residuals(y, tX, beta) @ tX / len(y)


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    costs, size = [], np.inf
    while size >= tol and len(costs) < maxIters:
        g = computeGradient(y, tX, beta)
        beta, size = beta - alpha * g, np.inner(g, g)
        costs.append(computeCost(y, tX, beta))
    return beta, costs


dotProductCost = "c"
matrixProductCost = "a"
gradientCost = "d"
gridSearchCost = "b"
gradientDescentCost = "d"
gridSearchWeakness = "b"
