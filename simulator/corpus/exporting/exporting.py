"""Exporting a log, or a folder of splits, as a whole."""

from collections import Counter
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

import msgspec

from dialogue_manager.language.normalising import Normaliser
from personas.files import InputError
from simulator.collector import rare_collections
from simulator.corpus.exporting.card import RECORD, WHOLE, Split, write_card
from simulator.corpus.exporting.formats import FORMATS, RECORDED
from simulator.corpus.exporting.rows import Job, labelled
from simulator.corpus.exporting.spans import SpanFinder
from simulator.corpus.folders import Clips, contents, replacing_folder
from simulator.corpus.logs import SHARDS, Line, Log
from simulator.models import pack_of

SPLITS = ("train", "dev", "test")


class Export(msgspec.Struct, frozen=True):
    """What was written. A single log is the one split `all`."""

    folder: Path
    format: str
    splits: dict[str, Split]


class _Tally:
    """Counts a log as it is read."""

    def __init__(self, log: Log, progress: Callable[[int], object] | None, before: int) -> None:
        self._log, self._progress, self._before = log, progress, before
        self._dialogues = self._turns = 0
        self._voices: Counter[str] = Counter()

    def lines(self) -> Iterator[Line]:
        for line in self._log.lines():
            self._dialogues += 1
            self._turns += len(line.dialogue.turns)
            self._voices.update(turn.voice for turn in line.dialogue.turns if turn.voice)
            yield line
            if self._progress:
                self._progress(self._before + self._dialogues)

    def split(self, records: int, clips: Clips) -> Split:
        voices, seconds = dict(sorted(self._voices.items())), round(clips.seconds, 3)
        return Split(self._dialogues, self._turns, records, clips.count, seconds, voices, self._log.description)


def export(
    log: str | Path,
    output: str | Path,
    format: str,
    *,
    speaker: str | None = None,
    audio: bool = True,
    audio_root: str | Path | None = None,
    labels: bool = True,
    language: str | Path | None = None,
    overwrite: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Export:
    """Write a log, or a folder that holds train, dev and test corpora, to the folder `output` with a data card.

    Clips are taken only from inside the log's folder, or inside `audio_root`. `speaker` keeps one speaker's turns.
    Without `labels` there are no slot spans or states, which take most of a text corpus's time.
    """
    name, folder, root = format.lower(), Path(output), Path(audio_root) if audio_root else None
    if (chosen := FORMATS.get(name)) is None:
        raise InputError(f"there is no export format {format!r}; choose from {', '.join(FORMATS)}")
    if chosen.needs == RECORDED and not audio:
        raise InputError(f"the {name} format needs the clips; without them, choose parquet or csv")
    logs = _logs(Path(log))
    _check_room(folder, Path(log), overwrite)
    splits: dict[str, Split] = {}
    with rare_collections(), replacing_folder(folder) as staged:
        for split, source in logs.items():
            target, prefix = (staged, "") if split == WHOLE else (staged / split, f"{split}_")
            target.mkdir(exist_ok=True)
            tally = _Tally(source, progress, sum(each.dialogues for each in splits.values()))
            pack, clips = pack_of(source, language), Clips(source.folder, root)
            dialogues = labelled(tally.lines(), SpanFinder(pack) if labels and chosen.labels else None, prefix)
            job = Job(dialogues, target, clips if audio else None, pack.normaliser if pack else Normaliser(), speaker)
            if not (records := chosen.write(job)):
                whose = f" of the speaker {speaker!r}" if speaker else ""
                raise InputError(f"{source.path}: nothing to export as {name}: no turn{whose} has {chosen.needs}")
            splits[split] = tally.split(records, clips)
        write_card(staged, name, chosen.dataset, splits, version("duologue"))
    return Export(folder, name, splits)


def _logs(path: Path) -> dict[str, Log]:
    if path.is_dir() and not any(path.glob(SHARDS)):
        splits = {name: Log(path / name) for name in SPLITS if (path / name).is_dir()}
        if splits:
            return splits
    return {WHOLE: Log(path)}


def _check_room(folder: Path, log: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder for the export")
    if log.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{folder}: holds the log itself; give another folder")
    if contents(folder):
        if not (folder / RECORD).is_file():
            raise InputError(f"{folder}: is not empty, and is not an earlier export; give another folder")
        if not overwrite:
            raise InputError(f"{folder}: holds an export; give another folder, or --overwrite to replace all it holds")
