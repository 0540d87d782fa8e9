"""Personas from TOML and iCalendar files, the bundled ones included."""

import datetime
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from random import Random
from typing import Any, get_args
from zoneinfo import ZoneInfo, available_timezones

import msgspec

from personas.calendar import Event
from personas.dates import date_of, time_of
from personas.files import InputError, checked, read_toml
from personas.manner import FirstLanguage, Manner, Proficiency
from personas.persona import Persona, Traits
from personas.sampling import PAST_DAYS, PersonaSampler
from personas.spans import HORIZON, clock, days
from personas.world import World

FORMAT_VERSION = 1
MAX_EVENT_DAYS = 366
PRIVATE = "busy"  # stands for the title of every iCalendar event
CALENDAR_SUFFIXES = (".ics", ".ical")
BUNDLED = Path(__file__).parent / "bundled"
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CASED = {name.lower(): name for name in (*get_args(Proficiency), *get_args(FirstLanguage))}


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    event: str
    date: Any = None
    day: int | None = None
    every: str | list[str] | None = None
    days: int = 1
    time: Any = None
    end_time: Any = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    likes: list[str]
    dislikes: list[str] = []
    places: list[str] = []
    traits: Traits = Traits()
    manner: Manner | None = None
    events: list[_Entry] = []
    calendar: str | None = None
    timezone: str | None = None
    format: int = FORMAT_VERSION


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


class PersonaFile:
    """A TOML file, an iCalendar file or a bundled name, read once for dialogues on `count` days from `first`.

    `tastes` is the persona without events; an iCalendar file has none. `busy` is what any iCalendar file holds.
    """

    def __init__(
        self,
        source: str | Path,
        world: World,
        first: datetime.date,
        count: int = 1,
        horizon: int = HORIZON,
        timezone: str | None = None,
    ) -> None:
        self.path, self._horizon = _find(source), horizon
        self.tastes: Persona | None = None
        self.busy: list[tuple[datetime.datetime, datetime.datetime]] = []
        self._entries: list[_Entry] = []
        self._events: dict[datetime.date, list[Event]] = {}
        self.zone = _zone(timezone, "timezone")
        calendar: Path | None = self.path
        if self.path.suffix.lower() not in CALENDAR_SUFFIXES:
            file = _read(self.path)
            self.tastes, self._entries = _tastes(file, world, self.path), file.events
            self.zone = self.zone or _zone(file.timezone, f"{self.path}: timezone")
            calendar = self.path.parent / file.calendar if file.calendar else None
        if calendar:
            from personas.icalendar_file import read_busy

            begin = first - datetime.timedelta(PAST_DAYS)
            self.busy = read_busy(calendar, begin, PAST_DAYS + count - 1 + horizon, self.zone)
        self.listed(first)  # bad entries are refused now

    def persona(self, today: datetime.date, stranger: Callable[[], Persona]) -> Persona:
        """The persona with its events laid out around `today`. If the file has no tastes, it takes a stranger's."""
        if today not in self._events:
            begin = datetime.datetime.combine(today - datetime.timedelta(PAST_DAYS), datetime.time())
            end = begin + datetime.timedelta(PAST_DAYS + self._horizon)
            local = [(max(a.replace(tzinfo=None), begin), min(b.replace(tzinfo=None), end)) for a, b in self.busy]
            events = self.listed(today) + [_private(a, b) for a, b in local if a < b]
            self._events[today] = sorted(events, key=lambda event: (event.date, event.time or ""))
        return msgspec.structs.replace(self.tastes or stranger(), events=self._events[today])

    def listed(self, today: datetime.date) -> list[Event]:
        """The occurrences of the TOML file's own events."""
        window = days(today - datetime.timedelta(PAST_DAYS), PAST_DAYS + self._horizon)
        events = []
        for number, entry in enumerate(self._entries, 1):
            try:
                events += _occurrences(entry, today, window)
            except (ValueError, OverflowError) as error:
                raise InputError(f"{self.path}: event {number} ({entry.event}): {error}") from error
        return events


def read_persona(source: str | Path, world: World, today: datetime.date, horizon: int = HORIZON) -> Persona:
    """The persona in a file, or the bundled one of that name, with its events laid out around `today`."""
    file = PersonaFile(source, world, today, horizon=horizon)
    return file.persona(today, lambda: PersonaSampler(world).sample(Random(0), today))


