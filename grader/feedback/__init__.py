"""Explains a lost point, on data that is never scored."""

from grader.feedback.evidence.places import excerpts_of
from grader.feedback.explain import explain, unexplained
from grader.feedback.flags import top_level_flags

__all__ = ["excerpts_of", "explain", "top_level_flags", "unexplained"]
