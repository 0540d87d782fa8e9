"""The common ground: all that has been said, as one side believes it. It holds nothing private."""

import copy
import datetime
from collections.abc import Sequence

from dialogue_manager.acts import Act, Slots
from dialogue_manager.agent.moves import is_loose
from dialogue_manager.focus import Focus
from personas.spans import STARTS, STEP, WHOLE_DAY, Span, between, days, minutes, part_of

WHEN = ("date", "part", "time")
NEGOTIATED = ("activity", *WHEN, "place")
DEPENDENTS = {"activity": ("place",), "date": ("part", "time"), "part": ("time",)}


class Side:
    """What one speaker has said about itself, and what it is waiting for."""

    __slots__ = (
        "busy", "chats", "check", "closed", "goodbyes", "greeted", "last", "misheard", "offer", "question", "refusals",
        "refused", "said", "stances", "summary", "wish",
    )  # fmt: skip

    def __init__(self) -> None:
        self.stances: dict[str, str] = {}  # activity or place -> "like", "dislike" or "refused"
        self.busy: dict[str, Span] = {}  # hours it said were taken
        self.refused: dict[str, Span] = {}  # hours at which it will not begin
        self.refusals = 0  # of days and times
        self.offer: Slots | None = None  # its proposal, until answered
        self.summary = False  # the offer sums up the whole appointment
        self.misheard = False  # the answer to its offer was about something else
        self.question: Act | None = None  # until answered
        self.check: Act | None = None  # its confirm or request-clarification, until answered
        self.said: Sequence[Act] = ()  # its last turn outside such checks
        self.last: Sequence[Act] = ()  # what it would repeat
        self.greeted = False
        self.closed = False  # its last turn said goodbye
        self.goodbyes = 0
        self.wish: Slots = {}  # the range that it last offered, such as next week
        self.chats = 0  # questions of small talk


