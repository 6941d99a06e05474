# mypy: allow-untyped-calls
"""Tries the handout as a student with full marks would: in a folder far from `solutions/`."""

import ast
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import nbformat
from nbconvert import PythonExporter

from grader.assignment import Assignment
from grader.assignment.author_files import parse_file
from grader.authoring.claims import Claim
from grader.authoring.handout import handout_files
from grader.files import write_whole

_WALL_SECONDS = 300
_NOTEBOOK_RUNS = "The notebook is valid, and runs to its end once filled in"
# Its name keeps it apart from the handout's own modules.
_EXPORTED = "exported-notebook.py"


def rehearse(assignment: Assignment) -> list[Claim]:
    solved = handout_files(assignment, solved=True)
    name = f"{assignment.name}.ipynb"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, assignment.name)
        for path, content in solved.items():
            write_whole(folder / path, content)
        public = tuple(_private_fixtures(assignment)) or tuple(_run_pytest(assignment, folder))
        # An author's own template is handed out as it is.
        notebook = () if assignment.template else tuple(_invalid(handout_files(assignment)[name]))
        notebook = notebook or tuple(_run_notebook(solved[name], folder))
    return [
        Claim("The public tests pass in the handout, with nothing private", public),
        Claim("The master runs to its end" if assignment.template else _NOTEBOOK_RUNS, notebook),
    ]


def _private_fixtures(assignment: Assignment) -> Iterator[str]:
    for path in assignment.public_tests:
        for node in ast.walk(parse_file(path)):
            if isinstance(node, ast.arg) and node.arg in ("compare", "reference"):
                yield (
                    f"{path.name}, line {node.lineno}: students have no `{node.arg}`. "
                    "Use `student` and `expect`, with the expected value written out."
                )


def _run_pytest(assignment: Assignment, folder: Path) -> Iterator[str]:
    if not assignment.public_tests:
        return
    # COLUMNS keeps pytest from cutting its summary short.
    failure = _run(["pytest", "-q", "--tb=short", "-rfE"], folder, {"COLUMNS": "500"})
    if failure is not None:
        lines = re.findall(r"(?m)^(?:FAILED|ERROR) (.*)", failure)
        cause = re.findall(r"(?m)^E +(\w*Error.*)", failure)
        for line in lines or [_last_line(failure)]:
            yield f"{line} - {cause[-1]}" if cause and " - " not in line else line


def _invalid(notebook: bytes) -> Iterator[str]:
    try:
        nbformat.validate(nbformat.reads(notebook.decode(), as_version=4))
    except nbformat.ValidationError as error:
        yield f"The notebook is not valid: {error.message}"


def _run_notebook(notebook: bytes, folder: Path) -> Iterator[str]:
    cells = nbformat.reads(notebook.decode(), as_version=4)
    script, _ = PythonExporter(exclude_markdown=True).from_notebook_node(cells)
    write_whole(folder / _EXPORTED, script)
    # IPython runs the magics without a kernel, which a base install lacks.
    options = ["--quick", "--colors=nocolor", "--xmode=Plain", "--HistoryManager.enabled=False"]
    settings = {"IPYTHONDIR": str(folder.parent / "ipython")}
    failure = _run(["IPython", *options, _EXPORTED], folder, settings)
    if failure is not None:
        lines = re.findall(rf"{re.escape(_EXPORTED)}\D{{1,8}}(\d+)", failure)
        code = script.split("\n")[int(lines[0]) - 1].strip() if lines else ""
        yield f"It stops{f' at `{code}`' if code else ''}: {_last_line(failure)}"


def _run(command: list[str], folder: Path, settings: Mapping[str, str]) -> str | None:
    """What the module printed, if it failed."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    try:
        done = subprocess.run(
            [sys.executable, "-m", *command],
            cwd=folder,
            env={**inherited, "MPLBACKEND": "Agg", "PYTHONUTF8": "1", "NO_COLOR": "1", **settings},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_WALL_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"no end after {_WALL_SECONDS} seconds"
    return done.stdout if done.returncode else None


def _last_line(output: str) -> str:
    """The exception, or else whatever was printed last."""
    lines = re.findall(r"(?m)^[\w.]*(?:Error|Exception|Exit)\b.*", output) or output.splitlines()
    return str(lines[-1]) if lines else "it ends without a word"
