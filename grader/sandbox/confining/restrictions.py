"""How a process gives up its rights before it runs student code. Linux only."""

import ctypes
import os
import resource
from collections.abc import Iterator, Sequence

from grader.sandbox.confining import landlock
from grader.sandbox.confining.limits import die_with_parent, lower, prctl
from grader.sandbox.policy import (
    OPEN_FILES,
    SANDBOX_GROUP,
    SANDBOX_USERS,
    SCRATCH_BYTES,
    Confinement,
)

_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP = 22
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_OWN_MAPPINGS = "/proc/self/maps"
_IN_SCRATCH = landlock.READ | landlock.WRITE_FILE | landlock.ARRANGE


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("filter", ctypes.c_char_p))


def load_filter(program: bytes) -> None:
    described = _Program(len(program) // 8, program)
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(described))


class Restrictions:
    """Prepared once by the server, and entered by each process that it forks."""

    def __init__(self, confinement: Confinement, readable: Sequence[str], program: bytes) -> None:
        """`program` is the seccomp filter."""
        self._confinement = confinement
        if confinement is Confinement.USER:
            # Whatever the umask was when the handed-out files were written.
            for path in (path for folder in readable for path in _tree(folder)):
                os.chmod(path, 0o755 if os.path.isdir(path) else 0o644)
        else:
            self._known = landlock.known_rights()
            self._grants = [
                *landlock.grants([*readable, _OWN_MAPPINGS], landlock.READ),
                *landlock.grants([os.devnull], landlock.READ_FILE | landlock.WRITE_FILE),
            ]
        self._program = program

    def enter(self, scratch: str) -> None:
        lower(resource.RLIMIT_FSIZE, SCRATCH_BYTES)
        lower(resource.RLIMIT_NOFILE, OPEN_FILES)
        if self._confinement is Confinement.USER:
            self._become_unprivileged(scratch)
        else:
            self._restrict_paths(scratch)
        load_filter(self._program)

    def _restrict_paths(self, scratch: str) -> None:
        # scikit-learn finds its BLAS here. It stays open, or /proc could replace the entry.
        os.open(_OWN_MAPPINGS, os.O_PATH)
        landlock.restrict([*self._grants, (scratch, _IN_SCRATCH)], self._known)

    def _become_unprivileged(self, scratch: str) -> None:
        # A folder that has such an owner already is one that two guests work in.
        if (user := os.stat(scratch).st_uid) not in SANDBOX_USERS:
            user = SANDBOX_USERS[os.getpid() % len(SANDBOX_USERS)]
            for path in _tree(scratch):
                os.chown(path, user, SANDBOX_GROUP, follow_symlinks=False)
        os.setgroups([])
        os.setresgid(SANDBOX_GROUP, SANDBOX_GROUP, SANDBOX_GROUP)
        os.setresuid(user, user, user)
        prctl(_PR_SET_DUMPABLE, 0)
        # A change of user clears this setting.
        die_with_parent()


def _tree(top: str) -> Iterator[str]:
    for folder, _, files in os.walk(top):
        yield folder
        yield from (os.path.join(folder, name) for name in files)
