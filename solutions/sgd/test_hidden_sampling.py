"""The randomized exercises, judged by what any right way of drawing must satisfy.

Each statistical check derives how often it fails a right solution. Together: under 3e-7 a run.
"""

import itertools
from math import isqrt

import numpy as np
from common.long_runs import MOST_COLUMNS, MOST_ROWS, MOST_STEPS, past_limit
from common.regression import FAR

from grader import (
    Portable,
    check,
    curves,
    draws,
    expect,
    expect_frequency,
    fail,
    keeps_arguments,
    shaped,
)

NEVER_DRAWN = "Some rows are never drawn. Draw from all of 0, ..., N - 1."
FAVOURS = "Your batches favour some rows. Every row must be equally likely."
PATTERN = (
    "Your batches follow a pattern, such as a slice of neighbouring rows. "
    "Every set of batchSize rows must be equally likely."
)


def generator(rng):
    return np.random.default_rng(rng.integers(2**63))


def schedule_of(*sizes):
    """A stepSize with these sizes for k = 0, 1, ..., and the last from then on."""
    return Portable(np.interp, xp=np.arange(len(sizes)), fp=np.array(sizes))


def expect_driven_by_generator(run, rng):
    """The generator's state, and nothing else, must decide the result of `run(generator)`.

    `run` must choose among over 1e10 equally likely results, so that none repeats by chance.
    """
    seed = rng.integers(2**63)
    used, twin = np.random.default_rng(seed), np.random.default_rng(seed)
    first = run(used)
    hint = None
    if used.bit_generator.state == twin.bit_generator.state:
        hint = (
            "Your function never draws from `rng`. Make every random choice with the generator "
            "that is passed in, not with np.random.* or a default_rng() of your own."
        )
    if not np.allclose(run(twin), first, rtol=0, atol=1e-12):
        fail("Two generators in the same state gave different results.", hint=hint)
    if np.allclose(run(used), first, rtol=0, atol=1e-12):
        fail("A second call with the same generator repeated the first result.", hint=hint)


def draw(student, n, size, rng, times=1):
    """A row of True and False for each of the student's batches of `size` distinct rows."""
    returned = draws(student.sampleBatch, n, size, rng, times=times)
    shaped(returned[0], np.zeros(size, int), what="the batch")
    batches = shaped(returned, np.zeros((times, size), int), what="the list of several batches")
    if batches.min() < 0 or batches.max() >= n:
        fail(f"The indices go from {batches.min()} to {batches.max()}; the rows are 0 to {n - 1}.")
    chosen = np.zeros((times, n), bool)
    np.put_along_axis(chosen, batches, True, axis=1)
    if chosen.sum() < times * size:
        fail(
            "An index appears more than once.",
            hint="Your batch can hold a row twice. Draw without replacement.",
        )
    return chosen


@check("sampleBatch")
def test_batch_follows_generator(student, rng):
    """Batches of one, some and all rows, and out of very many, decided by the generator"""
    for n, size in [(int(rng.integers(20, 30)),) * 2, (1, 1), (int(rng.integers(5, 10)), 1)]:
        draw(student, n, size, generator(rng))
    # There are C(60, 12) = 1.4e12 batches.
    expect_driven_by_generator(lambda source: draw(student, 60, 12, source), rng)
    # Past what 16 bits hold. A right batch stays below that with a chance under 1e-25.
    if not draw(student, 70_000, 900, generator(rng))[:, 2**16 :].any():
        fail(f"None of 900 indices out of 70000 was above {2**16 - 1}.", hint=NEVER_DRAWN)
    for size in past_limit(student, "sampleBatch", 899, MOST_STEPS):
        draw(student, 2 * size, size, generator(rng))


def spread_of_batch(call):
    n, size, _ = call.args
    return curves(
        "The indices of one batch, sorted",
        {"yours": np.sort(call.returned), "expected, roughly": np.linspace(0, n - 1, size)},
        x_label="position",
        y_label="row",
    )


@check("sampleBatch", points=2, plot=spread_of_batch)
def test_batch_is_uniform(student, rng):
    """Every set of rows is equally likely"""
    source = generator(rng)
    expect_no_pattern(student, source)
    expect_no_favourites(student, source)


def expect_no_favourites(student, source):
    """A right solution fails the first count under 2e-7 of the time, and each other under 1e-9."""
    # With few rows, every set can be counted.
    chosen = draw(student, 4, 2, source, times=320)
    expect_frequency(
        chosen.sum(axis=0), 320, 1 / 2, what="row {}", hint=FAVOURS, false_failures=2e-7
    )
    pairs = [chosen[:, pair].all(axis=1).sum() for pair in itertools.combinations(range(4), 2)]
    expect_frequency(pairs, 320, 1 / 6, what="one of the six pairs of rows", hint=PATTERN)
    # With many, a row that is never drawn shows in nearly full batches, and the reverse in small.
    for n, size, times in [(52, 51, 7), (130, 2, 7)]:
        counts = draw(student, n, size, source, times).sum(axis=0)
        expect_frequency(counts, times, size / n, what="row {}", hint=FAVOURS)


