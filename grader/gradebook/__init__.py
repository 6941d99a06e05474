"""The record of a class: what was handed in, how it scored, and what the instructor decided.

Nothing here writes a page or a table: `grader.outputs` and `grader.exports` do.
"""

from grader.gradebook.book import Gradebook, open_gradebook
from grader.gradebook.students import Student

__all__ = ["Gradebook", "Student", "open_gradebook"]
