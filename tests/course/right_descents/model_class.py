from collections import namedtuple
from dataclasses import dataclass

import numpy as np

Fit = namedtuple("Fit", "beta cost")


@dataclass
class Model:
    y: np.ndarray
    tX: np.ndarray
    beta: np.ndarray

    @property
    def errors(self):
        return self.y - self.tX.dot(self.beta)

    def cost(self):
        return (self.errors.var() + self.errors.mean() ** 2) / 2

    def gradient(self):
        return -(self.errors * self.tX.T).mean(axis=1)

    def step(self, size):
        g = self.gradient()
        self.beta = self.beta - size * g
        return g.dot(g)


def addIntercept(X):
    return np.roll(np.c_[X, np.ones(len(X))], 1, axis=1)


def computeCost(*args):
    return Model(*args).cost()


def computeMAE(*args):
    return abs(Model(*args).errors).mean()


def gridSearch(y, tX, grids):
    points = np.transpose([axis.ravel() for axis in np.meshgrid(*grids)])
    best = min((Model(y, tX, point) for point in points), key=Model.cost)
    return Fit(best.beta, best.cost())


def computeGradient(*args):
    return Model(*args).gradient()


def gradientDescent(y, tX, beta, alpha, maxIters, tol=1e-5):
    model, costs = Model(y, tX, beta), []
    for _ in range(maxIters):
        steepness = model.step(alpha)
        costs.append(model.cost())
        if steepness < tol:
            break
    return Fit(model.beta, costs)
