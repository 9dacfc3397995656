"""A date as people and spreadsheets write it."""

import re
from datetime import date, timedelta
from functools import cache, lru_cache

from firmware_bridge.tournament.sheet import fold

_LANGUAGES = ("en", "en_GB", "es", "de", "de_AT", "fr", "it", "pt", "ru")
_NUMERIC = re.compile(r"(?<![0-9])([0-9]{1,4})([-./]) ?([0-9]{1,2})\2 ?([0-9]{1,4})(?![0-9])")
_COMPACT = re.compile(r"(20[0-9]{2})([0-9]{2})([0-9]{2})")
_SERIAL = re.compile(r"([45][0-9]{4})(?:[.,][0-9]+)?")  # a date in a cell that is formatted as a number
_SERIAL_ZERO = date(1899, 12, 30)
_TIME = re.compile(r"[0-9]{1,2}[:h][0-9]{2}(?::[0-9]{2})?")


@lru_cache(maxsize=256)
def pgn_date(text: str) -> str:
    """As PGN writes it. A day and month that could be either way round give nothing: the journal knows the day."""
    if serial := _SERIAL.fullmatch(text):
        return f"{_SERIAL_ZERO + timedelta(int(serial[1])):%Y.%m.%d}"
    days = set()
    for year, month, day in _readings(text):
        try:
            days.add(date(year if year > 1000 else 0, month, day))
        except ValueError:
            continue
    return f"{days.pop():%Y.%m.%d}" if len(days) == 1 else ""


def _readings(text: str) -> list[tuple[int, ...]]:
    """Each way to take the text as a year, a month and a day."""
    if found := _COMPACT.fullmatch(text):
        return [tuple(map(int, found.groups()))]
    if found := _NUMERIC.search(text):
        first, second, third = int(found[1]), int(found[3]), int(found[4])
        if first > 1000:
            return [(first, second, third)]
        year = _year(found[4])
        day_first = found[2] == "." and second <= 12  # nobody who writes dots puts the month first
        return [(year, second, first)] if day_first else [(year, second, first), (year, first, second)]
    numbers = re.findall("[0-9]+", _TIME.sub("", text))
    if len(numbers) < 2:
        return []
    day, year_text = numbers[1::-1] if len(numbers[0]) == 4 else numbers[:2]
    months = [_months()[word] for word in map(fold, re.findall(r"[^\W\d]{3,}", text)) if word in _months()]
    return [(_year(year_text), month, int(day)) for month in months[-1:]]  # "mar. 14 avril": the weekday comes first


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names  # slow to load, and most dates are numbers

    return {
        fold(name.removeprefix("de ")): month
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for month, name in get_month_names(width, context, language).items()
    }
