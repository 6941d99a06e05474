"""The clocks of a test that times the student's code.

They count CPU time, so that a busy machine changes no grade. They leave out the copying between
the two guests, which the test's author never had to allow for.
"""

import contextlib
import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from grader.sandbox import RemoteProgram

# The student's guest says how much of its time was copying. It is believed up to this multiple of
# what the same copying costs here. To receive large arrays, into new memory, costs far more than to
# send them.
_MOST_COPYING = 100
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")
_own_seconds = time.process_time


class CallClock:
    def __init__(self, student: RemoteProgram, student_pid: int) -> None:
        self._student = student
        # How Linux numbers the CPU clock of another process. Student code cannot set it.
        self._students_clock = (~student_pid << 3) | 2
        self._offset = -_own_seconds()
        self._is_in_request = False

    def install(self) -> None:
        """Raises OSError, and changes nothing, if the kernel has no such clock."""
        time.clock_gettime(self._students_clock)
        for name in _CLOCKS:
            read = self._starting_at(getattr(time, name)())
            vars(time).update({name: read, f"{name}_ns": partial(_nanoseconds, read)})
        if "timeit" in sys.modules:
            importlib.reload(sys.modules["timeit"])
        self._student.options["timed"] = 1
        for name in ("apply", "operate"):
            vars(self._student)[name] = partial(self._timed, getattr(self._student, name))

    def _timed(self, request: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._is_in_request:
            return request(*args, **kwargs)
        self._is_in_request, self._student.claimed_seconds = True, 0
        own, theirs = _own_seconds(), time.clock_gettime(self._students_clock)
        try:
            return request(*args, **kwargs)
        finally:
            self._is_in_request = False
            own = _own_seconds() - own
            with contextlib.suppress(OSError):
                theirs = time.clock_gettime(self._students_clock) - theirs
                least = max(theirs - _MOST_COPYING * own, 0)
                self._offset += min(max(least, self._student.claimed_seconds), theirs) - own

    def _starting_at(self, start: float) -> Callable[[], float]:
        return lambda: start + _own_seconds() + self._offset


def _nanoseconds(read: Callable[[], float]) -> int:
    return int(read() * 1e9)
