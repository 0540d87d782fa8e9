"""Background noise: coloured, babble, or from the user's files. Each comes with a mean power of one."""

from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from personas.files import InputError
from recognition.audio import MAX_SECONDS, SAMPLE_RATE, Samples, audio_seconds, check_audio, read_audio
from recognition.sound_formats import FORMATS, SUFFIXES
from recognition.voices import Synthesizer, Voice

LOWEST_NOISE = 100.0  # Hz; coloured noise is flat below this, or rumble that masks nothing would take all its power
SPECTRAL_SLOPES = {"white": 0.0, "pink": 1.0, "brown": 2.0}  # power falls as frequency to this exponent
TRIES = 20  # to find a stretch of a file that is not digital silence
BYSTANDERS = ("f1", "Andy", "f4", "Lee", "f5", "Gene", "linda", "paul")  # variants of neither split
CHATTER = (
    "The train was late again, so we walked along the river and missed the first half.",
    "She painted the kitchen yellow while her brother was away, and nobody has noticed.",
    "If you leave the dough in a warm place it rises much faster, but the flavour suffers.",
    "They never found out who had taken the ladder, though everyone had a theory.",
    "My neighbour keeps bees, and last summer a whole swarm moved into our chimney.",
    "Prices have gone up so much that I have started mending my own shoes.",
)


def coloured_noise(length: int, colour: str, rng: Random) -> Samples:
    """Gaussian noise that is white, pink or brown."""
    size = 1 << length.bit_length()  # a power of two keeps the transform quick
    frequencies = np.fft.rfftfreq(size, 1 / SAMPLE_RATE).astype(np.float32).clip(min=LOWEST_NOISE)
    white = np.random.default_rng(rng.getrandbits(64)).standard_normal(2 * len(frequencies), np.float32)
    return _unit(np.fft.irfft(white.view(np.complex64) * frequencies ** (-SPECTRAL_SLOPES[colour] / 2))[:length])


def babble(length: int, talkers: int, rng: Random) -> Samples:
    """Bystanders who all talk at once, equally loud."""
    monologues = rng.sample(_monologues(), talkers)
    return _unit(np.sum([_looped(one, length, rng.randrange(len(one))) for one in monologues], axis=0))


def recorded_noise(length: int, path: str, rng: Random) -> Samples:
    """A random stretch of a file of any length. A short file is looped."""
    seconds = min(length / SAMPLE_RATE, MAX_SECONDS)
    spare = max(0.0, audio_seconds(path) - seconds)
    for _ in range(TRIES):
        samples = read_audio(path, rng.uniform(0, spare), seconds)
        if samples.any():
            return _unit(_looped(samples, length, rng.randrange(len(samples)) if not spare else 0))
    raise InputError(f"{path}: is silent, or nearly all of it is, so it cannot serve as noise")


def noise_files(path: Path) -> list[str]:
    """The file, or the sound files in the folder, once their headers are checked."""
    files = [path]
    if path.is_dir():
        files = sorted(one for one in path.iterdir() if one.suffix.lower() in SUFFIXES and not one.name.startswith("."))
    if not files:
        raise InputError(f"{path}: holds no {FORMATS} file")
    for file in files:
        check_audio(file, 0, 1)
    return [str(file) for file in files]


@cache
def _monologues() -> list[Samples]:
    """They have a synthesizer to themselves, so they are the same in every process."""
    rng, monologues = Random(0), []
    with Synthesizer() as synthesizer:
        for variant in BYSTANDERS:
            voice = Voice("gmw/en", variant, rng.randint(150, 190), rng.randint(35, 65), gap=0)
            monologues.append(_unit(synthesizer.speak(" ".join(rng.sample(CHATTER, len(CHATTER))), voice)))
    return monologues


def _looped(samples: Samples, length: int, start: int) -> Samples:
    return samples.take(np.arange(start, start + length), mode="wrap")


def _unit(noise: NDArray[np.floating]) -> Samples:
    return np.asarray(noise / np.sqrt(np.mean(np.square(noise))), np.float32)
