"""The pictures and the printed text that a notebook has saved with its cells."""

import base64
import binascii
import hashlib
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from grader.answers.sheets import SheetCell
from grader.result import Picture

MAX_PICTURE_BYTES = 5_000_000

_SVG = "image/svg+xml"
_TYPES = {"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg", "gif": "image/gif"}
_TYPES |= {"webp": "image/webp", "svg": _SVG}
# In Markdown or HTML, and in IPython's `Image("plot.png")` or matplotlib's `savefig("plot.png")`.
_FILE_NAME = re.compile(
    rf"""[("'=]([^()"'=\n]{{1,200}}\.({"|".join(_TYPES)}))(?=[)"'\s>])""", re.IGNORECASE
)
_INLINE = re.compile(r"data:(image/(?:png|jpeg|gif|webp));base64,([\w+/=]+)")
_LINK = re.compile(
    r"!\[[^]\n]{0,200}\]\((?!https?:)[^)\n]{0,300}\)|<img\b(?![^>]{0,300}https?:)[^>]{0,300}>"
)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def make_picture(media_type: str, content: bytes) -> Picture:
    digest = hashlib.sha256(content).hexdigest()
    return Picture(media_type=media_type, digest=digest, data=base64.b64encode(content).decode())


def saved_pictures(cell: SheetCell) -> Iterator[Picture]:
    """Its outputs, and what was pasted into it."""
    attachments = cell.stored.get("attachments")
    pasted = attachments.values() if isinstance(attachments, dict) else ()
    for bundle in (*(output.get("data") for output in _outputs(cell)), *pasted):
        if isinstance(bundle, dict) and (kind := _picture_type(bundle)):
            yield from _decoded(kind, _joined(bundle[kind]))


def named_pictures(text: str, path: str, files: Mapping[str, bytes]) -> Iterator[Picture]:
    """The files of the submission that a text in the file `path` names."""
    for name, suffix in _FILE_NAME.findall(text):
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(name)))
        # A platform's upload has no folders.
        content = files.get(beside) or files.get(posixpath.basename(beside))
        if content and len(content) <= MAX_PICTURE_BYTES:
            yield make_picture(_TYPES[suffix.lower()], content)


def split_inline_pictures(text: str) -> tuple[str, list[Picture]]:
    """Colab pastes a picture into the text itself. Returns the text without their data."""
    pictures = [one for kind, data in _INLINE.findall(text) for one in _decoded(kind, data)]
    return _INLINE.sub("", text), pictures


def without_picture_links(text: str) -> str:
    """An answer's pictures are shown after its text, where these links would lead nowhere."""
    return _LINK.sub("*(picture)*", text)


def saved_text(cell: SheetCell) -> Iterator[str]:
    for output in _outputs(cell):
        match output:
            case {"text": text}:
                yield _joined(text)
            case {"ename": name, "evalue": value}:
                yield f"{_joined(name)}: {_joined(value)}\n"
            case {"data": {"text/plain": text} as bundle} if not _picture_type(bundle):
                yield f"{_joined(text)}\n"


def _outputs(cell: SheetCell) -> list[dict[str, Any]]:
    outputs = cell.stored.get("outputs")
    return [one for one in outputs if isinstance(one, dict)] if isinstance(outputs, list) else []


def _picture_type(bundle: Mapping[str, Any]) -> str:
    return next((kind for kind in _TYPES.values() if kind in bundle), "")


def _decoded(kind: str, text: str) -> Iterator[Picture]:
    with suppress(binascii.Error, ValueError):
        content = text.encode() if kind == _SVG else base64.b64decode(text)
        if 0 < len(content) <= MAX_PICTURE_BYTES:
            yield make_picture(kind, content)


def _joined(stored: Any) -> str:
    """A notebook has text whole or in lines. JSON can also spell what no output could encode."""
    parts = stored if isinstance(stored, list) else [stored]
    text = "".join(part for part in parts if isinstance(part, str))
    return _COLOURS.sub("", text.encode(errors="replace").decode())
