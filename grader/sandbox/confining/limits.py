"""Limits that Linux itself enforces on a process, confined or not."""

import ctypes
import os
import resource
import signal

_PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


def prctl(option: int, first: int, second: int = 0) -> None:
    if _libc.prctl(option, first, second, 0, 0):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def die_with_parent() -> None:
    prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def address_space_bytes() -> int:
    sizes = os.open("/proc/self/statm", os.O_RDONLY)
    pages = int(os.read(sizes, 100).split()[0])
    os.close(sizes)
    return pages * resource.getpagesize()


def limit_memory(memory_bytes: int) -> None:
    """Counts from the present size, so that loaded libraries take nothing from the student."""
    lower(resource.RLIMIT_AS, address_space_bytes() + memory_bytes)
    lower(resource.RLIMIT_CORE, 0)


def lower(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(kind, (limit, limit))
