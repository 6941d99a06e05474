"""How a process gives up its rights before it runs student code. Linux only."""

import ctypes
import os
import resource
from collections.abc import Sequence

from landlock import FSAccess, Ruleset

from grader.sandbox import syscalls
from grader.sandbox.limits import die_with_parent, lower, prctl
from grader.sandbox.policy import OPEN_FILES, SCRATCH_BYTES, Confinement

_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP = 22
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_OWN_MAPPINGS = "/proc/self/maps"

# Debian and systemd leave these ids unassigned, and they fit a container's 65,536.
SANDBOX_GROUP = 60600
_USERS = range(60601, 61100)


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("filter", ctypes.c_char_p))


class Cage:
    """Prepared once by the server, and entered by each process that it forks."""

    def __init__(self, confinement: Confinement, readable: Sequence[str]) -> None:
        self._confinement = confinement
        self._folders = [path for path in readable if os.path.isdir(path)]
        self._files = [path for path in readable if not os.path.isdir(path)]
        program = syscalls.compile_filter()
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
        rules = Ruleset()
        read = FSAccess.READ_FILE | FSAccess.READ_DIR
        write = FSAccess.WRITE_FILE | FSAccess.TRUNCATE
        arrange = FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REFER
        remove = FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR
        rules.allow(*self._folders, rules=read)
        rules.allow(*self._files, rules=FSAccess.READ_FILE)
        # scikit-learn finds its BLAS here. It stays open, or /proc could replace the entry.
        os.open(_OWN_MAPPINGS, os.O_PATH)
        rules.allow(_OWN_MAPPINGS, rules=FSAccess.READ_FILE)
        rules.allow(os.devnull, rules=(FSAccess.READ_FILE | write) & rules.restrict_rules)
        rules.allow(scratch, rules=(read | write | arrange | remove) & rules.restrict_rules)
        rules.apply()
        os.close(rules._fd)

    def _become_unprivileged(self, scratch: str) -> None:
        user = _USERS[os.getpid() % len(_USERS)]
        for folder, _, files in os.walk(scratch):
            for path in folder, *(os.path.join(folder, name) for name in files):
                os.chown(path, user, SANDBOX_GROUP, follow_symlinks=False)
        os.setgroups([])
        os.setresgid(SANDBOX_GROUP, SANDBOX_GROUP, SANDBOX_GROUP)
        os.setresuid(user, user, user)
        prctl(_PR_SET_DUMPABLE, 0)
        # A change of user clears this setting.
        die_with_parent()
