"""Scores a program exercise by exercise, so that one mistake costs points once."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from grader.judge.attempt import SHORT_SHARE, Attempt
from grader.judge.bench import Bench, Verdict
from grader.judge.reference import Answers, identify
from grader.judge.stand_ins import StandIns
from grader.judge.suite import Check
from grader.result import Outcome
from grader.source import Program, earlier_versions

_MOST_RETRIES = 64


@dataclass(frozen=True)
class Scored:
    """One whole attempt at an exercise."""

    exercise: str
    verdicts: list[Verdict]
    # Those that the code did call.
    stand_ins: tuple[str, ...] = ()

    @functools.cached_property
    def score(self) -> float:
        return round(sum(verdict.score for verdict in self.verdicts), 6)

    @functools.cached_property
    def max_score(self) -> float:
        return round(sum(verdict.check.points for verdict in self.verdicts), 6)

    @property
    def is_full(self) -> bool:
        return self.score == self.max_score

    def has(self, *outcomes: Outcome) -> bool:
        return any(verdict.outcome in outcomes for verdict in self.verdicts)


class Scorer:
    """Holds the processes of one submission, until it is closed."""

    def __init__(
        self, stand_ins: StandIns, program: Program, seed: int, answers: Answers | None = None
    ) -> None:
        self.bench = stand_ins.bench
        self.program = program
        self.seed = seed
        self.answers = answers
        self.own = self.bench.attempt(program)
        self._stand_ins = stand_ins
        self._own_has_failed = False
        # The last attempt with stand-ins, if it earned full marks. The next may need the same.
        self._helped: Attempt | None = None

    def close(self) -> None:
        self.own.close()
        if self._helped:
            self._helped.close()

    def fresh_attempt(self, stand_ins: tuple[str, ...] = ()) -> Attempt:
        """A process that has seen no hidden data. The caller closes it."""
        return self.own.varied(self._stand_ins.of(stand_ins))

    def exercises(self, *, stop_early: bool = False) -> Iterator[Scored]:
        lost: dict[str, Scored] = {}
        for exercise in self.bench.assignment.exercises:
            best = self._best(exercise, lost, stop_early)
            yield best
            # One that needed a stand-in itself would hand the same slip on.
            is_unsound = best.stand_ins or best.has(Outcome.NOT_ATTEMPTED) or not best.is_full
            if is_unsound and self._stand_ins.exists_for(exercise):
                lost[exercise] = best
            if stop_early and not best.is_full:
                return

    def earlier_score(self, scored: Scored) -> float:
        """The best score of the definitions that the last one replaced."""
        best = 0.0
        for program in earlier_versions(self.program, scored.exercise):
            stand_ins = self._stand_ins.of(scored.stand_ins)
            with contextlib.closing(self.bench.attempt(program).varied(stand_ins)) as attempt:
                verdicts = list(self._verdicts(scored.exercise, attempt))
            best = max(best, Scored(scored.exercise, verdicts).score)
        return best

    def _best(self, exercise: str, lost: dict[str, Scored], stop_early: bool) -> Scored:
        reached = self.program.reaches.get(exercise, self.bench.assignment.names)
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
        if retried and retried[-1].is_full:
            self._own_has_failed = True
            return retried[-1]
        own = self._finish(own, rest)
        # On equal scores, the attempt with more stand-ins shows this exercise's own mistake.
        return max([*(scored for scored in retried if scored.stand_ins), own], key=_score)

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
        self._own_has_failed |= whole.has(Outcome.FAILED, Outcome.RAISED)
        return whole

    def _retries(self, exercise: str, suspects: tuple[str, ...]) -> Iterator[Scored]:
        """Each combination of stand-ins, the most first, until one earns full marks."""
        tried: list[tuple[set[str], set[str]]] = []
        sizes = range(len(suspects), 0, -1)
        for names in itertools.chain(*(itertools.combinations(suspects, n) for n in sizes)):
            # Leaving out a stand-in that was never called changes nothing.
            if any(called <= set(names) <= offered for called, offered in tried):
                continue
            scored = self._retry(exercise, names)
            yield scored
            tried.append((set(scored.stand_ins), set(names)))
            if scored.is_full or len(tried) == _MOST_RETRIES:
                return

    def _retry(self, exercise: str, names: tuple[str, ...]) -> Scored:
        if self._helped is None or tuple(self._helped.stand_ins) != names:
            if self._helped:
                self._helped.close()
            self._helped = self.fresh_attempt(names)
        called = self._stand_ins.called
        called.clear()
        verdicts = list(self._verdicts(exercise, self._helped))
        # Reading a variable cannot be seen, so it counts as used.
        offered = self._helped.stand_ins.items()
        used = tuple(name for name, value in offered if name in called or not callable(value))
        scored = Scored(exercise, verdicts, used)
        if not scored.is_full:
            self._helped.close()
        return scored

    def _run(self, check: Check, attempt: Attempt, share: float) -> Verdict:
        return self.bench.run(check, attempt, self.seed, answers=self.answers, share=share)

    def _verdicts(self, exercise: str, attempt: Attempt) -> Iterator[Verdict]:
        share = 1.0
        checks = [check for check in self.bench.checks if check.exercise == exercise]
        # Those with points go first, so that no other can shorten their time.
        for check in sorted(checks, key=lambda check: not check.points):
            verdict = self._run(check, attempt, share)
            if verdict.outcome is Outcome.TIMEOUT:
                share = SHORT_SHARE
            yield verdict


def _up_to_first_failure(verdicts: Iterator[Verdict]) -> Iterator[Verdict]:
    for verdict in verdicts:
        yield verdict
        if verdict.error:
            return


def _score(scored: Scored) -> float:
    return scored.score


def work_out_answers(bench: Bench, seed: int) -> tuple[Answers, list[Verdict]]:
    """Grade the reference. Gives its answers, and the checks that it did not pass."""
    assert bench.reference
    answers = Answers()
    public: set[bytes] = set()
    failed = []
    with contextlib.closing(bench.attempt(bench.reference.program)) as attempt:
        for check in bench.checks:
            verdict = bench.run(
                check, attempt, seed, answers=answers, remembers=True, observes=True
            )
            (answers.scored if check.hidden else public).update(
                identify((call.name, call.args, call.kwargs))[0] for call in verdict.calls
            )
            if verdict.error:
                failed.append(verdict)
    answers.scored -= public
    return answers, failed
