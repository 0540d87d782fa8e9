"""Importing a file as a log: the reader for its format, then what all formats share."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from dialogue_manager.log import SYSTEM, USER, Dialogue, Turn
from personas.files import InputError, checked
from simulator.collector import rare_collections
from simulator.corpus.folders import Clips, contents, replacing_folder
from simulator.corpus.importing import dstc2, hyporadise, kaldi, nemo, table
from simulator.corpus.importing.columns import check_roles
from simulator.corpus.importing.scores import Scores
from simulator.corpus.importing.source import Options, Read, Reader, Source, opened
from simulator.corpus.logs import Fields, replacing_log, turn_fault
from simulator.corpus.tidying import folded_speaker

READERS: dict[str, Reader] = {
    "dstc2": dstc2.read,
    "hyporadise": hyporadise.read,
    "nemo": nemo.read,
    "kaldi": kaldi.read,
    "csv": table.read,
    "tsv": table.read,
}
KALDI_OPTIONS = ("reference", "cost_file", "acoustic_cost_file")
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
GUESSING_CHARACTERS = 100_000
SPEAKERS_NAMED = 10


class Imported(msgspec.Struct, frozen=True):
    """What was written. `lists` counts the turns with an N-best list; `notes` say how the file was understood."""

    output: Path
    format: str
    dialogues: int
    turns: int
    lists: int
    notes: list[str]


def import_log(
    source: str | Path, output: str | Path, format: str | None = None, *, overwrite: bool = False, **options: Any
) -> Imported:
    """Write another format's file as a `.jsonl` or `.jsonl.gz` log. `options` are the fields of `Options`."""
    options = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
    given, output = Source(Path(source), checked(options, Options, "options"), []), Path(output)
    name = _format(given, format)
    if output.is_file() and (not overwrite or output.samefile(given.path)):
        raise InputError(f"{output}: exists; give another file, or --overwrite to replace one that is not the source")
    with rare_collections(), ExitStack() as stack:
        file = stack.enter_context(replacing_log(output))
        turns = _Turns(given, output, overwrite, stack)
        # What the scores are is known only once all have been seen.
        spool = stack.enter_context(tempfile.TemporaryFile())
        spool.writelines(msgspec.json.encode(turns.finished(read)) + b"\n" for read in READERS[name](given))
        turns.check()
        spool.seek(0)
        count = 0
        for read in map(msgspec.json.Decoder(Read).decode, spool):
            for turn in read.fields["turns"]:
                turns.scores.convert(turn.get("nbest") or [], read.ranked)
            file.write(msgspec.json.encode(read.fields) + b"\n")
            count += 1
    return Imported(output, name, count, turns.speakers.total(), turns.lists, given.notes)


def _format(source: Source, asked: str | None) -> str:
    if not source.path.exists():
        raise InputError(f"{source.path}: no such file or folder")
    if source.path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{source.path}: is a workbook; save its sheet as CSV UTF-8, and import that")
    name = (asked or _guess(source.path) or "").lower()
    if name not in READERS:
        cause = f"there is no import format {asked!r}" if asked else f"{source.path}: its format is not plain"
        raise InputError(f"{cause}; pass --format with one of {', '.join(READERS)}")
    for option in KALDI_OPTIONS:
        if name != "kaldi" and getattr(source.options, option):
            raise InputError(f"--{option.replace('_', '-')} is only for --format kaldi")
    if name in ("kaldi", "dstc2") and (source.options.costs or source.options.columns):
        raise InputError(f"--costs and --column do not apply to {name}, whose files have a fixed meaning")
    check_roles(source.options.columns)
    return name


