"""Ends a `while` loop that can never end, without waiting for its time limit.

A loop that comes back to its first line, with all that it can reach as it was before, will do so
for ever. A slow loop never does, and neither does one that reaches a clock, chance or a test's
function. Those are left alone: they are looked at for a moment, and ever more rarely.
"""

import _thread
import dis
import hashlib
import pickle
import re
import signal
import sys
import time
from collections import ChainMap
from collections.abc import Callable, Collection, Mapping, Sequence
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.libraries import REPEATABLE_LIBRARIES

_TICK_SECONDS = 0.01
_LOOK_SECONDS = 0.002
_MOST_BYTES = 2**20
# To add to one of these runs no code of the student's.
_TALLIES = frozenset({int, float, str, list, tuple, np.int64, np.float64, np.ndarray})
# Code with one of these names may go by what no variable shows.
_UNSEEN = re.compile(
    "open|input|id|eval|exec|globals|locals|vars|getattr|datetime64|matlib|__(?!name__|init__).*"
)

# The fields of `grader.source.programs.loops.Loop`.
Loop = tuple[str, int, int, list[str], list[str], list[bytes]]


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
    label, first_line, last_line, *_, codes = loop
    is_there = (
        frame.f_code.co_filename == label and first_line <= (frame.f_lineno or 0) <= last_line
    )
    return is_there and frame.f_code.co_code in codes


def _is_bare(loop: Loop) -> bool:
    return loop[1] == loop[2] and not (loop[3] or loop[4])


def _state(frame: FrameType, loop: Loop) -> bytes | None:
    """None if some of it cannot be seen, or if there is too much."""
    *_, steering, tallies, _ = loop
    values, digest = ChainMap(frame.f_locals, frame.f_globals), _Digest()
    # Another thread or an alarm can end any loop.
    if _thread._count() or signal.getitimer(signal.ITIMER_REAL)[0]:
        return None
    if not _TALLIES.issuperset(type(values.get(name)) for name in tallies):
        return None
    try:
        _Pickler(digest, pickle.HIGHEST_PROTOCOL).dump((frame.f_lasti, _named(steering, values)))
    except Exception:
        return None
    return digest.hash.digest()


def _named(names: Collection[str], values: Mapping[str, Any]) -> dict[str, Any]:
    found = {name: values[name] for name in names if name in values}
    has_module = ModuleType in map(type, found.values())
    if any(map(_UNSEEN.fullmatch, names)) or (has_module and "random" in names):
        raise pickle.PicklingError
    return found


class _Pickler(pickle.Pickler):
    """Follows the student's functions to what they use, and refuses what it does not know."""

    def reducer_override(self, value: Any) -> Any:
        # Before numpy copies it.
        if isinstance(value, np.ndarray) and value.nbytes > _MOST_BYTES:
            raise OverflowError
        if type(value) is np.random.Generator:
            return repr, (value.bit_generator.state,)
        if type(value) is ModuleType:
            if not _is_repeatable(value.__name__):
                raise pickle.PicklingError
            return str, (value.__name__,)
        is_code = issubclass(type(value), type | FunctionType | BuiltinFunctionType)
        if _is_repeatable((value if is_code else type(value)).__module__):
            return NotImplemented
        if type(value) is not FunctionType:
            raise pickle.PicklingError
        used = _named(_names_in(value.__code__), value.__globals__)
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        if ModuleType in map(type, cells):
            raise pickle.PicklingError
        parts = (
            id(value.__code__),
            used,
            cells,
            value.__defaults__,
            value.__kwdefaults__,
            vars(value),
        )
        # As a list's items, which may hold the function itself.
        return list, (), None, iter(parts)


def _is_repeatable(module: str) -> bool:
    return module.lstrip("_").partition(".")[0] in REPEATABLE_LIBRARIES and "random" not in module


def _names_in(code: CodeType) -> list[str]:
    if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
        raise pickle.PicklingError
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names_in(one))]


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self._bytes = 0

    def write(self, data: Any) -> None:
        self._bytes += memoryview(data).nbytes
        if self._bytes > _MOST_BYTES:
            raise OverflowError
        self.hash.update(data)
