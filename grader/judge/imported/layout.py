"""A student's notebook as it is graded: without its copies of the tests, and with their places."""

import ast
from dataclasses import replace
from functools import cached_property

from grader.assignment.notebooks import TestKind
from grader.judge.imported.outline import NotebookOutline, PlacedTest, is_tools_own
from grader.source import Alignment, Broken, Candidate, Statement, parse_cell, sections_of


class Layout:
    def __init__(self, outline: NotebookOutline, entry: Candidate) -> None:
        self.outline = outline
        self.entry = entry
        self.alignment = Alignment(outline.handout, outline.answers, sections_of(entry.script))

    @cached_property
    def candidate(self) -> Candidate:
        """Its `places` has, by each test's name, the number of statements that run before it."""
        outline = self.outline
        reads = {name for cell in self._cells for one in cell for name in one.facts.reads}
        seeding = _statements(outline.notebook.before_each_cell, "")
        statements: list[Statement] = []
        places: dict[str, int] = {}
        for end, cell in enumerate([[], *self._cells]):
            if cell:
                statements += (one.moved(cell[0].label, 0) for one in seeding)
                statements += map(self._as_in_jupyter, cell)
            for test in self._tests_at.get(end, ()):
                statements += (one for one in _left_behind(test) if one.binds & reads)
                places[test.name] = len(statements)
        return self.entry.varied(statements, {}, places=places)

    def work_on(self, exercise: str) -> list[Statement]:
        """What the student has written for the exercise, in its cells or under its names."""
        known = self.outline.exercises[exercise]
        if not known.cells:
            return []
        start = self.alignment.end_of(known.cells[0] - 1)
        start = min(start, self.alignment.positions.get(known.cells[0], start))
        own = [one for cell in self._work[start : self._ends[known.tests[-1]]] for one in cell]
        names = known.answers - self._names_of_others(exercise)
        return own or [one for cell in self._work for one in cell if one.binds & names]

    def broken_in(self, exercise: str) -> list[Broken]:
        """The syntax errors in its cells, and in definitions of its names."""
        known, sections = self.outline.exercises[exercise], self.alignment.sections
        own = {self.alignment.positions.get(number) for number in known.cells}
        is_notebook = self.entry.script.document.is_notebook
        labels = {sections[n].cell.label for n in own if n is not None and is_notebook}
        names = known.answers - self._names_of_others(exercise)
        broken = (one for _, one in self.entry.script.broken)
        return [one for one in broken if one.label in labels or one.binds & names]

    def is_blank(self, exercise: str) -> bool:
        has_cells = bool(self.outline.exercises[exercise].cells)
        return has_cells and not (self.work_on(exercise) or self.broken_in(exercise))

    def has_answer(self, exercise: str) -> bool:
        """Whether the student's work binds one of its names, or stands in one of its cells."""
        known = self.outline.exercises[exercise]
        own = (self.alignment.positions.get(number) for number in known.cells)
        is_in_cell = any(self._work[position] for position in own if position is not None)
        return is_in_cell or any(one.binds & known.answers for one in self.work_on(exercise))

    def text_of(self, exercise: str) -> str:
        """The cells that hold the student's work on it."""
        work = set(self.work_on(exercise))
        sections = (one for one in self.alignment.sections if not work.isdisjoint(one.statements))
        return "\n\n".join(section.cell.text.strip("\n") for section in sections)

    def _names_of_others(self, exercise: str) -> set[str]:
        others = (one for name, one in self.outline.exercises.items() if name != exercise)
        return {name for one in others for name in one.answers}

    @cached_property
    def _cells(self) -> list[list[Statement]]:
        """The statements of each of the student's cells that are to run."""
        sections, positions = self.alignment.sections, self.alignment.positions
        cells = [[s for s in section.statements if not is_tools_own(s)] for section in sections]
        for number, master in enumerate(self.outline.notebook.cells):
            own = positions.get(number)
            # nbgrader overwrites such a cell too, whatever the student has put there.
            if own is not None and master.id and sections[own].cell.id == master.id:
                if master.tests:
                    cells[own] = []
                elif master.is_locked and master.kind == "code":
                    cells[own] = _statements(master.handout, sections[own].cell.label)
        for test in self.outline.tests:
            if test.compiled.cell.kind is TestKind.CELL:
                for own in self.alignment.copies(test.cell):
                    shapes = test.compiled.visible_shapes
                    cells[own] = [one for one in cells[own] if one.shape not in shapes]
        return cells

    @cached_property
    def _work(self) -> list[list[Statement]]:
        given = self.outline.given_shapes
        return [[one for one in cell if one.shape not in given] for cell in self._cells]

    @cached_property
    def _ends(self) -> dict[PlacedTest, int]:
        """How many of the student's cells run before each test."""
        ends: dict[PlacedTest, int] = {}
        bound_by: dict[str, int] = {}
        for test in self.outline.tests:
            # It also follows the earlier tests whose names it uses.
            needed = (bound_by.get(name, 0) for name in test.compiled.reads - test.compiled.binds)
            ends[test] = max(self._end_for(test), *needed, 0)
            if test.compiled.cell.kind is TestKind.CELL:
                bound_by |= dict.fromkeys(test.compiled.binds, ends[test])
        return ends

    @cached_property
    def _tests_at(self) -> dict[int, list[PlacedTest]]:
        found: dict[int, list[PlacedTest]] = {}
        for test, end in self._ends.items():
            found.setdefault(end, []).append(test)
        return found

    def _end_for(self, test: PlacedTest) -> int:
        """After the student's copy of its cell, or else after the answer that they put below it."""
        alignment, reads = self.alignment, test.compiled.reads
        end = alignment.end_of(test.cell)
        if not reads & test.bound_later:
            # Both tools go by the last copy, and no later exercise uses the names for its own.
            end = max([end, *(own + 1 for own in alignment.copies(test.cell))])
        if (exercise := self.outline.exercises.get(test.exercise)) is None:
            return end
        moved = (alignment.positions.get(n, -1) + 1 for n in exercise.cells if n < test.cell)
        end = max([end, *moved])
        for name in reads & exercise.answers & test.bound - test.bound_later:
            binders = (
                n for n, cell in enumerate(self._work, 1) if any(name in s.binds for s in cell)
            )
            end = max(end, next(binders, 0))
        return end

    def _as_in_jupyter(self, statement: Statement) -> Statement:
        """A blank's `raise`, and given code that trips over a blank, end their cell."""
        is_given = statement.shape in self.outline.given_shapes and not statement.is_definition
        ends_cell = is_given or isinstance(statement.node, ast.Raise)
        is_notebook = self.entry.script.document.is_notebook
        return replace(statement, ends_cell=True) if ends_cell and is_notebook else statement


def _statements(code: str, label: str) -> list[Statement]:
    return [one for one in parse_cell(code, label) if isinstance(one, Statement)]


def _left_behind(test: PlacedTest) -> list[Statement]:
    """Under nbgrader, students' code can use a test's imports and its visible definitions."""
    if test.compiled.cell.kind is not TestKind.CELL:
        return []
    kept = (
        one
        for one in test.compiled.statements
        if one.is_import or (one.is_definition and one in test.compiled.visible)
    )
    return [one.moved(test.name, 0) for one in kept]
