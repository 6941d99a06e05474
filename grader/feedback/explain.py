"""Turns an exercise's verdicts into the record that a student reads."""

import contextlib

from msgspec.structs import replace

from grader.assignment import Reveal
from grader.feedback.evidence import Evidence
from grader.judge.bench import Verdict
from grader.judge.failures import CheckFailedError, MismatchError, NoAnswer, StudentError
from grader.judge.scoring import Scored, Scorer
from grader.result import CheckResult, ExerciseResult, Flag
from grader.sandbox.watch import Stopped


def unexplained(scored: Scored) -> ExerciseResult:
    """The scores, with only such messages as hold nothing of the data."""
    checks = [
        CheckResult(
            name=verdict.check.name,
            hidden=verdict.check.hidden,
            outcome=verdict.outcome,
            score=round(verdict.score, 6),
            max_score=round(verdict.check.points, 6),
            message=_guarded_message(verdict),
        )
        for verdict in scored.verdicts
    ]
    return ExerciseResult(
        name=scored.exercise,
        score=scored.score,
        max_score=scored.max_score,
        checks=tuple(checks),
        stand_ins=scored.stand_ins,
    )


def explain(scorer: Scorer, scored: Scored) -> tuple[ExerciseResult, list[Flag]]:
    """The record with its feedback, and what the instructor should know. Call it after scoring."""
    result = unexplained(scored)
    if scorer.bench.assignment.reveal is Reveal.SCORE:
        return result, []
    with contextlib.closing(scorer.fresh_attempt(scored.stand_ins)) as attempt:
        evidence = Evidence(scorer, scored, attempt)
        evidence.gather()
    checks = [
        replace(check, message=str(shown.error) or check.message)
        if (shown := evidence.shown.get(verdict.check))
        else check
        for check, verdict in zip(result.checks, scored.verdicts, strict=True)
    ]
    hints = [run.error.hint for run in evidence.runs if isinstance(run.error, CheckFailedError)]
    return replace(result, checks=tuple(checks), diagnosis=next(filter(None, hints), None)), []


def _guarded_message(verdict: Verdict) -> str:
    match verdict.error:
        case None:
            return ""
        case NoAnswer() as error:
            return str(error)
        case Stopped() as error:
            return f"Your code {error}."
        case StudentError():
            return "Your code raised an exception."
        case MismatchError():
            return "The result is not the expected one."
    return "The result does not have what this check asks for."
