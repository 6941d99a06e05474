"""A sample: only SGD is done, with the lecture notes' sum and plus sign."""

import numpy as np


def sampleBatch(N, batchSize, rng):
    return np.sort(rng.permutation(N)[:batchSize])


def computeStochasticGradient(y, tX, beta, batch):
    return sum((tX[n] @ beta - y[n]) * tX[n] for n in batch)


def stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters, rng):
    for k in range(maxIters):
        batch = sampleBatch(len(y), batchSize, rng)
        beta = beta + stepSize(k) * computeStochasticGradient(y, tX, beta, batch)
    return beta
