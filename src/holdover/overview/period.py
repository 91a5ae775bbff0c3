"""How far back the digest looks."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

from holdover.core import dates
from holdover.errors import HoldoverError

DEFAULT = "24h"
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DURATION = re.compile(r"(\d{1,4}) ?([mhdw])(?:in|inutes?|ours?|ays?|eeks?)?")


def start_of(text: str) -> datetime:
    """`text` is a duration, such as 12h, or a date."""
    if found := _DURATION.fullmatch(text.strip().lower()):
        return datetime.now().astimezone() - timedelta(**{_UNITS[found[2]]: int(found[1])})
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip()).astimezone()
    days = dates.readings(text)
    if len(days) == 1:
        return datetime.combine(days[0], time.min).astimezone()
    problem = "could be either of two days" if days else "is neither a duration nor a date"
    raise HoldoverError(f'"{text}" {problem}.', "give --since as 12h, 3d or 2026-03-04")