def expect_no_pattern(student, source):
    n, size, times = 2400, 600, 2
    chosen = draw(student, n, size, source, times)

    # In a uniform batch, the number of rows from a fixed range is hypergeometric. So is the
    # number of runs of neighbouring rows: P(r) = C(n - size + 1, r) C(size - 1, size - r) /
    # C(n, size). By Hoeffding's inequality, which holds without replacement too, the sum over the
    # draws strays from its mean by more than t with probability below 2 exp(-2 t² / (times size)).
    # That is 2 exp(-20) = 4.1e-9 for this t, and 1.7e-8 for the four counts.
    t = np.sqrt(10 * times * size)
    for end in (n // 4, n // 2, 3 * n // 4):
        count, mean = chosen[:, :end].sum(), times * size * end // n
        if abs(count - mean) > t:
            fail(
                f"In {times} batches, {count} indices were below {end}, instead of about {mean}.",
                hint=FAVOURS,
            )
    runs = times * size - (chosen[:, 1:] & chosen[:, :-1]).sum()
    mean = times * size * (n - size + 1) / n
    if abs(runs - mean) > t:
        fail(
            f"{times} batches held {runs} runs of neighbouring rows, instead of about {mean:.0f}.",
            hint=PATTERN,
        )


def descend(y, tX, beta, steps):
    """GD on all rows, with the given step sizes."""
    for step in steps:
        beta = beta + step * (y - tX @ beta) @ tX / len(y)
    return beta


def identical_rows(rng, n, residual):
    """`(y, tX, beta)` on which every batch has the full gradient, and the largest curvature."""
    row = np.append(1.0, rng.normal(size=2))
    beta = residual * rng.normal(size=3)
    return (np.full(n, row @ beta + residual), np.tile(row, (n, 1)), beta), row @ row


def slips(steps, later_step, *, n, size):
    """Pairs of the steps that a slip takes in place of `steps`, and its hint."""
    one_more = np.append(steps, later_step)
    return [
        (-steps, "Your steps go uphill. The update subtracts stepSize(k) times the gradient."),
        (-steps * size, "Your steps go uphill, and sum the batch. Subtract the batch's mean."),
        (steps * size, "Your steps are batchSize times too long: average the batch, not sum it."),
        (
            steps / size,
            "Your steps are batchSize times too short. computeStochasticGradient already "
            "averages over the batch, so do not divide again.",
        ),
        (steps * size / n, "Your batch gradient is divided by N. Divide by the batch size."),
        (steps * 2, "Your steps are twice too long. The 1/2 in the cost cancels the square's 2."),
        (one_more[1:], "Your first step has size stepSize(1). Count k from 0."),
        (steps[1:], "You skip step k = 0. The steps are k = 0, ..., maxIters - 1."),
        (one_more, "You take one step too many. The last one is k = maxIters - 1."),
        (steps[:-1], "Your result is one step behind. Return beta after all maxIters steps."),
        (np.full_like(steps, steps[0]), "All your steps have size stepSize(0). Use stepSize(k)."),
    ]


@check("stochasticGradientDescent", points=2)
def test_sgd_steps(student, rng):
    """The sizes and the number of the steps, on rows that are all the same"""
    n, size, iterations = 12, 3, 5
    problem, curvature = identical_rows(rng, n, rng.uniform(1, 2))
    first = rng.uniform(0.2, 0.3) / curvature
    step_size = schedule_of(*first * 0.8 ** np.arange(iterations + 1))
    steps = step_size(np.arange(iterations))
    returned = student.stochasticGradientDescent(
        *problem, step_size, size, iterations, generator(rng)
    )
    beta = shaped(returned, problem[2], what="beta")
    right = descend(*problem, steps)
    if not np.allclose(beta, right, rtol=1e-9, atol=0):
        for wrong_steps, hint in slips(steps, step_size(iterations), n=n, size=size):
            if np.allclose(beta, descend(*problem, wrong_steps), rtol=1e-9, atol=0):
                shown = right.round(6).tolist()
                fail(f"All rows are the same, so any batches lead to {shown}.", hint=hint)
    expect(beta, right, what="beta")

    # Tiny gradients and a rising cost are no reason to stop, or to return an earlier point.
    problem, curvature = identical_rows(rng, 4, rng.uniform(1e-4, 2e-4))
    step = rng.uniform(2.2, 2.8) / curvature
    returned = student.stochasticGradientDescent(*problem, schedule_of(step), 2, 2, generator(rng))
    expect(returned, descend(*problem, [step, step]), what="beta")
    expect_every_step(student, rng)
    expect_no_limits(student, rng)


def expect_every_step(student, rng):
    """A run with no feature on a tiny scale, one far from 0, and one that flies off."""
    y, tX = np.full(2, rng.uniform(1e-12, 2e-12)), np.ones((2, 1))
    # The first two steps have size 0, and leave beta as it is.
    knots, sizes = [1, 13], [0, rng.uniform(0.01, 0.02)]
    schedule = Portable(np.interp, xp=np.array(knots, float), fp=np.array(sizes))
    returned = student.stochasticGradientDescent(y, tX, -y[:1], schedule, 1, 13, generator(rng))
    end = y[:1] - 2 * y[:1] * np.prod(1 - schedule(np.arange(13)))
    expect(returned, end, atol=0, what="beta")

    y, start = np.full(2, FAR + rng.uniform(1, 2)), np.array([FAR])
    returned = student.stochasticGradientDescent(
        y, tX, start, schedule_of(0.25), 1, 3, generator(rng)
    )
    expect(returned, descend(y, tX, start, [0.25] * 3), rtol=1e-13, what="beta")

    problem, _ = identical_rows(rng, 1, rng.uniform(1, 2))
    schedule = Portable(np.add, rng.uniform(1e40, 2e40))
    returned = student.stochasticGradientDescent(*problem, schedule, 1, 3, generator(rng))
    expect(returned, descend(*problem, schedule(np.arange(3))), what="beta")


def expect_no_limits(student, rng):
    """Identical rows again, in a run or a tX that goes past any limit of the code's own."""
    name = "stochasticGradientDescent"
    runs = [(1, steps) for steps in past_limit(student, name, 2, MOST_STEPS)]
    runs += [(columns, 2) for columns in past_limit(student, name, 40, MOST_COLUMNS)]
    for columns, iterations in runs:
        row = np.append(1.0, rng.normal(size=columns - 1))
        problem = np.full(2, rng.uniform(2, 3)), np.tile(row, (2, 1)), np.zeros(columns)
        # Each step is a little too long, so the cost rises all the way.
        schedule = Portable(np.polyval, np.array([1e-6, 2.0001]) / (row @ row))
        returned = student.stochasticGradientDescent(
            *problem, schedule, 1, iterations, generator(rng)
        )
        beta = shaped(returned, problem[2], what="beta")
        # Each step multiplies the residual by 1 - size * curvature, and moves beta along the row.
        shares = 1 - np.cumprod(1 - schedule(np.arange(iterations)) * (row @ row))
        path = np.outer(shares, row) * problem[0][0] / (row @ row)
        is_at = np.isclose(path, beta, rtol=1e-9, atol=0).all(axis=1)
        if is_at.any() and not is_at[-1]:
            fail(
                f"This is beta after {is_at.argmax() + 1} of {iterations} steps.",
                hint="A long descent of yours is cut short, though maxIters asks for more. "
                "Drop any limit or stop of your own.",
            )
        expect(beta, path[-1], what="beta")


def one_feature_per_row(rng, n):
    """`(y, tX, beta)` on which entry i + 1 of beta moves only in steps that use row i."""
    tX = np.column_stack([np.ones(n), np.eye(n)])
    beta = rng.uniform(-1, 1, n + 1)
    return tX @ beta + rng.uniform(1, 2, n) * rng.choice([-1, 1], n), tX, beta


def recover_batches(student, rng, *, n, size, iterations):
    """How often each row was in each step's batch, read from the beta that SGD returns.

    Each step is 64 times shorter than the one before, so the batches are the digits of how far
    beta moved. The residuals start at 1 or more and change by under 0.21, so with size <= 20 all
    later steps add less than 20 * 1.27 / 63 < 0.5 to a digit, and rounding finds it.
    """
    step_size = schedule_of(*0.05 / 64.0 ** np.arange(iterations + 1))
    y, tX, beta = problem = one_feature_per_row(rng, n)
    steps = step_size(np.arange(iterations))
    returned = student.stochasticGradientDescent(
        *problem, step_size, size, iterations, generator(rng)
    )
    final = shaped(returned, beta, what="beta")
    if np.allclose(final, descend(*problem, steps), rtol=0, atol=1e-9):
        fail(
            "This is the result of gradient descent on all rows.",
            hint="Every step of yours uses all N rows. Take the gradient of batchSize random rows.",
        )
    batches = []
    for step in steps:
        move_per_use = step * (y - tX @ beta) / size
        uses = np.rint(((final - beta)[1:] / move_per_use).clip(0, size))
        batches.append(uses.astype(int))
        beta = beta + (uses * move_per_use) @ tX
    if np.any(np.sum(batches, axis=1) != size) or not np.allclose(final, beta, rtol=0, atol=1e-9):
        fail(f"No {iterations} steps on batches of size {size} lead to this beta.")
    return np.array(batches)


@check("stochasticGradientDescent", points=3)
def test_sgd_batches(student, rng):
    """Each step uses a fresh batch of batchSize random rows"""
    size = 20
    batches = recover_batches(student, rng, n=40, size=size, iterations=4)

    # A mean over 20 / m rows looks like 20 draws that hit each of those rows m times. Drawn with
    # replacement, a batch has 10 rows or fewer with probability below C(40, 10) / 4^20 = 7.7e-4,
    # and all four have with probability below 4e-13.
    repeats = np.gcd.reduce(batches, axis=None)
    if repeats > 1:
        fail(
            f"batchSize is {size}, but your batches have size {size // repeats}.",
            hint="Your batches ignore batchSize. Each step averages over batchSize rows.",
        )
    # No batch is likelier than 1 / C(40, 20) = 7.3e-12, with replacement or without. That bounds
    # the chance of one of the 40 slices by 3e-10, and that of a repeat among 6 pairs by 5e-11.
    if np.all(np.abs(batches - np.roll(batches, 1, axis=1)).sum(axis=1) == 2):
        fail(
            "Each batch is a slice of neighbouring rows.",
            hint="Your batches follow the order of the rows. Draw each batch's rows at random.",
        )
    distinct = len({batch.tobytes() for batch in batches})
    if distinct == 1:
        fail(
            "All steps used the same batch.",
            hint="You use one batch for every step. Draw a fresh one from rng inside the loop.",
        )
    if distinct < len(batches):
        fail(
            f"{len(batches)} steps used only {distinct} different batches.",
            hint="Your batches come back. Draw one for each step, or shuffle before each epoch.",
        )
    # With replacement, 80 draws stay within 20 rows with probability below C(40, 20) / 2^80, or
    # 2e-13. Without it, that takes four equal batches.
    if np.count_nonzero(batches.any(axis=0)) <= size:
        fail(f"All batches came from the same {size} of the 40 rows.", hint=NEVER_DRAWN)

    recover_batches(student, rng, n=6, size=1, iterations=2)

    # Only draws with replacement can miss a row here, with probability 2 / 2^26 = 3e-8.
    y, tX, beta = one_feature_per_row(rng, 2)
    returned = student.stochasticGradientDescent(
        y, tX, beta, schedule_of(0.01), 2, 13, generator(rng)
    )
    for row in np.flatnonzero(shaped(returned, beta, what="beta")[1:] == beta[1:]):
        fail(f"Row {row} was in none of the 13 batches.", hint=NEVER_DRAWN)

    expect_large_batch(student, rng, 2060, 103)
    for size in past_limit(student, "stochasticGradientDescent", 102, MOST_ROWS):
        prime = next(p for p in itertools.count(size) if all(p % q for q in range(2, isqrt(p) + 1)))
        expect_large_batch(student, rng, 2 * prime, prime)


def expect_large_batch(student, rng, n, size):
    """One step of size 1 from zero, with outputs of 1, ends at the mean of the batch's rows."""
    tX = np.column_stack([np.ones(n), np.arange(n) >= n // 2, rng.integers(1000, size=(n, 2))])
    returned = student.stochasticGradientDescent(
        np.ones(n), tX, np.zeros(4), schedule_of(1.0), size, 1, generator(rng)
    )
    sums = size * shaped(returned, np.zeros(4), what="beta")
    # The size is a prime, so means of any other number of whole numbers give fractions here.
    if not (np.allclose(sums, sums.round(), rtol=0, atol=1e-4) and 0 <= round(sums[1]) <= size):
        fail(f"No step on a batch of {size} rows leads to this beta.")
    what = f"a row from {n // 2} on"
    expect_frequency(round(sums[1]), size, 1 / 2, what=what, hint=FAVOURS)


@check("stochasticGradientDescent")
def test_sgd_follows_generator(student, rng):
    """The generator decides the batches, and the arrays stay unchanged"""
    y, tX, beta = one_feature_per_row(rng, 40)

    def run(source):
        # The result shows the first batch, one of at least C(40, 20) = 1.4e11.
        returned = keeps_arguments(
            student.stochasticGradientDescent, y, tX, beta, schedule_of(0.1), 20, 2, source
        )
        return shaped(returned, beta, what="beta")

    expect_driven_by_generator(run, rng)
