"""Runs a command as a container's seccomp profile would that does not know Landlock."""

import errno
import os
import sys

import pyseccomp

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in "create_ruleset", "add_rule", "restrict_self":
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), f"landlock_{call}")
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
