"""Bytes as text, however the file was saved."""

import charset_normalizer

from grader.errors import UnreadableError

# The first that fits wins: statistics would take a few signs of UTF-8 for a Windows code page.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]


def decode_text(data: bytes) -> str:
    """The text without its byte-order mark, and with `\\n` at the end of each line."""
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=100.0, preemptive_behaviour=False, chunk_size=32
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise UnreadableError("The file is not text in a known encoding.")
    return with_plain_newlines(str(match).removeprefix("\ufeff"))


def with_plain_newlines(text: str) -> str:
    # Looking for one character is many times faster than replacing two.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
