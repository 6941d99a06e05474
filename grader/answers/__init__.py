"""Finds a student's answers to the exercises that are marked by hand. It runs nothing.

`sheets` reads a file as lines, `aligning` says which of them are an answer, and `finding` chooses
among a submission's files.
"""

from grader.answers.finding import FoundAnswer, answer_digest, find_answers, moved_to
from grader.answers.pictures import MAX_PICTURE_BYTES, make_picture
from grader.answers.sheets import CLOSING_TEXT

__all__ = [
    "CLOSING_TEXT",
    "MAX_PICTURE_BYTES",
    "FoundAnswer",
    "answer_digest",
    "find_answers",
    "make_picture",
    "moved_to",
]
