"""Presets: who speaks, in what manner, and through what room, noise and line."""

import random
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from personas.files import InputError, checked, read_toml
from personas.manner import Chance, FirstLanguage, Manner, Manners
from recognition.accents import ACCENTED_LANGUAGE, Accent
from recognition.audio import MAX_SECONDS, SAMPLE_RATE, Samples, quantise, resample
from recognition.noise import BYSTANDERS, babble, coloured_noise, noise_files, recorded_noise
from recognition.piper_voices import PIPER
from recognition.rooms import Room, over_the_phone
from recognition.voices import Voice

PRESETS = Path(__file__).with_name("presets")
VOICES = Path(__file__).with_name("voices.toml")
DEFAULT_PRESET = "learner"
USUAL_ACCENT = 0.4  # the strength for a persona that gives only its first language
PAUSE = 0.15  # seconds before and after the speech, as an endpointer would leave

Decibels = Annotated[float, msgspec.Meta(ge=-20, le=100)]
Rate = Annotated[int, msgspec.Meta(ge=80, le=450)]  # words a minute, within eSpeak's limits
Pitch = Annotated[int, msgspec.Meta(ge=0, le=99)]
Gap = Annotated[int, msgspec.Meta(ge=0, le=100)]
Talkers = Annotated[int, msgspec.Meta(ge=1, le=len(BYSTANDERS))]
Reverberation = Annotated[float, msgspec.Meta(ge=0.05, le=5)]  # seconds
Pools = dict[str, Annotated[list[str], msgspec.Meta(min_length=1)]]


class Voices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """eSpeak accents by language, variants by split, and the ranges of rate, pitch and gap between words."""

    accents: Pools
    variants: Pools
    rate: tuple[Rate, Rate]
    pitch: tuple[Pitch, Pitch]
    gap: tuple[Gap, Gap]
    piper: dict[str, Pools] = {}  # by language, then by split; such a language is spoken by Piper

    def __post_init__(self) -> None:
        for pools in self.variants, *self.piper.values():
            if shared := set(pools.get("train", ())) & set(pools.get("test", ())):
                raise ValueError(f"train and test share the variant {min(shared)!r}")


