"""The ways in which a check ends short of its points."""

import re
from typing import Any

from grader.result import Outcome
from grader.sandbox import Cause
from grader.sandbox import StudentError as StudentError
from grader.source import Broken

# Python's own words.
NO_NAME = re.compile(r"name '(\w+)' is not defined")
NO_MODULE = re.compile(r"No module named '(\w+)")


class UnknownNameError(LookupError, AttributeError):
    """A check asks for a name that is not graded, or that it has deleted."""


class CheckFailedError(AssertionError):
    def __init__(self, message: str, *, hint: str | None = None, share: float = 0.0) -> None:
        super().__init__(message)
        self.hint = hint
        # The part of the check's points that is earned all the same.
        self.share = share


class ChangedArgumentError(CheckFailedError):
    """A call changed an argument that `keeps_arguments` guards."""


class MismatchError(CheckFailedError):
    """A value differs from the expected one. `brief` says so without giving either away."""

    def __init__(self, brief: str, detail: str = "", *, near_miss: bool = False) -> None:
        super().__init__(f"{brief} {detail}".strip())
        self.brief = brief
        self.near_miss = near_miss
        # The type or the shape is wrong, whatever the entries are.
        self.is_about_form = False
        # The whole values that were compared, and how closely. `expect` fills them in.
        self.compared: tuple[Any, Any] | None = None
        self.tolerances: dict[str, float] = {}


class NoAnswer(BaseException):
    """There is nothing to check. No `pytest.raises` in a test may take that for an answer."""

    def __init__(self, outcome: Outcome, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


class InvalidSyntax(NoAnswer):
    def __init__(self, broken: Broken) -> None:
        place = f"{broken.label}, line {broken.line}"
        super().__init__(Outcome.RAISED, f"Syntax error in {place}: {broken.message}")
        self.broken = broken


class Misplaced(NoAnswer):
    """An answer seems to stand where it does not count."""

    def __init__(self, message: str) -> None:
        super().__init__(Outcome.NOT_ATTEMPTED, message)


class NeedsWholeRun(NoAnswer):
    """A check asks for a name that is not self-contained, in a program that is not whole."""

    def __init__(self, name: str) -> None:
        super().__init__(Outcome.NOT_ATTEMPTED, f"{name} needs the whole file to run.")


class NeedsBlank(NoAnswer):
    """The code calls an exercise that has not been written."""

    def __init__(self, caller: str, blank: str) -> None:
        message = f"{caller or 'It'} needs {blank}, which has not been written yet."
        super().__init__(Outcome.NOT_ATTEMPTED, message)
        self.blank = blank


def outcome_of(cause: Cause) -> Outcome:
    return Outcome.TIMEOUT if cause in (Cause.CPU, Cause.IDLE) else Outcome.CRASHED
