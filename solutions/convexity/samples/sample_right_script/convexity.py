"""A sample: everything is right."""

import numpy as np


def chordGap(f, a, b, t):
    return (1 - t) * f(a) + t * f(b) - f((1 - t) * a + t * b)


def findViolation(f, points, tol=1e-9):
    for i in range(len(points)):
        for j in range(i + 1, len(points)):
            for t in [0.25, 0.5, 0.75]:
                if chordGap(f, points[i], points[j], t) < -tol:
                    return (points[i], points[j], t)


def isConvex(f, points, tol=1e-9):
    return not findViolation(f, points, tol=tol)


def secondDerivative(f, x, h=1e-4):
    return (f(x + h) + f(x - h) - 2 * f(x)) / (h * h)


def numericalHessian(f, x, h=1e-4):
    n = len(x)
    H = np.zeros((n, n))
    for i in range(n):
        for j in range(i, n):
            u, v = h * np.eye(n)[[i, j]]
            H[i, j] = (f(x + u + v) - f(x + u - v) - f(x - u + v) + f(x - u - v)) / (4 * h * h)
            H[j, i] = H[i, j]
    return H


def computeHessianMSE(tX):
    return np.dot(tX.T, tX) / tX.shape[0]


def isPositiveSemidefinite(M, tol=1e-9):
    return bool(np.all(np.linalg.eigvalsh(M) >= -tol))


def isPositiveDefinite(M, tol=1e-9):
    return bool(np.all(np.linalg.eigvalsh(M) > tol))


def isConvexByHessian(hessian, points, tol=1e-9):
    for x in points:
        if not isPositiveSemidefinite(hessian(x), tol):
            return False
    return True


def classifyPoint(g, H, tol=1e-9):
    if np.sqrt(g @ g) > tol:
        return "not stationary"
    values = np.linalg.eigvalsh(H)
    if values[0] > tol:
        return "minimum"
    if values[-1] < -tol:
        return "maximum"
    if values[0] < -tol and values[-1] > tol:
        return "saddle"
    return "inconclusive"


absoluteValueShape = "b"
fourthPowerShape = "a"
negativeExponentialShape = "c"
sumRule = "d"
maximumRule = "a"
affineRule = "c"
compositionRule = "b"
convexLosses = "d"
localMinimum = "c"
strictMinimum = "a"
descentGuarantee = "b"
