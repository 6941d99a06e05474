"""Finds the one small edit that makes the student's own code pass."""

from grader.feedback.repair.search import one_edit

__all__ = ["one_edit"]
