"""Context rules from a learning classifier system (Wu and Seneff, section 5), and their future work (section 7)."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import ClassVar, NamedTuple, Self

from dialogue_manager.acts import Act, Slots
from dialogue_manager.context.choosing import Labelling, choose
from dialogue_manager.context.corpus import NO_ACTS, Corpus, Script
from dialogue_manager.context.decoder import Candidate, Decision, Decoder
from dialogue_manager.context.lcs_evolution import Example, Settings, evolve
from dialogue_manager.context.lcs_rules import Context, RelativeRuleSet, RuleSet
from dialogue_manager.context.model import Model, Part, Unsupported
from dialogue_manager.context.ngrams import START
from dialogue_manager.context.turn_types import NO_ACT, Clause, clause_type, clauses_of, turns_of, type_of_turn
from dialogue_manager.reading import Segment

PAPER_SETTINGS = Settings()
RICH_SETTINGS = Settings(generations=2_000)  # five times as many add a fifth of a percent to the rules' scores
RICH_CLAUSES = 3  # how many clauses of a turn the rich rules see
ABSENT = "-"

POSITIONS = ("turn-4", "turn-3", "turn-2", "turn-1")
TYPE_POSITIONS = ("turn-3", "turn-2", "turn-1", "pronoun-1", "tense-1")
DETAIL_POSITIONS = ("turn-1", "pronoun-1", "tense-1", "this-turn")


class ContextRules(Part):
    """Rules from the types of four turns to the type of the next.

    To score turns, start from `OPENING`, ask for `confidence`, and move on with `after`.
    """

    name: ClassVar[str] = "context-rules"
    OPENING: ClassVar[Context] = (START,) * len(POSITIONS)

    scheduling: bool
    rules: RuleSet

    @classmethod
    def train(cls, corpus: Corpus, model: Model, settings: Settings = PAPER_SETTINGS) -> Self:
        examples = []
        for script in _scripts(corpus):
            context = cls.OPENING
            for clauses in turns_of(script):
                kind = type_of_turn(clauses, corpus.scheduling)
                if clauses:
                    examples.append((context, kind))
                context = (*context[1:], kind)
        return cls(corpus.scheduling, RuleSet(POSITIONS, evolve(examples, settings)))

    def __str__(self) -> str:
        return str(self.rules)

    def after(self, context: Context, clauses: Sequence[Clause]) -> Context:
        return (*context[1:], type_of_turn(clauses, self.scheduling))

    def confidence(self, context: Context, clauses: Sequence[Clause]) -> float:
        """The paper's confidence measure: the summed scores of the most specific rules that match this turn."""
        return self.rules.confidences(context).get(type_of_turn(clauses, self.scheduling), 0)


class Lcs(Decoder):
    """Takes the turn type with the highest confidence, and the best hypothesis of that type (section 5.3)."""

    parts = (ContextRules,)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._part = model[ContextRules]
        self._context = ContextRules.OPENING

    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        return choose(candidates, self._label)

    def advance(self, speaker: str, segments: Sequence[Segment], acts: Sequence[Act | None], *, known: bool) -> None:
        self._context = self._part.after(self._context, clauses_of(segments, acts))

    def _label(self, segments: Sequence[Segment]) -> Labelling:
        part, context = self._part, self._context
        clauses = max(_choices(segments, 1, part.scheduling), key=lambda choice: part.confidence(context, choice))
        kind = type_of_turn(clauses, part.scheduling)
        share = part.rules.share(context, kind)
        return Labelling(_acts(segments, clauses), share, pattern=kind, confidence=share)


class Features(NamedTuple):
    """What the rich rules know of one turn."""

    types: str  # of each clause, as in "State+Verify"
    slots: str  # against the turn before: "same", the slots that differ as in "new-date", or none in common
    pronoun: str
    tense: str


class RichContext(NamedTuple):
    """The types of the last three turns, and the last one's pronoun, tense and slot values."""

    types: tuple[str, ...] = (START,) * 3
    pronoun: str = ABSENT
    tense: str = ABSENT
    slots: Slots | None = None

    def condition(self, feature: str, types: str) -> Context:
        """What the rules for this feature of the next turn are matched against, given that turn's types."""
        if feature == "types":
            return (*self.types, self.pronoun, self.tense)
        return (self.types[-1], self.pronoun, self.tense, types)


