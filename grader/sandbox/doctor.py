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
    from grader.sandbox.launcher import Launcher


class Finding(NamedTuple):
    is_sound: bool
    text: str


def examine() -> list[Finding]:
    findings = prerequisites()
    if all(finding.is_sound for finding in findings):
        try:
            findings += _trial()
        # Whatever is wrong with this machine, saying so is the job.
        except Exception as error:
            kind = "" if isinstance(error, SandboxError) else f"{type(error).__name__}: "
            said = " ".join(str(error).split())
            findings.append(Finding(False, f"The sandbox does not start: {kind}{said}"))
    return findings


def prerequisites() -> list[Finding]:
    """What can be told without starting the sandbox."""
    system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    if sys.platform != "linux" or not hasattr(os, "fork"):
        advice = "Grade on Linux: a server, a virtual machine, or WSL 2 on Windows."
        return [Finding(False, f"{system}. Only Linux can confine code. {advice}")]
    return [Finding(True, system), *map(_with_ctypes, (_landlock, _seccomp))]


def _with_ctypes(examination: Callable[[], Finding]) -> Finding:
    try:
        return examination()
    except ImportError as error:
        fix = "Use a Python built with libffi" if "ctypes" in str(error) else "Install grader again"
        return Finding(False, f"This Python is incomplete: {error}. {fix}.")


def _landlock() -> Finding:
    from grader.sandbox import landlock

    try:
        return Finding(True, f"Landlock, ABI {landlock.abi_version()}")
    except OSError as error:
        return Finding(False, f"No Landlock. {without_landlock(error.errno)}")


def _seccomp() -> Finding:
    try:
        importlib.import_module("pyseccomp")
    except (RuntimeError, OSError, AttributeError):
        return Finding(False, "No libseccomp. Install your system's libseccomp2 or libseccomp.")
    return Finding(True, "libseccomp")


def _trial() -> list[Finding]:
    from grader.sandbox.launcher import Launcher

    with tempfile.NamedTemporaryFile() as outside:
        refusals = {
            "read a file outside its folder": f"open({outside.name!r})",
            "change a file outside its folder": f"import os; os.truncate({outside.name!r}, 0)",
            "open a network socket": "import socket; socket.socket()",
            "start a process": "import os; os.fork() or os._exit(0)",
        }
        launcher = Launcher(Confinement.LANDLOCK, given={}, private=[Path(outside.name)])
        with contextlib.closing(launcher):
            # It lasts a few ticks, so that the limits are looked at too.
            if raised := _run(launcher, "import time, numpy.fft; time.sleep(0.05); open('x', 'w')"):
                raise SandboxError(f"harmless code raises {raised}")
            return [_refused(launcher, action, code) for action, code in refusals.items()]


def _refused(launcher: "Launcher", action: str, code: str) -> Finding:
    is_refused = _run(launcher, code).startswith("PermissionError")
    return Finding(is_refused, f"Confined code {'cannot' if is_refused else 'can'} {action}")


def _run(launcher: "Launcher", code: str) -> str:
    """What the code raised, if anything."""
    from grader.sandbox.watch import Budget, Stopped

    compiled = marshal.dumps(compile(code, "trial", "exec"))
    process = launcher.launch({}, imports=(), memory_bytes=256 * MEGABYTE)
    try:
        with contextlib.closing(process):
            raised = process.request("execute", (compiled,), Budget(5)).raised
    except Stopped as error:
        raise SandboxError(f"harmless code {error}") from None
    return f"{raised.builtin}: {raised.text}" if raised else ""
