"""All that feedback knows of the judge. No other module of `feedback` imports it."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from grader.judge.check_run import PRINTED_CHARACTERS, Call, CheckRun, running
from grader.judge.check_runner import CheckRunner, TestFaultError, Verdict
from grader.judge.comparison import (
    ABSOLUTE_TOLERANCE,
    RELATIVE_TOLERANCE,
    Array,
    as_numbers,
    describe,
    expect,
)
from grader.judge.failures import (
    NO_MODULE,
    NO_NAME,
    ChangedArgumentError,
    CheckFailedError,
    InvalidSyntax,
    MismatchError,
    Misplaced,
    NeedsBlank,
    NoAnswer,
    StudentError,
)
from grader.judge.loaded_program import LoadedProgram
from grader.judge.reference import Reference, ReferenceCache, identify
from grader.judge.scoring import Scored, Scorer
from grader.judge.suite import Check
from grader.judge.top_level import SHORT_SHARE


def digest_of(call: Call) -> bytes:
    """Equal for calls of the same name with the same arguments."""
    return identify((call.name, call.args, call.kwargs))[0]


class UnscoredChecks:
    """An assignment's checks on seeds that are never scored. Each seed is known by its number."""

    def __init__(self, runner: CheckRunner, seed: int) -> None:
        self._runner = runner
        self._seed = seed
        self._reference_results = ReferenceCache()
        self.assignment = runner.assignment
        self.reference = runner.reference

    def of(self, exercise: str) -> list[Check]:
        return [check for check in self._runner.checks if check.exercise == exercise]

    def load_reference(self) -> LoadedProgram:
        assert self.reference
        return self._runner.load_program(self.reference.program)

    def run(self, check: Check, loaded: LoadedProgram, spare: int, **options: Any) -> Verdict:
        """`options` are those of `CheckRunner.run`."""
        seed = self._seed, "feedback", spare
        return self._runner.run(check, loaded, seed, cache=self._reference_results, **options)

    @contextlib.contextmanager
    def calling(
        self, check: Check, loaded: LoadedProgram, share: float = SHORT_SHARE
    ) -> Iterator[CheckRun]:
        """For a few calls of our own, with a share of the check's limits."""
        seed = self._seed, "feedback", 0
        check_run = self._runner.start_check(check, loaded, seed, observes=True, share=share)
        with running(check_run):
            yield check_run


# The same object serves the whole class. An imported assignment has a runner for each exercise.
_unscored_checks = functools.lru_cache(maxsize=256)(UnscoredChecks)


class JudgedExercise:
    """How one exercise of one submission was scored, and the means to run its code again."""

    def __init__(self, scorer: Scorer, scored: Scored) -> None:
        self._scorer = scorer
        self._scored = scored
        self.name = scored.exercise
        self.verdicts = scored.verdicts
        self.program = scorer.program
        self.stand_ins = scored.stand_ins
        # A variable that stood in is the reference's answer, which student code could pass on.
        self.holds_secret = any(map(scorer.is_variable, scored.stand_ins))
        self.checks = _unscored_checks(scorer.runner, scorer.seed)

    @property
    def with_stand_ins(self) -> "JudgedExercise | None":
        """A scoring with stand-ins that earned as much as this one, but failed in another way."""
        rival = self._scored.rival
        return JudgedExercise(self._scorer, rival) if rival else None

    def is_scored(self, call: Call) -> bool:
        """Whether a hidden check makes the very same call on the scored seed."""
        return self._scorer.cache is not None and digest_of(call) in self._scorer.cache.scored

    def load(self) -> LoadedProgram:
        """With the stand-ins that it was scored with, in a guest that has seen no hidden data."""
        return self._scorer.load_afresh(self._scored.stand_ins, self._scored.is_fitted)

    def load_unaided(self) -> LoadedProgram:
        return self._scorer.load_afresh((), False)

    def is_right_once_mended(self, caller: str) -> bool:
        """Whether scoring has shown that this later exercise passes when this one is right."""
        return self.name in self._scorer.passes_with.get(caller, ())

    def load_mended(self) -> LoadedProgram:
        """With the reference standing in for this exercise too."""
        return self._scorer.load_afresh((*self._scored.stand_ins, self.name), False)
