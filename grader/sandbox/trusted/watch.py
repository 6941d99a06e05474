"""Holds a process to its limits from outside, where student code cannot interfere."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import psutil

from grader.sandbox.policy import SCRATCH_BYTES, THREADS, WRITTEN_BYTES
from grader.sandbox.trusted.scratch import Scratch

TICK_SECONDS = 0.02
# In units of the CPU limit. Only sleep counts as idle, so waiting for a core costs nothing.
_IDLE_FACTOR = 2
_WALL_FACTOR = 50
# Reading the list of mappings costs as much as ten other looks.
_LOOKS_PER_MAPPINGS = 10


class Cause(Enum):
    CPU = "ran past its time limit"
    IDLE = "slept or waited past its time limit"
    MEMORY = "used too much memory"
    DISK = "wrote too much to its folder"
    THREADS = "started too many threads"
    ENDED = "ended its process, by a crash or by exiting"
    GARBLED = "sent a reply that is not valid data"


class Stopped(BaseException):
    """The process is gone. No `except Exception` in a test may take that for an answer."""

    def __init__(self, cause: Cause, loop: tuple[str, int] | None = None) -> None:
        super().__init__(cause.value)
        self.cause = cause
        # The label and the line of a `while`, if that was seen to repeat itself for ever.
        self.loop = loop


@dataclass
class Budget:
    """The time of one check, shared by every process and callback that works on it."""

    cpu_seconds: float
    spent_seconds: float = 0.0
    idle_seconds: float = 0.0
    wall_seconds: float = 0.0
    earlier_seconds: float = 0.0

    def restart(self) -> float:
        """Give the full time again. Returns all that has been used so far."""
        self.earlier_seconds += self.spent_seconds + self.idle_seconds / _IDLE_FACTOR
        self.spent_seconds = self.idle_seconds = self.wall_seconds = 0.0
        return self.earlier_seconds

    def enforce(self) -> None:
        # CPU time, not wall time: a busy machine must not change a grade.
        if self.spent_seconds > self.cpu_seconds:
            raise Stopped(Cause.CPU)
        if (
            self.idle_seconds > _IDLE_FACTOR * self.cpu_seconds
            or self.wall_seconds > _WALL_FACTOR * self.cpu_seconds
        ):
            raise Stopped(Cause.IDLE)


class Watch:
    """Looks at a process once a tick. Most checks end sooner, and so cost no look at all."""

    def __init__(self, pid: int, scratch: Scratch, memory_bytes: int) -> None:
        self._pid = pid
        self._scratch = scratch
        self._memory_bytes = memory_bytes
        self._process: psutil.Process | None = None
        self._looks = 0
        self.start(Budget(0))

    def start(self, budget: Budget) -> None:
        self.budget = budget
        self._looked_at = time.monotonic()
        self._cpu_seconds: float | None = None

    def look(self, *, waiting: bool) -> None:
        now = time.monotonic()
        if now - self._looked_at < TICK_SECONDS * 0.9:
            return
        # Capped, since a long gap means that the grader itself was busy or suspended.
        elapsed = min(now - self._looked_at, 2 * TICK_SECONDS)
        self._looked_at = now
        try:
            self._process = process = self._process or psutil.Process(self._pid)
            with process.oneshot():
                cpu_seconds = sum(process.cpu_times()[:2])
                asleep = waiting and self._is_asleep(process, cpu_seconds)
                self._hold_to_size(process)
        except psutil.NoSuchProcess:
            raise Stopped(Cause.ENDED) from None
        if self._cpu_seconds is not None:
            spent = cpu_seconds - self._cpu_seconds
            self.budget.spent_seconds += spent
            self.budget.idle_seconds += max(0, elapsed - spent) if asleep else 0
        self.budget.wall_seconds += elapsed
        self._cpu_seconds = cpu_seconds
        self.budget.enforce()

    def total_cpu_seconds(self) -> float:
        try:
            return float(sum(psutil.Process(self._pid).cpu_times()[:2]))
        except psutil.NoSuchProcess:
            raise Stopped(Cause.ENDED) from None

    def _is_asleep(self, process: psutil.Process, cpu_seconds: float) -> bool:
        if sys.platform == "linux":
            # Not while it waits for a core or for the disk, which a busy machine makes it do.
            return process.status() == psutil.STATUS_SLEEPING
        # Other systems report a sleeping process as running.
        return cpu_seconds == self._cpu_seconds

    def _hold_to_size(self, process: psutil.Process) -> None:
        if process.num_threads() > THREADS:
            raise Stopped(Cause.THREADS)
        if self._scratch.is_overfull():
            raise Stopped(Cause.DISK)
        if sys.platform != "linux":
            # Only Linux enforces a limit on the address space.
            if process.memory_info().rss > self._memory_bytes:
                raise Stopped(Cause.MEMORY)
            return
        self._looks += 1
        if _written_bytes(self._pid) > WRITTEN_BYTES or (
            self._looks % _LOOKS_PER_MAPPINGS == 0
            and _deleted_bytes(self._pid, str(self._scratch.path)) > WRITTEN_BYTES
        ):
            raise Stopped(Cause.DISK)

    @contextlib.contextmanager
    def holding_callbacks(self) -> Iterator[None]:
        """Put this process under the same limits while it runs a test's functions on request."""
        if (
            sys.platform != "linux"
            or threading.current_thread() is not threading.main_thread()
            or signal.getitimer(signal.ITIMER_PROF)[0]
        ):
            yield
            return
        import resource

        from grader.sandbox.confining.limits import address_space_bytes

        def stop(*_: object) -> None:
            raise Stopped(Cause.CPU)

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        limit = address_space_bytes() + self._memory_bytes
        handler = signal.signal(signal.SIGPROF, stop)
        try:
            if soft == resource.RLIM_INFINITY:
                resource.setrlimit(resource.RLIMIT_AS, (limit, hard))
            signal.setitimer(signal.ITIMER_PROF, self.budget.cpu_seconds)
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
            signal.signal(signal.SIGPROF, handler)


def _lines(path: str) -> list[bytes]:
    """Some kernels are built without such a file of /proc, and some containers hide it."""
    try:
        with open(path, "rb") as file:
            return file.readlines()
    except OSError:
        return []


def _written_bytes(pid: int) -> int:
    # Not by psutil, which fails on gVisor's spelling of the other counters.
    counts = (line.split() for line in _lines(f"/proc/{pid}/io"))
    return next((int(count[1]) for count in counts if count[:1] == [b"wchar:"]), 0)


def _deleted_bytes(pid: int, folder: str) -> int:
    """What a process holds in deleted files. Filling one through a mapping counts as no write."""
    mapped = (line for line in _lines(f"/proc/{pid}/maps") if line.endswith(b" (deleted)\n"))
    # The size of a file that is only mapped cannot be asked for.
    sizes = {int(line.split()[4]): SCRATCH_BYTES for line in mapped if os.fsencode(folder) in line}
    with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            if (file := descriptor.stat()).st_nlink == 0:
                sizes[file.st_ino] = file.st_size
    return sum(sizes.values())
