"""Reads a submission's code. It parses and compiles, and never runs any of it."""

from grader.source.candidate import Candidate
from grader.source.finding import Submission
from grader.source.model import Broken, Program, Statement, Task

__all__ = ["Broken", "Candidate", "Program", "Statement", "Submission", "Task"]
