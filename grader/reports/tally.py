"""Counts a class in one pass, and keeps of each result only what the class page shows."""

from collections import Counter
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from grader.reports.mistakes import MistakeGroup, mistakes_in
from grader.reports.report import Standing, standing
from grader.reports.todo import Todo, todos_of
from grader.result import ExerciseResult, Outcome, Outline, Status, SubmissionResult

# A check is suspect when at most this share passes it, among at least this many students.
_SUSPECT_PASS_RATE = 0.15
_SUSPECT_MIN_STUDENTS = 5
_PATTERN = attrgetter("name", "hidden", "outcome")


class Row(NamedTuple):
    student: str
    name: str
    status: Status
    score: float | None
    # Each exercise's score, or None, and its maximum, in the outline's order.
    scores: tuple[tuple[float | None, float], ...]
    is_adjusted: bool


@dataclass
class CheckTally:
    name: str
    hidden: bool
    students: int = 0
    passed: int = 0

    @property
    def is_suspect(self) -> bool:
        few_pass = self.passed <= _SUSPECT_PASS_RATE * self.students
        return few_pass and self.students >= _SUSPECT_MIN_STUDENTS


@dataclass
class ExerciseTally:
    name: str
    max_score: float
    # Those who have a score for it.
    students: int = 0
    points: float = 0
    standings: Counter[Standing] = field(default_factory=Counter)
    # Students by the name, visibility and outcome of all their checks. A class has few patterns.
    patterns: Counter[tuple[tuple[str, bool, Outcome], ...]] = field(default_factory=Counter)

    def add(self, result: ExerciseResult) -> None:
        self.students += result.score is not None
        self.points += result.score or 0
        self.standings[standing(result)] += 1
        self.patterns[tuple(map(_PATTERN, result.checks))] += 1

    @property
    def checks(self) -> list[CheckTally]:
        tallies: dict[tuple[str, bool, int], CheckTally] = {}
        for pattern, students in self.patterns.items():
            namesakes: Counter[str] = Counter()
            for name, hidden, outcome in pattern:
                namesakes[name] += 1
                tally = tallies.setdefault(
                    (name, hidden, namesakes[name]), CheckTally(name, hidden)
                )
                tally.students += students
                tally.passed += students * (outcome is Outcome.PASSED)
        return list(tallies.values())


class ClassTally:
    def __init__(self, outline: Outline) -> None:
        self.rows: list[Row] = []
        self.exercises = {e.name: ExerciseTally(e.name, e.max_score) for e in outline.exercises}
        self.groups: dict[tuple[str, str], MistakeGroup] = {}
        self.todos: list[Todo] = []
        # Students with answers that are not the last ones in their main file, and where those are.
        self.found_elsewhere: dict[str, str] = {}

    def add(self, result: SubmissionResult) -> None:
        # As in grades.csv.
        counted = () if result.status is Status.EXCUSED else result.exercises
        scores = {exercise.name: exercise.score for exercise in counted}
        row = Row(
            student=result.student,
            name=result.name,
            status=result.status,
            score=result.score,
            scores=tuple((scores.get(e.name), e.max_score) for e in self.exercises.values()),
            is_adjusted=bool(result.adjustments) or any(e.overruled for e in result.exercises),
        )
        self.rows.append(row)
        self.todos += todos_of(result)
        if places := [f"{one.name}: {one.found_in}" for one in result.exercises if one.found_in]:
            self.found_elsewhere[result.student] = "; ".join(places)
        if result.status in (Status.GRADED, Status.UNMARKED):
            for exercise in result.exercises:
                self._add_exercise(result.student, exercise)

    def _add_exercise(self, student: str, result: ExerciseResult) -> None:
        # During a run, a result may still be from before the exercises changed.
        if result.name not in self.exercises:
            return
        self.exercises[result.name].add(result)
        if not result.points_lost:
            return
        for key, text, points_lost, example in mistakes_in(result):
            group = self.groups.setdefault((result.name, key), MistakeGroup(result.name))
            group.add(student, text, points_lost, example)
