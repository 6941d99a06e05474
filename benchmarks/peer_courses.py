"""Lays out the same class and the same checks as each peer wants them."""

import ast
import json
from pathlib import Path

from classes import code_cell, is_answer, notebook

from grader.files import write_whole
from grader.judge.reference import Reference, importable
from grader.judge.suite import with_checks

PEER_SIDE = Path(__file__).resolve().parent / "peer_side"
OTTER_TEST = """
@test_case(points={points}, hidden={hidden})
def test_{number}(env):
    import same_checks
    same_checks.run({key!r}, {seed}, env)
"""
PYTEST_FILE = """
import contextlib, json, os, pytest, same_checks
names = {{}}
for cell in json.load(open(os.environ["SUBMISSION"]))["cells"]:
    with contextlib.suppress(Exception):
        exec(cell["source"], names)

@pytest.mark.parametrize(("key", "points"), {cases})
def test(key, points):
    same_checks.run(key, {seed}, names)
"""


class PeerCourses:
    def __init__(self, assignment):
        self.assignment = assignment
        with importable(assignment) as folder:
            Reference(assignment, folder)
            self.checks = with_checks(assignment, list)

    def support_files(self):
        assignment = self.assignment
        body = ast.parse(assignment.solution[f"{assignment.name}.py"]).body
        answers = [node for node in body if isinstance(node, ast.FunctionDef) or is_answer(node)]
        tests = *assignment.public_tests, *assignment.hidden_tests
        common = assignment.folder.parent / "common"
        return {
            "reference.py": "\n".join(["import numpy as np", *map(ast.unparse, answers)]),
            "same_checks.py": (PEER_SIDE / "same_checks.py").read_bytes(),
            **{f"common/{path.name}": path.read_bytes() for path in common.glob("*.py")},
            "descent_problems.py": (assignment.folder / "descent_problems.py").read_bytes(),
            **assignment.given,
            **{f"ours_{path.name}": path.read_bytes() for path in tests},
        }

    def write(self, peer, folder, notebooks):
        for name, content in getattr(self, peer)(notebooks).items():
            write_whole(folder / name, content)

    def nbgrader(self, notebooks):
        def marks(name, **flags):
            flags = {"grade": False, "solution": False, "locked": False} | flags
            return {"schema_version": 3, "grade_id": name, **flags}

        def with_tests(path):
            cells = json.loads(path.read_text("utf-8"))["cells"]
            answers = [
                code_cell(cell["source"], nbgrader=marks(f"answer{number}", solution=True))
                for number, cell in enumerate(cells)
            ]
            tests = [
                code_cell(
                    f"import same_checks\nsame_checks.run({check.key!r}, {seed}, globals())",
                    nbgrader=marks(f"test{number}", grade=True, locked=True, points=check.points),
                )
                for number, check in enumerate(self.checks)
            ]
            return notebook(answers + tests)

        seed = self.assignment.seed
        source = self.support_files() | {"lab.ipynb": with_tests(notebooks[0])}
        return {f"source/lab/{name}": content for name, content in source.items()} | {
            f"submitted/{path.parent.name}/lab/lab.ipynb": with_tests(path) for path in notebooks
        }

    def otter(self, notebooks):
        start = "from otter.test_files import test_case\nOK_FORMAT = False\nname = {!r}\n"
        files = {f"tests/{name}.py": start.format(name) for name in self.assignment.exercises}
        for number, check in enumerate(self.checks):
            files[f"tests/{check.exercise}.py"] += OTTER_TEST.format(
                number=number, seed=self.assignment.seed, **vars(check)
            )
        return files | self._flat(notebooks)

    def pytest(self, notebooks):
        cases = [(check.key, check.points) for check in self.checks]
        test = PYTEST_FILE.format(cases=cases, seed=self.assignment.seed)
        return {"test_all.py": test} | self._flat(notebooks)

    def _flat(self, notebooks):
        submitted = {f"submitted/{path.parent.name}.ipynb": path.read_bytes() for path in notebooks}
        return self.support_files() | submitted
