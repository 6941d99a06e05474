"""One class, in which each student's code is a single edit away from right."""

import pytest
from courses import run_class, write_course
from support import write_tree

MASTER = """
    import numpy as np

    def spread(x):
        # BEGIN SOLUTION
        return np.sum((x - x.mean()) ** 2)
        # END SOLUTION

    def halve(x, limit):
        # BEGIN SOLUTION
        while x > limit:
            x = x / 2
        return x
        # END SOLUTION

    def nearest(points, target):
        # BEGIN SOLUTION
        return points[np.argmin(np.abs(points - target))]
        # END SOLUTION

    class Total:
        # BEGIN SOLUTION
        def __init__(self):
            self.value = 0
        def add(self, x):
            self.value += x
            return self.value
        # END SOLUTION

    def answer():
        # BEGIN SOLUTION
        return 3
        # END SOLUTION

    speed = 3  # SOLUTION
"""
HIDDEN = """
    @check("spread")
    @pytest.mark.parametrize("n", [3, 6])
    def test_spread(compare, rng, n):
        compare.spread(rng.normal(size=n))

    @check("halve")
    def test_halve(compare, rng):
        for size in (0.5, 9, 70):
            compare.halve(size * rng.uniform(1, 1.5), rng.uniform(1, 2))

    @check("nearest")
    def test_nearest(compare, rng):
        for scale in (1, 1, 1, 1, 1e6):
            compare.nearest(scale * rng.normal(size=9), rng.normal())

    @check("Total")
    def test_total(student, rng):
        total, terms = student.Total(), rng.normal(size=3)
        expect([total.add(term) for term in terms], list(np.cumsum(terms)))

    @check("answer")
    def test_answer(compare):
        compare.answer()

    @check("speed")
    def test_speed(student, reference):
        expect(student.speed, reference.speed)
"""
NEAREST = """def nearest(points, target):
    best, lowest = None, {start}
    for point in points:
        if abs(point - target) < lowest:
            best = point
            {update}
    return best
"""
SQUARES = """def spread(x):
    total = 0
    for value in x:
        total {sign} (value - x.mean()) ** 2
{indent}    return total
"""
# The exercise, the code from line 2 on, the kind of edit, and words of the diagnosis.
MENDED = {
    "overwrites": (
        "spread",
        SQUARES.format(sign="=", indent=""),
        "overwrites",
        "demo.py, line 5, change `total = (value - x.mean()) ** 2` to `total += (value",
    ),
    "indented": (
        "spread",
        SQUARES.format(sign="+=", indent="    "),
        "too far in",
        "`return total` in demo.py, line 6: indent it less",
    ),
    "in_a_helper": (
        "spread",
        "def center(x):\n    return x + x.mean()\ndef spread(x):\n    return sum(center(x) ** 2)",
        "operator",
        "line 3, change `return x + x.mean()` to `return x - x.mean()`",
    ),
    "squares_last": (
        "spread",
        "def spread(x):\n    return np.sum(x - x.mean()) ** 2",
        "order of steps",
        "to `return np.sum((x - x.mean()) ** 2)`",
    ),
    "once": (
        "halve",
        "def halve(x, limit):\n    if x > limit:\n        x /= 2\n    return x",
        "if for while",
        "change `if x > limit` to `while x > limit`",
    ),
    "endless": (
        "halve",
        "def halve(x, limit):\n    while x > limit:\n        x / 2\n    return x",
        "result not kept",
        "ran past its time limit. In demo.py, line 4, change `x / 2` to `x = x / 2`",
    ),
    "start": (
        "nearest",
        NEAREST.format(start=10, update="lowest = abs(point - target)"),
        "start value",
        "float('inf')",
    ),
    "never_updated": (
        "nearest",
        NEAREST.format(start="np.inf", update=""),
        "best not updated",
        "add `lowest = abs(point - target)`",
    ),
    "no_abs": (
        "nearest",
        "def nearest(xs, target):\n    gaps = xs - target\n    return xs[gaps.argmin()]",
        "missing abs",
        "`gaps = abs(xs - target)`",
    ),
    "special_case": (
        "spread",
        "def spread(x):\n    return np.var(x) * len(x) if len(x) != 3 else x[0]",
        "surplus case",
        "to `return np.var(x) * len(x)`",
    ),
    "twice_the_same": (
        "spread",
        "def spread(x):\n    a = abs(x - np.median(x))\n    return a @ abs(x - np.median(x))",
        "median for mean",
        "`a = abs(x - np.mean(x))`. In demo.py, line 4, change `return a @ abs(x - np.median(x))`",
    ),
    "in_a_method": (
        "Total",
        "class Total:\n    value = 0\n    def add(self, x):\n"
        "        self.value *= x\n        return self.value",
        "operator",
        "`self.value += x`",
    ),
}
LEFT_ALONE = {
    "two_slips": ("spread", "def spread(x):\n    return np.sum((x + x.max()) ** 2)"),
    "question": ("answer", "def answer():\n    return 2"),
    "variable": ("speed", "speed = 2"),
}


def grade(folder, students, reveal):
    write_course(
        folder,
        exercises=["spread", "halve", "nearest", "Total", "answer", "speed"],
        master=MASTER,
        hidden=HIDDEN,
        settings=f'cpu_seconds = 0.5\nreveal = "{reveal}"',
    )
    scripts = {f"{name}/demo.py": f"import numpy as np\n{s[1]}\n" for name, s in students.items()}
    results = run_class(
        folder, write_tree(folder / "class", scripts), folder / "out", "--jobs", "1"
    )
    assert not any(result["flags"] for result in results.values())
    return {name: results[name]["exercises"][entry[0]] for name, entry in students.items()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("repair"), MENDED | LEFT_ALONE, "hints")


@pytest.mark.parametrize("student", MENDED)
def test_the_edit_is_named(results, student):
    kind, words = MENDED[student][2:]
    assert words in results[student]["diagnosis"]
    assert results[student]["mistake"] == f"edit: {kind}"
    assert results[student]["score"] < results[student]["max_score"]


@pytest.mark.parametrize("student", LEFT_ALONE)
def test_no_edit_is_offered(results, student):
    assert results[student]["score"] == 0
    assert results[student]["diagnosis"] is None


def test_no_edit_where_only_scores_are_revealed(tmp_path):
    found = grade(tmp_path, {"once": MENDED["once"]}, "score")["once"]
    assert found["diagnosis"] is None
    assert not found["mistake"].startswith("edit")
