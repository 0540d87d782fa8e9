"""The listener: it knows its own turns and what it heard, and nothing else of the other side."""

from collections.abc import Mapping, Sequence

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.context.decoder import Candidate, Decision, Decoder, Source
from dialogue_manager.context.readers import Reader
from dialogue_manager.log import Hypothesis
from dialogue_manager.reading import Segment
from personas.files import InputError

RANK_STEP = 0.5  # the fall in log probability assumed from each hypothesis to the next, in a list without scores


class Found(msgspec.Struct, frozen=True):
    """What hearing a clip again gave: sentences that the plain list lacks, and a second score for every sentence."""

    more: Sequence[tuple[Hypothesis, Source]] = ()
    primed: Mapping[str, float] = {}


class Heard(msgspec.Struct, frozen=True):
    """What a listener made of a turn. `chosen` has the act of each of `segments`; `acts` has them as logs do."""

    text: str
    acts: list[Act]
    confidence: float | None
    segments: Sequence[Segment]
    chosen: Sequence[Act | None]
    candidates: Sequence[Candidate]
    decision: Decision


class Listener:
    """Follows one dialogue with one method."""

    def __init__(self, decoder: Decoder, reader: Reader) -> None:
        self.decoder, self.reader = decoder, reader
        self.transcript: list[str] = []  # each turn so far, as it was known or heard
        decoder.follow(reader)

    def know(self, speaker: str, text: str, acts: Sequence[Act] | None) -> None:
        """Add a turn whose words are certain. If its acts are not given, they are read from the words."""
        if acts is None:
            self.hear(speaker, text)
            return
        segments, aligned = self.reader.align(text, acts)
        self.decoder.advance(speaker, segments, aligned, known=True)
        self.reader.record(speaker, acts)
        self.transcript.append(text)

    def hear(self, speaker: str, evidence: str | Sequence[Hypothesis], found: Found | None = None) -> Heard:
        """Settle on what was said, from typed words or an N-best list, and move on."""
        heard = self.decide(speaker, evidence, found)
        self.accept(speaker, heard)
        return heard

    def decide(self, speaker: str, evidence: str | Sequence[Hypothesis], found: Found | None = None) -> Heard:
        """The same without moving on."""
        candidates = self.candidates(speaker, evidence, found)
        return self.interpret(candidates, self.decoder.decide(speaker, candidates))

    def accept(self, speaker: str, heard: Heard) -> None:
        self.decoder.advance(speaker, heard.segments, heard.chosen, known=False)
        self.reader.record(speaker, heard.acts)
        self.transcript.append(heard.text)

    def candidates(self, speaker: str, evidence: str | Sequence[Hypothesis], found: Found | None) -> list[Candidate]:
        """The list in the recogniser's order, then whatever else the method wants judged."""
        read = self.reader.read
        if isinstance(evidence, str):
            return [Candidate(evidence, 0.0, read(evidence), "typed")]
        nbest = scored(evidence)
        listed: list[tuple[Hypothesis, Source]] = [(entry, "list") for entry in nbest]
        entries = self.decoder.shortlist(speaker, nbest) if found is None else [*listed, *found.more]
        primed = found.primed if found else {}
        return [
            Candidate(entry.text, entry.score or 0.0, read(entry.text), source, primed.get(entry.text))
            for entry, source in entries
        ]

    def interpret(self, candidates: Sequence[Candidate], decision: Decision) -> Heard:
        try:
            candidate = candidates[decision.candidate]
            segments = candidate.readings[decision.reading].segments
            chosen = [performed(segment, name) for segment, name in zip(segments, decision.acts, strict=True)]
        except (AttributeError, IndexError, ValueError) as error:
            raise InputError(
                f"{type(self.decoder).__name__}.decide gave {decision!r}; it must be a Decision that names one of the "
                f"{len(candidates)} candidates, and one act or None for each of that candidate's segments"
            ) from error
        acts = self.reader.unfold([act for act in chosen if act], candidate.text)
        return Heard(candidate.text, acts, decision.confidence, segments, chosen, candidates, decision)


def performed(segment: Segment, name: str | None) -> Act | None:
    """The act of that name, with the slots that the segment would give it."""
    if name is None:
        return None
    for act in segment.acts:
        if act.act == name:
            return act
    return Act(name, segment.acts[0].slots if segment.acts else {})


def scored(nbest: Sequence[Hypothesis]) -> Sequence[Hypothesis]:
    """The list with a score on every entry. An empty list means that nothing was heard."""
    if not nbest:
        return [Hypothesis("", 0.0)]
    if any(entry.score is None for entry in nbest):
        return [Hypothesis(entry.text, -RANK_STEP * rank) for rank, entry in enumerate(nbest)]
    return nbest
