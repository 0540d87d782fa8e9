"""Slots for logs that have them but no grammar: values said as they are written, and a classifier for the others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import ClassVar, Self

import msgspec
import numpy as np

from dialogue_manager.acts import Act
from dialogue_manager.context import wording
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model, Part, Unsupported
from dialogue_manager.log import SYSTEM

LONGEST_VALUE = 6  # words
MOST_LEARNED = 300  # acts with their slots' values
FEWEST_TURNS = 2  # for a value or a feature to be learned
LEAST_ODDS = -4.0  # nats, for a guess at the slot of an act that mostly has one
STIFFNESS = 0.05  # of the logistic regressions


class Filled(msgspec.Struct, frozen=True, array_like=True):
    """One slot of one act. The value is in JSON, as it may be of any type."""

    act: str
    slot: str
    value: str


class SlotReader(Part):
    """Fills in the slots of acts whose names are known."""

    name: ClassVar[str] = "slot-reader"

    literal: dict[
        str, list[tuple[str, str]]
    ]  # words that mostly mean a value: each slot that it can fill, and the value
    takes: dict[str, list[str]]  # the slots of each act
    needy: list[str]  # acts that mostly have a slot
    joint: list[str]  # acts whose slots are mostly written in one act, and not in an act each
    learned: list[Filled]
    features: list[str]
    weights: np.ndarray  # (features + 1, learned); the last row is the bias

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        every = [turn for dialogue in corpus.dialogues for turn in dialogue.turns if turn.acts is not None]
        turns = [(t.text, t.acts or []) for t in every if t.text is not None and t.speaker != SYSTEM]
        acts = [act for _, each in turns for act in each]
        if corpus.scheduling or not any(act.slots for act in acts):
            raise Unsupported("the logs have no slots that a grammar does not already read")
        examples = Counter((text, frozenset(filled(each))) for text, each in turns)
        literal = _literal(examples, [each for turn in every for each in filled(turn.acts or ())])
        takes: dict[str, set[str]] = defaultdict(set)
        for act in acts:
            takes[act.act].update(act.slots)
        uses, bare = Counter(act.act for act in acts), Counter(act.act for act in acts if not act.slots)
        together = Counter(act.act for act in acts if len(act.slots) > 1)
        apart = Counter(name for _, each in turns for name, n in Counter(act.act for act in each).items() if n > 1)
        return cls(
            literal,
            {name: sorted(slots) for name, slots in takes.items() if slots},
            sorted(name for name in uses if 2 * bare[name] < uses[name]),
            sorted(name for name in together if together[name] > apart[name]),
            *_classifiers(examples),
        )

    def fill(self, names: Sequence[str], text: str) -> list[Act]:
        """These acts, with the slots that the words give them. An act comes once for each slot, if the logs' did."""
        odds, mentioned, acts = self._odds(text), self.mentions(text), []
        for name in names:
            own = [(odds[place], self.learned[place]) for place in self._places.get(name, ())]
            found = [each for odd, each in own if odd > 0]
            for slot, value in mentioned:
                taken = any(each.slot == slot for each in found)
                if not taken and next((n for n in names if slot in self.takes.get(n, ())), None) == name:
                    found.append(Filled(name, slot, value))
            if not found and own and name in self.needy:
                odd, likeliest = max(own, key=lambda pair: pair[0])
                found = [likeliest] if odd > LEAST_ODDS else []
            slots = [{each.slot: msgspec.json.decode(each.value)} for each in found]
            if name in self.joint or not slots:
                slots = [{slot: value for each in slots for slot, value in each.items()}]
            acts += [Act(name, each) for each in slots]
        return acts

    @cached_property
    def mentions(self) -> Callable[[str], list[tuple[str, str]]]:
        """The slots and values that a text names, each by its longest match."""
        matches = _matcher(self.literal)
        return lru_cache(wording.CACHED_TEXTS)(lambda text: [self.literal[phrase][0] for phrase in matches(text)])

    @cached_property
    def _odds(self) -> Callable[[str], list[float]]:
        rows, weights = {feature: row for row, feature in enumerate(self.features)}, self.weights.astype(np.float32)

        @lru_cache(wording.CACHED_TEXTS)
        def odds(text: str) -> list[float]:
            return weights[[*[rows[each] for each in _features(text) if each in rows], -1]].sum(axis=0).tolist()  # type: ignore[no-any-return]

        return odds

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, each in enumerate(self.learned):
            places[each.act].append(place)
        return places


