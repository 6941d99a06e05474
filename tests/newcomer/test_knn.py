"""An assignment on another subject, written from the manual: a class, a function and a table."""

import json
import shutil
from pathlib import Path

import pytest
from support import grade, write_tree

SOLUTIONS = Path(__file__).parent / "solutions"
RIGHT = (SOLUTIONS / "knn/samples/sample_right/knn.py").read_text("utf-8")
SLIPS = {
    "sample_ignores_k": ("rows[:self.k]", "rows[:1]"),
    "sample_divides_by_n": ("column.std()", "column.std(ddof=0)"),
    "sample_farthest": ("rows[:self.k]", "rows[-self.k:]"),
    "sample_fit_returns_nothing": ("return self\n", "\n"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    shutil.copytree(SOLUTIONS, folder / "solutions")
    assert grade("build", cwd=folder).returncode == 0
    return folder


def test_it_is_short():
    beside = [*SOLUTIONS.glob("knn/*.py"), SOLUTIONS / "knn/assignment.toml"]
    texts = [path.read_text("utf-8") for path in beside if path.name != "knn.py"]
    assert sum(text.count("\n") for text in texts) < 100


def test_it_is_sound(course):
    done = grade("verify", "knn", "--seeds", 1, "--jobs", 1, cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_grades_a_class(course, tmp_path):
    write_tree(tmp_path, {f"{name}/knn.py": RIGHT.replace(*slip) for name, slip in SLIPS.items()})
    done = grade("run", "knn", "solutions/knn/samples", tmp_path, "--json", "--jobs", 1, cwd=course)
    exercises = {s["student"]: s["exercises"] for s in json.loads(done.stdout)["submissions"]}
    assert {student: [e["score"] for e in both] for student, both in exercises.items()} == {
        "sample_right": [2, 3],
        "sample_ignores_k": [2, 1],
        "sample_divides_by_n": [0, 3],
        "sample_farthest": [2, 0],
        "sample_fit_returns_nothing": [2, 0],
    }
    assert "Let the k nearest vote" in exercises["sample_ignores_k"][1]["diagnosis"]
    assert "Divide by N - 1" in exercises["sample_divides_by_n"][0]["diagnosis"]
    assert exercises["sample_farthest"][1]["mistake"] != "IgnoresK"


def test_a_student_checks_it(course, tmp_path):
    handout = shutil.copytree(course / "assignments/knn", tmp_path / "knn")
    assert grade("check", cwd=handout).returncode == 1
    done = grade("check", cwd=write_tree(handout, {"knn.py": RIGHT}))
    assert done.returncode == 0, done.stdout


def test_a_students_check_names_the_arguments_of_methods(course, tmp_path):
    handout = shutil.copytree(course / "assignments/knn", tmp_path / "knn")
    wrong = RIGHT.replace(*SLIPS["sample_farthest"])
    output = grade("check", cwd=write_tree(handout, {"knn.py": wrong})).stdout
    assert "Classifier(k)" in output
    assert "argument1" not in output


def test_a_students_check_says_how_to_install_what_they_import(course, tmp_path):
    handout = shutil.copytree(course / "assignments/knn", tmp_path / "knn")
    code = "def standardize(table):\n    import no_such_library\n"
    assert "pip install" in grade("check", cwd=write_tree(handout, {"knn.py": code})).stdout