class Ground:
    """Updated by `record` after every turn: with the true acts for one's own, with the heard acts for the partner's."""

    __slots__ = ("abandoned", "agreed", "earlier", "focus", "mine", "settled", "theirs", "turns")

    def __init__(self, today: datetime.date) -> None:
        self.focus = self.earlier = Focus(today)  # now, and before the last turn
        self.mine, self.theirs = Side(), Side()
        self.agreed: Slots = {}
        self.settled = False  # a summary of the appointment was accepted
        self.abandoned = False
        self.turns = 0

    def copy(self, *, mirrored: bool = False) -> Ground:
        """An independent copy; if `mirrored`, as the partner would hold it."""
        other = copy.copy(self)
        sides = (self.theirs, self.mine) if mirrored else (self.mine, self.theirs)
        other.mine, other.theirs = map(_copy, sides)
        other.agreed = dict(self.agreed)
        return other

    def record(self, acts: Sequence[Act], *, mine: bool, absorbed: int = 0) -> None:
        """Add a turn; one that was not understood has no acts. The first `absorbed` acts have had their effect."""
        speaker, other = (self.mine, self.theirs) if mine else (self.theirs, self.mine)
        if self.refocus(acts):
            speaker.last = acts
        if self.absorb(acts[absorbed:] if absorbed else acts, speaker, other) or absorbed:
            speaker.said, speaker.closed, other.question = acts, acts[-1].act == "closing", None

    def refocus(self, acts: Sequence[Act]) -> bool:
        """Count a turn and follow what it mentions, without believing it. False if it only asks for a repeat."""
        self.turns += 1
        if len(acts) == 1 and acts[0].act == "request-clarification" and not acts[0].slots:
            self.focus = self.earlier  # the last turn will be said again, so it is out of focus
            return False
        self.focus, self.earlier = self.focus.after(acts), self.focus
        return True

    def absorb(self, acts: Sequence[Act], speaker: Side, other: Side) -> bool:
        """Apply acts to the negotiation. False if they are an aside: a check, its answer, or a call to attention."""
        if not acts:
            return False
        check, other.check, speaker.misheard = other.check, None, False
        question = other.question
        answer: bool | None = None
        echo: Slots = {}  # what the answer was about
        proposal: Slots | None = None
        summary = aside = False
        idle = 0
        for act in acts:
            name, slots = act.act, act.slots
            if name == "suggest" or name == "clarification" or name == "task-definition":
                if slots:
                    proposal = _joined(proposal, slots)
                if name == "clarification":
                    answer, aside = None, check is not None
            elif name == "accept" or name == "reject":
                if answer is None or slots:
                    answer, echo = name == "accept", slots or echo
            elif name == "closing":
                speaker.goodbyes += 1
                if slots.get("topic") == "later":
                    self.abandoned = True
                elif answer is None and other.summary and other.offer:  # a goodbye lets a summary stand
                    answer = True
            elif name == "opening" and "topic" not in slots:
                speaker.greeted = True
            elif name == "affirm" or name == "negate":
                if check is not None and check.act == "confirm":
                    aside = True
                elif question is not None and question.slots.get("topic") == "likes" and "activity" in question.slots:
                    speaker.stances[question.slots["activity"]] = "like" if name == "affirm" else "dislike"
                elif answer is None:
                    answer = name == "affirm"
            elif name == "state-constraint":
                covered = self._constrain(speaker, slots)
                if other.offer and answer is None and (other.offer.get("date") in covered or not covered):
                    answer = False  # a bare "I'm busy" is about the offer too
                elif answer is False and not echo and "date" in slots and covered and "date" in (other.offer or ()):
                    echo = {} if other.offer and other.offer["date"] in covered else {"date": covered[0]}
            elif name == "information":
                if "stance" in slots and "activity" in slots:
                    speaker.stances[slots["activity"]] = slots["stance"]
                    if slots["stance"] == "dislike" and self._concerns(other, slots["activity"]):
                        answer, echo = False, {"activity": slots["activity"]}
                elif "event" in slots and "part" in slots:
                    self._constrain(speaker, slots)
            elif name == "confirm-appointment":
                proposal, summary = slots, True
            elif name == "request-suggestion":
                speaker.question = act
                if "date" in slots or is_loose(slots):
                    speaker.wish = slots
            elif name == "request-information" or name == "opening":
                speaker.question = act
                speaker.chats += 1
            elif name == "confirm" and slots and not (other.offer or self.agreed or any(a.slots for a in other.said)):
                proposal = _joined(proposal, slots)  # "Friday?" checks nothing if nothing was said
            elif name == "confirm" or name == "request-clarification":
                speaker.check, aside = act, True
            elif name != "acknowledge":
                idle += 1
        if answer is not None or proposal is not None:
            self._negotiate(speaker, other, answer, echo, proposal, summary)
        return not aside and idle < len(acts)

    def _concerns(self, other: Side, activity: str) -> bool:
        return activity == (other.offer or {}).get("activity", self.agreed.get("activity"))

    def _constrain(self, speaker: Side, slots: Slots) -> Sequence[str]:
        """Note when the speaker is not free, and give the days concerned."""
        covered = days_meant(slots, self.focus.today) if "date" in slots or is_loose(slots) else ()
        for day in covered:
            if "time" in slots and "end_time" in slots:
                speaker.busy[day] = speaker.busy.get(day, 0) | starts_meant(slots)
            else:
                speaker.refused[day] = speaker.refused.get(day, 0) | starts_meant(slots)
        if self.agreed.get("date") in covered and not starts_meant(self.agreed) & ~starts_meant(slots):
            self._withdraw("time" if "time" in slots else "part" if "part" in slots else "date")
            self._withdraw("time")
        return covered

    def _negotiate(
        self, speaker: Side, other: Side, answer: bool | None, echo: Slots, proposal: Slots | None, summary: bool
    ) -> None:
        offer = other.offer
        if offer is None:
            if answer is False and echo:
                self._decline(speaker, echo)
            elif answer and proposal is None and differences(echo, self.agreed):
                proposal = echo
        elif echo and differences(echo, offer) and (answer or proposal is None) and not is_loose(offer):
            other.misheard = True
            return
        else:
            other.offer = None
            if answer:
                self._agree(offer)
                self.settled = self.settled or other.summary
                if proposal is None and not echo.keys() <= self.agreed.keys():
                    proposal = echo  # "Friday at three, then" accepts the day and proposes the hour
            else:
                objection = echo or (offer if answer is False and not other.summary else proposal or {})
                if answer is False:
                    self._decline(speaker, objection)
                elif other.summary:
                    self._agree(offer)  # a correction leaves the rest of the summary standing
                about_when = "date" in objection and not (proposal and "activity" in proposal)
                if "activity" in offer and about_when:  # arguing over the day takes the activity as given
                    self._agree({"activity": offer["activity"]})
        if proposal is not None:
            self._propose(speaker, proposal, summary)

    def _propose(self, speaker: Side, slots: Slots, summary: bool) -> None:
        if summary:
            slots = {name: value for name, value in self.agreed.items() if name != "part"} | slots
            summary = "activity" in slots and "date" in slots and "time" in slots and not is_loose(slots)
        elif speaker.offer is not None:  # a repair of one slot keeps the others
            slots = _joined(speaker.offer, slots)
            summary = speaker.summary and "time" in slots and not is_loose(slots)
        if not slots:
            return
        speaker.offer, speaker.summary = slots, summary
        if is_loose(slots):
            speaker.wish = slots
        if "activity" in slots:
            speaker.stances.setdefault(slots["activity"], "like")
        if not summary and (changed := differences(slots, self.agreed)):
            self._withdraw(changed[0])

    def _agree(self, slots: Slots) -> None:
        if is_loose(slots):  # agreeing to a range fixes nothing within it
            unfixed = WHEN if "end_date" in slots else WHEN[1:]
            slots = {name: value for name, value in slots.items() if name not in unfixed}
        if changed := differences(slots, self.agreed):
            self._withdraw(changed[0])
        for name in NEGOTIATED:
            if name in slots:
                self.agreed[name] = slots[name]
        if "time" in self.agreed:
            self.agreed.pop("part", None)

    def _decline(self, speaker: Side, slots: Slots) -> None:
        if "date" in slots:
            for day in days_meant(slots, self.focus.today):
                speaker.refused[day] = speaker.refused.get(day, 0) | starts_meant(slots)
            speaker.refusals += 1
            if slots["date"] == self.agreed.get("date") and not differences(slots, self.agreed):
                self._withdraw("time" if "time" in slots else "part" if "part" in slots else "date")
        elif name := "activity" if "activity" in slots else "place" if "place" in slots else None:
            if speaker.stances.get(slots[name]) != "dislike":
                speaker.stances[slots[name]] = "refused"
            if self.agreed.get(name) == slots[name]:
                self._withdraw(name)

    def _withdraw(self, name: str) -> None:
        """Drop an agreed slot, and those that depend on it."""
        for dependent in (name, *DEPENDENTS.get(name, ())):
            self.agreed.pop(dependent, None)
        self.settled = self.settled and name == "place"


