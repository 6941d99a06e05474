"""Diagnoses of code that raises, is stopped, or is not there to be called."""

import difflib
import re
from types import CodeType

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
from grader.judge.failures import NoAnswer, StudentError
from grader.result import Outcome
from grader.sandbox.process import Raised
from grader.sandbox.watch import Cause, Stopped

_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    **{name: f"import {name}" for name in ("numpy", "math", "itertools", "random", "scipy")},
}
_ERROR_NAME = re.compile("[A-Za-z]{1,20}Error")
_SHAPES = "Print the `.shape` of each operand."

# By the class and the text of the exception: the key, and what to tell the student.
_CAUSES = [
    (
        r"ValueError .*(non-broadcastable output|could not broadcast|not be broadcast)",
        "broadcast",
        f"Two arrays there have shapes that do not fit entry by entry. {_SHAPES} Do you mean `@` "
        "for `*`, is a transpose missing, or does a column (n, 1) meet a flat array (n,)?",
    ),
    (
        r"ValueError .*(matmul|not aligned)",
        "product shapes",
        "The shapes in a matrix product do not fit: the first factor needs as many columns as "
        f"the second has rows. {_SHAPES} Check their order and their transposes.",
    ),
    (
        r"ValueError .*(same number of dimensions|concatenation axis)",
        "stacking shapes",
        f"The arrays that you join do not fit together. {_SHAPES} They need the same number of "
        "dimensions, and the same size along every other axis.",
    ),
    (
        r"ValueError .*truth value of",
        "truth of array",
        "A condition there is a whole array, where Python needs one True or False. Reduce it "
        "with `.all()`, `.any()` or a norm, or go entry by entry with `np.where` or `np.maximum`.",
    ),
    (
        r"ValueError .*(values to unpack)|TypeError cannot unpack",
        "unpacking",
        "The number of names left of `=` differs from the number of values on its right.",
    ),
    (
        r"\w+ .*(setting an array element with a sequence|converted to Python scalars)",
        "array for scalar",
        "A whole array stands where one number is needed. Functions of `math`, and `float()`, "
        "take one number; those of numpy take arrays.",
    ),
    (
        r"TypeError Cannot cast ufunc",
        "casting",
        "An update in place, such as `-=`, cannot store floats in an array of integers. "
        "Write `a = a - b`, or start from `np.array(a, dtype=float)`.",
    ),
    (
        r"TypeError .*(for \^|bitwise_xor)",
        "caret",
        "In Python `^` is not a power. Write `**`.",
    ),
    (
        r"\w+ .*NoneType",
        "none used",
        "A value there is None. Does a function that you call lack its `return`, or do you keep "
        "the result of a method that works in place, such as `append`, `sort` or `shuffle`?",
    ),
    (r"\w+ .*'ellipsis'", "blank used", "It uses a value that is still `...`. Fill that in first."),
    (
        r"TypeError .*object is not callable",
        "not callable",
        "Parentheses there call something that is no function. Is a `*` missing, do you mean "
        "square brackets, or has a variable taken a function's name?",
    ),
    (
        r"TypeError .*(unsupported operand|not supported between|bad operand).*(function|method)",
        "not called",
        "You compute with a function itself. Call it, with parentheses and its arguments.",
    ),
    (
        r"TypeError .*(can't multiply sequence|can only concatenate|operand type.*'(list|tuple)')",
        "list arithmetic",
        "You do arithmetic with a list or a tuple. Take the item that you mean, or turn it into "
        "an array with `np.array`.",
    ),
    (
        r"TypeError .*cannot be interpreted as an integer|\w+ .*(indices must be|only integers|"
        r"arrays used as indices)",
        "not an integer",
        "An index or a count there is not an integer. Note that `/` always gives a float.",
    ),
    (
        r"TypeError .*(positional argument|keyword argument|multiple values for)",
        "inner call",
        "A call there passes other arguments than its function takes. Compare the two.",
    ),
    (
        r"IndexError .*(too many indices|invalid index to scalar)|TypeError .*not subscriptable",
        "too many indices",
        "You index a value that has fewer dimensions than you use. Print it and its `.shape`.",
    ),
    (
        r"IndexError ",
        "index",
        "An index there is out of range. Indices run from 0 to the length minus 1, and the "
        "sizes change from one input to the next.",
    ),
    (
        r"ZeroDivisionError ",
        "division by zero",
        "You divide by zero, or raise 0 to a negative power.",
    ),
    (r"OverflowError ", "overflow", "A number grows too large for a float."),
    (
        r"RecursionError ",
        "recursion",
        "A function calls itself without end. Check the case that should stop it.",
    ),
    (
        r"UnboundLocalError ",
        "unbound",
        "A variable is read before it has a value. Set it before the loop or the `if`, so that "
        "it has one on every path.",
    ),
    (
        r"AttributeError ",
        "attribute",
        "The value there has no attribute of that name. Check the spelling, and the value's type.",
    ),
    (
        r"\w+ Singular matrix",
        "singular",
        "The matrix has no inverse for this input. Use a method that does not need one.",
    ),
    (
        r"EOFError ",
        "input",
        "Nobody can answer `input()` during grading. Use the function's arguments.",
    ),
    (
        r"FileNotFoundError ",
        "file",
        "It opens a file that is not there during grading. Use the function's arguments.",
    ),
]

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
        if text.startswith("Syntax error"):
            return Finding("syntax error", f"{text.rstrip('.')}. Python cannot run this code.")
        if error.outcome is not Outcome.NOT_ATTEMPTED:
            return Finding(f"top level {error.outcome}", text)
        if text.startswith("It needs"):
            return Finding("needs a blank", text.replace("It", evidence.exercise, 1))
    return None


def stopped(evidence: Evidence) -> Finding | None:
    verdicts = evidence.scored.verdicts
    for verdict in verdicts:
        if isinstance(error := verdict.error, Stopped):
            ends_at_times = any(not isinstance(other.error, Stopped) for other in verdicts)
            opening = "For some inputs your" if ends_at_times else "Your"
            text = f"{opening} code {error}. {_STOPS.get(error.cause, '')}"
            return Finding(f"stopped {error.cause.name.lower()}", text.strip())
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
    for pattern, key, advice in _CAUSES if failure.is_clean else ():
        if re.match(pattern, f"{kind} {raised.text[:300]}"):
            return Finding(f"raises {key}", f"{text}. {advice}")
    return Finding(f"raises {kind}", f"{text}.")
