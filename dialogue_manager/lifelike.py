"""The log's labels for lifelike speech."""

import msgspec

from dialogue_manager.log import Seconds, Turn

FILLER, RESTART, CORRECTION = "filler", "restart", "self-correction"
PAUSE, LENGTHENING = "pause", "lengthening"
INHALATION, EXHALATION, MOUTH_NOISE = "inhalation", "exhalation", "mouth-noise"
OFF_TOPIC, MISSING = "off-topic", "missing-turn"
OVERLAP, INTERRUPTION, INTERRUPTED = "overlap", "interruption", "interrupted"
GRAMMAR = "grammar:"  # and then the kind of error


class Mark(msgspec.Struct, frozen=True):
    """Something that takes time but has no words. It comes after `text[:at]`."""

    kind: str
    at: int
    seconds: Seconds


class LifelikeTurn(Turn, frozen=True, omit_defaults=True, gc=False):
    """A simulated turn with its labels. `text` is verbatim, and `clean` is the same without its disfluencies."""

    clean: str | None = None
    corrected: str | None = None  # `clean` without a learner's errors
    phenomena: list[str] | None = None
    marks: list[Mark] | None = None
    overlapped: Seconds | None = None  # how early the partner comes in; the clock allows up to half the turn
    first_language: str | None = None
    accent: float | None = None
    noise: str | None = None
    rt60: Seconds | None = None

    @classmethod
    def of(cls, turn: Turn) -> LifelikeTurn:
        return cls(**msgspec.structs.asdict(turn))
