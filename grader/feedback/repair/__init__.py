"""Finds a small edit that makes the student's own code pass. None comes from the reference."""

from grader.feedback.repair.search import one_edit

__all__ = ["one_edit"]
