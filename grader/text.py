"""Bytes as text, however the file was saved, and text as it is shown."""

import codecs
import contextlib
import hashlib
import re
from collections.abc import Collection
from typing import NamedTuple

# For a file without a byte-order mark. Any other code page survives the last two when written back.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_EMPTY_FILES = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE)
_UNSHOWABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


class Decoded(NamedTuple):
    text: str
    encoding: str
    byte_order_mark: bytes


def decode(data: bytes) -> Decoded:
    """Any bytes as text, with what it takes to write the text back in the same way."""
    # UnicodeDammit logs a warning when the text is empty.
    if data in _EMPTY_FILES:
        return Decoded("", "utf-8", b"")
    # Loading the library takes as long as grading three submissions, and most files need none.
    with contextlib.suppress(UnicodeDecodeError):
        if not data.startswith(codecs.BOM_UTF8):
            return Decoded(data.decode(), "utf-8", b"")
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=_ENCODINGS)
    assert found.unicode_markup is not None and found.original_encoding
    mark = data[: len(data) - len(found.markup)]
    return Decoded(found.unicode_markup, found.original_encoding, mark)


def decode_text(data: bytes) -> str:
    """The text, with `\\n` at the end of each line."""
    return with_plain_newlines(decode(data).text)


def with_plain_newlines(text: str) -> str:
    # Looking for one character is many times faster than replacing two.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def inert(text: str) -> str:
    """Spell out what a terminal would act on, what reorders text, and what is not UTF-8."""
    return _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_opening(subject: str) -> str:
    """For the start of a sentence. A phrase gets a capital, and a name such as `ws[0]` none."""
    return subject[0].upper() + subject[1:] if re.match("[a-z]+ ", subject) else subject


def listing(items: Collection[str], most: int = 5) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(list(items)[:most]) + more


def with_name(student: str, name: str) -> str:
    return f"{student} ({name})" if name not in ("", student) else student


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
