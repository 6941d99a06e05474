from itertools import pairwise

import numpy as np
from sgd import (
    computeStochasticGradient,
    computeSubgradientMAE,
    perceptronLoss,
    perceptronSubgradient,
    sampleBatch,
    stochasticGradientDescent,
    subgradientDescent,
)

from grader import mistake


@mistake(of="computeSubgradientMAE")
def gradient_of_the_squares(y, tX, beta):
    """This is the gradient of the squared cost. The MAE needs only the signs of the residuals."""
    return -tX.T @ (y - tX @ beta) / len(y)


@mistake(of="computeSubgradientMAE")
def mae_with_a_half(y, tX, beta):
    """Your subgradient is half the expected one. The MAE has no 1/2: divide by N."""
    return computeSubgradientMAE(y, tX, beta) / 2


@mistake(of="computeSubgradientMAE")
def mae_uphill(y, tX, beta):
    """Every entry has the opposite sign. With e = y - tX @ beta, the formula has a minus."""
    return -computeSubgradientMAE(y, tX, beta)


@mistake(of="computeSubgradientMAE")
def mae_summed(y, tX, beta):
    """Your subgradient is N times the expected one. The MAE is a mean: divide by N."""
    return computeSubgradientMAE(y, tX, beta) * len(y)


@mistake(of="computeSubgradientMAE")
def mae_with_residuals(y, tX, beta):
    """You return a pair. Return the subgradient alone, without the residuals."""
    return computeSubgradientMAE(y, tX, beta), y - tX @ beta


@mistake(of="computeSubgradientMAE")
def divides_zero_by_zero(y, tX, beta):
    """A residual of 0 gives you NaN, as e / abs(e) does.

    Use a slope from -1 to 1 there, as np.sign does.
    """
    e = y - tX @ beta
    with np.errstate(invalid="ignore"):
        return -tX.T @ (e / np.abs(e)) / len(y)


@mistake(of="computeSubgradientMAE")
def kinks_not_counted(y, tX, beta):
    """You leave rows with a residual of 0 out of the count. Divide by N, all the rows."""
    kept = y != tX @ beta
    return computeSubgradientMAE(y[kept], tX[kept], beta)


@mistake(of="computeSubgradientMAE")
def slopes_of_one_and_zero(y, tX, beta):
    """Rows with a negative residual add nothing to your result. Their sign is -1, not 0."""
    return -tX.T @ (y - tX @ beta > 0) / len(y)


@mistake(of="computeSubgradientMAE")
def absolute_residuals(y, tX, beta):
    """You weigh each row by |e|. The slope of |e| is the sign of e: use that."""
    return -tX.T @ np.abs(y - tX @ beta) / len(y)


@mistake(of="computeSubgradientMAE")
def sign_of_the_sum(y, tX, beta):
    """You take signs after summing over the rows. Take the sign of each residual first."""
    return -np.sign(tX.T @ (y - tX @ beta)) / len(y)


@mistake(of="sampleBatch")
def with_replacement(N, batchSize, rng):
    """Your batch can hold a row twice. Draw without replacement."""
    return rng.integers(N, size=batchSize)


@mistake(of="sampleBatch")
def chosen_by_global_generator(N, batchSize, rng):
    """Your function never draws from `rng`. Use it in place of np.random."""
    return np.random.choice(N, batchSize, replace=False)


@mistake(of="sampleBatch")
def chosen_by_own_generator(N, batchSize, rng):
    """Every batch of yours is the same, as from a generator made anew. Draw from `rng`."""
    return np.random.default_rng(0).choice(N, batchSize, replace=False)


@mistake(of="sampleBatch")
def counts_rows_from_one(N, batchSize, rng):
    """Your indices go from 1 to N. Rows are counted from 0 to N - 1."""
    return sampleBatch(N, batchSize, rng) + 1


@mistake(of="sampleBatch")
def shuffles_the_first_rows(N, batchSize, rng):
    """You only shuffle the first batchSize rows. Draw from all N."""
    return rng.permutation(batchSize)


@mistake(of="sampleBatch")
def random_slice(N, batchSize, rng):
    """Your batch is a slice of neighbouring rows. Every set of rows must be equally likely."""
    return rng.integers(N - batchSize + 1) + np.arange(batchSize)


@mistake(of="sampleBatch")
def never_the_last_row(N, batchSize, rng):
    """You leave out the last row unless the batch needs it. Draw from all of 0, ..., N - 1."""
    return sampleBatch(max(N - 1, batchSize), batchSize, rng)


