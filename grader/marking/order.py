"""Gives each group of answers a place in the order of marking.

The order is shuffled, so that a name cannot be guessed and nobody always meets a tired marker. A
new group that resembles an earlier one goes right behind it. No group ever moves.
"""

import heapq
import zlib
from sqlite3 import Connection

from msgspec import json

# A text is compared by its runs of characters, which serves languages without spaces too.
_RUN_BYTES = 8
_COMPARED_BYTES = 4000
# The runs with the smallest hashes are a fair sample, and like texts have like samples.
_SAMPLE_SIZE = 32
_LEAST_RESEMBLANCE = 0.3


def place_group(database: Connection, exercise: str, group: int, text: str, shuffle: str) -> None:
    """`shuffle` is a hash. Positions sort as text, so a suffix puts one behind another."""
    sample = _sample(text)
    listed = json.encode(sample).decode()
    earlier = database.execute(
        """SELECT sample, position FROM answer_groups WHERE id IN (
            SELECT first_group FROM sampled_runs
            WHERE exercise = ? AND run IN (SELECT value FROM json_each(?)))""",
        (exercise, listed),
    )
    resemblance, position = max(
        ((_resemblance(sample, json.decode(other)), position) for other, position in earlier),
        default=(0, ""),
    )
    position = (position if resemblance >= _LEAST_RESEMBLANCE else "") + shuffle[:6]
    database.execute(
        "UPDATE answer_groups SET position = ?, sample = ? WHERE id = ?", (position, listed, group)
    )
    database.execute(
        "INSERT OR IGNORE INTO sampled_runs SELECT ?, value, ? FROM json_each(?)",
        (exercise, group, listed),
    )


def _sample(text: str) -> list[int]:
    data = " ".join(text.casefold().split()).encode(errors="replace")[:_COMPARED_BYTES]
    starts = range(max(len(data) - _RUN_BYTES + 1, 1) if data else 0)
    return heapq.nsmallest(_SAMPLE_SIZE, {zlib.crc32(data[i : i + _RUN_BYTES]) for i in starts})


def _resemblance(one: list[int], other: list[int]) -> float:
    """An estimate of the share of runs that two texts have in common."""
    either = sorted({*one, *other})[:_SAMPLE_SIZE]
    return len(set(either).intersection(one, other)) / len(either)
