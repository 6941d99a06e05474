"""How Canvas names the files of its download: `<name>_<user>_<attachment>_<file>`."""

import math
import re
import statistics
from collections.abc import Sequence

# Canvas keeps combining marks in a name, and Python's \w does not match them.
_LETTERS = r"(?:[\w-]|[^\x00-\x7f])*?"
_AFTER_ID = r"_(?:(?P<attachment>[1-9]\d{0,30})_|(?=(?:text|link)\.html$)))(?P<file>.+)"


def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(
        r"(?P<key>(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})"
        rf"|(?P<name>{name})_(?P<late>LATE_|late_)?(?P<id>[1-9]\d{{0,30}})){_AFTER_ID}"
    )


UPLOAD = _pattern(_LETTERS)
# Canvas rewrites `_1_` inside a name, so only the last word of one can be a number.
_NUMBERED_GROUP = _pattern(rf"{_LETTERS}_\d+")
_GROUP_WORD = re.compile(r"(group|groupe|grupo|gruppe|gruppo|groep|grp|team|project)$")
_SMALL_NUMBER = 100
# "Student, Test", as a download writes it.
TEST_STUDENT = "studenttest"
# The kinds of file as which a report can be written, the most readable first.
REPORT_SUFFIXES = (
    ".html",
    ".htm",
    ".ipynb",
    ".zip",
    ".py",
    ".txt",
    ".md",
    ".tar.gz",
    ".tgz",
    ".tar",
)


def with_numbered_groups(matches: Sequence[re.Match[str]]) -> list[re.Match[str]]:
    """Three numbers in a row are `team_1_4021_99817_x.py`, or else `ada_4021_99817_2026_x.py`."""
    readings = [(match, _NUMBERED_GROUP.fullmatch(match.string)) for match in matches]
    # Numbers further on are part of the student's own name for the file.
    readings = [
        (match, other if other and other["name"] == f"{match['name']}_{match['id']}" else None)
        for match, other in readings
    ]
    certain = [int(m["attachment"]) for m, other in readings if m["attachment"] and not other]
    typical = statistics.median(certain) if certain else None
    return [
        other if other and _is_group(match, other, typical) else match for match, other in readings
    ]


def _is_group(plain: re.Match[str], group: re.Match[str], typical: float | None) -> bool:
    if _GROUP_WORD.search(plain["name"]):
        return True
    first, second = int(plain["id"]), int(plain["attachment"])
    third = int(group["attachment"]) if group["attachment"] else None
    if typical is None or third is None:
        return first < _SMALL_NUMBER and (third is None or second < third)
    # Attachments are numbered as they arrive, so those of one assignment lie close together.
    off_as_plain, off_as_group = (abs(math.log2(number / typical)) for number in (second, third))
    return off_as_group < off_as_plain and (first < _SMALL_NUMBER or off_as_plain > 1)


def report_suffix(file: str) -> str:
    """Canvas returns a report under the name of an upload, so it has to be that kind of file."""
    return next(filter(file.lower().endswith, REPORT_SUFFIXES), "")


def rank(file: str) -> int:
    """Of a student's uploads, the report takes the place of the one with the lowest rank."""
    return (*REPORT_SUFFIXES, "").index(report_suffix(file))


def is_anonymous(student: str) -> bool:
    return bool(re.fullmatch(r"anon_[A-Za-z0-9]{5}", student))
