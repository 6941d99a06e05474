"""Tries small edits to the student's code, until the checks pass."""

import contextlib
import itertools

from grader.assignment import Reveal
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import arguments_of
from grader.feedback.judged import NoAnswer
from grader.feedback.repair.candidates import candidates, in_words
from grader.feedback.repair.edit import edited
from grader.feedback.repair.tester import EditTester

_MOST_EDITS = 300
_MOST_NODES = 600


def one_edit(evidence: Evidence) -> Diagnosis | None:
    if not _is_allowed(evidence):
        return None
    sizes = itertools.accumulate(len(code.nodes) for code in evidence.definitions)
    codes = evidence.definitions[: sum(size <= _MOST_NODES for size in sizes)]
    if not codes:
        return None
    raised = (failure.output.raised for failure in evidence.blamed if failure.is_clean)
    raising = {(frame.file, frame.line or 0) for each in raised if each for frame in each.frames}
    with contextlib.closing(EditTester(evidence)) as tester:
        # If the code passes as it is, so would any edit that changes nothing.
        if tester.screens(codes[0], codes[0].tree) and tester.confirms(codes[0], codes[0].tree):
            return None
        for code, edit in candidates(codes, raising)[:_MOST_EDITS]:
            if tester.is_spent:
                break
            tree = edited(code, code.tree, edit.changes)
            if tester.screens(code, tree) and tester.confirms(code, tree):
                return Diagnosis(f"edit: {edit.kind}", in_words(code, edit))
    return None


def _is_allowed(evidence: Evidence) -> bool:
    """Public examples alone are too few to vouch for an edit, and none may give an answer away."""
    exercise = evidence.exercise
    if evidence.reference is None or evidence.reveal is Reveal.SCORE:
        return False
    if evidence.judged.holds_secret or evidence.session.is_elusive:
        return False
    if any(isinstance(v.error, NoAnswer) for v in evidence.verdicts):
        return False
    if exercise not in evidence.assignment.names or not callable(
        evidence.reference.lookup(exercise)
    ):
        return False
    # A function without arguments is a question in all but name.
    return any(arguments_of(call) for verdict in evidence.verdicts for call in verdict.calls)
