"""Bytes as text, however the file was saved."""

import charset_normalizer

from grader.errors import UnreadableError


def decode_text(data: bytes) -> str:
    """The text without its byte-order mark, and with `\\n` at the end of each line."""
    match = charset_normalizer.from_bytes(
        data,
        # Short texts fit many code pages, so only those that editors really write are offered.
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
        # Code looks like noise to the detector, and what a file declares is often stale.
        threshold=100.0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise UnreadableError("It is not text in a known encoding.")
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