def differences(slots: Slots, other: Slots) -> list[str]:
    """The negotiated slots on which the two contradict each other, broadest first."""
    if not slots or not other:
        return []
    for name, value in slots.items():
        if other.get(name, value) != value:
            return [name for name in NEGOTIATED if name in slots and name in other and slots[name] != other[name]]
    timed, vague = (slots, other) if "time" in slots else (other, slots)
    return ["part"] if "time" in timed and "part" in vague and part_of(timed["time"]) != vague["part"] else []


def days_meant(slots: Slots, today: datetime.date) -> Sequence[str]:
    """The one day that the slots name, or the days of the calendar within their range."""
    if "date" in slots and "end_date" not in slots:
        return (slots["date"],)
    return [day for day in days(today) if slots.get("date", day) <= day <= slots.get("end_date", day)]


def starts_meant(slots: Slots) -> Span:
    """The starting times that a clock time, a part of the day or a bare date stands for."""
    if "end_time" in slots:
        past_midnight = slots["end_time"] <= slots.get("time", "00:00")
        return between(slots.get("time"), None if past_midnight else slots["end_time"])
    if "time" in slots:
        return 1 << minutes(slots["time"]) // STEP
    return STARTS.get(slots.get("part", ""), WHOLE_DAY)


def _joined(proposal: Slots | None, slots: Slots) -> Slots:
    """Two proposals in one turn: the later day or time replaces the earlier."""
    if proposal is None:
        return slots
    hours = ("part", "time", "end_time")
    replaced = ("end_date", *hours) if "date" in slots else hours if "time" in slots or "part" in slots else ()
    return {name: value for name, value in proposal.items() if name not in replaced} | slots


def _copy(side: Side) -> Side:
    other = copy.copy(side)
    other.stances, other.busy, other.refused = dict(side.stances), dict(side.busy), dict(side.refused)
    return other
