"""Tries small edits to the student's code. None of them comes from the reference's text."""

import contextlib

from grader.assignment import Reveal
from grader.feedback.evidence import Evidence, Finding
from grader.feedback.judged import NoAnswer
from grader.feedback.questions import arguments_of
from grader.feedback.repair.candidates import candidates, in_words, own_code
from grader.feedback.repair.workshop import Workshop

_MOST_EDITS = 300


def one_edit(evidence: Evidence) -> Finding | None:
    if not _is_allowed(evidence):
        return None
    codes = list(own_code(evidence.program, evidence.exercise, evidence.assignment.names))
    if not codes:
        return None
    raised = (failure.answer.raised for failure in evidence.blamed if failure.is_clean)
    raising = {(frame.file, frame.line or 0) for each in raised if each for frame in each.frames}
    with contextlib.closing(Workshop(evidence)) as workshop:
        # If the code passes as it is, so would any edit that changes nothing.
        if workshop.screens(codes[0], codes[0].tree) and workshop.confirms(codes[0], codes[0].tree):
            return None
        for code, edit in candidates(codes, raising)[:_MOST_EDITS]:
            if workshop.is_spent:
                break
            tree = code.edited(code.tree, edit.changes)
            if workshop.screens(code, tree) and workshop.confirms(code, tree):
                return Finding(f"edit: {edit.kind}", in_words(code, edit))
    return None


def _is_allowed(evidence: Evidence) -> bool:
    """Public examples alone are too few to vouch for an edit, and none may give an answer away."""
    exercise = evidence.exercise
    if evidence.reference is None or evidence.reveal is Reveal.SCORE:
        return False
    if evidence.interview.holds_secret or evidence.reruns.is_elusive:
        return False
    if any(isinstance(v.error, NoAnswer) for v in evidence.verdicts):
        return False
    if exercise not in evidence.assignment.names or not callable(
        evidence.reference.lookup(exercise)
    ):
        return False
    # A function without arguments is a question in all but name.
    return any(arguments_of(call) for verdict in evidence.verdicts for call in verdict.calls)
