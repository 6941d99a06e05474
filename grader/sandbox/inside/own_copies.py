"""A handed-out file is a link to one that all share. Code that writes to it gets a copy first."""

import contextlib
import os
from typing import Any

EVENTS = frozenset({"open", "sqlite3.connect"})


def before_writing(event: str, args: tuple[Any, ...], folder: str) -> None:
    """`event` and `args` are those of an audit hook."""
    path = args[0]
    if event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR):
        return
    # Where the link may not be replaced, the write itself is refused in a moment.
    with contextlib.suppress(OSError, TypeError, ValueError):
        if os.path.islink(path) and os.path.abspath(path).startswith(folder):
            with open(path, "rb") as shared:
                content = shared.read()
            os.unlink(path)
            with open(path, "wb") as own:
                own.write(content)
