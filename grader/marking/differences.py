"""The few words in which an answer differs from one that is nearly the same."""

from difflib import SequenceMatcher
from typing import NamedTuple

from grader.result import ExerciseResult

# The comparison takes quadratic time.
_MOST_WORDS = 600
_LEAST_RESEMBLANCE = 0.7
_MOST_CHANGES = 6
_CONTEXT_WORDS = 3


class Change(NamedTuple):
    before: str
    removed: str
    added: str
    after: str


def differences(earlier: ExerciseResult, later: ExerciseResult) -> list[Change]:
    """Empty unless the list is short enough to save the marker some reading."""
    old, new = _words(earlier), _words(later)
    if max(len(old), len(new)) > _MOST_WORDS:
        return []
    matcher = SequenceMatcher(None, old, new)
    changes = [
        Change(
            " ".join(new[max(start - _CONTEXT_WORDS, 0) : start]),
            " ".join(old[old_start:old_end]),
            " ".join(new[start:end]),
            " ".join(new[end : end + _CONTEXT_WORDS]),
        )
        for tag, old_start, old_end, start, end in matcher.get_opcodes()
        if tag != "equal"
    ]
    is_near = matcher.ratio() >= _LEAST_RESEMBLANCE and len(changes) <= _MOST_CHANGES
    return changes if is_near else []


def _words(exercise: ExerciseResult) -> list[str]:
    """None of code, where indentation matters too, or of an answer with pictures."""
    answer = exercise.answer
    return answer.text.split() if answer and not (answer.code or answer.pictures) else []