@mistake(of="sampleBatch")
def always_row_zero(N, batchSize, rng):
    """Row 0 is in every batch of yours. Every row must be equally likely."""
    return np.append(0, 1 + rng.permutation(N - 1)[: batchSize - 1])


@mistake(of="computeStochasticGradient")
def sums_the_batch(y, tX, beta, batch):
    """You sum over the batch, as the lecture notes do. Take the mean: divide by len(batch)."""
    return computeStochasticGradient(y, tX, beta, batch) * len(batch)


@mistake(of="computeStochasticGradient")
def divides_by_all_rows(y, tX, beta, batch):
    """You divide by N. The mean is over the batch: divide by len(batch)."""
    return computeStochasticGradient(y, tX, beta, batch) * len(batch) / len(y)


@mistake(of="computeStochasticGradient")
def averages_twice(y, tX, beta, batch):
    """Your gradient is len(batch) times too small. Do you divide a mean once more?"""
    return computeStochasticGradient(y, tX, beta, batch) / len(batch)


@mistake(of="computeStochasticGradient")
def ignores_the_batch(y, tX, beta, batch):
    """This is the gradient of all N rows. Use only y[batch] and tX[batch]."""
    return -tX.T @ (y - tX @ beta) / len(y)


@mistake(of="computeStochasticGradient")
def first_row_of_the_batch(y, tX, beta, batch):
    """You use only the first row of the batch. Average over all of its rows."""
    return computeStochasticGradient(y, tX, beta, batch[:1])


@mistake(of="computeStochasticGradient")
def cost_without_the_half(y, tX, beta, batch):
    """Your gradient is twice the expected one. This course's cost has a 1/2 that cancels the 2."""
    return 2 * computeStochasticGradient(y, tX, beta, batch)


@mistake(of="computeStochasticGradient")
def batch_uphill(y, tX, beta, batch):
    """Every entry has the opposite sign. With e = y - tX @ beta, the gradient has a minus."""
    return -computeStochasticGradient(y, tX, beta, batch)


@mistake(of="computeStochasticGradient")
def batch_with_residuals(y, tX, beta, batch):
    """You return a pair. Return the gradient alone, without the residuals."""
    return computeStochasticGradient(y, tX, beta, batch), (y - tX @ beta)[batch]


@mistake(of="computeStochasticGradient")
def batch_of_the_mae(y, tX, beta, batch):
    """This is a subgradient of the MAE. Here the cost is the squared one: use e, not its sign."""
    return computeSubgradientMAE(y[batch], tX[batch], beta)


@mistake(of="robbinsMonro")
def power_of_k_alone(k, r):
    """You raise only k to the power r. The base is (1 + k), in brackets."""
    return 1 / (1 + k**r)


@mistake(of="robbinsMonro")
def growing_steps(k, r):
    """Your steps grow with k. Divide 1 by (1 + k) ** r."""
    return (1 + k) ** r


@mistake(of="robbinsMonro")
def ignores_the_exponent(k, r):
    """You return 1 / (1 + k) whatever r is. Raise (1 + k) to the power r."""
    return 1 / (1 + k)


@mistake(of="satisfiesRobbinsMonro")
def includes_a_half(r):
    """Look at the lower end again: there the squares are 1, 1/2, 1/3, ... Is their sum finite?"""
    return 0.5 <= r <= 1


@mistake(of="satisfiesRobbinsMonro")
def excludes_one(r):
    """Look at the upper end again: there the steps are 1, 1/2, 1/3, ... Is their sum finite?"""
    return 0.5 < r < 1


@mistake(of="satisfiesRobbinsMonro")
def swaps_the_ends(r):
    """Your range is right but for both its ends. Remember that 1 + 1/2 + 1/3 + ... is infinite."""
    return 0.5 <= r < 1


@mistake(of="satisfiesRobbinsMonro")
def squares_only(r):
    """You test only the squares. The steps themselves must also sum to infinity."""
    return r > 0.5


@mistake(of="satisfiesRobbinsMonro")
def steps_only(r):
    """You test only that the steps sum to infinity. Their squares must also have a finite sum."""
    return r <= 1


