"""A sample class of independent answers to three exercises, and copies of one unusual answer."""

import json
import random

from gradebook.classroom import Course
from support import write_tree

HANDED_OUT = """\
import numpy as np


def show(values):
    for position, value in enumerate(values):
        print(f"{position:3}: {value:8.3f}")
    lowest, highest = np.min(values), np.max(values)
    print("from", lowest, "to", highest)
"""
ASSIGNMENT = {
    "solutions/lab/assignment.toml": 'seed = 48392017561\nexercises = ["cost", "slope", "walk"]\n',
    "solutions/lab/lab.py": f"""\
# %%
{HANDED_OUT}

def cost(y, X, w):
    # BEGIN SOLUTION
    return np.mean((y - X @ w) ** 2) / 2
    # END SOLUTION


def slope(y, X, w):
    # BEGIN SOLUTION
    return -X.T @ (y - X @ w) / len(y)
    # END SOLUTION


def walk(y, X, w, steps):
    # BEGIN SOLUTION
    for _ in range(steps):
        w = w - 0.1 * slope(y, X, w)
    return w
    # END SOLUTION
""",
    "solutions/lab/test_hidden.py": """\
from grader import check


def problem(rng):
    return rng.normal(size=5), rng.normal(size=(5, 2)), rng.normal(size=2)


@check("cost", points=1)
def test_cost(compare, rng):
    compare.cost(*problem(rng))


@check("slope", points=1)
def test_slope(compare, rng):
    compare.slope(*problem(rng))


@check("walk", points=1)
def test_walk(compare, rng):
    compare.walk(*problem(rng), 4)
""",
}

ORIGINAL = """\
def cost(y, X, w):
    # pile up the misses one by one, like laundry
    pile = 0.0
    for row in range(X.shape[0]):
        guess = np.dot(X[row, :], w)
        miss = abs(guess - y[row])
        if miss > 0:
            pile += miss * miss
    return pile * 0.5 / max(X.shape[0], 1)


def slope(y, X, w):
    parts = []
    for column in range(X.shape[1]):
        pull = np.sum(X[:, column] * y)
        push = np.sum(X[:, column] * np.dot(X, w))
        parts.append((push - pull) / y.size)
    return np.stack(parts).reshape(w.shape)


def walk(y, X, w, steps):
    trail = [w.astype(float)]
    for turn in range(steps):
        lean = slope(y, X, trail[turn])
        trail.append(trail[turn] - lean / 10)
    return trail[len(trail) - 1]
"""
# Other names and order, dead lines, temporaries, a helper, other spellings and other loops.
DISGUISED = """\
def walk(targets, data, start, n):
    unused = data.shape
    visited = list()
    visited = [start.astype(float)]
    k = 0
    while k < n:
        here = visited[k]
        visited += [here - slope(targets, data, here) / 10]
        k += 1
    last = len(visited) - 1
    return visited[last]


def one_entry(t, A, b, j):
    second = (A[:, j] * (A @ b)).sum()
    first = (t * A[:, j]).sum()
    return np.subtract(second, first) / t.size


def slope(t, A, b):
    entries = [one_entry(t, A, b, j) for j in range(0, A.shape[1])]
    return np.reshape(np.stack(entries), b.shape)


def cost(t, A, b):
    count = len(A)
    total = 0
    for i in range(count):
        debug = i * 2
        size = np.abs(A[i, :] @ b - t[i])
        if 0 < size:
            total = total + size**2
    return total / 2 / max(count, 1)
"""


def independent(seed):
    pick = random.Random(seed).choice
    e, n, g = pick(["e", "err", "res", "r"]), pick(["n", "N", "m"]), pick(["g", "grad", "d"])
    size = pick(["len(y)", "y.shape[0]", "X.shape[0]", "y.size"])
    fit = pick(["X @ w", "X.dot(w)", "np.dot(X, w)"])
    start = f"    {n} = {size}\n    {e} = y - {fit}\n"
    cost = pick([f"{e} @ {e} / (2 * {n})", f"np.sum({e}**2) / (2 * {n})", f"np.mean({e}**2) / 2"])
    slope = pick([f"-X.T @ {e} / {n}", f"-({e} @ X) / {n}", f"-1 / {n} * X.T.dot({e})"])
    step = pick([f"w - 0.1 * {g}", f"w - {g} * 0.1", f"w + -0.1 * {g}"])
    return (
        f"def cost(y, X, w):\n{start}    loss = {cost}\n    return loss\n\n\n"
        f"def slope(y, X, w):\n{start}    {g} = {slope}\n    return {g}\n\n\n"
        f"def walk(y, X, w, steps):\n    for {pick('i_kt')} in range(steps):\n"
        f"        {g} = slope(y, X, w)\n        w = {step}\n    return w\n"
    )


def script(code):
    return f"{HANDED_OUT}\n\n{code}"


def notebook(code, *texts):
    cells = [{"cell_type": "code", "source": c} for c in (HANDED_OUT, *code.split("\n\n\n"))]
    cells += [{"cell_type": "markdown", "source": text} for text in texts]
    return json.dumps({"cells": cells, "nbformat": 4})


def graded(folder, files, *, honest=20, options=()):
    course = Course(write_tree(folder, ASSIGNMENT))
    course.write({f"class/sample_{n}/lab.py": script(independent(n)) for n in range(honest)})
    course.write({f"class/{name}": content for name, content in files.items()})
    course.run("class", *options)
    return course
