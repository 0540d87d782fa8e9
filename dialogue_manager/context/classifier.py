"""The act of a segment from its words alone: a bag of n-gram embeddings under one hidden layer."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import ClassVar, Self

import numpy as np

from dialogue_manager.context import wording
from dialogue_manager.context.classifying import Classifier, ClassifierAlone, count_acts
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model
from dialogue_manager.context.network import BagLearner, DenseLearner, Layer, batches, embed, rectifier, softmax

PASSES = 7
MIN_EXAMPLES = 30_000  # a small corpus gets more passes
FEATURE_DROPOUT = 0.45
HIDDEN_DROPOUT = 0.3
FEW_TEXTS = 2_000  # below this, a feature seen in one text is kept


class WordClassifier(Classifier):
    """P(act | words)."""

    name: ClassVar[str] = "word-classifier"

    prior: np.ndarray  # each act's share of the training segments
    features: list[str]
    embeddings: np.ndarray  # (features, width), half precision
    output: Layer

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        acts, texts, counts = count_acts(corpus.scripts)
        totals = counts.sum(axis=1)
        least = 1 if len(texts) < FEW_TEXTS else 2
        features = wording.frequent((wording.edges(text) + wording.ngrams(text) for text in texts), least)
        rows = {feature: row for row, feature in enumerate(features)}
        width = 32 if corpus.scheduling else 64
        rng = np.random.default_rng(0)
        words = BagLearner([wording.bag(text, rows) for text in texts], len(features), width, rng)
        output = DenseLearner(width, len(acts), rng)

        # A repeated text is one example with a soft target, drawn more often but far less than in proportion.
        targets = counts / totals[:, None]
        drawn = np.repeat(np.arange(len(texts)), np.sqrt(totals).round().astype(int))
        for picks, pace in batches(len(drawn), max(PASSES * len(drawn), MIN_EXAMPLES), rng):
            sums = words.forward(drawn[picks], FEATURE_DROPOUT)
            slope = rectifier(sums, HIDDEN_DROPOUT, rng)
            error = softmax(output.forward(sums * slope)) - targets[drawn[picks]]
            words.learn(output.backward(error, pace) * slope, pace)
        return cls(acts, counts.sum(axis=0) / totals.sum(), features, words.table.astype(np.float16), output.layer)

    @cached_property
    def bag(self) -> Callable[[str], wording.Bag]:
        """A text's features."""
        rows = {feature: row for row, feature in enumerate(self.features)}
        return lru_cache(wording.CACHED_TEXTS)(lambda text: wording.bag(text, rows))

    @cached_property
    def distribution(self) -> Callable[[str], np.ndarray]:
        @lru_cache(wording.CACHED_TEXTS)
        def classify(text: str) -> np.ndarray:
            probabilities = softmax(self.output(np.maximum(embed(self.embeddings, self.bag(text)), 0)))
            probabilities.flags.writeable = False
            return probabilities

        return classify


class WordsAlone(ClassifierAlone):
    """The word classifier without history."""

    classifier = WordClassifier
    parts = (WordClassifier,)
