"""Cells that are solutions as a whole, by the metadata or the headings of nbgrader and Otter.

An author who comes from those tools may mark our kind of master so, and expects the cell to be cut.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from grader.source import CELL_MARKER
from grader.text import decode_text

_TAGS = {"solution", "otter_assign_solution_cell"}
# The same metadata in a script, where jupytext writes it after the `# %%`.
_IN_SCRIPT = re.compile(
    r'nbgrader=\{.*"solution": ?true|tags=\[[^]]*"(?:otter_assign_)?solution(?:_cell)?"'
)
_WRITTEN = r"#\s*(?:\*\*|<strong>)SOLUTION:?(?:\*\*|</strong>)"


def marked_in_metadata(notebook: bytes) -> set[int]:
    """The solution cells' positions, from 0. The notebook must be one that `read_cells` reads."""
    cells = json.loads(decode_text(notebook), strict=False).get("cells", ())
    return {index for index, cell in enumerate(cells) if _is_marked(cell.get("metadata"))}


def _is_marked(metadata: Any) -> bool:
    match metadata:
        case {"nbgrader": {"solution": solution}} if solution:
            return True
        case {"tags": [*tags]}:
            return not _TAGS.isdisjoint(map(str, tags))
    return False


def solution_cells(lines: Sequence[str], marked: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each solution cell's first and last line. `marked` is `Master.marked_cells`."""
    starts = [number for number, line in enumerate(lines, 1) if CELL_MARKER.match(line)]
    # Outside Otter's questions, a "Solution:" heads a worked example that students are to read.
    is_otters = any("BEGIN QUESTION" in line for line in lines)
    written = re.compile(_WRITTEN, re.IGNORECASE if is_otters else 0)
    for start, following in zip(starts, [*starts[1:], len(lines) + 1], strict=False):
        text = lines[start : following - 1]
        filled = [number for number, line in enumerate(text, start + 1) if line.strip()]
        is_marked = start in marked or _IN_SCRIPT.search(lines[start - 1])
        if filled and (is_marked or any(map(written.match, text))):
            yield filled[0], filled[-1]
