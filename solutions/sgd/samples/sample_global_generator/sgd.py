"""A sample: only SGD is done, and it builds on a sampleBatch that ignores rng."""

import numpy as np


def sampleBatch(N, batchSize, rng):
    return np.random.permutation(N)[:batchSize]


def computeStochasticGradient(y, tX, beta, batch):
    return np.mean([(tX[n] @ beta - y[n]) * tX[n] for n in batch], axis=0)


def stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters, rng):
    for k in range(maxIters):
        batch = sampleBatch(len(y), batchSize, rng)
        beta = beta - stepSize(k) * computeStochasticGradient(y, tX, beta, batch)
    return beta
