"""What student code prints."""

import builtins
import io
import sys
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

    def keep(self, characters: int) -> None:
        self._parts = []
        self._room = characters

    def kept(self) -> str:
        return "".join(self._parts)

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
