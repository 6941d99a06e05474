"""The figures of the handouts. They draw whatever your own functions return."""

import matplotlib.pyplot as plt
import numpy as np


def fitted_lines(y, X, lines):
    """The data of one feature, and a line for each entry of `{label: beta}`."""
    axes = _axes("$x$", "$y$")
    axes.scatter(X[:, 0], y, color="gray", s=14)
    ends = np.array([X.min(), X.max()])
    for label, (intercept, slope) in lines.items():
        axes.plot(ends, intercept + slope * ends, label=label)
    _show(axes)


def cost_contours(cost, y, tX, paths):
    """Level lines of `cost(y, tX, beta)`, and each `{label: list of betas}` as a path."""
    paths = {label: np.array(path, dtype=float) for label, path in paths.items()}
    bottom = np.linalg.pinv(tX) @ y
    points = np.vstack([*paths.values(), bottom])
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.25 * (high - low).max() + 0.5
    intercepts, slopes = np.linspace(low - margin, high + margin, 60).T
    heights = [[cost(y, tX, np.array([b0, b1])) for b0 in intercepts] for b1 in slopes]
    # Levels that crowd towards the bottom keep the rings of a bowl evenly spaced.
    levels = np.min(heights) + np.ptp(heights) * np.linspace(0.03, 1, 16) ** 2
    axes = _axes(r"intercept $\beta_0$", r"slope $\beta_1$")
    axes.contour(intercepts, slopes, heights, np.unique(levels), colors="silver", linewidths=0.8)
    axes.set_aspect("equal")
    for label, path in paths.items():
        axes.plot(*path.T, "o-", markersize=3.5, linewidth=1, label=label)
    axes.plot(*bottom, "k*", label="least squares")
    _show(axes)


def cost_curves(runs):
    """Each `{label: costs}` against the iteration, on a logarithmic scale."""
    axes = _axes("iteration", "cost")
    for label, costs in runs.items():
        axes.semilogy(range(1, len(costs) + 1), costs, label=label)
    _show(axes)


def iterates(runs, goal):
    """Each `{label: iterates of one parameter}` in a panel of its own, beside the goal."""
    _, panels = plt.subplots(1, len(runs), figsize=(9, 2.8), sharey=True, layout="constrained")
    for axes, (label, values) in zip(np.ravel(panels), runs.items(), strict=True):
        axes.axhline(goal, color="silver")
        axes.plot(values, "o-", markersize=3.5, linewidth=1)
        axes.set(title=label, xlabel="iteration")
    plt.show()


def line_search(f, x, g, c, chosen):
    """f along the direction -g, the line that a step must get below, and the chosen step."""
    steps = np.linspace(0, 2.5 * chosen, 100)
    axes = _axes(r"step size $\alpha$", "")
    axes.plot(steps, [f(x - step * g) for step in steps], label=r"$f(x - \alpha g)$")
    axes.plot(steps, f(x) - c * steps * (g @ g), "--", label="low enough")
    axes.plot(chosen, f(x - chosen * g), "o", label="your step")
    _show(axes)


def _axes(x_label, y_label):
    _, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    axes.set(xlabel=x_label, ylabel=y_label)
    return axes


def _show(axes):
    axes.legend()
    plt.show()
