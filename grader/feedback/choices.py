"""Diagnoses of a result, or of an item of it, that is one of a few words or truth values."""

from typing import Any

import numpy as np

from grader.feedback.evidence import Evidence, Finding
from grader.feedback.forms import ORDINALS
from grader.feedback.literals import shown
from grader.feedback.values import is_sequence, same


def never_chooses(evidence: Evidence) -> Finding | None:
    """All that is wrong is that one of the possible answers is never given."""
    first = evidence.first_wrong
    # The expected answer is quoted, so it must be one that is never scored.
    if not (first and first.expected) or not any(
        failure.question is first and failure.is_clean for failure in evidence.blamed
    ):
        return None
    whole = first.expected.value
    for item in range(len(whole[: len(ORDINALS)])) if isinstance(whole, tuple) else [None]:
        missed = _part(whole, item)
        if not isinstance(missed, str | bool | np.bool_):
            continue
        questions = evidence.like(first) + evidence.like(first, spare=1)
        pairs = [
            (_part(evidence.answer(q).value, item), _part(q.expected.value, item))
            for q in questions
            if q.expected
        ]
        wanted = [actual for actual, expected in pairs if same(expected, missed)]
        is_otherwise_right = all(same(*pair) for pair in pairs if not same(pair[1], missed))
        is_missed = all(isinstance(x, str | bool) and not same(x, missed) for x in wanted)
        if is_missed and is_otherwise_right and 1 < len(wanted) < len(pairs):
            it = "Your result" if item is None else f"The {ORDINALS[item]} item of your result"
            text = f"{it} was never {shown(missed)}, though some inputs call for it. "
            text += "Check the condition for that case, and whether your code can reach it."
            return Finding(f"never {shown(missed)}", text, is_symptom=True)
    return None


def _part(value: Any, item: int | None) -> Any:
    if item is None:
        return value
    return value[item] if is_sequence(value) and item < len(value) else None
