"""Finds the suspect that answers as the student does, and keeps chance from deciding."""

import functools
from collections.abc import Iterator, Sequence

from grader.feedback.bank import Suspect
from grader.feedback.evidence import Evidence
from grader.feedback.questions import Answer, Question
from grader.feedback.values import is_telling, numbers, resembles, same
from grader.feedback.variations import parts, scaled

_FACTORS = (0.37, 2.9)
_MOST_SCALED_CALLS = 3


def matching(evidence: Evidence, suspects: Sequence[Suspect]) -> list[Suspect]:
    """Those that go wrong where the student fails, and agree with the student on every call."""
    blamed = [f.question for f in evidence.blamed if f.question and f.question.expected]
    if not blamed:
        return []
    found = [
        suspect
        for suspect in suspects
        if all(_agrees(evidence, suspect, question) for question in evidence.questions)
        and any(_errs(suspect, question) for question in blamed)
    ]
    if not any(question.call.is_called for question in blamed):
        return found
    if len(found) == 1 and _strength(evidence, found[0], evidence.questions) >= 2:
        return found
    return [suspect for suspect in found if _holds_further(evidence, suspect)]


@functools.lru_cache(maxsize=4096)
def _errs(suspect: Suspect, question: Question) -> bool:
    assert question.expected
    answer = suspect.answer(question)
    return answer.changed != question.expected.changed or not answer.equals(question.expected)


def _agrees(evidence: Evidence, suspect: Suspect, question: Question) -> bool:
    assert question.expected
    if evidence.is_accepted(question) and not _errs(suspect, question):
        return True
    predicted, answer = suspect.answer(question), evidence.answer(question)
    if answer.is_stopped or predicted.is_stopped:
        return answer.is_stopped and predicted.is_stopped
    if answer.raised or predicted.raised:
        return answer.equals(predicted)
    # A student who also changes an argument has made this mistake all the same.
    changes = set(predicted.changed) - set(question.expected.changed)
    return changes <= set(answer.changed) and resembles(
        answer.value, predicted.value, question.expected.value
    )


def _strength(evidence: Evidence, suspect: Suspect, questions: list[Question]) -> int:
    """On how many calls the two share a wrong answer that chance would not give."""
    return sum(
        _is_unlikely(evidence.answer(question), suspect.answer(question))
        for question in questions
        if _errs(suspect, question)
    )


def _is_unlikely(answer: Answer, predicted: Answer) -> bool:
    if answer.raised and predicted.raised:
        return answer.raised.text == predicted.raised.text
    return answer.has_value and is_telling(answer.value)


def _holds_further(evidence: Evidence, suspect: Suspect) -> bool:
    """Try fresh data and nearby calls, for a match on few or on yes/no answers."""
    further = [*evidence.usual_questions(1), *_nearby(evidence, suspect)]
    if not all(_agrees(evidence, suspect, question) for question in further):
        return False
    questions = evidence.questions + further
    wrong = [suspect.answer(question) for question in questions if _errs(suspect, question)]
    if len(wrong) < 2:
        return False
    if _strength(evidence, suspect, questions):
        return True
    # Too much ends in some exception for that alone to name a cause.
    return any(answer.has_value for answer in wrong) and _varies_alike(evidence, suspect, questions)


def _varies_alike(evidence: Evidence, suspect: Suspect, questions: list[Question]) -> bool:
    """A suspect that always gives one answer would match every `return False`."""
    usual = suspect.answer(questions[0])
    if not all(suspect.answer(question).equals(usual) for question in questions):
        return True
    for question in questions:
        for part in parts(question) if question.is_function_call else ():
            answer = suspect.answer(part)
            if part.expected and answer.has_value and not answer.equals(usual):
                return evidence.answer(part).equals(answer)
    return False


def _nearby(evidence: Evidence, suspect: Suspect) -> Iterator[Question]:
    """The calls that it gets wrong, with one argument scaled, where the answers are choices."""
    wrong = [q for q in evidence.questions if q.is_function_call and _errs(suspect, q)]
    for question in wrong[:_MOST_SCALED_CALLS]:
        assert question.expected
        if numbers(question.expected.value) is not None or is_telling(question.expected.value):
            continue
        for varied in scaled(question, _FACTORS):
            # Where the suspect is right, the student may be right in another way.
            if varied.expected and not (
                is_telling(varied.expected.value)
                and same(suspect.answer(varied).value, varied.expected.value)
            ):
                yield varied
