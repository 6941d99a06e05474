import numpy as np


def addIntercept(X):
    return X @ np.eye(X.shape[1], X.shape[1] + 1, 1) + np.eye(1, X.shape[1] + 1)


def computeCost(y, tX, beta):
    e = y - np.einsum("nj,j", tX, beta)
    return np.einsum("n,n", e, e) / y.size / 2


def computeMAE(y, tX, beta):
    return np.einsum("n->", np.abs(y - np.einsum("nj,j", tX, beta))) / y.size


def gridSearch(y, tX, grids):
    mesh = np.array(np.meshgrid(*grids, indexing="ij"))
    table = np.mean((np.einsum("nj,j...->...n", tX, mesh) - y) ** 2, axis=-1) / 2
    index = np.argwhere(table == table.min())[-1]
    return mesh[(slice(None), *index)], table[tuple(index)]


def computeGradient(y, tX, beta):
    return (np.einsum("nj,nk,k->j", tX, tX, beta) - np.einsum("nj,n", tX, y)) / y.size


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    costs = np.full(maxIters, np.nan)
    for k in range(maxIters):
        g = computeGradient(y, tX, beta)
        beta = np.subtract(beta, alpha * g)
        costs[k] = computeCost(y, tX, beta)
        if np.einsum("j,j", g, g) < tol:
            break
    return beta, costs[: k + 1]
