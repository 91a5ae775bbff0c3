"""Dates as people spell them."""

import re
from datetime import date

from holdover.text.markdown import fold

_MONTHS = "jan|feb fev|mar|apr avr|may mai|jun juin|jul juil|aug aou|sep|oct|nov|dec".split("|")
_YEAR_FIRST = re.compile(
    r"(?<!\d)(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)|(?<!\d)(\d{4})(\d\d)(\d\d)(?!\d)"
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_NAMED = re.compile(
    r"\b(?:(\d\d?)(?:er|st|nd|rd|th)? ([a-z]{3,9})|([a-z]{3,9}) (\d\d?)(?:st|nd|rd|th)?) (\d{4}|\d\d)\b"
)


def readings(text: str) -> list[date]:
    """Every day that the text could mean: two for 01/02/2024, none if it is no date."""
    text = text[:100]
    if found := _YEAR_FIRST.search(text):
        candidates = [tuple(int(number) for number in found.groups() if number)]
    elif found := _YEAR_LAST.search(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        candidates = [(year, second, first), (year, first, second)]
    elif found := _NAMED.search(fold(text)):
        name = found[2] or found[3]
        months = [
            at for at, names in enumerate(_MONTHS, 1) if name.startswith(tuple(names.split()))
        ]
        candidates = [(int(found[5]), month, int(found[1] or found[4])) for month in months]
    else:
        return []
    days = set()
    for year, month, day in candidates:
        try:
            days.add(date(year if year > 99 else 2000 + year, month, day))
        except ValueError:
            continue
    return sorted(days)
