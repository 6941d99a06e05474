import json
import subprocess
import sys

import pytest
from support import grade, write_tree

from grader.assignment import load_assignment


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_course_verifies_and_grades_at_once(tmp_path):
    assert grade("new", "spread", cwd=tmp_path).returncode == 0
    verified = grade("verify", "--mutate", cwd=tmp_path)
    assert verified.returncode == 0, verified.stdout
    graded = grade("run", "spread", "solutions/spread/samples", "--json", cwd=tmp_path)
    mistaken, right = json.loads(graded.stdout)["submissions"]
    assert (right["score"], mistaken["score"]) == (5, 2)
    assert "You divide by N - 1" in mistaken["exercises"][1]["diagnosis"]


def test_a_second_assignment_changes_nothing_and_pytest_runs_both(tmp_path):
    grade("new", "first", cwd=tmp_path)
    before = files(tmp_path)
    assert grade("new", "second", cwd=tmp_path / "solutions").returncode == 0
    assert before.items() < files(tmp_path).items()
    assert len({load_assignment(name, course=tmp_path).seed for name in ("first", "second")}) == 2
    output = subprocess.check_output([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path)
    assert b"12 passed" in output


def test_the_workflow_installs_the_wheel_in_the_course(tmp_path):
    grade("new", "spread", "--course", tmp_path / "course", cwd=tmp_path)
    [wheel] = tmp_path.glob("course/vendor/*.whl")
    [workflow] = tmp_path.glob("course/.github/workflows/*.yml")
    installs = [line for line in workflow.read_text("utf-8").splitlines() if "install" in line]
    assert installs == [f'      - run: python -m pip install "./vendor/{wheel.name}[course]"']


def test_a_courses_own_settings_are_respected(tmp_path):
    own = {
        ".gitignore": "mine\n",
        "pyproject.toml": "[tool.pytest.ini_options]\n",
        ".github/workflows/ci.yml": "run: grade verify\n",
    }
    before = files(write_tree(tmp_path, own))
    grade("new", "spread", cwd=tmp_path)
    added = files(tmp_path).items() - before.items()
    assert {path.relative_to(tmp_path).parts[0] for path, _ in added} == {
        "solutions",
        "assignments",
    }


@pytest.mark.parametrize(
    "name", ["", "../up", "hw-1", "1st", "class", "random", "numpy", "common", "test_a", "Lengths"]
)
def test_a_bad_name_is_refused(course, name):
    before = files(course.root)
    done = grade("new", name, cwd=course.root)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert files(course.root) == before
