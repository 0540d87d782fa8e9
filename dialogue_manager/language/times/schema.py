"""The tables of a pack's times.toml, which docs/times.md explains."""

from typing import Annotated

import msgspec

Fields = dict[str, int]

# What a rule can say about a time, with the least and greatest value of each.
FIELDS = {
    "offset": (-7, 7),
    "weekday": (0, 6),
    "which": (-1, 2),
    "nth": (-1, 5),
    "day": (1, 31),
    "agrees": (1, 1),
    "month": (1, 12),
    "year": (0, 2100),
    "week": (-2, 2),
    "weekend": (1, 1),
    "portion": (0, 3),
    "months": (-1, 1),
    "count": (1, 99),
    "unit": (1, 30),
    "sign": (-1, 1),
    "working": (1, 1),
    "leans": (1, 1),
    "same_day": (1, 1),
    "same_time": (1, 1),
    "hour": (0, 24),
    "minute": (0, 59),
    "before": (1, 59),
    "packed": (100, 2359),
    "until": (1, 24),
    "exact": (1, 1),
    "half": (0, 1),
    "part": (0, 5),
}


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Patterns that set the same fields. The three conditions each name a class for the neighbouring word."""

    match: tuple[str, ...]
    set: Fields = {}
    after: str = ""
    unless_after: str = ""
    unless_before: str = ""
    doubtful: bool = False


class Wording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A phrase to say when each of the named facts has the given value, or lies in the given range."""

    text: str
    when: dict[str, int | tuple[int, int]] = {}
    weight: Annotated[float, msgspec.Meta(gt=0, le=1e6)] = 1.0


class Slips(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Words that are recognised through a typing slip, and real words that must not be taken for one."""

    of: str = ""
    never: str = ""


class Speech(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Whole phrases, the day and clock phrases that they are made of, and replacements that mend agreement."""

    adverbial: tuple[Wording, ...]
    bare: tuple[Wording, ...]
    day: dict[str, tuple[Wording, ...]]
    clock: dict[str, tuple[Wording, ...]]
    agreement: dict[str, str] = {}


class TimesFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of times.toml."""

    values: dict[str, list[str] | dict[int, str]]
    say: Speech
    words: dict[str, str] = {}
    rules: tuple[Rule, ...] = ()
    slips: Slips = Slips()

    def valued(self, name: str) -> dict[int, str]:
        """The patterns of a class of values. A list counts from 0, and skips empty strings."""
        table = self.values[name]
        return table if isinstance(table, dict) else {value: text for value, text in enumerate(table) if text}
