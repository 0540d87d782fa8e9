"""Which of the acts that some words could perform is likeliest, given the turn they answer, and with what slots."""

from collections.abc import Sequence

from dialogue_manager.acts import CLUSTER_OF, Act, Slots
from dialogue_manager.focus import Focus
from dialogue_manager.language.wordings import AFTER, WHEN_SLOTS, Situation, answering

OUT_OF_PLACE = 3.5  # the cost of a wording where it does not belong

_VALUES = WHEN_SLOTS | {"activity", "place"}
_CARRIES = dict.fromkeys(
    ("suggest", "accept", "reject", "confirm", "clarification", "confirm-appointment"), _VALUES
) | {
    "task-definition": _VALUES,
    "request-suggestion": _VALUES,
    "request-information": WHEN_SLOTS | {"activity"},
    "information": _VALUES | {"event"},
    "state-constraint": WHEN_SLOTS | {"event"},
    "deliberation": WHEN_SLOTS,
    "closing": _VALUES,
    "opening": frozenset({"name"}),
    "address": frozenset({"name"}),
}


def _after(*marks: str) -> Situation:
    return sum(AFTER[mark] for mark in marks)


_PROPOSAL = _after("suggest", "confirm-appointment", "task-definition", "request-response", "clarification")
_AGREED = _after("confirm-appointment", "closing")
_CHECK_ANSWERED = answering([Act("affirm")])  # the proposal that was checked still stands

# What makes an act, or an act on a topic, expected; and by how much that lowers its cost.
_EXPECTED: dict[tuple[str, str | None], tuple[Situation, float]] = {
    ("affirm", None): (_after("confirm", "request-information"), 1.5),
    ("negate", None): (_after("confirm", "request-information"), 0.5),
    ("clarification", None): (_after("request-clarification", "confirm"), 1.5),
    ("information", "plans"): (_after("request-information:plans"), 1.5),
    ("information", "past"): (_after("request-information:past"), 1.5),
    ("information", "wellbeing"): (_after("opening:wellbeing"), 2.0),
    ("information", "like"): (_after("request-information:likes"), 2.0),
    ("information", "dislike"): (_after("request-information:likes"), 2.0),
    ("opening", "wellbeing"): (_after("opening", "opening:wellbeing"), 1.0),
    ("request-information", "plans"): (_after("request-information:plans"), 1.5),
    ("request-information", "likes"): (_after("request-information:likes"), 2.0),
}


def act_of(name: str, fixed: Slots, values: Slots) -> Act:
    """The act with those of the values that it can carry. What fills a calendar is an event, even if it is tennis."""
    if not values:
        return Act(name, dict(fixed))
    carried = _CARRIES.get(name, ())
    slots = fixed | {slot: value for slot, value in values.items() if slot in carried}
    if "event" in carried and "stance" not in fixed and "activity" in values:
        slots.pop("activity", None)
        slots.setdefault("event", values["activity"])
    return Act(name, slots)


def misfit(act: Act, focus: Focus, answered: Situation, earlier: Sequence[Act]) -> float:
    """How much less likely the context makes an act; below zero if it is expected. `earlier` is the turn so far."""
    name, slots = act.act, act.slots
    if name == "accept":
        return _acceptance(slots, focus, answered, earlier)
    if name == "suggest" and slots.get("date", "9") < focus.today.isoformat():
        return 1.0
    if name == "request-response":
        return -1.5 if earlier and earlier[-1].act == "suggest" else 0.0
    if name == "confirm":
        one_thing = len(slots.keys() & {"date", "activity", "place"}) == 1
        return -1.0 if answered & _PROPOSAL and one_thing and not _news(slots, focus) else 0.0
    if name == "confirm-appointment":
        whole = "time" in slots and "activity" in slots and focus.time and _news(slots, focus) < 2
        return (-1.5 if "accept" in [act.act for act in (*focus.previous, *earlier)] else -1.0) if whole else 0.0
    if name == "closing" and answered & _AGREED and slots.keys() <= {"date"}:
        return -1.0
    topic = slots.get("topic") or slots.get("stance")
    situation, gain = _EXPECTED.get((name, topic), (0, 0.0))
    if situation & answered:
        return -gain
    return (
        0.8
        if topic == "wellbeing"
        and name == "information"
        and (answered & _PROPOSAL or (earlier and earlier[-1].act != "opening"))
        else 0.0
    )


def wording_misfit(act: Act, conditional: bool, focus: Focus, answered: Situation, earlier: Sequence[Act]) -> float:
    """The like for the act of a wording, which context doubts less. A `conditional` one has said where it fits."""
    if act.act == "accept":
        return max(0.0, _acceptance(act.slots, focus, answered, earlier) - (0.0 if conditional else 0.9)) * 3
    if act.act == "suggest":
        return OUT_OF_PLACE if act.slots.get("date", "9") < focus.today.isoformat() else 0.0
    if act.act == "closing":
        return OUT_OF_PLACE * ("end_time" in act.slots)  # "until four" is no farewell
    # "I have nothing on Friday" offers the day, unless the partner asked about plans.
    no_plans = act.act == "information" and act.slots.get("topic") == "plans" and "event" not in act.slots
    return OUT_OF_PLACE * (no_plans and "date" in act.slots and not answered & AFTER["request-information:plans"])


def _acceptance(slots: Slots, focus: Focus, answered: Situation, earlier: Sequence[Act]) -> float:
    news = _news(slots, focus)
    if earlier and CLUSTER_OF[earlier[-1].act] == "refuse" and (news or not slots):
        return 1.7 if slots else 0.8
    if not focus.previous:
        return -0.8 if earlier and earlier[-1].act == "affirm" else 0.0
    if answered == _CHECK_ANSWERED and not news:
        return 0.0
    if answered & _PROPOSAL:
        return (-0.8, 0.0, 0.9)[news]
    return 1.7 if answered & AFTER["request-suggestion"] and news else 0.9


def _news(slots: Slots, focus: Focus) -> int:
    """0 if the slots repeat the focus, 1 if they add to it, and 2 if they contradict it."""
    news = 0
    for slot in ("date", "part", "time", "activity", "place"):
        if slot in slots and slots[slot] != (known := getattr(focus, slot)):
            news = max(news, 1 if known is None else 2)
    return news
