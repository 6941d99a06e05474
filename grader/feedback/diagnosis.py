"""Names the cause of a failure, from the most particular explanation to the most general."""

import hashlib
from collections.abc import Callable

from grader.feedback.evidence import Evidence, Finding
from grader.feedback.matching import matching
from grader.feedback.student_code import exception_name
from grader.feedback.values import outline
from grader.judge.failures import CheckFailedError


def known_mistake(evidence: Evidence) -> Finding | None:
    if not evidence.failures:
        return None
    found = matching(evidence, evidence.bank.mistakes(evidence.exercise))
    if len({suspect.hint for suspect in found}) == 1 and found[0].hint:
        return Finding(found[0].key, found[0].hint)
    return None


def authors_hint(evidence: Evidence) -> Finding | None:
    errors = (failure.verdict.error for failure in evidence.blamed)
    hints = [error.hint for error in errors if isinstance(error, CheckFailedError) and error.hint]
    hints = list(dict.fromkeys(hints))
    return Finding(f"hint {_digest(hints[0])}", hints[0]) if hints else None


_STEPS: tuple[Callable[[Evidence], Finding | None], ...] = (known_mistake, authors_hint)


def diagnose(evidence: Evidence) -> Finding | None:
    return next(filter(None, (step(evidence) for step in _STEPS)), None)


def wrong_answers_key(evidence: Evidence) -> str | None:
    """Equal for students whose checks fail on the same calls, with the same answers."""
    answers = [
        (
            check.key,
            len(failure.verdict.calls),
            exception_name(failure.answer.raised) if failure.answer.raised else "",
            outline(failure.answer.value),
        )
        for check, failure in evidence.failures.items()
    ]
    return f"answers {_digest(answers)}" if answers else None


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode("ascii")).hexdigest()[:12]
