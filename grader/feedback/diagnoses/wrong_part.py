"""Which part of a result is wrong, what that depends on, and which line makes it."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.feedback.diagnoses.results import subject
from grader.feedback.diagnosis import Diagnosis, Line
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import RecordedCall
from grader.feedback.evidence.student_code import answer_among, binders_in, heading, names_in
from grader.feedback.evidence.values import departure, is_real, is_telling, numbers, same
from grader.feedback.evidence.variations import with_argument, with_value

_NEARLY = 1e-3
_FIXED = "Look for a fixed index or size."


class _Part:
    """The result, or the first wrong item of it."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self.item = next(iter(evidence.wrong_items), None)
        self.calls = [each for each in evidence.several_wrong if evidence.pair(each, self.item)]
        self.code = code = evidence.definitions[0]
        result = code.result(self.item)
        self.variable = result.id if isinstance(result, ast.Name) else ""
        self.statements = code.feeding(name.id for name in names_in(result)) if result else []
        if result and not self.variable:
            self.statements += (one for one in code.around(result) if isinstance(one, ast.Return))

    def arrays(self, recorded: RecordedCall) -> tuple[Any, Any] | None:
        own, right = map(numbers, self._evidence.pair(recorded, self.item) or (None, None))
        return None if own is None or right is None or own.shape != right.shape else (own, right)

    def line(self, reading: str = "") -> Line:
        """The last statement that leads to it, or the last of those that reads a variable."""
        code = self.code
        reads = [one for one in self.statements if reading in code.reads(one)]
        return code.line(
            (reads or code.writers([self.variable]) or self.statements or [code.tree])[-1]
        )

    def said(self, key: str, fact: str, advice: str = "", line: Line | None = None) -> Diagnosis:
        name = subject(self.item).capitalize() + f", `{self.variable}`," * bool(self.variable)
        aside = " On the inputs that we tried, the rest is right." * (
            len(self._evidence.wrong_items) == 1
        )
        key = key and (key if self.item is None else f"{key} in item {self.item}")
        return Diagnosis(key, f"{name} {fact}.{aside}", advice, line or self.line())


def likeliest_line(evidence: Evidence) -> Line | None:
    """Where the wrong part is made, or else where the answer starts."""
    if evidence.definitions:
        return _Part(evidence).line()
    name = evidence.program.spelling.get(evidence.subject, evidence.subject)
    answer = answer_among(binders_in(evidence.program).get(name, []))
    return Line(answer.label, answer.line) if answer else None


def never_worked_out(evidence: Evidence) -> Diagnosis | None:
    """A returned variable keeps its start value."""
    if not (evidence.definitions and (part := _Part(evidence)).calls):
        return None
    values = (numbers((evidence.pair(each, part.item) or [None])[0]) for each in part.calls)
    match part.code.writers([part.variable]):
        case [ast.Assign(value=value) as start] if all(
            x is not None and not x.any() for x in values
        ):
            if heading(value).partition("(")[0].endswith(("0", "[]", "zeros", "zeros_like")):
                fact = f"still has the start value of `{heading(start)}`: no later line changes it"
                return part.said("never worked out", fact)
    return None


def narrowed_down(evidence: Evidence) -> Diagnosis | None:
    """What experiments show of a result in numbers. It holds on several calls."""
    if not (evidence.definitions and (part := _Part(evidence)).calls[1:]):
        return None
    pairs = [pair for each in part.calls if (pair := part.arrays(each))]
    is_rich = any(is_telling(right) for _, right in pairs)
    if len(pairs) < len(part.calls) or not (is_rich or pairs[0][1].ndim):
        return None
    by_entry = _by_entry(evidence, part, pairs) if is_rich else ()
    advice = f"Go through the lines that lead up to {part.line()}."
    other = part.said("", "has the right form but other values", advice)
    return next(itertools.chain(by_entry, _by_argument(part)), other)


