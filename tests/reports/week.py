"""A sample class of `gradient_descent` after a week of decisions, on disk and served."""

import csv
import re
import shutil
import subprocess
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

from bs4 import BeautifulSoup
from notebooks import markdown, notebook
from support import GRADE, ROOT, grade, write_tree

SAMPLES = ROOT / "solutions" / "gradient_descent" / "samples"
RIGHT = (SAMPLES / "sample_right_script" / "gradient_descent.py").read_text()
NO_HALF = RIGHT.replace("(2 * y.size)", "y.size")
MARKUP = "<img src=x.png onerror=console.log(1)>"
HOSTILE_ID = f"sample_{MARKUP} it's"
HEBREW = "שלום beta עולם!"

SCRIPTS = {
    "zeroed": RIGHT,
    "late": RIGHT,
    "raised": NO_HALF,
    "raised_once": NO_HALF,
    "excused": NO_HALF,
    "commented": NO_HALF.replace("e = y - tX @ beta", f"e = y - tX @ beta  # {HEBREW}"),
    "two_mistakes": NO_HALF.replace("beta -= alpha", "beta += alpha"),
    "typo": "from numpy import sqaure\n" + RIGHT.replace("e @ e /", "sqaure(e).sum() /"),
    "renamed": RIGHT.replace("def computeMAE", "def compute_mae"),
    "renamed_and_raised": RIGHT.replace("def computeMAE", "def compute_mae"),
    # The same wrong option after different earlier ones, and three different undefined names.
    **{
        f"chooser_{option}": RIGHT.replace("np.abs(", f"abs_{option}(")
        + f'dotProductCost = "{option}"\ngradientCost = "b"\n'
        for option in "abd"
    },
    HOSTILE_ID: f"""
def computeCost(y, tX, beta):
    print("printed {MARKUP}\\x1b[2J")  # comment </pre>{MARKUP}
    raise ValueError("raised {MARKUP}\\u202e")
""",
}
HELPER_CELLS = [
    markdown("The cost is $\\frac{1}{2N} e^T e$."),
    RIGHT.replace("e = y - tX @ beta", "e = residuals(y, tX, beta)"),
    "def residuals(y, tX, beta):\n    predicted = tX @ beta\n    return y + predicted",
    "import functools\ncomputeCost = functools.partial(computeCost)",
]
OTHER_FILES = {
    "helper/gradient_descent.ipynb": notebook(*HELPER_CELLS),
    "helper/proof.pdf": b"%PDF-1.4 a proof",
    "text_cell/gradient_descent.ipynb": notebook(
        re.sub(r"def computeMAE.*\n.*", "", RIGHT),
        markdown("def computeMAE(y, tX, beta):\n    return abs(y - tX @ beta).mean()"),
    ),
    "cut_off/gradient_descent.ipynb": '{"cells": [',
}
COPIED = ["sample_missing_half", "sample_in_place", "sample_endless_loop"]
NAMES = {"chooser_a": "Okafor, Ada", "chooser_b": "Smith, Ben", "chooser_d": "Smith, Ben"}
DECISIONS = [
    ["deadline", "2027-03-04 23:59", "--zone", "UTC", "--penalty", "10"],
    ["received", "late", "2027-03-07 12:00"],
    ["overrule", "zeroed", "0", "--reason", "Copied from the lecture."],
    ["overrule", "raised", "33", "--reason", "The handout was unclear."],
    ["overrule", "raised_once", "4", "--exercise", "computeCost", "--reason", "Either factor."],
    ["overrule", "renamed_and_raised", "3", "--exercise", "computeMAE", "--reason", "It counts."],
    ["excuse", "excused"],
    ["comment", "commented", HEBREW],
]


class Results:
    """A results folder. `base` is the address of its pages."""

    def __init__(self, out, base=None):
        self.out = out
        self.base = base or f"{out.as_uri()}/"

    def read(self, path):
        with build_opener(ProxyHandler({})).open(self.base + path) as response:
            return response.read()

    def page(self, path):
        return BeautifulSoup(self.read(path), "html.parser")

    def report(self, student):
        return self.page(f"reports/{student}.html")

    def grades(self):
        with (self.out / "grades.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def decide(self, command, *arguments):
        done = grade(command, "--out", self.out, *arguments)
        assert done.returncode == 0, done.stderr

    @contextmanager
    def served(self):
        command = [*GRADE, "serve", "--no-browser", "--port", "0", "--out", self.out]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield Results(self.out, server.stdout.readline().strip())
            finally:
                server.terminate()


def run(assignment, download, out, *options, cwd=ROOT):
    done = grade("run", assignment, download, "--out", out, "--json", *options, cwd=cwd)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    return Results(out)


def graded_week(folder):
    files = {f"{student}/gradient_descent.py": code for student, code in SCRIPTS.items()}
    download = write_tree(folder / "class", files | OTHER_FILES)
    for sample in COPIED:
        shutil.copytree(SAMPLES / sample, download / sample)
    with (folder / "roster.csv").open("w", newline="") as file:
        students = ["absent", *(path.name for path in download.iterdir())]
        csv.writer(file).writerows([("id", "name"), *((s, NAMES.get(s, "")) for s in students)])
    week = run("gradient_descent", download, folder / "out dir", "--roster", folder / "roster.csv")
    for decision in DECISIONS:
        week.decide(*decision)
    return week


def words(element):
    return " ".join(element.get_text().split())


def section(report, exercise):
    return next(one for one in report.select(".exercise") if words(one.h2.code) == exercise)
