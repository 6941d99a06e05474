"""The plots that authors attach to checks."""

import contextlib
import copy
from dataclasses import dataclass
from typing import Any

from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import copied, time_limit
from grader.feedback.evidence.session import FailedRun
from grader.feedback.evidence.values import count, leaves, same
from grader.result import Plot

_MOST_NUMBERS = 10**6


@dataclass(frozen=True)
class PlottedCall:
    args: tuple[Any, ...]
    returned: Any
    expected: Any


def find_plots(evidence: Evidence) -> tuple[Plot, ...]:
    """Of the call that is shown, unless its curves are all the same."""
    failure = evidence.smallest
    if not (failure and evidence.may_show(failure)):
        return ()
    checks = [failure.verdict.check, *evidence.failures]
    for draw in dict.fromkeys(check.plot for check in checks if check.plot):
        # An author's plot need not expect every odd thing that a student returns.
        with contextlib.suppress(Exception), time_limit(failure.verdict.check.cpu_seconds):
            plot = draw(_plotted(failure))
            curves = [(series.x, series.y) for series in plot.series]
            if isinstance(plot, Plot) and curves and not (curves[1:] and same(*curves[-2:])):
                return (plot,)
    return ()


def _plotted(failure: FailedRun) -> PlottedCall:
    recorded, returned = failure.recorded, failure.output.value
    if recorded is None or count(returned) > _MOST_NUMBERS or any(map(callable, leaves(returned))):
        raise ValueError("there is nothing to draw")
    expected = recorded.expected.value if recorded.expected else None
    args = tuple(copied(argument, {}) for argument in recorded.call.args)
    return PlottedCall(args, copy.deepcopy(returned), copy.deepcopy(expected))
