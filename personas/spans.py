"""Spans of a day, as bit sets of its 48 half hours: bit 0 is 00:00 to 00:30."""

import datetime
import sys
from functools import cache, lru_cache

from personas.world import Minutes, Part

Span = int

STEP: Minutes = 30
DAY: Minutes = 24 * 60
WHOLE_DAY: Span = (1 << DAY // STEP) - 1
HORIZON = 14  # days that a calendar covers, today included


@cache
def minutes(clock: str) -> Minutes:
    """Minutes since midnight of an `HH:MM` time."""
    return int(clock[:2]) * 60 + int(clock[3:5])


@cache
def clock(since_midnight: Minutes) -> str:
    return f"{since_midnight // 60:02}:{since_midnight % 60:02}"


@lru_cache(maxsize=1 << 12)
def span(start: Minutes, end: Minutes) -> Span:
    """Every half hour that the interval touches, up to midnight."""
    return (1 << -(-max(start, min(end, DAY)) // STEP)) - (1 << start // STEP)


@lru_cache(maxsize=1 << 12)
def between(time: str | None, end_time: str | None) -> Span:
    """The span between two clock times; a missing one is midnight."""
    return span(minutes(time) if time else 0, minutes(end_time) if end_time else DAY)


# When a meeting may begin in each part of the day.
STARTS: dict[Part, Span] = {
    "morning": between("08:00", "12:00"),
    "afternoon": between("12:00", "17:00"),
    "evening": between("17:00", "21:00"),
}


def part_of(time: str) -> Part:
    return "morning" if time < "12:00" else "afternoon" if time < "17:00" else "evening"


@cache
def starts_in(parts: tuple[Part, ...]) -> Span:
    return sum(STARTS[part] for part in set(parts))


def free_starts(busy: Span, length: Minutes) -> Span:
    """The half hours at which something of this length could begin and meet nothing busy."""
    while length > STEP:
        busy, length = busy | busy >> 1, length - STEP
    return WHOLE_DAY & ~busy


@lru_cache(maxsize=1 << 12)
def times_in(starts: Span) -> tuple[str, ...]:
    return tuple(clock(index * STEP) for index in range(DAY // STEP) if starts >> index & 1)


@lru_cache(maxsize=1 << 12)
def days(first: datetime.date, count: int = HORIZON) -> tuple[str, ...]:
    """ISO dates of `count` days in a row."""
    return tuple(sys.intern((first + datetime.timedelta(offset)).isoformat()) for offset in range(count))


def days_through(date: str, end_date: str) -> tuple[str, ...]:
    """ISO dates from one to the other, both included."""
    first = datetime.date.fromisoformat(date)
    return days(first, (datetime.date.fromisoformat(end_date) - first).days + 1)
