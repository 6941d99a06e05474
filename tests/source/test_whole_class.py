"""What students really hand in, through `grade run`. Each case is one student of one class."""

import json

import pytest
from notebooks import code, markdown, notebook, old_notebook
from support import ROOT, grade, write_tree

NP = "import numpy as np\n"
COST = "def computeCost(y, tX, beta):\n    return np.mean((y - tX @ beta) ** 2) / 2\n"
MAE = "def computeMAE(y, tX, beta):\n    return np.mean(abs(y - tX @ beta))\n"
WRONG_COST = COST.replace(" / 2", "")
WORK = NP + COST + MAE
HANDOUT = ROOT / "assignments" / "gradient_descent"
SCRIPT, NOTEBOOK = "gradient_descent.py", "gradient_descent.ipynb"
STUB, STUB_NOTEBOOK = (HANDOUT / SCRIPT).read_bytes(), (HANDOUT / NOTEBOOK).read_bytes()


def around(middle):
    return {NOTEBOOK: notebook(NP + COST + middle + "\n" + MAE)}


# Both exercises earn all of their points.
RIGHT = {
    "own_module_and_data": {
        NOTEBOOK: notebook(
            NP + "from mine import two\nfrom course_data import running_example",
            "half = np.loadtxt('data/one.csv') / two * len(running_example()[0]) / 3",
            COST.replace("/ 2", "* half") + MAE,
        ),
        "mine.py": "two = 2",
        "data/one.csv": "1",
    },
    "answers_in_a_module": {SCRIPT: "from mine import *", "mine.py": WORK + "input()"},
    "figures_and_widgets": around(
        "import matplotlib.pyplot as plt\nfrom ipywidgets import interact\ninteract(print, n=1)\n"
        "plt.savefig('a.png')\nplt.show()"
    ),
    "magics": {NOTEBOOK: notebook("%pip install x\n%time " + NP, "%%time\n" + COST, "!ls\n" + MAE)},
    "a_cell_raises": around("np.float(1)"),
    "a_needed_statement_raises": around("np = np.float(1)"),
    "a_slow_call": around("while True:\n    computeCost(np.ones(1), np.ones((1, 1)), [1])"),
    "a_slow_call_that_is_kept": around("while True:\n    np.seterr(all='ignore')"),
    "leaves": around("import os, sys\ninput()\nsys.exit()\nos._exit(1)"),
    "leaves_in_kept_code": around("import os\nnp = input()\nnp = exit()\nnp = os._exit(1)"),
    "colab": around("from google.colab import drive\ndrive.mount('/content')"),
    "prints": around("for n in range(10**6):\n    print(n)"),
    "out_of_order": {
        NOTEBOOK: notebook(code(COST + MAE, execution_count=9), code(NP, execution_count=1))
    },
    "defined_again": {NOTEBOOK: notebook(NP + WRONG_COST, COST + MAE)},
    "odd_notebook": {NOTEBOOK: notebook(code(NP, id="a"), code(COST + MAE, id="a"), metadata=None)},
    "nbformat_3": {NOTEBOOK: old_notebook(WORK)},
    "script_is_the_stub": {NOTEBOOK: notebook(WORK), SCRIPT: STUB},
    "notebook_is_the_stub": {NOTEBOOK: STUB_NOTEBOOK, SCRIPT: WORK},
    "notebook_is_older": {NOTEBOOK: notebook(NP + WRONG_COST), SCRIPT: WORK},
    "renamed": {
        "a/b/Untitled3.ipynb": notebook(WORK),
        "a/b/.ipynb_checkpoints/Untitled3-checkpoint.ipynb": notebook(WRONG_COST),
        "__MACOSX/a/._Untitled3.ipynb": b"\0\5\26\7",
    },
    "earlier_was_better": {NOTEBOOK: notebook(WORK, WRONG_COST)},
    "neither_has_the_name": {"b.py": WORK, "a.py": NP + WRONG_COST},
    "own_name_wins": {SCRIPT: WORK, "HW1.PY": NP + WRONG_COST},
    "notebook_as_script": {SCRIPT: notebook(WORK)},
    "notebook_as_text": {NOTEBOOK + ".txt": notebook(WORK)},
    "exported": {SCRIPT: f"# In[1]:\nget_ipython().run_cell_magic('time', '', {WORK!r})"},
    "windows": {SCRIPT: f"# coût ½\ngröße = 1\n{WORK}".replace("\n", "\r\n").encode("cp1252")},
    "utf_16": {SCRIPT: f"β = 1\n{WORK}".encode("utf-16")},
}
# computeCost loses points and says why; computeMAE keeps its own.
EXPLAINED = {
    "syntax_error": ({SCRIPT: NP + COST.replace("2) /", "2 /") + MAE}, "Syntax error"),
    "markdown": ({NOTEBOOK: notebook(NP + MAE, markdown(COST))}, "Markdown"),
    "respelt": ({SCRIPT: WORK.replace("computeCost", "compute_cost")}, "compute_cost"),
}
WITHHELD = {
    "cut_off": ({NOTEBOOK: notebook(WORK)[:-50], SCRIPT: STUB}, "unreadable", "cut off"),
    "empty": ({SCRIPT: ""}, "unreadable", "is empty"),
    "pdf": ({"work.pdf": "%PDF-1.4"}, "unreadable", "work.pdf"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Each student's JSON record and report."""
    folder = tmp_path_factory.mktemp("class")
    students = {name: case[0] for name, case in (EXPLAINED | WITHHELD).items()}
    for student, files in {**RIGHT, **students, "stub": {NOTEBOOK: STUB_NOTEBOOK}}.items():
        write_tree(folder / "in" / student, files)
    out = folder / "out"
    done = grade("run", "gradient_descent", folder / "in", "--out", out, "--json", "--jobs", 2)
    assert done.returncode == 1, done.stderr
    return {
        record["student"]: (record, (out / "reports" / f"{record['student']}.html").read_bytes())
        for record in json.loads(done.stdout)["submissions"]
    }


def full_marks(record):
    return {one["name"] for one in record["exercises"] if one["score"] == one["max_score"]}


@pytest.mark.parametrize("student", RIGHT)
def test_right_work_earns_its_points(graded, student):
    assert full_marks(graded[student][0]) == {"computeCost", "computeMAE"}


@pytest.mark.parametrize("student", EXPLAINED)
def test_the_report_names_the_cause(graded, student):
    record, report = graded[student]
    assert full_marks(record) == {"computeMAE"}
    assert EXPLAINED[student][1].encode() in report


@pytest.mark.parametrize("student", WITHHELD)
def test_a_grade_is_withheld_with_its_cause(graded, student):
    (record, report), (_, status, cause) = graded[student], WITHHELD[student]
    assert (record["status"], record["score"]) == (status, None)
    assert cause.encode() in report


def test_an_untouched_stub_scores_nothing(graded):
    assert graded["stub"][0]["score"] == 0


def test_the_report_says_which_of_two_files_counted(graded):
    assert b"<code>gradient_descent.py</code>" in graded["notebook_is_older"][1]
