"""Runs one check on one program, and says how it went."""

import contextlib
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from grader.assignment import Assignment
from grader.judge.check_run import Call, CheckRun, derive_seed, running
from grader.judge.failures import CheckFailedError, NoAnswer, StudentError, outcome_of
from grader.judge.loaded_program import LoadedProgram
from grader.judge.reference import Reference
from grader.judge.shape_guard import ShapeGuard
from grader.judge.suite import Check, where
from grader.result import Outcome
from grader.sandbox import GuestLauncher, SandboxError, Stopped
from grader.source import Program

# In units of the check's limit: the time after which a test is itself taken to be endless.
_TEST_FACTOR = 15


class TestFaultError(Exception):
    """A test or the reference failed. The student's grade is withheld."""


@dataclass(frozen=True)
class Verdict:
    check: Check
    outcome: Outcome
    calls: list[Call]
    # What ended the check, unless it passed.
    error: BaseException | None = None
    # The graded names that the check asked for.
    names: frozenset[str] = frozenset()
    # False where an exercise earns all or nothing, and another of its checks has failed.
    counts: bool = True

    @property
    def score(self) -> float:
        if not self.counts:
            return 0.0
        if isinstance(self.error, CheckFailedError):
            return self.error.share * self.check.points
        return self.check.points if self.outcome is Outcome.PASSED else 0.0


@dataclass(eq=False)
class CheckRunner:
    """All that stays the same from one submission to the next."""

    assignment: Assignment
    launcher: GuestLauncher
    # None in a handout.
    reference: Reference | None
    checks: list[Check]

    def load_program(self, program: Program) -> LoadedProgram:
        return LoadedProgram(self.launcher, self.assignment, program)

    def start_check(
        self, check: Check, loaded: LoadedProgram, seed: object, share: float = 1, **options: Any
    ) -> CheckRun:
        """The run gets `share` of the check's time limit. `options` are fields of CheckRun."""
        reference = self.reference
        if check.before:
            # The cache knows a function by its name, which may have another meaning there.
            options |= {"until": loaded.program.places.get(check.before), "cache": None}
            reference = reference and reference.before(check.before)
        return CheckRun(
            loaded=loaded,
            reference=reference,
            # A public check draws the same data here as on the student's own machine.
            seed=derive_seed(seed if check.hidden else 0, check.key),
            cpu_seconds=check.cpu_seconds * share,
            memory_megabytes=check.memory_megabytes,
            names=self.assignment.names,
            forbidden=self.assignment.forbid.get(check.exercise, ()),
            **options,
        )

    def run(self, check: Check, loaded: LoadedProgram, seed: object, **options: Any) -> Verdict:
        """`options` are those of `start_check`."""
        check_run = self.start_check(check, loaded, seed, **options)
        error = _run(check, check_run)
        has_tripped = error is not None and _outcome(error) is None
        if check_run.wants_guard and not check_run.ended_by:
            loaded.close()
            has_tripped = True
        if has_tripped and self.reference:
            # The test tripped over a reply. If that had the wrong type or shape, this says so.
            check_run = self.start_check(check, loaded, seed, shape_guard=ShapeGuard(), **options)
            second = _run(check, check_run)
            if second is not None and _outcome(second) is None:
                raise TestFaultError(
                    f"{check.key.rpartition('::')[2]}: {where(second, self.assignment)}"
                )
            error = second
        outcome = Outcome.PASSED if error is None else _outcome(error) or Outcome.FAILED
        return Verdict(check, outcome, check_run.calls, error, frozenset(check_run.asked))


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Students' numbers overflow in tests' arithmetic, which is no news to the instructor."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        if not _can_time_tests():
            yield
            return
        handler = signal.signal(signal.SIGVTALRM, _too_slow)
        try:
            yield
        finally:
            signal.signal(signal.SIGVTALRM, handler)


def _can_time_tests() -> bool:
    return sys.platform != "win32" and threading.current_thread() is threading.main_thread()


def _too_slow(*_: object) -> None:
    raise TimeoutError("the test or the reference does not end")


def _run(check: Check, check_run: CheckRun) -> BaseException | None:
    is_timed = _can_time_tests()
    try:
        if is_timed:
            signal.setitimer(signal.ITIMER_VIRTUAL, _TEST_FACTOR * check.cpu_seconds)
        with running(check_run):
            check.run()
    except (KeyboardInterrupt, SandboxError):
        raise
    except BaseException as error:
        return check_run.ended_by or error
    finally:
        if is_timed:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def _outcome(error: BaseException) -> Outcome | None:
    """None if it is not one of the ways in which a student fails a check."""
    if isinstance(error, Stopped):
        return outcome_of(error.cause)
    if isinstance(error, NoAnswer):
        return error.outcome
    if isinstance(error, StudentError):
        return Outcome.RAISED
    return Outcome.FAILED if isinstance(error, AssertionError | pytest.fail.Exception) else None
