"""The lines of an answer's code, to which comments are tied."""

from collections import Counter

from grader.result import ExerciseResult


def numbered_lines(exercise: ExerciseResult) -> list[tuple[int, str]]:
    """With the numbers that the pages show. Those of two cells may repeat."""
    return [
        numbered
        for excerpt in exercise.shown_code
        for numbered in enumerate(excerpt.text.split("\n"), excerpt.first_line)
    ]


def commentable_lines(exercise: ExerciseResult) -> dict[tuple[str, int], int]:
    """From a comment's `code` and `occurrence` to the line's number in this answer."""
    seen: Counter[str] = Counter()
    lines = {}
    for number, text in numbered_lines(exercise):
        if code := text.strip():
            lines[code, seen[code]] = number
            seen[code] += 1
    return lines
