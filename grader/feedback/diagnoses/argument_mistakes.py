"""Hypotheses that fit any assignment: the reference on other arguments, or another exercise."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from grader.feedback.diagnoses.matching import matching
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.cache import Hypothesis
from grader.feedback.evidence.calls import CallOutput, RecordedCall
from grader.feedback.evidence.values import is_real, is_telling, is_whole

Changes = dict[str, Callable[[Any], Any]]

# What may be used in place of an argument, by its spelling.
_OF_WHOLE_NUMBERS: Changes = {"{} + 1": lambda n: n + 1, "{} - 1": lambda n: n - 1, "1": np.sign}
_OF_REALS: Changes = {
    "0": lambda _: 0.0,
    "-{}": lambda x: -x,
    "1": lambda _: 1.0,
    "2 * {}": lambda x: 2 * x,
    "{} / 2": lambda x: x / 2,
    "{} ** 2": lambda x: x * x,
    "sqrt({})": lambda x: abs(x) ** 0.5,
    "1 / {}": lambda x: 1 / x,
    "1 - {}": lambda x: 1 - x,
    "abs({})": abs,
}
_OF_ARRAYS: Changes = {
    "-{}": np.negative,
    "np.zeros_like({})": np.zeros_like,
    "np.abs({})": np.abs,
    "{}.T": np.transpose,
    "{}[:1]": lambda array: array[:1],
    "{}[-1:]": lambda array: array[-1:],
}
# On yes/no results these would match by chance.
_OF_ENTRIES: Changes = {
    "{}[:-1]": lambda array: array[:-1],
    "{}[1:]": lambda array: array[1:],
    "{}[::-1]": lambda array: array[::-1],
}
_AT_A_LIMIT = Diagnosis(
    "at a limit",
    "Your function goes wrong only when two values that it compares are exactly equal.",
    "Check `<` against `<=`, and `>` against `>=`.",
    is_symptom=True,
)


def other_exercise(evidence: Evidence) -> Diagnosis | None:
    def hypotheses(first: RecordedCall) -> Iterator[Hypothesis]:
        name, assignment = first.call.name, evidence.assignment
        for other in assignment.exercises:
            if other != name and other in assignment.names:
                fact = f"Your {name} returns what {other} should."
                advice = f"Read again what {name} is to do."
                diagnosis = Diagnosis(f"answers {other}", fact, advice, is_symptom=True)
                yield _reference_with(diagnosis, lambda args: args, other)

    return _first_match(evidence, hypotheses)


def misused_argument(evidence: Evidence) -> Diagnosis | None:
    return _first_match(evidence, functools.partial(_misuses, evidence))


def _first_match(
    evidence: Evidence, hypotheses: Callable[[RecordedCall], Iterable[Hypothesis]]
) -> Diagnosis | None:
    first = evidence.first_wrong
    # An exception of the reference's, on arguments that it was not made for, explains nothing.
    if not (evidence.reference and first and first.is_function_call):
        return None
    if not evidence.output(first).has_value:
        return None
    found = matching(evidence, [each for each in hypotheses(first) if each.output(first).has_value])
    return found[0].diagnosis if found else None


def _misuses(evidence: Evidence, first: RecordedCall) -> Iterator[Hypothesis]:
    parameters = list(evidence.parameters(first).items())
    is_rich = any(is_telling(evidence.output(each).value) for each in evidence.wrong_calls)
    for index, (_, value) in enumerate(parameters):
        for factor in (1 + 1e-12, 1 - 1e-12) if isinstance(value, float) else ():
            nudge = functools.partial(_at, index, functools.partial(np.multiply, factor))
            yield _reference_with(_AT_A_LIMIT, nudge, label=f"{index} * {factor}")
    for index, (name, value) in enumerate(parameters):
        for spelling, change in _changes(value, is_rich).items():
            used = spelling.format(name)
            fact = f"Your results are those expected for `{used}` in place of `{name}`."
            advice = f"Check each place where you use `{name}`."
            diagnosis = Diagnosis(f"{used} for {name}", fact, advice, is_symptom=True)
            yield _reference_with(diagnosis, functools.partial(_at, index, change))
    for one, other in itertools.combinations(range(len(parameters)), 2):
        pair = f"`{parameters[one][0]}` and `{parameters[other][0]}`"
        fact = f"Your results are those expected with {pair} swapped."
        advice = "Check the order of your parameters, and which of the two you use where."
        diagnosis = Diagnosis(f"swaps {pair}", fact, advice, is_symptom=True)
        yield _reference_with(diagnosis, functools.partial(_swapped, one, other))


def _changes(value: Any, is_rich: bool) -> Changes:
    if isinstance(value, np.ndarray):
        return _OF_ARRAYS | _OF_ENTRIES if is_rich else _OF_ARRAYS
    if isinstance(value, bool):
        return {"not {}": lambda truth: not truth}
    return _OF_WHOLE_NUMBERS if is_whole(value) else _OF_REALS if is_real(value) else {}


def _reference_with(
    diagnosis: Diagnosis, change: Callable[[list[Any]], list[Any]], name: str = "", label: str = ""
) -> Hypothesis:
    """The reference's function `name`, or the one that is called, on changed arguments."""

    def output(recorded: RecordedCall) -> CallOutput:
        def changed(*args: Any, **kwargs: Any) -> Any:
            assert recorded.reference
            function = recorded.reference.lookup(name or recorded.call.name)
            return function(*change(list(args)), **kwargs)

        asked = recorded if name else recorded.filled
        return asked.output_of(label or diagnosis.key, lambda _: changed, is_hurried=True)

    return Hypothesis(diagnosis, output)


def _at(index: int, change: Callable[[Any], Any], args: list[Any]) -> list[Any]:
    return [*args[:index], change(args[index]), *args[index + 1 :]]


def _swapped(one: int, other: int, args: list[Any]) -> list[Any]:
    args[one], args[other] = args[other], args[one]
    return args
