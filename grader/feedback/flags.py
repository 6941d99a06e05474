"""What the instructor should know about a lost point. No flag quotes a value."""

import re
from collections.abc import Iterator

from grader.feedback.evidence import Evidence
from grader.judge.failures import MismatchError, StudentError
from grader.result import Flag, FlagKind, Outcome
from grader.sandbox.wire import Raised

_MISSING_MODULE = re.compile(r"No module named '(\w+)")
_REFUSAL = re.compile("Permission denied|Operation not permitted|Function not implemented")


def missing_library(evidence: Evidence, raised: Raised) -> str | None:
    match = _MISSING_MODULE.match(raised.text) if raised.builtin == "ModuleNotFoundError" else None
    imported = {name.partition(".")[0] for name in evidence.program.imports}
    return match[1] if match and match[1] in imported else None


def is_refusal(raised: Raised) -> bool:
    return raised.builtin == "PermissionError" or bool(_REFUSAL.search(raised.text))


def find_flags(evidence: Evidence) -> list[Flag]:
    return list(dict.fromkeys(_flags(evidence)))


def _flags(evidence: Evidence) -> Iterator[Flag]:
    name = evidence.exercise
    raised = [(f"The code at {s.code.co_filename}, line {s.line}", r) for s, r in evidence.at_load]
    lost = [v for v in evidence.scored.verdicts if v.check.points]
    missed = {v.check: v.error.near_miss for v in lost if isinstance(v.error, MismatchError)}
    # Beside a plainly wrong answer, a close one is no sign of too tight a tolerance.
    if missed and all(missed.values()):
        checks = ", ".join(f'"{check.name}"' for check in missed)
        yield Flag(FlagKind.NEAR_MISS, f"{name} only just misses the tolerance of {checks}.")
    for verdict in evidence.scored.verdicts:
        error = verdict.error
        if isinstance(error, StudentError):
            raised.append((name, error.raised))
        if verdict.outcome is Outcome.NOT_ATTEMPTED and is_misplaced(evidence, error):
            yield Flag(FlagKind.MISPLACED_ANSWER, str(error))
    for place, exception in raised:
        if library := missing_library(evidence, exception):
            text = f"{place} imports {library}, which is neither installed nor handed in."
            yield Flag(FlagKind.MISSING_LIBRARY, text)
        elif is_refusal(exception):
            yield Flag(FlagKind.REFUSED_OPERATION, f"{place} tried what the sandbox refuses.")


def is_misplaced(evidence: Evidence, error: BaseException | None) -> bool:
    return str(error) in evidence.program.misplaced.values()
