"""Why a Linux machine has no Landlock, and what would give it one."""

import errno
import platform
import re
from pathlib import Path

_FIRST_KERNEL = (5, 13)
# The build of RHEL 9.6, which Rocky, Alma and CentOS Stream share.
_FIRST_RHEL_9_BUILD = 570
# gVisor reports this date for every kernel.
_GVISOR = "Sun Jan 10 15:06:54 PST 2016"
_CONTAINER = "its seccomp profile must allow the landlock_* calls"
_OR_VIRTUAL = "or grade in a virtual machine. A container would share this kernel."


def without_landlock(error: int | None) -> str:
    """`error` is the number with which the kernel refused to name Landlock's version."""
    release = platform.release()
    numbers = tuple(map(int, re.findall(r"\d+", release)))
    rhel = re.search(r"^[\d.]+-(\d+)\b.*\.el(\d+)(?!\w*uek|.*elrepo)", release)
    if error == errno.EOPNOTSUPP:
        return (
            "This kernel has it, but it is switched off. Add `landlock` to the list in the "
            "`lsm=` boot option, keeping those in /sys/kernel/security/lsm, and restart."
        )
    if _GVISOR in platform.version():
        return "This is gVisor, which has none. Use another container runtime, such as runc."
    if rhel and (int(rhel[2]), int(rhel[1])) < (9, _FIRST_RHEL_9_BUILD):
        step = "Run `dnf upgrade` and restart" if rhel[2] == "9" else "Use a newer system"
        return f"RHEL and its rebuilds have it from 9.6 on. {step}, {_OR_VIRTUAL}"
    if "microsoft" in release.lower() and numbers < _FIRST_KERNEL:
        return "Use WSL 2, and run `wsl --update` in Windows."
    if numbers < _FIRST_KERNEL:
        return f"It came with Linux 5.13. Install a newer kernel, {_OR_VIRTUAL}"
    if error != errno.ENOSYS:
        return f"Something refuses its calls. In a container or a service, {_CONTAINER}."
    rebuild = "kernel was built without it, and you need one with CONFIG_SECURITY_LANDLOCK."
    if _has_seccomp_profile():
        return f"In a container or a service, {_CONTAINER}. If it does, this {rebuild}"
    return f"This {rebuild}"


def _has_seccomp_profile() -> bool:
    try:
        return bool(re.search(rb"Seccomp:\s*2", Path("/proc/self/status").read_bytes()))
    except OSError:
        return True
