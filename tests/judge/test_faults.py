"""A fault of ours or of a test is never a student's zero."""

import pytest
from courses import run_class, write_class, write_course
from support import grade

MASTER = """
import numpy as np

def pair(n):
    # BEGIN SOLUTION
    return np.arange(n), n
    # END SOLUTION
"""
CARELESS = """
@check("pair")
def test_pair(student):
    numbers, n = student.pair(3)
    assert numbers.shape == (3,)
    assert [True, True, True, True][n]
"""


def course_with(folder, hidden):
    return write_course(folder, exercises=["pair"], master=MASTER, hidden=hidden)


def test_a_test_that_trips_over_a_reply(tmp_path):
    answers = {
        "list": "[0, 1, 2], 3.0",
        "none": "None",
        "object": "object()",
        "out_of_range": "np.arange(3), 9",
    }
    scripts = {name: f"import numpy as np\ndef pair(n): return {a}" for name, a in answers.items()}
    hand_ins = write_class(tmp_path / "class", scripts | {"no_function": "pair = 3"})
    results = run_class(course_with(tmp_path, CARELESS), hand_ins, tmp_path / "out")
    assert {name: (result["status"], result["score"]) for name, result in results.items()} == {
        "list": ("graded", 1),
        "none": ("graded", 0),
        "object": ("graded", 0),
        "no_function": ("graded", 0),
        "out_of_range": ("grader_error", None),
    }
    assert "test_hidden.py" not in (tmp_path / "out/reports/out_of_range.html").read_text()
    assert "test_hidden.py" in (tmp_path / "out/index.html").read_text()


@pytest.mark.parametrize(
    ("hidden", "cause"),
    [
        (CARELESS + "def broken(:", "test_hidden.py"),
        (CARELESS + "import no_such_module", "no_such_module"),
        (CARELESS + "1 / 0", "ZeroDivisionError"),
        (CARELESS + "def test_unmarked(): pass", "@check"),
        (CARELESS + "    undefined_name", "NameError"),
        (CARELESS + "    assert n == 4", "the reference does not pass"),
        (CARELESS + "    pytest.skip('later')", "Skipped"),
        (CARELESS.replace("(student)", "(student, no_fixture)"), "no_fixture"),
        (CARELESS.replace('"pair"', '"pair", points=-1'), "points"),
        (CARELESS + "pytest.skip(allow_module_level=True)", "skipped"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_broken_test_stops_the_run_with_one_line(tmp_path, hidden, cause):
    hand_ins = write_class(tmp_path / "class", {"sample": "def pair(n): return 0"})
    run = grade("run", "demo", hand_ins, cwd=course_with(tmp_path, hidden))
    assert run.returncode == 2
    (line,) = run.stderr.splitlines()
    assert cause in line
    assert not list(tmp_path.rglob("grades.csv"))


def test_a_submission_on_which_the_worker_dies_is_withheld_alone(tmp_path):
    hidden = CARELESS + "    if n == 2:\n        import os; os._exit(1)"
    scripts = {f"s{n}": f"import numpy\ndef pair(n): return numpy.arange(n), {n}" for n in range(4)}
    hand_ins = write_class(tmp_path / "class", scripts)
    results = run_class(course_with(tmp_path, hidden), hand_ins, tmp_path / "out", "--jobs", 1)
    assert [result["score"] for result in results.values()] == [1, 1, None, 1]


def test_points_lost_for_want_of_a_well_known_library_withhold_the_grade(tmp_path):
    scripts = {
        "at_the_top": "import tensorflow as np\ndef pair(n): return np.arange(n), n",
        "inside": "def pair(n):\n    import tensorflow",
        "unknown": "import no_such_thing as np\ndef pair(n): return np.arange(n), n",
        "not_the_cause": "import tensorflow\ndef pair(n): return n or tensorflow",
    }
    hand_ins = write_class(tmp_path / "class", scripts)
    results = run_class(course_with(tmp_path, CARELESS), hand_ins, tmp_path / "out")
    scores = {name: result["score"] for name, result in results.items()}
    assert scores == {"at_the_top": None, "inside": None, "unknown": 0, "not_the_cause": 0}


def test_a_test_that_trips_over_what_an_object_gives(tmp_path):
    model = "class Model:\n    def fit(self):\n        {}\n        self.names_ = {}\n        {}\n"
    master = model.format("# BEGIN SOLUTION", "['a']", "return self\n        # END SOLUTION")
    hidden = """
        @check("Model")
        def test_fit(student):
            names = student.Model().fit().names_
            expect(names, ["a"])
            assert names.index("a") == 0
    """
    scripts = {
        "series": model.format("import pandas", "pandas.Series(['a'])", "return self"),
        "no_return": model.format("pass", "['a']", "pass"),
    }
    course = write_course(tmp_path, exercises=["Model"], master=master, hidden=hidden)
    results = run_class(course, write_class(tmp_path / "class", scripts), tmp_path / "out")
    assert {name: result["score"] for name, result in results.items()} == {
        "series": 1,
        "no_return": 0,
    }
