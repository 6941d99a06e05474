"""The figures that only this handout needs. They draw whatever your own functions return."""

import matplotlib.pyplot as plt
import numpy as np


def gradient_clouds(clouds, full):
    """Each `{label: list of gradients}` as a cloud of dots, around the full gradient."""
    _, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    for label, gradients in clouds.items():
        axes.scatter(*np.transpose(gradients), s=10, alpha=0.6, label=label)
    axes.scatter(*full, color="black", marker="x", s=70, label="all rows")
    axes.set(xlabel=r"slope along $\beta_0$", ylabel=r"slope along $\beta_1$")
    axes.legend()
    plt.show()


def boundaries(y, tX, classifiers):
    """Two classes with two features, and where each `{label: beta}` has a score of 0."""
    _, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    axes.scatter(*tX[y > 0, 1:].T, color="black", marker="+", label="$y = +1$")
    axes.scatter(*tX[y < 0, 1:].T, color="gray", s=14, label="$y = -1$")
    axes.set(xlabel="$x_1$", ylabel="$x_2$", xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for index, (label, (intercept, w1, w2)) in enumerate(classifiers.items()):
        if w1 or w2:
            nearest = -intercept * np.array([w1, w2]) / (w1**2 + w2**2)
            along = np.array([-w2, w1]) / np.hypot(w1, w2)
            axes.axline(nearest, nearest + along, color=f"C{index}", label=label)
    axes.legend()
    plt.show()
