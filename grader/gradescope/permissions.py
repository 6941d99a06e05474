"""Arranges a container's file permissions, which confine student code where Landlock cannot."""

import errno
import os
import stat
import subprocess
from collections.abc import Iterable
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox import SANDBOX_GROUP

_FIND_WORLD_WRITABLE = "find / ( -path /proc -o -path /sys ) -prune -o -type d,f,p -perm -o+w"


def lock_down(private: Iterable[Path]) -> None:
    """Leave the sandbox's users nothing to write to, and none of `private` to read."""
    if os.geteuid() != 0:
        raise GraderError("Without Landlock, only root can confine student code.")
    for path in private:
        os.chmod(path, path.stat().st_mode & stat.S_IRWXU)
    # It fails on files that vanish or that not even root may read, and still lists the rest.
    found = subprocess.run([*_FIND_WORLD_WRITABLE.split(), "-print0"], capture_output=True)
    for name in found.stdout.split(b"\0")[:-1]:
        try:
            _close_to_sandbox(name)
        except OSError as error:
            if error.errno not in (errno.EROFS, errno.ENOENT):
                problem = f"Cannot close {os.fsdecode(name)} to student code: {error.strerror}."
                raise GraderError(problem) from error


def _close_to_sandbox(path: bytes) -> None:
    """A file's group gets the group's rights alone, so all other users keep what they had."""
    mode = stat.S_IMODE(os.stat(path).st_mode)
    # A sticky folder, like /tmp, holds others' files. Anything else may be a library's.
    rights = 0 if mode & stat.S_ISVTX else mode & (stat.S_IROTH | stat.S_IXOTH)
    os.chown(path, -1, SANDBOX_GROUP)
    os.chmod(path, mode & ~stat.S_IRWXG | rights << 3)
