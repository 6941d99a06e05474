"""Marking by hand: groups of like answers, their marks, rubrics, markers and history.

Everything here works inside the caller's transaction on the gradebook. The names below are what
the gradebook itself needs.
"""

from grader.marking.answers import drop_answers, record_answers
from grader.marking.results import with_marks

__all__ = ["drop_answers", "record_answers", "with_marks"]
