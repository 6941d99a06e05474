"""Times as platforms write them. One that cannot be read for certain is None."""

import re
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
