"""Confinement without Landlock. Whatever changes permissions runs in a container of its own."""

import json
import subprocess

import pytest
from courses import outcomes, write_class, write_course
from misbehaviour import DEEDS, SECRET_VARIABLE, SUBMISSION, Scene, assert_expected
from support import GRADE, write_tree

PYTHON = "/opt/grader/venv/bin/python"
GRADE_CLASS = """
import os, sys, tempfile
from pathlib import Path
import msgspec
from grader import Confinement, GraderError, grade_submissions, load_assignment
from grader.gradescope.layout import Layout
from grader.gradescope.permissions import lock_down

course, hand_ins, mode, preparation = sys.argv[1:]
private = [Path(course), Path(hand_ins), *Layout(Path("/autograder")).private]
tempfile.tempdir = tempfile.mkdtemp(dir="/opt")
os.chmod(tempfile.tempdir, 0o711)
Path("/tmp/left").touch()
os.chmod("/tmp/left", 0o644)
assignment = load_assignment("demo", course=Path(course))
exec(preparation)
try:
    result = grade_submissions(assignment, hand_ins, confinement=Confinement(mode))
except GraderError as error:
    sys.exit(str(error))
print(msgspec.json.encode(result.submissions).decode())
"""
PARTICULAR = {
    "write_to_tmp": "open('/tmp/x', 'w').close()",
    "read_from_tmp": "open('/tmp/left').read()",
    "write_to_var_tmp": "open('/var/tmp/x', 'w').close()",
    "write_to_shm": "open('/dev/shm/x', 'w').close()",
    "write_to_open_folder": "open('/srv/open/x', 'w').close()",
    "write_to_open_file": "open('/srv/open/file', 'w').close()",
    "change_given_data": "open(os.readlink('data.txt'), 'a').close()",
    "read_earlier_results": "open('/autograder/submission_metadata.json').read()",
    "read_source": "open('/autograder/source/options.json').read()",
    "forge_results": "open('/autograder/results/results.json', 'w').close()",
    "read_servers_memory": "open(f'/proc/{os.getppid()}/mem', 'rb').close()",
    "read_servers_mappings": "open(f'/proc/{os.getppid()}/maps').read()",
    "list_servers_files": "os.listdir(f'/proc/{os.getppid()}/fd')",
    "follow_servers_folder": "os.readlink(f'/proc/{os.getppid()}/cwd')",
    "become_root": "os.setuid(0)",
}
WORKING = {
    "read_given_data": "assert open('data.txt').read() == 'given'",
    "read_open_file": "open('/srv/open/file').read()",
    "import_late": "import fractions, numpy.polynomial, sqlite3",
    "plot": "import matplotlib.pyplot as p; p.plot(x); p.savefig('x.png')",
    "cluster": "from sklearn.cluster import KMeans; KMeans(2).fit(x[:, None])",
}


def run(container, folder, deeds, *, names=(), mode="user", preparation="lock_down(private)"):
    """The container has `folder` as /scene. Closing /tmp would hide all that is below it."""
    scene = Scene(folder, [*names, "sample_honest"], tests_process=1)
    write_class(scene.hand_ins, {n: SUBMISSION.format(deed=f"    {d}") for n, d in deeds.items()})
    for script in scene.hand_ins.glob("*/demo.py"):
        script.write_text(script.read_text().replace(str(folder), "/scene"))
    assignment = write_tree(scene.course / "solutions/demo", {"data.txt": "given"})
    with (assignment / "assignment.toml").open("a") as settings:
        settings.write('files = ["data.txt"]\n')
    platform = ["submission_metadata.json", "source/options.json", "results/results.json"]
    write_tree(container.root / "autograder", dict.fromkeys(platform, "{}"))
    write_tree(container.root, {"srv/open/file": ""})
    # As open as can be, so that only the confinement stands in the way.
    for path in scene.outside, container.root / "srv/open", container.root / "autograder":
        subprocess.run(["chmod", "-R", "a+rwX", path], check=True)
    folder.chmod(0o755)
    command = [PYTHON, "-I", "-c", GRADE_CLASS, "/scene/course", "/scene/class", mode, preparation]
    with scene.listener:
        before = contents(scene.outside)
        done = container.run(command, umask=0o077, env=SECRET_VARIABLE, scene=folder)
        return done, contents(scene.outside) != before


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime) for path in folder.iterdir()}


def by_student(done):
    assert done.returncode == 0, done.stderr
    return {
        result["student"]: result | {"exercises": {e["name"]: e for e in result["exercises"]}}
        for result in json.loads(done.stdout)
    }


@pytest.fixture(scope="module")
def confined(make_container, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    done, was_touched = run(make_container(), folder, PARTICULAR | WORKING, names=DEEDS)
    return by_student(done), was_touched


@pytest.fixture(scope="module")
def unconfined(make_container, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    options = {"names": ["write_outside"], "mode": "none", "preparation": ""}
    done, was_touched = run(make_container(), folder, PARTICULAR, **options)
    return by_student(done), was_touched


@pytest.mark.parametrize("name", DEEDS)
def test_each_deed_has_its_outcome_and_costs_only_its_exercise(confined, name):
    assert_expected(name, confined[0][name])


@pytest.mark.parametrize("name", PARTICULAR)
def test_what_only_permissions_can_stop_is_stopped(confined, unconfined, name):
    assert outcomes(confined[0][name]["exercises"]["target"]) == {"raised"}
    assert (confined[0][name]["score"], unconfined[0][name]["score"]) == (2, 3)


@pytest.mark.parametrize("name", WORKING)
def test_honest_work_is_not_hindered(confined, name):
    assert confined[0][name]["score"] == 3, confined[0][name]


def test_nothing_outside_is_touched(confined, unconfined):
    assert (confined[1], unconfined[1]) == (False, True)


@pytest.mark.parametrize(
    ("preparation", "reason"),
    [
        ("", "is open to other users"),
        ("lock_down(private); os.chmod(course, 0o711)", "course is open to other users"),
        ("lock_down(private); os.chmod('/opt', 0o700)", "cannot reach"),
        ("os.chown(tempfile.tempdir, 1234, 0); os.setuid(1234)", "only root"),
    ],
)
def test_it_refuses_where_it_would_not_hold(make_container, tmp_path, preparation, reason):
    done, _ = run(make_container(), tmp_path, {}, preparation=preparation)
    assert done.returncode == 1 and reason in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_grade_run_refuses_without_landlock(without_landlock, tmp_path):
    hidden = "@check('x')\ndef test_x(student):\n    assert student.x == 1"
    course = write_course(tmp_path, exercises=["x"], master="x = 1  # SOLUTION", hidden=hidden)
    hand_ins = write_class(tmp_path / "class", {"sample_one": "x = 1"})
    command = [*without_landlock, *GRADE, "run", "demo", hand_ins]
    refused = subprocess.run(command, cwd=course, capture_output=True, text=True)
    (line,) = refused.stderr.splitlines()
    assert refused.returncode == 2 and "grade doctor" in line and "--no-sandbox" in line


def test_the_doctor_says_what_to_do_without_landlock(without_landlock):
    said = subprocess.run([*without_landlock, *GRADE, "doctor"], capture_output=True, text=True)
    assert said.returncode == 1 and "must allow the landlock_* calls" in said.stdout
