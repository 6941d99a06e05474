"""A student's own check: the public tests, on their own machine."""

from grader.student.checking import check_file, check_work
from grader.student.summary import has_passed, summarize

__all__ = ["check_file", "check_work", "has_passed", "summarize"]
