"""Keeps compiled templates between runs. Compiling them costs as much as 200 reports."""

from contextlib import suppress
from pathlib import Path

import jinja2
import platformdirs
from jinja2.bccache import Bucket


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """A cache that cannot be read or written costs only time."""

    def __init__(self, options: object) -> None:
        super().__init__(str(platformdirs.user_cache_path("grader") / "templates"))
        # Jinja notices a change of the template or of Python, but not of these.
        self._compiler = f"{jinja2.__version__} {options}"

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._compiler + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # A damaged file raises whatever pickle makes of it.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(mode=0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)
