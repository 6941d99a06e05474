"""How a process gives up its rights before it runs student code. Linux only."""

import ctypes
import os
import resource
from collections.abc import Iterator, Sequence

from landlock import FSAccess, Ruleset
from landlock.plumbing import get_add_rule, get_prctl, get_restrict_self

from grader.sandbox.limits import die_with_parent, lower, prctl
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
_READ = FSAccess.READ_FILE | FSAccess.READ_DIR
_WRITE = FSAccess.WRITE_FILE | FSAccess.TRUNCATE
_ARRANGE = FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REFER
_REMOVE = FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("filter", ctypes.c_char_p))


class Cage:
    """Prepared once by the server, and entered by each process that it forks."""

    def __init__(self, confinement: Confinement, readable: Sequence[str], program: bytes) -> None:
        """`program` is the seccomp filter."""
        self._confinement = confinement
        folders = [path for path in readable if os.path.isdir(path)]
        if confinement is Confinement.USER:
            # Whatever the umask was when the handed-out files were written.
            for path in (path for folder in folders for path in _tree(folder)):
                os.chmod(path, 0o755 if os.path.isdir(path) else 0o644)
        else:
            self._handled = FSAccess.all()
            self._in_scratch = (_READ | _WRITE | _ARRANGE | _REMOVE) & self._handled
            self._grants = [
                (folders, _READ),
                ([*(set(readable) - set(folders)), _OWN_MAPPINGS], FSAccess.READ_FILE),
                ([os.devnull], (FSAccess.READ_FILE | _WRITE) & self._handled),
            ]
            # The library sets up each of its calls at first use, which every process would repeat.
            for prepare in get_add_rule, get_prctl, get_restrict_self:
                prepare()
        self._program = _Program(len(program) // 8, program)

    def enter(self, scratch: str) -> None:
        lower(resource.RLIMIT_FSIZE, SCRATCH_BYTES)
        lower(resource.RLIMIT_NOFILE, OPEN_FILES)
        if self._confinement is Confinement.USER:
            self._become_unprivileged(scratch)
        else:
            self._restrict_paths(scratch)
        prctl(_PR_SET_NO_NEW_PRIVS, 1)
        prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._program))

    def _restrict_paths(self, scratch: str) -> None:
        # The library takes any earlier errno for a failure of its own call.
        ctypes.set_errno(0)
        rules = Ruleset(self._handled)
        # scikit-learn finds its BLAS here. It stays open, or /proc could replace the entry.
        os.open(_OWN_MAPPINGS, os.O_PATH)
        for paths, rights in *self._grants, ([scratch], self._in_scratch):
            rules.allow(*paths, rules=rights)
        rules.apply()
        os.close(rules._fd)

    def _become_unprivileged(self, scratch: str) -> None:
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
