"""N-grams of any order with Katz back-off (Katz, 1987), and the n-grams over acts that the decoders share."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Self

import msgspec

from dialogue_manager.context.corpus import NO_ACTS, Corpus, Script
from dialogue_manager.context.model import Model, Part, Unsupported

START = "<s>"
UNKNOWN = "<unk>"
SAME_SPEAKER = "<same>"
CHANGED_SPEAKER = "<changed>"

RELIABLE_COUNT = 5  # Katz's k: higher counts are not discounted
FLAT_DISCOUNT = 0.5  # taken from each low count when the counts of counts do not allow Good-Turing
CACHED_PROBABILITIES = 2_000_000

History = tuple[str, ...]
Event = tuple[History, str]


class Context(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The symbols seen after one history, and the weight of the shorter history for all others."""

    history: History
    seen: dict[str, float]
    back_off: float


class Katz(msgspec.Struct, dict=True):
    """A back-off model over strings, which can be a field of a `Part`.

    A history is oldest first, and begins with `START` if it reaches back to the start of its sequence. Only its last
    `order - 1` symbols count, and a shorter one gives the lower-order model: `()` gives the unigrams. Every symbol
    outside the training data is `UNKNOWN`, so no probability is zero.
    """

    order: int
    contexts: list[Context]

    @classmethod
    def train(cls, sequences: Iterable[Sequence[str]], order: int) -> Self:
        """Learn from whole sequences. To model their ends, give each a last symbol of your own."""
        return cls.from_events((event for sequence in sequences for event in events(sequence, order)), order)

    @classmethod
    def from_events(cls, observed: Iterable[Event], order: int) -> Self:
        """Learn from pairs of a history and the symbol that followed. Backing off drops a history's first symbol."""
        if order < 1:
            raise ValueError(f"order must be at least 1, not {order}")
        levels: list[dict[History, Counter[str]]] = [defaultdict(Counter) for _ in range(order)]
        for (history, symbol), count in Counter(observed).items():
            for length in range(min(len(history), order - 1) + 1):
                levels[length][_last(history, length)][symbol] += count

        contexts: dict[History, Context] = {(): Context((), {}, 1.0)}
        for level in levels:
            kept = good_turing(Counter(count for counts in level.values() for count in counts.values()))
            for history, counts in sorted(level.items()):
                seen, spare = _discounted(counts, kept)
                if history:
                    shorter = contexts[history[1:]].seen
                    spare /= 1 - math.fsum(shorter[symbol] for symbol in seen)
                contexts[history] = Context(history, seen, spare)
        return cls(order, list(contexts.values()))

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The symbols of the training data, sorted."""
        return tuple(self._by_history[()].seen)

    def probability(self, symbol: str, history: Sequence[str] = ()) -> float:
        weight, recent = 1.0, _last(history, self.order - 1)
        while True:
            if context := self._by_history.get(recent):
                if symbol in context.seen:
                    return weight * context.seen[symbol]
                weight *= context.back_off
            if not recent:
                return weight
            recent = recent[1:]

    def seen_after(self, history: History) -> Mapping[str, float]:
        """The symbols that followed exactly this history, with their probabilities."""
        context = self._by_history.get(history)
        return context.seen if context else {}

    def distribution(self, history: Sequence[str] = ()) -> Mapping[str, float]:
        """The probability of each of `symbols`, in that order, and then of `UNKNOWN`. They sum to one."""
        recent = _last(history, self.order - 1)
        if (cached := self._distributions.get(recent)) is None:
            if len(self._distributions) * len(self.symbols) > CACHED_PROBABILITIES:
                self._distributions.clear()
            cached = {symbol: self.probability(symbol, recent) for symbol in (*self.symbols, UNKNOWN)}
            self._distributions[recent] = cached
        return cached

    def perplexity(self, sequences: Iterable[Sequence[str]], order: int | None = None) -> float:
        """Per symbol, of this model or of the lower-order one inside it."""
        return self.event_perplexity(event for sequence in sequences for event in events(sequence, order or self.order))

    def event_perplexity(self, observed: Iterable[Event]) -> float:
        """Not a number if there are no events."""
        logs = [math.log(self.probability(symbol, history)) for history, symbol in observed]
        return math.exp(-math.fsum(logs) / len(logs)) if logs else math.nan

    @cached_property
    def _by_history(self) -> dict[History, Context]:
        return {context.history: context for context in self.contexts}

    @cached_property
    def _distributions(self) -> dict[History, dict[str, float]]:
        return {}


def events(sequence: Sequence[str], order: int) -> Iterator[Event]:
    """Each symbol with the `order - 1` before it."""
    padded = (START, *sequence)
    for index in range(1, len(padded)):
        yield padded[max(0, index - order + 1) : index], padded[index]


def good_turing(counts_of_counts: Counter[int]) -> dict[int, float]:
    """The share d_r that is kept of each low count r.

    Katz's formula needs counts of counts that fall off smoothly. The limit k is lowered until every share lies between
    0 and 1; tiny or very regular data, where no k will do, gets a flat discount.
    """
    n = counts_of_counts
    for k in range(RELIABLE_COUNT, 1, -1):
        if all(n[r] for r in range(1, k + 2)) and (common := (k + 1) * n[k + 1] / n[1]) < 1:
            kept = {r: ((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common) for r in range(1, k + 1)}
            if all(0 < share < 1 for share in kept.values()):
                return kept
    return {r: 1 - FLAT_DISCOUNT / r for r in range(1, RELIABLE_COUNT + 1)}


def _discounted(counts: Counter[str], kept: Mapping[int, float]) -> tuple[dict[str, float], float]:
    """The probabilities of the symbols seen, and what is left for the others."""
    total = counts.total()
    if not any(count in kept for count in counts.values()):
        total += 1  # nothing is discounted, so one imagined event keeps unseen symbols possible
    seen = {symbol: count * kept.get(count, 1.0) / total for symbol, count in sorted(counts.items())}
    return seen, 1 - math.fsum(seen.values())


def _last(history: Sequence[str], length: int) -> History:
    return tuple(history[-length:]) if length else ()


class ActNgrams(Part):
    """Act unigrams, bigrams and trigrams from one training, with or without knowing whether the speaker changed.

    A history holds the acts so far, oldest first; `()` is the start of a dialogue. `changed` says whether the next act
    comes from another speaker than the last one did, is true for a dialogue's first act, and is ignored if None.
    """

    name: ClassVar[str] = "act-ngrams"

    plain: Katz
    by_speaker: Katz

    @classmethod
    def train(cls, corpus: Corpus, model: Model, order: int = 3) -> Self:
        if not any(corpus.scripts):
            raise Unsupported(NO_ACTS)
        return cls(
            Katz.from_events(_act_events(corpus.scripts, order, speakers=False), order),
            Katz.from_events(_act_events(corpus.scripts, order, speakers=True), order + 1),
        )

    @property
    def order(self) -> int:
        return self.plain.order

    @property
    def acts(self) -> tuple[str, ...]:
        """The acts of the training data, sorted."""
        return self.plain.symbols

    def distribution(
        self, history: Sequence[str], changed: bool | None = None, order: int | None = None
    ) -> Mapping[str, float]:
        """The probability of each of `acts` coming next, and then of `UNKNOWN`. Order 1 is unigrams, 2 bigrams."""
        katz = self.plain if changed is None else self.by_speaker
        return katz.distribution(_condition(history, changed, order or self.order))

    def probability(
        self, act: str, history: Sequence[str], changed: bool | None = None, order: int | None = None
    ) -> float:
        distribution = self.distribution(history, changed, order)
        return distribution.get(act) or distribution[UNKNOWN]

    def log_probability(
        self, acts: Iterable[str], history: Sequence[str], changed: bool | None = None, order: int | None = None
    ) -> float:
        """The natural log probability of one speaker's acts in a row."""
        total, recent = 0.0, _last(history, self.order)
        for act in acts:
            total += math.log(self.probability(act, recent, changed, order))
            recent, changed = (*_last(recent, self.order), act), None if changed is None else False
        return total

    def perplexity(self, scripts: Iterable[Script], order: int | None = None, *, speakers: bool = False) -> float:
        katz = self.by_speaker if speakers else self.plain
        return katz.event_perplexity(_act_events(scripts, order or self.order, speakers=speakers))


def _condition(history: Sequence[str], changed: bool | None, order: int) -> History:
    """The speaker change comes last, so that it is the last thing that backing off forgets."""
    recent = _last(history, order - 1)
    if len(recent) < order - 1:
        recent = (START, *recent)
    return recent if changed is None else (*recent, CHANGED_SPEAKER if changed else SAME_SPEAKER)


def _act_events(scripts: Iterable[Script], order: int, *, speakers: bool) -> Iterator[Event]:
    for script in scripts:
        history: list[str] = []
        speaker = None
        for utterance in script:
            yield _condition(history, utterance.speaker != speaker if speakers else None, order), utterance.act.act
            history.append(utterance.act.act)
            speaker = utterance.speaker
