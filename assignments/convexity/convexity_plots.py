"""The figures of this handout. They draw whatever your own functions return."""

import matplotlib.pyplot as plt
import numpy as np


def chords(f, points, gaps):
    """The graph of f, with the chord and the gap of each `(a, b, t, gap)`."""
    _, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    xs = np.linspace(min(points), max(points), 200)
    axes.plot(xs, [f(x) for x in xs], color="black", label="$f$")
    for index, (a, b, t, gap) in enumerate(gaps):
        x, color = a + t * (b - a), f"C{index}"
        label = f"from {a:.3g} to {b:.3g}: your gap at t = {t} is {gap:.3g}"
        axes.plot([a, b], [f(a), f(b)], "o-", color=color, markersize=4, label=label)
        axes.plot([x, x], [f(x), f(x) + gap], ":", color=color, linewidth=2)
    axes.set(xlabel="$x$", ylabel="$f(x)$")
    axes.legend()
    plt.show()


def curvature(f, xs, second_derivatives):
    """The graph of f above its second derivative, shaded where that is negative."""
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(6, 4), layout="constrained")
    top.plot(xs, [f(x) for x in xs], color="black")
    bottom.plot(xs, second_derivatives)
    bottom.axhline(0, color="gray", linewidth=0.8)
    for axes in (top, bottom):
        negative, full_height = np.less(second_derivatives, 0), axes.get_xaxis_transform()
        axes.fill_between(xs, 0, 1, where=negative, color="C1", alpha=0.2, transform=full_height)
    top.set(ylabel="$f(x)$")
    bottom.set(xlabel="$x$", ylabel="your $f''(x)$")
    plt.show()


def surfaces(titled):
    """For each `(title, f)`, the graph of f around the origin. f takes a vector of two numbers."""
    figure = plt.figure(figsize=(2.6 * len(titled), 2.8), layout="constrained")
    grid = np.meshgrid(*[np.linspace(-1, 1, 21)] * 2)
    for index, (title, f) in enumerate(titled, start=1):
        axes = figure.add_subplot(1, len(titled), index, projection="3d")
        axes.plot_surface(*grid, np.apply_along_axis(f, 0, grid), cmap="viridis")
        axes.set(title=title, xticks=[], yticks=[], zticks=[])
    plt.show()
