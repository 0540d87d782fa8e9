"""The baseline that uses no model."""

from collections.abc import Sequence

from dialogue_manager.acts import Act
from dialogue_manager.context.decoder import Candidate, Decision, Decoder, Source
from dialogue_manager.log import Hypothesis
from dialogue_manager.reading import Segment


class OneBest(Decoder):
    """Takes the recogniser's first hypothesis, and the reader's likeliest act for each of its segments."""

    def shortlist(self, speaker: str, nbest: Sequence[Hypothesis]) -> list[tuple[Hypothesis, Source]]:
        """The rest need not be parsed, unless a method is built on this one."""
        return super().shortlist(speaker, nbest[:1] if type(self) is OneBest else nbest)

    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        return Decision(0, tuple(segment.acts[0].act if segment.acts else None for segment in candidates[0].segments))

    def advance(self, speaker: str, segments: Sequence[Segment], acts: Sequence[Act | None], *, known: bool) -> None:
        """It keeps no history."""
