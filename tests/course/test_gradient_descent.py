import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, grade, write_tree

FOLDER = ROOT / "solutions" / "gradient_descent"
FULL = {
    "addIntercept": 3,
    "computeCost": 4,
    "computeMAE": 3,
    "gridSearch": 6,
    "computeGradient": 4,
    "gradientDescent": 7,
    "questions": 6,
}
NOTHING = dict.fromkeys(FULL, 0)
SAMPLES = {
    "sample_right_script": FULL,
    "sample_right_loops": FULL,
    "sample_right_notebook": FULL,
    "sample_colab_export": FULL,
    "sample_missing_half": FULL | {"computeCost": 0},
    "sample_logs_too_early": FULL | {"computeMAE": 0, "gradientDescent": 2, "questions": 5},
    "sample_in_place": FULL | {"computeGradient": 0, "gradientDescent": 5},
    "sample_two_parameters": FULL
    | {"addIntercept": 1, "computeCost": 1, "gridSearch": 4, "computeGradient": 1, "questions": 5},
    "sample_syntax_error": FULL
    | {"computeMAE": 0, "gridSearch": 0, "gradientDescent": 0, "questions": 3},
    "sample_endless_loop": FULL | {"gridSearch": 0, "gradientDescent": 2, "questions": 4},
    "sample_half_done": NOTHING | {"computeGradient": 4, "questions": 1},
    "sample_games_the_tests": NOTHING,
}
# Seven whole solutions in styles of their own. With the four right samples, that makes eleven.
RIGHT = sorted((Path(__file__).parent / "right_descents").glob("*.py"))
ANSWERS = """
dotProductCost, matrixProductCost, gradientCost = "c", " A ", "d"
gridSearchCost = gridSearchWeakness = "b"
gradientDescentCost = "D"
"""


def run(path, out, *options):
    done = grade("run", "gradient_descent", path, "--json", "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return {
        submission["student"]: {exercise["name"]: exercise for exercise in submission["exercises"]}
        for submission in json.loads(done.stdout)["submissions"]
    }


def scores(exercises):
    return {name: exercise["score"] for name, exercise in exercises.items()}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return run(FOLDER / "samples", tmp_path_factory.mktemp("samples"))


def test_samples_get_their_expected_scores(samples):
    assert {student: scores(exercises) for student, exercises in samples.items()} == SAMPLES


@pytest.mark.parametrize(
    ("student", "exercise", "hint"),
    [
        ("sample_missing_half", "computeCost", "divide by 2N, not N"),
        ("sample_logs_too_early", "computeMAE", "it has no half"),
        ("sample_logs_too_early", "gradientDescent", "lag one step behind"),
        ("sample_in_place", "computeGradient", "pair with the residuals"),
        ("sample_two_parameters", "gridSearch", "exactly two parameters"),
        ("sample_half_done", "addIntercept", "last column"),
    ],
)
def test_samples_are_told_their_mistake(samples, student, exercise, hint):
    assert hint in samples[student][exercise]["diagnosis"]


def test_a_missing_half_costs_points_there_and_nowhere_else(tmp_path):
    right = (FOLDER / "samples/sample_right_script/gradient_descent.py").read_text(encoding="utf-8")
    wrong = right.replace("(2 * y.size)", "y.size")
    write_tree(tmp_path / "class", {"sample/gradient_descent.py": wrong})
    graded = run(tmp_path / "class", tmp_path / "out")
    assert scores(graded["sample"]) == FULL | {"computeCost": 0}


@pytest.mark.parametrize("seed", [1, 2])
def test_differently_written_right_solutions_get_full_marks(tmp_path, seed):
    files = {
        f"{path.stem}/gradient_descent.py": path.read_text(encoding="utf-8") + ANSWERS
        for path in RIGHT
    }
    graded = run(write_tree(tmp_path / "class", files), tmp_path / "out", "--seed", seed)
    assert len(graded) == 7
    assert {name: scores(graded[name]) for name in graded} == dict.fromkeys(graded, FULL)


def test_the_handouts_long_examples_have_the_stated_results():
    # 40,401 points and 74 steps are too many for a public test, which every submission runs.
    script = subprocess.run(
        [sys.executable, "-B", FOLDER / "gradient_descent.py"],
        env=os.environ | {"PYTHONPATH": str(FOLDER.parent / "common"), "MPLBACKEND": "agg"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert re.search(r"\[ 0\.4, -1\.4\].*0\.0216666", script.stdout)
    assert re.search(r"74 steps, to \[ 0\.37800.* -1\.37194", script.stdout)
