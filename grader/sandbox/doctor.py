"""Examines this machine, and then tries the sandbox on it."""

import contextlib
import importlib
import marshal
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.sandbox.advice import without_landlock
from grader.sandbox.policy import MEGABYTE, Confinement, SandboxError

if TYPE_CHECKING:
    from grader.sandbox.trusted.launcher import GuestLauncher


class Requirement(NamedTuple):
    is_sound: bool
    text: str


def examine() -> list[Requirement]:
    requirements = prerequisites()
    if all(requirement.is_sound for requirement in requirements):
        try:
            requirements += _try_sandbox()
        # Whatever is wrong with this machine, saying so is the job.
        except Exception as error:
            kind = "" if isinstance(error, SandboxError) else f"{type(error).__name__}: "
            said = " ".join(str(error).split())
            requirements.append(Requirement(False, f"The sandbox does not start: {kind}{said}"))
    return requirements


def prerequisites() -> list[Requirement]:
    """What can be told without starting the sandbox."""
    system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    if sys.platform != "linux" or not hasattr(os, "fork"):
        advice = "Grade on Linux: a server, a virtual machine, or WSL 2 on Windows."
        return [Requirement(False, f"{system}. Only Linux can confine code. {advice}")]
    return [Requirement(True, system), *map(_with_ctypes, (_landlock, _seccomp))]


def _with_ctypes(examination: Callable[[], Requirement]) -> Requirement:
    try:
        return examination()
    except ImportError as error:
        fix = "Use a Python built with libffi" if "ctypes" in str(error) else "Install grader again"
        return Requirement(False, f"This Python is incomplete: {error}. {fix}.")


def _landlock() -> Requirement:
    from grader.sandbox.confining import landlock

    try:
        return Requirement(True, f"Landlock, ABI {landlock.abi_version()}")
    except OSError as error:
        return Requirement(False, f"No Landlock. {without_landlock(error.errno)}")


def _seccomp() -> Requirement:
    try:
        importlib.import_module("pyseccomp")
    except (RuntimeError, OSError, AttributeError):
        return Requirement(False, "No libseccomp. Install your system's libseccomp2 or libseccomp.")
    return Requirement(True, "libseccomp")


def _try_sandbox() -> list[Requirement]:
    from grader.sandbox.trusted.launcher import GuestLauncher

    with tempfile.NamedTemporaryFile() as outside:
        refusals = {
            "read a file outside its folder": f"open({outside.name!r})",
            "change a file outside its folder": f"import os; os.truncate({outside.name!r}, 0)",
            "open a network socket": "import socket; socket.socket()",
            "start a process": "import os; os.fork() or os._exit(0)",
        }
        launcher = GuestLauncher(Confinement.LANDLOCK, given={}, private=[Path(outside.name)])
        with contextlib.closing(launcher):
            # It lasts a few ticks, so that the limits are looked at too.
            if raised := _run(launcher, "import time, numpy.fft; time.sleep(0.05); open('x', 'w')"):
                raise SandboxError(f"harmless code raises {raised}")
            return [_refused(launcher, action, code) for action, code in refusals.items()]


def _refused(launcher: "GuestLauncher", action: str, code: str) -> Requirement:
    is_refused = _run(launcher, code).startswith("PermissionError")
    return Requirement(is_refused, f"Confined code {'cannot' if is_refused else 'can'} {action}")


def _run(launcher: "GuestLauncher", code: str) -> str:
    """What the code raised, if anything."""
    from grader.sandbox.trusted.watch import Budget, Stopped

    compiled = marshal.dumps(compile(code, "doctor", "exec"))
    process = launcher.launch({}, imports=(), memory_bytes=256 * MEGABYTE)
    try:
        with contextlib.closing(process):
            raised = process.request("execute", (compiled,), Budget(5)).raised
    except Stopped as error:
        raise SandboxError(f"harmless code {error}") from None
    return f"{raised.builtin}: {raised.text}" if raised else ""
