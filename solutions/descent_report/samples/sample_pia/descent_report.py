"""A sample: the questions are deleted, so the answers have no place."""

import matplotlib.pyplot as plt
import numpy as np
from course_data import noisy_line, running_example
from demo import demo


def computeCost(y, tX, beta):
    """The cost L at beta."""
    e = y - tX @ beta
    return e @ e / (2 * len(y))


def computeGradient(y, tX, beta):
    """The gradient of L at beta."""
    return -tX.T @ (y - tX @ beta) / len(y)


def descentCosts(y, tX, beta, alpha, steps):
    """Return the steps + 1 costs along the way, as a flat array."""
    history = np.zeros(steps + 1)
    b = beta.copy()
    for k in range(steps + 1):
        history[k] = computeCost(y, tX, b)
        b -= alpha * computeGradient(y, tX, b)
    return history


y, X, tX = running_example()
with demo():
    print(descentCosts(y, tX, np.zeros(2), 0.5, 3))

def batchCosts(y, tX, beta, alpha, batches):
    """Return the len(batches) + 1 costs on all rows, as a flat array."""
    result = np.empty(len(batches) + 1)
    result[0] = computeCost(y, tX, beta)
    for k, rows in enumerate(batches, start=1):
        e = y[rows] - tX[rows] @ beta
        beta = beta + alpha * e @ tX[rows] / len(rows)
        result[k] = computeCost(y, tX, beta)
    return result


y, X, tX = noisy_line()
start = np.zeros(2)
generator = np.random.default_rng(1)
batches = [generator.choice(len(y), size=2, replace=False) for _ in range(40)]
print("the eigenvalues of tX.T @ tX / N:", np.linalg.eigvalsh(tX.T @ tX / len(y)))

for a in [0.05, 0.3, 1.25]:
    plt.plot(descentCosts(y, tX, start, a, 40), label=f"GD {a}")
plt.plot(batchCosts(y, tX, start, 0.3, batches), label="SGD 0.3")
plt.yscale("log")
plt.xlabel("step")
plt.ylabel("cost")
plt.legend()
plt.show()

# Divergence
# With 1.25 we overshoot the minimum and end up
# further away than before. The factor is 1 - alpha * lambda_max, so we need alpha < 2 / 1.65 = 1.21.

# Noise
# SGD is random. Use a smaller step size.
