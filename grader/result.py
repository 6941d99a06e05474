"""The records that grading produces. Every output is made from them.

Whatever stands here may be shown to the student, except `SubmissionResult.flags` and
`ExerciseResult.mistake`. Any text may come from student code, so outputs escape all of it.
"""

from enum import StrEnum

from msgspec import Struct


class Status(StrEnum):
    GRADED = "graded"
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    MISSING = "missing"
    EXCUSED = "excused"
    GRADER_ERROR = "grader_error"


# With these a person has to look, unless one has set the score. Our own faults come first.
WITHHELD = (Status.GRADER_ERROR, Status.UNREADABLE, Status.AMBIGUOUS)


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    RAISED = "raised"
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    NOT_ATTEMPTED = "not_attempted"


class FlagKind(StrEnum):
    NEAR_MISS = "near_miss"
    REFUSED_OPERATION = "refused_operation"
    # Only in gradebooks from when the last definition alone counted.
    EARLIER_DEFINITION = "earlier_definition"
    RIGGED_COMPARISON = "rigged_comparison"
    MISPLACED_ANSWER = "misplaced_answer"
    MISSING_LIBRARY = "missing_library"
    GRADER_FAULT = "grader_fault"
    OVERRULED_WORK_CHANGED = "overruled_work_changed"
    NOT_ON_ROSTER = "not_on_roster"
    LATENESS_UNKNOWN = "lateness_unknown"
    DRAFT = "draft"
    GROUP_UNCLEAR = "group_unclear"


class Flag(Struct, frozen=True):
    """Something that the instructor should look at."""

    kind: FlagKind
    text: str


class Series(Struct, frozen=True, kw_only=True):
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]


class Plot(Struct, frozen=True, kw_only=True):
    """Curves through finite points, drawn in the order given."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]


class Example(Struct, frozen=True, kw_only=True):
    """A failing call on data that is never scored. Parts that do not apply are empty."""

    code: str
    problem: str = ""
    returned: str = ""
    expected: str = ""
    tolerance: str = ""
    traceback: str = ""
    printed: str = ""


class CheckResult(Struct, frozen=True, kw_only=True):
    name: str
    hidden: bool
    outcome: Outcome
    score: float
    max_score: float
    message: str = ""


class ExerciseResult(Struct, frozen=True, kw_only=True):
    name: str
    score: float
    max_score: float
    checks: tuple[CheckResult, ...]
    diagnosis: str | None = None
    # Equal for students who made the same mistake here, whether or not it has a diagnosis.
    mistake: str | None = None
    example: Example | None = None
    plots: tuple[Plot, ...] = ()
    # Earlier exercises for which the reference stood in.
    stand_ins: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    code: str = ""
    # Where the graded answer stands, unless it is the last one in the submission's `file`.
    found_in: str = ""


class Adjustment(Struct, frozen=True, kw_only=True):
    """A step from the checks' total to the final score: a late penalty or an overruling."""

    label: str
    points: float
    reason: str = ""


class SubmissionResult(Struct, frozen=True, kw_only=True):
    student: str
    status: Status
    # The final score. None while the grade is withheld.
    score: float | None
    max_score: float
    exercises: tuple[ExerciseResult, ...] = ()
    name: str = ""
    # The file with most of the graded answers, as a path inside the submission.
    file: str = ""
    # Why there is no grade, when the status is not `graded`.
    problem: str = ""
    notes: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    comments: tuple[str, ...] = ()


class ExerciseOutline(Struct, frozen=True):
    name: str
    max_score: float


class Outline(Struct, frozen=True, kw_only=True):
    """What an assignment is worth, whoever hands it in."""

    assignment: str
    title: str
    exercises: tuple[ExerciseOutline, ...]

    @property
    def max_score(self) -> float:
        return round(sum(exercise.max_score for exercise in self.exercises), 6)


class ClassResult(Struct, frozen=True, kw_only=True):
    outline: Outline
    seed: int
    submissions: tuple[SubmissionResult, ...]
    # Files of the download that belong to nobody.
    strays: tuple[str, ...] = ()
