"""The few words in which an answer differs from one that is nearly the same."""

from difflib import SequenceMatcher
from typing import NamedTuple

from grader.result import ExerciseResult

# The comparison takes quadratic time.
_MOST_WORDS = 600
_LEAST_RESEMBLANCE = 0.7
_CONTEXT_WORDS = 4


class Stretch(NamedTuple):
    """Words that both answers have, or words of the earlier that the later replaces."""

    shared: str = ""
    removed: str = ""
    added: str = ""


def differences(earlier: ExerciseResult, later: ExerciseResult) -> list[Stretch]:
    """Empty unless the answers are so near that this saves the marker some reading."""
    old, new = _words(earlier), _words(later)
    if old == new or max(len(old), len(new)) > _MOST_WORDS:
        return []
    matcher = SequenceMatcher(None, old, new)
    if matcher.ratio() < _LEAST_RESEMBLANCE:
        return []
    return [
        Stretch(shared=_ends(new[start:end]))
        if tag == "equal"
        else Stretch(removed=" ".join(old[old_start:old_end]), added=" ".join(new[start:end]))
        for tag, old_start, old_end, start, end in matcher.get_opcodes()
    ]


def _ends(words: list[str]) -> str:
    is_long = len(words) > 3 * _CONTEXT_WORDS
    return " ".join([*words[:_CONTEXT_WORDS], "…", *words[-_CONTEXT_WORDS:]] if is_long else words)


def _words(exercise: ExerciseResult) -> list[str]:
    """None of code, where indentation matters too, or of an answer with pictures."""
    answer = exercise.answer
    return answer.text.split() if answer and not (answer.code or answer.pictures) else []
