"""Dialogues as the formats receive them: with ids that any toolkit takes, and with their labels."""

import re
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import msgspec

from dialogue_manager.language.normalising import Normaliser
from dialogue_manager.log import Turn
from simulator.corpus.exporting.spans import LateSpans, SpanFinder
from simulator.corpus.exporting.states import State, states
from simulator.corpus.folders import Clip, Clips, Encoding
from simulator.corpus.logs import Fields, Line

MAX_ID = 60  # characters
# Names that a format gives a meaning of its own. A turn's field of such a name is exported as log_NAME.
RESERVED = frozenset(
    ("id", "dialogue", "turn", "today", "spans", "state", "extra", "duration", "offset", "audio_filepath", "file_name",
     "input", "output", "score")
)  # fmt: skip
UNLABELLED: tuple[LateSpans, None] = lambda: None, None


class Row(msgspec.Struct, frozen=True):
    """A turn. `key` and `person` are ASCII letters, digits and underscores; `person` stands for its voice."""

    key: str
    person: str
    number: int  # from 1
    turn: Turn
    line: Line
    spans: LateSpans
    state: State | None

    @property
    def own(self) -> Fields:
        """The turn's fields as the log has them, unknown ones too, but for its clip's path."""
        fields: Fields = self.line.fields["turns"][self.number - 1].copy()
        fields.pop("audio", None)
        return fields

    def flat(self) -> Fields:
        """The turn with its ids and labels, and without what it lacks. Known fields have their documented types."""
        dialogue = self.line.dialogue
        fields = {"id": self.key, "dialogue": str(dialogue.id), "turn": self.number}
        fields |= {"language": dialogue.language, "today": dialogue.today and dialogue.today.isoformat()}
        own = self.own | msgspec.to_builtins(msgspec.structs.replace(self.turn, audio=None))
        fields |= {f"log_{name}" if name in RESERVED else name: value for name, value in own.items()}
        fields |= {"spans": msgspec.to_builtins(self.spans()), "state": self.state}
        return {name: value for name, value in fields.items() if value is not None}


class Labelled(msgspec.Struct, frozen=True):
    """A dialogue. `name` is its id if that is plain and new to the log, and otherwise `key`, which is always both."""

    key: str
    name: str
    line: Line
    rows: list[Row]


class Job(msgspec.Struct, frozen=True):
    """One log to write into one folder. `clips` is None if they are to be left out."""

    dialogues: Iterable[Labelled]
    folder: Path
    clips: Clips | None
    normaliser: Normaliser
    speaker: str | None = None  # whose turns are wanted; None for everyone's

    def rows(self) -> Iterator[Row]:
        return (row for each in self.dialogues for row in each.rows if self.speaker in (None, row.turn.speaker))

    def clip(self, row: Row, encoding: Encoding = "flac") -> Clip | None:
        if self.clips is None or not row.turn.audio:
            return None
        return self.clips.take(row.turn.audio, f"{row.line.place}, turn {row.number}", encoding)

    def recordings(self, encoding: Encoding = "flac") -> Iterator[tuple[Row, Clip]]:
        """The turns that have both text and a clip, which is saved."""
        for row in self.rows():
            if row.turn.text is not None and (clip := self.clip(row, encoding)):
                yield row, clip.save(self.folder)


Writer = Callable[[Job], int]  # returns how many records it wrote


def labelled(lines: Iterable[Line], finder: SpanFinder | None, prefix: str = "") -> Iterator[Labelled]:
    """Without a finder, rows have no spans or states. Keys begin with `prefix`."""
    with closing(sqlite3.connect("")) as seen:  # a temporary file, so that memory stays flat
        seen.execute("CREATE TABLE keys (key TEXT PRIMARY KEY COLLATE NOCASE) WITHOUT ROWID")
        for number, line in enumerate(lines, 1):
            dialogue, name = line.dialogue, str(line.dialogue.id)
            key = first = prefix + plain(name)
            while not seen.execute("INSERT OR IGNORE INTO keys VALUES (?)", (key,)).rowcount:
                key += f"_{number}"
            labels = zip(finder.spans(dialogue), states(dialogue), strict=True) if finder else repeat(UNLABELLED)
            rows = [
                Row(f"{key}_{index:03}", _person(turn, key), index, turn, line, spans, state)
                for index, (turn, (spans, state)) in enumerate(zip(dialogue.turns, labels, strict=False), 1)
            ]
            yield Labelled(key, name if key == first and name and name == name.strip() else key, line, rows)


@lru_cache(1_000)
def plain(name: str) -> str:
    """The name in ASCII letters, digits and underscores. Where more than punctuation is lost, a checksum is added."""
    kept = re.sub(r"[^A-Za-z0-9]", "_", name[:MAX_ID])
    return kept if name.isascii() and 0 < len(name) <= MAX_ID else f"{kept}{zlib.crc32(name.encode()):08x}"


def json_text(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _person(turn: Turn, key: str) -> str:
    return plain(turn.voice) if turn.voice else f"{key}_{plain(turn.speaker)}"
