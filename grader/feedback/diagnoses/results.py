"""Diagnoses from comparing what the student's function returns with what it should."""

import ast
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.feedback.diagnoses.relations import ORDINALS, Relation, Sizes, relations
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import RecordedCall
from grader.feedback.evidence.values import is_sequence, is_telling, numbers, same
from grader.feedback.evidence.variations import with_argument
from grader.feedback.examples.messages import full_message
from grader.feedback.judged import MismatchError

# Chance can give a relation on fewer round values than this.
_FEWEST_ROUND = 4
_OTHER_INPUTS: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("integers in", "holds floats, but not if it holds integers", lambda x: x * 1.0),
    ("broadcasts", "is a column, but it is flat", lambda x: x[:, None] if x.ndim == 1 else x),
]


def constant_result(evidence: Evidence) -> Diagnosis | None:
    if not ((first := evidence.first_wrong) and first.expected):
        return None
    related, output = evidence.like(first), evidence.output(first)
    is_plain = output.has_value and output.is_finite and len(related) > 2
    if not (is_plain and all(evidence.output(each).equals(output) for each in related)):
        return None
    if all(each.expected and each.expected.equals(first.expected) for each in related):
        return None
    fact = f"{first.call.name or evidence.subject} gave the same result for every input."
    tests = (c.line(x) for c in evidence.definitions for x in c.parts if isinstance(x, ast.If))
    line = next(tests, None)
    advice = "Can each of its conditions be both true and false?" * bool(line)
    return Diagnosis("constant", fact, advice, line)


def related_result(evidence: Evidence) -> Diagnosis | None:
    """A relation to the expected result that holds on every call, of the whole or of an item."""
    first = evidence.first_wrong
    for item in (None, *evidence.wrong_items) if first else ():
        assert first
        if (pair := evidence.pair(first, item)) is None or same(*pair):
            continue
        for relation in relations(*pair, _sizes(evidence, first)):
            is_met = _holds(evidence, relation, first, item)
            if is_met and (opening := _opening(evidence, relation, first, item)) is not None:
                fact = f"{(opening + subject(item)).capitalize()} {relation.fact}."
                key = relation.fact + ("" if item is None else f" in item {item}")
                return Diagnosis(key, fact, relation.advice)
    return None


def subject(item: int | None) -> str:
    return "your result" if item is None else f"the {ORDINALS[item]} item of your result"


def _opening(
    evidence: Evidence, relation: Relation, first: RecordedCall, item: int | None
) -> str | None:
    """The words that say how widely the relation holds. None if that is not widely enough."""
    calls = evidence.like(first)
    calls += evidence.like(first, spare=1) if len(calls) < _FEWEST_ROUND else []
    wrong = [each for each in calls if evidence.is_wrong(each) and evidence.pair(each, item)]
    bound = wrong if relation.is_form else [each for each in calls if evidence.pair(each, item)]
    if not all(_holds(evidence, relation, each, item) for each in bound):
        return None
    if evidence.reference is None and len(wrong) < 2:
        return None if relation.is_fitted else "in this example, "
    is_rich = any(is_telling(evidence.output(each).value) for each in wrong)
    if len(wrong) < (2 if is_rich or relation.is_form else _FEWEST_ROUND):
        return None
    return "for some inputs, " * (len(bound) < len(calls))


def _holds(evidence: Evidence, relation: Relation, call: RecordedCall, item: int | None) -> bool:
    sizes = [_sizes(evidence, call)] * relation.is_fitted
    try:
        return bool(relation.holds(*(evidence.pair(call, item) or ()), *sizes))
    except (ValueError, TypeError):
        return False


def _sizes(evidence: Evidence, recorded: RecordedCall) -> Sizes:
    sizes: Sizes = {}
    for name, value in evidence.parameters(recorded).items():
        sizes |= {f"len({name})": len(value)} if is_sequence(value) else {}
        sizes |= {f"{name}.shape[1]": value.shape[1]} if getattr(value, "ndim", 0) > 1 else {}
    return dict(itertools.islice(sizes.items(), 8))


def other_form(evidence: Evidence) -> Diagnosis | None:
    """What can still be said of a shape or a length when the entries are wrong too."""
    failure = evidence.smallest
    error = failure.verdict.error if failure and evidence.may_show(failure) else None
    if not (failure and isinstance(error, MismatchError) and error.is_about_form):
        return None
    return Diagnosis("", f"On the failing call: {full_message(error, failure.output)}")


def keeps_state(evidence: Evidence) -> Diagnosis | None:
    if not ((first := evidence.first_wrong) and first.is_function_call):
        return None
    earlier = evidence.output(first)
    # The first repeat may differ by its random numbers. From the second on they are the same.
    for _ in range(2):
        later = evidence.session.call(first)
        if not (later.has_value and later.equals(later)) or later.equals(earlier):
            return None
        earlier = later
    fact = f"The same call of {first.call.name} gives another result each time."
    advice = "Something is left over from earlier calls, as in a global variable or a default."
    return Diagnosis("keeps state", fact, advice)


def right_on_other_input(evidence: Evidence) -> Diagnosis | None:
    """The function is right once the same input is given in another form."""
    if not (wrong := evidence.several_wrong):
        return None
    parameters, name = evidence.parameters(wrong[0]), wrong[0].call.name
    defaults = ", ".join(f"`{one}`" for one in list(parameters)[len(wrong[0].call.args) :])
    if defaults and all(_is_right_as(evidence, each, each.filled) for each in wrong):
        fact = f"{name} is right only when no argument is left to its default."
        return Diagnosis("default", fact, f"Compare the default of {defaults} with the task's.")
    for index, (name, value) in enumerate(parameters.items()):
        for key, fact, change in _OTHER_INPUTS if isinstance(value, np.ndarray) else ():
            others = (with_argument(each.filled, index, key, change) for each in wrong)
            is_new = (
                not same(value.shape, change(value).shape) or change(value).dtype != value.dtype
            )
            if is_new and all(map(_is_right_as, itertools.repeat(evidence), wrong, others)):
                return Diagnosis(f"{key} {index}", f"Your function is right if `{name}` {fact}.")
    return None


def _is_right_as(evidence: Evidence, recorded: RecordedCall, other: RecordedCall) -> bool:
    assert recorded.expected
    output = evidence.output(other)
    own, right = numbers(output.value), numbers(recorded.expected.value)
    if own is None or right is None or own.ndim <= right.ndim:
        return output.equals(recorded.expected)
    return same(own.squeeze(), right.squeeze())
