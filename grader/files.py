"""Where the templates are, and how files are written."""

import os
from pathlib import Path

from grader.errors import GraderError

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package, a checkout beside it.
TEMPLATES = (_PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent) / "templates"

PARTIAL_SUFFIX = ".partial"


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that an interruption never leaves half of it."""
    partial = path.with_name(f".{path.name}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            os.replace(partial, path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise GraderError(f"Cannot write {path}: {error.strerror}.") from error
