import math

import numpy as np
from sgd import computeStochasticGradient

from grader import alternative


@alternative(of="computeSubgradientMAE")
def mae_with_a_loop(y, tX, beta):
    total = [0.0] * len(beta)
    for target, row in zip(y, tX, strict=True):
        slope = 1 if target >= sum(row * beta) else -1
        total = [entry - slope * x / len(y) for entry, x in zip(total, row, strict=True)]
    return total


@alternative(of="computeSubgradientMAE")
def mae_from_the_other_side(targets, design, weights):
    return np.mean(np.where(design @ weights >= targets, 1, -1)[:, None] * design, axis=0)


@alternative(of="computeSubgradientMAE")
def mae_with_a_slope_between(y, tX, beta):
    return (2 * np.heaviside(tX @ beta - y, 0.3) - 1) @ tX / y.size


@alternative(of="sampleBatch")
def head_of_a_permutation(N, batchSize, rng):
    return rng.permutation(N)[:batchSize]


@alternative(of="sampleBatch")
def sorted_tail_of_a_shuffle(count, size, generator):
    rows = list(range(count))
    generator.shuffle(rows)
    return sorted(rows[-size:])


@alternative(of="sampleBatch")
def rejecting_repeats(N, batchSize, rng):
    if batchSize == N:
        return np.arange(N)
    rows = set()
    while len(rows) < batchSize:
        rows.add(rng.integers(N))
    return list(rows)


@alternative(of="computeStochasticGradient")
def row_by_row(y, tX, beta, batch):
    return list(sum((tX[n] @ beta - y[n]) * tX[n] for n in batch) / len(batch))


@alternative(of="computeStochasticGradient")
def with_a_mask(targets, design, weights, rows):
    chosen = np.isin(np.arange(len(targets)), rows)
    return np.average((design @ weights - targets)[:, None] * design, axis=0, weights=chosen)


@alternative(of="robbinsMonro")
def negative_power(k, r):
    return np.power(k + 1.0, -r)


@alternative(of="robbinsMonro")
def by_logarithms(step, exponent):
    return math.exp(-exponent * math.log1p(step))


@alternative(of="satisfiesRobbinsMonro")
def series_by_series(r):
    def finite(p):
        return p > 1

    return finite(2 * r) and not finite(r)


@alternative(of="satisfiesRobbinsMonro")
def as_a_numpy_bool(exponent):
    return np.logical_and(exponent > 1 / 2, exponent <= 1)


@alternative(of="stochasticGradientDescent")
def drawn_with_replacement(y, tX, beta, stepSize, batchSize, maxIters, rng):
    beta = beta.copy()
    for k, rows in enumerate(rng.integers(len(y), size=(maxIters, batchSize))):
        beta += sum(stepSize(k) * (y[n] - tX[n] @ beta) * tX[n] / batchSize for n in rows[::-1])
    return beta.tolist()


@alternative(of="stochasticGradientDescent")
def in_shuffled_epochs(y, tX, beta, stepSize, batchSize, maxIters, rng):
    waiting = []
    for step in [stepSize(k) for k in np.arange(maxIters)]:
        waiting = waiting or np.split(rng.permutation(len(y)), len(y) // batchSize)
        beta = beta - step * computeStochasticGradient(y, tX, beta, waiting.pop())
    return beta


@alternative(of="stochasticGradientDescent")
def shuffling_a_copy(targets, design, start, schedule, size, steps, generator):
    table, weights = np.column_stack([targets, design]), np.array(start)
    for k in range(steps):
        generator.shuffle(table)
        outputs, inputs = table[:size, 0], table[:size, 1:]
        weights -= schedule(k) * np.mean(inputs.T * (inputs @ weights - outputs), axis=1)
    return weights


@alternative(of="subgradientDescent")
def keeping_the_best(f, subgradient, x, alpha, maxIters):
    x = x.copy()
    best, lowest = x.copy(), f(x)
    for done in range(maxIters):
        x -= alpha * (done + 1) ** -0.5 * subgradient(x)
        if (height := f(x)) <= lowest:
            best, lowest = x.copy(), height
    return best


@alternative(of="subgradientDescent")
def with_lists(function, slope, start, first_step, steps):
    points = [list(start)]
    while len(points) <= steps:
        size, here = first_step / math.sqrt(len(points)), points[-1]
        points.append([x - size * g for x, g in zip(here, slope(here), strict=True)])
    return points[np.argmin([function(point) for point in points])]


@alternative(of="perceptronLoss")
def loss_with_a_loop(y, tX, beta):
    return sum(max(0, -label * (row @ beta)) for label, row in zip(y, tX, strict=True)) / len(y)


@alternative(of="perceptronLoss")
def distance_of_the_errors(labels, design, weights):
    scores = design.dot(weights)
    return np.abs(scores[np.sign(scores) != labels]).sum() / labels.size


@alternative(of="perceptronSubgradient")
def boundary_counts_as_wrong(y, tX, beta):
    total = np.zeros_like(beta)
    for label, row in zip(y, tX, strict=True):
        if label * np.dot(row, beta) <= 0:
            total -= label * row
    return (total / len(y)).tolist()


@alternative(of="perceptronSubgradient")
def boundary_counts_half(labels, design, weights):
    return (np.sign(design @ weights) - labels) @ design / (2 * len(labels))
