"""Grades submissions on worker processes."""

from grader.run.pool import Graders
from grader.run.work import Work
from grader.sandbox import Confinement

__all__ = ["Confinement", "Graders", "Work"]
