"""On Blackboard and Brightspace an attempt holds only the files that were uploaded with it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from grader.errors import UnreadableError
from grader.intake.files.contents import read_files
from grader.intake.files.names import Names, is_program
from grader.intake.files.tree import Node

_MAX_EARLIER = 10


def read_attempts(attempts: Sequence[Mapping[str, Node]], names: Names) -> dict[str, bytes]:
    """The last attempt's files, and those of earlier ones without which they are not whole."""
    files = read_files(attempts[-1])
    for parts in reversed(attempts[-_MAX_EARLIER - 1 : -1]):
        with suppress(UnreadableError):
            earlier = {path: data for path, data in read_files(parts).items() if path not in files}
            # A forgotten module, sent after the notebook that imports it.
            programs = list(filter(is_program, files))
            modules = [p for p in programs if _is_imported(p, earlier) and not names.is_own_file(p)]
            if modules and modules == programs:
                files = earlier | files
            while wanted := [path for path in earlier.keys() - files if _is_imported(path, files)]:
                files |= {path: earlier[path] for path in wanted}
    return dict(sorted(files.items()))


def _is_imported(path: str, files: Mapping[str, bytes]) -> bool:
    file = PurePosixPath(path)
    statement = re.compile(rb"(?:import|from) +%b\b" % re.escape(file.stem.encode()))
    return file.suffix == ".py" and any(
        statement.search(data) for name, data in files.items() if is_program(name)
    )
