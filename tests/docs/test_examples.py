"""Runs the manual's commands and examples, as they stand on the page."""

import contextlib
import csv
import os
import shutil
import signal
import socket
import subprocess
from zipfile import ZipFile

import pytest
from courses import run_class, write_class, write_course
from docs.manual import ACTIVATED, PAGES, blocks, shell
from foreign import NBGRADER
from support import ROOT, write_tree

# A block is excused by its page and a piece of its text.
NOT_RUN_HERE = {
    ("README.md", 'pip install -e ".[dev]"'): "`.ci/run` runs it, and it starts these tests",
    ("README.md", 'pip install -e ".[course]"'): "it installs from the network; run by hand",
    ("performance.md", "benchmarks/peers.py"): "it installs the peers, and takes minutes",
    ("performance.md", "benchmarks/interfaces.py"): "it takes minutes; a small run is below",
    ("performance.md", "benchmarks/whole_notebooks.py"): "it installs nbgrader, and takes minutes",
    ("performance.md", "benchmarks/serving.py"): "it makes a class of 3,000",
    ("performance.md", "benchmarks/finding_copies.py"): "it installs the peers, and takes minutes",
    ("marking.md", "grade serve"): "it does not end; tests/serve/ runs both commands",
}
NOT_CODE = {"json", "text", "toml"}
RUN_HERE = set()

SAMPLES = "solutions/gradient_descent/samples"
RIGHT = (ROOT / SAMPLES / "sample_right_script/gradient_descent.py").read_text("utf-8")
NO_HALF = RIGHT.replace("def computeCost", "def unused")
NO_HALF += "\ndef computeCost(y, tX, beta):\n    return ((y - tX @ beta) ** 2).mean()\n"


def runs(page, language):
    """Give the test all such blocks of the page, as `shown`."""
    RUN_HERE.add((page, language))
    shown = [text for kind, text in blocks(page) if kind == language]
    return pytest.mark.parametrize("shown", [shown], ids=[page])


def test_every_block_is_run_or_excused():
    left = [
        (page, text)
        for page in PAGES
        for language, text in blocks(page)
        if language not in NOT_CODE and (page, language) not in RUN_HERE
    ]
    excuses = [
        next((key for key in NOT_RUN_HERE if key[0] == page and key[1] in text), (page, text))
        for page, text in left
    ]
    assert set(excuses) == set(NOT_RUN_HERE)


@pytest.fixture
def course(tmp_path):
    """The sample course, with a class of two."""
    for folder in ("solutions/common", "solutions/gradient_descent"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("samples"))
    write_tree(tmp_path / SAMPLES, {"sample_ada.py": RIGHT, "sample_ben.py": NO_HALF})
    return tmp_path


@pytest.fixture
def handout(tmp_path):
    folder = shutil.copytree(ROOT / "assignments/gradient_descent", tmp_path / "handout")
    return write_tree(folder, {"gradient_descent.py": RIGHT})


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def full_marks(results):
    rows = read_csv(results / "grades.csv")
    return {row["student"]: row["total"] == row["max"] for row in rows}


@runs("migrating.md", "sh")
def test_bringing_a_course(shown, tmp_path):
    solved = NBGRADER["source/lab/averages.ipynb"]
    write_tree(tmp_path / "old-course", NBGRADER | {"submitted/sample/lab/averages.ipynb": solved})
    # The written answers are not marked yet.
    said = shell(f"{shown[0].rstrip()} || test $? = 1", tmp_path)
    [printed] = (text for kind, text in blocks("migrating.md") if kind == "text")
    assert [line for line in printed.splitlines() if line not in said and "time" not in line] == []
    assert (tmp_path / "results/lab/index.html").exists()


@runs("authors.md", "sh")
def test_starting_an_assignment(shown, tmp_path):
    assert "Sound: spread" in shell("".join(shown), tmp_path)
    assert full_marks(tmp_path / "results/spread") == {
        "sample_mistaken": False,
        "sample_right": True,
    }


