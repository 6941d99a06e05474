import numpy as np
import pandas as pd
from scipy.linalg import norm
from scipy.spatial.distance import cityblock, sqeuclidean


def addIntercept(X):
    table = pd.DataFrame(X)
    table.insert(0, "intercept", 1.0)
    return table.to_numpy()


def computeCost(y, tX, beta):
    return sqeuclidean(y, tX @ beta) / (2 * len(y))


def computeMAE(y, tX, beta):
    return cityblock(y, tX @ beta) / len(y)


def gridSearch(y, tX, grids):
    points = pd.MultiIndex.from_product(grids)
    costs = pd.Series([computeCost(y, tX, np.array(point)) for point in points], points)
    return np.array(costs.idxmin()), costs.min()


def computeGradient(y, tX, beta):
    return np.cov(tX.T, tX @ beta - y, bias=True)[-1, :-1] + tX.mean(0) * np.mean(tX @ beta - y)


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    log = {}
    for step in range(1, maxIters + 1):
        g = computeGradient(y, tX, beta)
        beta = beta + alpha * -g
        log[step] = computeCost(y, tX, beta)
        if norm(g) ** 2 < tol:
            break
    return beta, pd.Series(log).tolist()
