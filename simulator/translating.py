"""The interpreter, for one turn of text or audio."""

import datetime
from functools import lru_cache
from pathlib import Path
from random import Random

from dialogue_manager.focus import Focus
from dialogue_manager.interpreter.interpreter import Interpreter, Translation
from dialogue_manager.language.pack import Pack, load_pack
from personas.files import InputError, replacing
from simulator.collector import rare_collections
from simulator.days import day_of

AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".aiff")
RUNNER_UP = 1.0  # how far below the best hypothesis, in log probability, one that is wholly understood may lie


def translate(
    turn: str | Path,
    source: str | Path,
    target: str | Path,
    output: str | Path | None = None,
    *,
    today: datetime.date | str | None = None,
    after: str | None = None,
    whisper: str | None = None,
) -> Translation:
    """Translate text, or the audio file that a `Path` names. `after` is the turn before, in either language.

    `output` gets audio if it is named like an audio file, and else text. It is not written if nothing was understood.
    """
    packs = load_pack(source), load_pack(target)
    interpreter, focus = _interpreter(*packs), Focus(day_of(today))
    if after:
        focus = interpreter.after(after, focus)
    texts = _heard(turn, packs[0].language, whisper) if isinstance(turn, Path) else [turn]
    translations = [interpreter.translate(text, focus, Random(0)) for text in texts]
    best = next((one for one in translations if one.acts and not one.left_out), translations[0])
    if output is not None and best.text:
        _write(best.text, Path(output), packs[1].language)
    return best


@lru_cache(maxsize=8)
@rare_collections()
def _interpreter(source: Pack, target: Pack) -> Interpreter:
    return Interpreter(source, target)


def _heard(path: Path, language: str, whisper: str | None) -> list[str]:
    from recognition.audio import read_audio

    clip = read_audio(path)  # a bad file is refused before torch is loaded
    from recognition.whisper_recogniser import WhisperRecogniser

    (nbest,) = WhisperRecogniser(whisper, language).recognize([clip])
    return [entry.text for entry in nbest if (entry.score or 0) >= (nbest[0].score or 0) - RUNNER_UP]


def _write(text: str, path: Path, language: str) -> None:
    if path.suffix.lower() not in AUDIO_SUFFIXES:
        if path.suffix.lower() not in ("", ".txt"):
            raise InputError(f"{path}: name the output .txt for text, or {', '.join(AUDIO_SUFFIXES)} for audio")
        with replacing(path) as file:
            file.write(f"{text}\n".encode())
        return
    import soundfile

    from recognition.audio import SAMPLE_RATE
    from recognition.conditions import load_preset
    from recognition.voices import Synthesizer, Voice

    accent = load_preset("clean").voice(Random(1), language).accent
    with Synthesizer() as synthesizer, replacing(path) as file:
        samples = synthesizer.speak(text, Voice(accent, "m3"))
        soundfile.write(file, samples, SAMPLE_RATE, format=path.suffix[1:].upper())
