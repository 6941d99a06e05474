"""Calls a test's function for student code, which must not reach our files through it."""

import functools
import os
import sys
import sysconfig
from collections.abc import Callable, Collection
from contextvars import ContextVar
from typing import Any

import numpy as np

from grader.sandbox.crossing.handle import Handle

_OUTWARD_EVENTS = ("open", "os.", "shutil.", "glob.", "subprocess.", "socket.", "sqlite3.")
# Our own callbacks only pass their arguments on to a guest, which they may have to start.
_OURS = ("grader.judge.", "grader.sandbox.trusted.")
_WRITING = os.O_WRONLY | os.O_RDWR

# The handed-out files, while a function works on arguments that could name a file.
_readable: ContextVar[Collection[str] | None] = ContextVar("readable", default=None)


def call_back(
    function: Any, args: list[Any], kwargs: dict[str, Any], given: Collection[str]
) -> Any:
    is_ours = type(function) is Handle or str(getattr(function, "__module__", "")).startswith(_OURS)
    if is_ours or all(map(_is_numeric, (*args, *kwargs.values()))):
        return function(*args, **kwargs)
    _install_hook()
    return with_readable(given, function, *args, **kwargs)


def with_readable(
    files: Collection[str] | None, function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """Make the call with only those files within reach, or with all for None."""
    if _readable.get() is files:
        return function(*args, **kwargs)
    token = _readable.set(files)
    try:
        return function(*args, **kwargs)
    finally:
        _readable.reset(token)


def _is_numeric(value: Any) -> bool:
    """A whole number is left out, since it can name an open file."""
    if isinstance(value, list | tuple):
        return all(map(_is_numeric, value))
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype == float)


@functools.cache
def _install_hook() -> None:
    """Only once it is needed: a hook slows the whole process a little, and cannot be removed."""
    libraries = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platlib"))

    def hook(event: str, details: tuple[Any, ...]) -> None:
        given = _readable.get()
        if given is None or not event.startswith(_OUTWARD_EVENTS):
            return
        if sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
            return
        if event == "open" and not isinstance(details[0], int) and not details[2] & _WRITING:
            path = os.path.abspath(os.fsdecode(details[0]))
            if path.startswith(libraries) or path in map(os.path.abspath, given):
                return
        raise PermissionError("the given function can read only the files of the handout")

    sys.addaudithook(hook)
