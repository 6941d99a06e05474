"""Grades one share of a class with one peer, in one process, and writes its scores as JSON."""

import json
import os
import subprocess
import sys
from pathlib import Path


def nbgrader():
    from nbgrader.apps import NbGraderAPI
    from traitlets.config import Config

    # Its converters take the whole class at once, which is quicker than a student at a time.
    api = NbGraderAPI(config=Config(CourseDirectory={"root": os.getcwd()}))
    if "prepare" in sys.argv:
        assert api.generate_assignment("lab")["success"]
        return {}
    from nbgrader.converters import Autograde, GenerateFeedback

    api.coursedir.assignment_id = "lab"
    for converter in Autograde, GenerateFeedback:
        converter(coursedir=api.coursedir, parent=api).start()
    with api.gradebook as book:
        return {one.student_id: one.score for one in book.assignment_submissions("lab")}


def otter():
    # The function under its API, without the unpacking of a zip for each student.
    from otter.execute import grade_notebook

    scores = {}
    tests = sorted(map(str, Path("tests").absolute().glob("*.py")))
    for path in sorted(Path("submitted").glob("*.ipynb")):
        results = grade_notebook(str(path), tests_glob=tests, cwd=os.getcwd(), test_dir="tests")
        path.with_suffix(".txt").write_text(results.summary(), "utf-8")
        scores[path.stem] = results.total
    return scores


def pytest():
    scores = {}
    for path in sorted(Path("submitted").glob("*.ipynb")):
        command = [sys.executable, "-m", "pytest", "-q", "-rp", "-pno:cacheprovider", "test_all.py"]
        environment = os.environ | {"SUBMISSION": str(path), "MPLBACKEND": "Agg"}
        environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        report = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
        path.with_suffix(".txt").write_text(report, "utf-8")
        passed = [line for line in report.splitlines() if line.startswith("PASSED")]
        scores[path.stem] = sum(float(line.rpartition("-")[2].rstrip("]")) for line in passed)
    return scores


if __name__ == "__main__":
    Path("scores.json").write_text(json.dumps(globals()[sys.argv[1]]()), "utf-8")
