"""Reading and writing a log: a corpus folder, a `.jsonl` or a `.jsonl.gz`."""

import gzip
import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

import msgspec

from dialogue_manager.log import Dialogue, Turn
from personas.faults import shown
from personas.files import InputError, checked, replacing
from simulator.corpus.tidying import Fields as Fields
from simulator.corpus.tidying import is_scheduling_act, respelt_acts, tidied

FORMAT_VERSION = 1
DESCRIPTION = "corpus.json"
SHARDS = "dialogues-*.jsonl*"
MAX_LINE_CHARACTERS = 50_000_000
MAX_TEXT_CHARACTERS = 20_000
MAX_HYPOTHESES = 1_000
CONTEXT = 20  # bytes quoted on either side of where a line stops being JSON


class Line(msgspec.Struct, frozen=True):
    """A dialogue, with its line's fields (unknown ones as they stand), and its place for error messages."""

    dialogue: Dialogue
    fields: Fields
    place: str


class Log:
    """Iterate over it for its dialogues, which are read one at a time.

    `folder` is what audio paths are relative to. `description` is the corpus.json beside it, if there is one.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not (self.path.is_file() or self.path.is_dir()):
            raise InputError(f"{path}: is a pipe or a device, and a log is read more than once; save it as a file")
        if self.path.suffix.lower() in (".csv", ".tsv") and self.path.is_file():
            raise InputError(f"{path}: is a table; make a log of it with `duologue import`")
        self.folder = self.path if self.path.is_dir() else self.path.parent
        self.files = sorted(self.path.glob(SHARDS), key=_in_order) if self.path.is_dir() else [self.path]
        self.description = read_description(self.folder)
        if self.path.is_dir() and (self.description or {}).get("unfinished"):
            notice = "%s: this corpus is unfinished, and only its finished shards are read; `simulate` resumes it"
            logging.getLogger(__name__).warning(notice, path)
        if not self.files and (inner := sorted(self.path.glob(f"*/{DESCRIPTION}"))):
            raise InputError(f"{path}: holds several corpora; give one, such as {inner[-1].parent}")
        if not self.files:
            raise InputError(f"{path}: holds no dialogues-*.jsonl; give a corpus folder or a .jsonl file")

    def __iter__(self) -> Iterator[Dialogue]:
        return (line.dialogue for line in self.lines())

    def lines(self) -> Iterator[Line]:
        for line in self._tidied():
            try:
                acts = list(respelt_acts(line.dialogue))
            except ValueError as error:
                if self._is_scheduling:
                    raise InputError(f"{line.place}: {error}") from error
                acts = []
            yield _with_acts(line, acts) if acts and self._is_scheduling else line

    def _tidied(self) -> Iterator[Line]:
        return (_line(fields, place) for path in self.files for fields, place in json_lines(path))

    @cached_property
    def _is_scheduling(self) -> bool:
        """Whether every act is Duologue's own. Other domains use `date` and `time` as they please."""
        turns = (turn for line in self._tidied() for turn in line.dialogue.turns)
        return all(is_scheduling_act(act) for turn in turns for act in turn.acts or ())

    def setting(self, name: str) -> Any:
        """One of the settings that our corpus was made with, or None."""
        return (self.description or {}).get("settings", {}).get(name)


def read_description(folder: Path) -> Fields | None:
    """The folder's corpus.json, if it has one of ours."""
    path = folder / DESCRIPTION
    if not path.is_file():
        return None
    try:
        fields = msgspec.json.decode(path.read_text(encoding="utf-8-sig"))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int) or "settings" not in fields:
        return None
    if fields["format"] > FORMAT_VERSION:
        raise InputError(f"{path}: corpus format {fields['format']} comes from a newer Duologue; upgrade to read it")
    checked(fields["settings"], Fields, f"{path}: settings")
    return fields


def json_lines(path: Path) -> Iterator[tuple[Fields, str]]:
    """Each object of a JSON Lines file, gzipped or not, with its place. Blank lines are passed over."""
    number = 0
    try:
        with _opened(path) as file:
            while text := file.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if not text.isspace():
                    yield _object(text, place := f"{path}, line {number}"), place
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}, line {number + 1}: the gzip file is cut off or damaged") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def replacing_log(path: Path) -> Iterator[IO[bytes]]:
    """As `replacing`, but gzipped if the name ends in `.gz`."""
    with replacing(path) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as zipped:
                yield cast(IO[bytes], zipped)
        else:
            yield file


def _opened(path: Path) -> IO[str]:
    """Bytes that are not UTF-8 are let through, so that the line that has them can be named."""
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", errors="surrogateescape")
    return path.open(encoding="utf-8-sig", errors="surrogateescape")


def _object(text: str, place: str) -> Fields:
    if len(text) > MAX_LINE_CHARACTERS:
        raise InputError(f"{place}: over the limit of {MAX_LINE_CHARACTERS:,} characters")
    try:
        value = msgspec.json.decode(text)
    except UnicodeError as error:
        raise InputError(f"{place}: is not UTF-8; save the file as UTF-8") from error
    except RecursionError as error:
        raise InputError(f"{place}: values are nested too deeply") from error
    except msgspec.DecodeError as error:
        cause = malformed(text, error)[1] or ("ends before its JSON does" if text.endswith("\n") else "is cut off")
        raise InputError(f"{place}: {cause}; each line must be one JSON object, in full") from error
    if not isinstance(value, dict):
        raise InputError(f"{place}: is {shown(value)}; each line must be one JSON object")
    return value


def malformed(text: str, error: msgspec.DecodeError) -> tuple[int, str | None]:
    """The line of the text on which it stops being JSON, and why. There is no cause if it only ends too soon."""
    data = text.encode()
    if not (byte := re.search(r"\(byte (\d+)\)", str(error))):
        return data.count(b"\n") + 1, None if "truncated" in str(error) else str(error)
    near = data[max(int(byte[1]) - CONTEXT, 0) : int(byte[1]) + CONTEXT].decode(errors="ignore")
    return data.count(b"\n", 0, int(byte[1])) + 1, f"{error}, near {shown(near.strip())}"


def _in_order(path: Path) -> tuple[int, str]:
    return len(path.name), path.name


def _line(fields: Fields, place: str) -> Line:
    try:
        fields = tidied(fields)
    except ValueError as error:
        raise InputError(f"{place}: {error}") from error
    dialogue = checked(fields, Dialogue, place)
    for number, turn in enumerate(dialogue.turns, 1):
        if fault := turn_fault(turn):
            raise InputError(f"{place}: turn {number} {fault}")
    return Line(dialogue, fields, place)


def _with_acts(line: Line, acts: list[tuple[int, int, Fields]]) -> Line:
    for turn, index, act in acts:
        line.fields["turns"][turn]["acts"][index] |= act
    return Line(checked(line.fields, Dialogue, line.place), line.fields, line.place)


def turn_fault(turn: Turn) -> str | None:
    """Why a log cannot hold this turn, if it cannot."""
    if turn.text is None and turn.nbest is None and turn.audio is None:
        return "has none of text, nbest and audio"
    longest = len(turn.text or "")
    if turn.nbest:
        if len(turn.nbest) > MAX_HYPOTHESES:
            return f"has more than the limit of {MAX_HYPOTHESES:,} hypotheses"
        longest = max(longest, *[len(entry.text) for entry in turn.nbest])
    return f"is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters" if longest > MAX_TEXT_CHARACTERS else None
