"""A well-known library that this machine lacks is no fault of the student's."""

import importlib.util

from grader.errors import GraderError
from grader.feedback.causes import NO_MODULE, NO_NAME
from grader.judge.scoring import Scored, Scorer
from grader.sandbox.policy import HEAVY_LIBRARIES

_WELL_KNOWN = {*HEAVY_LIBRARIES, "jax", "numba", "statsmodels", "tensorflow", "torch", "tqdm"}


def require_libraries(scorer: Scorer, exercises: list[Scored]) -> None:
    """Withhold the grade if points were lost for want of such a library."""
    verdicts = (verdict for scored in exercises for verdict in scored.verdicts)
    errors = " ".join(str(verdict.error) for verdict in verdicts if verdict.error)
    undefined = set(NO_NAME.findall(errors))
    at_load = [
        raised.text
        for statement, raised in scorer.own.raised.items()
        if statement.binds & undefined
    ]
    for name in sorted(_WELL_KNOWN.intersection(NO_MODULE.findall(" ".join([errors, *at_load])))):
        if importlib.util.find_spec(name) is None:
            raise GraderError(f"The graded code imports {name}. Install it and run again.")
