"""The plots that authors attach to checks."""

import contextlib
import copy
from dataclasses import dataclass
from typing import Any

from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import copied, time_limit
from grader.feedback.evidence.session import FailedRun
from grader.feedback.evidence.values import count, leaves
from grader.result import Plot

_MOST_PLOTS = 2
_MOST_NUMBERS = 10**6


@dataclass(frozen=True)
class PlottedCall:
    args: tuple[Any, ...]
    returned: Any
    expected: Any


def find_plots(evidence: Evidence) -> tuple[Plot, ...]:
    """One for each plotting function, from the first failure that it can draw."""
    plots: dict[Any, Plot] = {}
    for check, failure in evidence.failures.items():
        if check.plot and check.plot not in plots and evidence.may_show(failure):
            # An author's plot need not expect every odd thing that a student returns.
            with contextlib.suppress(Exception), time_limit(check.cpu_seconds):
                plot = check.plot(_plotted(failure))
                if isinstance(plot, Plot) and plot.series:
                    plots[check.plot] = plot
    return tuple(plots.values())[:_MOST_PLOTS]


def _plotted(failure: FailedRun) -> PlottedCall:
    recorded, returned = failure.recorded, failure.output.value
    if recorded is None or count(returned) > _MOST_NUMBERS or any(map(callable, leaves(returned))):
        raise ValueError("there is nothing to draw")
    expected = recorded.expected.value if recorded.expected else None
    args = tuple(copied(argument, {}) for argument in recorded.call.args)
    return PlottedCall(args, copy.deepcopy(returned), copy.deepcopy(expected))
