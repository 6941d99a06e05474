# mypy: allow-untyped-calls
"""The handout as a notebook."""

from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode, v4

from grader.assignment.author_files import read_text
from grader.assignment.native.percent import read_cells, restore_magics
from grader.authoring.templating import render

_CLOSING_TEXT = """## Check your work

This runs the public checks on your code as you last ran it.
Your grade comes from hidden checks too."""
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


class _FinishCells(Preprocessor):
    """Gives back what a script cannot hold: IPython's commands, pasted pictures and cell ids."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict[str, Any], index: int
    ) -> tuple[NotebookNode, dict[str, Any]]:
        # nbformat draws ids at random, and the same master must give the same bytes.
        cell.id = f"cell-{index + 1}"
        if cell.cell_type == "code":
            cell.source = restore_magics(cell.source)
        elif pictures := resources["pictures"].get(cell.source.strip()):
            cell.attachments = pictures
        return cell, resources


def make_notebook(script: bytes, master: Path) -> bytes:
    """The stub or the solution as a notebook, with none of the master's outputs or metadata."""
    cells = [
        v4.new_code_cell(cell.text) if cell.kind == "code" else v4.new_markdown_cell(cell.text)
        for cell in read_cells(script, f"{master.stem}.py")
    ]
    checking = render("handout/check_cell.py", name=master.stem).decode().strip()
    cells += [v4.new_markdown_cell(_CLOSING_TEXT), v4.new_code_cell(checking)]
    notebook = v4.new_notebook(cells=cells, metadata=nbformat.from_dict(_METADATA))
    notebook, _ = _FinishCells().preprocess(notebook, {"pictures": _pictures(master)})
    return f"{nbformat.writes(notebook)}\n".encode()


def _pictures(master: Path) -> dict[str, NotebookNode]:
    """By the text of their cell, since Jupyter calls every pasted picture image.png."""
    if master.suffix != ".ipynb" or '"attachments"' not in (text := read_text(master)):
        return {}
    cells = nbformat.reads(text, as_version=4).cells
    return {cell.source.strip(): cell.get("attachments") for cell in cells}
