import itertools

import numpy as np


def residuals(y, tX, beta):
    return y - tX @ beta


def combinations(grids):
    return np.array(list(itertools.product(*grids)))
