"""Reads an Otter master: its questions, with their blocks of prompts, solutions and tests."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from grader.assignment.imported import otter_cells
from grader.assignment.imported.conversion import Conversion
from grader.assignment.imported.otter_config import (
    AssignmentConfig,
    QuestionConfig,
    TestConfig,
    convert,
    is_config,
    read_assignment_config,
)
from grader.assignment.imported.stored import StoredCell
from grader.assignment.notebooks import TestCell, TestKind

# The cells that Otter adds to a handout. `grade build` puts the checker's own in their place.
START_CELL = "# Initialize Otter\nimport otter\ngrader = otter.Notebook({})"
CHECK_CELL = "grader.check({})"
CHECK_ALL_CELL = "grader.check_all()"

_BOUNDARY = re.compile(r"(?i)\s*#\s*(begin|end)\s+(question|prompt|solution|tests)")
_OLD_QUESTION = re.compile(r"```\s*BEGIN QUESTION")
_WRITE_HERE = "_Type your answer here, replacing this text._"
_ANSWER = {"tags": ["otter_answer_cell"]}
_FIXED = {"deletable": False, "editable": False}


@dataclass
class _Question:
    start: StoredCell
    # Each cell with its block: "question", "prompt", "solution" or "tests".
    cells: list[tuple[str, StoredCell]] = field(default_factory=list)

    def cells_in(self, block: str) -> list[StoredCell]:
        return [cell for own, cell in self.cells if own == block]


def is_master(stored: Sequence[StoredCell]) -> bool:
    cells = otter_cells.as_otter_reads(stored)
    return any(_boundary(one)[1] == "question" or _OLD_QUESTION.search(one.text) for one in cells)


def read_otter(path: Path, stored: Sequence[StoredCell], into: Conversion) -> None:
    cells = otter_cells.as_otter_reads(stored)
    config = read_assignment_config(cells, path.parent, into)
    for key in ("files", "autograder_files", "student_files"):
        into.files.setdefault(key, []).extend(getattr(config, key))
    reader = _Reader(path.name, config, into)
    reader.add_own(START_CELL.format(json.dumps(path.name)))
    for part in _questions_and_cells([cell for cell in cells if not is_config(cell)]):
        if isinstance(part, _Question):
            reader.add_question(part)
        else:
            reader.add(part)
    if config.check_all_cell:
        reader.add_own(CHECK_ALL_CELL)
    into.end_notebook(path.name, config.before_each_cell)


def _boundary(cell: StoredCell) -> tuple[str, str]:
    """Such as ("begin", "tests"). A Markdown cell counts too: it would hand out what it marks."""
    found = _BOUNDARY.match(cell.text) if cell.type != "code" else None
    if not found or (cell.type == "markdown" and not found[0].isupper()):
        return "", ""
    return found[1].lower(), found[2].lower()


def _questions_and_cells(cells: Sequence[StoredCell]) -> Iterator[_Question | StoredCell]:
    question = None
    blocks: list[str] = []
    for cell in cells:
        edge, block = _boundary(cell)
        if cell.type == "markdown" and _OLD_QUESTION.search(cell.text):
            raise cell.error(
                "this is Otter's first format. Convert the notebook with "
                "`python -m otter.assign.v0.convert`, which comes with Otter 4."
            )
        if edge == "begin" and len(blocks) == (block != "question"):
            question = question or _Question(cell)
            blocks.append(block)
        elif edge == "end" and question and blocks[-1] == block:
            if blocks.pop() == "question":
                yield question
                question = None
        elif edge:
            where = f"inside an open {blocks[-1].upper()}" if blocks else "outside a question"
            raise cell.error(f"`# {edge.upper()} {block.upper()}` cannot stand {where}.")
        elif question:
            question.cells.append((blocks[-1], cell))
        else:
            yield cell
    if question:
        raise question.start.error("this question is not closed by `# END QUESTION`.")


class _Reader:
    def __init__(self, path: str, config: AssignmentConfig, into: Conversion) -> None:
        self._path, self._config, self._into = path, config, into

    def add_own(self, code: str, tests: Sequence[TestCell] = ()) -> None:
        self._into.add(StoredCell(type="code", metadata=_FIXED), code, "", tests=tuple(tests))

    def add(self, cell: StoredCell, *, is_answer: bool = False, exercise: str = "") -> int:
        solved = handout = otter_cells.without_ignored(cell.text)
        if cell.type == "code":
            seed = self._config.seed
            if seed.variable:
                setting = rf"(?m)^([ \t]*{seed.variable}) *=(?!=).*"
                solved = re.sub(setting, rf"\1 = {seed.student_value}", solved)
            handout = otter_cells.without_solutions(solved, cell)
        stored = replace(cell, metadata=_ANSWER if is_answer else {})
        return self._into.add(stored, handout, solved, exercise=exercise)

    def add_question(self, question: _Question) -> None:
        into, start = self._into, question.start
        config = convert(otter_cells.read_yaml(start.text, start), QuestionConfig, start, into)
        stated = config.name if isinstance(config.name, str) else f"{config.name:g}"
        name = into.unique("exercise", stated)
        tests = self._tests(question, config, name)
        checked = into.add_checked(name, tests)
        by_hand = config.manual and (into.unique("exercise", f"{name}_by_hand") if tests else name)
        points = self._hand_points(question, config, tests) if by_hand else 0
        total = points + sum(test.points for test in tests)
        answers = self._add_cells(question, checked or by_hand or "", total, bool(by_hand))
        if tests:
            is_shown = config.check_cell and not all(test.hidden_lines for test in tests)
            self.add_own(CHECK_CELL.format(json.dumps(name)) if is_shown else "", tests)
        elif config.points and not by_hand:
            into.caveat(start, f"{stated} has points, but no tests and no `manual: true`.")
        if by_hand:
            texts = (cell.text for cell in question.cells_in("question") if cell.type == "markdown")
            into.add_by_hand(
                by_hand,
                points,
                answers=question.cells_in("solution"),
                prompt=otter_cells.without_ignored("\n\n".join(texts)),
                file=self._path,
                cells=tuple(answers),
            )

    def _add_cells(
        self, question: _Question, exercise: str, points: float, is_manual: bool
    ) -> list[int]:
        """Returns the numbers of the cells to answer in."""
        answers = []
        # A written solution gives way to one place to write, unless the author has made one.
        needs_place = is_manual and not question.cells_in("prompt")
        texts = [cell for cell in question.cells_in("question") if cell.type == "markdown"]
        for block, cell in question.cells:
            is_included = "otter_include" in cell.tags
            if block == "solution" and cell.type != "code" and not is_included:
                if needs_place:
                    place = StoredCell(type="markdown", metadata=_ANSWER)
                    answers.append(self._into.add(place, _WRITE_HERE, cell.text, exercise=exercise))
                    needs_place = False
            elif block in ("prompt", "solution"):
                answers.append(self.add(cell, is_answer=True, exercise=exercise))
            elif self._config.show_question_points and cell in texts[-1:]:
                self.add(replace(cell, text=f"{cell.text}\n\n_Points:_ {points:g}"))
            elif block == "question":
                self.add(cell)
        return answers

    def _hand_points(
        self, question: _Question, config: QuestionConfig, tests: Sequence[TestCell]
    ) -> float:
        if isinstance(config.points, float):
            left = max(round(config.points - sum(test.points for test in tests), 6), 0)
            if tests and not left:
                self._into.caveat(question.start, "its tests have all its points, the marker none.")
            return left
        self._into.caveat(question.start, "it states no `points` for the marker, who can give 1.")
        return 1

    def _tests(self, question: _Question, config: QuestionConfig, name: str) -> list[TestCell]:
        cells = [cell for cell in question.cells_in("tests") if cell.text.strip()]
        tests = [self._test(cell, name, number) for number, cell in enumerate(cells, 1)]
        if not tests:
            return []
        shares = config.share_out([stated for _, stated in tests], question.start)
        return [
            msgspec.structs.replace(test, points=share, all_or_nothing=config.all_or_nothing)
            for (test, _), share in zip(tests, shares, strict=True)
        ]

    def _test(self, cell: StoredCell, exercise: str, number: int) -> tuple[TestCell, float | None]:
        """With the points that the cell itself states."""
        if cell.type != "code":
            raise cell.error("only code cells can stand between `# BEGIN TESTS` and `# END TESTS`.")
        values, source = otter_cells.split_test(cell)
        config = convert(values, TestConfig, cell, self._into)
        is_doctest = self._config.tests.ok_format
        try:
            statements = ast.parse(source).body
        except (SyntaxError, ValueError) as error:
            raise cell.error(f"this test is not valid Python: {error.args[0]}.") from error
        if not is_doctest:
            if not statements or not isinstance(statements[0], ast.FunctionDef):
                raise cell.error("with `ok_format: false`, a test starts with its function.")
            source = "\n".join(source.split("\n")[: statements[0].end_lineno])
        expected = cell.output if is_doctest else ""
        if is_doctest and otter_cells.is_outdated(cell.output, statements):
            expected = "True"
            self._into.caveat(cell, "it was not run before it was saved, so it must show True.")
        name = self._into.unique("test", f"{exercise} - {number}")
        test = TestCell(
            name=name,
            exercise="" if name in self._into.skipped else exercise,
            kind=TestKind.DOCTEST if is_doctest else TestKind.FUNCTION,
            source=source,
            points=0,
            place=cell.place,
            hidden_lines=frozenset(range(1, source.count("\n") + 2) if config.hidden else ()),
            expected=expected,
            failure_message=str(config.failure_message),
        )
        return test, config.points
