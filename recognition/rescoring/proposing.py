"""Candidates from outside a list: the transcripts that best explain it, those that it meant before, and rewrites."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar, Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.listener import scored
from dialogue_manager.context.model import Model, Part
from dialogue_manager.language.normalising import normaliser
from recognition.alignment import likenesses, sound
from recognition.confusion import PRIOR, SHARPNESS, Confusions, leading, listed_turns, shares
from recognition.rescoring.rewriting import Rules, learn_rules
from recognition.rescoring.word_model import cued_texts, modelled_speakers

MOST_TRANSCRIPTS = 6_000
REMEMBERED_HYPOTHESES = 3  # of each list
CUE_PRIOR = 30.0  # turns' worth of weight on what is said after any cue
STRAY = 0.1  # chance of a word being heard as an identical-sounding one that it was never seen to be
LIST_WEIGHT = 1.5  # of the list's words against the prior, in the search
SEARCH_MARGIN = 6.5  # nats
SPELLING_EDIT = 1.2  # nats, for each word in which a spelling differs from the recogniser's
NEW_SPELLING = 0.3  # turns' worth
CACHED_WORDS = 2_000


class Proposals(Part):
    """What was said in training, and what the recogniser made of it. Keys are in the normaliser's form."""

    name: ClassVar[str] = "proposals"

    spellings: dict[str, dict[str, int]]  # how often each transcript was written in each way; commonest first
    after: dict[str, dict[int, int]]  # how often each followed a cue, by its place in `spellings`
    meant: dict[str, dict[str, float]]  # what a hypothesis turned out to be
    rules: Rules

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        confusions, speakers = model[Confusions], modelled_speakers(corpus)
        normal = normaliser(confusions.language)
        both = zip(corpus.dialogues, corpus.scripts, strict=True)
        said = Counter(pair for dialogue, script in both for pair in cued_texts(dialogue, script, speakers))
        written: dict[str, Counter[str]] = defaultdict(Counter)
        for (_, text), count in said.items():
            written[normal(text)][text] += count
        kept = sorted(written, key=lambda words: -written[words].total())[:MOST_TRANSCRIPTS]
        places = {words: place for place, words in enumerate(kept)}
        after: dict[str, Counter[int]] = defaultdict(Counter)
        for (cue, text), count in said.items():
            if normal(text) in places:
                after[cue][places[normal(text)]] += count
        meant: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        pairs: Counter[tuple[str, str]] = Counter()
        for turn in (turn for dialogue in corpus.dialogues for turn in listed_turns(dialogue)):
            text, nbest = turn.text or "", scored(turn.nbest or ())
            pairs[text, nbest[0].text] += 1
            for heard, share in leading(shares(nbest, confusions.scale, normal), REMEMBERED_HYPOTHESES):
                meant[heard][normal(text)] += share
        return cls(
            {words: dict(written[words].most_common()) for words in kept},
            {cue: dict(counts) for cue, counts in after.items()},
            {
                heard: {k: round(n, 2) for k, n in sorted(row.items(), key=lambda p: -p[1])}
                for heard, row in meant.items()
            },
            learn_rules(pairs),
        )

    def spelled(self, words: str, offered: Sequence[str], heard: Sequence[str]) -> str:
        """Of the transcripts' spellings and those offered, the one that is both usual and close to one of `heard`."""
        counts = self.spellings.get(words, {})
        options = list(dict.fromkeys([*offered, *counts]))
        if len(options) == 1:
            return options[0]

        def merit(text: str) -> float:
            usual = math.log(counts.get(text, 0) + NEW_SPELLING)
            return usual - SPELLING_EDIT * min([Levenshtein.distance(text.split(), each.split()) for each in heard])

        return max(options, key=merit)

    def lift(self, words: str, cue: str) -> float:
        """log P(transcript | cue) / P(transcript); zero for one that was never said."""
        place = self.places.get(words)
        return 0.0 if place is None else self.log_priors(cue).item(place) - self.log_priors(None).item(place)

    @cached_property
    def log_priors(self) -> Callable[[str | None], np.ndarray]:
        """Of each transcript, after a cue or anywhere."""
        counts = np.array(list(self.counts.values()), np.float32) - 0.5
        anywhere = counts / counts.sum()

        @lru_cache(256)
        def log_priors(cue: str | None) -> np.ndarray:
            weights, following = CUE_PRIOR * anywhere, self.after.get(cue, {}) if cue is not None else {}
            weights[list(following)] += np.array(list(following.values())) - 0.75
            return np.log(0.8 * weights / weights.sum() + 0.2 * anywhere)  # type: ignore[no-any-return]

        return log_priors

    @cached_property
    def word_lifts(self) -> Callable[[str], dict[str, float]]:
        """For a cue, log P(word | cue) / P(word); "" stands for any word that never followed it."""
        texts = list(self.spellings)

        def tally(counts: dict[int, int]) -> Counter[str]:
            words: Counter[str] = Counter()
            for place, count in counts.items():
                for word in texts[place].split():
                    words[word] += count
            return words

        anywhere = tally(dict(enumerate(self.counts.values())))
        total, prior = anywhere.total(), 10 * CUE_PRIOR

        @lru_cache(256)
        def lifts(cue: str) -> dict[str, float]:
            here = tally(self.after.get(cue, {}))
            unseen = prior / (here.total() + prior)
            ratios = {word: unseen * (1 + (n - 0.5) * total / anywhere[word] / prior) for word, n in here.items()}
            return {word: math.log(0.1 + 0.9 * ratio) for word, ratio in (ratios | {"": unseen}).items()}

        return lifts

    @cached_property
    def rarities(self) -> dict[str, float]:
        """For each word, from near 0 if it is in every turn to 1 if it was said once."""
        uses: Counter[str] = Counter()
        for words, count in self.counts.items():
            uses.update(dict.fromkeys(words.split(), count))
        most = math.log(sum(self.counts.values()) + 1)
        return {word: (1 - math.log(count) / most) ** 2 for word, count in uses.items()}

    @cached_property
    def counts(self) -> dict[str, int]:
        return {words: sum(forms.values()) for words, forms in self.spellings.items()}

    @cached_property
    def places(self) -> dict[str, int]:
        return {words: place for place, words in enumerate(self.spellings)}

    @cached_property
    def occasions(self) -> dict[str, float]:
        """How often each hypothesis was seen."""
        return {heard: sum(row.values()) for heard, row in self.meant.items()}

    @cached_property
    def searches(self) -> dict[int, Search]:
        """Where listeners keep the index of these transcripts, so that it is built once."""
        return {}


