"""Cells as nbgrader and Otter masters have them, and a small sample source for each tool."""

import json
import shutil

from notebooks import code, markdown, notebook
from support import grade, write_tree


def marked(cell, id, *roles, points=None):
    """With nbgrader's metadata. A string is a code cell."""
    stated = {role: role in roles for role in ("grade", "solution", "locked", "task")}
    stated |= {"grade_id": id, "schema_version": 3} | ({} if points is None else {"points": points})
    return (code(cell) if isinstance(cell, str) else cell) | {"metadata": {"nbgrader": stated}}


def raw(text):
    return {"cell_type": "raw", "metadata": {}, "source": text}


def shown(text, value):
    """A code cell with its saved output."""
    return code(text, outputs=[{"output_type": "execute_result", "data": {"text/plain": [value]}}])


def question(settings, *, text="", prompt=(), solution=(), tests=()):
    cells = [raw(f"# BEGIN QUESTION\n{settings}"), *([markdown(text)] if text else [])]
    for block, inner in ("PROMPT", prompt), ("SOLUTION", solution), ("TESTS", tests):
        cells += [raw(f"# BEGIN {block}"), *inner, raw(f"# END {block}")] if inner else []
    return [*cells, raw("# END QUESTION")]


MEAN = """\
def mean(x):
    ### BEGIN SOLUTION
    return float(np.sum(x)) / np.size(x)
    ### END SOLUTION"""
MEAN_TEST = """\
from nose.tools import assert_equal
assert_equal(mean([1, 3]), 2)
### BEGIN HIDDEN TESTS
assert_equal(mean([7177, 7179, 7181]), 7179)
### END HIDDEN TESTS"""
TASK = "Draw the heights.\n=== BEGIN MARK SCHEME ===\nAxes have labels.\n=== END MARK SCHEME ==="

NBGRADER = {
    "source/lab/averages.ipynb": notebook(
        "import numpy as np\nfrom loading import load\n?len",
        markdown("Write `mean`."),
        marked(MEAN, "cell-0123456789abcdef", "solution"),
        marked(MEAN_TEST, "mean_is_right", "grade", "locked", points=2),
        marked("typical = mean(load('data/heights.txt')) + 0.0", "typical", "solution"),
        marked("assert typical > 0\n1.5 if typical == 170 else 0.5", "height", "grade", points=1.5),
        markdown("Why is the mean not robust?"),
        marked(
            markdown("One outlier can move it as far as it likes."),
            "why",
            "grade",
            "solution",
            points=3,
        ),
    ),
    "source/lab/plots.ipynb": notebook(marked(markdown(TASK), "draw", "task", "locked", points=1)),
    "source/lab/loading.py": "def load(path):\n    return [int(line) for line in open(path)]\n",
    "source/lab/data/heights.txt": "160\n180\n",
}

SETTINGS = """\
# ASSIGNMENT CONFIG
files: [prices.txt]
autograder_files: [answers.txt]
seed: {variable: rng_seed, autograder_value: 424242, student_value: 7}
solutions_pdf: true"""

OTTER = {
    "shop.ipynb": notebook(
        raw(SETTINGS),
        "import random\nrng_seed = 424242",
        *question(
            "name: q1\npoints: 3",
            text="Add the tax.",
            solution=["def taxed(price):\n    return round(price * (1 + 0.25), 2)  # SOLUTION"],
            tests=[
                shown("taxed(4)", "5.0"),
                "# HIDDEN\nassert taxed(8888) == float(open('answers.txt').read())",
            ],
        ),
        *question(
            "name: q2",
            solution=["total = sum(map(taxed, map(int, open('prices.txt'))))  # SOLUTION"],
            tests=[shown("total == 15", "True")],
        ),
        *question(
            "name: q3\nmanual: true\npoints: 2",
            text="Is the tax fair?",
            solution=[markdown("It weighs more on those who spend all that they earn.")],
        ),
    ),
    "prices.txt": "4\n8\n",
    "answers.txt": "11110",
}


def imported_course(folder):
    """A course with `lab` and `shop`. What the import said of each is in `<source>.txt`."""
    old, course = folder / "old", folder / "course"
    write_tree(old, NBGRADER | OTTER)
    course.mkdir()
    for source in ("source/lab", "shop.ipynb"):
        done = grade("import", old / source, cwd=course)
        assert done.returncode == 0, done.stderr
        write_tree(course, {f"{source}.txt": done.stdout})
    shutil.rmtree(old)
    return course


def filled(path, **answers):
    """The handed-out notebook, with each cell that has the key in it replaced."""
    stored = json.loads(path.read_bytes())
    for cell in stored["cells"]:
        cell["source"] = next(
            (v for k, v in answers.items() if k in json.dumps(cell)), cell["source"]
        )
    return json.dumps(stored)
