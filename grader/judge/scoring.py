"""Scores a program exercise by exercise, so that one mistake costs points once."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from grader.judge.attempt import SHORT_SHARE, Attempt
from grader.judge.bench import Bench, Verdict
from grader.judge.reference import Answers, identify
from grader.judge.stand_ins import StandIns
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

    @property
    def score(self) -> float:
        return round(sum(verdict.score for verdict in self.verdicts), 6)

    @property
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
        self, bench: Bench, program: Program, seed: int, answers: Answers | None = None
    ) -> None:
        self.bench = bench
        self.program = program
        self.seed = seed
        self.answers = answers
        self.own = bench.attempt(program)
        self._stand_ins = StandIns(bench)

    def close(self) -> None:
        self.own.close()
        self._stand_ins.close()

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
        own_verdicts = self._verdicts(exercise, self.own)
        verdicts: list[Verdict] = []
        # Waiting out an endless function a second time is the last thing to try.
        if not any(lost[name].has(Outcome.TIMEOUT) for name in suspects):
            for verdict in own_verdicts:
                verdicts.append(verdict)
                if verdict.score < verdict.check.points:
                    break
        retried: list[Scored] = []
        if suspects and not (verdicts and Scored(exercise, verdicts).is_full):
            retried = list(self._retries(exercise, suspects))
        if not (stop_early or (retried and retried[-1].is_full)):
            verdicts += own_verdicts
        own = Scored(exercise, verdicts)
        if own.has(Outcome.FAILED, Outcome.RAISED):
            # Whatever the failing code left behind must not cost the next exercise.
            self.own.close()
        if retried and retried[-1].is_full:
            return retried[-1]
        # On equal scores, the attempt with more stand-ins shows this exercise's own mistake.
        return max([*(scored for scored in retried if scored.stand_ins), own], key=_score)

    def _retries(self, exercise: str, suspects: tuple[str, ...]) -> Iterator[Scored]:
        """Each combination of stand-ins, the most first, until one earns full marks."""
        tried: list[tuple[set[str], set[str]]] = []
        sizes = range(len(suspects), 0, -1)
        for names in itertools.chain(*(itertools.combinations(suspects, n) for n in sizes)):
            # Leaving out a stand-in that was never called changes nothing.
            if any(called <= set(names) <= offered for called, offered in tried):
                continue
            with contextlib.closing(self.fresh_attempt(names)) as attempt:
                verdicts = list(self._verdicts(exercise, attempt))
            called = self._stand_ins.called
            scored = Scored(exercise, verdicts, tuple(name for name in names if name in called))
            yield scored
            tried.append((set(scored.stand_ins), set(names)))
            if scored.is_full or len(tried) == _MOST_RETRIES:
                return

    def _verdicts(self, exercise: str, attempt: Attempt) -> Iterator[Verdict]:
        share = 1.0
        checks = [check for check in self.bench.checks if check.exercise == exercise]
        # Those with points go first, so that no other can shorten their time.
        for check in sorted(checks, key=lambda check: not check.points):
            verdict = self.bench.run(check, attempt, self.seed, answers=self.answers, share=share)
            if verdict.outcome is Outcome.TIMEOUT:
                share = SHORT_SHARE
            yield verdict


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
