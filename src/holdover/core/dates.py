"""Dates as people spell them, and durations."""

import re
from contextlib import suppress
from datetime import date, datetime

from holdover.core.markdown import fold

# How each month's name begins, in English and in French
_MONTHS = "jan|feb fev|mar|apr avr|may mai|jun juin|jul juil|aug aou|sep|oct|nov|dec".split("|")
_AMOUNT = r"(\d{1,4}(?:\.\d+)?) ?([smhdw])(?:ec|econds?|in|inutes?|ours?|ays?|eeks?)?"
_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_YEAR_FIRST = re.compile(
    r"(?<!\d)(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)"  # 2024-09-15
    r"|(?<!\d)(\d{4})(\d\d)(\d\d)(?!\d)"  # 20240915
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_NAMED_MONTH = re.compile(
    r"\b(?:(\d\d?)(?:er|st|nd|rd|th)? ([a-z]{3,9})"  # 15 Sep
    r"|([a-z]{3,9}) (\d\d?)(?:st|nd|rd|th)?)"  # Sept. 15th
    r" (\d{4}|\d\d)\b"
)


def readings(text: str) -> list[date]:
    """Every day that the text could mean: two for 01/02/2024, none if it is no date."""
    days = set()
    for year, month, day in _candidates(text[:100]):
        full_year = year if year > 99 else 2000 + year
        with suppress(ValueError):  # there is no such day
            days.add(date(full_year, month, day))
    return sorted(days)


def _candidates(text: str) -> list[tuple[int, int, int]]:
    """Each is a year, a month and a day."""
    if found := _YEAR_FIRST.search(text):
        year, month, day = (int(number) for number in found.groups() if number)
        return [(year, month, day)]
    if found := _YEAR_LAST.search(text):
        first, second, year = map(int, found.group(1, 3, 4))
        return [(year, second, first), (year, first, second)]
    if found := _NAMED_MONTH.search(fold(text)):
        day = int(found[1] or found[4])
        return [(int(found[5]), month, day) for month in _months_named(found[2] or found[3])]
    return []


def _months_named(name: str) -> list[int]:
    return [
        month
        for month, beginnings in enumerate(_MONTHS, 1)
        if name.startswith(tuple(beginnings.split()))
    ]


def duration(text: str) -> float | None:
    """The seconds in one such as 90s, 1.5h, 1h30m or "3 days". None if it is no duration."""
    text = text.strip().lower()
    if not re.fullmatch(f"(?:{_AMOUNT} ?)+", text):
        return None
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_AMOUNT, text))


def clock(seconds: float) -> str:
    """A moment, with its day unless that is today."""
    moment = datetime.fromtimestamp(seconds)
    return f"{moment:%H:%M}" if moment.date() == date.today() else f"{moment:%m-%d %H:%M}"
