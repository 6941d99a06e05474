"""Calling a check directly rests on a private name of pytest's. This tells when that has gone."""

from courses import write_course

from grader.assignment import load_assignment
from grader.judge.suite import with_checks

HIDDEN = """
@check("x")
@pytest.mark.parametrize("n", [1])
def test_ours(student, n): ...

@pytest.fixture
def rng(): ...

@check("x")
def test_overridden(student, rng): ...
"""


def test_only_checks_with_our_own_fixtures_are_called_directly(tmp_path):
    write_course(tmp_path, exercises=["x"], master="x = 1  # SOLUTION", hidden=HIDDEN)
    assignment = load_assignment("demo", course=tmp_path)
    assert with_checks(assignment, lambda checks: [c.is_direct for c in checks]) == [True, False]
