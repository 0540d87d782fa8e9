"""Transcribed recordings, from a log with audio or from a manifest."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from dialogue_manager.log import USER, variant
from personas.files import InputError, checked
from recognition.audio import Samples
from simulator.corpus.logs import MAX_TEXT_CHARACTERS, Log, json_lines
from simulator.models import only_language, pack_of
from simulator.transcribing import Clip, manifest_clip, manifest_lines


class Recording(msgspec.Struct, frozen=True):
    """`speaker` is None where the source does not say. `listed` is what Whisper made of it in one of our corpora."""

    clip: Clip
    text: str
    speaker: str | None
    listed: tuple[str, ...] = ()

    @property
    def identity(self) -> tuple[Path, float]:
        return self.clip.path.resolve(), self.clip.start

    def check(self) -> None:
        self.clip.check()

    def read(self) -> Samples:
        return self.clip.read()


class Label(msgspec.Struct, frozen=True):
    """What we read of a manifest's line beside its audio."""

    text: str
    speaker: str | int | None = None
    speaker_id: str | int | None = None


def read_recordings(source: str | Path) -> tuple[list[Recording], str | None]:
    """The recordings, and their language if the source is a log."""
    path = Path(source)
    if path.is_file() and "turns" not in map(str.lower, next(json_lines(path), ({}, ""))[0]):
        recordings, language = list(_of_manifest(path)), None
    else:
        log = Log(path)
        named, pack = only_language(log), pack_of(log, log.setting("user_language"))
        recordings, language = list(_of_log(log)), pack.language if pack else named
    if not recordings:
        raise InputError(f"{path}: has nothing with both audio and text; give a speech corpus or a manifest")
    return recordings, language


def _of_manifest(path: Path) -> Iterator[Recording]:
    for fields, place in manifest_lines(path):
        label = checked(fields, Label, place)
        if len(label.text) > MAX_TEXT_CHARACTERS:
            raise InputError(f"{place}: its text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        speaker = label.speaker_id if label.speaker is None else label.speaker
        yield Recording(
            manifest_clip(fields, path.parent, place), label.text, None if speaker is None else str(speaker)
        )


def _of_log(log: Log) -> Iterator[Recording]:
    """Without voices, each side of each dialogue counts as a speaker. Of two languages, the user's is taken."""
    for line in log.lines():
        for turn in line.dialogue.turns:
            if turn.audio and turn.text is not None and (turn.speaker == USER or not log.setting("user_language")):
                speaker = variant(turn.voice) if turn.voice else f"{log.path.name}:{line.dialogue.id}:{turn.speaker}"
                clip = Clip({}, log.folder / turn.audio, place=f"{line.place}: ")
                listed = tuple(entry.text for entry in turn.nbest or ()) if log.description else ()
                yield Recording(clip, turn.text, speaker, listed)
