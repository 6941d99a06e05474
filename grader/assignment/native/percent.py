"""A notebook's cells in the percent format of a plain script."""

import ast
import re

from grader.source import CELL_MARKER, Cell, read_document

_PROSE_MARKER = re.compile(r"\[(?:markdown|md|raw)\]")
_MAGIC = r"(?:(?:%%?[a-z]\w*|![a-z]\w*)(?: .*)?|\?\??[A-Za-z_][\w.]*)$"
# `len?` is kept as `?len`, since the comment `# why?` must not be taken for one.
_HELP = re.compile(r"(?m)^([A-Za-z_][\w.]*)(\?\??)[ \t]*$")


def read_cells(data: bytes, path: str) -> list[Cell]:
    """The cells of a notebook, or of a script that marks them with `# %%`."""
    document = read_document(data, path)
    return list(document.cells) if document.is_notebook else _split_script(document.cells[0])


def _split_script(script: Cell) -> list[Cell]:
    cells = []
    markers = ["", *CELL_MARKER.findall(script.text)]
    for marker, body in zip(markers, CELL_MARKER.split(script.text), strict=True):
        lines = body.strip("\n").split("\n")
        prose = 0
        if _PROSE_MARKER.search(marker):
            # Code typed below the prose runs all the same.
            while prose < len(lines) and lines[prose].strip()[:1] in ("", "#"):
                prose += 1
            text = "\n".join(line.removeprefix("#").removeprefix(" ") for line in lines[:prose])
            cells.append(Cell("markdown", text.strip("\n"), script.label))
        if (code := "\n".join(lines[prose:])).strip():
            cells.append(Cell("code", code, script.label))
    return cells


def markdown_lines(text: str) -> list[str]:
    return ["# %% [markdown]", *(f"# {line}" if line else "#" for line in _lines(text))]


def code_lines(text: str) -> list[str]:
    """A code cell's lines. IPython's commands become comments, which `restore_magics` undoes."""
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        text = re.sub(f"(?m)^(?={_MAGIC})", "# ", _HELP.sub(r"\2\1", text))
    return ["# %%", *_lines(text)]


def restore_magics(code: str) -> str:
    return re.sub(f"(?m)^# (?={_MAGIC})", "", code)


def _lines(text: str) -> list[str]:
    return text.rstrip().split("\n")
