"""Finds a global variable that is read in place of a parameter."""

import itertools
import marshal
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.feedback.evidence import Evidence, Finding
from grader.feedback.experiments import wrong_calls
from grader.feedback.questions import Question
from grader.feedback.student_code import globals_read
from grader.feedback.values import is_sequence
from grader.feedback.variations import is_whole

_MOST_GLOBALS = 4
_MOST_SUBSTITUTIONS = 16


def reads_global(evidence: Evidence) -> Finding | None:
    """Shown by giving the global variables the arguments' values, which makes the result right."""
    first = evidence.first_wrong
    names = globals_read(evidence.program, first.call.name)[:_MOST_GLOBALS] if first else []
    if not names or not (wrong := wrong_calls(evidence)):
        return None
    values = _globals(evidence, wrong[0], names)
    sources = _sources(evidence.parameters(wrong[0]))
    options = [
        [None, *(spelling for spelling, source in sources.items() if _is_alike(value, source))]
        for value in values.values()
    ]
    choices = sorted(itertools.product(*options), key=lambda choice: sum(map(bool, choice)))
    for choice in choices[1 : 1 + _MOST_SUBSTITUTIONS]:
        pairs = {name: source for name, source in zip(values, choice, strict=True) if source}
        if all(_is_right_with(evidence, question, pairs, values) for question in wrong):
            read = " and ".join(f"`{name}`" for name in pairs)
            meant = " and ".join(f"`{source}`" for source in pairs.values())
            text = (
                f"{wrong[0].call.name} reads the global {read} from elsewhere in your file, so it "
                f"fits only that data. Use {meant} from its own arguments instead."
            )
            return Finding(f"global for {' '.join(pairs.values())}", text)
    return None


def _sources(parameters: dict[str, Any]) -> dict[str, Any]:
    sources = dict(parameters)
    for name, value in parameters.items():
        if is_sequence(value):
            sources[f"len({name})"] = len(value)
        if isinstance(value, np.ndarray) and value.ndim == 2:
            sources[f"{name}.shape[1]"] = value.shape[1]
            sources[f"{name}.shape[1] - 1"] = value.shape[1] - 1
    return sources


def _is_alike(value: Any, other: Any) -> bool:
    if isinstance(value, np.ndarray) and isinstance(other, np.ndarray):
        return value.ndim == other.ndim
    kinds: list[Callable[[Any], bool]] = [is_sequence, is_whole, callable]
    kinds += [lambda x: isinstance(x, float), lambda x: isinstance(x, np.random.Generator)]
    return any(kind(value) and kind(other) for kind in kinds)


def _globals(evidence: Evidence, question: Question, names: list[str]) -> dict[str, Any]:
    values = {}
    with evidence.interview.start_check(question.check) as check_run:
        for name in names:
            match check_run.operate("lookup", name):
                case (value,):
                    values[name] = value
    return values


_SETTER = "set the globals"
_DEFINE_SETTER = marshal.dumps(compile(f"globals()[{_SETTER!r}] = globals().update", "", "exec"))


def _is_right_with(
    evidence: Evidence, question: Question, pairs: dict[str, str], originals: dict[str, Any]
) -> bool:
    def assign(values: dict[str, Any]) -> None:
        with evidence.interview.start_check(question.check) as check_run:
            check_run.operate("execute", _DEFINE_SETTER)
            check_run.operate("lookup", _SETTER)[0](values)

    sources = _sources(evidence.parameters(question))
    if not (question.expected and sources.keys() >= set(pairs.values())):
        return False
    assign({name: sources[source] for name, source in pairs.items()})
    answer = evidence.interview.ask(question)
    assign({name: originals[name] for name in pairs})
    return answer.equals(question.expected)
