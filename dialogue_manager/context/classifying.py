"""What every classifier of acts from words shares, and how its doubts are weighed against a recogniser's."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from dialogue_manager.acts import Act
from dialogue_manager.context import wording
from dialogue_manager.context.choosing import Labelling, possible_acts
from dialogue_manager.context.corpus import NO_ACTS, Script
from dialogue_manager.context.decoder import Candidate, Decision, Decoder
from dialogue_manager.context.model import Part, Unsupported
from dialogue_manager.context.network import softmax
from dialogue_manager.reading import Segment

LIKELY_SHARE = 0.1  # of the best act's probability
MAX_LIKELY = 5
GRAMMAR_FLOOR = 0.02  # added to the probability of the grammar's first act; its n-th gets an n-th of this
HELD_OUT_EVERY = 5


class Classifier(Part):
    """P(act | words)."""

    acts: list[str]

    @cached_property
    def distribution(self) -> Callable[[str], np.ndarray]:
        """The probability of each of `acts`, given a segment's classed text. The array is shared: do not change it."""
        raise NotImplementedError

    @cached_property
    def index(self) -> dict[str, int]:
        """Each act's place in a distribution."""
        return {act: place for place, act in enumerate(self.acts)}

    def likely_acts(self, text: str) -> tuple[str, ...]:
        """The acts that the words could well perform, likeliest first: a stand-in for a grammar's possible acts."""
        probabilities = self.distribution(text)
        best = (-probabilities).argsort()[:MAX_LIKELY].tolist()
        values = probabilities.tolist()
        return tuple(self.acts[place] for place in best if values[place] >= LIKELY_SHARE * values[best[0]])

    def within_grammar(self, probabilities: np.ndarray, segment: Segment) -> np.ndarray:
        """A distribution over `acts`, kept to those that a grammar allows, none of which is left without a chance.

        It is unchanged if the grammar allows none of `acts`.
        """
        places = [self.index[act] for act in possible_acts(segment) if act in self.index]
        if not places:
            return probabilities
        allowed = np.zeros_like(probabilities)
        for rank, place in enumerate(places, 1):
            allowed[place] = probabilities[place] + GRAMMAR_FLOOR / rank
        return allowed / allowed.sum()  # type: ignore[no-any-return]

    def best(self, probabilities: np.ndarray, segment: Segment, *, grammar: bool) -> tuple[str | None, float]:
        """The likeliest act and its probability. No words are no act; a `grammar` may give an act never trained on."""
        if not wording.tokens(segment.classed):
            return None, 1.0
        place = probabilities.argmax()
        if grammar and segment.acts and not any(act.act in self.index for act in segment.acts):
            return segment.acts[0].act, 1 / len(possible_acts(segment))
        return self.acts[place], probabilities.item(place)


class ClassifierAlone(Decoder):
    """A classifier without history, kept to the grammar's acts where there is a grammar."""

    classifier: ClassVar[type[Classifier]]

    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        return pool(candidates, self._label)

    def advance(self, speaker: str, segments: Sequence[Segment], acts: Sequence[Act | None], *, known: bool) -> None:
        pass

    def _label(self, segments: Sequence[Segment]) -> Labelling:
        words, grammar = self.model[self.classifier], self.model.scheduling
        acts, confidence = [], 1.0
        for segment in segments:
            probabilities = words.distribution(segment.classed)
            if grammar:
                probabilities = words.within_grammar(probabilities, segment)
            act, probability = words.best(probabilities, segment, grammar=grammar)
            acts.append(act)
            confidence *= probability
        return Labelling(tuple(acts), 0.0, confidence=confidence)


def pool(candidates: Sequence[Candidate], label: Callable[[Sequence[Segment]], Labelling]) -> Decision:
    """Choose the acts with the most probability over all the hypotheses, then the best hypothesis that has them.

    A labelling's score is added to the recogniser's, and its confidence is that of its acts if its words are right.
    Unlike `choose`, this lets the recogniser's scores count, so silence can win.
    """
    labellings = [label(candidate.segments) for candidate in candidates]
    if len(candidates) == 1:
        return Decision(0, labellings[0].acts, labellings[0].confidence)
    scores = [candidate.score + labelling.score for candidate, labelling in zip(candidates, labellings, strict=True)]
    mass: dict[tuple[str | None, ...], float] = defaultdict(float)
    for labelling, share in zip(labellings, softmax(np.array(scores)).tolist(), strict=True):
        mass[labelling.acts] += share * (labelling.confidence or 0.0)
    acts = max(mass, key=mass.__getitem__)
    return Decision([labelling.acts for labelling in labellings].index(acts), acts, min(mass[acts], 1.0))


def held_out[T](dialogues: Sequence[T]) -> tuple[list[T], list[T]]:
    """Dialogues to learn from, and every fifth to fit parameters on. A lone dialogue has to serve as both."""
    kept = [dialogue for number, dialogue in enumerate(dialogues) if number % HELD_OUT_EVERY]
    return kept or list(dialogues), list(dialogues[::HELD_OUT_EVERY])


def count_acts(scripts: Sequence[Script]) -> tuple[list[str], list[str], np.ndarray]:
    """The acts, the distinct classed texts, and how often each text (row) performed each act (column)."""
    utterances = [utterance for script in scripts for utterance in script]
    if not utterances:
        raise Unsupported(NO_ACTS)
    acts = sorted({utterance.act.act for utterance in utterances})
    columns = {act: column for column, act in enumerate(acts)}
    rows: dict[str, int] = {}
    cells = [(rows.setdefault(each.segment.classed, len(rows)), columns[each.act.act]) for each in utterances]
    counts = np.zeros((len(rows), len(acts)), np.float32)
    np.add.at(counts, tuple(np.transpose(cells)), 1)
    return acts, list(rows), counts
