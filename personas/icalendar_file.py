"""When an iCalendar file says that its owner is busy. Titles and all other text stay in the file."""

import calendar
import datetime
import re
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import icalendar
import recurring_ical_events
from dateutil.rrule import rrulestr
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from personas.files import InputError

MAX_BYTES = 20_000_000
MAX_REPEATS = 500_000  # that all rules make from their first day to the last one asked for
PERIOD_DAYS = {"HOURLY": 1 / 24, "DAILY": 1, "WEEKLY": 7, "MONTHLY": 28, "YEARLY": 365}
OVERLAP_COST = 50  # in repeats: an occurrence so long that it reaches the days asked for
WAIT_COST = 5  # and a period that a rule passes over
CYCLE = 28  # years after which weekdays and leap days repeat
FOLD = re.compile(rb"(?<![\r\n])[\r\n]++[ \t]")  # blank lines too, as in a file whose line ends were converted twice
OUTLOOK_ZONE = re.compile(rb'(?<=TZID=)"\((?:GMT|UTC)[-+:\d]*\) ([^"]{1,100})"')

Interval = tuple[datetime.datetime, datetime.datetime]


def read_busy(path: Path, first: datetime.date, count: int, zone: ZoneInfo | None) -> list[Interval]:
    """The busy occurrences that touch `count` days from `first`, in order.

    They are given in `zone`, or else in the calendar's own zone, or else in this computer's.
    """
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    last = first + datetime.timedelta(count)
    try:
        calendars = icalendar.Calendar.from_ical(_with_known_zones(_unfolded(path.read_bytes())), multiple=True)
        if not calendars or any(one.name != "VCALENDAR" for one in calendars):
            raise ValueError("it has no whole VCALENDAR")
        events = [event for one in calendars for event in one.walk("VEVENT")]
        _check(events, last, path)
        zone = zone or _own_zone(calendars[0])
        margin = datetime.timedelta(2)  # the library reads bare dates in each event's own zone
        found = {
            (_instant(event["DTSTART"].dt, zone), _instant(event["DTEND"].dt, zone))
            for one in calendars
            for event in recurring_ical_events.of(one).between(first - margin, last + margin)
            if _blocks(event)
        }
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read as iCalendar: {str(error)[:200]}") from error
    begin, end = _instant(first, zone), _instant(last, zone)
    return [(a.astimezone(zone), b.astimezone(zone)) for a, b in sorted(found) if a < b and a < end and b > begin]


def _unfolded(data: bytes) -> bytes:
    """One property a line, without the spaces that an editor may leave at its end."""
    return b"\n".join(line.rstrip() for line in FOLD.sub(b"", data).splitlines())


def _with_known_zones(data: bytes) -> bytes:
    """Outlook on the web names zones as its menu does, "(GMT+10:00) Canberra, Sydney", and may not define them."""
    if b"BEGIN:VTIMEZONE" in data:
        return data
    return OUTLOOK_ZONE.sub(lambda found: _menu_zone(found[1]) or found[0], data)


@lru_cache(maxsize=256)
def _menu_zone(label: bytes) -> bytes | None:
    text = label.decode(errors="replace")
    cities = {key.rpartition("/")[2].replace("_", " "): key for key in sorted(available_timezones())}
    keys = [cities.get(city.strip()) for city in text.split(",")]
    keys.append(WINDOWS_TO_OLSON.get(text.partition(" Time")[0] + " Standard Time"))
    return next((key.encode() for key in keys if key), None)


def _own_zone(file: Any) -> ZoneInfo | None:
    name = file.get("X-WR-TIMEZONE")
    return ZoneInfo(str(name)) if name else None


def _instant(moment: datetime.date, zone: ZoneInfo | None) -> datetime.datetime:
    """In UTC, where comparing is safe from clock changes. Dates and floating times are local."""
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(datetime.UTC)


def _blocks(event: Any) -> bool:
    marks = {"STATUS": "CANCELLED", "TRANSP": "TRANSPARENT", "X-MICROSOFT-CDO-BUSYSTATUS": "FREE"}
    return all(str(event.get(name, "")).strip().upper() != free for name, free in marks.items())


def _check(events: list[Any], last: datetime.date, path: Path) -> None:
    """Refuses events that would be lost, and rules that would take long to follow."""
    repeats = 0.0
    for number, event in enumerate(events, 1):
        where = f"{path}: event {number}"
        for name, problem in event.errors:
            if name in ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"):
                raise InputError(f"{where}: {name}: {problem}")
        if "DTSTART" not in event:
            raise InputError(f"{where}: has no DTSTART")
        start = event["DTSTART"].dt
        if (name := event["DTSTART"].params.get("TZID")) and getattr(start, "tzinfo", name) is None:
            raise InputError(f"{where}: the time zone {name!r} is neither known nor defined in the file")
        rules = event.get("RRULE", [])
        for rule in rules if isinstance(rules, list) else [rules]:
            if (frequency := str(rule.get("FREQ", [""])[0]).upper()) not in PERIOD_DAYS:
                raise InputError(f"{where}: FREQ={frequency} is not one of {', '.join(PERIOD_DAYS)}")
            if rule.get("INTERVAL", [1])[0] < 1:
                raise InputError(f"{where}: INTERVAL must be at least 1")
            repeats += _repeats(rule, PERIOD_DAYS[frequency], start, last)
            repeats += OVERLAP_COST * abs(_days_long(event)) / PERIOD_DAYS[frequency]
            if repeats <= MAX_REPEATS:
                if (wait := _first_wait(rule, start)) is None:
                    raise InputError(f"{where}: its rule {rule.to_ical().decode()} matches no day")
                repeats += WAIT_COST * wait / PERIOD_DAYS[frequency]
            if repeats > MAX_REPEATS:
                raise InputError(f"{where}: the rules repeat more often than the limit of {MAX_REPEATS:,} times")


def _days_long(event: Any) -> int:
    if "DURATION" in event:
        return int(event["DURATION"].dt.days)
    return int(event.get("DTEND", event["DTSTART"]).dt.toordinal() - event["DTSTART"].dt.toordinal())


def _repeats(rule: Any, period: float, start: datetime.date, last: datetime.date) -> float:
    """At most how many occurrences the rule has before `last`, counting those of its last period in full."""
    days = max(0, min(last.toordinal(), rule.get("UNTIL", [last])[0].toordinal()) - start.toordinal())
    most_days = len(rule.get("BYDAY", [0])) if period == 7 else period
    each: float = prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    if {"BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYMONTH"} & rule.keys():
        each *= max(1, most_days) if each > 1 or period == 7 else max(1, period / 28)
    count = rule.get("COUNT", [-1])[0]
    return float(min(days / period + 1, count + 1 if count >= 0 else float("inf")) * each)


def _first_wait(rule: Any, start: datetime.date) -> int | None:
    """Days until the rule first occurs, or None if it never does.

    dateutil seeks 30 February until the year 9999, so the rule is tried from a like year shortly before that.
    """
    if not any(part.startswith("BY") for part in rule):
        return 0
    years = range(datetime.MAXYEAR - 2 * CYCLE, datetime.MAXYEAR - CYCLE)
    like = next(year for year in years if calendar.monthrange(year, 2) == calendar.monthrange(start.year, 2))
    endless: Any = icalendar.vRecur(
        {part: rule[part] for part in rule if part.startswith(("BY", "FREQ", "INT", "WKST"))}
    )
    begin = datetime.datetime(like, start.month, start.day, getattr(start, "hour", 0))
    first = next(iter(rrulestr(endless.to_ical().decode(), dtstart=begin)), None)
    return None if first is None else (first - begin).days
