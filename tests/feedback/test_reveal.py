"""What a report shows of a failing call, and what it never shows."""

import contextlib
import io
import json
import re

import numpy as np
import pytest
from courses import run_class, write_class, write_course
from support import grade

MASTER = """
    import numpy as np

    def total(values, weight):
        # BEGIN SOLUTION
        marker_local = np.sum(values)  # marker_comment
        return marker_local * weight
        # END SOLUTION

    def apply(f, x):
        # BEGIN SOLUTION
        return f(x) + f(2 * x)
        # END SOLUTION

    def noise(n, source):
        # BEGIN SOLUTION
        return source.random(n)
        # END SOLUTION

    class Counter:
        def __init__(self, start):
            # BEGIN SOLUTION
            self.count = start
            # END SOLUTION

        def add(self, amount):
            # BEGIN SOLUTION
            self.count += amount
            return self.count
            # END SOLUTION

    level = 0.864213  # SOLUTION
"""
HIDDEN = """
    def marker_plot(call):
        return curves("Sums", {"yours": [call.returned], "expected": [call.expected]})

    @check("total", plot=marker_plot)
    def test_marker_random(compare, rng):
        '''Random'''
        values = rng.uniform(1, 2, 30)  # marker_comment
        with open(LOG, "a", encoding="utf-8") as log:
            print(values[0], file=log)
        compare.total(values, rng.uniform(1, 2))

    @check("total")
    def test_marker_fixed(student):
        '''Fixed'''
        np.testing.assert_allclose(student.total(np.array([731955.0]), 2.0), 1463910.0)

    @check("total")
    def test_marker_assert(student, rng):
        '''Bare'''
        marker_variable = student.total(rng.uniform(1, 2, 2), 1.0)
        assert isinstance(marker_variable, float) and marker_variable > 2 and "marker_expression"

    @check("apply")
    def test_marker_callback(compare, student, rng):
        '''Callback'''
        marker_height = rng.uniform(1, 2)

        def marker_function(marker_parameter):
            return marker_height * marker_parameter**2

        x = rng.uniform(1, 2)
        result = student.apply(marker_function, x)
        assert isinstance(result, float), f"It is {result}."
        compare.apply(marker_function, x)

    @check("noise")
    def test_marker_noise(compare, rng):
        '''Noise'''
        compare.noise(3, rng)

    @check("Counter")
    def test_marker_counter(student, rng):
        '''Counting'''
        start, first, second = rng.uniform(1, 2, 3).tolist()
        counter = student.Counter(start)
        counter.add(first)
        expect(counter.add(second), start + first + second)

    @check("level")
    def test_marker_level(student, reference):
        '''Level'''
        expect(student.level, reference.level)
"""
PUBLIC = """
    @check("total")
    def test_example(student):
        expect(student.total(np.array([1.0, 2.0]), 2.0), 6.0)
"""
HOARD = """
    seen = []
    def total(values, weight):
        seen.append(values.tolist())
        print(seen)
        {}
"""
SCRIPTS = {
    "wrong": """
        import numpy as np
        def total(values, weight):
            print("working")
            return np.sum(values[:2]) * weight
        def apply(f, x):
            return f(x) - f(2 * x)
        def noise(n, source):
            return 2 * source.random(n)
        class Counter:
            def __init__(self, start):
                self.count = start
            def add(self, amount):
                self.count -= amount
                return self.count
        level = 0.5
    """,
    "public": "def total(values, weight):\n    return -sum(values) * weight",
    "raises": """
        def helper(values):
            return values[99]
        def total(values, weight):
            return helper(values)
    """,
    "hands_back": "def apply(f, x):\n    return [f]",
    "miscalls": "def apply(f, x):\n    return f()",
    "hoards_returns": HOARD.format("return seen"),
    "hoards_raises": HOARD.format("raise ValueError(seen)"),
    "hoards_first": HOARD.format("return seen[0][0] * weight * values.sum()"),
    "hoards_variable": "level = []\n" + HOARD.format("level.append(seen)").replace("\n    ", "\n"),
    "hoards_steps": HOARD.format("earlier = seen[:]\n        return earlier[99]"),
    "neighbour": "def total(values, weight):\n    return 0  # only_the_neighbour_wrote_this",
    "huge": "def total(values, weight):\n    print('x' * 10**6)\n    return [[10**9000] * 50] * 50",
}


