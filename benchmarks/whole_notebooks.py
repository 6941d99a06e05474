"""Grades whole notebooks, with tables and plots, from an nbgrader source with both tools."""

import contextlib
import io
import json
import os
import random
import resource
import tempfile
import time
from pathlib import Path

import click
from classes import ROOT, code_cell, notebook
from measure import GRADE, header, machine, measure, row
from peer_courses import PEER_SIDE
from peers import install_peers

from grader import read_results
from grader.files import write_whole

START = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
rides = pd.read_csv("rides.csv")"""
SCATTER = """\
fig, ax = plt.subplots()
ax.scatter(rides["km"], rides["minutes"], s=4)
ax.set(xlabel="km", ylabel="minutes")
plt.show()"""
CURVE = """\
plt.plot([loss(X, y, descend(X, y, steps)) for steps in range(0, 50, 5)])
plt.xlabel("steps")
plt.show()"""
# Each exercise's solution, a slip in it, its visible and its hidden test, and the given cell below.
EXERCISES = {
    "short": (
        'short = rides[rides["km"] < 10].dropna()',
        ("< 10", "> 10"),
        'assert short["km"].max() < 10',
        'assert len(short) == (rides.dropna()["km"] < 10).sum()',
        SCATTER,
    ),
    "by_day": (
        'by_day = short.groupby("day")["minutes"].mean()',
        ("mean", "median"),
        "assert isinstance(by_day, pd.Series) and len(by_day) == 7",
        'assert_allclose(by_day[3], short[short["day"] == 3]["minutes"].mean())',
        'X = np.c_[np.ones(len(short)), short["km"] / 10]\ny = short["minutes"].to_numpy()',
    ),
    "loss": (
        "def loss(X, y, w):\n    return np.mean((y - X @ w) ** 2) / 2",
        ("y - X", "y + X"),
        "assert_allclose(loss(np.eye(2), np.ones(2), np.array([1.0, 3.0])), 1)",
        "assert_allclose(loss(X, y, np.zeros(2)), y @ y / 2 / len(y))",
        "print(loss(X, y, np.zeros(2)))",
    ),
    "gradient": (
        "def gradient(X, y, w):\n    return X.T @ (X @ w - y) / len(y)",
        ("/ len(y)", "/ 2 / len(y)"),
        "assert_allclose(gradient(np.eye(2), np.ones(2), np.zeros(2)), [-0.5, -0.5])",
        "assert_allclose(gradient(X, y, np.zeros(2)), -X.T @ y / len(y))",
        "print(gradient(X, y, np.zeros(2)))",
    ),
    "descend": (
        "def descend(X, y, steps):\n    w = np.zeros(X.shape[1])\n    for _ in range(steps):\n"
        "        w = w - gradient(X, y, w)\n    return w",
        ("range(steps)", "range(steps - 1)"),
        "assert_allclose(descend(np.eye(2), np.ones(2), 1), [0.5, 0.5])",
        "assert_allclose(descend(X, y, 300), np.linalg.lstsq(X, y)[0], rtol=1e-4)",
        CURVE,
    ),
    "pace": (
        "pace = descend(X, y, 300)[1] / 10",
        ("[1]", "[0]"),
        "assert pace > 0",
        "assert abs(pace - 3) < 0.1",
        'print(f"{pace:.1f} minutes a km")',
    ),
}


def cells(answers, *, is_source=False):
    def cell(text, id, **flags):
        flags = {"grade": False, "solution": False, "locked": False} | flags
        return code_cell(text, nbgrader={"schema_version": 3, "grade_id": id, **flags})

    yield cell(START, "start", locked=True)
    for name, (_, _, visible, hidden, given) in EXERCISES.items():
        yield cell(answers[name], name, solution=True)
        hidden = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" * is_source
        yield cell(visible + hidden, f"test_{name}", grade=True, locked=True, points=1)
        yield code_cell(given)


def answers_of(student, wrong_share, slips):
    """No two students have the same text in a cell. That share has one slip or one blank."""
    chance = random.Random(student)
    answers = {name: f"{one[0]}\ntried = {student}" for name, one in EXERCISES.items()}
    if int((student + 1) * wrong_share) > int(student * wrong_share):
        name = chance.choice(list(EXERCISES))
        slip = answers[name].replace(*EXERCISES[name][1])
        answers[name] = chance.choice([slip] * slips + ["raise NotImplementedError()"])
    return answers


def write_source(folder):
    chance = random.Random(0)
    distances = [chance.uniform(0.5, 15) for _ in range(2000)]
    rows = (
        f"{n % 7},{km:.2f},{5 + 3 * km + chance.gauss(0, 1):.1f}" for n, km in enumerate(distances)
    )
    write_whole(folder / "rides.csv", "\n".join(["day,km,minutes", *rows]))
    solution = {name: one[0] for name, one in EXERCISES.items()}
    write_whole(folder / "lab.ipynb", notebook(cells(solution, is_source=True)))


def write_class(folder, size, wrong_share, *, slips=2):
    """`slips` is how many of them come to each blank."""
    for student in range(size):
        work = notebook(cells(answers_of(student, wrong_share, slips)))
        write_whole(folder / f"sample_{student:03}/lab/lab.ipynb", work)
    return folder


def run_ours(course, name, hand_ins, *options):
    """The wall-clock and the CPU seconds of the whole command."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [*GRADE, "run", name, hand_ins, "--out", f"{hand_ins}_out", *options]
    seconds = measure(command, cwd=course).seconds
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def run_nbgrader(programs, *courses):
    """For each course, the seconds a student and each one's score."""
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "OPENBLAS_NUM_THREADS": "1"}
    measure([programs / "python", PEER_SIDE / "time_nbgrader.py", *courses], env=env)
    timed = [json.loads((course / "timed.json").read_bytes()) for course in courses]
    return [(one["seconds"] / len(one["scores"]), one["scores"]) for one in timed]


