"""N-best lists, without context, for audio files and manifests."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import msgspec

from personas.files import InputError, check_output, checked, replacing
from recognition.audio import Samples, check_audio, read_audio
from simulator.collector import rare_collections
from simulator.corpus.logs import json_lines
from simulator.corpus.tidying import Keys

MANIFEST_SUFFIXES = (".jsonl", ".json")
MANIFEST_KEYS = Keys(["audio_filepath", "offset", "duration", "text", "speaker", "speaker_id"])
CLIPS_AT_ONCE = 256  # read together, so that batches can be formed of similar lengths

Source = str | Path
Line = dict[str, Any]
Time = Annotated[float, msgspec.Meta(ge=0)]


class Entry(msgspec.Struct, frozen=True):
    """What we read of a manifest's line."""

    audio_filepath: Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+$")]
    offset: Time | None = None


class Part(msgspec.Struct, frozen=True):
    """With an `offset`, `duration` picks out a part of the file, as in NeMo. Alone it is only a note."""

    duration: Time | None = None


class Clip(msgspec.Struct, frozen=True):
    """A clip to recognise, the line that will describe it, and the place to name in an error."""

    line: Line
    path: Path
    start: float = 0.0
    duration: float | None = None
    place: str = ""

    def check(self) -> None:
        """Refuses a missing or unreadable clip, by its header alone."""
        with _at(self.place):
            check_audio(self.path, self.start, self.duration)

    def read(self) -> Samples:
        with _at(self.place):
            return read_audio(self.path, self.start, self.duration)


@rare_collections()
def recognize(
    sources: Source | Iterable[Source],
    output: Source | None = None,
    *,
    whisper: str | None = None,
    nbest: int = 10,
    language: str = "en",
    device: str | None = None,
    exact: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> list[Line]:
    """One line for each clip, in order, with `audio_filepath`, `nbest` and any other fields of its manifest line.

    The lines are also written to `output` as JSON Lines. Every clip's header is checked before Whisper is loaded.
    `progress` is called with the number of clips done and the total.
    """
    paths = [Path(source) for source in ([sources] if isinstance(sources, str | Path) else sources)]
    clips = [clip for path in paths for clip in _clips(path)]
    for clip in clips:
        clip.check()
    if output:
        check_output(Path(output), [*paths, *(clip.path for clip in clips)])

    from recognition.whisper_recogniser import WhisperRecogniser

    lines: list[Line] = []
    with replacing(Path(output)) if output else nullcontext() as file:
        recogniser = WhisperRecogniser(whisper, language, nbest, device, exact=exact)
        for start in range(0, len(clips), CLIPS_AT_ONCE):
            if progress:
                progress(start, len(clips))
            group = clips[start : start + CLIPS_AT_ONCE]
            samples = [clip.read() for clip in group]
            for clip, hypotheses in zip(group, recogniser.recognize(samples), strict=True):
                lines.append(clip.line | {"nbest": msgspec.to_builtins(hypotheses)})
        if file:
            file.write(msgspec.json.Encoder().encode_lines(lines))
    return lines


def _clips(source: Path) -> list[Clip]:
    if source.suffix.lower() not in MANIFEST_SUFFIXES:
        return [Clip({"audio_filepath": str(source)}, source)]
    if not (clips := [manifest_clip(line, source.parent, place) for line, place in manifest_lines(source)]):
        raise InputError(f"{source}: lists no clip")
    return clips


def manifest_lines(path: Path) -> Iterator[tuple[Line, str]]:
    """Each line, with the keys that we read in our spelling, and its place."""
    for line, place in json_lines(path):
        try:
            yield MANIFEST_KEYS(line), place
        except ValueError as error:
            raise InputError(f"{place}: {error}") from error


def manifest_clip(line: Line, folder: Path, place: str) -> Clip:
    entry = checked(line, Entry, place)
    duration = None if entry.offset is None else checked(line, Part, place).duration
    return Clip(line, folder / entry.audio_filepath, entry.offset or 0.0, duration, f"{place}: ")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}{error}") from error