@runs("authors.md", "python")
def test_the_parts_of_an_assignment(shown, tmp_path):
    master, hidden, public, mistakes = shown
    files = {
        "assignment.toml": 'seed = 7340981265\nexercises = ["variance"]\n',
        "spread.py": "# %%\nimport numpy as np\n\n" + master,
        "test_hidden.py": hidden,
        "test_public.py": "import numpy as np\nfrom grader import check, expect\n" + public,
        "mistakes.py": mistakes,
    }
    write_tree(tmp_path / "solutions/spread", files)
    assert "Sound: spread" in shell("grade build; grade verify --seeds 1 --jobs 1", tmp_path)
    assert "robustMeasure = ..." in (tmp_path / "assignments/spread/spread.py").read_text("utf-8")


CHECKED = """
import numpy as np

# BEGIN SOLUTION
robustMeasure = "b"
# END SOLUTION

def variance(x):
    return np.var(x)  # SOLUTION

def farthest(x):
    return np.argmax(abs(x - x.mean()))  # SOLUTION

def describe(x):
    if not len(x):
        raise ValueError
    print("mean", x.mean())  # SOLUTION

class Scaler:
    def fit(self, x):
        self.mean_ = x.mean()  # SOLUTION

    def transform(self, x):
        return x - self.mean_

def batches(x, size):
    yield from x.reshape(-1, size)  # SOLUTION

def iterate(f, x, steps):
    for _ in range(steps):
        x = f(x)  # SOLUTION
    return x

def sample(n, size, rng):
    return rng.permutation(n)[:size]  # SOLUTION

def keep_sorted(values, path):
    values.sort()  # SOLUTION
    np.savetxt(path, sorted(values), fmt="%d")

def deviation(x):
    return variance(x) ** 0.5  # SOLUTION

def running_mean(x):
    return x.cumsum() / np.arange(1, len(x) + 1)  # SOLUTION
"""
SLIPS = {
    "variance": ("np.var", "np.mean"),
    "farthest": ("argmax", "argmin"),
    "describe": ("raise ValueError", "return"),
    "Scaler": ("x - self", "x + self"),
    "batches": ("-1, size", "size, -1"),
    "iterate": ("range(steps)", "range(min(steps, 1000))"),
    "sample": ("permutation(n)", "permutation(max(n - 1, size))"),
    "keep_sorted": ("values.sort()", "sorted(values)"),
    "deviation": ("variance(x) ** 0.5", "np.std(x)"),
    "running_mean": ("cumsum", "cumprod"),
    "questions": ('"b"', '"a"'),
}


@runs("checks.md", "python")
def test_the_checks_tell_right_from_wrong(shown, tmp_path):
    # What needs PyTorch is a part of the assignment that tests/newcomer runs.
    of_mlp = (ROOT / "tests/newcomer/solutions/mlp/test_hidden.py").read_text("utf-8")
    hidden = "\n".join(block for block in shown if block not in of_mlp)
    write_course(tmp_path, exercises=list(SLIPS), master=CHECKED, hidden=hidden)
    wrong = CHECKED
    for slip in SLIPS.values():
        wrong = wrong.replace(*slip)
    write_class(tmp_path / "class", {"sample_right": CHECKED, "sample_wrong": wrong})
    right, wrong = run_class(tmp_path, "class", "out", "--jobs", 1).values()
    assert (right["score"], wrong["score"]) == (right["max_score"], 0)
    assert "nearest point" in wrong["exercises"]["farthest"]["diagnosis"]
    assert "Squaring" in wrong["exercises"]["questions"]["diagnosis"]
    assert "Running mean" in (tmp_path / "out/reports/sample_wrong.html").read_text("utf-8")


@runs("similar.md", "sh")
def test_looking_for_copies(shown, course):
    said = shell(f"grade run gradient_descent {SAMPLES}\n{''.join(shown)}", course)
    assert "Compared 2 submissions" in said


@runs("students.md", "sh")
def test_checking_a_file(shown, handout):
    assert "7 of 7" in shell("".join(shown), handout)


@runs("students.md", "python")
def test_checking_live_functions(shown, handout):
    write_tree(handout.parent, {"cells.ipy": "\n".join([NO_HALF, *shown])})
    output = shell("MPLBACKEND=agg IPYTHONDIR=../ipython ipython ../cells.ipy", handout)
    assert "Next: computeCost" in output