# These are recognized in students who draw as the reference does. For all others, the checks in
# test_hidden_sampling.py name the cause.
@mistake(of="stochasticGradientDescent")
def plus_sign(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Your steps go uphill. Subtract the gradient: the plus in the lecture notes is a slip."""
    return stochasticGradientDescent(y, tX, beta, lambda k: -stepSize(k), batchSize, maxIters, rng)


@mistake(of="stochasticGradientDescent")
def steps_by_the_sum(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Your steps are batchSize times too long. Average over the batch; do not sum."""
    return stochasticGradientDescent(
        y, tX, beta, lambda k: stepSize(k) * batchSize, batchSize, maxIters, rng
    )


@mistake(of="stochasticGradientDescent")
def divides_again(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Your steps are batchSize times too short.

    computeStochasticGradient has already taken the mean: do not divide again.
    """
    return stochasticGradientDescent(
        y, tX, beta, lambda k: stepSize(k) / batchSize, batchSize, maxIters, rng
    )


@mistake(of="stochasticGradientDescent")
def counts_steps_from_one(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Your first step has size stepSize(1). Count k from 0."""
    return stochasticGradientDescent(
        y, tX, beta, lambda k: stepSize(k + 1), batchSize, maxIters, rng
    )


@mistake(of="stochasticGradientDescent")
def one_step_more(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """You take one step too many. The last one is k = maxIters - 1."""
    return stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters + 1, rng)


@mistake(of="stochasticGradientDescent")
def one_step_behind(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Your result is one step behind. Return beta after all maxIters steps."""
    return stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters - 1, rng)


@mistake(of="stochasticGradientDescent")
def ignores_the_batch_size(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Each step of yours uses one row. Draw batchSize rows, and average over them."""
    return stochasticGradientDescent(y, tX, beta, stepSize, 1, maxIters, rng)


@mistake(of="stochasticGradientDescent")
def never_samples(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Every step of yours uses all N rows, as GD does. Use batchSize random rows."""
    return stochasticGradientDescent(y, tX, beta, stepSize, len(y), maxIters, rng)


@mistake(of="stochasticGradientDescent")
def own_generator(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """Your batches do not follow `rng`, as if you made a generator. Draw them from `rng`."""
    own = np.random.default_rng(0)
    return stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters, own)


@mistake(of="stochasticGradientDescent")
def draws_from_the_first_rows(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """You draw only from the first batchSize rows. Draw from all N."""
    for k in range(maxIters):
        batch = rng.integers(batchSize, size=batchSize)
        beta = beta - stepSize(k) * computeStochasticGradient(y, tX, beta, batch)
    return beta


@mistake(of="stochasticGradientDescent")
def reuses_one_batch(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """You use one batch for every step. Draw a fresh one inside the loop."""
    batch = sampleBatch(len(y), batchSize, rng)
    for k in range(maxIters):
        beta = beta - stepSize(k) * computeStochasticGradient(y, tX, beta, batch)
    return beta


@mistake(of="stochasticGradientDescent")
def fixed_order(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """You go through the rows in their given order. Draw each batch at random, with `rng`."""
    for k in range(maxIters):
        batch = (k * batchSize + np.arange(batchSize)) % len(y)
        beta = beta - stepSize(k) * computeStochasticGradient(y, tX, beta, batch)
    return beta


@mistake(of="stochasticGradientDescent")
def updates_beta_in_place(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """You change the caller's beta, as `beta -= ...` does. Write `beta = beta - ...`."""
    beta[:] = stochasticGradientDescent(y, tX, beta, stepSize, batchSize, maxIters, rng)
    return beta


@mistake(of="stochasticGradientDescent")
def stops_on_flat_ground(y, tX, beta, stepSize, batchSize, maxIters, rng):
    """You stop when a gradient is tiny. Take all maxIters steps."""
    for k in range(maxIters):
        g = computeStochasticGradient(y, tX, beta, sampleBatch(len(y), batchSize, rng))
        if np.linalg.norm(g) < 1e-8:
            break
        beta = beta - stepSize(k) * g
    return beta


def walk(subgradient, x, steps):
    points = [x]
    for step in steps:
        points.append(points[-1] - step * subgradient(points[-1]))
    return points


def shrinking(alpha, maxIters):
    return alpha / np.sqrt(np.arange(1, maxIters + 1))


@mistake(of="subgradientDescent")
def returns_the_last_point(f, subgradient, x, alpha, maxIters):
    """You return the last point, but a step can go uphill: return the one of lowest f.

    If you do keep a best point, check that you return it, and that it is a copy which no later `-=`
    changes.
    """
    return walk(subgradient, x, shrinking(alpha, maxIters))[-1]


@mistake(of="subgradientDescent")
def forgets_the_start(f, subgradient, x, alpha, maxIters):
    """You never return the start, but it can be the best point of all."""
    return min(walk(subgradient, x, shrinking(alpha, maxIters))[1:], key=f)


@mistake(of="subgradientDescent")
def forgets_the_last_point(f, subgradient, x, alpha, maxIters):
    """The point after step t = maxIters never counts. Take that step, and compare its f too."""
    return subgradientDescent(f, subgradient, x, alpha, maxIters - 1)


@mistake(of="subgradientDescent")
def fixed_step(f, subgradient, x, alpha, maxIters):
    """All your steps have size alpha. Step t has size alpha / sqrt(t)."""
    return min(walk(subgradient, x, [alpha] * maxIters), key=f)


@mistake(of="subgradientDescent")
def no_square_root(f, subgradient, x, alpha, maxIters):
    """Your step t has size alpha / t. Divide by the square root of t."""
    return min(walk(subgradient, x, alpha / np.arange(1, maxIters + 1)), key=f)


@mistake(of="subgradientDescent")
def starts_at_the_second_size(f, subgradient, x, alpha, maxIters):
    """Your first step has size alpha / sqrt(2). With t counted from 1, it has size alpha."""
    return min(walk(subgradient, x, shrinking(alpha, maxIters + 1)[1:]), key=f)


@mistake(of="subgradientDescent")
def refuses_uphill_steps(f, subgradient, x, alpha, maxIters):
    """You undo steps that go uphill. Go on from the newest point, and keep the best one aside."""
    for step in shrinking(alpha, maxIters):
        x = min(x, x - step * subgradient(x), key=f)
    return x


@mistake(of="subgradientDescent")
def returns_the_lowest_value(f, subgradient, x, alpha, maxIters):
    """You return the lowest value of f. Return the point at which f has it."""
    return f(subgradientDescent(f, subgradient, x, alpha, maxIters))


@mistake(of="subgradientDescent")
def keeps_the_highest(f, subgradient, x, alpha, maxIters):
    """You return the visited point of highest f, not lowest. Check which way you compare."""
    return max(walk(subgradient, x, shrinking(alpha, maxIters)), key=f)


@mistake(of="subgradientDescent")
def beats_the_previous_point(f, subgradient, x, alpha, maxIters):
    """You return the last point that is lower than the one before it.

    Compare each point with the best one so far.
    """
    points = walk(subgradient, x, shrinking(alpha, maxIters))
    return [x, *(new for old, new in pairwise(points) if f(new) < f(old))][-1]


@mistake(of="subgradientDescent")
def stops_at_the_first_rise(f, subgradient, x, alpha, maxIters):
    """Your search ends at the first step that goes uphill. Take all maxIters steps."""
    points = walk(subgradient, x, shrinking(alpha, maxIters))
    return next((old for old, new in pairwise(points) if f(new) >= f(old)), points[-1])


@mistake(of="subgradientDescent")
def steps_of_unit_length(f, subgradient, x, alpha, maxIters):
    """You scale the subgradient to length 1. Multiply it by alpha / sqrt(t) as it is."""

    def direction(point):
        return subgradient(point) / np.linalg.norm(subgradient(point))

    return subgradientDescent(f, direction, x, alpha, maxIters)


@mistake(of="subgradientDescent")
def first_subgradient_throughout(f, subgradient, x, alpha, maxIters):
    """Every step of yours follows the start's subgradient. Take it anew at the newest point."""
    return subgradientDescent(f, lambda _: subgradient(x), x, alpha, maxIters)


@mistake(of="perceptronLoss")
def loss_summed(y, tX, beta):
    """Your loss is N times the expected one. Take the mean over the rows, not the sum."""
    return perceptronLoss(y, tX, beta) * len(y)


@mistake(of="perceptronLoss")
def charges_the_right_side(y, tX, beta):
    """You charge for the rows that are classified correctly.

    Check the signs: a row costs max(0, -margin), and its margin is y times its score.
    """
    return perceptronLoss(-y, tX, beta)


@mistake(of="perceptronLoss")
def hinge_loss(y, tX, beta):
    """This is the hinge loss, max(0, 1 - margin). The perceptron loss has no 1."""
    return np.mean(np.maximum(0, 1 - y * (tX @ beta)))


@mistake(of="perceptronLoss")
def counts_the_errors(y, tX, beta):
    """You count the misclassified rows. Each of them costs -margin, not 1."""
    return np.mean(y * (tX @ beta) < 0)


@mistake(of="perceptronLoss")
def maximum_of_the_mean(y, tX, beta):
    """You average before you cut off at 0. Take max(0, -margin) of each row first."""
    return max(0, -np.mean(y * (tX @ beta)))


@mistake(of="perceptronLoss")
def mean_loss_of_the_errors(y, tX, beta):
    """You average over the misclassified rows only. The others count too, as 0: divide by N."""
    return perceptronLoss(y, tX, beta) * len(y) / max(1, np.sum(y * (tX @ beta) < 0))


@mistake(of="perceptronLoss")
def number_of_errors(y, tX, beta):
    """You return the number of misclassified rows. The loss is the mean of max(0, -margin)."""
    return np.sum(y * (tX @ beta) < 0)


@mistake(of="perceptronLoss")
def margin_without_the_label(y, tX, beta):
    """Your loss does not depend on the labels. A row's margin is y times its score."""
    return np.mean(np.maximum(0, -tX @ beta))


@mistake(of="perceptronLoss")
def never_cut_off(y, tX, beta):
    """Correct rows lower your loss. They cost 0: take max(0, -margin) of each row."""
    return np.mean(-y * (tX @ beta))


@mistake(of="perceptronLoss")
def absolute_margins(y, tX, beta):
    """You charge every row the size of its margin. A row with a positive margin costs 0."""
    return np.mean(np.abs(tX @ beta))


@mistake(of="perceptronLoss")
def worst_row(y, tX, beta):
    """You return the loss of the worst row. Take the mean of all the rows' losses."""
    return max(0, np.max(-y * (tX @ beta)))


@mistake(of="perceptronSubgradient")
def perceptron_uphill(y, tX, beta):
    """Every entry has the opposite sign. A misclassified row adds -y * x, with a minus."""
    return -perceptronSubgradient(y, tX, beta)


@mistake(of="perceptronSubgradient")
def perceptron_summed(y, tX, beta):
    """Your subgradient is N times the expected one. The loss is a mean: divide by N."""
    return perceptronSubgradient(y, tX, beta) * len(y)


@mistake(of="perceptronSubgradient")
def every_row_counts(y, tX, beta):
    """You use every row. A row with a positive margin has no loss, and adds nothing."""
    return -tX.T @ y / len(y)


@mistake(of="perceptronSubgradient")
def mean_of_the_errors(y, tX, beta):
    """You divide by the number of misclassified rows. Divide by N, the number of all rows."""
    wrong = y * (tX @ beta) < 0
    return -tX[wrong].T @ y[wrong] / max(1, wrong.sum())


@mistake(of="perceptronSubgradient")
def label_minus_prediction(y, tX, beta):
    """Your subgradient is twice the expected one.

    If you use y - sign(score): on a wrong row that is 2y, not y.
    """
    return -tX.T @ (y - np.sign(tX @ beta)) / len(y)


@mistake(of="perceptronSubgradient")
def rows_without_the_label(y, tX, beta):
    """A misclassified row adds -x to your sum, whatever its label. It should add -y * x."""
    return -tX[y * (tX @ beta) < 0].sum(axis=0) / len(y)


@mistake(of="perceptronSubgradient")
def picks_by_the_score(y, tX, beta):
    """You pick the rows with a negative score. A row is wrong if y times its score is negative."""
    return -tX.T @ (y * (tX @ beta < 0)) / len(y)


@mistake(of="perceptronSubgradient")
def picks_the_right_rows(y, tX, beta):
    """You sum over the rows that are classified correctly. Only a negative margin has a loss."""
    return perceptronSubgradient(y, tX, -beta)


@mistake(of="perceptronSubgradient")
def hinge_subgradient(y, tX, beta):
    """You use the rows with a margin below 1, as for the hinge loss. Here the limit is 0."""
    return -tX.T @ (y * (y * (tX @ beta) < 1)) / len(y)


@mistake(of="perceptronSubgradient")
def weighs_by_the_loss(y, tX, beta):
    """You weigh each misclassified row by its loss. It adds -y * x, however wrong it is."""
    return -tX.T @ (y * np.maximum(0, -y * (tX @ beta))) / len(y)


@mistake(of="perceptronSubgradient")
def first_error_only(y, tX, beta):
    """Only the first misclassified row counts in your result. Sum over all of them."""
    first = np.flatnonzero(y * (tX @ beta) < 0)[:1]
    return -tX[first].T @ y[first] / len(y)
