"""Diagnoses of code that raises, is stopped, or is not there to be called."""

import difflib
import re

from grader.feedback.diagnoses.exception_advice import ADVICE
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.evidence.session import FailedRun
from grader.feedback.evidence.student_code import exception_name, exception_text, own_frames
from grader.feedback.evidence.values import digest
from grader.feedback.examples.messages import guarded_message
from grader.feedback.flags import is_refusal, missing_library
from grader.feedback.judged import (
    NO_NAME,
    InvalidSyntax,
    Misplaced,
    NeedsBlank,
    NoAnswer,
    StudentError,
)
from grader.libraries import how_to_install
from grader.result import Outcome
from grader.sandbox import Cause, Raised, Stopped

_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
} | {name: f"import {name}" for name in ("numpy", "math", "itertools", "random", "scipy", "copy")}
_ERROR_NAME = re.compile("[A-Za-z]{1,20}Error")
_STOPS = {
    Cause.CPU: "Most often a loop never ends: check that its condition can become false, and "
    "that the loop changes what the condition tests.",
    Cause.IDLE: "Take out any `sleep` and anything that waits for input.",
    Cause.MEMORY: "Look for a list that grows without end, or for a far too large array.",
    Cause.ENDED: "Do not call `exit`: return a result, or raise an exception.",
}


def no_answer(evidence: Evidence) -> Diagnosis | None:
    """Work that is there but cannot run. A plain blank needs no diagnosis."""
    for verdict in evidence.verdicts:
        text = guarded_message(verdict.error)
        match verdict.error:
            case Misplaced():
                return Diagnosis("misplaced", text)
            case InvalidSyntax():
                text = f"{text.rstrip('.')}."
                return Diagnosis("syntax error", text, "Python cannot run this code.")
            case NeedsBlank():
                return Diagnosis("needs a blank", text)
            case NoAnswer(outcome=outcome) if outcome is not Outcome.NOT_ATTEMPTED:
                return Diagnosis(f"top level {outcome}", text)
    return None


def stopped(evidence: Evidence) -> Diagnosis | None:
    stops = [verdict.error for verdict in evidence.verdicts if isinstance(verdict.error, Stopped)]
    if not stops:
        return None
    opening = "For some inputs your" if len(stops) < len(evidence.verdicts) else "Your"
    key, advice = f"stopped {stops[0].cause.name.lower()}", _STOPS.get(stops[0].cause, "")
    return Diagnosis(key, f"{opening} code {stops[0]}.", advice, is_symptom=True)


def _raising(evidence: Evidence) -> tuple[FailedRun, Raised] | None:
    for failure in sorted(evidence.blamed, key=lambda failure: not failure.is_clean):
        if isinstance(error := failure.verdict.error, StudentError):
            return failure, error.raised
    return None


def cannot_be_called(evidence: Evidence) -> Diagnosis | None:
    """An exception that no input could avoid: a missing library or name, or a wrong signature."""
    if not (found := _raising(evidence)):
        return None
    failure, raised = found
    frames = own_frames(evidence.program, raised)
    if library := missing_library(evidence.program, raised):
        where, advice = "available in grading", "Do without it."
        if evidence.reference is None:
            where, advice = "installed here", f"{how_to_install(library)} Grading may lack it too."
        fact = f"Your code imports {library}, which is not {where}."
        return Diagnosis(f"imports {library}", fact, advice)
    if is_refusal(raised):
        fact = "Your code tries something that grading does not allow, such as using the network, "
        return Diagnosis("refused", f"{fact}starting a program, or a file outside its own folder.")
    is_about_arguments = raised.builtin == "TypeError" and "argument" in raised.text
    if is_about_arguments and failure.recorded and not frames:
        names = ", ".join(evidence.parameters(failure.recorded))
        wanted = f"({names}), with the defaults" if evidence.reference else "those"
        fact = f"{failure.recorded.call.name} cannot be called as the task describes."
        return Diagnosis("signature", fact, f"Its parameters must be {wanted} of the handout.")
    match = NO_NAME.match(raised.text) if raised.builtin == "NameError" else None
    if match and failure.is_clean and frames and match[1] in re.findall(r"\w+", frames[-1][1]):
        return _undefined(evidence, match[1], f"{frames[-1][0].file}, line {frames[-1][0].line}")
    return None


def _undefined(evidence: Evidence, name: str, place: str) -> Diagnosis:
    program, loaded = evidence.program, evidence.session.loaded
    opening = f"`{name}`, which you use in {place}, is not defined"
    for broken in reversed(program.broken):
        if name in broken.binds:
            cause = f"{broken.label}, line {broken.line} has a syntax error: {broken.message}"
            return Diagnosis("helper broken", f"{opening}, because {cause.rstrip('.')}.")
    for statement in reversed(program.statements):
        code = f"the code that sets it, in {statement.code.co_filename}, line {statement.line},"
        if name in statement.binds and (stop := loaded.stopped.get(statement)):
            return Diagnosis("top level stopped", f"{opening}, because {code} {stop.value}.")
        if name in statement.binds and (raised := loaded.raised.get(statement)):
            fact = f"{opening}, because {code} raised {exception_text(raised)}"
            return Diagnosis("top level raised", fact)
    if name in _USUAL_IMPORTS:
        advice = f"Add `{_USUAL_IMPORTS[name]}` at the top."
        return Diagnosis(f"no import {name}", f"{opening}.", advice)
    known = {bound for statement in program.statements for bound in statement.binds}
    known.update(evidence.assignment.names, *(own.bindings for own in evidence.definitions))
    spellings = {each.casefold(): each for each in sorted(known - {name})}
    advice = "Grading runs your file afresh, so make it a parameter's name, or define it."
    for close in difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.75):
        advice = f"Do you mean `{spellings[close]}`?"
    return Diagnosis("undefined name", f"{opening}.", advice)


def any_exception(evidence: Evidence) -> Diagnosis | None:
    if not (found := _raising(evidence)):
        return None
    failure, raised = found
    name = exception_name(raised)
    advice = place = ""
    if failure.is_clean:
        text = f"{name} {raised.text[:300]}"
        advice = next((ADVICE[each] for each in ADVICE if re.match(each, text)), "")
        name = raised.name if _ERROR_NAME.fullmatch(raised.name) else name
        for frame, line in own_frames(evidence.program, raised)[-1:]:
            place = f" in {frame.file}, line {frame.line}: `{line}`"
    fact = f"Your code raises {'an exception' if name == 'Exception' else name}{place}."
    return Diagnosis(f"raises {name} {digest(advice)}", fact, advice, is_symptom=True)
