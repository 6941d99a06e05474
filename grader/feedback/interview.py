"""The student's program in a process of its own, which starts when it is first asked something."""

import contextlib
from collections.abc import Iterator
from typing import Any

from grader.feedback.bank import bank_for
from grader.feedback.judged import Check, JudgedExercise, NoAnswer, Verdict
from grader.feedback.questions import Answer, Question
from grader.sandbox import Stopped


class Interview:
    """Holds the process until it is closed. Any later use starts a fresh one."""

    def __init__(self, judged: JudgedExercise) -> None:
        self._checks = judged.checks
        self.bank = bank_for(judged.checks)
        self.loaded = judged.load()
        # A variable that stood in is an answer, which the student's code could pass on.
        self.holds_secret = judged.holds_secret
        # After a call that had to be stopped, no other is waited for.
        self.is_answering = True
        self.answers: dict[Question, Answer] = {}

    def close(self) -> None:
        self.loaded.close()

    def run(self, check: Check, spare: int, share: float) -> Verdict:
        verdict = self._checks.run(check, self.loaded, spare, observes=True, share=share)
        self.is_answering &= not isinstance(verdict.error, Stopped)
        return verdict

    def answer(self, question: Question) -> Answer:
        """Asked once. It is for conclusions, since the process may hold scored data."""
        if question not in self.answers:
            self.answers[question] = self.ask(question)
        return self.answers[question]

    def ask(self, question: Question) -> Answer:
        with self.start_check(question.check) as check_run, contextlib.suppress(Exception):
            if self.is_answering:
                question.put(check_run.read)
        is_complete = len(check_run.calls) == len(question.calls)
        return Answer.of(check_run.calls[-1].reply if is_complete else None)

    @contextlib.contextmanager
    def start_check(self, check: Check) -> Iterator[Any]:
        """A short use of the process."""
        try:
            with (
                contextlib.suppress(NoAnswer, AssertionError),
                self._checks.calling(check, self.loaded) as check_run,
            ):
                yield check_run
        except Stopped:
            self.is_answering = False
