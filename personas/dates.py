"""Dates and times of day as people write them. A ValueError says what is wrong with one."""

import datetime
import re
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from personas.faults import shown
from personas.spans import DAY, clock

YEARS = range(1900, 2200)
MAX_DATE_CHARACTERS = 60

DateOrder = Literal["dmy", "mdy"]

_ISO = re.compile(r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))(?:[T ]\d\d?:.*)?", re.ASCII)
_NUMERIC = re.compile(r"(\d\d?)[-/. ]+\d\d?[-/. ]")
_PART, _GAP = r"(?:[a-z]{3,9}|\d\d?(?:st|nd|rd|th)?)", r"(?:\.?[-/,]?\s*|\sof\s)"
_WHOLE = re.compile(  # dateutil would find a year in "March 14-16" and "14 March at 10"
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?
    (?:{_PART}([-/.\s]){_PART}\1\d\d | {_PART}{_GAP}{_PART}{_GAP}\d{{4}} | \d{{4}}{_GAP}{_PART}{_GAP}{_PART})\.?
    (?:,?\s+(?:at\s)?\d\d?(?::|\s?[ap]\.?m).*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h](\d\d)|h)?(?::00)?\s*(?:([ap])\.?m\.?)?")


class AmbiguousDate(ValueError):
    """The day, the month and the year could be in more than one order."""


@lru_cache(1_000)
def date_of(text: str, order: DateOrder | None = None) -> datetime.date:
    """The day that a whole date names. Where day and month could be swapped, `order` must say which is first."""
    try:
        first, *others = sorted(_readings(text.strip(), order))
    except ValueError, ArithmeticError:
        raise ValueError(
            f"{shown(text)} is not a date with a year, a month and a day; write it as YYYY-MM-DD"
        ) from None
    if others:
        raise AmbiguousDate(f"{shown(text)} may be {first} or {others[-1]}; write it as YYYY-MM-DD")
    if order and (lead := _NUMERIC.match(text.strip())) and int(lead[1]) != (first.month, first.day)[order == "dmy"]:
        raise ValueError(f"{shown(text)} is not a date in the order {order}")  # dateutil has tried the other one
    if first.year not in YEARS:
        raise ValueError(f"{shown(text)} is not a date from {YEARS[0]} to {YEARS[-1]}")
    return first


def time_of(text: str) -> str:
    """`HH:MM`, from a 24-hour time or one with a.m. or p.m."""
    if found := _CLOCK.fullmatch(text.strip().lower()):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour * 60 + minute <= DAY):
            return clock((hour % 12 + 12 * (half == "p") if half else hour) * 60 + minute)
    raise ValueError(f"{shown(text)} is not a time of day; write it as HH:MM")


def _readings(text: str, order: DateOrder | None) -> set[datetime.date]:
    """Each day that the text may name."""
    if year_first := _ISO.fullmatch(text):  # dateutil would take 2027-13-01 for 13 January
        return {datetime.date(*map(int, filter(None, year_first.groups())))}
    if len(text) > MAX_DATE_CHARACTERS or text.isdecimal() or not _WHOLE.fullmatch(text):
        return set()
    from dateutil.parser import parse

    orders = [{"dayfirst": order == "dmy"}] if order else [{}, {"dayfirst": True}]
    if re.match(r"\d{4}", text):
        orders = [{}]
    elif not order and re.match(r"\d\d[-/.]\d\d?[-/.]\d\d?\b", text):
        orders.append({"yearfirst": True})
    # A part that the text leaves out is taken from the default, so two defaults give two days.
    defaults = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 20)
    found = set()
    for each in orders:
        with suppress(ValueError):
            one, other = (parse(text, default=day, ignoretz=True, **each).date() for day in defaults)
            if one == other:
                found.add(one)
    return found