def _guess(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if path.is_dir():
        return "dstc2" if any(path.rglob("label.json")) else None
    if suffix in (".json", ".jsonl") and path.is_file():
        with opened(path) as file:
            head = file.read(GUESSING_CHARACTERS)
        if '"audio_filepath"' in head:
            return "nemo"
        if '"asr-hyps"' in head:
            return "dstc2"
        if '"turns"' in head and '"speaker"' in head:
            raise InputError(f"{path}: looks like a log already, which every command reads as it is")
        return "hyporadise" if '"input"' in head and '"output"' in head and '"turns"' not in head else None
    return {".csv": "csv", ".tsv": "tsv", ".flist": "dstc2"}.get(suffix)


class _Turns:
    """Checks each turn, names the system, and makes clips' paths relative to the new log."""

    def __init__(self, source: Source, output: Path, overwrite: bool, stack: ExitStack) -> None:
        self._source, self._options, self._overwrite, self._stack = source, source.options, overwrite, stack
        self._home = output.resolve().parent
        self._cut = self._home / f"{output.name}.clips"
        self._staged: Path | None = None
        root = source.options.audio_root
        self._clips = Clips(source.path.parent, Path(root) if root else None)
        self._way_back = os.path.relpath(source.path.parent.resolve(), self._home)
        self._system = folded_speaker(source.options.system or SYSTEM)
        self.scores, self.speakers, self.lists = Scores(source.options.costs), Counter[str](), 0

    def finished(self, read: Read) -> Read:
        for turn, place in zip(read.fields["turns"], read.places, strict=True):
            typed = checked(turn, Turn, place)
            self.speakers[typed.speaker] += 1
            turn["speaker"] = self._speaker(typed.speaker, place)
            if typed.audio:
                self._audio(turn, place, whole=read.own)
            if fault := turn_fault(msgspec.structs.replace(typed, audio=turn.get("audio"))):
                raise InputError(f"{place}: the turn {fault}")
            if typed.nbest is not None:
                self.lists += 1
                for entry, hypothesis in zip(turn["nbest"], typed.nbest, strict=True):
                    entry |= msgspec.to_builtins(hypothesis)
                if not read.own:
                    self.scores.see(turn["nbest"], place)
        if self._options.language:
            read.fields.setdefault("language", self._options.language)
        checked(read.fields, Dialogue, read.places[0] if read.places else self._source.path)
        return read

    def check(self) -> None:
        if not self.speakers:
            raise InputError(f"{self._source.path}: holds no turns")
        self.scores.check()
        self._source.notes.extend(self._notes())

    def _notes(self) -> Iterator[str]:
        if self._system not in map(folded_speaker, self.speakers):
            names = ", ".join(repr(name) for name, _ in self.speakers.most_common(SPEAKERS_NAMED))
            if self._options.system:
                raise InputError(f"{self._source.path}: no speaker is named {self._options.system!r}, only {names}")
            if len(self.speakers) > 1:
                yield f"No speaker is the system. If one of {names} is the listener, name it with --system."
        if self.scores.probabilities:
            yield "All scores lie from 0 to 1, so they were taken for probabilities and their logarithms written."
        if self._staged:
            yield f"{self._clips.count:,} clips were cut out of longer recordings, into {self._cut}."

    def _speaker(self, name: str, place: str) -> str:
        key = folded_speaker(name)
        if key == SYSTEM != self._system:
            raise InputError(f"{place}: {name!r} speaks here, so --system cannot name {self._options.system!r} as well")
        return SYSTEM if key == self._system else USER if key == USER else name

    def _audio(self, turn: Fields, place: str, *, whole: bool) -> None:
        name = turn.pop("audio").replace("\\", "/")
        if not self._options.audio:
            return
        if whole or turn.get("offset") is None:
            turn["audio"] = Path(os.path.normpath(Path(self._way_back, name))).as_posix()
            return
        # A log's clip is a whole file, so the part of a recording that an offset picks out becomes one.
        start, length = checked([turn.pop("offset"), turn.get("duration")], tuple[float, float | None], place)
        if start < 0 or (length or 0) < 0:
            raise InputError(f"{place}: offset and duration cannot be negative")
        if self._staged is None:
            if self._cut.is_file() or (contents(self._cut) and not self._overwrite):
                raise InputError(f"{self._cut}: exists, and clips would go there; give another output, or --overwrite")
            self._staged = self._stack.enter_context(replacing_folder(self._cut))
        turn["audio"] = (
            f"{self._cut.name}/{self._clips.take(name, place, 'flac', start, length).save(self._staged).path}"
        )