class Search:
    """Scores every transcript against a list's bag of words at once.

    It is a noisy OR: a word is in the list if any word of the transcript was heard as it, or if it was inserted.
    """

    def __init__(self, proposals: Proposals, confusions: Confusions) -> None:
        self._proposals, self._confusions, self._texts = proposals, confusions, list(proposals.spellings)
        said = [text.split() or [""] for text in self._texts]
        self._vocabulary = {word: place for place, word in enumerate(sorted({w for each in said for w in each}))}
        self._sounds = list(map(sound, self._vocabulary))
        self._words = np.array([self._vocabulary[word] for each in said for word in each], np.intp)
        self._starts = np.cumsum([0, *map(len, said)])[:-1]
        self._sources: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for word, place in self._vocabulary.items():
            for heard in {word, *confusions.words.get(word, ())} - {""} if word else ():
                self._sources[heard][place] += confusions.chance(heard, word)
        for phrase, replacements in confusions.phrases.items():
            places = [self._vocabulary[word] for word in phrase.split() if word in self._vocabulary]
            for heard, chance in replacements.items():
                for word, place in ((word, place) for word in heard.split() for place in places):
                    self._sources[word][place] += chance / len(places) ** 2
        self._doubt = np.array([PRIOR / (PRIOR + sum(confusions.words.get(w, {}).values())) for w in self._vocabulary])
        missed = np.zeros(len(self._vocabulary))
        for sources in self._sources.values():
            missed[list(sources)] += _log_absent(np.array(list(sources.values())))
        self._silence = self._summed(missed)
        self._evidence = lru_cache(CACHED_WORDS)(self._log_odds)

    def best(self, support: dict[str, float], cue: str | None, count: int) -> list[str]:
        """The transcripts likeliest to have given a list in which each word has this share."""
        fit = self._silence.copy()
        for word, share in support.items():
            fit += share * self._evidence(word)
        costs = -LIST_WEIGHT * fit - self._proposals.log_priors(cue)
        places = np.argpartition(costs, count)[:count] if count < len(costs) else np.arange(len(costs))
        ranked = sorted(zip(costs[places].tolist(), places.tolist(), strict=True))
        return [self._texts[place] for cost, place in ranked if cost < ranked[0][0] + SEARCH_MARGIN]

    def _log_odds(self, word: str) -> np.ndarray:
        """Of the word being in the list, for each transcript."""
        chances = STRAY * self._doubt * np.exp(SHARPNESS * (likenesses(word, self._sounds) - 1))
        sources = self._sources.get(word, {})
        chances[list(sources)] += list(sources.values())
        inserted = sum(self._confusions.insertion_chance(word, gap) for gap in ("start", "middle", "end"))
        absent = self._summed(_log_absent(chances)) + math.log1p(-min(inserted + 1e-4, 0.5))
        if "" in self._proposals.places:
            silent = self._confusions.insertion_chance(word, "silence")
            absent[self._proposals.places[""]] = math.log1p(-silent - 1e-6)
        return np.log(np.expm1(-np.maximum(absent, -20)))  # type: ignore[no-any-return]

    def _summed(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[self._words], self._starts).astype(np.float32)


def _log_absent(chances: np.ndarray) -> np.ndarray:
    return np.log1p(-np.minimum(chances, 0.97))  # type: ignore[no-any-return]
