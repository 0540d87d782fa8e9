"""Clips of audio: mono, 16 kHz, at most 30 seconds."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from dialogue_manager.log import Seconds
from personas.files import InputError, replacing
from recognition.sound_formats import FORMATS

SAMPLE_RATE = 16_000  # Hz
MAX_SECONDS = 30  # Whisper's window
SHORTFALL: Seconds = 0.2  # by which a header may overstate the length
PADDING: Seconds = 0.3  # the most silence that a lossy encoder adds, to fill its first and last frames
OPEN_ENDED = 0x7FFF_0000  # a size from here up stands for "unknown", in a file that was written to a pipe
MP3_OR_AAC = (b"ID3", b"\xff")  # how they begin
DATA_SIZES = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")  # libsndfile's note on a wrong WAV or AIFF header

Samples = NDArray[np.float32]
Sound = Any  # a `soundfile.SoundFile`, or a `containers.Track`


def check_audio(path: Path | str, start: Seconds = 0, duration: Seconds | None = None) -> None:
    """Refuse, from the header alone, a clip that `read_audio` could not open."""
    with _opened(Path(path), start, duration):
        pass


def audio_seconds(path: Path | str) -> Seconds:
    """How long the whole file lasts."""
    with _opened(Path(path), 0, 0) as (sound, _):
        return float(sound.frames / sound.samplerate)


def read_audio(path: Path | str, start: Seconds = 0, duration: Seconds | None = None) -> Samples:
    """A file in one of `FORMATS`, or a part of it, as mono at `SAMPLE_RATE` whatever its rate and channels."""
    with _opened(Path(path), start, duration) as (sound, frames):
        return read_frames(sound, frames, path)[: MAX_SECONDS * SAMPLE_RATE]


def write_audio(path: Path | str, samples: Samples) -> None:
    """Save a clip as 16-bit FLAC."""
    encoded = io.BytesIO()  # soundfile would swallow the error of a full disk
    soundfile.write(encoded, _pcm(samples), SAMPLE_RATE, format="FLAC", subtype="PCM_16")
    with replacing(Path(path)) as file:
        file.write(encoded.getbuffer())


def resample(samples: Samples, rate: int) -> Samples:
    """Samples taken `rate` times a second, brought to `SAMPLE_RATE`."""
    return samples if rate == SAMPLE_RATE else np.asarray(soxr.resample(samples, rate, SAMPLE_RATE), np.float32)


def quantise(samples: Samples) -> Samples:
    """The samples that `read_audio` would give back after `write_audio`."""
    return _pcm(samples).astype(np.float32) / np.float32(2**15)


def _pcm(samples: Samples) -> NDArray[np.int16]:
    return np.rint(samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16)


@contextmanager
def _opened(path: Path, start: Seconds, duration: Seconds | None) -> Iterator[tuple[Sound, int]]:
    """The file, wound to `start`, and how many frames to read."""
    try:
        with path.open("rb", buffering=0) as file, open_sound(file, path) as sound:
            seconds = sound.frames / sound.samplerate - start
            if seconds < 0:
                raise InputError(f"{path}: ends before the offset of {start:g} s")
            seconds = seconds if duration is None else min(seconds, duration)
            if seconds > MAX_SECONDS + (0 if isinstance(sound, soundfile.SoundFile) else PADDING):
                raise InputError(f"{path}: lasts {seconds:.2f} s, over the limit of {MAX_SECONDS} s; cut it into turns")
            if start:
                sound.seek(round(start * sound.samplerate))
            yield sound, round(seconds * sound.samplerate)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def open_sound(file: BinaryIO, name: object) -> Iterator[Sound]:
    """The contents, not the file's name, decide the format. `name` begins any error's message."""
    if not (head := file.read(3)):
        raise InputError(f"{name}: is empty")
    file.seek(0)
    unreadable = f"{name}: is cut off, damaged, or not {FORMATS} audio"
    try:
        if not head.startswith(MP3_OR_AAC) and (sound := _measured(file, name)) is not None:
            with sound:
                yield sound
        else:
            from recognition import containers

            with containers.opened(file, unreadable) as track:
                yield track
    except soundfile.LibsndfileError as error:
        raise InputError(unreadable) from error


def read_frames(sound: Sound, frames: int, name: object) -> Samples:
    """The next frames, as mono at `SAMPLE_RATE`."""
    samples = sound.read(frames, dtype="float32", always_2d=True).mean(axis=1)
    if not np.isfinite(samples).all():
        raise InputError(f"{name}: holds samples that are not finite numbers")
    return resample(samples, sound.samplerate)


def _measured(file: BinaryIO, name: object) -> Sound | None:
    """The file in libsndfile, which is the quicker, if that knows its format and its length."""
    try:
        sound = soundfile.SoundFile(file if isinstance(file, io.BytesIO) else file.fileno(), closefd=False)
    except soundfile.LibsndfileError:
        return None
    if sizes := DATA_SIZES.search(sound.extra_info):
        stated, held = map(int, sizes.groups())
        if stated < OPEN_ENDED and (stated - held) * sound.frames > SHORTFALL * sound.samplerate * held:
            sound.close()
            raise InputError(f"{name}: is cut off: it holds less sound than its header says")
    if 0 < sound.frames < 2**62:
        return sound
    sound.close()
    return None
