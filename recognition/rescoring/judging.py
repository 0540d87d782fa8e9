"""Describing a turn's candidates for the ranker: the meaning that each would have, and its features."""

import math
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from dialogue_manager.acts import Act
from dialogue_manager.context.class_bigram import ClassBigram
from dialogue_manager.context.consistency import Consistency
from dialogue_manager.context.decoder import Candidate, Decoder, Source
from dialogue_manager.context.listener import performed
from dialogue_manager.context.model import Model, Part
from dialogue_manager.context.readers import GrammarReader, Reader
from dialogue_manager.log import Hypothesis
from dialogue_manager.reading import Segment
from recognition.priming import Primer, Recall
from recognition.rescoring.confidence import signs
from recognition.rescoring.context_features import Context
from recognition.rescoring.expectation import Expectation
from recognition.rescoring.features import Features, WordFeatures, primed_features, sound_features
from recognition.rescoring.proposing import Proposals
from recognition.rescoring.sifting import Sieve, Sifter
from recognition.rescoring.weights import Array
from recognition.rescoring.word_model import WordModel

TURNABOUT_MARGIN = 1.0  # nats; a "no" becomes a "yes", or the reverse, only if the two sound this nearly alike
POLARITY = {"affirm": 1, "accept": 1, "negate": -1, "reject": -1}
COMMON_SENTENCES = 8
CAUTION = 2.0  # times as likely as the 1-best that a rival must be, as spoiling a right turn is the worse mistake


class Judged(NamedTuple):
    """The candidates that may be chosen: their places among all, their words, acts and features."""

    places: list[int]
    words: list[list[str]]
    acts: list[list[Act | None]]
    rows: list[Features]

    def choose(self, chances: Array) -> tuple[int, Features]:
        """The likeliest of them, and the signs of its meaning being right."""
        best = int(np.argmax(chances))
        if chances[best] < CAUTION * chances[0] or self._is_foreign(best):
            best = 0
        meanings = [[act for act in acts if act] or words for acts, words in zip(self.acts, self.words, strict=True)]
        alike = [each == meanings[best] for each in meanings]
        return best, signs(self.rows[best], float(chances[best]), float(chances[alike].sum()))

    def _is_foreign(self, index: int) -> bool:
        """Neither the grammar nor the language model knows the sentence, so they have no say in its words."""
        names = {act.act for act in self.acts[index] if act}
        return names == {"garbage"} and bool(self.rows[index]["surprises"])


class Judge(Decoder):
    """All of a ranking decoder but its weights, so that tuning sees exactly what decoding will."""

    contextual: bool
    listened = False  # whether the recogniser was guided for the turn about to be decided
    parts: ClassVar[tuple[type[Part], ...]] = (WordModel, ClassBigram)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._words, self._word_features = model[WordModel], WordFeatures(model)
        self._consistency = model[Consistency] if model.supports([Consistency]) else None

    def follow(self, reader: Reader) -> None:
        self._reader, self.recall = reader, Recall()
        self._context = Context(self.model, reader) if self.contextual else None
        sifts = self.model.supports([Sieve, Proposals])
        self._sifter = Sifter(self.model, contextual=self.contextual) if sifts else None

    def shortlist(self, speaker: str, nbest: Sequence[Hypothesis]) -> list[tuple[Hypothesis, Source]]:
        return self._sifter.shortlist(speaker, nbest) if self._sifter else super().shortlist(speaker, nbest)

    def expect(self, speaker: str) -> Expectation | None:
        """How the recogniser should lean as it listens to this speaker's next clip."""
        self.listened = True
        if self._context:
            return self._context.expectation(speaker)
        return Expectation(self._words, sentences=self._words.turns.get("", [])[:COMMON_SENTENCES])

    def primer(self, speaker: str, transcript: Sequence[str]) -> Primer:
        """What the recogniser is told before a second hearing. Without context, it is a sample of the domain."""
        primer = self.recall.primer(transcript, speaker) if self.contextual else Primer()
        return primer._replace(prompt=primer.prompt or self._words.sample)

    def advance(self, speaker: str, segments: Sequence[Segment], acts: Sequence[Act | None], *, known: bool) -> None:
        if self._context:
            self._context.advance(speaker, segments, acts, known=known)
        if self._sifter:
            text = " ".join(dict.fromkeys([segment.text for segment in segments]))
            self._sifter.advance(speaker, text, [act for act in acts if act])

    def judge(self, speaker: str, candidates: Sequence[Candidate]) -> Judged:
        """Candidates with the same words count once, and none may turn the recogniser's clear answer around."""
        by_words: dict[str, int] = {}
        primed: dict[str, float] = {}  # of the best spelling
        for place, candidate in enumerate(candidates):
            if not _turns_about(candidate, candidates[0]):
                by_words.setdefault(normal := self._words.normal(candidate.text), place)
                if candidate.primed is not None:
                    primed[normal] = max(primed.get(normal, -math.inf), candidate.primed)
        places, words = list(by_words.values()), [each.split() for each in by_words]
        kept = [candidates[place] for place in places]
        acts = [self._acts(speaker, candidate.segments) for candidate in kept]
        rows = sound_features(kept, words)
        again = primed_features(list(primed.values()), [row["score"] for row in rows]) if primed else []
        listed = self._sifter.features(speaker, kept, list(by_words)) if self._sifter else []
        for more in filter(None, (again, listed)):
            for row, extra in zip(rows, more, strict=True):
                row |= extra
        for row, candidate, own, meant in zip(rows, kept, words, acts, strict=True):
            row |= self._word_features(candidate, own)
            if self._context:
                row |= self._context.features(speaker, own, candidate.segments, meant)
            if self._consistency and isinstance(self._reader, GrammarReader):
                row |= self._consistency.alone(self._reader.ground.focus.today, [act for act in meant if act])
        return Judged(places, words, acts, rows)

    def _acts(self, speaker: str, segments: Sequence[Segment]) -> list[Act | None]:
        """The grammar has already ranked a segment's acts by the turn before; elsewhere the belief chooses."""
        if self._context and self._context.acts and not isinstance(self._reader, GrammarReader):
            names = self._context.acts.belief.hear(speaker, segments).acts
            return [performed(segment, name) for segment, name in zip(segments, names, strict=True)]
        return [segment.acts[0] if segment.acts else None for segment in segments]


def _turns_about(candidate: Candidate, first: Candidate) -> bool:
    clear = candidate.source == "proposed" or first.score - candidate.score > TURNABOUT_MARGIN
    return clear and _polarity(candidate) * _polarity(first) < 0


def _polarity(candidate: Candidate) -> int:
    acts = candidate.readings[0].acts
    return POLARITY.get(acts[0].act, 0) if acts else 0
