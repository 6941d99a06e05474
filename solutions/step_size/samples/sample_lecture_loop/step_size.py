"""A sample: follows the lecture notes, with their factor of 2 and their previous point."""

import numpy as np


def oneParameterIterate(y, alpha, k):
    return np.mean(y) - (1 - alpha) ** k * np.mean(y)


def maxStepSize(tX):
    return 2 / np.max(np.linalg.eigvalsh(2 * tX.T @ tX / len(tX)))


def minimize(gradient, x, learningRate=0.01, threshold=1e-5, maxIters=10000):
    for i in range(maxIters):
        x_new = x - learningRate * gradient(x)
        if np.linalg.norm(x - x_new) < threshold:
            return x, True
        x = x_new
    return x, False


tunedStepSize = 0.02

convergentStepSizes = "a"
overshooting = "d"
normalizationChanges = "d"
changeOfUnits = "b"
