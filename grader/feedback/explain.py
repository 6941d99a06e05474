"""Turns an exercise's verdicts into the record that a student reads."""

import contextlib

from msgspec.structs import replace

from grader.assignment import Reveal
from grader.feedback.diagnosis import diagnose, wrong_answers_key
from grader.feedback.evidence import Evidence
from grader.feedback.example import find_example
from grader.feedback.flags import find_flags
from grader.feedback.messages import guarded_message, message_for
from grader.feedback.plots import find_plots
from grader.judge.scoring import Scored, Scorer
from grader.result import CheckResult, ExerciseResult, Flag


def unexplained(scored: Scored) -> ExerciseResult:
    """The scores, with only such messages as hold nothing of the data."""
    checks = [
        CheckResult(
            name=verdict.check.name,
            hidden=verdict.check.hidden,
            outcome=verdict.outcome,
            score=round(verdict.score, 6),
            max_score=round(verdict.check.points, 6),
            message=guarded_message(verdict.error),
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
    with contextlib.closing(Evidence(scorer, scored)) as evidence:
        evidence.gather()
        example = find_example(evidence)
        finding = diagnose(evidence)
    checks = [
        replace(check, message=message_for(evidence, verdict))
        for check, verdict in zip(result.checks, scored.verdicts, strict=True)
    ]
    fails_in_public = any(v.error and not v.check.hidden for v in scored.verdicts)
    is_told = fails_in_public or evidence.reveal is not Reveal.SCORE
    result = replace(
        result,
        checks=tuple(checks),
        diagnosis=finding.text if finding and is_told else None,
        mistake=finding.key if finding else wrong_answers_key(evidence),
        example=example,
        plots=find_plots(evidence),
    )
    return result, find_flags(evidence)
