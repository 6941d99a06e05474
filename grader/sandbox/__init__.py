"""Runs untrusted code in a confined process, and lets only plain data back out.

The trusted side is `launcher`, `forking`, `process`, `watch` and `scratch`. The other side is
`server`, `confine`, `guest` and `instruments`. This module stays light, since the command line
imports it.
"""

from grader.sandbox.policy import Confinement, SandboxError

__all__ = ["Confinement", "SandboxError"]
