"""Dates as people type them. What can be read in two ways is refused."""

import difflib
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import GraderError

_EXAMPLE = "Write it like '2027-03-04 23:59'."
_END_OF_DAY = (23, 59, 59)
# Where the text leaves a part out, the two readings differ in it. Both years are leap years.
_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
_YEARS = range(1970, 3000)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def read_zone(name: str) -> ZoneInfo:
    zones = {zone.lower(): zone for zone in available_timezones()}
    wanted = name.strip().lower().replace(" ", "_")
    # CET and EST are in the database too, but EST knows no summer time and would be an hour off.
    if wanted in zones and ("/" in wanted or wanted == "utc"):
        return ZoneInfo(zones[wanted])
    cities = {key.rpartition("/")[2]: zone for key, zone in sorted(zones.items()) if "/" in key}
    close = difflib.get_close_matches(wanted.rpartition("/")[2], cities, n=1, cutoff=0.9)
    advice = f"Did you mean {cities[close[0]]}?" if close else "Give one like America/New_York."
    raise GraderError(f"'{name}' is not the name of a time zone. {advice}")


def read_moment(text: str, zone: ZoneInfo) -> datetime:
    """A time without an offset is in `zone`, and a date without a time is the end of that day."""
    if re.search(r"\bmidnight\b|\b12(:00)*\s*a\.?m\b", text, re.IGNORECASE):
        raise GraderError(f"'{text}' can mean the start or the end of the day. {_EXAMPLE}")
    moment = _parse(text, zone)
    if moment.tzinfo is not None:
        return moment
    early, late = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if early != late:
        how = "comes twice" if early < late else "does not exist"
        raise GraderError(
            f"'{text}' {how} in {zone}, since the clocks change. Choose another time."
        )
    return moment.replace(tzinfo=zone)


def write_moment(moment: datetime, zone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M} {zone}"


def _parse(text: str, zone: ZoneInfo) -> datetime:
    from dateutil import parser

    def named_zone(name: str | None, offset_seconds: int | None) -> int | None:
        if name and name not in ("UTC", "GMT", "Z"):
            raise GraderError(f"'{text}' names a zone by letters. Leave them out: it is in {zone}.")
        return offset_seconds

    if re.search(r"(UTC|GMT)\s*[+-]", text, re.IGNORECASE):
        raise GraderError(f"Leave the zone out of '{text}', or end it in an offset like +01:00.")
    plain = re.sub(r"\bnoon\b", "12:00", text.strip(), flags=re.IGNORECASE)
    year_first = bool(re.match(r"\d{4}", plain))
    try:
        readings = [
            parser.parse(plain, default=default, dayfirst=day_first, tzinfos=named_zone)
            for day_first in (False, not year_first)
            for default in _DEFAULTS
        ]
    except (ValueError, OverflowError) as error:
        raise GraderError(f"'{text}' is not a date. {_EXAMPLE}") from error
    moment, other_default, other_order, _ = readings
    has_year = moment.year in _YEARS and str(moment.year) in text
    if moment.date() != other_default.date() or not has_year:
        raise GraderError(f"'{text}' needs a day, a month and a four-digit year. {_EXAMPLE}")
    if moment != other_order:
        either = f"{moment.day} {moment:%B} or {other_order.day} {other_order:%B}"
        raise GraderError(f"'{text}' can be {either}. {_EXAMPLE}")
    weekday = re.search(rf"\b({'|'.join(_WEEKDAYS)})", text.lower())
    if weekday and weekday[1] != _WEEKDAYS[moment.weekday()]:
        raise GraderError(f"'{text}' contradicts itself: {moment:%Y-%m-%d} is a {moment:%A}.")
    if moment.hour != other_default.hour:
        hour, minute, second = _END_OF_DAY
        return moment.replace(hour=hour, minute=minute, second=second)
    return moment
