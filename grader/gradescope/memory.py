"""Whether the container has run out of memory, which no limit of the assignment's allows for."""

import re
from contextlib import suppress
from pathlib import Path

# In cgroups of version 2 and of version 1.
_COUNTERS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


def processes_killed() -> int:
    """How many the kernel has ended for want of memory. 0 where it does not say."""
    for counter in _COUNTERS:
        with suppress(OSError):
            if found := re.search(rb"(?m)^oom_kill (\d+)", Path(counter).read_bytes()):
                return int(found[1])
    return 0
