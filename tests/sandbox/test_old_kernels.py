"""Landlock's first ABI, as on Ubuntu 22.04, lets some changes through. Seccomp has to stop them."""

import subprocess
import sys

import pytest

PROGRAM = """
import os, sys
import landlock.plumbing
landlock.plumbing.landlock_abi_version = lambda: 1
from grader.sandbox import Confinement, confine, syscalls
folder, scratch, layers, deed = sys.argv[1:]
victim = folder + "/victim"
if layers == "landlock":
    confine.prctl = lambda *arguments: None
confine.Cage(Confinement.LANDLOCK, [folder], syscalls.compile_filter()).enter(scratch)
try:
    exec(deed)
except PermissionError:
    os._exit(7)
os._exit(0)
"""


@pytest.mark.parametrize(
    "deed",
    [
        "os.truncate(victim, 0)",
        "os.open(victim, os.O_RDONLY | os.O_TRUNC)",
        "os.open(victim, os.O_ACCMODE | os.O_TRUNC)",
        "os.chmod(victim, 0o777)",
        "os.fchmod(os.open(victim, os.O_RDONLY), 0o777)",
        "os.utime(victim, (0, 0))",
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
