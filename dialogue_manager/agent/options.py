"""What a persona could agree to, given its calendar and what its partner has said."""

import copy
import datetime

from dialogue_manager.acts import Slots
from dialogue_manager.agent.ground import Ground, days_meant, starts_meant
from personas.calendar import Calendar
from personas.persona import Persona
from personas.spans import STARTS, Span, days, free_starts, starts_in
from personas.world import Activity, World

ANYTHING = Activity(60, ())  # stands in until an activity is chosen


class Options:
    """One persona's room to manoeuvre."""

    __slots__ = ("calendar", "days", "persona", "world")

    def __init__(self, persona: Persona, world: World, today: datetime.date) -> None:
        self.persona, self.world = persona, world
        self.calendar = Calendar(persona.events)
        self.days = days(today)

    def of(self, persona: Persona, agreed: Slots) -> Options:
        """The same calendar, cleared on the day agreed, for a persona with other tastes."""
        other = copy.copy(self)
        other.persona = persona
        if agreed.get("date") in self.calendar.busy and "time" in agreed:
            other.calendar = Calendar([event for event in persona.events if agreed["date"] not in dict(event.spans())])
        return other

    def activity(self, name: str | None) -> Activity:
        return self.world.activities.get(name or "", ANYTHING)

    def starts(self, date: str, activity: Activity, also_busy: Span = 0) -> Span:
        """When the activity could begin on that day. Today's morning is over."""
        if not self.days[0] <= date <= self.days[-1]:
            return 0
        starts = free_starts(self.calendar.busy.get(date, 0) | also_busy, activity.minutes) & starts_in(activity.parts)
        return starts & ~STARTS["morning"] if date == self.days[0] else starts

    def shared_starts(self, date: str, activity: Activity, ground: Ground) -> Span:
        """The same, without what the partner has ruled out."""
        return self.starts(date, activity, ground.theirs.busy.get(date, 0)) & ~ground.theirs.refused.get(date, 0)

    def within(self, wish: Slots, activity: Activity, ground: Ground) -> list[tuple[str, Span]]:
        """The days of a range on which the activity could begin in the range's hours, each with those starts."""
        hours = starts_meant(wish)
        dates = days_meant(wish, ground.focus.today)
        return [(date, starts) for date in dates if (starts := self.shared_starts(date, activity, ground) & hours)]

    def fits(self, slots: Slots, activity: Activity) -> bool:
        """Whether the day, part of the day or clock time in the slots leaves room for the activity."""
        if not self.starts(slots["date"], activity) & starts_meant(slots):
            return False
        exact = "time" in slots and "end_time" not in slots
        return not exact or self.calendar.is_free(slots["date"], slots["time"], activity.minutes)

    def activities(self, ground: Ground) -> list[str]:
        """What is still worth proposing: shared likes, else its own likes, else whatever the partner likes."""
        theirs, persona = ground.theirs.stances, self.persona
        shared = [name for name in persona.likes if theirs.get(name) == "like" and self.has_room(name, ground)]
        return (
            shared
            or [name for name in persona.likes if name not in theirs and self.has_room(name, ground)]
            or [
                name
                for name, stance in theirs.items()
                if stance == "like" and name not in persona.dislikes and self.has_room(name, ground)
            ]
        )

    def has_room(self, name: str, ground: Ground) -> bool:
        activity = self.activity(name)
        for date in reversed(self.days):  # noqa: SIM110 (a plain loop, as this is the agent's commonest question)
            if self.shared_starts(date, activity, ground):
                return True
        return False


def appointment_exists(one: Options, other: Options) -> bool:
    """Whether something that one likes, and neither dislikes, fits both calendars."""
    for name in one.persona.likes + other.persona.likes:
        if name not in one.persona.dislikes and name not in other.persona.dislikes:
            activity = one.activity(name)
            if any(one.starts(date, activity, other.calendar.busy.get(date, 0)) for date in one.days):
                return True
    return False


def suits(appointment: Slots, options: Options) -> bool:
    """Whether the persona can keep the appointment, and does not dislike it."""
    name = appointment["activity"]
    return name not in options.persona.dislikes and options.fits(appointment, options.activity(name))
