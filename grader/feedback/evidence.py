"""Runs failed checks again, on other data, in a process that has never seen the scored data.

Student code can carry what it has seen into anything that it returns, prints or raises. So
nothing that came from a scoring process is shown, and neither is a run that met a scored call.
"""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from grader.assignment import Reveal
from grader.feedback.bank import bank_for
from grader.feedback.questions import Answer, Lookup, Question, arguments_of, made_by
from grader.feedback.student_code import parameter_names
from grader.feedback.values import count
from grader.judge.attempt import SHORT_SHARE
from grader.judge.bench import Verdict, running
from grader.judge.failures import MismatchError, NoAnswer
from grader.judge.reference import identify
from grader.judge.scoring import Scored, Scorer
from grader.judge.suite import Check
from grader.judge.trial import Call, Trial
from grader.result import Outcome
from grader.sandbox.watch import Stopped
from grader.sandbox.wire import Raised
from grader.source import Statement

_SPARE_SEEDS = 4
_MOST_QUESTIONS_A_CHECK = 16


@dataclass(frozen=True)
class Finding:
    # Equal for students who made the same mistake.
    key: str
    text: str
    # It says what goes wrong and not why, so an edit that mends the code is worth looking for.
    is_symptom: bool = False


@dataclass(frozen=True)
class Failure:
    """A failing run of a check."""

    verdict: Verdict
    # Its last call, which as a rule is the one at fault.
    question: Question | None
    answer: Answer
    # Its process had seen nothing secret, and its expected values are never scored.
    is_clean: bool


