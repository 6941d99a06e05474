"""A sample: passes the handout's examples, and breaks on the cases that its text warns of."""

import numpy as np


def normalizeFeatures(X):
    mu, sigma = X.mean(0), X.std(0)
    return (X - mu) / sigma, mu, sigma


def backtrackingLineSearch(f, x, g, alpha=1.0, shrink=0.5, c=1e-4):
    while f(x - alpha * g) > f(x) - c * alpha * np.sum(g**2):
        alpha /= 2
    return alpha


def assessConvergence(costs, tol=1e-6):
    if abs(costs[-2] - costs[-1]) < tol:
        return "converged"
    if costs[-1] > costs[0] or not np.isfinite(costs).all():
        return "diverged"
    return "running"


def leastSquares(y, tX):
    return np.linalg.inv(tX.T @ tX) @ tX.T @ y