def _by_entry(evidence: Evidence, part: _Part, pairs: list[tuple[Any, Any]]) -> Iterator[Diagnosis]:
    if all(abs(own - right).max() < _NEARLY * abs(right).max() for own, right in pairs):
        gap = abs(pairs[0][0] - pairs[0][1]).max()
        size = f"by about {gap:.1g}" if evidence.is_clean(part.calls[0]) else "only slightly"
        yield part.said("nearly", f"is off {size}", "Look for a small extra term or an early stop.")
    wrongs = [~np.isclose(own, right, 1e-7, 0) for own, right in pairs if np.ndim(right)]
    for at, word in ((0, "first"), (-1, "last")) if any(len(one) > 1 for one in wrongs) else ():
        if all(wrong.sum() == wrong[at].sum() > 0 for wrong in wrongs):
            advice = f"See how you treat the {word} entry."
            yield part.said(f"{word} entry", f"is wrong only at `[{at}]`", advice)
    is_history = isinstance((evidence.pair(part.calls[0], part.item) or [None])[-1], list)
    if is_history and len(starts := {departure(*pair) for pair in pairs}) == 1 and min(starts):
        fact = f"is right at first, and departs at `[{min(starts)}]`"
        yield part.said(f"departs at {min(starts)}", fact, "Look at what changes then, or should.")


def _by_argument(part: _Part) -> Iterator[Diagnosis]:
    calls = [each.filled for each in part.calls[:2]]
    names = part.code.parameters(None)
    arguments = [*enumerate(zip(names, calls[0].call.args, calls[1].call.args, strict=False))]
    tests = [one for one in part.code.parts if isinstance(one, ast.If | ast.While)]
    for index, (name, value, _) in arguments:
        is_table = isinstance(value, np.ndarray) and value.ndim == 2 and value.shape[1] > 1
        is_table = is_table and _fixed_index(part) is not None
        is_read = any(name in part.code.reads(one) for one in (*part.statements, *tests))
        for what in ("", "the last column of ")[is_read : 1 + is_table] if is_real(value) else ():
            moved = with_argument(calls[0], index, what, _last_moved if what else _moved)
            if (change := _change(part, calls[0], moved)) and not change[0].any():
                fact = f"stays the same when {what}`{name}` changes, but it should not"
                line = _fixed_index(part) if what else None
                yield part.said(f"ignores {what}argument {index}", fact, _FIXED * bool(what), line)
    for index, (name, *values) in reversed(arguments):
        if all(isinstance(value, float) and value for value in values):
            zeros = [with_value(each, index, 0.0) for each in calls]
            changes = [_change(part, *pair) for pair in zip(calls, zeros, strict=True)]
            pairs = [*map(part.arrays, zeros)]
            # A step of size 0 leaves the start as it is, whatever the slip.
            if pairs[0] and any(same(pairs[0][1], one) for one in calls[0].call.args):
                continue
            if all(pair and same(*pair) for pair in pairs):
                fact = f"is wrong, but right when `{name}` is 0"
                advice = f"Look at what your code does with `{name}`, and with what comes of it."
                yield part.said(f"right without argument {index}", fact, advice, part.line(name))
            elif all(change and is_telling(change[1]) and same(*change) for change in changes):
                advice = f"What `{name}` adds to it is right, so look at the other terms."
                yield part.said(f"wrong without argument {index}", "is wrong", advice)


def _moved(value: Any) -> Any:
    return value * np.cos(1 + np.arange(np.size(value))).reshape(np.shape(value)) ** 2


def _last_moved(matrix: Any) -> Any:
    return np.column_stack([matrix[:, :-1], -3 * matrix[:, -1]])


def _change(part: _Part, one: RecordedCall, other: RecordedCall) -> tuple[Any, Any] | None:
    """By how much the student's value and the expected one differ, if the latter does."""
    first, second = part.arrays(one), part.arrays(other)
    if not (first and second) or first[0].shape != second[0].shape or same(first[1], second[1]):
        return None
    changes = first[0] - second[0], first[1] - second[1]
    return changes if np.isfinite(changes).all() else None


def _fixed_index(part: _Part) -> Line | None:
    for node in (node for one in part.statements for node in part.code.parts[one]):
        is_index = isinstance(node, ast.Subscript) and "shape" not in heading(node.value)
        if is_index and any(getattr(n, "value", None) in (0, 1, 2, 3) for n in ast.walk(node)):
            return part.code.line(node)
    return None
