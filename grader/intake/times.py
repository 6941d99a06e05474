"""Times as platforms write them. One that cannot be read for certain is None."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS.split(), start=1)
    for spelling in (month, month[:3], month[:4])
}
_IN_WORDS = re.compile(
    r"(?:[a-z]+day,? )?(?:([a-z]+)\.? (\d\d?)|(\d\d?)\.? ([a-z]+)\.?),? (2\d{3}),? "
    r"(\d\d?)[:_.]?(\d\d) ?(?:([ap])\.?m\.?)?"
)
_IN_NUMBERS = re.compile(r"(2\d{3}-\d\d-\d\d[ T][\d:.]+) ?(?:(Z|[+-][\d:]+)|(\S+))?")

# How the months start in the languages of the Moodle worksheets that are understood.
_MONTH_STARTS = (
    "jan jän gen ene янв",
    "feb fév fev фев",
    "mar mär maa мар",
    "apr avr abr апр",
    "may mai mag mei maj мая май",
    "jun juin giu июн",
    "jul juil lug июл",
    "aug aoû ago авг",
    "sep set сен",
    "oct okt ott out окт",
    "nov ноя",
    "dec dez déc dic des дек",
)
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)? ?(?:(?P<half>[ap])\.? ?m\b)?"
_DAY, _MONTH, _YEAR = r"(?<!\d)(?P<day>\d\d?)", r"(?P<month>[^\W\d_]+)\.?", r"(?P<year>2\d{3})"
_MOODLE_TIMES = (
    re.compile(rf"{_DAY}\.? (?:de |d['’])?{_MONTH},? (?:de |del )?{_YEAR}\D+{_CLOCK}"),
    re.compile(rf"{_MONTH} {_DAY},? {_YEAR}\D+{_CLOCK}"),
    re.compile(rf"{_YEAR}[年-] ?(?P<month>\d\d?)[月-] ?{_DAY}\D+{_CLOCK}"),
)


def read_time(text: str) -> datetime | None:
    text = " ".join(text[:100].split())
    with suppress(ValueError, KeyError, OSError):
        if match := _IN_NUMBERS.fullmatch(text):
            time = datetime.fromisoformat(match[1] + (match[2] or ""))
            return time.replace(tzinfo=ZoneInfo(match[3])) if match[3] else time
        if re.fullmatch(r"2\d{3}(-\d\d){5}", text):
            return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
        # Not strptime, which takes Brightspace's `115 PM` for 23:05.
        if match := _IN_WORDS.fullmatch(text.lower()):
            month, day = _MONTH_NUMBERS[match[1] or match[4]], int(match[2] or match[3])
            hour = int(match[6]) % 12 + 12 * (match[8] == "p") if match[8] else int(match[6])
            return datetime(int(match[5]), month, day, hour, int(match[7]))
    return None


def find_time(text: str) -> datetime | None:
    """The time in a cell of Moodle's worksheet, which may have words around it."""
    if time := read_time(text):
        return time
    text = " ".join(unicodedata.normalize("NFKC", text[:200]).lower().split())
    match = next(filter(None, (pattern.search(text) for pattern in _MOODLE_TIMES)), None)
    # A half of the day in other words would be lost.
    if match is None or re.search(r"[^\W\d_]", text[match.end() :]):
        return None
    months = [
        number
        for number, starts in enumerate(_MONTH_STARTS, start=1)
        if match["month"].startswith(tuple(starts.split()))
    ]
    hour = int(match["hour"])
    hour = hour % 12 + 12 * (match["half"] == "p") if match["half"] else hour
    with suppress(ValueError):
        month = months[0] if months else int(match["month"])
        return datetime(int(match["year"]), month, int(match["day"]), hour, int(match["minute"]))
    return None
