"""What the readers of both formats fill in, notebook by notebook and cell by cell."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from grader.assignment.imported.stored import StoredCell, write_cells
from grader.assignment.notebooks import Caveat, MasterCell, Notebook, TestCell
from grader.result import AnswerKind, HandExercise

_DRAWS = re.compile(r"\b(?:plt|sns|ax)\.\w+\(|\.(?:plot|hist|scatter)\b")


@dataclass
class Conversion:
    # The names of the tests that are not to be scored.
    skipped: Collection[str] = ()
    notebooks: list[Notebook] = field(default_factory=list)
    # Each notebook's file as students get it, and with the reference in it.
    stub: dict[str, bytes] = field(default_factory=dict)
    solution: dict[str, bytes] = field(default_factory=dict)
    checked: list[str] = field(default_factory=list)
    by_hand: list[HandExercise] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)
    # The paths that Otter's settings name, by setting.
    files: dict[str, list[str]] = field(default_factory=dict)
    # The master's cell behind each of a handout's, such as "problem1.ipynb, cell 6".
    origins: dict[str, StoredCell] = field(default_factory=dict)
    # Those of the notebook that is being read.
    cells: list[MasterCell] = field(default_factory=list)
    _stored: list[StoredCell] = field(default_factory=list)
    _taken: set[tuple[str, str]] = field(default_factory=set)

    def add(self, stored: StoredCell, handout: str, solved: str, **facts: Any) -> int:
        """Returns the cell's number in the handout, from 1. `facts` are fields of `MasterCell`."""
        kind: Any = "code" if stored.type == "code" else "markdown"
        self.cells.append(MasterCell(kind=kind, handout=handout, solved=solved, **facts))
        self._stored.append(stored)
        return len(self.cells)

    def end_notebook(self, path: str, before_each_cell: str = "") -> None:
        pairs = list(zip(self._stored, self.cells, strict=True))
        self.stub[path] = write_cells(replace(one, text=cell.handout) for one, cell in pairs)
        self.solution[path] = write_cells(replace(one, text=cell.solved) for one, cell in pairs)
        self.origins |= {f"{path}, cell {n}": one for n, one in enumerate(self._stored, 1)}
        cells = tuple(self.cells)
        self.notebooks.append(Notebook(path=path, cells=cells, before_each_cell=before_each_cell))
        self.cells, self._stored = [], []

    def caveat(self, cell: StoredCell, text: str) -> None:
        self.caveats.append(Caveat(cell.place, text))

    def unique(self, what: str, name: str) -> str:
        """A name that no other "test", or no other "exercise", has. Notebooks may repeat one."""
        names = (name if number == 1 else f"{name}_{number}" for number in count(1))
        free = next(one for one in names if (what, one) not in self._taken)
        self._taken.add((what, free))
        return free

    def add_checked(self, name: str, tests: Iterable[TestCell]) -> str:
        """Returns the exercise's name, or "" if none of its tests is scored."""
        if not any(test.exercise for test in tests):
            return ""
        self.checked.append(name)
        return name

    def add_by_hand(
        self, name: str, points: float, *, answers: Sequence[StoredCell], **facts: Any
    ) -> None:
        """`answers` hold the model answer. `facts` are further fields of `HandExercise`."""
        code = [cell for cell in answers if cell.type == "code"]
        draws = any(cell.shows_picture or _DRAWS.search(cell.text) for cell in code)
        texts = (f"````python\n{one.text}\n````" if one in code else one.text for one in answers)
        self.by_hand.append(
            HandExercise(
                name=name,
                points=points,
                kind=AnswerKind.PLOT if draws else AnswerKind.CODE if code else AnswerKind.TEXT,
                position=len(self.checked) + len(self.by_hand),
                model_answer="\n\n".join(texts),
                **facts,
            )
        )


def as_points(value: object, cell: StoredCell) -> float:
    """Old versions of nbgrader store them as text, which may be empty."""
    try:
        points = float(str(value or 0))
    except ValueError:
        points = -1
    if not 0 <= points < float("inf"):
        raise cell.error(f"the points must be a number, and not negative. They are {value!r}.")
    return points
