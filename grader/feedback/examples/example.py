"""The smallest failing call that may be shown."""

from collections.abc import Iterator

import numpy as np

from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import CallOutput, RecordedCall, arguments_of
from grader.feedback.evidence.literals import shown
from grader.feedback.evidence.secrecy import is_scored
from grader.feedback.evidence.session import FailedRun
from grader.feedback.evidence.student_code import traceback_text
from grader.feedback.evidence.values import count, is_callback, leaves, same
from grader.feedback.evidence.variations import cut, rounded
from grader.feedback.examples.listing import Listing
from grader.feedback.examples.messages import full_message
from grader.feedback.judged import (
    PRINTED_CHARACTERS,
    MismatchError,
    StudentError,
    as_numbers,
    expect,
)
from grader.result import Example
from grader.sandbox import Stopped

# A public example of up to this many numbers is preferred: the student knows it from the handout.
_SMALL = 40
_FEWEST_ROWS = 3
_PLAIN_DIGITS = 2
_PRINTED_LINES = 30


def find_example(evidence: Evidence) -> Example | None:
    """Call it before any further call, while the guest has seen nothing scored."""
    failures = [
        failure
        for failure in evidence.failures.values()
        if evidence.may_show(failure)
        and failure.recorded
        and any(call.is_called for call in failure.recorded.calls)
    ]
    if not failures:
        return _unfinished_example(evidence)
    failure = min(failures, key=_bulk)
    recorded, output, error = failure.recorded, failure.output, failure.verdict.error
    assert recorded and error
    if recorded.check.hidden:
        recorded, output, error = next(_simpler(evidence, failure), (recorded, output, error))
    calls = failure.verdict.calls
    if not recorded.is_function_call:
        recorded = RecordedCall.of(recorded.check, calls, len(calls) - 1, None)
    is_right = bool(recorded.expected and output.equals(recorded.expected))
    is_about_value = isinstance(error, MismatchError | StudentError) and not is_right
    return Example(
        code=Listing(evidence, recorded).text(changed=() if is_about_value else output.changed),
        problem="" if output.raised else full_message(error, output),
        returned=shown(output.value, _decimals(error)) if output.has_value else "",
        expected=_expected(recorded, output, error),
        tolerance=_tolerance(error),
        traceback=traceback_text(evidence.program, output.raised) if output.raised else "",
        printed=_printed(output.printed),
    )


def _bulk(failure: FailedRun) -> tuple[bool, bool, bool, int]:
    assert failure.recorded
    arguments = [arguments_of(call) for call in failure.recorded.calls]
    is_hidden, size = failure.recorded.check.hidden, count(arguments)
    is_opaque = is_hidden and any(map(is_callback, leaves(arguments)))
    # What a check demands of several calls together, its last call alone does not show.
    is_partial = len(failure.verdict.calls) > 1 and not isinstance(
        failure.verdict.error, MismatchError | StudentError
    )
    return is_hidden or size > _SMALL, is_opaque, is_partial, size


def _simpler(
    evidence: Evidence, failure: FailedRun
) -> Iterator[tuple[RecordedCall, CallOutput, BaseException]]:
    """Smaller and rounder calls that fail in the same way."""
    recorded, error = failure.recorded, failure.verdict.error
    if not (recorded and recorded.is_function_call and recorded.expected):
        return
    is_compared = (
        isinstance(error, MismatchError)
        and error.compared is not None
        and error.compared[0] is failure.output.value
        and same(error.compared[1], recorded.expected.value)
        and not any(isinstance(item, np.random.Generator) for item in recorded.call.args)
    )
    if not (is_compared or isinstance(error, StudentError)):
        return
    for simpler in _candidates(recorded):
        if not simpler.expected or is_scored(simpler, evidence.judged):
            continue
        output = evidence.output(simpler)
        if again := _fails_alike(error, output, simpler.expected):
            yield simpler, output, again


def _fails_alike(
    error: BaseException | None, output: CallOutput, expected: CallOutput
) -> BaseException | None:
    if isinstance(error, StudentError):
        return error if output.raised and output.raised.frames == error.raised.frames else None
    if output.has_value and isinstance(error, MismatchError):
        rtol, atol = error.tolerances["rtol"], error.tolerances["atol"]
        try:
            expect(output.value, expected.value, rtol=rtol, atol=atol)
        except MismatchError as mismatch:
            if mismatch.brief == error.brief or mismatch.is_about_form:
                return mismatch
    return None


def _candidates(recorded: RecordedCall) -> list[RecordedCall]:
    arrays = [item for item in recorded.call.args if isinstance(item, np.ndarray)]
    *others, longest = sorted({0, *(side for array in arrays for side in array.shape)})
    # More rows than columns stay more, since fewer may allow several right answers.
    rows = max(_FEWEST_ROWS, *(side + 1 for side in others), 0)
    if rows >= longest:
        return [rounded(recorded, _PLAIN_DIGITS)]
    shorter = cut(recorded, longest, rows)
    return [rounded(shorter, _PLAIN_DIGITS), rounded(recorded, _PLAIN_DIGITS), shorter]


def _expected(recorded: RecordedCall, output: CallOutput, error: BaseException) -> str:
    if isinstance(error, MismatchError) and error.compared:
        actual, expected = error.compared
        if actual is output.value:
            return shown(expected, _decimals(error))
        items = output.value if isinstance(output.value, tuple) else ()
        if any(item is actual for item in items):
            return f"({', '.join(shown(expected) if x is actual else '...' for x in items[:9])})"
    is_random = any(isinstance(item, np.random.Generator) for item in recorded.call.args)
    if output.raised and recorded.expected and recorded.expected.has_value and not is_random:
        return shown(recorded.expected.value)
    return ""


def _decimals(error: BaseException) -> int | None:
    """Beside an expected value with six decimals, ten would make right entries look wrong."""
    is_coarse = isinstance(error, MismatchError) and error.tolerances.get("atol", 0) >= 1e-6
    return 6 if is_coarse else None


def _tolerance(error: BaseException) -> str:
    if not (isinstance(error, MismatchError) and error.compared):
        return ""
    arrays = map(as_numbers, leaves(error.compared[1]))
    is_numeric = any(array is not None and array.dtype.kind in "fc" for array in arrays)
    return "{rtol:g} relative, {atol:g} absolute".format(**error.tolerances) if is_numeric else ""


def _printed(text: str) -> str:
    start = "\n".join(text[:PRINTED_CHARACTERS].split("\n")[:_PRINTED_LINES])
    is_cut = len(text) >= PRINTED_CHARACTERS or len(start) < len(text.rstrip("\n"))
    return start.rstrip("\n") + "\n..." * is_cut


def _unfinished_example(evidence: Evidence) -> Example | None:
    """A public call that had to be stopped. It is not waited for a second time."""
    for verdict in evidence.verdicts:
        # Later calls may be made from the student's results, and these from scored data.
        if isinstance(verdict.error, Stopped) and not verdict.check.hidden and verdict.calls:
            usual = evidence.cache.calls(evidence.exercise, 0).get(verdict.check, [])
            position = len(verdict.calls) - 1
            recorded = RecordedCall.of(verdict.check, verdict.calls, position, None)
            if position and evidence.reference:
                if position >= len(usual):
                    continue
                recorded = usual[position]
            code = Listing(evidence, recorded).text()
            return Example(code=code, problem=f"Your code {verdict.error}.")
    return None
