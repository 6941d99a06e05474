"""The notebooks of an imported assignment, with the checker's cells in place of Otter's."""

import json
import re

from grader.assignment import Assignment
from grader.assignment.imported.otter import START_CELL
from grader.assignment.notebooks import MasterCell
from grader.authoring.templating import render

_OTTERS_CHECK = re.compile(r"(?m)^([ \t]*grader\.)check(?:_all)?\(")
# Some authors write these lines themselves. They would take the name `grader` from the checker.
_OTTERS_OWN_LINE = re.compile(
    r"(?m)^(?:import otter|grader *= *otter\.Notebook\(.*\)|grader\.(?:export|to_pdf)\(.*\))"
    r"[ \t]*(?:#.*)?$\n?"
)


def notebook_files(assignment: Assignment, *, solved: bool) -> dict[str, bytes]:
    """With the modules that students fill in."""
    files = dict(assignment.solution if solved else assignment.stub)
    start = render("handout/check_cell.py", name=assignment.name, checks_now=False).decode().strip()
    for notebook in assignment.notebooks:
        stored = json.loads(files[notebook.path])
        is_otters = notebook.cells[0].handout.startswith(START_CELL.partition("{")[0])
        cells: list[object] = []
        for cell, master in zip(stored["cells"], notebook.cells, strict=True):
            text = (solved and master.solved) or master.handout
            if is_otters and master.kind == "code":
                if _checks_nothing(master):
                    continue
                text = _with_our_checker(text) if cells else start
            cells.append(cell | {"source": text.splitlines(keepends=True)})
        content = json.dumps(stored | {"cells": cells}, indent=1, ensure_ascii=False)
        files[notebook.path] = f"{content}\n".encode()
    return files


def _checks_nothing(cell: MasterCell) -> bool:
    """Whether it only holds the place of tests that students cannot run."""
    return bool(cell.tests) and not (cell.handout and any(test.exercise for test in cell.tests))


def _with_our_checker(code: str) -> str:
    return _OTTERS_CHECK.sub(r"\1check_work(", _OTTERS_OWN_LINE.sub("", code))
