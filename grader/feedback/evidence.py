"""What the diagnoses go by: the calls with a known right answer, and how the student answers."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

from grader.assignment import Reveal
from grader.feedback.interview import Interview
from grader.feedback.judged import JudgedExercise
from grader.feedback.questions import Answer, Question, arguments_of
from grader.feedback.reruns import Failure, Reruns
from grader.feedback.student_code import parameter_names

_MOST_QUESTIONS_A_CHECK = 16


@dataclass(frozen=True)
class Finding:
    # Equal for students who made the same mistake.
    key: str
    text: str
    # It says what goes wrong and not why, so an edit that mends the code is worth looking for.
    is_symptom: bool = False


class Evidence:
    """What is known of one attempt at one exercise."""

    def __init__(self, judged: JudgedExercise, interview: Interview) -> None:
        self.judged = judged
        self.verdicts = judged.verdicts
        self.interview = interview
        self.reruns = reruns = Reruns(judged, interview)
        self.exercise = judged.name
        self.program = judged.program
        self.assignment = judged.checks.assignment
        self.reference = judged.checks.reference
        self.reveal = self.assignment.reveal
        self.bank = interview.bank
        self.failures = reruns.failures
        self._passed = {verdict.check for verdict in judged.verdicts if not verdict.error}
        self._wrong: dict[Question, bool] = {}

    @functools.cached_property
    def blamed(self) -> list[Failure]:
        """The failures that a diagnosis has to explain."""
        failures = list(self.failures.values())
        if self.reveal is Reveal.SCORE and self.fails_in_public:
            return [failure for failure in failures if not failure.verdict.check.hidden]
        return failures

    @property
    def fails_in_public(self) -> bool:
        return any(verdict.error and not verdict.check.hidden for verdict in self.verdicts)

    @functools.cached_property
    def questions(self) -> list[Question]:
        """The calls with a known right answer: those that failed, then the checks' others."""
        failed = [failure.question for failure in self.failures.values() if failure.question]
        further = self.usual_questions(0) if any(q.call.is_called for q in failed) else []
        further.sort(key=lambda question: question.check in self._passed)
        return [question for question in dict.fromkeys(failed + further) if question.expected]

    @functools.cached_property
    def wrong_questions(self) -> list[Question]:
        """The blamed calls whose answer is not the reference's. One without input is a secret."""
        blamed = (failure.question for failure in self.blamed if failure.question)
        return [
            question
            for question in blamed
            if question.expected and any(map(arguments_of, question.calls))
            if self.is_wrong(question)
        ]

    @property
    def first_wrong(self) -> Question | None:
        return self.wrong_questions[0] if self.wrong_questions else None

    def like(self, question: Question, spare: int = 0) -> list[Question]:
        """The calls of the same function or method."""
        questions = self.questions
        if spare:
            # A call on fixed data is the same on every seed, and no second piece of evidence.
            known = {other.digests for other in questions}
            questions = [q for q in self.usual_questions(spare) if q.digests not in known]
        return [other for other in questions if other.call.name == question.call.name]

    def wrong_like(self, question: Question, most: int) -> list[Question]:
        wrong = list(itertools.islice(filter(self.is_wrong, self.like(question)), most))
        if len(wrong) < 2:
            further = (other for other in self.like(question, spare=1) if other not in wrong)
            wrong += itertools.islice(filter(self.is_wrong, further), most - len(wrong))
        return wrong

    def parameters(self, question: Question) -> dict[str, Any]:
        """The positional arguments by name, with the defaults."""
        call, first = question.filled.call, question.calls[0]
        name, method = (call.name, None) if call.owner is None else (first.name, call.name)
        names = parameter_names(self.judged.checks, self.program, name, len(call.args), method)
        return dict(zip(names, call.args, strict=False))

    def usual_questions(self, spare: int) -> list[Question]:
        return [
            question
            for check, questions in self.bank.questions(self.exercise, spare).items()
            if check not in self.reruns.unfinished
            for question in questions[:_MOST_QUESTIONS_A_CHECK]
            if question.expected
        ]

    def is_accepted(self, question: Question) -> bool:
        """Whether a check takes the student's answer, which need not be the reference's."""
        return question in self.reruns.accepted or (
            question.check in self._passed and not question.is_varied
        )

    def is_wrong(self, question: Question) -> bool:
        assert question.expected
        if self.is_accepted(question):
            return False
        if question not in self._wrong:
            answer = self.answer(question)
            self._wrong[question] = not (answer.is_stopped or answer.equals(question.expected))
        return self._wrong[question]

    def answer(self, question: Question) -> Answer:
        return self.interview.answer(question)

    def may_show(self, failure: Failure) -> bool:
        is_allowed = self.reveal is Reveal.EXAMPLES or not failure.verdict.check.hidden
        return failure.is_clean and is_allowed