def filled(acts: Sequence[Act]) -> Iterator[Filled]:
    for act in acts:
        for slot, value in act.slots.items():
            yield Filled(act.act, slot, msgspec.json.encode(value).decode())


Examples = Counter[tuple[str, frozenset[Filled]]]


def _features(text: str) -> list[str]:
    words = wording.tokens(text)
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


def _matcher(phrases: Collection[str]) -> Callable[[str], Iterator[str]]:
    openers = {phrase.split()[0] for phrase in phrases}

    def matches(text: str) -> Iterator[str]:
        words, free = wording.tokens(text), 0
        for start in [place for place, word in enumerate(words) if word in openers]:
            for end in range(min(start + LONGEST_VALUE, len(words)), start, -1):
                if start >= free and (phrase := " ".join(words[start:end])) in phrases:
                    free = end
                    yield phrase

    return matches


def _literal(examples: Examples, values: list[Filled]) -> dict[str, list[tuple[str, str]]]:
    """Either side's values, except those whose words were more often said without meaning them."""
    phrases: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for (slot, value), _ in Counter((each.slot, each.value) for each in values).most_common():
        if phrase := " ".join(wording.tokens(str(msgspec.json.decode(value)))):
            phrases[phrase].append((slot, value))
    balance: Counter[tuple[str, str]] = Counter()
    matches = _matcher(phrases)
    for (text, truth), count in examples.items():
        meant = {(each.slot, each.value) for each in truth}
        for pair in (pair for phrase in matches(text) for pair in phrases[phrase]):
            balance[pair] += count if pair in meant else -count
    spoken = {each.slot for _, truth in examples for each in truth}
    kept = {
        phrase: sorted([pair for pair in pairs if balance[pair] >= 0 and pair[0] in spoken], key=lambda p: -balance[p])
        for phrase, pairs in sorted(phrases.items())
    }
    return {phrase: pairs for phrase, pairs in kept.items() if pairs}


def _classifiers(examples: Examples) -> tuple[list[Filled], list[str], np.ndarray]:
    """One logistic regression over words and word pairs for each common act, slot and value."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    counts = Counter(each for _, truth in examples.elements() for each in sorted(truth, key=repr))
    learned = [each for each, count in counts.most_common(MOST_LEARNED) if count >= FEWEST_TURNS]
    features = wording.frequent((_features(text) for text, _ in examples.elements()), FEWEST_TURNS)
    rows = {feature: row for row, feature in enumerate(features)}
    bags = [[rows[each] for each in _features(text) if each in rows] for text, _ in examples]
    starts = np.cumsum([0, *map(len, bags)])
    matrix = csr_matrix((np.ones(starts[-1]), [row for bag in bags for row in bag], starts), (len(bags), len(rows)))
    weights = np.zeros((len(features) + 1, len(learned)), np.float16)
    for place, each in enumerate(learned):
        target = [each in truth for _, truth in examples]
        if all(target) or not features:
            weights[-1, place] = 1 if 2 * sum(target) > len(target) else -1
            continue
        regression = LogisticRegression(alpha=STIFFNESS, solver="newton-cg", tol=1e-3)
        regression.fit(matrix, target, np.sqrt(list(examples.values())))
        weights[:, place] = [*regression.coef_[0], *regression.intercept_]
    return learned, features, weights
