"""Diagnoses from comparing what the student's function returns with what it should."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from grader.feedback.evidence import Evidence, Finding
from grader.feedback.factors import following_factors
from grader.feedback.forms import ORDINALS, tuple_relations, type_relations
from grader.feedback.judged import MismatchError
from grader.feedback.questions import Question
from grader.feedback.relations import Relation, Sample, value_relations
from grader.feedback.shapes import loose_relations, shape_relations
from grader.feedback.values import count, is_sequence, is_telling, leaves, numbers, same
from grader.feedback.variations import is_whole

_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
_FEWEST_FOR_CONSTANT = 3
_MOST_SIZES = 8


def missing_return(evidence: Evidence) -> Finding | None:
    failures = [
        failure
        for failure in evidence.blamed
        if failure.question and failure.question.call.is_called and failure.answer.has_value
        if failure.answer.value is None
        if failure.question.expected or isinstance(failure.verdict.error, MismatchError)
    ]
    if not failures or not (question := failures[0].question):
        return None
    name, answer = question.call.name, failures[0].answer
    related = evidence.like(question)
    if any(q.expected and q.expected.has_value and q.expected.value is None for q in related):
        return None
    others = [q for q in related if evidence.is_accepted(q) or evidence.answer(q).value is not None]
    if any(map(evidence.is_wrong, others)):
        return None
    if others:
        text = f"For some inputs {name} returns None. Make every path through it end in a `return`."
        return Finding("sometimes no return", text, is_symptom=True)
    if question.expected and _shows(answer.printed, question.expected.value):
        text = f"{name} prints its result but does not return it. Write `return` for `print`."
        return Finding("prints", text)
    text = f"{name} returns None. End it with `return` and the result"
    return Finding("no return", text + (": printing is not returning." if answer.printed else "."))


def _shows(printed: str, expected: Any) -> bool:
    first = next(leaves(expected), None)
    if (array := numbers(first)) is None or not array.size:
        return isinstance(first, str | bool | np.bool_) and str(first) in printed
    found = [float(text) for text in _NUMBER.findall(printed[:2000])]
    return bool(np.isclose(found, array.flat[0], rtol=1e-3, atol=0).any())


def constant_result(evidence: Evidence) -> Finding | None:
    if not (first := evidence.first_wrong):
        return None
    related, answer = evidence.like(first), evidence.answer(first)
    if len(related) < _FEWEST_FOR_CONSTANT or not answer.has_value:
        return None
    if (array := numbers(answer.value)) is not None and not np.isfinite(array).all():
        return None
    if not all(evidence.answer(question).equals(answer) for question in related):
        return None
    if all(q.expected and first.expected and q.expected.equals(first.expected) for q in related):
        return None
    text = (
        f"{first.call.name} gave the same result for every input, though the expected results "
        "differ. Check that it is worked out from the arguments"
    )
    is_choice = answer.value is None or isinstance(answer.value, bool | str)
    text += ", and that each condition can go both ways." if is_choice else "."
    return Finding("constant", text, is_symptom=True)


def whole_result(evidence: Evidence) -> Finding | None:
    return _relate(evidence, None, _exact)


def only_wrong_item(evidence: Evidence) -> Finding | None:
    """It explains the whole result, so it goes before explanations that are further-fetched."""
    first = evidence.first_wrong
    if not (first and first.expected and (items := _items(evidence))):
        return None
    actual, expected = evidence.answer(first).value, first.expected.value
    if not is_sequence(actual) or len(actual) != len(expected):
        return None
    wrong = [index for index in items if not same(actual[index], expected[index])]
    return _relate(evidence, wrong[0], _exact) if len(wrong) == 1 else None


def one_item(evidence: Evidence) -> Finding | None:
    findings = (_relate(evidence, index, _exact) for index in _items(evidence))
    return next(filter(None, findings), None)


def rough_shape(evidence: Evidence) -> Finding | None:
    places = _items(evidence) or [None]
    findings = (_relate(evidence, index, lambda s, _: loose_relations(s)) for index in places)
    finding = next(filter(None, findings), None)
    return finding and Finding(finding.key, finding.text, is_symptom=True)


def _exact(first: Sample, may_quote: bool) -> Iterator[Relation]:
    return itertools.chain(
        tuple_relations(first),
        type_relations(first),
        shape_relations(first),
        value_relations(first, may_quote=may_quote),
        following_factors(first),
    )


def _items(evidence: Evidence) -> list[int | None]:
    first = evidence.first_wrong
    expected = first.expected.value if first and first.expected else None
    return [*range(min(len(expected), len(ORDINALS)))] if isinstance(expected, tuple) else []


def _relate(
    evidence: Evidence, item: int | None, relations: Callable[[Sample, bool], Iterable[Relation]]
) -> Finding | None:
    """The first relation that holds on every call. `item` is a position in a returned tuple."""
    if not (first := evidence.first_wrong):
        return None
    samples = _Samples(evidence, item)
    blamed = [question for question in evidence.wrong_questions if samples.is_wrong(question)]
    if not blamed or not (start := samples.of(blamed[0])):
        return None
    may_quote = any(f.question is blamed[0] and f.is_clean for f in evidence.blamed)
    candidates = (relation for relation in relations(start, may_quote) if relation.holds(start))
    return next(filter(None, (samples.confirm(relation, first) for relation in candidates)), None)


class _Samples:
    """The student's results beside the expected ones, whole or one item of each."""

    def __init__(self, evidence: Evidence, item: int | None) -> None:
        self._evidence = evidence
        self._item = item
        self.of = functools.cache(self._of)
        self.is_wrong = functools.cache(self._is_wrong)

    def confirm(self, relation: Relation, first: Question) -> Finding | None:
        related = self._evidence.like(first)
        if not self._fits(relation, related):
            return None
        if sum(map(self.is_wrong, related)) < 2 + relation.is_fitted:
            related = related + self._evidence.like(first, spare=1)
        wrong = [self.of(question) for question in related if self.is_wrong(question)]
        is_single = len(wrong) < 2
        # In a handout, one example may be all that there is.
        if is_single and (self._evidence.reference or relation.is_fitted):
            return None
        if relation.needs_variety and not any(map(_is_varied, wrong)):
            return None
        if not self._fits(relation, related):
            return None
        is_partial = relation.is_occasional and len(wrong) < len(related)
        return _finding(relation, self._item, is_single=is_single, is_partial=is_partial)

    def _fits(self, relation: Relation, questions: list[Question]) -> bool:
        bound = (each for each in questions if self.is_wrong(each) or not relation.is_occasional)
        return all(map(relation.holds, filter(None, map(self.of, bound))))

    def _of(self, question: Question) -> Sample | None:
        answer, expected, item = self._evidence.answer(question), question.expected, self._item
        if not (expected and expected.has_value and answer.has_value):
            return None
        values = answer.value, expected.value
        if item is not None:
            if not all(map(is_sequence, values)) or not item < len(values[0]) == len(values[1]):
                return None
            values = values[0][item], values[1][item]
        sizes = _sizes(self._evidence.parameters(question))
        return Sample(_packed(values[0]), _packed(values[1]), sizes)

    def _is_wrong(self, question: Question) -> bool:
        found = self.of(question) if self._evidence.is_wrong(question) else None
        return found is not None and not same(found.actual, found.expected)


def _packed(value: Any) -> Any:
    """A long list of numbers as an array, or each relation would convert it anew."""
    array = numbers(value) if isinstance(value, list) and len(value) > len(ORDINALS) else None
    return value if array is None else array


def _is_varied(sample: Sample | None) -> bool:
    return sample is not None and count(sample.expected) > 2 and is_telling(sample.actual)


def _finding(relation: Relation, item: int | None, *, is_single: bool, is_partial: bool) -> Finding:
    it = "your result" if item is None else f"the {ORDINALS[item]} item of your result"
    text = relation.text.replace("{it}", it)
    opening = "in this example, " if is_single else "for some inputs, " * is_partial
    text = opening + text[0].lower() + text[1:]
    key = relation.key if item is None else f"{relation.key} in item {item}"
    return Finding(key, text[0].upper() + text[1:], relation.is_symptom)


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
