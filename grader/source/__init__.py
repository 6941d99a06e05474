"""Reads a submission's code. It parses and compiles, and never runs any of it."""

from grader.source.candidate import Candidate
from grader.source.finding import SubmissionCode
from grader.source.model import Broken, Program, Statement, Task

__all__ = ["Broken", "Candidate", "Program", "Statement", "SubmissionCode", "Task"]
