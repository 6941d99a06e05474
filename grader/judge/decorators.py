"""The decorators with which an author describes checks, mistakes and alternatives."""

from collections.abc import Callable
from typing import Any, TypeVar

import pytest

Marked = TypeVar("Marked", bound=Callable[..., Any])


def check(
    exercise: str,
    *,
    points: float | None = None,
    cpu_seconds: float | None = None,
    memory_megabytes: int | None = None,
    plot: Callable[..., Any] | None = None,
    before: str | None = None,
) -> pytest.MarkDecorator:
    """Make a test count towards `exercise`. By default a hidden one is worth 1, a public one 0."""
    return pytest.mark.check(
        exercise=exercise,
        points=points,
        cpu_seconds=cpu_seconds,
        memory_megabytes=memory_megabytes,
        plot=plot,
        before=before,
    )


def mistake(*, of: str) -> Callable[[Marked], Marked]:
    """A wrong solution of the exercise `of`. Its docstring is the hint for those who match it."""
    return lambda function: function


def alternative(*, of: str) -> Callable[[Marked], Marked]:
    """A right solution of the exercise `of`, written in another way than the reference."""
    return lambda function: function
