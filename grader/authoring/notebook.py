# mypy: allow-untyped-calls
"""The handout as a notebook."""

from pathlib import Path

import nbformat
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


def make_notebook(script: bytes, master: Path) -> bytes:
    """The stub or the solution as a notebook, with none of the master's outputs or metadata."""
    pictures = _pictures(master)
    cells = [
        v4.new_code_cell(restore_magics(cell.text))
        if cell.kind == "code"
        else v4.new_markdown_cell(cell.text)
        for cell in read_cells(script, f"{master.stem}.py")
    ]
    checking = render("handout/check_cell.py", name=master.stem).decode().strip()
    cells += [v4.new_markdown_cell(_CLOSING_TEXT), v4.new_code_cell(checking)]
    for number, cell in enumerate(cells, 1):
        # nbformat draws ids at random, and the same master must give the same bytes.
        cell.id = f"cell-{number}"
        if cell.cell_type == "markdown" and (pasted := pictures.get(cell.source.strip())):
            cell.attachments = pasted
    notebook = v4.new_notebook(cells=cells, metadata=nbformat.from_dict(_METADATA))
    return f"{nbformat.writes(notebook)}\n".encode()


def _pictures(master: Path) -> dict[str, NotebookNode]:
    """By the text of their cell, since Jupyter calls every pasted picture image.png."""
    if master.suffix != ".ipynb" or '"attachments"' not in (text := read_text(master)):
        return {}
    cells = nbformat.reads(text, as_version=4).cells
    return {cell.source.strip(): cell.get("attachments") for cell in cells}
