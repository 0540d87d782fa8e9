"""A log's line as people write it, put into the log's own spelling. A ValueError names the field and the cause."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Any, get_args

from dialogue_manager.acts import CLUSTER_OF, Act
from dialogue_manager.log import SYSTEM, USER, Dialogue, Hypothesis, Turn
from personas.dates import date_of, time_of
from personas.faults import shown
from personas.world import Part

Fields = dict[str, Any]

EARLIEST_PLAIN_HOUR = "08:00"  # "3:00" may well be 15:00, and "9:00" is seldom 21:00


@lru_cache(10_000)
def folded(name: str) -> str:
    """A key or a column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


@lru_cache(10_000)
def folded_speaker(name: str) -> str:
    """A speaker's name as it is compared: "Agent:" and "agent" are one."""
    return unicodedata.normalize("NFKC", name).strip(" \t.:").casefold()


class Keys:
    """Respells keys that differ from ours only in case or punctuation, unless our spelling is there too."""

    def __init__(self, names: Collection[str]) -> None:
        self._exact, self._by_folded = frozenset(names), {folded(name): name for name in names}

    def __call__(self, fields: Fields) -> Fields:
        if self._exact.issuperset(fields):
            return fields
        renamed: dict[str, str] = {}
        for key in fields:
            if (
                (name := self._by_folded.get(folded(key)))
                and name not in fields
                and renamed.setdefault(name, key) != key
            ):
                raise ValueError(f"both {shown(renamed[name])} and {shown(key)} stand for {name}; keep one")
        names = {key: name for name, key in renamed.items()}
        return {names.get(key, key): value for key, value in fields.items()} if names else fields


_DIALOGUE, _TURN, _ACT, _HYPOTHESIS = (Keys(kind.__struct_fields__) for kind in (Dialogue, Turn, Act, Hypothesis))
_LISTS = ("acts", _ACT, "act"), ("heard_acts", _ACT, "act"), ("nbest", _HYPOTHESIS, "text")


def tidied(fields: Fields) -> Fields:
    """What holds for any domain: keys, speakers and `today`. Values of the wrong type are left to be refused."""
    fields = _DIALOGUE(fields)
    if isinstance(today := fields.get("today"), str | int):
        try:
            fields["today"] = date_of(str(today)).isoformat() if today != "" else None
        except ValueError as error:
            raise ValueError(f"today: {error}") from error
    if isinstance(turns := fields.get("turns"), list):
        speakers = {SYSTEM: SYSTEM, USER: USER}
        fields["turns"] = [_turn(turn, speakers) if isinstance(turn, dict) else turn for turn in turns]
    return fields


def _turn(turn: Fields, speakers: dict[str, str]) -> Fields:
    """`speakers` keeps the first spelling of each name in the dialogue."""
    turn = _TURN(turn)
    if isinstance(name := turn.get("speaker"), str):
        turn["speaker"] = speakers.setdefault(folded_speaker(name), name)
    for field, keys, main in _LISTS:
        if field in turn and isinstance(items := turn[field], list):
            turn[field] = [
                keys(item) if isinstance(item, dict) else {main: item} if isinstance(item, str) else item
                for item in items
            ]
    return turn


def _one_of(*choices: str) -> Callable[[str], str]:
    def chosen(text: str) -> str:
        if text.strip().lower() not in choices:
            raise ValueError(f"{shown(text)} is not one of {', '.join(choices)}")
        return text.strip().lower()

    return chosen


def _date(text: str) -> str:
    return date_of(text).isoformat()


def _time(text: str) -> str:
    time = time_of(text)
    if time < EARLIEST_PLAIN_HOUR and re.fullmatch(r"[1-9]([:.]\d\d)*", text.strip()):
        raise ValueError(f"{shown(text)} may be before or after noon; write it as HH:MM, by the 24-hour clock")
    return time


_SLOTS: dict[str, Callable[[str], str]] = {
    "date": _date,
    "end_date": _date,
    "time": _time,
    "end_time": _time,
    "part": _one_of(*get_args(Part)),
    "stance": _one_of("like", "dislike"),
    "topic": str.lower,
} | dict.fromkeys(("activity", "place", "event", "name"), str)
_SLOT_KEYS = Keys(_SLOTS)


def is_scheduling_act(act: Act) -> bool:
    return _act_name(act.act) in CLUSTER_OF


def respelt(act: Act) -> Act:
    """A scheduling act with its name and values in our notation: the same object, if they are so already."""
    name, slots = _act_name(act.act), act.slots and _slots(act.slots)
    return act if name == act.act and slots == act.slots else Act(name, slots)


def respelt_acts(dialogue: Dialogue) -> Iterator[tuple[int, int, Fields]]:
    """The true acts that a scheduling log should have in another spelling, each after its turn's index and its own."""
    for turn_index, turn in enumerate(dialogue.turns):
        for index, act in enumerate(turn.acts or ()):
            try:
                tidy = respelt(act)
            except ValueError as error:
                raise ValueError(f"turn {turn_index + 1}, act {index + 1}: {error}") from error
            if tidy is not act:
                yield turn_index, index, {"act": tidy.act} | ({"slots": tidy.slots} if act.slots else {})


@lru_cache(1_000)
def _act_name(name: str) -> str:
    return re.sub(r"[ _]", "-", name.strip().lower())


def _slots(slots: Fields) -> Fields:
    """A scheduling slot that is null or empty was not given."""
    tidy = {}
    for slot, value in _SLOT_KEYS(slots).items():
        if slot not in _SLOTS:
            tidy[slot] = value
        elif isinstance(value, str) and value:
            tidy[slot] = _value(slot, value)
        elif value not in (None, ""):
            raise ValueError(f"{slot} must be text, not {shown(value)}")
    return tidy


@lru_cache(10_000)
def _value(slot: str, text: str) -> str:
    try:
        return _SLOTS[slot](text)
    except ValueError as error:
        raise ValueError(f"{slot}: {error}") from error
