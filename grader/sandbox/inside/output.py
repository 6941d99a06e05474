"""What student code prints."""

import builtins
import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any


class Output(io.TextIOBase):
    """Standard output and error. It keeps the start of what one request prints."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._room = 0
        self.buffer = sys.stdout.buffer

    def install(self) -> None:
        vars(builtins).update(print=self._print, display=self._print)
        errors = Output()
        vars(sys).update(stdout=self, __stdout__=self, stderr=errors, __stderr__=errors)

    def _print(self, *values: Any, file: Any = None, **options: Any) -> None:
        # Formatting arrays that nobody will read must not use up a student's time.
        if self._room > 0 or not isinstance(file or sys.stdout, Output):
            # The real one, which the guest has kept for its own modules.
            print(*values, file=file, **options)

    @contextlib.contextmanager
    def keeping(self, characters: int) -> Iterator[list[str]]:
        """Gives the list to which that much is added. A request may come within another."""
        outer = self._parts, self._room
        self._parts, self._room = [], characters
        try:
            yield self._parts
        finally:
            self._parts, self._room = outer

    def write(self, text: str) -> int:
        if self._room > 0:
            self._parts.append(text[: self._room])
            self._room -= len(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.buffer.fileno()

    def reconfigure(self, **_options: Any) -> None:
        """Scripts written on Windows often call this."""

    def close(self) -> None:
        """It outlives any one function."""
