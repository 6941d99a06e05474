from fractions import Fraction
from itertools import product


def addIntercept(X):
    return tuple((1, *row) for row in X.tolist())


def exact_errors(y, tX, beta):
    beta = [Fraction(float(b)) for b in beta]
    predictions = (sum(Fraction(x) * beta[j] for j, x in enumerate(row)) for row in tX)
    return [Fraction(y[n]) - prediction for n, prediction in enumerate(predictions)]


def computeCost(y, tX, beta):
    return float(sum(e**2 for e in exact_errors(y, tX, beta)) / (2 * len(y)))


def computeMAE(y, tX, beta):
    return float(sum(map(abs, exact_errors(y, tX, beta))) / len(y))


def gridSearch(y, tX, grids):
    return min((computeCost(y, tX, point), point) for point in product(*grids))[::-1]


def computeGradient(y, tX, beta):
    e = exact_errors(y, tX, beta)
    sums = (sum(Fraction(x) * e[n] for n, x in enumerate(column)) for column in tX.T)
    return tuple(float(-total / len(y)) for total in sums)


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    costs = ()
    for _ in range(maxIters):
        g = computeGradient(y, tX, beta)
        beta = tuple(b - alpha * g[j] for j, b in enumerate(beta))
        costs += (computeCost(y, tX, beta),)
        if sum(Fraction(slope) ** 2 for slope in g) < tol:
            break
    return beta, costs
