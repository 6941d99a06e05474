"""Counts a class in one pass, and keeps of each result only what the class page shows."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.reports.names import report_link
from grader.reports.report import Standing, standing
from grader.result import (
    WITHHELD,
    Example,
    ExerciseResult,
    FlagKind,
    Outcome,
    Outline,
    Status,
    SubmissionResult,
)

# A check is suspect when at most this share passes it, among at least this many students.
_SUSPECT_PASS_RATE = 0.15
_SUSPECT_MIN_STUDENTS = 5


class Row(NamedTuple):
    student: str
    name: str
    report: str
    status: Status
    score: float | None
    # Each exercise's score, or None, and its maximum, in the outline's order.
    scores: tuple[tuple[float | None, float], ...]
    flags: tuple[FlagKind, ...]
    adjusted: bool


class Case(NamedTuple):
    row: Row
    text: str


@dataclass
class CheckTally:
    name: str
    hidden: bool
    students: int = 0
    passed: int = 0

    @property
    def suspect(self) -> bool:
        few_pass = self.passed <= _SUSPECT_PASS_RATE * self.students
        return few_pass and self.students >= _SUSPECT_MIN_STUDENTS


@dataclass
class MistakeGroup:
    """Students who made one mistake."""

    exercise: str
    members: list[Row] = field(default_factory=list)
    points_lost: float = 0
    diagnosis: str | None = None
    example: tuple[Row, Example] | None = None

    def add(self, row: Row, result: ExerciseResult) -> None:
        self.members.append(row)
        self.points_lost += result.points_lost
        self.diagnosis = self.diagnosis or result.diagnosis
        # Examples are large and most groups stay at one member, so only larger groups keep one.
        if len(self.members) > 1 and result.example and not self.example:
            self.example = (row, result.example)


@dataclass
class ExerciseTally:
    name: str
    max_score: float
    students: int = 0
    points: float = 0
    standings: Counter[Standing] = field(default_factory=Counter)
    checks: dict[tuple[str, bool, int], CheckTally] = field(default_factory=dict)

    def add(self, result: ExerciseResult) -> None:
        self.students += 1
        self.points += result.score or 0
        self.standings[standing(result)] += 1
        namesakes: dict[str, int] = {}
        for check in result.checks:
            namesakes[check.name] = namesakes.get(check.name, 0) + 1
            key = (check.name, check.hidden, namesakes[check.name])
            if key not in self.checks:
                self.checks[key] = CheckTally(check.name, check.hidden)
            self.checks[key].students += 1
            self.checks[key].passed += check.outcome is Outcome.PASSED

    @property
    def suspect_checks(self) -> list[CheckTally]:
        return [check for check in self.checks.values() if check.suspect]


class ClassTally:
    def __init__(self, outline: Outline) -> None:
        self.rows: list[Row] = []
        self.exercises = {e.name: ExerciseTally(e.name, e.max_score) for e in outline.exercises}
        self.groups: dict[tuple[str, str], MistakeGroup] = {}
        self.withheld: dict[Status, list[Case]] = {status: [] for status in WITHHELD}
        self.flagged: defaultdict[FlagKind, list[Case]] = defaultdict(list)
        # Students with answers that are not the last ones in their main file.
        self.found_elsewhere: list[Case] = []

    def add(self, result: SubmissionResult) -> None:
        scores = {exercise.name: exercise.score for exercise in result.exercises}
        faults, flags = [], []
        for flag in result.flags:
            # The cause of a grader error, which the student may not see, comes as a flag.
            if flag.kind is FlagKind.GRADER_FAULT and result.status is Status.GRADER_ERROR:
                faults.append(flag.text)
            else:
                flags.append(flag)
        row = Row(
            student=result.student,
            name=result.name,
            report=report_link(result.student),
            status=result.status,
            score=result.score,
            scores=tuple((scores.get(e.name), e.max_score) for e in self.exercises.values()),
            flags=tuple(dict.fromkeys(flag.kind for flag in flags)),
            adjusted=bool(result.adjustments),
        )
        self.rows.append(row)
        # A withheld result that has a score was overruled, and needs nobody any more.
        if result.status in self.withheld and result.score is None:
            self.withheld[result.status].append(Case(row, " ".join(faults) or result.problem))
        if places := [f"{one.name}: {one.found_in}" for one in result.exercises if one.found_in]:
            self.found_elsewhere.append(Case(row, "; ".join(places)))
        for flag in flags:
            self.flagged[flag.kind].append(Case(row, flag.text))
        if result.status is Status.GRADED:
            for exercise in result.exercises:
                self._add_exercise(row, exercise)

    def _add_exercise(self, row: Row, result: ExerciseResult) -> None:
        self.exercises[result.name].add(result)
        if mistake := result.mistake or result.diagnosis:
            group = self.groups.setdefault((result.name, mistake), MistakeGroup(result.name))
            group.add(row, result)
