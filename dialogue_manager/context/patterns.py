"""Turn patterns that occur only where a recogniser has erred (Wu and Seneff, section 4 and Table 1)."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from dialogue_manager.context.corpus import Script
from dialogue_manager.context.turn_types import NO_ACT, turns_of, type_of_turn

LENGTHS = (2, 3, 4)

Pattern = tuple[str, ...]


class AbnormalPattern(msgspec.Struct, frozen=True):
    """Consecutive turn types that the errorful logs have `count` times and the true ones never."""

    types: Pattern
    count: int
    shortest: Pattern  # its shortest stretch that is itself abnormal


class PatternRow(msgspec.Struct, frozen=True):
    """One row of Table 1."""

    length: int
    abnormal: int
    by_shortest: dict[int, int]  # how many of them have a shortest abnormal part of each length, from 1 to `length`
    patterns: list[AbnormalPattern]  # commonest first


def count_patterns(script: Script, *, scheduling: bool) -> Counter[Pattern]:
    """Every short row of turn types in a dialogue. None reaches across a turn without acts."""
    types = tuple(type_of_turn(clauses, scheduling) for clauses in turns_of(script))
    return Counter(window for n in (1, *LENGTHS) for window in _windows(types, n) if NO_ACT not in window)


def abnormal_patterns(normal: Counter[Pattern], heard: Counter[Pattern]) -> list[PatternRow]:
    """The table, with one row for each length, from the patterns of the true dialogues and of the errorful ones."""
    rows = []
    for length in LENGTHS:
        patterns = [
            AbnormalPattern(types, count, next(part for part in _parts(types) if part not in normal))
            for types, count in heard.most_common()
            if len(types) == length and types not in normal
        ]
        shortest = Counter(len(pattern.shortest) for pattern in patterns)
        rows.append(PatternRow(length, len(patterns), {n: shortest[n] for n in range(1, length + 1)}, patterns))
    return rows


def _parts(types: Pattern) -> Iterator[Pattern]:
    """Every stretch, shortest first."""
    return (window for length in range(1, len(types) + 1) for window in _windows(types, length))


def _windows(types: Pattern, length: int) -> Iterator[Pattern]:
    return (types[start : start + length] for start in range(len(types) - length + 1))
