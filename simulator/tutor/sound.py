"""The partner's voice, and clips as they travel over HTTP. A learner's clip never touches the disk here."""

import io
import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from personas.files import InputError

if TYPE_CHECKING:
    from recognition.audio import Samples
    from recognition.voices import Synthesizer

MAX_SECONDS = 20
MAX_RATE, MAX_CHANNELS = 192_000, 2
ESPEAK = {"en": ("gmw/en-US", "f3"), "es": ("roa/es", "f3"), "it": ("roa/it", "f3")}
REMEMBERED = 64  # utterances, for replays


class TooLong(InputError):
    """A clip or an upload is over its limit."""


class Mouth:
    """Speaks with Piper where it has a voice for the language, and otherwise with pyttsx3."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._espeak: Synthesizer | None = None
        self._piper: dict[str, str | None] = {}
        self.samples = lru_cache(REMEMBERED)(self._samples)

    def close(self) -> None:
        with self._lock:
            if self._espeak:
                self._espeak.close()

    def _samples(self, text: str, language: str, speed: float) -> Samples:
        from recognition.piper_voices import PiperSynthesizer, installed_voice
        from recognition.voices import USUAL_RATE, Synthesizer, Voice

        with self._lock:
            if language not in self._piper:
                self._piper[language] = installed_voice(language)
            if name := self._piper[language]:
                return PiperSynthesizer().speak(text, name, speed)
            self._espeak = self._espeak or Synthesizer()
            return self._espeak.speak(text, Voice(*ESPEAK[language], rate=round(USUAL_RATE * speed)))


def encoded(samples: Samples, container: str) -> bytes:
    """The clip as a 16-bit WAV or FLAC file."""
    import soundfile

    from recognition.audio import SAMPLE_RATE

    file = io.BytesIO()
    soundfile.write(file, samples.clip(-1, 1), SAMPLE_RATE, format=container, subtype="PCM_16")
    return file.getvalue()


def decoded(data: bytes) -> Samples:
    """A sound file's bytes as a clip for the recogniser."""
    from recognition.audio import open_sound, read_frames

    with open_sound(io.BytesIO(data), "the clip") as sound:
        if sound.samplerate > MAX_RATE or sound.channels > MAX_CHANNELS:
            raise InputError(f"the clip may have up to {MAX_CHANNELS} channels, at up to {MAX_RATE:,} Hz")
        if sound.frames > MAX_SECONDS * sound.samplerate:
            raise TooLong(f"the clip is over the limit of {MAX_SECONDS} s")
        return read_frames(sound, sound.frames, "the clip")
