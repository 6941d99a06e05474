"""What a check says about its failure, as far as the student may know."""

import traceback

from grader.assignment import Reveal
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import CallOutput
from grader.feedback.evidence.literals import capped
from grader.feedback.evidence.places import exception_name, exception_text, without_path
from grader.feedback.evidence.secrecy import is_fixed_text
from grader.feedback.evidence.session import FailedRun
from grader.feedback.evidence.values import is_callback, leaves
from grader.feedback.judged import CheckFailedError, MismatchError, NoAnswer, StudentError, Verdict
from grader.sandbox import Stopped

_MESSAGE_CHARACTERS = 600


def guarded_message(error: BaseException | None) -> str:
    """A message that holds nothing of the data."""
    match error:
        case None:
            return ""
        case NoAnswer():
            return without_path(str(error))
        case Stopped():
            return f"Your code {error}."
        case StudentError():
            return "Your code raised an exception."
        case MismatchError():
            return "The result is not the expected one."
    return "The result does not have what this check asks for."


def full_message(error: BaseException, output: CallOutput) -> str:
    if isinstance(error, StudentError):
        return exception_text(error.raised)
    # A test's function that was handed back would be quoted with its name.
    if any(map(is_callback, leaves(output.value))):
        return error.brief if isinstance(error, MismatchError) else guarded_message(error)
    return capped(str(error), _MESSAGE_CHARACTERS) or guarded_message(error)


def message_for(evidence: Evidence, verdict: Verdict) -> str:
    failure = evidence.failures.get(verdict.check)
    if verdict.check.hidden and evidence.reveal is Reveal.SCORE:
        return guarded_message(verdict.error)
    # On other data, a check may fail in another way than the one that was scored.
    if failure is None or failure.verdict.outcome is not verdict.outcome:
        return str(verdict.error) if is_fixed_text(verdict) else guarded_message(verdict.error)
    error = failure.verdict.error
    assert error
    if evidence.may_show(failure):
        return full_message(error, failure.output)
    if isinstance(error, MismatchError):
        return error.brief
    if isinstance(error, StudentError):
        return f"Your code raised {exception_name(error.raised)}."
    if is_fixed_text(failure.verdict) or _may_quote_author(evidence, failure):
        return full_message(error, failure.output)
    return guarded_message(error)


def _may_quote_author(evidence: Evidence, failure: FailedRun) -> bool:
    """An author's own words about a variable or about fixed data. A library's give the values."""
    error = failure.verdict.error
    assert error
    is_about_calls = any(call.is_called for call in failure.verdict.calls)
    is_withheld = is_about_calls and evidence.reveal is not Reveal.EXAMPLES
    if evidence.judged.holds_secret or is_withheld:
        return False
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    tests = evidence.assignment.folder.parent
    file = frame.f_code.co_filename
    is_own = file.startswith(str(tests)) and "site-packages" not in file
    return isinstance(error, CheckFailedError) or is_own