class RichContextRules(Part):
    """One rule set for each of a turn's `Features` that varies in the logs.

    To score turns, start from `RichContext()`, ask for the `confidence` of their `features`, and move on with `after`.
    """

    name: ClassVar[str] = "rich-context-rules"

    scheduling: bool
    rules: dict[str, RelativeRuleSet]

    @classmethod
    def train(cls, corpus: Corpus, model: Model, settings: Settings = RICH_SETTINGS) -> Self:
        part = cls(corpus.scheduling, {})
        examples: dict[str, list[Example]] = {feature: [] for feature in Features._fields}
        for script in _scripts(corpus):
            context = RichContext()
            for clauses in turns_of(script):
                if clauses:
                    features = part.features(context, clauses)
                    for feature, value in features._asdict().items():
                        examples[feature].append((context.condition(feature, features.types), value))
                context = part.after(context, clauses)
        for feature, seen in examples.items():
            if len({value for _, value in seen}) > 1:
                positions = TYPE_POSITIONS if feature == "types" else DETAIL_POSITIONS
                contexts = Counter(condition for condition, _ in seen)
                part.rules[feature] = RelativeRuleSet.of(positions, evolve(seen, settings), contexts)
        return part

    def __str__(self) -> str:
        return "\n\n".join(f"Rules for {feature}\n{rules}" for feature, rules in self.rules.items())

    def features(self, context: RichContext, clauses: Sequence[Clause]) -> Features:
        return Features(self._types(clauses), _agreement(context.slots or {}, clauses), *_pronoun_and_tense(clauses))

    def after(self, context: RichContext, clauses: Sequence[Clause]) -> RichContext:
        """The reply answers the end of a turn, so its last pronoun, tense and slot values are the ones kept."""
        slots = {slot: value for _, act in clauses for slot, value in act.slots.items()}
        return RichContext((*context.types[1:], self._types(clauses)), *_pronoun_and_tense(clauses[::-1]), slots)

    def confidence(self, context: RichContext, features: Features) -> float:
        """Between 0 and 1: the product of the features' relative frequencies, each by its own rules."""
        return math.prod(
            rules.share(context.condition(feature, features.types), getattr(features, feature))
            for feature, rules in self.rules.items()
        )

    def _types(self, clauses: Sequence[Clause]) -> str:
        types = dict.fromkeys([clause_type(clause, self.scheduling) for clause in clauses[:RICH_CLAUSES]])
        return "+".join(types) or NO_ACT


class RichLcs(Decoder):
    """Takes the features with the highest confidence, and the best hypothesis that has them."""

    parts = (RichContextRules,)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._part = model[RichContextRules]
        self._context = RichContext()

    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        return choose(candidates, self._label)

    def advance(self, speaker: str, segments: Sequence[Segment], acts: Sequence[Act | None], *, known: bool) -> None:
        self._context = self._part.after(self._context, clauses_of(segments, acts))

    def _label(self, segments: Sequence[Segment]) -> Labelling:
        def label(clauses: list[Clause]) -> Labelling:
            features = self._part.features(self._context, clauses)
            confidence = self._part.confidence(self._context, features)
            return Labelling(_acts(segments, clauses), confidence, pattern=features, confidence=confidence)

        return max(map(label, _choices(segments, RICH_CLAUSES, self._part.scheduling)), key=lambda found: found.score)


def _scripts(corpus: Corpus) -> list[Script]:
    if not any(corpus.scripts):
        raise Unsupported(NO_ACTS)
    return corpus.scripts


def _choices(segments: Sequence[Segment], open_clauses: int, scheduling: bool) -> Iterator[list[Clause]]:
    """Each way to give types to the first clauses. Later clauses, and ties within a type, go the grammar's way."""
    understood = [segment for segment in segments if segment.acts]
    rest = [(segment, segment.acts[0]) for segment in understood[open_clauses:]]
    options = []
    for segment in understood[:open_clauses]:
        by_type: dict[str, Clause] = {}
        for act in segment.acts:
            by_type.setdefault(clause_type((segment, act), scheduling), (segment, act))
        options.append(by_type.values())
    return ([*first, *rest] for first in product(*options))


def _acts(segments: Sequence[Segment], clauses: Sequence[Clause]) -> tuple[str | None, ...]:
    chosen = iter(clauses)
    return tuple([next(chosen)[1].act if segment.acts else None for segment in segments])


def _pronoun_and_tense(clauses: Sequence[Clause]) -> tuple[str, str]:
    """The first of each."""
    pronoun = tense = None
    for segment, _ in clauses:
        pronoun, tense = pronoun or segment.pronoun, tense or segment.tense
    return pronoun or ABSENT, tense or ABSENT


def _agreement(before: Slots, clauses: Sequence[Clause]) -> str:
    """How the first value that a turn gives each slot compares with the value before."""
    if not before:
        return ABSENT
    given = {slot: value for _, act in reversed(clauses) for slot, value in act.slots.items() if slot in before}
    if changed := sorted(slot for slot, value in given.items() if value != before[slot]):
        return "new-" + "+".join(changed)
    return "same" if given else ABSENT
