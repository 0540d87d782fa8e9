"""The word classes and inflection tables of a feedback.toml."""

import re
from collections.abc import Iterable

import msgspec

from dialogue_manager.language.phrases import folded
from personas.files import InputError

BEGIN, STOP, QUESTION, COMMA = "<begin>", "<stop>", "<question>", "<comma>"
BUILT_IN = {
    "BEGIN": {BEGIN},
    "STOP": {STOP},
    "Q": {QUESTION},
    "COMMA": {COMMA},
    "CLOCK": {"<clock>"},
    "ORDINAL": {"<ordinal>"},
    "DIGITS": {"<number>", *map(str, range(60))},
}
_SHAPES = {
    "<clock>": re.compile(r"\d\d?([:.]\d\d([ap]m)?|[ap]m)"),
    "<ordinal>": re.compile(r"\d\d?(st|nd|rd|th|\.?[°ºª])"),
    "<number>": re.compile(r"\d{3,}|[06-9]\d"),
}


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Forms of words, a word to a row. `stems` maps a row of endings to the stems that take them."""

    columns: str
    rows: list[str] = []
    stems: dict[str, str] = {}

    def cells(self) -> list[list[str]]:
        """Every row. In a row of endings, `0` is the bare stem."""
        rows = [row.split() for row in self.rows]
        for endings, stems in self.stems.items():
            rows += [
                [stem + end.strip("0") if end != "-" else end for end in endings.split()] for stem in stems.split()
            ]
        return rows


class Vocabulary:
    """Each column of a table is a class too."""

    def __init__(self) -> None:
        self._classes = {name: set(words) for name, words in BUILT_IN.items()}
        self._rows: dict[str, list[dict[str, str]]] = {}
        self._columns: set[str] = set()
        self._known: set[str] = set()
        self._folded: dict[str, str] = {}

    def __contains__(self, word: str) -> bool:
        return word in self._known

    def add_table(self, table: Table) -> None:
        """A cell of `-` is a form that the word lacks."""
        columns = table.columns.split()
        self._columns.update(columns)
        for cells in table.cells():
            if len(cells) != len(columns):
                raise InputError(f"the row {' '.join(cells)!r} needs {len(columns)} forms: {table.columns}")
            row = {column: cell for column, cell in zip(columns, cells, strict=True) if cell != "-"}
            for column, word in row.items():
                self.add_class(column, [word])
                self._rows.setdefault(word, []).append(row)

    def add_class(self, name: str, members: Iterable[str]) -> None:
        """Members are words, or classes that are already known."""
        if not name.isupper():
            raise InputError(f"the class {name!r} must be named in capitals")
        self._classes.setdefault(name, set()).update(self.words(members))

    def words(self, members: Iterable[str]) -> frozenset[str]:
        """The words that these words and classes stand for."""
        words: set[str] = set()
        for member in members:
            if member in self._classes:
                words |= self._classes[member]
            elif not member or member != member.lower():
                raise InputError(f"{member!r} is neither a class nor a word in lower case")
            else:
                words.add(member)
                self._known.add(member)
                self._folded.setdefault(folded(member), member)
        return frozenset(words)

    def key(self, token: str) -> str:
        """The word that rules see. An unknown one may be a known one typed without its accent or apostrophe."""
        if token[0].isdigit():
            return next((key for key, shape in _SHAPES.items() if shape.fullmatch(token)), token)
        return token if token in self._known else self._folded.get(token, token)

    def has_column(self, column: str) -> bool:
        """Whether any table has this column."""
        return column in self._columns

    def inflected(self, word: str, column: str) -> str | None:
        """The word's form in this column, from the first row that has both."""
        return next((row[column] for row in self._rows.get(word, ()) if column in row), None)
