"""Diagnoses of code that raises, is stopped, or is not there to be called."""

import difflib
import re
from types import CodeType

from grader.feedback.causes import EVIDENT_CAUSES, LIKELY_CAUSES, Causes
from grader.feedback.evidence import Evidence, Finding
from grader.feedback.flags import is_refusal, missing_library
from grader.feedback.judged import (
    NO_NAME,
    InvalidSyntax,
    Misplaced,
    NeedsBlank,
    NoAnswer,
    StudentError,
)
from grader.feedback.messages import guarded_message
from grader.feedback.reruns import Failure
from grader.feedback.student_code import (
    exception_name,
    exception_text,
    function_code,
    own_frames,
)
from grader.libraries import how_to_install
from grader.result import Outcome
from grader.sandbox import Cause, Raised, Stopped
from grader.source.facts import nested

_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    **{
        name: f"import {name}" for name in ("numpy", "math", "itertools", "random", "scipy", "copy")
    },
}
_ERROR_NAME = re.compile("[A-Za-z]{1,20}Error")

_STOPS = {
    Cause.CPU: "Most often a loop never ends: check that its condition can become false, and "
    "that the loop changes what the condition tests.",
    Cause.IDLE: "Take out any `sleep` and anything that waits for input.",
    Cause.MEMORY: "Look for a list that grows without end, or for a far too large array.",
    Cause.ENDED: "Do not call `exit`: return a result, or raise an exception.",
}


def no_answer(evidence: Evidence) -> Finding | None:
    """Work that is there but cannot run. A plain blank needs no diagnosis."""
    for verdict in evidence.verdicts:
        if not isinstance(error := verdict.error, NoAnswer):
            continue
        text = guarded_message(error)
        if isinstance(error, Misplaced):
            return Finding("misplaced", text)
        if isinstance(error, InvalidSyntax):
            return Finding("syntax error", f"{text.rstrip('.')}. Python cannot run this code.")
        if error.outcome is not Outcome.NOT_ATTEMPTED:
            return Finding(f"top level {error.outcome}", text)
        if isinstance(error, NeedsBlank):
            return Finding("needs a blank", text)
    return None


def stopped(evidence: Evidence) -> Finding | None:
    verdicts = evidence.verdicts
    for verdict in verdicts:
        if isinstance(error := verdict.error, Stopped):
            ends_at_times = any(not isinstance(other.error, Stopped) for other in verdicts)
            opening = "For some inputs your" if ends_at_times else "Your"
            text = f"{opening} code {error}. {_STOPS.get(error.cause, '')}"
            return Finding(f"stopped {error.cause.name.lower()}", text.strip(), is_symptom=True)
    return None


def _raising(evidence: Evidence) -> tuple[Failure, Raised] | None:
    for failure in sorted(evidence.blamed, key=lambda failure: not failure.is_clean):
        if isinstance(error := failure.verdict.error, StudentError):
            return failure, error.raised
    return None


def not_available(evidence: Evidence) -> Finding | None:
    if not (found := _raising(evidence)):
        return None
    _, raised = found
    if library := missing_library(evidence.program, raised):
        text = f"Your code imports {library}, which is not available in grading. Do without it."
        if evidence.reference is None:
            text = f"Your code imports {library}, which is not installed here."
            text += f" {how_to_install(library)} Grading may lack it too."
        return Finding(f"imports {library}", text)
    if is_refusal(raised):
        text = "Your code tries something that grading does not allow, such as using the network, "
        return Finding("refused", f"{text}starting a program, or a file outside its own folder.")
    return None


def wrong_signature(evidence: Evidence) -> Finding | None:
    if not (found := _raising(evidence)):
        return None
    failure, raised = found
    is_about_arguments = raised.builtin == "TypeError" and "argument" in raised.text
    if not (is_about_arguments and failure.question) or own_frames(evidence.program, raised):
        return None
    names = ", ".join(evidence.parameters(failure.question))
    wanted = f"({names}), with the defaults" if evidence.reference else "those"
    text = f"{failure.question.call.name} cannot be called as the task describes. Its parameters "
    return Finding("signature", f"{text}must be {wanted} of the handout.")


