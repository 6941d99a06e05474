"""Diagnoses of code that raises, is stopped, or is not there to be called."""

import difflib
import re
from types import CodeType

from grader.feedback.causes import CAUSES
from grader.feedback.evidence import Evidence, Failure, Finding
from grader.feedback.flags import is_misplaced, is_refusal, missing_library
from grader.feedback.messages import guarded_message
from grader.feedback.student_code import (
    exception_name,
    exception_text,
    function_code,
    nested,
    own_frames,
)
from grader.judge.failures import InvalidSyntax, NeedsBlank, NoAnswer, StudentError
from grader.result import Outcome
from grader.sandbox.watch import Cause, Stopped
from grader.sandbox.wire import Raised

_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    **{name: f"import {name}" for name in ("numpy", "math", "itertools", "random", "scipy")},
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
    for verdict in evidence.scored.verdicts:
        if not isinstance(error := verdict.error, NoAnswer):
            continue
        text = guarded_message(error)
        if is_misplaced(evidence, error):
            return Finding("misplaced", text)
        if isinstance(error, InvalidSyntax):
            return Finding("syntax error", f"{text.rstrip('.')}. Python cannot run this code.")
        if error.outcome is not Outcome.NOT_ATTEMPTED:
            return Finding(f"top level {error.outcome}", text)
        if isinstance(error, NeedsBlank):
            return Finding("needs a blank", text)
    return None


def stopped(evidence: Evidence) -> Finding | None:
    verdicts = evidence.scored.verdicts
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


def plain_exception(evidence: Evidence) -> Finding | None:
    """Causes that have nothing to do with the input."""
    if not (found := _raising(evidence)):
        return None
    failure, raised = found
    if library := missing_library(evidence, raised):
        text = f"Your code imports {library}, which is not available in grading. Do without it."
        return Finding(f"imports {library}", text)
    if is_refusal(raised):
        text = "Your code tries something that grading does not allow, such as using the network, "
        return Finding("refused", f"{text}starting a program, or a file outside its own folder.")
    frames = own_frames(evidence.program, raised)
    question = failure.question
    if raised.builtin == "TypeError" and not frames and question and "argument" in raised.text:
        names = ", ".join(evidence.parameters(question))
        wanted = f"({names}), with the defaults" if evidence.bench.reference else "those"
        text = f"{question.call.name} cannot be called as the task describes. Its parameters "
        return Finding("signature", f"{text}must be {wanted} of the handout.")
    match = re.match(r"name '(\w+)' is not defined", raised.text)
    if raised.builtin == "NameError" and match and frames and failure.is_clean:
        frame, line = frames[-1]
        if match[1] in re.findall(r"\w+", line):
            return _undefined(
                evidence, match[1], f"{frame.file}, line {frame.line}", frame.function
            )
    return None


def _undefined(evidence: Evidence, name: str, place: str, function: str) -> Finding:
    program, attempt = evidence.program, evidence.attempt
    opening = f"`{name}`, which you use in {place}, is not defined"
    for broken in reversed(program.broken):
        if name in broken.binds:
            cause = f"{broken.label}, line {broken.line} has a syntax error: {broken.message}"
            return Finding("helper broken", f"{opening}, because {cause.rstrip('.')}.")
    for statement in reversed(program.statements):
        code = f"the code that sets it, in {statement.code.co_filename}, line {statement.line},"
        if name in statement.binds and (stop := attempt.stopped.get(statement)):
            return Finding("top level stopped", f"{opening}, because {code} {stop.value}.")
        if name in statement.binds and (raised := attempt.raised.get(statement)):
            text = f"{opening}, because {code} raised {exception_text(raised)}"
            return Finding("top level raised", text)
    if name in _USUAL_IMPORTS:
        return Finding(f"no import {name}", f"{opening}. Add `{_USUAL_IMPORTS[name]}` at the top.")
    known = {bound for statement in program.statements for bound in statement.binds}
    known |= _local_names(function_code(program, function)) | evidence.bench.assignment.names
    spellings = {each.casefold(): each for each in sorted(known - {name})}
    for close in difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.75):
        return Finding("undefined name", f"{opening}. Do you mean `{spellings[close]}`?")
    text = f"{opening}. Grading runs your file afresh, so make it a parameter's name, or define it."
    return Finding("undefined name", text)


def _local_names(code: CodeType | None) -> set[str]:
    inner = nested(code) if code else ()
    return {name for each in inner for name in (*each.co_varnames, *each.co_cellvars)}


def any_exception(evidence: Evidence) -> Finding | None:
    if not (found := _raising(evidence)):
        return None
    failure, raised = found
    kind = exception_name(raised)
    name = raised.name if failure.is_clean and _ERROR_NAME.fullmatch(raised.name) else kind
    text = f"Your code raises {'an exception' if name == 'Exception' else name}"
    frames = own_frames(evidence.program, raised) if failure.is_clean else []
    for frame, line in frames[-1:]:
        text += f" in {frame.file}, line {frame.line}: `{line}`"
    for pattern, key, advice in CAUSES if failure.is_clean else ():
        if re.match(pattern, f"{kind} {raised.text[:300]}"):
            # That advice is the fix itself, so a search for an edit could add nothing.
            is_symptom = key != "list arithmetic"
            return Finding(f"raises {key}", f"{text}. {advice}", is_symptom)
    return Finding(f"raises {kind}", f"{text}.", is_symptom=True)
