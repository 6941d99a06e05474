"""The percent format: a notebook's cells as a plain script, and back."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

HEADER = re.compile(r"#\s?%%(\s.*)?$")
_MARKDOWN = re.compile(r"\[(markdown|md)\]")
_MAGIC = r"(?:%%?[a-z]\w*|![a-z]\w*)(?: .*)?$"


class PercentCell(NamedTuple):
    is_markdown: bool
    text: str


def cell_lines(cell: PercentCell) -> list[str]:
    """A cell's lines in a script: the header, then one for each line of its text."""
    if cell.is_markdown:
        return ["# %% [markdown]", *(f"# {line}" if line else "#" for line in _lines(cell.text))]
    try:
        ast.parse(cell.text)
    except SyntaxError:
        # IPython's commands wait in comments until the script is a notebook again.
        return ["# %%", *_lines(re.sub(f"(?m)^(?={_MAGIC})", "# ", cell.text))]
    return ["# %%", *_lines(cell.text)]


def split_cells(script: str) -> list[PercentCell]:
    """The cells of a valid script. Text before the first header is a code cell."""
    in_strings = {
        line
        for node in ast.walk(ast.parse(script))
        if isinstance(node, ast.Constant | ast.JoinedStr)
        for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }
    groups: list[tuple[bool, list[str]]] = [(False, [])]
    for number, line in enumerate(_lines(script), 1):
        if HEADER.match(line) and number not in in_strings:
            groups.append((bool(_MARKDOWN.search(line)), []))
        elif groups[-1][0] and line.strip() and not line.startswith("#"):
            # Python runs code that follows Markdown without a header, so the notebook must too.
            groups.append((False, [line]))
        else:
            groups[-1][1].append(line)
    cells = (_cell(is_markdown, lines) for is_markdown, lines in groups)
    return [cell for cell in cells if cell.text.strip()]


def _cell(is_markdown: bool, lines: Iterable[str]) -> PercentCell:
    comment = "^# ?" if is_markdown else f"^# (?={_MAGIC})"
    text = "\n".join(re.sub(comment, "", line) for line in lines)
    return PercentCell(is_markdown, text.strip("\n"))


def _lines(text: str) -> list[str]:
    return text.rstrip().split("\n")
