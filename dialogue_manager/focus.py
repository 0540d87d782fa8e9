"""What the next words may lean on: ellipsis and references are resolved against the focus."""

import datetime
from collections.abc import Sequence

import msgspec

from dialogue_manager.acts import Act


class Focus(msgspec.Struct, frozen=True, gc=False):
    """Today's date, the latest value given to each slot by either side, and the turn being answered."""

    today: datetime.date
    date: str | None = None
    part: str | None = None
    time: str | None = None
    activity: str | None = None
    place: str | None = None
    previous: Sequence[Act] = ()

    def after(self, acts: Sequence[Act]) -> Focus:
        """The focus once a turn with these acts has been spoken."""
        date, part, time, activity, place = self.date, self.part, self.time, self.activity, self.place
        for act in acts:
            if slots := act.slots:
                if slots.get("date", date) != date:
                    date, part, time = slots["date"], None, None
                part = slots.get("part", part)
                time = slots.get("time", time)
                activity = slots.get("activity", activity)
                place = slots.get("place", place)
        return Focus(self.today, date, part, time, activity, place, acts)
