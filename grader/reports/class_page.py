"""The instructor's page of the whole class."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from grader.reports.pages import render
from grader.reports.tally import ClassTally
from grader.result import FlagKind, Outline, SubmissionResult

_BANDS = 10


class Band(NamedTuple):
    """A bar of the score distribution."""

    percent: int
    students: int


def render_class_page(
    outline: Outline,
    results: Iterable[SubmissionResult],
    *,
    strays: Sequence[str] = (),
    handed_in: Mapping[str, str] = {},
) -> str:
    """`handed_in` has a relative link for each student whose submission has been rendered."""
    tally = ClassTally(outline)
    for result in results:
        tally.add(result)
    scores = [row.score for row in tally.rows if row.score is not None]
    groups = sorted(tally.groups.values(), key=lambda g: (-len(g.members), -g.points_lost))
    return render(
        "class.html",
        outline=outline,
        rows=sorted(tally.rows, key=lambda row: _natural_order(row.student)),
        statuses=Counter(row.status.value for row in tally.rows),
        withheld=[(status, sorted(cases)) for status, cases in tally.withheld.items() if cases],
        flagged=[(kind, sorted(tally.flagged[kind])) for kind in FlagKind if kind in tally.flagged],
        strays=strays,
        found_elsewhere=sorted(tally.found_elsewhere),
        scores=scores,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bands=_bands(scores, outline.max_score),
        exercises=list(tally.exercises.values()),
        shared=[group for group in groups if len(group.members) > 1],
        single=[group for group in groups if len(group.members) == 1 and group.diagnosis],
        handed_in=handed_in,
    )


def _bands(scores: list[float], max_score: float) -> list[Band]:
    """Tenths of the maximum, and a last band for full marks."""
    shares = (min(max(score / max_score, 0), 1) if max_score else 1 for score in scores)
    counts = Counter(math.floor(round(share * _BANDS, 9)) for share in shares)
    return [Band(band * 100 // _BANDS, counts[band]) for band in range(_BANDS + 1)]


def _natural_order(student: str) -> tuple[str, str]:
    """s2 before s10, as the page's own sorting has it."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), student.casefold()), student
