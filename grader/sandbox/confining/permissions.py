"""Checks that file permissions can confine an unprivileged user, where Landlock is missing."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from grader.sandbox.policy import SANDBOX_GROUP, SANDBOX_USERS, SandboxError


def require_permissions(home: Path, libraries: Iterable[str], private: Iterable[Path]) -> None:
    """Try them as that user. `home` is where the scratch folders will be."""
    if os.geteuid() != 0:
        raise SandboxError("only root can run code as another user")
    for path in private:
        # A folder that can be entered gives away the files whose names are known.
        may_enter = path in home.parents or not path.is_dir()
        if _guest_can(path, "rw" if may_enter else "rwx"):
            raise SandboxError(f"{path} is open to other users: close it with `chmod o-rwx`")
    # Otherwise a student's import would fail, and cost points.
    for path in home, Path(os.__file__).parent, *map(Path, libraries):
        if not _guest_can(path, "x"):
            raise SandboxError(f"other users cannot reach {path}, which student code needs")


def _guest_can(path: Path, any_of: str) -> bool:
    tests = [word for right in any_of for word in ("-o", f"-{right}", str(path))]
    try:
        run = subprocess.run(
            ["test", *tests[1:]],
            executable=shutil.which("test", path=os.defpath),
            user=SANDBOX_USERS[0],
            group=SANDBOX_GROUP,
            extra_groups=[],
        )
    except OSError as error:
        raise SandboxError(f"cannot become another user: {error.strerror}") from error
    return run.returncode == 0
