# mypy: allow-untyped-calls
"""The handout as a notebook."""

from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from grader.answers import CLOSING_TEXT
from grader.assignment.author_files import read_text
from grader.assignment.native.percent import read_cells, restore_magics
from grader.authoring.templating import render
from grader.result import HandExercise
from grader.source import CELL_MARKER

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def make_notebook(script: bytes, master: Path, by_hand: Sequence[HandExercise] = ()) -> bytes:
    """The stub or the solution as a notebook, with none of the master's outputs or metadata."""
    pictures = _pictures(master)
    cells = [
        v4.new_code_cell(restore_magics(cell.text))
        if cell.kind == "code"
        else v4.new_markdown_cell(cell.text)
        for cell in read_cells(script, f"{master.stem}.py")
    ]
    checking = render("handout/check_cell.py", name=master.stem, checks_now=True).decode().strip()
    cells += [v4.new_markdown_cell(CLOSING_TEXT), v4.new_code_cell(checking)]
    # An answer's cell has the name of its exercise, which helps to find it again.
    ids = {_count_cells(script, one.cells[0], master): one.name for one in by_hand if one.cells}
    for number, cell in enumerate(cells, 1):
        # nbformat draws ids at random, and the same master must give the same bytes.
        cell.id = ids.get(number, f"cell-{number}")
        if cell.cell_type == "markdown" and (pasted := pictures.get(cell.source.strip())):
            cell.attachments = pasted
    notebook = v4.new_notebook(cells=cells, metadata=nbformat.from_dict(_METADATA))
    return f"{nbformat.writes(notebook)}\n".encode()


def _count_cells(script: bytes, last: int, master: Path) -> int:
    """How many cells of the notebook the script's first cells make. An empty one makes none."""
    text = script.decode()
    starts = [marker.start() for marker in CELL_MARKER.finditer(text)]
    end = [*starts, len(text)][last - 1]
    return len(read_cells(text[:end].encode(), f"{master.stem}.py"))


def _pictures(master: Path) -> dict[str, NotebookNode]:
    """By the text of their cell, since Jupyter calls every pasted picture image.png."""
    if master.suffix != ".ipynb" or '"attachments"' not in (text := read_text(master)):
        return {}
    cells = nbformat.reads(text, as_version=4).cells
    return {cell.source.strip(): cell.get("attachments") for cell in cells}
