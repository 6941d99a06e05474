"""The notebooks of an imported assignment, whose tests stand between their cells."""

import ast
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.source import Statement, parse_cell


class TestKind(StrEnum):
    # nbgrader's: it must not raise, and its last value may be partial credit.
    CELL = "cell"
    # Otter's usual one: its last statement must show what `expected` has.
    DOCTEST = "doctest"
    # Otter's other one: a function whose parameters name the student's variables.
    FUNCTION = "function"


class TestCell(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # Unique in the assignment, and shown to students.
    name: str
    # Empty if it is not scored, and runs only because later tests may need what it defines.
    exercise: str
    kind: TestKind
    # As typed, with the hidden lines.
    source: str
    points: float
    # Where the master has it, such as "problem1.ipynb, cell 6".
    place: str
    # The lines of `source` that students never see, from 1.
    hidden_lines: frozenset[int] = frozenset()
    expected: str = ""
    failure_message: str = ""
    # The exercise earns nothing unless all its tests pass.
    all_or_nothing: bool = False


class MasterCell(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # Raw cells count as Markdown.
    kind: Literal["code", "markdown"]
    # The text as nbgrader or Otter would hand it out.
    handout: str
    # The text with the reference in it. Empty for a cell that only tests, and in a handout.
    solved: str = ""
    # nbgrader's `grade_id`.
    id: str = ""
    # The exercise that is answered here, be it checked or marked by hand.
    exercise: str = ""
    # Grading uses `handout`, whatever the student has made of the cell.
    is_locked: bool = False
    # They run at this cell.
    tests: tuple[TestCell, ...] = ()


class Notebook(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # As handed out.
    path: str
    # Each cell that students get, in order.
    cells: tuple[MasterCell, ...]
    # Code with which Otter seeds each cell.
    before_each_cell: str = ""


class Caveat(Struct, frozen=True):
    """For the author: something in a master that is left out, or works otherwise than it did."""

    place: str
    text: str


def tests_of(notebooks: Iterable[Notebook]) -> Iterator[TestCell]:
    return (test for notebook in notebooks for cell in notebook.cells for test in cell.tests)


def statements_of(code: str) -> list[Statement]:
    """Those of a cell that are valid Python, or IPython's."""
    return [one for one in parse_cell(code, "") if isinstance(one, Statement)]


def as_students_know(notebook: Notebook) -> Notebook:
    """Without the reference, the hidden tests and the seed."""
    cells = (
        replace(cell, solved="", tests=tuple(filter(None, map(_visible_part, cell.tests))))
        for cell in notebook.cells
    )
    return Notebook(path=notebook.path, cells=tuple(cells))


def _visible_part(test: TestCell) -> TestCell | None:
    lines = enumerate(test.source.split("\n"), 1)
    source = "\n".join(line for number, line in lines if number not in test.hidden_lines)
    parts = list(parse_cell(source, test.place))
    statements = [part.node for part in parts if isinstance(part, Statement)]
    # What is left may be only a docstring, or a loop without its body.
    if len(statements) < len(parts) or all(map(_is_text, statements)):
        return None
    return replace(test, source=source, hidden_lines=frozenset())


def _is_text(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False
