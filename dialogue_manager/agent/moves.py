"""The acts without slots, and small pieces that every part of the policy uses."""

from collections.abc import Callable, Sequence

from dialogue_manager.acts import Act, Slots

ACCEPT = Act("accept")
ACKNOWLEDGE = Act("acknowledge")
ADDRESS = Act("address")
AFFIRM = Act("affirm")
CLOSING = Act("closing")
DELIBERATION = Act("deliberation")
GARBAGE = Act("garbage")
GIVE_UP = Act("closing", {"topic": "later"})
NEGATE = Act("negate")
OPENING = Act("opening")
PARDON = Act("request-clarification")
REJECT = Act("reject")
REQUEST_RESPONSE = Act("request-response")

LONGEST_TURN = 3  # acts
PADDING = ("garbage", "request-response", "acknowledge", "deliberation", "task-definition")
SPELT_OUT_BY = ("accept", "reject", "state-constraint", "information")  # after a bare yes or no

Chance = Callable[[], float]  # the `random` method of the dialogue's generator


def pick[T](items: Sequence[T], random: Chance) -> T:
    return items[int(random() * len(items))]


def about(slots: Slots, topic: str) -> Slots:
    """The slots that say which activity, which place, or when. Empty if they do not, or give a range."""
    if topic in ("activity", "place"):
        return {topic: slots[topic]} if topic in slots else {}
    if "date" not in slots or "end_date" in slots or "end_time" in slots:
        return {}
    finer = "time" if "time" in slots else "part" if "part" in slots else "date"
    return {"date": slots["date"], finer: slots[finer]}


def gist(slots: Slots) -> Slots:
    """The one thing in a proposal that an answer would echo."""
    return about(slots, "date") or about(slots, "activity") or about(slots, "place")


def is_loose(slots: Slots) -> bool:
    """Whether the slots give a range of days or hours, or hours without a day."""
    return "end_date" in slots or "end_time" in slots or ("date" not in slots and ("time" in slots or "part" in slots))


def suggesting(slots: Slots) -> list[Act]:
    """A proposal as acts. A place gets a sentence of its own."""
    if "place" not in slots or len(slots) == 1:
        return [Act("suggest", slots)]
    rest = {name: value for name, value in slots.items() if name != "place"}
    return [Act("suggest", rest), Act("suggest", about(slots, "place"))]


def shortened(acts: list[Act], room: int) -> list[Act]:
    """The acts without those that add nothing, until they fit the room or none such is left."""
    if len(acts) <= room:
        return acts
    kept, spare = [], len(acts) - room
    for act, following in zip(acts, [*acts[1:], CLOSING], strict=True):
        redundant = act.act in ("affirm", "negate", "reject") and following.act in SPELT_OUT_BY
        if spare and not act.slots and (redundant or act.act in PADDING):
            spare -= 1
        else:
            kept.append(act)
    return kept
