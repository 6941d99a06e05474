"""A sample: everything right."""

import numpy as np

from course_data import rents


def oneParameterIterate(y, alpha, k):
    beta = 0.0
    for _ in range(k):
        beta -= alpha * (beta - y.mean())
    return beta


def maxStepSize(tX):
    H = tX.T @ tX / tX.shape[0]
    return 2 / np.linalg.eigvalsh(H)[-1]


def normalizeFeatures(X):
    mean = np.mean(X, axis=0)
    std = np.std(X, axis=0)
    std = np.where(std > 0, std, 1.0)
    return (X - mean) / std, mean, std


def backtrackingLineSearch(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    while not f(x - alpha * g) <= f(x) - c * alpha * np.dot(g, g):
        alpha *= shrink
    return alpha


def minimize(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    for _ in range(maxIters):
        old, x = x, x - learningRate * gradient(x)
        if not np.all(np.isfinite(x)):
            return x, False
        if np.linalg.norm(x - old) < threshold:
            return x, True
    return x, False


def assessConvergence(costs, tol=1e-6):
    if not np.all(np.isfinite(costs)) or costs[-1] > costs[0]:
        return "diverged"
    if abs(costs[-1] - costs[-2]) < tol:
        return "converged"
    return "running"


def leastSquares(y, tX):
    return np.linalg.pinv(tX) @ y


tunedStepSize = 0.95 * maxStepSize(rents()[2])

convergentStepSizes = "c"
overshooting = "a"
normalizationChanges = "d"
changeOfUnits = "b"
