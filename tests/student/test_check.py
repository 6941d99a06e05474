"""`grade check` and plain pytest in a handout, with no solutions/ anywhere above it."""

import json
import shutil
import subprocess
import sys
from zipfile import ZipFile

import nbformat
import pytest
from nbconvert.preprocessors import ExecutePreprocessor
from support import ROOT, grade, write_tree

SAMPLES = ROOT / "solutions/gradient_descent/samples"
RIGHT = (SAMPLES / "sample_right_script/gradient_descent.py").read_text("utf-8")
OTHERS = RIGHT.replace("def computeCost", "def a").replace("def computeMAE", "def b")
ENDLESS = "\ndef computeMAE(y, tX, beta):\n    while True: pass\n"
NO_HALF = "\ndef computeCost(y, tX, beta):\n    return ((y - tX @ beta) ** 2).mean()\n"
# What Windows lacks.
WITHOUT_FORK = """
import os, sys
del os.fork
sys.modules["pyseccomp"] = None
"""


@pytest.fixture
def handout(tmp_path):
    return shutil.copytree(ROOT / "assignments/gradient_descent", tmp_path / "handout")


@pytest.fixture(params=["fork", "no fork"])
def system(request, tmp_path):
    if request.param == "fork":
        return {}
    return {"PYTHONPATH": str(write_tree(tmp_path / "site", {"sitecustomize.py": WITHOUT_FORK}))}


def state(output, exercise):
    return next(line for line in output.splitlines() if line.startswith(f"{exercise} "))


def test_an_untouched_handout_says_where_to_start(handout):
    run = grade("check", cwd=handout)
    assert run.returncode == 1
    assert "Next: addIntercept" in run.stdout
    assert "0 of 7" in run.stdout


def test_right_work_passes_and_hidden_tests_are_mentioned(handout, system):
    write_tree(handout, {"gradient_descent.py": RIGHT})
    run = grade("check", cwd=handout, env=system)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Hidden tests" in run.stdout


def test_a_mistake_is_shown_and_an_endless_loop_is_stopped(handout, system):
    write_tree(handout, {"mine.py": OTHERS + NO_HALF + ENDLESS})
    output = grade("check", "mine.py", cwd=handout, env=system).stdout
    assert "Next: computeCost" in output
    assert "2.41" in output
    assert "fails" in state(output, "computeMAE")
    assert "passes" in state(output, "computeGradient")


def test_a_notebook_outside_the_handout(handout):
    notebook = SAMPLES / "sample_right_notebook/gradient_descent.ipynb"
    assert grade("check", notebook, cwd=handout).returncode == 0


def test_a_legacy_console_can_show_the_result(handout):
    run = grade("check", cwd=handout, env={"PYTHONIOENCODING": "ascii"})
    assert "to do" in run.stdout


@pytest.mark.parametrize(("arguments", "cause"), [([], "handout"), (["handout/no.py"], "no.py")])
def test_a_wrong_call_gets_one_line(handout, arguments, cause):
    (handout.parent / "a/b").mkdir(parents=True)
    run = grade("check", *arguments, cwd=handout.parent / ("" if arguments else "a/b"))
    assert run.returncode == 2
    (line,) = run.stderr.splitlines()
    assert cause in line


def test_a_notebook_cell_checks_the_live_functions(handout):
    check = "import grader; grader.check_work()"
    cells = [RIGHT, check, NO_HALF + ENDLESS, check]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    ExecutePreprocessor(timeout=120).preprocess(notebook, {"metadata": {"path": handout}})
    first, second = ("".join(o.text for o in notebook.cells[n].outputs) for n in (1, 3))
    assert "7 of 7" in first
    assert "Next: computeCost" in second
    assert "fails" in state(second, "computeMAE")


@pytest.mark.parametrize(
    ("code", "status"), [(RIGHT, 0), (RIGHT + NO_HALF, 1)], ids=["right", "wrong"]
)
def test_plain_pytest(handout, code, status):
    write_tree(handout, {"gradient_descent.py": code})
    run = subprocess.run([sys.executable, "-m", "pytest"], cwd=handout, capture_output=True)
    assert run.returncode == status, run.stdout


def test_it_agrees_with_a_class_run_on_troublesome_work(handout, tmp_path):
    trouble = """
import os, sys
import matplotlib.pyplot as plt
from google.colab import drive
HALF = 0.5  # Größe
HALF = float(input())
HALF = sys.exit()
HALF = os._exit(0)
plt.show()
def computeCost(y, tX, beta): return HALF * ((y - tX @ beta) ** 2).mean()
def computeMAE(y, tX, beta): return HALF
"""
    code = (OTHERS + trouble).encode("cp1252", "replace")
    write_tree(handout, {"gradient_descent.py": code})
    (tmp_path / "class/sample").mkdir(parents=True)
    with ZipFile(tmp_path / "class/sample/work.zip", "w") as inner:
        inner.writestr("Übung/HW1.PY", code)
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = "gradient_descent", tmp_path / "class", "--out", tmp_path / "out", "--json"
    (result,) = json.loads(grade("run", *arguments, env=legacy).stdout)["submissions"]
    output = grade("check", cwd=handout, env=legacy).stdout
    lost = [e["name"] for e in result["exercises"] if e["score"] < e["max_score"]]
    failed = [e["name"] for e in result["exercises"] if "fails" in state(output, e["name"])]
    assert lost == failed == ["computeMAE"]


def test_a_missing_library_comes_with_its_pip_command(handout, tmp_path):
    settings = (handout / "assignment.toml").read_text("utf-8")
    write_tree(handout, {"assignment.toml": f'libraries = ["sklearn"]\n{settings}'})
    hide = {"sitecustomize.py": "import sys; sys.modules['sklearn'] = None"}
    run = grade("check", cwd=handout, env={"PYTHONPATH": str(write_tree(tmp_path / "site", hide))})
    assert run.returncode == 2
    assert "`python -m pip install scikit-learn`" in run.stderr
