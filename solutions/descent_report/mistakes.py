import numpy as np
from descent_report import batchCosts, computeCost, computeGradient, descentCosts

from grader import mistake


@mistake(of="descentCosts")
def leaves_out_the_start(y, tX, beta, alpha, steps):
    """The cost at the start is missing. Record it before the first step: steps + 1 costs in all."""
    return descentCosts(y, tX, beta, alpha, steps)[1:]


@mistake(of="descentCosts")
def leaves_out_the_end(y, tX, beta, alpha, steps):
    """The cost after the last step is missing. There are steps + 1 costs in all."""
    return descentCosts(y, tX, beta, alpha, steps)[:-1]


@mistake(of="descentCosts")
def climbs(y, tX, beta, alpha, steps):
    """Your steps go uphill. The gradient points to where the cost rises, so subtract it."""
    return descentCosts(y, tX, beta, -alpha, steps)


@mistake(of="batchCosts")
def adds_the_step(y, tX, beta, alpha, batches):
    """Your steps go uphill. The plus sign in the lecture notes is a slip: subtract the step."""
    return batchCosts(y, tX, beta, -alpha, batches)


@mistake(of="batchCosts")
def sums_over_the_batch(y, tX, beta, alpha, batches):
    """Your gradient is a sum over the batch, as in the lecture notes. Take the mean."""
    costs = [computeCost(y, tX, beta)]
    for rows in batches:
        beta = beta - alpha * len(rows) * computeGradient(y[rows], tX[rows], beta)
        costs.append(computeCost(y, tX, beta))
    return np.array(costs)


@mistake(of="batchCosts")
def cost_of_the_batch(y, tX, beta, alpha, batches):
    """You record the cost on the batch. Step by the batch, but record the cost on all rows."""
    costs = [computeCost(y, tX, beta)]
    for rows in batches:
        beta = beta - alpha * computeGradient(y[rows], tX[rows], beta)
        costs.append(computeCost(y[rows], tX[rows], beta))
    return np.array(costs)


@mistake(of="batchCosts")
def ignores_the_batches(y, tX, beta, alpha, batches):
    """Each of your steps uses all rows. Take the gradient on the rows of its batch alone."""
    return descentCosts(y, tX, beta, alpha, len(batches))
