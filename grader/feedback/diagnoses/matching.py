"""Finds the hypothesis that behaves as the student's code does, and rules out chance."""

import functools
from collections.abc import Iterator, Sequence

from grader.feedback.evidence import Evidence
from grader.feedback.evidence.cache import Hypothesis
from grader.feedback.evidence.calls import CallOutput, RecordedCall
from grader.feedback.evidence.values import is_telling, numbers, resembles, same
from grader.feedback.evidence.variations import parts, scaled

_FACTORS = (0.37, 2.9)
_MOST_SCALED_CALLS = 3


def matching(evidence: Evidence, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Those that go wrong where the student fails, and agree with the student on every call."""
    blamed = [f.recorded for f in evidence.blamed if f.recorded and f.recorded.expected]
    if not blamed:
        return []
    found = [
        hypothesis
        for hypothesis in hypotheses
        if all(_agrees(evidence, hypothesis, recorded) for recorded in evidence.calls)
        and any(_errs(hypothesis, recorded) for recorded in blamed)
    ]
    if not any(recorded.call.is_called for recorded in blamed):
        return found
    if len(found) == 1 and _strength(evidence, found[0], evidence.calls) >= 2:
        return found
    return [hypothesis for hypothesis in found if _holds_further(evidence, hypothesis)]


@functools.lru_cache(maxsize=4096)
def _errs(hypothesis: Hypothesis, recorded: RecordedCall) -> bool:
    assert recorded.expected
    output = hypothesis.output(recorded)
    return output.changed != recorded.expected.changed or not output.equals(recorded.expected)


def _agrees(evidence: Evidence, hypothesis: Hypothesis, recorded: RecordedCall) -> bool:
    assert recorded.expected
    if evidence.is_accepted(recorded) and not _errs(hypothesis, recorded):
        return True
    predicted, output = hypothesis.output(recorded), evidence.output(recorded)
    if output.is_stopped or predicted.is_stopped:
        return output.is_stopped and predicted.is_stopped
    if output.raised or predicted.raised:
        return output.equals(predicted)
    # A student who also changes an argument has made this mistake all the same.
    changes = set(predicted.changed) - set(recorded.expected.changed)
    return changes <= set(output.changed) and resembles(
        output.value, predicted.value, recorded.expected.value
    )


def _strength(evidence: Evidence, hypothesis: Hypothesis, calls: list[RecordedCall]) -> int:
    """On how many calls the two share a wrong output that chance would not give."""
    return sum(
        _is_unlikely(evidence.output(recorded), hypothesis.output(recorded))
        for recorded in calls
        if _errs(hypothesis, recorded)
    )


def _is_unlikely(output: CallOutput, predicted: CallOutput) -> bool:
    if output.raised and predicted.raised:
        return output.raised.text == predicted.raised.text
    return output.has_value and is_telling(output.value)


def _holds_further(evidence: Evidence, hypothesis: Hypothesis) -> bool:
    """Try fresh data and nearby calls, for a match on few or on yes/no results."""
    further = [*evidence.usual_calls(1), *_nearby(evidence, hypothesis)]
    if not all(_agrees(evidence, hypothesis, recorded) for recorded in further):
        return False
    calls = evidence.calls + further
    wrong = [hypothesis.output(recorded) for recorded in calls if _errs(hypothesis, recorded)]
    if len(wrong) < 2:
        return False
    if _strength(evidence, hypothesis, calls):
        return True
    # Too much ends in some exception for that alone to name a cause.
    return any(output.has_value for output in wrong) and _varies_alike(evidence, hypothesis, calls)


def _varies_alike(evidence: Evidence, hypothesis: Hypothesis, calls: list[RecordedCall]) -> bool:
    """A hypothesis that always gives one value would match every `return False`."""
    usual = hypothesis.output(calls[0])
    if not all(hypothesis.output(recorded).equals(usual) for recorded in calls):
        return True
    for recorded in calls:
        for part in parts(recorded) if recorded.is_function_call else ():
            output = hypothesis.output(part)
            if part.expected and output.has_value and not output.equals(usual):
                return evidence.output(part).equals(output)
    return False


def _nearby(evidence: Evidence, hypothesis: Hypothesis) -> Iterator[RecordedCall]:
    """The calls that it gets wrong, with one argument scaled, where the results are choices."""
    wrong = [c for c in evidence.calls if c.is_function_call and _errs(hypothesis, c)]
    for recorded in wrong[:_MOST_SCALED_CALLS]:
        assert recorded.expected
        if numbers(recorded.expected.value) is not None or is_telling(recorded.expected.value):
            continue
        for varied in scaled(recorded, _FACTORS):
            # Where the hypothesis is right, the student may be right in another way.
            if varied.expected and not (
                is_telling(varied.expected.value)
                and same(hypothesis.output(varied).value, varied.expected.value)
            ):
                yield varied
