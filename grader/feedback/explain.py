"""Turns an exercise's verdicts into the record that a student reads."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from grader.assignment import Reveal
from grader.feedback.diagnosis import diagnose, known_mistake, wrong_answers_key
from grader.feedback.evidence import Evidence, Finding
from grader.feedback.example import find_example
from grader.feedback.flags import find_flags
from grader.feedback.interview import Interview
from grader.feedback.judged import JudgedExercise, NoAnswer, Scored, Scorer
from grader.feedback.messages import guarded_message, message_for
from grader.feedback.plots import find_plots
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
    judged = JudgedExercise(scorer, scored)
    with contextlib.closing(Interview(judged)) as interview:
        evidence = Evidence(judged, interview)
        example = find_example(evidence)
        finding = _known_mistake_of(judged.with_stand_ins) or diagnose(evidence)
    checks = [
        replace(check, message=message_for(evidence, verdict))
        for check, verdict in zip(result.checks, scored.verdicts, strict=True)
    ]
    is_told = evidence.fails_in_public or evidence.reveal is not Reveal.SCORE
    result = replace(
        result,
        checks=tuple(checks),
        diagnosis=finding.text if finding and is_told else None,
        mistake=finding.key if finding else wrong_answers_key(evidence),
        example=example,
        plots=find_plots(evidence),
        notes=tuple(_notes(evidence)),
    )
    return result, find_flags(scorer.program, scored)


def _known_mistake_of(rival: JudgedExercise | None) -> Finding | None:
    """Known mistakes call right helpers, so only an attempt with stand-ins can match one."""
    if rival is None:
        return None
    with contextlib.closing(Interview(rival)) as interview:
        return known_mistake(Evidence(rival, interview))


def _notes(evidence: Evidence) -> Iterator[str]:
    name, verdicts = evidence.exercise, evidence.verdicts
    if not any(isinstance(verdict.error, NoAnswer) for verdict in verdicts):
        for broken in [each for each in evidence.program.broken if name in each.binds][-1:]:
            yield (
                f"Your {name} in {broken.label}, line {broken.line} has a syntax error, so "
                "another version of it was graded."
            )
    if evidence.reruns.is_elusive and evidence.reveal is not Reveal.SCORE:
        yield (
            "The failed checks pass when they run again on other data. Your code goes wrong "
            "only for rare inputs, or only after earlier calls."
        )
