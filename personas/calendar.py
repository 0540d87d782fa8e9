"""A persona's events, and when they leave it free."""

from collections.abc import Iterator, Sequence

import msgspec

from personas.spans import Span, between, days_through, minutes, span
from personas.world import Minutes


class Event(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Runs from `time` on `date` to `end_time` on `end_date` (or the same day). Without times it takes whole days."""

    event: str
    date: str
    time: str | None = None
    end_time: str | None = None
    end_date: str | None = None

    def spans(self) -> Iterator[tuple[str, Span]]:
        """Each day that the event touches, with what it takes of that day."""
        return ((day, self.on(day)) for day in days_through(self.date, self.end_date or self.date))

    def on(self, day: str) -> Span:
        """What it takes of a day that it touches."""
        ends = self.end_date is None or day == self.end_date
        return between(self.time if day == self.date else None, self.end_time if ends else None)


class Calendar:
    """`busy` maps ISO dates to the half hours that events touch."""

    __slots__ = ("busy", "events")

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        self.busy: dict[str, Span] = {}
        busy = self.busy
        for event in events:
            if event.end_date is None:
                busy[event.date] = busy.get(event.date, 0) | between(event.time, event.end_time)
            else:
                for day, taken in event.spans():
                    busy[day] = busy.get(day, 0) | taken

    def is_free(self, date: str, time: str, length: Minutes) -> bool:
        start = minutes(time)
        return not self.busy.get(date, 0) & span(start, start + length)

    def during(self, date: str, within: Span) -> Event | None:
        """The event that takes most of this span of the day."""
        found, most = None, 0
        for event in self.events:
            if event.date == date or (event.end_date and event.date < date <= event.end_date):
                taken = (event.on(date) & within).bit_count()
                if taken > most:
                    found, most = event, taken
        return found
