"""A student's own check: the public tests, on their own machine."""

from grader.student.checking import check_file, check_work

__all__ = ["check_file", "check_work"]
