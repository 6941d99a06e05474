"""The linear model's cost, and a descent on it that is driven by your own `minimize`."""

import numpy as np


def cost(y, tX, beta):
    """Half of the mean squared error."""
    return np.mean(np.square(tX @ beta - y)) / 2


def descent_path(minimize, y, tX, alpha, steps):
    """The start at zero, and the points after each of `steps` steps of size alpha."""
    path = [np.zeros(tX.shape[1])]
    for _ in range(steps):
        point, _ = minimize(lambda beta: (tX @ beta - y) @ tX / len(y), path[-1], alpha, 1e-12, 1)
        path.append(np.array(point))
    return path
