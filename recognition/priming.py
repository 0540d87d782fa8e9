"""What Whisper is told of a dialogue before it hears a clip again: the last turns, and how this speaker sounds.

Whisper reads a prompt as the text that came before. It also goes on from the start of a transcript, so a speaker's
earlier clips, put before the new one together with their words, are examples of that voice.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz.distance import Indel

if TYPE_CHECKING:
    from recognition.audio import Samples

PROMPT_TURNS = 3
EXAMPLE_SAMPLES = 160_000  # ten seconds, for all the examples together
KEPT_CLIPS = 6
MOST_CHANGED = 0.5  # share of letters by which an example's words may differ from its 1-best


class Primer(NamedTuple):
    """`prompt` is earlier text. `examples` are earlier clips, each with its words."""

    prompt: str = ""
    examples: Sequence[tuple[Samples, str]] = ()


class Recording(NamedTuple):
    speaker: str
    clip: Samples
    first: str  # its plain 1-best


class Recall:
    """The latest clips that one listener heard, by the number of their turn."""

    def __init__(self) -> None:
        self._recordings: dict[int, Recording] = {}

    def keep(self, turn: int, speaker: str, clip: Samples, first: str) -> None:
        self._recordings[turn] = Recording(speaker, clip, first)
        if len(self._recordings) > KEPT_CLIPS:
            del self._recordings[min(self._recordings)]

    def primer(self, transcript: Sequence[str], speaker: str) -> Primer:
        """For the speaker's next turn, given the words that the listener said or settled on for each turn so far."""
        examples: dict[int, tuple[Samples, str]] = {}
        room = EXAMPLE_SAMPLES
        for turn, kept in sorted(self._recordings.items(), reverse=True):
            words = transcript[turn] if turn < len(transcript) else ""
            fits = words and kept.speaker == speaker and len(kept.clip) <= room
            if fits and Indel.normalized_distance(words.lower(), kept.first.lower()) <= MOST_CHANGED:
                examples[turn] = kept.clip, words
                room -= len(kept.clip)
        recent = range(max(len(transcript) - PROMPT_TURNS - len(examples), 0), len(transcript))
        others = [transcript[turn] for turn in recent if turn not in examples]
        return Primer(" ".join(others[-PROMPT_TURNS:]), [examples[turn] for turn in sorted(examples)])
