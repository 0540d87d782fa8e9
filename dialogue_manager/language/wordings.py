"""Wordings: sentence templates, the acts they perform, and the places in a dialogue where they fit."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from dialogue_manager.acts import ACTS, Act, Slots
from dialogue_manager.language.templates import expand
from personas.files import InputError, checked, read_toml

MAX_VARIANTS = 200  # sentences that one template may stand for
TOPICS = ("wellbeing", "likes", "plans", "past", "later", "activity", "date", "time", "place")
WHEN_SLOTS = frozenset(("date", "end_date", "part", "time", "end_time"))
WHEN_STYLES = frozenset(("bare", "named", "full"))
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_LOOSE_SPACE = re.compile(r" (?=[,.?!])")

Shape = Literal["date", "part", "time", "span", "days"]
Forms = Mapping[str, Mapping[str, Mapping[str, str]]]  # slot -> id -> form name -> words
Situation = int  # a set of bits: what the partner just did, and what stands before and after an act in its turn

_MARKS = ("none", *ACTS, *(f"{act}:{topic}" for act in ACTS for topic in TOPICS))
AFTER = {mark: 1 << n for n, mark in enumerate(_MARKS)}
FOLLOWS = {mark: 1 << (len(_MARKS) + n) for n, mark in enumerate(("none", *ACTS))}
PRECEDES = {mark: bit << len(FOLLOWS) for mark, bit in FOLLOWS.items()}


class Group(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One table of a wordings file."""

    say: list[str]
    topic: str | None = None
    stance: Literal["like", "dislike"] | None = None
    when: list[Shape] = []
    after: list[str] = []
    not_after: list[str] = []
    follows: list[str] = []
    not_follows: list[str] = []
    precedes: list[str] = []
    not_precedes: list[str] = []
    weight: float = 1.0


class Wording(msgspec.Struct, frozen=True):
    """A template with its choices spelt out as `variants`. `fills` names the slots that its placeholders take."""

    id: str
    act: str
    fixed: Slots
    fills: frozenset[str]
    variants: tuple[str, ...]
    shapes: tuple[Shape, ...]
    needs: tuple[Situation, ...]
    forbids: Situation
    weight: float

    def fits(self, situation: Situation) -> bool:
        """Whether each condition of the wording holds."""
        return not situation & self.forbids and all(situation & need for need in self.needs)

    def clashes(self, answered: Situation) -> bool:
        """Whether the partner's turn alone rules the wording out."""
        return bool(
            answered & self.forbids or (self.needs and self.needs[0] < FOLLOWS["none"] and not answered & self.needs[0])
        )


def answering(previous: Sequence[Act]) -> Situation:
    """The situation that the partner's turn sets up."""
    situation = 0
    for act in previous:
        situation |= AFTER.get(act.act, 0)
        if "topic" in act.slots:
            situation |= AFTER.get(f"{act.act}:{act.slots['topic']}", 0)
    return situation if previous else AFTER["none"]


def shape_of(slots: Iterable[str]) -> Shape | None:
    """Which kind of time expression these slots need."""
    shapes: dict[str, Shape] = {"end_date": "days", "end_time": "span", "time": "time", "part": "part", "date": "date"}
    present = set(slots)
    return next((shape for slot, shape in shapes.items() if slot in present), None)


def read_wordings(path: Path, forms: Forms, prefix: str = "") -> list[Wording]:
    """The wordings of a file, checked against the forms that the lexicon has."""
    known = {
        slot: set.intersection(*map(set, entries.values())) if entries else set() for slot, entries in forms.items()
    }
    wordings = []
    for act, groups in checked(read_toml(path), dict[str, list[object]], path).items():
        if act not in ACTS:
            raise InputError(f"{path}: [[{act}]] is not an act; choose from {', '.join(ACTS)}")
        for number, table in enumerate(groups, 1):
            where = f"{path}: [[{act}]] number {number}"
            group = checked(table, Group, where)
            if group.weight <= 0:
                raise InputError(f"{where}: weight must be above 0")
            if group.topic not in (None, *TOPICS):
                raise InputError(f"{where}: topic {group.topic!r} is not one of {', '.join(TOPICS)}")
            fixed = {slot: value for slot, value in (("topic", group.topic), ("stance", group.stance)) if value}
            needs, forbids = _conditions(group, where)
            for template in group.say:
                variants = _variants(template, where)
                fills = _fills(variants, known, forms, f"{where}: {template!r}")
                name = f"{prefix}{act}-{zlib.crc32(f'{fixed}{template}'.encode()) & 0xFFFFFF:06x}"
                wordings.append(
                    Wording(name, act, fixed, fills, variants, tuple(group.when), needs, forbids, group.weight)
                )
    return wordings


def _conditions(group: Group, where: str) -> tuple[tuple[Situation, ...], Situation]:
    def bits(marks: list[str], table: dict[str, int]) -> int:
        if unknown := [mark for mark in marks if mark not in table]:
            raise InputError(f"{where}: {unknown[0]!r} in a condition is not an act")
        return sum({table[mark] for mark in marks})

    needs = (bits(group.after, AFTER), bits(group.follows, FOLLOWS), bits(group.precedes, PRECEDES))
    forbids = bits(group.not_after, AFTER) | bits(group.not_follows, FOLLOWS) | bits(group.not_precedes, PRECEDES)
    return tuple(filter(None, needs)), forbids


def _variants(template: str, where: str) -> tuple[str, ...]:
    try:
        return tuple(dict.fromkeys([_LOOSE_SPACE.sub("", text) for text in expand(template, MAX_VARIANTS)]))
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def _fills(variants: Sequence[str], known: Mapping[str, set[str]], forms: Forms, where: str) -> frozenset[str]:
    found = set()
    for variant in variants:
        if not any(map(str.isalpha, variant)):
            raise InputError(f"{where} can come out empty")
        if re.search(r"[{}]", PLACEHOLDER.sub("", variant)):
            raise InputError(f"{where} has an unmatched brace")
        slots = set()
        for placeholder in PLACEHOLDER.findall(variant):
            slot, _, form = placeholder.partition(".")
            slots.add(slot)
            if slot in forms and form not in known[slot]:
                lacking = next((name for name, entry in forms[slot].items() if form not in entry), slot)
                raise InputError(f"{where}: the lexicon has no form {form!r} for {lacking!r}")
            if slot == "when" and form and not WHEN_STYLES.issuperset(form.split(".")):
                raise InputError(f"{where}: the styles of {{when}} are {', '.join(sorted(WHEN_STYLES))}")
            if slot not in (*forms, "when") and placeholder != "name":
                raise InputError(f"{where}: {{{placeholder}}} is not one of activity, place, event, when, name")
        found.add(frozenset(slots))
    if len(found) > 1:
        raise InputError(f"{where}: every choice must fill the same slots")
    return found.pop()
