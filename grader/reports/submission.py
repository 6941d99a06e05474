"""A submission as it was handed in."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from grader.reports.highlight import highlight
from grader.reports.pages import render

_TEXT_SUFFIXES = {".ipynb", ".json", ".md", ".py", ".txt"}
_MAX_TEXT_BYTES = 200_000


class Shown(NamedTuple):
    path: str
    size: int
    notebook: Markup | None = None
    text: str | None = None
    note: str = ""


def render_submission(files: Mapping[str, bytes], *, title: str) -> str:
    """One page with the notebooks and scripts, and a list of the other files. Slow."""
    shown = [_show(path, files[path]) for path in sorted(files)]
    return render("submission.html", title=title, files=shown)


def _show(path: str, data: bytes) -> Shown:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix not in _TEXT_SUFFIXES:
        return Shown(path, len(data))
    text = data[:_MAX_TEXT_BYTES].decode(errors="replace")
    return Shown(path, len(data), text=highlight(text) if suffix == ".py" else text)
