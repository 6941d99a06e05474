"""Which of a student's lines answer an exercise.

The student's lines are matched with those of the blank file, as a diff does. The answer is what
stands between the last line that comes before the answer's cells and the first that comes after.
So it may be typed in the cell, below it or under the question, and needs no metadata.
"""

from collections.abc import Collection
from difflib import SequenceMatcher
from typing import NamedTuple

from grader.answers.sheets import Line, Sheet, SheetCell

# Matching takes quadratic time in a file that repeats the blank's lines over and over.
_MOST_REPEATS = 5


class Stretch(NamedTuple):
    lines: list[Line]
    # Those that say something, and that the student wrote.
    added: list[Line]


class Alignment:
    def __init__(self, blank: Sheet, sheet: Sheet) -> None:
        self.blank = blank
        self.sheet = sheet
        # For each of the student's lines that was handed out, the blank's cell that has it.
        self.origins: dict[Line, SheetCell] = {}
        given = [line for line in blank.lines if line.key]
        keys = {line.key for line in given}
        kept = [line for line in sheet.lines if line.key in keys]
        if len(kept) > _MOST_REPEATS * len(given):
            return
        matcher = SequenceMatcher(
            None, [line.key for line in given], [line.key for line in kept], autojunk=False
        )
        for first, second, size in matcher.get_matching_blocks():
            for step in range(size):
                self.origins[kept[second + step]] = given[first + step].cell

    def stretch(self, cells: Collection[int]) -> Stretch | None:
        """The student's lines for these cells of the blank. None if their place is not certain."""
        first, last = min(cells), max(cells)
        lines, origins = self.sheet.lines, self.origins
        if not self._is_anchored(first, last):
            return None
        matched = [(i, origins[line].number) for i, line in enumerate(lines) if line in origins]
        start = max((index for index, cell in matched if cell < first), default=-1)
        end = min((index for index, cell in matched if cell > last), default=len(lines))
        anchors = [lines[index] for index in (start, end) if 0 <= index < len(lines)]
        others = {line.cell for line in anchors if self._is_other_code(line, first, last)}
        between = [line for line in lines[start + 1 : end] if line.cell not in others]
        between = self._without_neighbours(between, first, last)
        return Stretch(between, [line for line in between if line.key and self._is_new(line)])

    def new_lines(self) -> list[Line]:
        return [line for line in self.sheet.lines if line.key and self._is_new(line)]

    def lines_above(self, cell: int) -> set[Line]:
        """The student's lines up to the last one that comes from above this cell of the blank."""
        lines, origins = self.sheet.lines, self.origins
        above = (
            i for i, line in enumerate(lines) if line in origins and origins[line].number < cell
        )
        return set(lines[: max(above, default=-1) + 1])

    def is_new_cell(self, cell: SheetCell) -> bool:
        return not any(line.cell is cell for line in self.origins)

    def _is_new(self, line: Line) -> bool:
        return line not in self.origins and not line.is_id

    def _is_anchored(self, first: int, last: int) -> bool:
        """Whether the student's file still has the cell's id, or some of the question."""
        above = (
            line.cell
            for line in reversed(self.blank.lines)
            if line.key and not (line.is_id or line.is_placeholder)
        )
        question = next((cell for cell in above if cell.number < first and not cell.is_code), None)
        return any(
            cell is question or (line.is_id and first <= cell.number <= last)
            for line, cell in self.origins.items()
        )

    def _without_neighbours(self, lines: list[Line], first: int, last: int) -> list[Line]:
        """A written answer next to a rewritten code cell, or the reverse: the kinds tell which."""
        cells = {line.cell.number: line.cell for line in self.blank.lines}
        kinds = {cell.is_code for number, cell in cells.items() if first <= number <= last}
        matched = set(self.origins.values())
        rewritten = [cells[n] for n in (first - 1, last + 1) if n in cells]
        has_other_kind = any(one.is_code not in kinds for one in set(rewritten) - matched)
        own = [line for line in lines if line.cell.is_code in kinds]
        return own if own and has_other_kind and self.sheet.is_notebook else lines

    def _is_other_code(self, anchor: Line, first: int, last: int) -> bool:
        """What a student adds to a neighbouring code cell belongs to that cell."""
        if not (anchor.cell.is_code and self.origins[anchor].is_code):
            return False
        # Unless they have merged the cells.
        shared = [cell.number for line, cell in self.origins.items() if line.cell is anchor.cell]
        return max(shared) < first or min(shared) > last