@runs("instructors.md", "sh")
def test_the_week(shown, course):
    with ZipFile(course / "download.zip", "w") as download:
        download.writestr("sampleben_12_902_gradient_descent.py", NO_HALF)
        download.writestr("samplecy_LATE_13_903_gradient_descent.py", RIGHT)
        download.writestr("sampledee_LATE_14_904_gradient_descent.py", RIGHT)
    export = """\
Student,ID,SIS User ID,SIS Login ID,Section,Gradient descent (3301)
    Points Possible,,,,,100.00
"Sample, Ben",12,0012,ben,A,
"Sample, Cy",13,0013,cy,A,
"Sample, Dee",14,0014,dee,A,
"Sample, Fay",16,0016,fay,A,
"""
    write_tree(course, {"platform.csv": export, "mail/gradient_descent.py": RIGHT})
    # The last command exits with 1: Canvas attaches a report to an upload, and Fay has made none.
    shell("".join(shown).rstrip() + " || test $? = 1", course)
    maximum = float(read_csv(course / "results/gradient_descent/grades.csv")[0]["max"])
    grades = [float(row["Gradient descent (3301)"]) for row in read_csv(course / "upload.csv")[1:]]
    assert grades == pytest.approx([100 * 8 / maximum, 90, 100, 100], abs=0.01)
    with ZipFile(course / "feedback.zip") as feedback:
        assert len(feedback.namelist()) == 3


@runs("by-hand.md", "python")
def test_declaring_a_written_answer(shown, tmp_path):
    settings = 'seed = 1\nexercises = ["outliers"]\n'
    write_tree(tmp_path / "solutions/essay", {"assignment.toml": settings, "essay.py": shown[0]})
    shell("grade build", tmp_path)
    handout = (tmp_path / "assignments/essay/essay.py").read_text("utf-8")
    assert handout.endswith("(3 points)\n\n# %% [markdown]\n# *Write your answer here.*\n")


@runs("python-api.md", "python")
def test_the_python_api(shown, course):
    write_tree(course, {"example.py": "\n".join(shown)})
    output = shell("python example.py", course)
    assert "sample_ada graded" in output
    assert "  computeCost: " in output
    assert "2 graded now" in output
    assert full_marks(course / "results/samples") == {"sample_ada": True, "sample_ben": False}


@runs("gradescope.md", "sh")
def test_gradescope(shown, course):
    write_tree(course, {"SUBMISSION/gradient_descent.py": RIGHT})
    shell("".join(shown), course)
    with ZipFile(course / "results/gradient_descent-autograder.zip") as autograder:
        assert "run_autograder" in autograder.namelist()
    assert list(full_marks(course / "results/gradient_descent").values()) == [True]


@runs("reports.md", "sh")
def test_showing_a_submission(shown, course):
    script = "".join(shown).replace("STUDENT", "sample_ben")
    shell(f"grade run gradient_descent {SAMPLES} --jobs 1\n{script}", course)
    page = course / "results/gradient_descent/submissions/sample_ben.html"
    assert "computeCost" in page.read_text("utf-8")


@runs("commands.md", "sh")
def test_completion(shown, tmp_path):
    tab = """
        read -ra registered < <(complete -p grade)
        tab() {
            COMP_WORDS=(grade "$@") COMP_CWORD=$# COMPREPLY=()
            "${registered[-2]}" grade
            echo "${COMPREPLY[@]}"
        }
        tab ver; tab run --ro; tab deadline --per h
        """
    assert shell("".join(shown) + tab, tmp_path).split() == ["verify", "--roster", "hour"]


@runs("cluster.md", "sh")
def test_the_cluster(shown, course):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        script = "".join(shown).replace("8786", str(probe.getsockname()[1]))
    # Even without a dashboard, Dask serves HTTP on a fixed port.
    script = script.replace("--no-dashboard", "--no-dashboard --dashboard-address 127.0.0.1:0")
    environment = ACTIVATED | {"DASK_TEMPORARY_DIRECTORY": str(course / "dask")}
    with subprocess.Popen(
        ["bash", "-ec", script], cwd=course, env=environment, start_new_session=True
    ) as session:
        try:
            assert session.wait(timeout=300) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(session.pid, signal.SIGKILL)
    results = course / "results/gradient_descent"
    assert full_marks(results) == {"sample_ada": True, "sample_ben": False}


def test_the_benchmark_of_the_interfaces_runs():
    printed = shell("python benchmarks/interfaces.py sizes --size 4 --sizes 2", ROOT)
    assert "\n| 2 | " in printed