class Graded:
    def __init__(self, folder, reveal):
        log = folder / "drawn.txt"
        write_course(
            folder,
            exercises=["total", "apply", "noise", "Counter", "level"],
            master=MASTER,
            hidden=f"    LOG = {str(log)!r}\n{HIDDEN}",
            public=PUBLIC,
            settings=f'reveal = "{reveal}"',
        )
        hand_ins = write_class(folder / "class", SCRIPTS)
        self.results = run_class(folder, hand_ins, folder / "out", "--jobs", "1")
        reports = (folder / "out" / "reports").iterdir()
        self.reports = {report.stem: report.read_text("utf-8") for report in reports}
        self.text = json.dumps(self.results) + "".join(self.reports.values())
        # The reference is graded first, on the scored seed.
        self.scored, *others = dict.fromkeys(log.read_text("utf-8").split())
        self.unscored = others[0]

    def exercise(self, student, name):
        return self.results[student]["exercises"][name]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    levels = "examples", "hints", "score"
    return {level: Graded(tmp_path_factory.mktemp(level), level) for level in levels}


@pytest.mark.parametrize("level", ["examples", "hints", "score"])
def test_nothing_secret_is_shown(graded, level):
    run = graded[level]
    assert "grader_fault" not in run.text
    assert not re.findall(r".{0,60}marker_\w+", run.text)
    for secret in run.scored[:7], "731955", "1463910", "1.46391", "0.8642":
        assert secret not in run.text


@pytest.mark.parametrize("level", ["examples", "hints", "score"])
def test_no_report_holds_anything_of_another_student(graded, level):
    reports = graded[level].reports
    assert [name for name, text in reports.items() if "neighbour" in text] == ["neighbour"]
    assert [name for name, text in reports.items() if "working" in text] == ["wrong"]


def test_only_examples_show_hidden_data(graded):
    assert graded["examples"].unscored[:7] in graded["examples"].text
    for level in "hints", "score":
        assert graded[level].unscored[:7] not in graded[level].text
        for exercise in graded[level].results["wrong"]["exercises"].values():
            assert (exercise["example"], exercise["plots"]) == (None, [])


def test_diagnosis_by_level(graded):
    assert "twice" in graded["hints"].exercise("wrong", "noise")["diagnosis"]
    assert graded["score"].exercise("wrong", "noise")["diagnosis"] is None
    public = graded["score"].exercise("public", "total")
    assert "opposite sign" in public["diagnosis"]
    assert "values = np.array([1.0, 2.0])" in public["example"]["code"]


@pytest.mark.parametrize("name", ["total", "apply", "noise", "Counter"])
def test_pasted_example_gives_what_it_says(graded, name):
    exercise = graded["examples"].exercise("wrong", name)
    example, names = exercise["example"], {"np": np}
    *setup, call = example["code"].splitlines()
    with contextlib.redirect_stdout(io.StringIO()):
        exec("\n".join([exercise["code"], *setup]), names)
        value = eval(call.removeprefix("print"), names)
    assert value == pytest.approx(eval(example["returned"], names))
    assert value != pytest.approx(eval(example["expected"], names))
    assert "1e-07" in example["tolerance"]


def test_example_is_shrunk_and_has_output_and_plot(graded):
    exercise = graded["examples"].exercise("wrong", "total")
    assert re.search(
        r"values = np.array\(\[\d\.\d, \d\.\d, \d\.\d\]\)", exercise["example"]["code"]
    )
    assert exercise["example"]["printed"] == "working"
    assert [series["label"] for series in exercise["plots"][0]["series"]] == ["yours", "expected"]


def test_traceback_has_only_the_students_frames(graded):
    lines = graded["examples"].exercise("raises", "total")["example"]["traceback"].splitlines()
    assert lines[:4] == [
        "demo.py, line 5, in total",
        "    return helper(values)",
        "demo.py, line 3, in helper",
        "    return values[99]",
    ]
    assert [line.partition(":")[0] for line in lines[4:]] == ["IndexError"]


def test_huge_values_are_cut_short(graded):
    assert len(json.dumps(graded["examples"].exercise("huge", "total"))) < 8000


def test_grade_check_explains_without_a_reference(tmp_path):
    exercises = ["total", "apply", "noise", "Counter", "level"]
    write_course(tmp_path, exercises=exercises, master=MASTER, hidden=HIDDEN, public=PUBLIC)
    assert grade("build", "demo", cwd=tmp_path).returncode == 0
    handout = tmp_path / "assignments" / "demo"
    (handout / "demo.py").write_text(SCRIPTS["public"], encoding="utf-8")
    output = " ".join(grade("check", "demo.py", cwd=handout).stdout.split())
    assert "In this example, your result has the opposite sign." in output
    assert "total(values, weight)" in output
