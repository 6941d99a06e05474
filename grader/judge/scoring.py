"""Scores one program on one exercise, so that one mistake costs points once."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from grader.judge.check_runner import CheckRunner, Verdict
from grader.judge.failures import NeedsWholeRun, NoAnswer
from grader.judge.loaded_program import SHORT_SHARE, LoadedProgram
from grader.judge.reference import ReferenceCache, identify
from grader.judge.stand_ins import StandIns
from grader.judge.suite import Check
from grader.result import Outcome
from grader.source import Program

_MOST_RETRIES = 64
# Each retry runs the file again.
_MOST_WHOLE_RETRIES = 8


@dataclass(frozen=True)
class Scored:
    """One whole attempt at an exercise."""

    exercise: str
    verdicts: list[Verdict]
    # Those that the code did call.
    stand_ins: tuple[str, ...] = ()
    is_fitted: bool = False
    # An attempt with stand-ins that earns as much, but fails in a way that this one does not.
    rival: "Scored | None" = None

    @functools.cached_property
    def score(self) -> float:
        return round(sum(verdict.score for verdict in self.verdicts), 6)

    @functools.cached_property
    def max_score(self) -> float:
        return round(sum(verdict.check.points for verdict in self.verdicts), 6)

    @property
    def is_full(self) -> bool:
        return self.score == self.max_score

    @property
    def is_blank(self) -> bool:
        return all(verdict.outcome is Outcome.NOT_ATTEMPTED for verdict in self.verdicts)

    @property
    def names(self) -> frozenset[str]:
        """The graded names that its checks asked for."""
        return frozenset().union(*(verdict.names for verdict in self.verdicts))

    def has(self, *outcomes: Outcome) -> bool:
        return any(verdict.outcome in outcomes for verdict in self.verdicts)


class Scorer:
    """Holds the processes of one program, until it is closed."""

    def __init__(
        self,
        stand_ins: StandIns,
        program: Program,
        seed: int,
        answers: ReferenceCache | None = None,
    ) -> None:
        self.runner = stand_ins.runner
        self.program = program
        self.seed = seed
        self.answers = answers
        self.own = self.runner.load_program(program)
        self.is_variable = stand_ins.is_variable
        self._stand_ins = stand_ins
        self._own_has_failed = False
        # The last attempt with stand-ins, if it earned full marks. The next may need the same.
        self._helped: LoadedProgram | None = None

    def close(self) -> None:
        self.own.close()
        if self._helped:
            self._helped.close()

    def fresh_attempt(self, stand_ins: tuple[str, ...], is_fitted: bool) -> LoadedProgram:
        """A process that has seen no hidden data. The caller closes it."""
        return self.own.varied(self._stand_ins.of(stand_ins, is_fitted=is_fitted), is_fitted)

    def best(self, exercise: str, lost: Mapping[str, Scored], stop_early: bool) -> Scored:
        """`lost` has the earlier exercises that may need a stand-in. Raises NeedsWholeRun."""
        reached = self.program.reaches.get(exercise, self.runner.assignment.names)
        suspects = tuple(name for name in lost if name in reached)
        rest = self._verdicts(exercise, self.own)
        # Waiting out an endless function a second time is the last thing to try.
        is_put_off = any(lost[name].has(Outcome.TIMEOUT) for name in suspects)
        own = Scored(exercise, [] if is_put_off else list(_up_to_first_failure(rest)))
        if own.verdicts and not own.verdicts[-1].error:
            return own
        if stop_early and not own.is_full:
            return own
        retried = [] if own.verdicts and own.is_full else list(self._retries(exercise, suspects))
        # A fitted stand-in calls the student's function too, which has to be there and to end.
        can_be_fitted = not is_put_off and any(
            self._stand_ins.is_function(name) and not lost[name].is_blank for name in suspects
        )
        if retried and not retried[-1].is_full and retried[0].stand_ins and can_be_fitted:
            retried.append(self._retry(exercise, suspects, is_fitted=True))
        if retried and retried[-1].is_full:
            self._own_has_failed = True
            return retried[-1]
        own = self._finish(own, rest)
        helpful = [one for one in retried if one.stand_ins and _only_helps(one, own)]
        # On equal scores, the attempt with more stand-ins shows this exercise's own mistake.
        best = max([*sorted(helpful, key=lambda one: not one.is_fitted), own], key=_score)
        if best is own and retried and retried[0].stand_ins and retried[0].score == own.score:
            best = dataclasses.replace(own, rival=retried[0])
        is_open = self.program.is_whole and not (best.is_full or best.is_blank)
        if is_open and len(suspects) < len(lost):
            # Top-level code can hand a function on in ways that no name shows.
            return max([best, self._retry(exercise, tuple(lost))], key=_score)
        return best

    def _finish(self, begun: Scored, rest: Iterator[Verdict]) -> Scored:
        """The whole attempt without stand-ins, of which `begun` ends at the first failure."""
        verdicts = begun.verdicts
        # What earlier failing code left behind in the process must not cost this exercise.
        if self._own_has_failed and begun.has(Outcome.TIMEOUT):
            verdicts = [*verdicts[:-1], self._run(verdicts[-1].check, self.own, SHORT_SHARE)]
            self._own_has_failed = False
        elif self._own_has_failed and not begun.has(Outcome.NOT_ATTEMPTED):
            self.own.close()
            verdicts, rest = [], self._verdicts(begun.exercise, self.own)
            self._own_has_failed = False
        whole = Scored(begun.exercise, [*verdicts, *rest])
        # To read a variable runs no code, and so leaves nothing behind.
        self._own_has_failed |= whole.has(Outcome.FAILED, Outcome.RAISED) and any(
            call.is_called for verdict in whole.verdicts for call in verdict.calls
        )
        return whole

    def _retries(self, exercise: str, suspects: tuple[str, ...]) -> Iterator[Scored]:
        """Each combination of stand-ins, the most first, until one earns full marks."""
        tried: list[tuple[set[str], set[str]]] = []
        sizes = range(len(suspects), 0, -1)
        most = _MOST_WHOLE_RETRIES if self.program.is_whole else _MOST_RETRIES
        for names in itertools.chain(*(itertools.combinations(suspects, n) for n in sizes)):
            # Leaving out a stand-in that was never called changes nothing.
            if any(called <= set(names) <= offered for called, offered in tried):
                continue
            scored = self._retry(exercise, names)
            yield scored
            tried.append((set(scored.stand_ins), set(names)))
            if scored.is_full or len(tried) == most:
                return

    def _retry(self, exercise: str, names: tuple[str, ...], *, is_fitted: bool = False) -> Scored:
        helped = self._helped
        if helped is None or (tuple(helped.stand_ins), helped.is_fitted) != (names, is_fitted):
            if helped:
                helped.close()
            helped = self._helped = self.fresh_attempt(names, is_fitted)
        called = self._stand_ins.called
        called.clear()
        verdicts = list(self._verdicts(exercise, helped))
        # What cannot be seen counts as used: a variable, and a call while a kept process loaded.
        used = tuple(
            name
            for name in helped.stand_ins
            if name in called or self.is_variable(name) or (self.program.is_whole and not called)
        )
        scored = Scored(exercise, verdicts, used, is_fitted)
        if not scored.is_full:
            helped.close()
        return scored

    def _run(self, check: Check, loaded: LoadedProgram, share: float) -> Verdict:
        verdict = self.runner.run(check, loaded, self.seed, answers=self.answers, share=share)
        if isinstance(verdict.error, NeedsWholeRun):
            raise verdict.error
        return verdict

    def _verdicts(self, exercise: str, loaded: LoadedProgram) -> Iterator[Verdict]:
        share = 1.0
        checks = [check for check in self.runner.checks if check.exercise == exercise]
        # Those with points go first, so that no other can shorten their time.
        for check in sorted(checks, key=lambda check: not check.points):
            verdict = self._run(check, loaded, share)
            if verdict.outcome is Outcome.TIMEOUT:
                share = SHORT_SHARE
            yield verdict


def _only_helps(helped: Scored, own: Scored) -> bool:
    """Unless it earns more, an attempt with stand-ins must not fail in a way that is new."""
    return helped.score > own.score or all(
        not theirs.error
        or theirs.outcome is ours.outcome
        or isinstance(ours.error, NoAnswer)
        or (ours.error and ours.outcome is not Outcome.FAILED)
        for theirs, ours in zip(helped.verdicts, own.verdicts, strict=True)
    )


def _up_to_first_failure(verdicts: Iterator[Verdict]) -> Iterator[Verdict]:
    for verdict in verdicts:
        yield verdict
        if verdict.error:
            return


def _score(scored: Scored) -> float:
    return scored.score


def work_out_answers(runner: CheckRunner, seed: int) -> tuple[ReferenceCache, list[Verdict]]:
    """Grade the reference. Gives its answers, and the checks that it did not pass."""
    assert runner.reference
    answers = ReferenceCache()
    public: set[bytes] = set()
    failed = []
    with contextlib.closing(runner.load_program(runner.reference.program)) as loaded:
        for check in runner.checks:
            verdict = runner.run(
                check, loaded, seed, answers=answers, remembers=True, observes=True
            )
            (answers.scored if check.hidden else public).update(
                identify((call.name, call.args, call.kwargs))[0] for call in verdict.calls
            )
            if verdict.error:
                failed.append(verdict)
    answers.scored -= public
    return answers, failed
