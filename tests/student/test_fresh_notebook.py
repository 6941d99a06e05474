"""The handout's last cell, where the checker is not installed yet."""

import json
import os
import subprocess
from zipfile import ZipFile

import pytest
from environments import borrowing_environment
from support import grade


@pytest.fixture
def run_cell(tmp_path):
    assert grade("pack", "gradient_descent", "--to", tmp_path / "handout.zip").returncode == 0
    with ZipFile(tmp_path / "handout.zip") as archive:
        archive.extractall(tmp_path / "content")
    notebook = tmp_path / "content/gradient_descent/gradient_descent.ipynb"
    cell = "".join(json.loads(notebook.read_bytes())["cells"][-1]["source"])
    python, _ = borrowing_environment(tmp_path / "venv")

    def run(folder):
        env = os.environ | {"PIP_NO_INDEX": "1"}
        command = [python, "-c", cell]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_without_the_handout_it_says_how_and_raises_nothing(run_cell, tmp_path):
    # An ImportError is what makes Colab suggest `pip install grader`.
    said = run_cell(tmp_path)
    assert "upload the handout's zip" in said and "pip" not in said


@pytest.mark.parametrize("folder", ["content", "content/gradient_descent"])
def test_it_installs_the_handouts_wheel_once(run_cell, tmp_path, folder):
    first, second = run_cell(tmp_path / folder), run_cell(tmp_path / folder)
    assert "Installing" in first and "Installing" not in second
    assert "0 of 7 exercises pass" in first
