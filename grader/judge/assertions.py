"""What a check can demand besides equal values."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from grader.judge.check_run import current_run
from grader.judge.failures import ChangedArgumentError, CheckFailedError
from grader.result import Plot, Series
from grader.sandbox import Observed, numeric_defaults

_PRINTED_CHARACTERS = 10**6
# Library code takes a few more branches on larger input, which is no loop.
_SPARE_LINES = 20
_PLOTTED_POINTS = 300


def fail(message: str, *, hint: str | None = None) -> NoReturn:
    """End the check. The hint becomes the diagnosis, so give one only when it is certain."""
    raise CheckFailedError(message, hint=hint)


def credit(share: float, message: str) -> NoReturn:
    """End the check with `share` of its points, from 0 up to but not including 1."""
    if not 0 <= share < 1:
        raise ValueError(f"credit() takes a share of at least 0 and less than 1, not {share}.")
    raise CheckFailedError(message, share=share)


def _observed(
    options: dict[str, Any], function: Callable[..., Any], *args: Any, **kwargs: Any
) -> tuple[Any, Observed]:
    check_run = current_run()
    earlier = len(check_run.calls)
    check_run.options = options
    try:
        value = function(*args, **kwargs)
    finally:
        check_run.options = {}
    reply = check_run.calls[-1].reply if len(check_run.calls) > earlier else None
    if reply is None:
        raise TypeError("Pass a function of `student` or `compare`.")
    return value, reply.observed


def keeps_arguments(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Make the call, and fail if it changes one of its arguments."""
    value, observed = _observed({"changed": 1}, function, *args, **kwargs)
    for index in observed.changed:
        if 0 <= index < len(args) + len(kwargs):
            raise ChangedArgumentError(
                f"The call changed its argument number {index + 1}.",
                hint=f"Your function changes its argument number {index + 1} in place, so the "
                "caller's data changes too. Work on a copy, or write `a = a - b` for `a -= b`.",
            )
    return value


@contextlib.contextmanager
def in_place() -> Iterator[None]:
    """Within it, a change to a list, dict, set, array or table reaches the other side's."""
    check_run = current_run()
    outer, check_run.is_in_place = check_run.is_in_place, True
    try:
        yield
    finally:
        check_run.is_in_place = outer


def written_file(path: str) -> bytes:
    """What the student's code has written to that file, in its working folder."""
    try:
        content = current_run().operate("read_file", path)
    except OSError:
        content = None
    if type(content) is not np.ndarray:
        fail(f"The code should have written the file {path}.")
    return content.tobytes()


def keeps_defaults(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Make the call, and fail if a parameter's default is another number than the reference's."""
    value, observed = _observed({"defaults": 1}, function, *args, **kwargs)
    check_run = current_run()
    call = check_run.calls[-1]
    if check_run.reference is None or call.owner is not None:
        raise TypeError("keeps_defaults is for a function, in a hidden check.")
    given = numeric_defaults(check_run.reference.lookup(call.name))
    for number, (own, right) in enumerate(zip(observed.defaults, given, strict=False), 1):
        if own is not None and right is not None and not math.isclose(own, right):
            text = f"The default of your parameter number {number} should stay {right:g}."
            fail(text, hint=text)
    return value


def printed(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Make the call, and return what it printed."""
    return _observed({"printed": _PRINTED_CHARACTERS}, function, *args, **kwargs)[1].printed


def vectorized(function: Callable[..., Any], small: Sequence[Any], large: Sequence[Any]) -> None:
    """Call with both sets of arguments, and fail if the larger makes more Python lines run."""
    # The first call also pays for whatever a library sets up on first use.
    function(*small)
    few, many = (_observed({"lines": 1}, function, *args)[1].lines for args in (small, large))
    if many > few + _SPARE_LINES:
        fail(
            "More Python lines run on larger input.",
            hint="Your function loops in Python. Let numpy work on whole arrays instead.",
        )


def _spelling(answer: Any) -> str | None:
    return "".join(answer.split()).casefold() if isinstance(answer, str) else None


def one_of(answer: Any, *options: str) -> None:
    """Fail unless `answer` is one of the options, whatever its letter case and spaces."""
    if _spelling(answer) not in map(_spelling, options):
        fail(f"The answer should be one of {', '.join(map(repr, options))}, in quotes.")


def choice(answer: Any, right: str, /, **explanations: str) -> None:
    """Fail unless `answer` is `right`. Each wrong option has the explanation of its name."""
    for option, explanation in explanations.items():
        if _spelling(answer) == _spelling(option) != _spelling(right):
            fail(explanation, hint=explanation)
    if _spelling(answer) != _spelling(right):
        one_of(answer, *sorted([right, *explanations], key=str.casefold))


def curves(title: str, lines: Mapping[str, Any], *, x_label: str = "", y_label: str = "") -> Plot:
    """A plot for a report. Each line is its y values, or a pair of x values and y values."""
    series = []
    for label, values in lines.items():
        points = np.asarray(values, dtype=float)
        x, y = points if points.ndim == 2 else (np.arange(len(points)), points)
        shown = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        shown = shown[:: len(shown) // _PLOTTED_POINTS + 1]
        if len(shown):
            x, y = x[shown].astype(float).tolist(), y[shown].tolist()
            series.append(Series(label=label, x=tuple(x), y=tuple(y)))
    return Plot(title=title, x_label=x_label, y_label=y_label, series=tuple(series))
