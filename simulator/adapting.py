"""Adapting Whisper to a corpus or to recordings, and measuring it before and after."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import msgspec

from dialogue_manager.language.normalising import normaliser
from personas.files import InputError, checked
from recognition.adaptation.recipe import MEASURED_CLIPS, Recipe
from recognition.adaptation.spelling import respelled
from recognition.fast_channel.figures import Figures, Verdict
from simulator.recordings import Recording, read_recordings
from simulator.transcribing import CLIPS_AT_ONCE

if TYPE_CHECKING:
    from recognition.adaptation.retraining import Example, Training
    from recognition.whisper_recogniser import WhisperRecogniser

REPORT = "adaptation.json"
HELD_OUT = 0.15  # of the speakers, and at least one

Source = str | Path


class Errors(msgspec.Struct, frozen=True):
    """Of the 1-best, after normalising."""

    wer: float
    ser: float


class Comparison(msgspec.Struct, frozen=True):
    """One set of clips under the old and the new weights. `speakers` is None if some clip does not name its own."""

    clips: int
    words: int
    speakers: int | None
    before: Errors
    after: Errors


class Adaptation(msgspec.Struct, frozen=True):
    """`held_back` counts the source's clips that were kept out of training."""

    whisper: str
    language: str
    recipe: Recipe
    training: Training
    held_back: int
    unseen: Comparison
    general: Comparison | None


def adapt(
    source: Source,
    output: Source,
    *,
    test: Source | None = None,
    general: Source | None = None,
    whisper: str | None = None,
    language: str | None = None,
    device: str | None = None,
    measured: int = MEASURED_CLIPS,
    overwrite: bool = False,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Adaptation:
    """Fine-tune Whisper and save it in the folder `output`. `options` are the fields of `Recipe`.

    `source`, `test` and `general` are logs with audio, or manifests. Without `test`, some of the source's speakers are
    held out. Up to `measured` clips of each set are recognised. `progress` is told the percentage of training done.
    """
    recipe, folder = checked(options, Recipe, "options"), Path(output)
    if measured < 1:
        raise InputError(f"at least 1 clip must be measured, not {measured}")
    _check_room(folder, overwrite)
    (recordings, spoken), rng = read_recordings(source), Random(recipe.seed)
    unseen = read_recordings(test)[0] if test else _held_out(recordings, rng)
    others = read_recordings(general)[0] if general else []
    lessons = _apart_from(recordings, [*unseen, *others])
    if not lessons:
        raise InputError(f"{source}: no clip is left to train on once the speakers to be measured are set aside")
    sets = [rng.sample(each, min(len(each), measured)) for each in (unseen, others) if each]
    for recording in [*lessons, *[recording for each in sets for recording in each]]:
        recording.check()

    from recognition.adaptation.retraining import retrain
    from recognition.checkpoints import load_whisper, save_whisper
    from recognition.whisper_recogniser import WhisperRecogniser

    language = (language or spoken or "en").lower()
    stock = WhisperRecogniser(whisper, language, device=device)
    with _staged(folder) as stage:
        model = load_whisper(stock.name)
        show = (lambda done: progress(round(100 * done), 100)) if progress else None
        training = retrain(model, len(lessons), Speller(lessons, stock), recipe, language, device, show)
        save_whisper(model, stock.name, stage)
        adapted = WhisperRecogniser(stage, language, device=device)
        first, *rest = (compare(each, stock, adapted) for each in sets)
        result = Adaptation(
            stock.name, language, recipe, training, len(recordings) - len(lessons), first, next(iter(rest), None)
        )
        (stage / REPORT).write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    return result


class Speller:
    """Reads examples by number, with their transcripts as the stock model would spell them."""

    def __init__(self, recordings: Sequence[Recording], stock: WhisperRecogniser) -> None:
        self._recordings, self._stock = recordings, stock
        self._texts: dict[int, str] = {}

    def __call__(self, numbers: list[int]) -> list[Example]:
        clips = {number: self._recordings[number].read() for number in numbers}
        heard = {number: self._recordings[number].listed for number in numbers if number not in self._texts}
        unheard = [number for number, listed in heard.items() if not listed]
        for batch in self._stock.encode([clips[number] for number in unheard]):
            for index, (best,) in zip(batch.indices, batch.search(nbest=1), strict=True):
                heard[unheard[index]] = (best.text,)
        for number, listed in heard.items():
            self._texts[number] = respelled(self._recordings[number].text, listed, normaliser(self._stock.language))
        return [(clip, self._texts[number]) for number, clip in clips.items()]


def compare(recordings: Sequence[Recording], stock: WhisperRecogniser, adapted: WhisperRecogniser) -> Comparison:
    speakers = {recording.speaker for recording in recordings}
    words = sum(len(normaliser(stock.language)(recording.text).split()) for recording in recordings)
    before, after = errors(recordings, stock), errors(recordings, adapted)
    return Comparison(len(recordings), words, None if None in speakers else len(speakers), before, after)


def errors(recordings: Sequence[Recording], recogniser: WhisperRecogniser) -> Errors:
    normal, verdicts = normaliser(recogniser.language), []
    for start in range(0, len(recordings), CLIPS_AT_ONCE):
        group = recordings[start : start + CLIPS_AT_ONCE]
        lists = recogniser.recognize([recording.read() for recording in group])
        verdicts += [Verdict.of(recording.text, nbest, normal) for recording, nbest in zip(group, lists, strict=True)]
    figures = Figures.of([verdicts])
    return Errors(figures.wer, figures.ser)


def _held_out(recordings: Sequence[Recording], rng: Random) -> list[Recording]:
    """All the clips of some speakers or, if fewer than two are named, some clips."""
    speakers = sorted({recording.speaker for recording in recordings if recording.speaker is not None})
    if len(speakers) < 2:
        some = rng.sample(recordings, max(1, round(HELD_OUT * len(recordings))))
        return [msgspec.structs.replace(recording, speaker=None) for recording in some]
    chosen = set(rng.sample(speakers, max(1, round(HELD_OUT * len(speakers)))))
    return [recording for recording in recordings if recording.speaker in chosen]


def _apart_from(recordings: Sequence[Recording], measured: Sequence[Recording]) -> list[Recording]:
    speakers, clips = {each.speaker for each in measured} - {None}, {each.identity for each in measured}
    return [each for each in recordings if each.speaker not in speakers and each.identity not in clips]


def _check_room(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder for the adapted Whisper")
    if folder.is_dir() and any(folder.iterdir()) and not (overwrite and (folder / REPORT).is_file()):
        raise InputError(f"{folder}: is not empty; give another folder, or --overwrite to replace an adapted Whisper")


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` only if the block ends without an error."""
    parent = folder.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}.", suffix=".partial", dir=parent) as scratch:
        yield Path(scratch)
        folder.mkdir(exist_ok=True)
        for file in sorted(Path(scratch).iterdir()):
            file.replace(folder / file.name)
