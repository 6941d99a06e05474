"""Finds the slips in the student's own code, by editing it. No edit comes from the reference."""

from grader.feedback.repair.search import Repair, find_repair

__all__ = ["Repair", "find_repair"]
