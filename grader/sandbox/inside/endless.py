"""Ends a `while` loop that can never end, without waiting for its time limit.

The worker names only loops that go by nothing but their function's variables. One that comes back
to its first line with the same values will do so for ever. A slow loop never does, and is left
alone: it is looked at for a moment, and ever more rarely.
"""

import hashlib
import pickle
import signal
import sys
import time
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import numpy as np

_TICK_SECONDS = 0.01
_LOOK_SECONDS = 0.002
_MOST_BYTES = 2**20
# To add to one of these runs no code of the student's.
_TALLIES = frozenset({int, float, str, list, tuple, np.int64, np.float64, np.ndarray})

# The fields of `grader.source.programs.loops.Loop`.
Loop = tuple[str, int, int, list[str], list[str]]


def watch_loops(loops: Sequence[Loop], stop: Callable[[int], None]) -> None:
    """`stop` takes the position of an endless one in `loops`, and does not return."""
    ticks = 0

    def tick(_signal: int, frame: FrameType | None) -> None:
        nonlocal ticks
        if tracer := sys.gettrace():
            if type(tracer) is not _Look:
                # Lines are being counted, and these must not be among them.
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            return
        looping = []
        while frame:
            if any(_is_in(frame, loop) for loop in loops):
                looping.append(frame)
            frame = frame.f_back
        ticks += bool(looping)
        if looping and ticks.bit_count() == 1:
            look = _Look(loops, stop)
            for frame in looping:
                frame.f_trace = look
                # `while True: pass` is one instruction, which never starts a line again.
                frame.f_trace_opcodes = any(_is_in(frame, one) and _is_bare(one) for one in loops)
            sys.settrace(look)

    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, tick)
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS if loops else 0, _TICK_SECONDS)


class _Look:
    """A trace function that follows its frames line by line, for a moment."""

    def __init__(self, loops: Sequence[Loop], stop: Callable[[int], None]) -> None:
        self._loops, self._stop = loops, stop
        self._end = time.thread_time() + _LOOK_SECONDS
        # For each frame and loop, the states since the frame last entered the loop.
        self._seen: dict[tuple[int, int], set[bytes]] = {}

    def __call__(self, frame: FrameType, event: str, _argument: Any) -> None:
        if sys.gettrace() is not self:
            return
        for number, loop in enumerate(self._loops):
            if event != ("opcode" if _is_bare(loop) and frame.f_trace_opcodes else "line"):
                continue
            states = self._seen.setdefault((id(frame), number), set())
            if not _is_in(frame, loop):
                states.clear()
            elif frame.f_lineno == loop[1] and (state := _state(frame, loop)):
                if state in states:
                    self._stop(number)
                states.add(state)
        if time.thread_time() > self._end:
            sys.settrace(None)


def _is_in(frame: FrameType, loop: Loop) -> bool:
    return frame.f_code.co_filename == loop[0] and loop[1] <= (frame.f_lineno or 0) <= loop[2]


def _is_bare(loop: Loop) -> bool:
    return loop[1] == loop[2] and not (loop[3] or loop[4])


def _state(frame: FrameType, loop: Loop) -> bytes | None:
    """None if some of it cannot be seen, as with a test's function, or if there is too much."""
    values, digest = frame.f_locals, _Digest()
    if not _TALLIES.issuperset(type(values.get(name)) for name in loop[4]):
        return None
    steering = {name: values[name] for name in loop[3] if name in values}
    try:
        pickle.dump((frame.f_lasti, steering), digest, pickle.HIGHEST_PROTOCOL)
    except Exception:
        return None
    return digest.hash.digest()


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self._bytes = 0

    def write(self, data: Any) -> None:
        self._bytes += memoryview(data).nbytes
        if self._bytes > _MOST_BYTES:
            raise OverflowError
        self.hash.update(data)
