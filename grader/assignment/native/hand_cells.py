"""The cells of a master that declare an exercise which is marked by hand.

    # BY HAND why_it_diverges: text, 3 points
    # RUBRIC 2: Compares the step with the largest one that converges
    # RUBRIC 1: Says what the iterates do

The rest of the cell is the model answer, or the part of it between solution markers.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.assignment.native.master import Master
from grader.result import AnswerKind, RubricItem
from grader.source import CELL_MARKER

# Both are spelled loosely, since a heading that we miss hands out the rubric and the model answer.
_HEADING = re.compile(
    r"\s*#\W*(?:BY[ _-]?HAND.*(?::|points?)|(?i:by[ _-]?hand +\w+ *: *\w+ *, *\d))"
)
_ITEM = re.compile(r"\s*#\W*(?:RUBRIC|(?i:rubric) *[-+−]?[\d.]+ *:)")
_WHOLE_HEADING = re.compile(
    r"#\W*by[ _-]?hand +([A-Za-z0-9_-]{1,64}) *: *(\w+) *, *(\d+(?:\.\d+)?) *(?:points?)?\W*",
    re.IGNORECASE,
)
_WHOLE_ITEM = re.compile(r"#\W*rubric *([-+−]?\d+(?:\.\d+)?) *: *(\S.*)", re.IGNORECASE)
_CONTINUATION = re.compile(r"#(?: #)?\s{3,}(\S.*)")

_PLACEHOLDERS = {
    AnswerKind.TEXT: "# *Write your answer here.*",
    AnswerKind.PLOT: "# Draw your plot here.",
    AnswerKind.CODE: "# Write your code here.",
    AnswerKind.SUBMISSION: "# *This is marked on all that you hand in.*",
}


@dataclass(frozen=True, kw_only=True)
class HandCell:
    name: str
    kind: AnswerKind
    points: float
    rubric: tuple[RubricItem, ...]
    # The master's lines with the heading and the rubric, and those of the rest of the cell.
    heading: range
    body: range
    is_code: bool
    # From 1, where all that stands above the first `# %%` is cell 1.
    number: int

    @property
    def placeholder(self) -> str:
        return _PLACEHOLDERS[self.kind]


def find_hand_cells(master: Master) -> list[HandCell]:
    starts = [number for number, line in enumerate(master.lines, 1) if CELL_MARKER.match(line)]
    cells = list(_hand_cells(master, starts))
    read = {line for cell in cells for line in cell.heading}
    for number, line in enumerate(master.lines, 1):
        if number not in read and _HEADING.match(line):
            raise master.error(number, "`BY HAND` must be the first line of a cell.")
        if cells and number not in read and _ITEM.match(line):
            raise master.error(number, "`RUBRIC` lines must come right after their `BY HAND` line.")
    return cells


def _hand_cells(master: Master, starts: list[int]) -> Iterator[HandCell]:
    ends = [*starts[1:], len(master.lines) + 1]
    for index, (start, end) in enumerate(zip(starts, ends, strict=False)):
        filled = [n for n in range(start + 1, end) if master.lines[n - 1].strip()]
        if not filled or not _HEADING.match(master.lines[filled[0] - 1]):
            continue
        name, kind, points = _read_heading(master, filled[0])
        is_code = "[markdown]" not in master.lines[start - 1]
        if kind in (AnswerKind.PLOT, AnswerKind.CODE) and not is_code:
            raise master.error(filled[0], f"an answer of the kind `{kind}` needs a code cell.")
        rubric, after = _read_rubric(master, filled[0] + 1, end, points)
        yield HandCell(
            name=name,
            kind=kind,
            points=points,
            rubric=rubric,
            heading=range(filled[0], after),
            body=range(after, filled[-1] + 1),
            is_code=is_code,
            number=index + 2,
        )


def _read_heading(master: Master, line: int) -> tuple[str, AnswerKind, float]:
    match = _WHOLE_HEADING.fullmatch(master.lines[line - 1].strip())
    if match is None or match[2].lower() not in list(AnswerKind):
        raise master.error(
            line,
            "write this line like `BY HAND name: text, 3 points`. "
            f"The kinds of answer are {', '.join(AnswerKind)}.",
        )
    return match[1], AnswerKind(match[2].lower()), float(match[3])


def _read_rubric(
    master: Master, first: int, end: int, most: float
) -> tuple[tuple[RubricItem, ...], int]:
    """The items, and the first line after them. An indented line continues an item."""
    items: list[RubricItem] = []
    after = first
    for number in range(first, end):
        line = master.lines[number - 1].strip()
        if _ITEM.match(line):
            if not (match := _WHOLE_ITEM.fullmatch(line)):
                raise master.error(number, "write this line like `RUBRIC 2: Labels both axes`.")
            points = float(match[1].replace("−", "-"))
            if abs(points) > most:
                raise master.error(number, f"this item exceeds the exercise's {most:g} points.")
            items.append(RubricItem(match[2], points))
        elif items and number == after and (more := _CONTINUATION.fullmatch(line)):
            items[-1] = RubricItem(f"{items[-1].text} {more[1]}", items[-1].points)
        elif line.strip("# "):
            break
        else:
            continue
        after = number + 1
    return tuple(items), after
