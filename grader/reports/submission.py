"""A submission as it was handed in."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from grader.errors import UnreadableError
from grader.reports.pages import render
from grader.source import NOTEBOOK_START
from grader.text import decode_text

# Notebooks are also handed in as .json, .ipynb.txt and .py.
_SUFFIXES = {".ipynb", ".json", ".py", ".txt"}
_MAX_TEXT_CHARACTERS = 200_000


class File(NamedTuple):
    """A file with neither `notebook` nor `text` is only listed."""

    path: str
    size: int
    notebook: Markup | None = None
    text: str | None = None
    cut: bool = False
    broken: bool = False


def render_submission(files: Mapping[str, bytes], *, title: str) -> str:
    """One page with the notebooks and scripts, and a list of all files. Slow."""
    shown = [_file(path, files[path]) for path in sorted(files)]
    return render("submission.html", title=title, files=shown)


def _file(path: str, data: bytes) -> File:
    file = File(path, len(data))
    suffix = PurePosixPath(path).suffix.lower()
    if suffix not in _SUFFIXES:
        return file
    try:
        text = decode_text(data)
    except UnreadableError:
        return file
    as_text = file._replace(text=text[:_MAX_TEXT_CHARACTERS], cut=len(text) > _MAX_TEXT_CHARACTERS)
    if suffix != ".ipynb" and not NOTEBOOK_START.match(text):
        return as_text if suffix == ".py" else file

    from grader.reports.notebook import render_notebook

    try:
        return file._replace(notebook=render_notebook(text))
    except Exception:  # JSON of the wrong shape can fail anywhere inside nbformat and nbconvert.
        return as_text._replace(broken=True)
