"""The wheel of `grade pack`, in an environment with nothing but what that wheel asks for."""

import shutil
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

import pytest
from foreign import MEAN, filled, imported_course
from notebooks import notebook
from packaging.requirements import Requirement
from support import ROOT, grade, write_tree

SAMPLES = ROOT / "solutions/gradient_descent/samples"
RIGHT = (SAMPLES / "sample_right_script/gradient_descent.py").read_text("utf-8")
# It reads a computed variable, so the whole notebook has to run.
WRONG = (
    "scale = float('1')\ndef computeMAE(y, tX, beta):\n    return scale * (y - tX @ beta).mean()"
)
OTHERS = RIGHT.replace("def computeMAE", "def unused")
MAGICS = ["%matplotlib inline\n!pip install numpy\n%load_ext autoreload", "?len", "%timeit 1"]


def needed_by(distribution, extra=""):
    """What pip would install with it, by name."""
    found = {}
    for requirement in map(Requirement, distribution.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
            needed = metadata.distribution(requirement.name)
            found |= {needed.name: needed} | needed_by(needed)
    return found


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    assert grade("pack", "gradient_descent", "--to", folder).returncode == 0
    ZipFile(folder / "gradient_descent.zip").extractall(folder)
    [wheel] = folder.glob("*/*.whl")
    venv.create(folder / "venv", symlinks=True)
    [packages] = folder.glob("venv/lib/python*/site-packages")
    options = ["--no-compile-bytecode", "--prefix", folder / "venv", wheel]
    subprocess.run([sys.executable, "-m", "installer", *options], check=True)
    [checker] = metadata.distributions(path=[str(packages)])
    for needed in needed_by(checker).values():
        for top in {path.parts[0] for path in needed.files} - {"..", "__pycache__"}:
            (packages / top).symlink_to(Path(needed.locate_file(top)))
    return folder, checker


@pytest.fixture
def handout(install, tmp_path):
    return shutil.copytree(install[0] / "gradient_descent", tmp_path / "handout")


def as_student(install, folder, *arguments):
    command = [install[0] / "venv/bin/python", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_it_has_at_most_twenty_packages_and_an_extra_for_the_rest(install):
    checker = install[1]
    assert len(["grader", *needed_by(checker)]) <= 20
    assert (
        needed_by(checker, "instructor").keys() == needed_by(metadata.distribution("grader")).keys()
    )


def test_the_marks_are_those_of_a_full_install_also_with_magics(install, handout):
    cells = [*MAGICS, f"%%time\n{OTHERS}", f"%%capture\n{WRONG}", "%time x = 1"]
    write_tree(handout, {"gradient_descent.ipynb": notebook(*cells)})
    small, full = as_student(install, handout, "-m", "grader", "check"), grade("check", cwd=handout)
    assert (small.stdout, small.stderr) == (full.stdout, full.stderr)
    assert "6 of 7" in small.stdout and "Next: computeMAE" in small.stdout


def test_pytest_and_the_notebooks_cell_work(install, handout):
    write_tree(handout, {"gradient_descent.py": RIGHT})
    assert as_student(install, handout, "-m", "pytest", "-q").returncode == 0
    live = as_student(install, handout, "-c", f"{RIGHT}\nimport grader; grader.check_work()")
    assert "7 of 7" in live.stdout


@pytest.mark.parametrize("cell", ["files = !ls", "%%capture out\nprint(1)"])
def test_a_notebook_that_needs_ipython_gets_no_other_marks_but_a_command(install, handout, cell):
    write_tree(handout, {"gradient_descent.ipynb": notebook(cell, OTHERS, WRONG)})
    done = as_student(install, handout, "-m", "grader", "check")
    assert (done.returncode, done.stdout) == (2, "")
    assert "`python -m pip install ipython`" in done.stderr


@pytest.mark.parametrize("command", [["new", "spread"], ["run", "spread", "."]])
def test_an_instructors_command_says_what_to_install(install, handout, command):
    done = as_student(install, handout, "-m", "grader", *command)
    [wheel] = handout.glob("*.whl")
    assert done.returncode == 2
    assert f'pip install "./{wheel.name}[instructor]"' in done.stderr
    assert not (handout / "solutions").exists()


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """The unpacked handouts of an assignment from nbgrader and of one from Otter."""
    folder = tmp_path_factory.mktemp("imported")
    course = imported_course(folder)
    for name in ("lab", "shop"):
        assert grade("pack", name, "--to", folder, cwd=course).returncode == 0
        ZipFile(folder / f"{name}.zip").extractall(folder)
    return folder


@pytest.mark.parametrize(
    ("path", "answers", "state"),
    [
        ("lab/averages.ipynb", {"def mean": MEAN}, "Next: typical"),
        ("shop/shop.ipynb", {"def taxed": "taxed = lambda price: 5.0"}, "Next: q2"),
    ],
)
def test_it_checks_an_imported_assignment(install, imported, path, answers, state):
    handout = (imported / path).parent
    write_tree(imported, {path: filled(imported / path, **answers)})
    done = as_student(install, handout, "-m", "grader", "check")
    assert "1 of 2" in done.stdout and state in done.stdout, done.stderr
    assert "still blank" in done.stdout


def test_otters_check_cell_works(install, imported):
    cell = "import grader\ntotal = 15\ngrader.check_work('q2')"
    assert "passes" in as_student(install, imported / "shop", "-c", cell).stdout
