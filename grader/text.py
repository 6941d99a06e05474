"""Bytes as text, however the file was saved, and text as it is shown."""

import re
from collections.abc import Collection

from grader.errors import UnreadableError

# The first that fits wins: statistics would take a few signs of UTF-8 for a Windows code page.
# The last two give back the bytes of any other code page unchanged.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]
_UNSHOWABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def decode(data: bytes) -> tuple[str, str]:
    """The text without its byte-order mark, and the encoding in which to write it back."""
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=100.0, preemptive_behaviour=False, chunk_size=32
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise UnreadableError("The file is not text in a known encoding.")
    encoding = "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding
    return str(match).removeprefix("\ufeff"), encoding


def decode_text(data: bytes) -> str:
    """The text, with `\\n` at the end of each line."""
    return with_plain_newlines(decode(data)[0])


def with_plain_newlines(text: str) -> str:
    # Looking for one character is many times faster than replacing two.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def inert(text: str) -> str:
    """Spell out what a terminal would act on, what reorders text, and what is not UTF-8."""
    return _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Collection[str], most: int = 5) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(list(items)[:most]) + more


def with_name(student: str, name: str) -> str:
    return f"{student} ({name})" if name not in ("", student) else student
