"""One learned ranker, with and without context, for audio and for plain lists."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar, Self

import msgspec

from dialogue_manager.context.consistency import Consistency
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.decoder import Candidate, Decision
from dialogue_manager.context.model import Model, Part
from dialogue_manager.context.slots import SlotReader
from recognition.rescoring.confidence import Calibration
from recognition.rescoring.context_features import ACT_PARTS
from recognition.rescoring.features import Features
from recognition.rescoring.judging import Judge
from recognition.rescoring.proposing import Proposals
from recognition.rescoring.sifting import Sieve
from recognition.rescoring.tuning import Lesson, Setup, lessons_of
from recognition.rescoring.weights import Weights

UNTUNED = Path(__file__).with_name("untuned.json")
FEWEST_TURNS = 100  # to tune on
CLEAN_PARTS: tuple[type[Part], ...] = (*Judge.parts, *ACT_PARTS, Consistency)  # what logs without lists can teach
OTHER_PARTS: tuple[type[Part], ...] = (SlotReader, Proposals, Sieve)

# Each reason for a choice, and how the names of its features begin.
REASONS = {
    "more usual words": "words said never-said language pairs class-bigram unknown surprises shapes strange-segments",
    "often misheard this way": "channel recalled rule",
    "clearer on a second hearing": "primed",
    "a better parse": "skipped preference unread garbage segments moves values",
    "a likelier answer here": "cue belief act-trigram fsm-jumps lcs first_move_gain moves_gain",
    "agrees with what was said": "values_gain worst_value_gain echoe misfits said-before repeat value- earlier",
}


class Tuned(msgspec.Struct, frozen=True):
    weights: Weights
    calibration: Calibration

    @classmethod
    def fit(cls, lessons: Sequence[Lesson], *, trees: bool = True) -> Self:
        """Confidence is calibrated on choices made by weights that did not see the turn."""
        weights, chances = Weights.fit([lesson.example for lesson in lessons], trees=trees)
        choices = [lesson.judged.choose(each) for lesson, each in zip(lessons, chances, strict=True)]
        right = [lesson.right[best] for lesson, (best, _) in zip(lessons, choices, strict=True)]
        return cls(weights, Calibration.fit([row for _, row in choices], right))


class Ranker(Part):
    """Weights for each way of ranking that the logs could teach. The others fall back on weights that ship as data."""

    name: ClassVar[str] = "ranker"

    tuned: dict[str, Tuned]

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        return cls.taught(lessons_of(corpus, model), model)

    @classmethod
    def taught(cls, lessons: dict[Setup, list[Lesson]], model: Model) -> Self:
        """It also has the model learn each part that gives features, since weights without them would mislead."""
        for part in CLEAN_PARTS + OTHER_PARTS:
            model.supports([part])
        return cls({key(setup): Tuned.fit(some) for setup, some in lessons.items() if len(some) >= FEWEST_TURNS})

    def get(self, setup: Setup) -> Tuned:
        return self.tuned.get(key(setup)) or _untuned()[key(setup)]


def key(setup: Setup) -> str:
    return f"{'context' if setup[0] else 'lm'}-{'audio' if setup[1] else 'list'}"


@cache
def _untuned() -> dict[str, Tuned]:
    return msgspec.json.decode(UNTUNED.read_bytes(), type=dict[str, Tuned])


class Ranking(Judge):
    parts = (*Judge.parts, Ranker)

    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        judged = self.judge(speaker, candidates)
        listened, self.listened = self.listened, False
        tuned = self.model[Ranker].get((self.contextual, listened))
        best, signs = judged.choose(tuned.weights.probabilities(judged.rows))
        return Decision(
            judged.places[best],
            tuple([act.act if act else None for act in judged.acts[best]]),
            tuned.calibration(signs),
            reasons=_reasons(judged.rows[best], judged.rows[0], tuned.weights) if best else (),
        )


class WithoutContext(Ranking):
    """The second rung of the ladder: it knows the domain's language, and nothing of this dialogue."""

    contextual = False


class WithContext(Ranking):
    """The third rung, and the default."""

    contextual = True


def _reasons(chosen: Features, first: Features, weights: Weights) -> tuple[str, ...]:
    """The groups of features that most favoured the choice over the 1-best, by the linear weights."""
    gains = dict.fromkeys(REASONS, 0.0)
    for name, weight in weights.linear.items():
        if reason := _reason_of(name):
            gains[reason] += weight * (chosen.get(name, 0.0) - first.get(name, 0.0))
    return tuple(f"{reason} ({gain:+.1f})" for reason, gain in sorted(gains.items(), key=lambda p: -p[1]) if gain > 0.2)


@cache
def _reason_of(feature: str) -> str | None:
    starts = [(start, reason) for reason, names in REASONS.items() for start in names.split()]
    matches = [(len(start), reason) for start, reason in starts if feature.startswith(start)]
    return max(matches)[1] if matches else None
