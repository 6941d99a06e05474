"""Diagnoses in the author's words."""

import ast

from grader.feedback.diagnoses.matching import matching
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.values import digest
from grader.feedback.judged import ChangedArgumentError, CheckFailedError


def known_mistake(evidence: Evidence) -> Diagnosis | None:
    mistakes = evidence.cache.mistakes(evidence.exercise) if evidence.failures else []
    found = [each.diagnosis for each in matching(evidence, mistakes)]
    return found[0] if len({each.text for each in found}) == 1 and found[0].text else None


def hint_of_a_check(evidence: Evidence) -> Diagnosis | None:
    for failure in evidence.blamed:
        error, recorded = failure.verdict.error, failure.recorded
        if not (isinstance(error, CheckFailedError) and error.hint):
            continue
        if recorded and isinstance(error, ChangedArgumentError):
            # The check knows an argument only by its position.
            names = list(evidence.parameters(recorded))[: len(recorded.call.args)]
            for name in (name for at, name in enumerate(names) if at in failure.output.changed):
                return _changes_argument(evidence, name)
        name = recorded.call.name if recorded else evidence.exercise
        is_one_of_several = name != evidence.exercise and name in evidence.assignment.names
        text = f"{name}: {error.hint}" if is_one_of_several else error.hint
        return Diagnosis(f"hint {digest(text)}", text)
    return None


def _changes_argument(evidence: Evidence, name: str) -> Diagnosis:
    in_place = (
        code.line(one)
        for code in evidence.definitions
        for one in code.writers([name])
        if not (isinstance(one, ast.Assign) and isinstance(one.targets[0], ast.Name))
    )
    return Diagnosis(
        f"changes {name}",
        f"Your function changes `{name}` in place, so the caller's data changes too.",
        f"Work on a copy: an assignment to `{name}[i]`, an update such as `-=` and a method such "
        "as `sort` all write into the original, under any name.",
        line=next(in_place, None),
    )
