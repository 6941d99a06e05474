"""The record of a class: what was handed in, how it scored, and what the instructor decided."""

from grader.gradebook.book import Gradebook, open_gradebook
from grader.gradebook.students import Student

__all__ = ["Gradebook", "Student", "open_gradebook"]
