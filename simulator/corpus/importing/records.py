"""Rows of a table, or flat JSON records, as turns."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec

from dialogue_manager.log import USER, Turn
from personas.files import InputError
from simulator.corpus.importing import cells
from simulator.corpus.importing.columns import roles
from simulator.corpus.importing.source import Source
from simulator.corpus.logs import Fields

OWN_EXPORT = "dialogue_extra"  # the column that marks our own table
DERIVED = ("spans", "state")  # labels that our exports work out from the rest
KNOWN = (*Turn.__struct_fields__, "phenomena", "clean", "corrected", "translation", "offset", "duration")


class Record(msgspec.Struct, frozen=True):
    """A turn, or one hypothesis of a turn. `about` is what it says of its dialogue."""

    place: str
    dialogue: str | None
    number: str | None
    rank: float | None
    single: bool  # its list is one hypothesis, to which other rows may add
    turn: Fields
    about: Fields
    own: bool = False  # it is from our own export


class Layout:
    """Reads rows that have one header. Columns that we do not know become fields of the turn."""

    def __init__(self, header: Sequence[str], source: Source, defaults: Mapping[str, str], decimal: str | None) -> None:
        self._options, self._decimal, self._header = source.options, source.options.decimal or decimal, header
        columns = {role: name for role, name in defaults.items() if name in header} | source.options.columns
        self.roles = roles(header, columns)
        taken, self._own = set(self.roles.values()), OWN_EXPORT in header
        self._names = {position: role for role, position in self.roles.items()}
        for position, name in enumerate(header):
            usual = re.sub(r"[\s-]+", "_", name.lower())
            if position not in taken and not (name in DERIVED and "turn" in header):
                name = usual if usual in KNOWN else name or f"column{position + 1}"
                self._names[position] = f"other_{name}" if name in self.roles or name in columns else name
        self._ranks = sorted(int(role[10:]) for role in self.roles if re.fullmatch(r"hypothesis\d+", role))

    def __str__(self) -> str:
        return ", ".join(f"{role}={self._header[at]!r}" for role, at in sorted(self.roles.items(), key=lambda x: x[1]))

    def record(self, values: Sequence[Any], place: str) -> Record:
        row = _Row({name: values[at] for at, name in self._names.items() if at < len(values)}, place)
        dialogue, number = row.take("dialogue", str), row.take("turn", str)
        rank = row.take("rank", self._number)
        about = {"language": row.take("language", str), "today": row.take("today", self._date)}
        single = "hypothesis" in self.roles and "nbest" not in self.roles and not self._ranks
        turn = {name: row.take(name, convert) for name, convert in self._converters.items()}
        turn["nbest"] = self._nbest(row)
        extra: Fields = {}
        if self._own:
            extra = row.take("extra", _object) or {}
            about |= row.take(OWN_EXPORT, _object) or {}
        turn = _present(turn | row.rest()) | extra
        return Record(place, dialogue, number, rank, single, turn, _present(about), self._own)

    @cached_property
    def _converters(self) -> dict[str, Callable[[Any], Any]]:
        kinds: list[tuple[str, Callable[[Any], Any]]] = [
            ("speaker text audio voice", str),
            ("acts heard_acts", cells.acts),
            ("start end offset duration", lambda value: cells.seconds(value, self._decimal)),
            ("snr confidence", self._number),
            ("unseen off_policy", cells.flag),
            ("wordings phenomena", lambda value: cells.items(value, ";,|")),
        ]
        return {name: convert for names, convert in kinds for name in names.split() if name in self._names.values()}

    def _nbest(self, row: _Row) -> list[Any] | None:
        if self._ranks:
            pairs = [(row.take(f"hypothesis{n}", str), row.take(f"score{n}", self._number)) for n in self._ranks]
            return [_hypothesis(*pair) for pair in pairs if pair != (None, None)] or None
        entries = row.take("nbest", self._entries)
        if entries is None and "hypothesis" in self.roles:
            pair = row.take("hypothesis", str), row.take("score", self._number)
            return None if pair == (None, None) else [_hypothesis(*pair)]
        if entries and (scores := row.take("score", lambda value: [*map(self._score, cells.items(value, "|;"))])):
            if len(scores) != len(entries):
                raise InputError(f"{row.place}: {len(entries)} hypotheses, but {len(scores)} scores")
            return [entry | _present({"score": score}) for entry, score in zip(entries, scores, strict=True)]
        return entries  # type: ignore[no-any-return]

    def _entries(self, value: object) -> list[Fields]:
        """Each hypothesis is a text, an object with one, or a pair of text and score."""
        entries = []
        for item in cells.items(value):
            match item:
                case str():
                    entries.append({"text": item})
                case [str(text), score]:
                    entries.append(_hypothesis(text, self._score(score)))
                case {"text": str()}:
                    entries.append(item | _present({"score": self._score(item.get("score"))}))
                case _:
                    raise ValueError('a hypothesis must be a text, [text, score] or {"text": ..., "score": ...}')
        return entries

    def _score(self, value: object) -> float | None:
        return None if cells.is_missing(value) else self._number(value)

    def _number(self, value: object) -> float:
        return cells.number(value, self._decimal)

    def _date(self, value: object) -> str:
        return cells.date(value, self._options.date_order)


class _Row:
    """Values by our names, each of which is taken once."""

    def __init__(self, values: Fields, place: str) -> None:
        self._values, self.place = values, place

    def take(self, name: str, convert: Callable[[Any], Any]) -> Any:
        if (value := self._values.pop(name, None)) is None:
            return None
        literal = convert is str or name in ("acts", "heard_acts")  # "none" may be said, and "na" is an act in SwDA
        if (not literal and cells.is_missing(value)) or (convert is not str and value == ""):
            return None
        try:
            if convert is str and isinstance(value, list | dict):
                raise ValueError("must be text")
            return convert(value)
        except ValueError as error:
            raise InputError(f"{self.place}, {name}: {error}") from error

    def rest(self) -> Fields:
        return self._values


def json_records(
    entries: Iterable[tuple[Fields, str]], source: Source, defaults: Mapping[str, str], needed: str
) -> Iterator[Record]:
    """Records that need not all have the same keys, but must have the one that we call `needed`."""
    layouts: dict[tuple[str, ...], Layout] = {}
    for fields, place in entries:
        if (keys := tuple(fields)) not in layouts:
            layouts[keys] = Layout(keys, source, defaults, ".")
        if needed not in layouts[keys].roles:
            name = source.options.columns.get(needed, defaults[needed])
            raise InputError(f"{place}: has no {name!r}; if its name is another, pass --column {needed}=NAME")
        record = layouts[keys].record(list(fields.values()), place)
        record.turn.setdefault("speaker", USER)
        yield record
    for role, name in source.options.columns.items():
        if layouts and not any(role in layout.roles for layout in layouts.values()):
            raise InputError(f"{source.path}: no record has the key {name!r}")


def _hypothesis(text: str | None, score: float | None) -> Fields:
    return _present({"text": text or "", "score": score})


def _present(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}


def _object(value: object) -> Fields:
    if not isinstance(fields := cells.json_value(value) if isinstance(value, str) else value, dict):
        raise ValueError("must be a JSON object")
    return fields
