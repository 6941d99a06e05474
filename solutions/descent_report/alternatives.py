import numpy as np

from grader import alternative


@alternative(of="descentCosts")
def follows_the_residuals(y, tX, beta, alpha, steps):
    e = y - tX @ beta
    costs = np.empty(steps + 1)
    for k in range(steps + 1):
        costs[k] = np.mean(e**2) / 2
        e = e - alpha * tX @ (tX.T @ e) / len(y)
    return costs


@alternative(of="batchCosts")
def row_by_row(y, tX, beta, alpha, batches):
    path = [beta]
    for rows in batches:
        pulls = [(y[n] - tX[n] @ path[-1]) * tX[n] for n in rows]
        path.append(path[-1] + alpha * np.mean(pulls, axis=0))
    return np.array([np.sum((y - tX @ point) ** 2) / (2 * len(y)) for point in path])
