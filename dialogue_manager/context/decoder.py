"""What every decoding method is given, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.context.model import Model, Part
from dialogue_manager.log import Hypothesis
from dialogue_manager.reading import Reading, Segment

if TYPE_CHECKING:
    from dialogue_manager.context.readers import Reader

# The recogniser's plain list; its guided search; an expected sentence that it scored; a guess it never saw; no speech.
Source = Literal["list", "guided", "expected", "proposed", "typed"]


class Candidate(msgspec.Struct, frozen=True):
    """Something the speaker may have said. A typed turn has one candidate; a spoken turn has one per hypothesis."""

    text: str
    score: float  # the recogniser's log probability
    readings: tuple[Reading, ...]  # never empty; the parser's favourite first
    source: Source = "list"
    primed: float | None = None  # the recogniser's log probability on a second hearing, if there was one

    @property
    def segments(self) -> tuple[Segment, ...]:
        return self.readings[0].segments


class Decision(msgspec.Struct, frozen=True):
    """The chosen candidate and reading, and the act of each of that reading's segments (None for no act).

    A method that delays its choice gives in `revised` new acts for the segments just before this turn, oldest first.
    """

    candidate: int
    acts: tuple[str | None, ...]
    confidence: float | None = None
    reading: int = 0
    revised: tuple[str | None, ...] = ()
    reasons: tuple[str, ...] = ()  # why it overruled the recogniser, for people to read


class Decoder(ABC):
    """Follows one dialogue. `advance` is called once for every turn, after `decide` if the turn was another's.

    Nothing a decoder is given holds the other side's true words or acts, outside the true-history condition.
    """

    parts: ClassVar[tuple[type[Part], ...]] = ()  # what `train` must learn for this method

    def __init__(self, model: Model) -> None:
        self.model = model

    def follow(self, reader: Reader) -> None:  # noqa: B027
        """Called before the first turn, for methods that need the dialogue's date, its common ground or the grammar."""

    def shortlist(self, speaker: str, nbest: Sequence[Hypothesis]) -> list[tuple[Hypothesis, Source]]:
        """What is to be parsed and judged when there is only a list: the 1-best, then any others, listed or not."""
        return [(entry, "list") for entry in nbest]

    @abstractmethod
    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        """Choose among one or more candidates, given best first, without moving on in the dialogue."""

    @abstractmethod
    def advance(self, speaker: str, segments: Sequence[Segment], acts: Sequence[Act | None], *, known: bool) -> None:
        """Add a turn, with one act for each segment. Unless `known`, the acts are those just decided."""
