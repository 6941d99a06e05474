"""The notebooks of an imported assignment, with the checker's cells in place of Otter's."""

import json
import re

from grader.assignment import Assignment
from grader.assignment.imported.otter import START_CELL
from grader.authoring.templating import render

_OTTERS_CHECK = re.compile(r"grader\.check(?:_all)?(\(.*\))")


def notebook_files(assignment: Assignment, *, solved: bool) -> dict[str, bytes]:
    """With the modules that students fill in."""
    files = dict(assignment.solution if solved else assignment.stub)
    start = render("handout/check_cell.py", name=assignment.name, checks_now=False).decode().strip()
    for notebook in assignment.notebooks:
        stored = json.loads(files[notebook.path])
        for cell, master in zip(stored["cells"], notebook.cells, strict=True):
            text = (solved and master.solved) or master.handout
            if text.startswith(START_CELL.partition("{")[0]):
                text = start
            elif call := _OTTERS_CHECK.fullmatch(text):
                text = f"grader.check_work{call[1]}"
            cell["source"] = text.splitlines(keepends=True)
        files[notebook.path] = f"{json.dumps(stored, indent=1, ensure_ascii=False)}\n".encode()
    return files
