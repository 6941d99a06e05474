"""A sample: everything is right, and SGD goes through shuffled epochs."""

import numpy as np


def computeSubgradientMAE(y, tX, beta):
    s = np.where(y - tX.dot(beta) >= 0, 1, -1)
    return -s.dot(tX) / y.shape[0]


def sampleBatch(N, batchSize, rng):
    order = np.arange(N)
    rng.shuffle(order)
    return order[:batchSize]


def computeStochasticGradient(y, tX, beta, batch):
    yb, Xb = y[batch], tX[batch, :]
    return Xb.T.dot(Xb.dot(beta) - yb) / len(yb)


def robbinsMonro(k, r):
    return (k + 1.0) ** -r


def satisfiesRobbinsMonro(r):
    return r <= 1 and 2 * r > 1


def stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters, rng):
    per_epoch = len(y) // batchSize
    beta = beta.copy()
    for k in range(maxIters):
        if k % per_epoch == 0:
            batches = rng.permutation(len(y)).reshape(per_epoch, batchSize)
        beta -= stepSize(k) * computeStochasticGradient(y, tX, beta, batches[k % per_epoch])
    return beta


def subgradientDescent(f, subgradient, x, alpha, maxIters):
    best = x
    for t in range(maxIters):
        x = x - alpha * subgradient(x) / (t + 1) ** 0.5
        if f(x) < f(best):
            best = x
    return best


def perceptronLoss(y, tX, beta):
    return np.clip(-y * tX.dot(beta), 0, None).mean()


def perceptronSubgradient(y, tX, beta):
    wrong = y * tX.dot(beta) <= 0
    return -y[wrong].dot(tX[wrong]) / len(y)


stepCost = "C"
largerBatch = " a"
whyStepsShrink = "d"