def undefined_name(evidence: Evidence) -> Finding | None:
    if not (found := _raising(evidence)):
        return None
    failure, raised = found
    match = NO_NAME.match(raised.text) if raised.builtin == "NameError" else None
    if not (match and failure.is_clean and (frames := own_frames(evidence.program, raised))):
        return None
    frame, line = frames[-1]
    if match[1] not in re.findall(r"\w+", line):
        return None
    return _undefined(evidence, match[1], f"{frame.file}, line {frame.line}", frame.function)


def _undefined(evidence: Evidence, name: str, place: str, function: str) -> Finding:
    program, loaded = evidence.program, evidence.interview.loaded
    opening = f"`{name}`, which you use in {place}, is not defined"
    for broken in reversed(program.broken):
        if name in broken.binds:
            cause = f"{broken.label}, line {broken.line} has a syntax error: {broken.message}"
            return Finding("helper broken", f"{opening}, because {cause.rstrip('.')}.")
    for statement in reversed(program.statements):
        code = f"the code that sets it, in {statement.code.co_filename}, line {statement.line},"
        if name in statement.binds and (stop := loaded.stopped.get(statement)):
            return Finding("top level stopped", f"{opening}, because {code} {stop.value}.")
        if name in statement.binds and (raised := loaded.raised.get(statement)):
            text = f"{opening}, because {code} raised {exception_text(raised)}"
            return Finding("top level raised", text)
    if name in _USUAL_IMPORTS:
        return Finding(f"no import {name}", f"{opening}. Add `{_USUAL_IMPORTS[name]}` at the top.")
    known = {bound for statement in program.statements for bound in statement.binds}
    known |= _local_names(function_code(program, function)) | evidence.assignment.names
    spellings = {each.casefold(): each for each in sorted(known - {name})}
    for close in difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.75):
        return Finding("undefined name", f"{opening}. Do you mean `{spellings[close]}`?")
    text = f"{opening}. Grading runs your file afresh, so make it a parameter's name, or define it."
    return Finding("undefined name", text)


def _local_names(code: CodeType | None) -> set[str]:
    inner = nested(code) if code else ()
    return {name for each in inner for name in (*each.co_varnames, *each.co_cellvars)}


def evident_exception(evidence: Evidence) -> Finding | None:
    found = _raising(evidence)
    return _explained(evidence, *found, EVIDENT_CAUSES) if found else None


def any_exception(evidence: Evidence) -> Finding | None:
    if not (found := _raising(evidence)):
        return None
    failure, raised = found
    finding = _explained(evidence, failure, raised, LIKELY_CAUSES) or Finding(
        f"raises {exception_name(raised)}", f"{_what_and_where(evidence, failure, raised)}."
    )
    return Finding(finding.key, finding.text, is_symptom=True)


def _explained(
    evidence: Evidence, failure: Failure, raised: Raised, causes: Causes
) -> Finding | None:
    for pattern, key, advice in causes if failure.is_clean else ():
        if re.match(pattern, f"{exception_name(raised)} {raised.text[:300]}"):
            text = f"{_what_and_where(evidence, failure, raised)}. {advice}"
            return Finding(f"raises {key}", text)
    return None


def _what_and_where(evidence: Evidence, failure: Failure, raised: Raised) -> str:
    is_named = failure.is_clean and _ERROR_NAME.fullmatch(raised.name)
    name = raised.name if is_named else exception_name(raised)
    text = f"Your code raises {'an exception' if name == 'Exception' else name}"
    frames = own_frames(evidence.program, raised) if failure.is_clean else []
    for frame, line in frames[-1:]:
        text += f" in {frame.file}, line {frame.line}: `{line}`"
    return text
