"""Diagnoses from comparing what the student's function returns with what it should."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from grader.feedback.diagnoses.number_relations import number_relations
from grader.feedback.diagnoses.relation import ORDINALS, Caveat, Relation, ValuePair
from grader.feedback.diagnoses.shape_relations import dimension_relations, shape_relations
from grader.feedback.diagnoses.type_relations import type_relations
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import RecordedCall
from grader.feedback.evidence.values import (
    count,
    is_sequence,
    is_telling,
    is_truth,
    is_whole,
    leaves,
    numbers,
    same,
)
from grader.feedback.judged import MismatchError

_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
_FEWEST_FOR_CONSTANT = 3
_MOST_SIZES = 8


def missing_return(evidence: Evidence) -> Diagnosis | None:
    failures = [
        failure
        for failure in evidence.blamed
        if failure.recorded and failure.recorded.call.is_called and failure.output.has_value
        if failure.output.value is None
        if failure.recorded.expected or isinstance(failure.verdict.error, MismatchError)
    ]
    if not failures or not (recorded := failures[0].recorded):
        return None
    name, printed = recorded.call.name, failures[0].output.printed
    related = evidence.like(recorded)
    if any(c.expected and c.expected.has_value and c.expected.value is None for c in related):
        return None
    others = [c for c in related if evidence.is_accepted(c) or evidence.output(c).value is not None]
    if any(map(evidence.is_wrong, others)):
        return None
    if others:
        fact = f"For some inputs {name} returns None."
        advice = "Make every path through it end in a `return`."
        return Diagnosis("sometimes no return", fact, advice, is_symptom=True)
    if recorded.expected and _shows(printed, recorded.expected.value):
        fact = f"{name} prints its result but does not return it."
        return Diagnosis("prints", fact, "Write `return` for `print`.")
    advice = f"End it with `return` and the result{': printing is not returning' * bool(printed)}."
    return Diagnosis("no return", f"{name} returns None.", advice)


def _shows(printed: str, expected: Any) -> bool:
    first = next(leaves(expected), None)
    if (array := numbers(first)) is None or not array.size:
        return (isinstance(first, str) or is_truth(first)) and str(first) in printed
    found = [float(text) for text in _NUMBER.findall(printed[:2000])]
    return bool(np.isclose(found, array.flat[0], rtol=1e-3, atol=0).any())


def constant_result(evidence: Evidence) -> Diagnosis | None:
    if not ((first := evidence.first_wrong) and first.expected):
        return None
    related, output = evidence.like(first), evidence.output(first)
    if len(related) < _FEWEST_FOR_CONSTANT or not output.has_value:
        return None
    if (array := numbers(output.value)) is not None and not np.isfinite(array).all():
        return None
    if not all(evidence.output(each).equals(output) for each in related):
        return None
    if all(each.expected and each.expected.equals(first.expected) for each in related):
        return None
    fact = f"{first.call.name} gave the same result for every input, though they call for others."
    advice = "Check that it is worked out from the arguments, and that each condition can fail."
    return Diagnosis("constant", fact, advice, is_symptom=True)


def whole_result(evidence: Evidence) -> Diagnosis | None:
    return _first_relation(evidence, [None], _exact)


def only_wrong_item(evidence: Evidence) -> Diagnosis | None:
    """It explains the whole result, so it goes before explanations that are further-fetched."""
    first = evidence.first_wrong
    wrong = [item for item in _items(evidence) if _ResultView(evidence, item).is_wrong(first)]
    return _first_relation(evidence, wrong, _exact) if len(wrong) == 1 else None


def any_item(evidence: Evidence) -> Diagnosis | None:
    return _first_relation(evidence, _items(evidence), _exact)


def rough_shape(evidence: Evidence) -> Diagnosis | None:
    items = _items(evidence) or [None]
    return _first_relation(evidence, items, lambda first, _: dimension_relations(first))


def _exact(first: ValuePair, may_quote: bool) -> Iterator[Relation]:
    return itertools.chain(
        type_relations(first), shape_relations(first), number_relations(first, may_quote)
    )


def _items(evidence: Evidence) -> list[int | None]:
    """The positions in the expected result, if that is a tuple."""
    first = evidence.first_wrong
    expected = first.expected.value if first and first.expected else None
    return [*range(min(len(expected), len(ORDINALS)))] if isinstance(expected, tuple) else []


def _first_relation(
    evidence: Evidence,
    items: list[int | None],
    relations: Callable[[ValuePair, bool], Iterable[Relation]],
) -> Diagnosis | None:
    """The first relation that holds on every call."""
    for item in items:
        view = _ResultView(evidence, item)
        first = next(filter(view.is_wrong, evidence.wrong_calls), None)
        if not (first and (start := view.pair(first))):
            continue
        for relation in relations(start, evidence.is_clean(first)):
            if relation.holds(start) and (diagnosis := view.confirm(relation, first)):
                return diagnosis
    return None


class _ResultView:
    """The student's results beside the expected ones: whole, or one item of each tuple."""

    def __init__(self, evidence: Evidence, item: int | None) -> None:
        self._evidence = evidence
        self._item = item
        self.subject = "your result"
        if item is not None:
            self.subject = f"the {ORDINALS[item]} item of your result"
        self.pair = functools.cache(self._pair)
        self.is_wrong = functools.cache(self._is_wrong)

    def confirm(self, relation: Relation, first: RecordedCall) -> Diagnosis | None:
        related, caveats = self._evidence.like(first), relation.caveats
        if not self._fits(relation, related):
            return None
        if sum(map(self.is_wrong, related)) < 2 + (Caveat.FITTED in caveats):
            related = related + self._evidence.like(first, spare=1)
        wrong = [pair for each in related if self.is_wrong(each) and (pair := self.pair(each))]
        # In a handout, one example may be all that there is.
        if len(wrong) < 2 and (self._evidence.reference or Caveat.FITTED in caveats):
            return None
        is_varied = any(count(pair.expected) > 2 and is_telling(pair.actual) for pair in wrong)
        if (Caveat.NEEDS_VARIETY in caveats and not is_varied) or not self._fits(relation, related):
            return None
        is_partial = Caveat.OCCASIONAL in caveats and len(wrong) < len(related)
        opening = "in this example, " if len(wrong) < 2 else "for some inputs, " * is_partial
        fact = f"{(opening + self.subject).capitalize()} {relation.fact}."
        key = relation.key if self._item is None else f"{relation.key} in item {self._item}"
        return Diagnosis(key, fact, relation.advice, is_symptom=bool(caveats))

    def _fits(self, relation: Relation, calls: list[RecordedCall]) -> bool:
        bound = filter(self.is_wrong, calls) if Caveat.OCCASIONAL in relation.caveats else calls
        return all(map(relation.holds, filter(None, map(self.pair, bound))))

    def _pair(self, recorded: RecordedCall) -> ValuePair | None:
        output, expected, item = self._evidence.output(recorded), recorded.expected, self._item
        if not (expected and expected.has_value and output.has_value):
            return None
        values = output.value, expected.value
        if item is not None:
            if not all(map(is_sequence, values)) or not item < len(values[0]) == len(values[1]):
                return None
            values = values[0][item], values[1][item]
        return ValuePair(*values, _sizes(self._evidence.parameters(recorded)))

    def _is_wrong(self, recorded: RecordedCall | None) -> bool:
        pair = self.pair(recorded) if recorded and self._evidence.is_wrong(recorded) else None
        return pair is not None and not same(pair.actual, pair.expected)


def _sizes(parameters: dict[str, Any]) -> dict[str, float]:
    lengths: dict[str, float] = {}
    scalars: dict[str, float] = {}
    for name, value in parameters.items():
        if isinstance(value, np.ndarray) and value.ndim > 1:
            lengths |= {f"{name}.shape[{axis}]": side for axis, side in enumerate(value.shape)}
        elif is_sequence(value):
            lengths[f"len({name})"] = len(value)
        elif is_whole(value) or isinstance(value, float):
            scalars[name] = value
    return dict(itertools.islice((lengths | scalars).items(), _MOST_SIZES))
