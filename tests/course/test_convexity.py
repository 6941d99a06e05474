import json

import pytest
from support import ROOT, grade

FULL = {
    "chordGap": 2,
    "findViolation": 3,
    "isConvex": 2,
    "secondDerivative": 2,
    "numericalHessian": 3,
    "computeHessianMSE": 1,
    "isPositiveSemidefinite": 3,
    "isPositiveDefinite": 3,
    "isConvexByHessian": 3,
    "classifyPoint": 3,
    "questions": 5.5,
}
EARNED = {
    "sample_right_script": FULL,
    "sample_right_notebook": FULL,
    "sample_follows_the_notes": {"isPositiveSemidefinite": 3, "isPositiveDefinite": 3},
    "sample_midpoints_only": {"chordGap": 2, "isConvex": 2},
    "sample_guesses": {},
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder, out = ROOT / "solutions/convexity/samples", tmp_path_factory.mktemp("out")
    done = grade("run", "convexity", folder, "--json", "--out", out)
    assert done.returncode == 0, done.stderr
    return {each["student"]: each["exercises"] for each in json.loads(done.stdout)["submissions"]}


def test_samples_get_their_expected_scores(samples):
    for student, exercises in samples.items():
        assert {e["name"]: e["score"] for e in exercises if e["score"]} == EARNED[student]
    assert samples.keys() == EARNED.keys()


@pytest.mark.parametrize(
    ("student", "exercise", "hint"),
    [
        ("sample_follows_the_notes", "computeHessianMSE", "twice the expected one"),
        ("sample_follows_the_notes", "isConvexByHessian", "Semidefinite is enough"),
        ("sample_midpoints_only", "findViolation", "away from the midpoint"),
    ],
)
def test_samples_are_told_their_mistake(samples, student, exercise, hint):
    assert hint in next(e["diagnosis"] for e in samples[student] if e["name"] == exercise)


def test_a_guess_is_not_taken_for_a_known_mistake(samples):
    hints = {e["diagnosis"] for e in samples["sample_guesses"]}
    mistakes = (ROOT / "solutions/convexity/mistakes.py").read_text(encoding="utf-8")
    assert [hint for hint in hints if hint and hint in mistakes] == []
