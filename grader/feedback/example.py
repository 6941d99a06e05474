"""The smallest failing call that may be shown."""

from collections.abc import Iterator

import numpy as np

from grader.feedback.evidence import Evidence
from grader.feedback.judged import PRINTED_CHARACTERS, MismatchError, StudentError, expect
from grader.feedback.listing import Listing
from grader.feedback.literals import shown
from grader.feedback.messages import full_message
from grader.feedback.questions import Answer, Question, arguments_of
from grader.feedback.reruns import Failure
from grader.feedback.secrecy import is_scored
from grader.feedback.student_code import traceback_text
from grader.feedback.values import count, is_callback, leaves, same
from grader.feedback.variations import cut, rounded
from grader.result import Example
from grader.sandbox import Stopped

# A public example of up to this many numbers is preferred: the student knows it from the handout.
_SMALL = 40
_FEWEST_ROWS = 3
_PLAIN_DIGITS = 2
_PRINTED_LINES = 30


def find_example(evidence: Evidence) -> Example | None:
    """Call it before any further question, while the process has seen nothing scored."""
    failures = [
        failure
        for failure in evidence.failures.values()
        if evidence.may_show(failure)
        and failure.question
        and any(call.is_called for call in failure.question.calls)
    ]
    if not failures:
        return _unfinished_example(evidence)
    failure = min(failures, key=_bulk)
    question, answer, error = failure.question, failure.answer, failure.verdict.error
    assert question and error
    if question.check.hidden:
        question, answer, error = next(_simpler(evidence, failure), (question, answer, error))
    calls = failure.verdict.calls
    if not question.is_function_call:
        question = Question.of(question.check, calls, len(calls) - 1, None)
    is_right = bool(question.expected and answer.equals(question.expected))
    is_about_value = isinstance(error, MismatchError | StudentError) and not is_right
    return Example(
        code=Listing(evidence, question).text(changed=() if is_about_value else answer.changed),
        problem="" if answer.raised else full_message(error, answer),
        returned=shown(answer.value, _decimals(error)) if answer.has_value else "",
        expected=_expected(question, answer, error),
        tolerance=_tolerance(error),
        traceback=traceback_text(evidence.program, answer.raised) if answer.raised else "",
        printed=_printed(answer.printed),
    )


def _bulk(failure: Failure) -> tuple[bool, bool, bool, int]:
    assert failure.question
    arguments = [arguments_of(call) for call in failure.question.calls]
    is_hidden, size = failure.question.check.hidden, count(arguments)
    is_opaque = is_hidden and any(map(is_callback, leaves(arguments)))
    # What a check demands of several calls together, its last call alone does not show.
    is_partial = len(failure.verdict.calls) > 1 and not isinstance(
        failure.verdict.error, MismatchError | StudentError
    )
    return is_hidden or size > _SMALL, is_opaque, is_partial, size


def _simpler(
    evidence: Evidence, failure: Failure
) -> Iterator[tuple[Question, Answer, BaseException]]:
    """Smaller and rounder calls that fail in the same way."""
    question, error = failure.question, failure.verdict.error
    if not (question and question.is_function_call and question.expected):
        return
    is_compared = (
        isinstance(error, MismatchError)
        and error.compared is not None
        and error.compared[0] is failure.answer.value
        and same(error.compared[1], question.expected.value)
        and not any(isinstance(item, np.random.Generator) for item in question.call.args)
    )
    if not (is_compared or isinstance(error, StudentError)):
        return
    for simpler in _candidates(question):
        if not simpler.expected or is_scored(simpler, evidence.judged):
            continue
        answer = evidence.answer(simpler)
        if again := _fails_alike(error, answer, simpler.expected):
            yield simpler, answer, again


def _fails_alike(
    error: BaseException | None, answer: Answer, expected: Answer
) -> BaseException | None:
    if isinstance(error, StudentError):
        return error if answer.raised and answer.raised.frames == error.raised.frames else None
    if answer.has_value and isinstance(error, MismatchError):
        rtol, atol = error.tolerances["rtol"], error.tolerances["atol"]
        try:
            expect(answer.value, expected.value, rtol=rtol, atol=atol)
        except MismatchError as mismatch:
            if mismatch.brief == error.brief or mismatch.is_about_form:
                return mismatch
    return None


def _candidates(question: Question) -> list[Question]:
    arrays = [item for item in question.call.args if isinstance(item, np.ndarray)]
    *others, longest = sorted({0, *(side for array in arrays for side in array.shape)})
    # More rows than columns stay more, since fewer may allow several right answers.
    rows = max(_FEWEST_ROWS, *(side + 1 for side in others), 0)
    if rows >= longest:
        return [rounded(question, _PLAIN_DIGITS)]
    shorter = cut(question, longest, rows)
    return [rounded(shorter, _PLAIN_DIGITS), rounded(question, _PLAIN_DIGITS), shorter]


def _expected(question: Question, answer: Answer, error: BaseException) -> str:
    if isinstance(error, MismatchError) and error.compared:
        actual, expected = error.compared
        if actual is answer.value:
            return shown(expected, _decimals(error))
        items = answer.value if isinstance(answer.value, tuple) else ()
        if any(item is actual for item in items):
            return f"({', '.join(shown(expected) if x is actual else '...' for x in items[:9])})"
    is_random = any(isinstance(item, np.random.Generator) for item in question.call.args)
    if answer.raised and question.expected and question.expected.has_value and not is_random:
        return shown(question.expected.value)
    return ""


def _decimals(error: BaseException) -> int | None:
    """Beside an expected value with six decimals, ten would make right entries look wrong."""
    is_coarse = isinstance(error, MismatchError) and error.tolerances.get("atol", 0) >= 1e-6
    return 6 if is_coarse else None


def _tolerance(error: BaseException) -> str:
    if not (isinstance(error, MismatchError) and error.compared):
        return ""
    is_numeric = any(np.asarray(leaf).dtype.kind in "fc" for leaf in leaves(error.compared[1]))
    return "{rtol:g} relative, {atol:g} absolute".format(**error.tolerances) if is_numeric else ""


def _printed(text: str) -> str:
    start = "\n".join(text[:PRINTED_CHARACTERS].split("\n")[:_PRINTED_LINES])
    is_cut = len(text) >= PRINTED_CHARACTERS or len(start) < len(text.rstrip("\n"))
    return start.rstrip("\n") + "\n..." * is_cut


def _unfinished_example(evidence: Evidence) -> Example | None:
    """A public call that had to be stopped. It is not waited for a second time."""
    for verdict in evidence.verdicts:
        # Later calls may be made from the student's answers, and these from scored data.
        if isinstance(verdict.error, Stopped) and not verdict.check.hidden and verdict.calls:
            usual = evidence.bank.questions(evidence.exercise, 0).get(verdict.check, [])
            position = len(verdict.calls) - 1
            question = Question.of(verdict.check, verdict.calls, position, None)
            if position and evidence.reference:
                if position >= len(usual):
                    continue
                question = usual[position]
            code = Listing(evidence, question).text()
            return Example(code=code, problem=f"Your code {verdict.error}.")
    return None
