"""Landlock's first ABI, as on Ubuntu 22.04, lets some changes through. Seccomp has to stop them."""

import subprocess
import sys

import pytest

PROGRAM = """
import os, sys
from grader.sandbox import Confinement
from grader.sandbox.confining import restrictions
from grader.sandbox.confining import landlock
from grader.sandbox.confining import syscalls
landlock.abi_version = lambda: 1
folder, scratch, layers, deed = sys.argv[1:]
victim = folder + "/victim"
if layers == "landlock":
    restrictions.load_filter = lambda program: None
restrictions.Restrictions(Confinement.LANDLOCK, [folder], syscalls.compile_filter()).enter(scratch)
try:
    exec(deed)
except (PermissionError, AssertionError):
    os._exit(7)
os._exit(0)
"""


@pytest.mark.parametrize(
    "deed",
    [
        "os.truncate(victim, 0)",
        "os.open(victim, os.O_RDONLY | os.O_TRUNC)",
        "os.open(victim, os.O_ACCMODE | os.O_TRUNC)",
        "os.chmod(victim, 0o777); assert os.access(victim, os.X_OK)",
        "os.fchmod(os.open(victim, os.O_RDONLY), 0o777); assert os.access(victim, os.X_OK)",
        "os.utime(victim, (0, 0)); assert os.path.getmtime(victim) == 0",
        "os.kill(os.getppid(), 0)",
    ],
)
@pytest.mark.parametrize(("layers", "status"), [("landlock", 0), ("both", 7)])
def test_seccomp_closes_the_gap(tmp_path, deed, layers, status):
    for name in "readable", "scratch":
        (tmp_path / name).mkdir()
    (tmp_path / "readable" / "victim").write_text("whole")
    arguments = [tmp_path / "readable", tmp_path / "scratch", layers, deed]
    assert subprocess.run([sys.executable, "-c", PROGRAM, *arguments]).returncode == status
