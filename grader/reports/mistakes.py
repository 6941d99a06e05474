"""Groups of students who made the same mistake."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import reduce

from grader.result import Example, ExerciseResult

_WORD = re.compile(r"(?:`[^`]*`|\S)+")
_GAP = "…"


@dataclass
class MistakeGroup:
    exercise: str
    # The members, by what their reports say. That is empty without a diagnosis.
    by_text: dict[str, list[str]] = field(default_factory=dict)
    size: int = 0
    points_lost: float = 0
    # A member, and their failing call.
    example: tuple[str, Example] | None = None

    def add(self, student: str, text: str, points_lost: float, example: Example | None) -> None:
        self.by_text.setdefault(text, []).append(student)
        self.size += 1
        self.points_lost += points_lost
        # Examples are large and most groups stay at one member, so only larger groups keep one.
        if self.size > 1 and example and not self.example:
            self.example = (student, example)

    @property
    def members(self) -> list[str]:
        return [student for students in self.by_text.values() for student in students]

    @property
    def heading(self) -> str:
        """The words that all members' diagnoses share. Empty if those are too few to read."""
        if len(self.by_text) == 1:
            return next(iter(self.by_text))
        worded = [_WORD.findall(text) for text in self.by_text]
        shared = reduce(_shared_words, worded)
        is_readable = 2 * sum(word != _GAP for word in shared) >= max(map(len, worded))
        return " ".join(shared) if is_readable else ""


def mistakes_in(result: ExerciseResult) -> Iterator[tuple[str, str, float, Example | None]]:
    """Each mistake's key, text, cost and failing call. Every wrong choice is a mistake apart."""
    if choices := [check for check in result.checks if check.mistake]:
        for check in choices:
            text = f"{check.name}, option `{check.mistake}`: {check.message}"
            yield f"{check.name} {check.mistake}", text, check.max_score, None
    elif key := result.mistake or result.diagnosis:
        yield key, result.diagnosis or "", result.points_lost, result.example


def _shared_words(first: list[str], second: list[str]) -> list[str]:
    shared = []
    for tag, start, end, _, _ in SequenceMatcher(None, first, second, False).get_opcodes():
        shared += first[start:end] if tag == "equal" else [_GAP]
    return [word for n, word in enumerate(shared) if word != _GAP or shared[n - 1 : n] != [_GAP]]
