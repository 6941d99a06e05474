"""Explains a lost point, on data that is never scored."""

from grader.feedback.explain import explain, unexplained

__all__ = ["explain", "unexplained"]
