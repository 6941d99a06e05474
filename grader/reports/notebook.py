"""A notebook's cells with the outputs that the student saved."""

import base64
import json
import warnings
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from grader.reports.markup import FindPicture, markdown, picture, sanitized
from grader.reports.printed import unfoldable
from grader.text import with_plain_newlines

# Best first. An output of another type, such as a script or a widget, has a plain text beside it.
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_TEXT_TYPES = ("text/html", "text/markdown", "text/latex", "text/plain")
_NEEDS_A_SCRIPT = "An interactive output, which shows only in Jupyter"


class ShownCell(NamedTuple):
    # None unless it is a code cell.
    code: str | None
    # A text cell's text, or a code cell's outputs.
    parts: list[Markup]


def shown_cells(text: str, find_picture: FindPicture) -> Iterator[ShownCell] | None:
    """None if the JSON is no notebook. A cell is rendered only when it is asked for."""
    try:
        stored = json.loads(text[max(text.find("{"), 0) :], strict=False)
        cells = stored["cells"] if "cells" in stored else _upgraded(stored)["cells"]
        if not all("cell_type" in cell for cell in cells):
            return None
    except Exception:  # JSON of the wrong shape can fail anywhere inside nbformat.
        return None
    return (_cell(cell, find_picture) for cell in cells)


def _upgraded(stored: dict[str, Any]) -> Any:
    import nbformat

    with warnings.catch_warnings(action="ignore"):
        # Not nbformat.reads, which logs complaints about notebooks that display well.
        return nbformat.convert(nbformat.reader.reads(json.dumps(stored)), 4)  # type: ignore[no-untyped-call]


def _cell(cell: Any, find_picture: FindPicture) -> ShownCell:
    def attached_or_handed_in(address: str) -> str | None:
        bundle = (cell.get("attachments") or {}).get(address.removeprefix("attachment:"), {})
        for kind in _PICTURE_TYPES:
            if kind in bundle:
                return f"data:{kind};base64,{_encoded(bundle, kind)}"
        return find_picture(address)

    try:
        source = with_plain_newlines("".join(cell.get("source") or ""))
        if cell["cell_type"] == "code":
            return ShownCell(source, list(_outputs(cell.get("outputs") or [], find_picture)))
        if cell["cell_type"] == "markdown":
            return ShownCell(None, [markdown(source, attached_or_handed_in)])
        return ShownCell(None, [unfoldable(source)])
    except (AttributeError, KeyError, TypeError):
        # A cell of the wrong shape does not hide the others.
        return ShownCell(None, [unfoldable(json.dumps(cell, indent=1, ensure_ascii=False))])


def _outputs(outputs: list[Any], find_picture: FindPicture) -> Iterator[Markup]:
    # Jupyter saves a stream in pieces, and a progress bar has one for each update.
    for _, run in groupby(outputs, key=lambda output: (output["output_type"], output.get("name"))):
        alike = list(run)
        if alike[0]["output_type"] == "stream":
            yield unfoldable("".join("".join(output["text"]) for output in alike))
            continue
        for output in alike:
            if output["output_type"] == "error":
                yield unfoldable("\n".join(output["traceback"]))
            else:
                yield _display(output.get("data", {}), find_picture)


def _display(bundle: dict[str, Any], find_picture: FindPicture) -> Markup:
    kind = next((kind for kind in _PICTURE_TYPES + _TEXT_TYPES if kind in bundle), None)
    if kind in _PICTURE_TYPES:
        return picture(kind, _encoded(bundle, kind))
    text = "".join(bundle[kind]) if kind else _NEEDS_A_SCRIPT if bundle else ""
    if kind == "text/html":
        shown = sanitized(text, find_picture)
        # Nothing is left of an output that a script draws, such as Plotly's.
        if "<img" in shown or shown.striptags():
            return shown
        text = "".join(bundle.get("text/plain", _NEEDS_A_SCRIPT))
    elif kind in ("text/markdown", "text/latex"):
        return markdown(text, find_picture)
    return unfoldable(text)


def _encoded(bundle: dict[str, Any], kind: str) -> str:
    text = "".join(bundle[kind])
    if kind == "image/svg+xml" and "<" in text:
        return base64.b64encode(text.encode(errors="replace")).decode()
    return text