def _find(source: str | Path) -> Path:
    path = Path(source)
    if path.is_file() or path.suffix:
        return path
    if str(source).lower() not in bundled_names():
        raise InputError(f"{source}: no such file or bundled persona ({', '.join(bundled_names())})")
    return BUNDLED / f"{str(source).lower()}.toml"


def _read(path: Path) -> _File:
    data = _lower_keys(read_toml(path))
    if isinstance(version := data.get("format"), int) and version > FORMAT_VERSION:
        raise InputError(f"{path}: persona format {version} comes from a newer Duologue; upgrade to read it")
    if isinstance(manner := data.get("manner"), dict):
        manner.update(
            {key: _CASED.get(value.lower(), value) for key, value in manner.items() if isinstance(value, str)}
        )
    return checked(data, _File, path)


def _tastes(file: _File, world: World, path: Path) -> Persona:
    likes = _known(file.likes, list(world.activities), f"{path}: likes")
    dislikes = _known(file.dislikes, list(world.activities), f"{path}: dislikes")
    if both := sorted(set(likes) & set(dislikes)):
        raise InputError(f"{path}: {both[0]!r} is in both likes and dislikes")
    all_places = sorted({place for activity in world.activities.values() for place in activity.places})
    places = _known(file.places, all_places, f"{path}: places")
    return Persona(file.name, likes, dislikes, places, file.traits, [], file.manner)


def _zone(name: str | None, where: str) -> ZoneInfo | None:
    if name is None:
        return None
    if key := {key.lower(): key for key in available_timezones()}.get(name.strip().lower()):
        return ZoneInfo(key)
    raise InputError(f"{where}: {name!r} is not a time zone; give one such as Europe/Rome or UTC")


def _private(start: datetime.datetime, end: datetime.datetime) -> Event:
    """A nameless event that covers every minute between the two."""
    last = end - datetime.timedelta(microseconds=1)  # so that an end at midnight belongs to the day before
    times = f"{start:%H:%M}", clock(last.hour * 60 + last.minute + 1)
    time, end_time = (None, None) if times == ("00:00", "24:00") else times
    return Event(PRIVATE, str(start.date()), time, end_time, str(last.date()) if last.date() > start.date() else None)


def _lower_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lower_keys(item) for key, item in value.items()}
    return [_lower_keys(item) for item in value] if isinstance(value, list) else value


def _identifier(name: str) -> str:
    return "-".join(name.lower().split())


def _known(names: list[str], known: list[str], where: str) -> list[str]:
    identifiers = list(dict.fromkeys(map(_identifier, names)))
    for name in identifiers:
        if name not in known:
            raise InputError(f"{where}: {name!r} is not one of {', '.join(get_close_matches(name, known) or known)}")
    return identifiers


def _occurrences(entry: _Entry, today: datetime.date, window: tuple[str, ...]) -> list[Event]:
    if [entry.date, entry.day, entry.every].count(None) != 2:
        raise ValueError("give exactly one of date, day and every")
    if not 1 <= entry.days <= MAX_EVENT_DAYS:
        raise ValueError(f"days must be from 1 to {MAX_EVENT_DAYS}, not {entry.days}")
    if (entry.time is None) != (entry.end_time is None):
        raise ValueError("give both time and end_time, or neither for whole days")
    time, end_time = (None, None) if entry.time is None else (time_of(str(entry.time)), time_of(str(entry.end_time)))
    if time and end_time and entry.days == 1 and end_time <= time:
        raise ValueError(f"it ends at {end_time}, not after {time}; add days = 2 if it runs past midnight")
    length = datetime.timedelta(entry.days - 1)
    if entry.every is not None:
        weekdays = {_weekday(name) for name in ([entry.every] if isinstance(entry.every, str) else entry.every)}
        reach = days(datetime.date.fromisoformat(window[0]) - length, len(window) + length.days)
        starts = [day for day in map(datetime.date.fromisoformat, reach) if day.weekday() in weekdays]
    else:
        starts = [date_of(str(entry.date)) if entry.day is None else today + datetime.timedelta(entry.day)]
    return [
        Event(_identifier(entry.event), str(start), time, end_time, str(start + length) if length else None)
        for start in starts
    ]


def _weekday(name: str) -> int:
    for number, weekday in enumerate(WEEKDAYS):
        if len(name) >= 3 and f"{weekday}s".startswith(name.lower().strip(" .")):
            return number
    raise ValueError(f"{name!r} is not a day of the week")