def own_cpu_seconds(source):
    """The solved notebook with its tests, in a warm process that renders no figure."""
    os.environ.update(MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1")
    texts = [cell["source"] for cell in json.loads((source / "lab.ipynb").read_bytes())["cells"]]
    times = []
    for _ in range(5):
        started, names = time.process_time(), {}
        with contextlib.chdir(source), contextlib.redirect_stdout(io.StringIO()):
            exec("\n".join(texts).replace("plt.show()", "plt.close()"), names)
        times.append(time.process_time() - started)
    return min(times)


@click.command(help=__doc__)
@click.option("--size", default=200, help="Of the class.")
@click.option("--part", default=8, help="Solved and partly blank notebooks for nbgrader to grade.")
@click.option("--home", type=Path, default=ROOT / ".venv-peers", help="The peers' environment.")
def main(size, part, home):
    programs = install_peers(home)
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), Path(name, "theirs/source/lab")
        write_source(source)
        (course := folder / "ours").mkdir()
        measure([*GRADE, "import", source], cwd=course)
        write_class(folder / "theirs/submitted", part, 0.5, slips=0)
        ((each, _),) = run_nbgrader(programs, folder / "theirs")
        seconds, _ = run_ours(course, "lab", write_class(folder / "class", size, 0.5))
        results = read_results(folder / "class_out").submissions
        few, many = (
            run_ours(course, "lab", write_class(folder / f"right_{n}", n, 0), "--jobs=1")[1]
            for n in (2, 42)
        )
        print(f"{machine()}; {size} notebooks, half of them with a mistake")
        header("Tool", "Seconds", "Times ours")
        row("grader", f"{seconds:.1f}", 1)
        row(f"nbgrader, scaled from {part}", f"{each * size:.0f}", f"{each * size / seconds:.0f}")
        print(f"\n{sum(one.score == one.max_score for one in results)} get full marks here.")
        print(f"A right notebook costs {(many - few) / 40 * 1000:.0f} ms of CPU, with its report.")
        print(f"Run by itself, it takes {own_cpu_seconds(source) * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
