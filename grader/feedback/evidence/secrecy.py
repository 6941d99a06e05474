"""Which runs and words may hold something that counts towards the grade."""

import numpy as np

from grader.feedback.evidence.calls import RecordedCall, arguments_of, made_by
from grader.feedback.evidence.values import count
from grader.feedback.judged import Call, JudgedExercise, MismatchError, Verdict


def is_scored(recorded: RecordedCall, judged: JudgedExercise) -> bool:
    """Whether the same call counts towards the grade, as one on fixed data does."""
    call = recorded.call
    # An empty input, with at most a number or a word beside it, is no secret.
    is_edge_case = has_empty_argument(call) and count(arguments_of(call)) <= 1
    return _has_input(call) and not is_edge_case and judged.is_scored(call)


def has_empty_argument(call: Call) -> bool:
    sized = (x for x in arguments_of(call) if isinstance(x, list | tuple | dict | set | np.ndarray))
    return any(count(one) == 0 for one in sized)


def depends_on_input(calls: list[Call]) -> bool:
    """False if the run may expect the same on every seed, as it does of a variable."""
    is_constant = (
        call.owner is None and not arguments_of(call) and made_by(call) is None for call in calls
    )
    return any(map(_has_input, calls)) and not any(is_constant)


def _has_input(call: Call) -> bool:
    """The few settings that an object is made with are no data."""
    arguments = arguments_of(call)
    is_setup = made_by(call) is not None and call.name[:1].isupper()
    return count(arguments) > len(arguments) if is_setup else bool(arguments)


def is_fixed_text(verdict: Verdict) -> bool:
    """Whether the failure's words stand in the test as they are, so that they hold no value."""
    if not isinstance(verdict.error, AssertionError) or isinstance(verdict.error, MismatchError):
        return False
    texts = {str(verdict.error), getattr(verdict.error, "hint", None) or str(verdict.error)}
    code = getattr(verdict.check.function, "__code__", None)
    return code is not None and texts <= {item for item in code.co_consts if type(item) is str}
