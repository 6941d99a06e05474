import functools
import itertools as it
import math
import operator


def dot(a, b):
    return math.fsum(map(operator.mul, a, b))


def mean_of(loss, y, tX, beta):
    return math.fsum(loss(y[n] - dot(row, beta)) for n, row in enumerate(tX)) / len(y)


def addIntercept(X):
    return [list(it.chain([1.0], row)) for row in X]


computeCost = functools.partial(mean_of, lambda e: e * e / 2)
computeMAE = functools.partial(mean_of, math.fabs)


def gridSearch(y, tX, grids):
    scored = ((point, computeCost(y, tX, point)) for point in it.product(*grids))
    return functools.reduce(lambda a, b: a if a[1] < b[1] else b, scored)


def computeGradient(y, tX, beta):
    misses = [dot(row, beta) - y[n] for n, row in enumerate(tX)]
    return [dot(column, misses) / len(y) for column in tX.T]


def iterates(y, tX, beta, alpha, tol):
    g = [math.inf]
    while not dot(g, g) < tol:
        g = computeGradient(y, tX, beta)
        beta = [b - alpha * g[j] for j, b in enumerate(beta)]
        yield beta


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    path = list(it.islice(iterates(y, tX, beta, alpha, tol), maxIters))
    return path[-1], [computeCost(y, tX, point) for point in path]
