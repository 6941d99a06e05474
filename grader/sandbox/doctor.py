"""Examines this machine, and then tries the sandbox on it."""

import contextlib
import importlib
import marshal
import platform
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from grader.sandbox.launcher import Launcher
from grader.sandbox.policy import MEGABYTE, Confinement, SandboxError
from grader.sandbox.watch import Budget, Stopped


class Finding(NamedTuple):
    is_sound: bool
    text: str


def examine() -> list[Finding]:
    system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    if sys.platform != "linux":
        advice = "Grade on Linux: a server, a virtual machine, or WSL 2 on Windows."
        return [Finding(False, f"{system}. Only Linux can confine code. {advice}")]
    findings = [Finding(True, system), _landlock(), _seccomp()]
    if all(finding.is_sound for finding in findings):
        findings += _trial()
    return findings


def _landlock() -> Finding:
    import landlock

    try:
        return Finding(True, f"Landlock, ABI {landlock.landlock_abi_version()}")
    except (OSError, ValueError):
        return Finding(
            False,
            "No Landlock. It needs Linux 5.13 or later with `landlock` in the `lsm=` boot option. "
            "In a container, its seccomp profile must allow the landlock_* calls.",
        )


def _seccomp() -> Finding:
    try:
        importlib.import_module("pyseccomp")
    except (RuntimeError, OSError):
        return Finding(False, "No libseccomp. Install your system's libseccomp2 or libseccomp.")
    return Finding(True, "libseccomp")


def _trial() -> list[Finding]:
    with tempfile.NamedTemporaryFile() as outside:
        refusals = {
            "read a file outside its folder": f"open({outside.name!r})",
            "change a file outside its folder": f"import os; os.chmod({outside.name!r}, 0o600)",
            "open a network socket": "import socket; socket.socket()",
            "start a process": "import os; os.fork() or os._exit(0)",
        }
        private = [Path(outside.name)]
        try:
            with contextlib.closing(
                Launcher(Confinement.LANDLOCK, given={}, private=private)
            ) as launcher:
                return [_refused(launcher, action, code) for action, code in refusals.items()]
        except (SandboxError, Stopped) as error:
            return [Finding(False, f"The sandbox does not start: {error}")]


def _refused(launcher: Launcher, action: str, code: str) -> Finding:
    compiled = marshal.dumps(compile(code, "trial", "exec"))
    with contextlib.closing(
        launcher.launch({}, imports=(), memory_bytes=256 * MEGABYTE)
    ) as process:
        raised = process.request("execute", (compiled,), Budget(5)).raised
    is_refused = raised is not None and raised.builtin == "PermissionError"
    return Finding(is_refused, f"Confined code {'cannot' if is_refused else 'can'} {action}")
