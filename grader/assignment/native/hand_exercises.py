"""Turns a master's `BY HAND` cells into the assignment's exercises that are marked by hand."""

import textwrap
from collections.abc import Sequence

from grader.assignment.course import SETTINGS
from grader.assignment.native.hand_cells import HandCell, find_hand_cells
from grader.assignment.native.master import Master
from grader.assignment.native.regions import Region, is_marker, make_stub
from grader.result import HandExercise
from grader.source import CELL_MARKER


def read_hand_exercises(
    master: Master, regions: Sequence[Region], *, file: str, order: Sequence[str]
) -> tuple[HandExercise, ...]:
    """`file` is the stub's path, and `order` has the names of all exercises."""
    cells = find_hand_cells(master)
    stub = make_stub(master, regions)
    exercises: dict[str, HandExercise] = {}
    for cell in cells:
        if cell.name not in order:
            problem = f"add {cell.name!r} to `exercises` in {SETTINGS}."
            raise master.error(cell.heading[0], problem)
        if cell.name in exercises:
            raise master.error(cell.heading[0], f"{cell.name!r} is declared twice.")
        exercises[cell.name] = HandExercise(
            name=cell.name,
            points=cell.points,
            kind=cell.kind,
            position=order.index(cell.name),
            prompt=_prompt(stub, cell, cells),
            model_answer=_model_answer(master, cell),
            rubric=cell.rubric,
            file=file,
            cells=(cell.number,),
        )
    return tuple(sorted(exercises.values(), key=lambda exercise: exercise.position))


def _prompt(stub: str, cell: HandCell, cells: Sequence[HandCell]) -> str:
    """The nearest text cell above, as students have it."""
    markers, bodies = ["", *CELL_MARKER.findall(stub)], CELL_MARKER.split(stub)
    answers = {other.number for other in cells}
    for number in range(cell.number - 1, 0, -1):
        if "[markdown]" in markers[number - 1] and number not in answers:
            return _uncommented(bodies[number - 1].split("\n"))
    return ""


def _model_answer(master: Master, cell: HandCell) -> str:
    lines = [line for n in cell.body if not is_marker(line := master.lines[n - 1])]
    if not cell.is_code or all(line.lstrip()[:1] in ("", "#") for line in lines):
        return _uncommented(lines)
    code = textwrap.dedent("\n".join(lines)).strip("\n")
    return f"````python\n{code}\n````"


def _uncommented(lines: Sequence[str]) -> str:
    return "\n".join(line.removeprefix("#").removeprefix(" ") for line in lines).strip()
