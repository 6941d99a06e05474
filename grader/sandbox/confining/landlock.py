"""Landlock's three system calls: which paths a process and its descendants may use."""

import ctypes
import os
import struct
from collections.abc import Iterable

from grader.sandbox.confining.limits import prctl

EXECUTE = 1 << 0
READ_FILE = 1 << 2
LIST = 1 << 3
READ = READ_FILE | LIST
# Writing and truncating.
WRITE_FILE = 1 << 1 | 1 << 14
# Removing, making and moving files and folders.
ARRANGE = 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 13
MAKE_LINK = 1 << 12

# The numbers are the same on every architecture that numpy supports.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}
_MOST_RIGHTS = 16
_FILE_RIGHTS = EXECUTE | READ_FILE | WRITE_FILE

_syscall = ctypes.CDLL(None, use_errno=True)["syscall"]
_syscall.argtypes = [ctypes.c_long, *[ctypes.c_void_p] * 4]
_syscall.restype = ctypes.c_long

Grant = tuple[str, int]


def abi_version() -> int:
    """Raises OSError where there is no Landlock."""
    return _call(_CREATE_RULESET, 0, 0, _ASK_VERSION)


def known_rights() -> int:
    """All that this kernel can refuse. It rejects a rule that names anything else."""
    return (1 << _RIGHTS_BY_ABI.get(abi_version(), _MOST_RIGHTS)) - 1


def grants(paths: Iterable[str], rights: int) -> list[Grant]:
    """`rights` below each of the paths that exist, as far as they apply to its kind."""
    return [
        (path, rights if os.path.isdir(path) else rights & _FILE_RIGHTS)
        for path in paths
        if os.path.exists(path)
    ]


def restrict(granted: Iterable[Grant], known: int) -> None:
    """Refuse everything else from now on. `known` comes from `known_rights`."""
    rules = _call(_CREATE_RULESET, struct.pack("Q", known), 8)
    for path, rights in granted:
        try:
            descriptor = os.open(path, os.O_PATH)
        except FileNotFoundError:
            continue
        _call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights & known, descriptor))
        os.close(descriptor)
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _call(_RESTRICT_SELF, rules, 0)
    os.close(rules)


def _call(number: int, first: int | bytes, second: int, third: int | bytes = 0) -> int:
    result: int = _syscall(number, first, second, third, 0)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result