class Evidence:
    """What is known of one attempt at one exercise. It holds a process until it is closed."""

    def __init__(self, scorer: Scorer, scored: Scored) -> None:
        self.scorer = scorer
        self.scored = scored
        self.exercise = scored.exercise
        self.program = scorer.program
        self.bench = scorer.bench
        self.reveal = scorer.bench.assignment.reveal
        self.bank = bank_for(scorer.bench, scorer.seed)
        # Its process starts only when it is first used.
        self.attempt = scorer.fresh_attempt(scored.stand_ins)
        # A variable that stood in is an answer, which the student's code could pass on.
        self.holds_secret = not all(map(callable, self.attempt.stand_ins.values()))
        self.failures: dict[Check, Failure] = {}
        # The feedback seed of each one's latest failure.
        self.failed_on: dict[Check, int] = {}
        # Checks failed, and none did so again.
        self.is_elusive = False
        self._answers: dict[Question, Answer] = {}
        self._wrong: dict[Question, bool] = {}
        # Those whose answer a check has let pass.
        self._accepted: set[Question] = set()
        self._passed = {verdict.check for verdict in scored.verdicts if not verdict.error}
        self._unfinished = {v.check for v in scored.verdicts if isinstance(v.error, Stopped)}
        self._is_answering = True

    def close(self) -> None:
        self.attempt.close()

    def gather(self) -> None:
        failed = []
        for verdict in self.scored.verdicts:
            if is_fixed_text(verdict) and not any(call.is_called for call in verdict.calls):
                self._note(verdict, [], is_clean=False)
            elif verdict.outcome in (Outcome.FAILED, Outcome.RAISED):
                failed += [] if isinstance(verdict.error, NoAnswer) else [verdict.check]
        # Public ones go first: they are shown even where hidden data must not be.
        for check in sorted(failed, key=lambda check: check.hidden):
            self._repeat(check, 0)
        for spare, check in itertools.product(range(1, _SPARE_SEEDS), failed):
            if check.hidden and not self.failures:
                self._repeat(check, spare)
        self.is_elusive = bool(failed) and self._is_answering and not self.failures

    def _repeat(self, check: Check, spare: int) -> None:
        if not self._is_answering:
            return
        share = SHORT_SHARE if self._unfinished else 1
        seed = self.bank.feedback_seed(spare)
        verdict = self.bench.run(check, self.attempt, seed, observes=True, share=share)
        if verdict.error:
            self.failed_on[check] = spare
        met_scored = check.hidden and any(map(self.is_scored, verdict.calls))
        is_fixed = check.hidden and not _depends_on_input(verdict.calls)
        if met_scored or (is_fixed and any(map(arguments_of, verdict.calls))):
            self.attempt.close()
        if isinstance(verdict.error, Stopped):
            self._is_answering = False
            return
        usual = [] if is_fixed else self.bank.questions(self.exercise, spare).get(check, [])
        self._note(verdict, usual, is_clean=not (met_scored or is_fixed or self.holds_secret))

    def _note(self, verdict: Verdict, usual: list[Question], *, is_clean: bool) -> None:
        question, answer = None, Answer(is_stopped=True)
        for index, call in enumerate(verdict.calls):
            question = Question.of(verdict.check, verdict.calls, index, self.bench.reference)
            if index < len(usual) and usual[index].digest == question.digest:
                question = usual[index]
            answer = self._answers[question] = Answer.of(call.reply)
            if verdict.error is None or index < len(verdict.calls) - 1:
                self._accepted.add(question)
        if verdict.error:
            if question and self.bench.reference is None:
                question.expected = _compared_with(verdict, answer)
            self.failures[verdict.check] = Failure(verdict, question, answer, is_clean)

    def is_scored(self, call: Call) -> bool:
        """Whether the same call counts towards the grade, as one on fixed data does."""
        answers = self.scorer.answers
        if answers is None or not _has_input(call):
            return False
        return identify((call.name, call.args, call.kwargs))[0] in answers.scored

    @functools.cached_property
    def blamed(self) -> list[Failure]:
        """The failures that a diagnosis has to explain."""
        failures = list(self.failures.values())
        if self.reveal is Reveal.SCORE and self.fails_in_public:
            return [failure for failure in failures if not failure.verdict.check.hidden]
        return failures

    @property
    def fails_in_public(self) -> bool:
        return any(verdict.error and not verdict.check.hidden for verdict in self.scored.verdicts)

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
            known = {other.digest for other in questions}
            questions = [q for q in self.usual_questions(spare) if q.digest not in known]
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
        names = parameter_names(self.bench, self.program, name, len(call.args), method)
        return dict(zip(names, call.args, strict=False))

    def usual_questions(self, spare: int) -> list[Question]:
        return [
            question
            for check, questions in self.bank.questions(self.exercise, spare).items()
            if check not in self._unfinished
            for question in questions[:_MOST_QUESTIONS_A_CHECK]
            if question.expected
        ]

    def is_accepted(self, question: Question) -> bool:
        """Whether a check takes the student's answer, which need not be the reference's."""
        return question in self._accepted or (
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
        """The student's answer. It is for conclusions, since the process may hold scored data."""
        if question not in self._answers:
            self._answers[question] = self.ask(question)
        return self._answers[question]

    def ask(self, question: Question, lookup: Lookup | None = None) -> Answer:
        with self.trial(question.check) as trial, contextlib.suppress(Exception):
            if self._is_answering:
                question.put(lookup or trial.read)
        is_complete = len(trial.calls) == len(question.calls)
        return Answer.of(trial.calls[-1].reply if is_complete else None)

    @contextlib.contextmanager
    def trial(self, check: Check) -> Iterator[Trial]:
        """A short use of the process. After one that had to be stopped, no other is waited for."""
        seed = self.bank.feedback_seed(0)
        trial = self.bench.trial(check, self.attempt, seed, observes=True, share=SHORT_SHARE)
        try:
            with contextlib.suppress(NoAnswer, AssertionError), running(trial):
                yield trial
        except Stopped:
            self._is_answering = False

    def has_unfinished(self, check: Check) -> bool:
        return check in self._unfinished

    @property
    def at_load(self) -> list[tuple[Statement, Raised]]:
        """The top-level statements that raised, before any check or stand-in could reach them."""
        return list(self.scorer.own.raised.items())

    def may_show(self, failure: Failure) -> bool:
        is_allowed = self.reveal is Reveal.EXAMPLES or not failure.verdict.check.hidden
        return failure.is_clean and is_allowed


def is_fixed_text(verdict: Verdict) -> bool:
    """Whether the failure's words stand in the test as they are, so that they hold no value."""
    if not isinstance(verdict.error, AssertionError) or isinstance(verdict.error, MismatchError):
        return False
    texts = {str(verdict.error), getattr(verdict.error, "hint", None) or str(verdict.error)}
    code = getattr(verdict.check.item.obj, "__code__", None)
    return code is not None and texts <= {item for item in code.co_consts if type(item) is str}


def _compared_with(verdict: Verdict, answer: Answer) -> Answer | None:
    compared = verdict.error.compared if isinstance(verdict.error, MismatchError) else None
    return Answer(compared[1]) if compared and compared[0] is answer.value else None


def _has_input(call: Call) -> bool:
    """The few settings that an object is made with are no data."""
    arguments = arguments_of(call)
    is_setup = made_by(call) is not None and call.name[:1].isupper()
    return count(arguments) > len(arguments) if is_setup else bool(arguments)


def _depends_on_input(calls: list[Call]) -> bool:
    """False if the run may expect the same on every seed, as it does of a variable."""
    is_constant = (
        call.owner is None and not arguments_of(call) and made_by(call) is None for call in calls
    )
    return any(map(_has_input, calls)) and not any(is_constant)
