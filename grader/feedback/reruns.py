"""Runs failed checks again, on other data, in a process that has never seen the scored data.

Student code can carry what it has seen into anything that it returns, prints or raises. So
nothing that came from a scoring process is shown, and neither is a run that met a scored call.
"""

import itertools
from dataclasses import dataclass

from grader.feedback.interview import Interview
from grader.feedback.judged import (
    SHORT_SHARE,
    Check,
    JudgedExercise,
    MismatchError,
    NoAnswer,
    Verdict,
)
from grader.feedback.questions import Answer, Question, arguments_of, questions_in
from grader.feedback.secrecy import depends_on_input, is_fixed_text, is_scored
from grader.result import Outcome
from grader.sandbox import Stopped

_SPARE_SEEDS = 4


@dataclass(frozen=True)
class Failure:
    """A failing run of a check."""

    verdict: Verdict
    # Its last call, which as a rule is the one at fault.
    question: Question | None
    answer: Answer
    # Its process had seen nothing secret, and its expected values are never scored.
    is_clean: bool


class Reruns:
    """Made by running the checks, so before any other question is put to `interview`."""

    def __init__(self, judged: JudgedExercise, interview: Interview) -> None:
        self._judged = judged
        self._interview = interview
        self.failures: dict[Check, Failure] = {}
        # The feedback seed of each one's latest failure.
        self.failed_on: dict[Check, int] = {}
        # The calls whose answer a check has let pass.
        self.accepted: set[Question] = set()
        # Checks that had to be stopped in scoring. They are not run again.
        self.unfinished = {v.check for v in judged.verdicts if isinstance(v.error, Stopped)}
        failed = []
        for verdict in judged.verdicts:
            if is_fixed_text(verdict) and not any(call.is_called for call in verdict.calls):
                self._note(verdict, questions_in(verdict, judged.checks.reference), is_clean=False)
            elif _is_repeatable(verdict):
                failed.append(verdict.check)
        # Public ones go first: they are shown even where hidden data must not be.
        for check in sorted(failed, key=lambda check: check.hidden):
            self._repeat(check, 0)
        for spare, check in itertools.product(range(1, _SPARE_SEEDS), failed):
            if check.hidden and not self.failures:
                self._repeat(check, spare)
        # Checks failed, and none did so again.
        self.is_elusive = bool(failed) and interview.is_answering and not self.failures

    def _repeat(self, check: Check, spare: int) -> None:
        judged, interview = self._judged, self._interview
        if not interview.is_answering:
            return
        verdict = interview.run(check, spare, SHORT_SHARE if self.unfinished else 1)
        if verdict.error:
            self.failed_on[check] = spare
        questions = questions_in(verdict, judged.checks.reference)
        met_scored = check.hidden and any(is_scored(each, judged) for each in questions)
        is_fixed = check.hidden and not depends_on_input(verdict.calls)
        if met_scored or (is_fixed and any(map(arguments_of, verdict.calls))):
            interview.close()
        if isinstance(verdict.error, Stopped):
            return
        if not is_fixed:
            questions = interview.bank.shared(check, spare, questions)
        is_clean = not (met_scored or is_fixed or interview.holds_secret)
        self._note(verdict, questions, is_clean=is_clean)

    def _note(self, verdict: Verdict, questions: list[Question], *, is_clean: bool) -> None:
        answers = [Answer.of(call.reply) for call in verdict.calls]
        self._interview.answers.update(zip(questions, answers, strict=True))
        self.accepted.update(questions[:-1] if verdict.error else questions)
        if not verdict.error:
            return
        question, answer = (questions[-1], answers[-1]) if questions else (None, Answer.of(None))
        if question and self._judged.checks.reference is None:
            question.expected = _compared_with(verdict, answer)
        self.failures[verdict.check] = Failure(verdict, question, answer, is_clean)


def _is_repeatable(verdict: Verdict) -> bool:
    has_ended = verdict.outcome in (Outcome.FAILED, Outcome.RAISED)
    return has_ended and not isinstance(verdict.error, NoAnswer)


def _compared_with(verdict: Verdict, answer: Answer) -> Answer | None:
    """Without a reference, a test's own expected value is all that is known."""
    compared = verdict.error.compared if isinstance(verdict.error, MismatchError) else None
    return Answer(compared[1]) if compared and compared[0] is answer.value else None