class Accents(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    first_languages: Annotated[tuple[FirstLanguage, ...], msgspec.Meta(min_length=1)]
    strength: tuple[Chance, Chance]


class Noise(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each clip gets one of the colours, babble or a file, at a signal-to-noise ratio drawn evenly from a range."""

    snr: tuple[Decibels, Decibels]
    colours: Annotated[tuple[Literal["white", "pink", "brown"], ...], msgspec.Meta(min_length=1)] | None = None
    babble: tuple[Talkers, Talkers] | None = None
    files: tuple[str, ...] = ()

    def draw(self, length: int, rng: random.Random) -> tuple[Samples, str | None]:
        """Noise with a mean power of one and, unless it is merely coloured, its name."""
        kinds = [*(self.colours or ()), *["babble"] * bool(self.babble), *["file"] * bool(self.files)]
        kind = rng.choice(kinds or ["pink"])
        if self.babble and kind == "babble":
            return babble(length, rng.randint(*sorted(self.babble)), rng), kind
        if kind == "file":
            return recorded_noise(length, path := rng.choice(self.files), rng), Path(path).name
        return coloured_noise(length, kind, rng), None


class Rooms(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rt60: tuple[Reverberation, Reverberation]
    direct: tuple[Decibels, Decibels] = (6, 15)


class Telephone(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    loss: tuple[Chance, Chance] = (0, 0)


class Recording(msgspec.Struct, frozen=True):
    """`clip` has 16-bit precision, so saving it and reading it back changes nothing."""

    clip: Samples
    snr: float | None  # decibels
    noise: str | None


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The speakers and the acoustic conditions of a corpus."""

    name: str
    voices: Voices
    noise: Noise | None = None
    accents: Accents | None = None
    room: Rooms | None = None
    telephone: Telephone | None = None
    manner: Manners | None = None

    def voice(self, rng: random.Random, language: str = "en", split: str = "train", own: Manner | None = None) -> Voice:
        """A random speaker, with any accent that a persona's `own` manner gives. The splits share no variant."""
        voices = self.voices
        accents, variants = voices.accents, voices.variants
        if language in voices.piper:
            accents, variants = {language: [PIPER]}, voices.piper[language]
        for kind, key, pools in ("language", language, accents), ("split", split, variants):
            if key not in pools:
                raise InputError(f"preset {self.name} has no voices for the {kind} {key!r}, only {', '.join(pools)}")
        accent, variant = rng.choice(accents[language]), rng.choice(variants[split])
        rate, pitch, gap = (rng.randint(*sorted(span)) for span in (voices.rate, voices.pitch, voices.gap))
        foreign = self._accent(own or Manner(), rng) if language == ACCENTED_LANGUAGE else None
        return Voice(accent, variant, rate, pitch, gap, foreign)

    def _accent(self, own: Manner, rng: random.Random) -> Accent | None:
        first_language, strength = None, USUAL_ACCENT
        if self.accents:
            strength = round(rng.uniform(*self.accents.strength), 2)
            first_language = rng.choice(self.accents.first_languages)
        first_language, strength = own.first_language or first_language, strength if own.accent is None else own.accent
        return Accent(first_language, strength, rng.getrandbits(32)) if first_language and strength else None

    def draw_room(self, rng: random.Random) -> Room | None:
        """A room for one speaker, if the preset has reverberation."""
        if self.room is None:
            return None
        return Room(round(rng.uniform(*self.room.rt60), 2), rng.uniform(*self.room.direct), rng.getrandbits(64))

    def degrade(self, samples: Samples, rng: random.Random) -> tuple[Samples, float | None]:
        """The clip of `record` and its SNR, in a room of its own."""
        recording = self.record(samples, self.draw_room(rng), rng)
        return recording.clip, recording.snr

    def record(self, samples: Samples, room: Room | None, rng: random.Random) -> Recording:
        """The speech as the listener gets it: through the room, then with noise, then down the line."""
        if len(samples) > MAX_SECONDS * SAMPLE_RATE:  # a slow speaker's longest turn is hurried, to fit the window
            samples = resample(samples, len(samples) // MAX_SECONDS + 1)
        pause = max(0, min(int(PAUSE * SAMPLE_RATE), (MAX_SECONDS * SAMPLE_RATE - len(samples)) // 2))
        clip, snr, source = np.pad(samples, pause), None, None
        if room:
            clip = room.reverberate(clip)
        if self.noise and samples.any():
            snr = round(rng.uniform(*self.noise.snr), 1)
            power = np.mean(np.square(np.trim_zeros(samples))) / 10 ** (snr / 10)
            noise, source = self.noise.draw(len(clip), rng)
            clip = clip + np.float32(np.sqrt(power)) * noise
        if self.telephone:
            clip = over_the_phone(clip, rng.uniform(*self.telephone.loss), rng)
        return Recording(quantise(clip / np.abs(clip).max(initial=1.0)), snr, source)


def load_preset(name_or_path: str | Path = DEFAULT_PRESET) -> Preset:
    """A bundled preset by name, or the user's own from a TOML file. Voice settings left out keep their defaults."""
    bundled = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = bundled.get(str(name_or_path).lower(), Path(name_or_path))
    if not path.suffix and not path.is_file():
        raise InputError(f"no preset {str(name_or_path)!r}; choose {', '.join(bundled)} or give a TOML file")
    tables = {"name": path.stem, "voices": {}} | read_toml(path)
    if isinstance(tables["voices"], dict):
        tables["voices"] = read_toml(VOICES) | tables["voices"]
    return _located(checked(tables, Preset, path), path.parent)


def _located(preset: Preset, folder: Path) -> Preset:
    """The files that a preset names are relative to its own folder."""

    def model(name: str) -> str:
        return str(folder / Path(name).expanduser()) if name.lower().endswith(".onnx") else name

    piper = {
        language: {split: [model(name) for name in names] for split, names in pools.items()}
        for language, pools in preset.voices.piper.items()
    }
    noise = preset.noise
    if noise and noise.files:
        files = [file for name in noise.files for file in noise_files(folder / Path(name).expanduser())]
        noise = replace(noise, files=tuple(files))
    return replace(preset, voices=replace(preset.voices, piper=piper), noise=noise)
