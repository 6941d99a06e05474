"""Reads an assignment's folder, and refuses an author's mistakes before anything is graded."""

from grader.assignment.course import assignment_names, find_course
from grader.assignment.dependencies import bundle, fingerprint
from grader.assignment.loading import load_assignment, load_folder
from grader.assignment.model import Assignment, Reveal, Variant

__all__ = [
    "Assignment",
    "Reveal",
    "Variant",
    "assignment_names",
    "bundle",
    "find_course",
    "fingerprint",
    "load_assignment",
    "load_folder",
]
