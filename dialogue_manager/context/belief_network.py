"""The network behind the belief decoder: the next act from the history alone, and from history and words."""

from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from dialogue_manager.context import wording
from dialogue_manager.context.classifier import WordClassifier
from dialogue_manager.context.corpus import Corpus, Script
from dialogue_manager.context.history import ECHOES, SLOTS, History
from dialogue_manager.context.model import Model, Part
from dialogue_manager.context.network import BagLearner, DenseLearner, Layer, batches, embed, rectifier, softmax

PASSES = 8
MIN_EXAMPLES = 20_000
MAX_EXAMPLES = 1_500_000
EXAMPLES_PER_TEXT = 50  # bounds the work on a corpus that keeps repeating itself
FEATURE_DROPOUT = 0.5
CUE_DROPOUT = 0.5
HIDDEN_DROPOUT = 0.3
MIN_CUE_COUNT = 10
MIN_ROLE_SHARE = 0.2  # a name is a role if it is in this share of the dialogues, and in more than one
KNOWN_SHARE = 0.15  # of examples see the true history, and as many again the other side's true acts
FORECAST_LOSS = 0.5


class Examples(NamedTuple):
    """One row for each training segment, in order. Row number -1 stands for no segment."""

    texts: list[str]
    acts: np.ndarray
    speakers: np.ndarray
    earlier: np.ndarray  # (segments, SLOTS) row numbers
    echoes: np.ndarray
    cues: list[list[int]]
    cue_names: list[str]


class BeliefNetwork(Part):
    """One tower sums the history, one the words, and a joint layer corrects the history's forecast by both."""

    name: ClassVar[str] = "belief-network"

    cues: list[str]
    cue_embeddings: np.ndarray
    word_embeddings: np.ndarray  # rows as in the word classifier's features
    memory: Layer
    forecaster: Layer
    joint: Layer
    output: Layer

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        classifier = model[WordClassifier]
        examples = _examples(corpus.scripts, classifier)
        learner = _Learner(examples, classifier)
        count = len(examples.acts)
        budget = min(PASSES * count, 100_000 + EXAMPLES_PER_TEXT * len(set(examples.texts)), MAX_EXAMPLES)
        for batch, pace in batches(count, max(budget, MIN_EXAMPLES), learner.rng):
            learner.step(batch, pace)
        tables = (each.table.astype(np.float16) for each in (learner.cues, learner.words))
        layers = (each.layer for each in (learner.memory, learner.forecaster, learner.joint, learner.output))
        return cls(examples.cue_names, *tables, *layers)  # type: ignore[arg-type]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {cue: row for row, cue in enumerate(self.cues)}

    @cached_property
    def blank(self) -> np.ndarray:
        """The belief about a segment that is not there."""
        return np.zeros_like(self.output.bias)

    def context(self, history: History[np.ndarray], speaker: str) -> np.ndarray:
        """The history tower's summary, from which `forecaster` gives the logits of the speaker's next act."""
        rows = [row for row in map(self._rows.get, history.cues(speaker)) if row is not None]
        sums = self.memory(np.concatenate(history.beliefs(speaker, self.blank)))
        sums += embed(self.cue_embeddings, (rows, [1.0] * len(rows)))
        np.maximum(sums, 0, out=sums)
        return sums

    def correction(self, context: np.ndarray, bag: wording.Bag, echoes: list[float]) -> np.ndarray:
        """What the words add to the forecast's logits."""
        words = np.maximum(embed(self.word_embeddings, bag), 0)
        joint = self.joint(np.concatenate((words, context, np.array(echoes, np.float32))))
        return self.output(np.concatenate((words, np.maximum(joint, 0))))


def _examples(scripts: list[Script], classifier: WordClassifier) -> Examples:
    names = ({utterance.speaker for utterance in script} for script in scripts)
    roles = set(wording.frequent(names, max(2, round(MIN_ROLE_SHARE * len(scripts)))))
    utterances = [utterance for script in scripts for utterance in script]
    numbers: dict[str, int] = {}
    earlier: list[list[int]] = []
    echoes, cues = [], []
    for script in scripts:
        history: History[int] = History()
        for place, utterance in enumerate(script):
            speaker, text = utterance.speaker, utterance.segment.classed
            named = [cue for cue in history.cues(speaker) if speaker in roles or not cue.startswith("role")]
            cues.append([numbers.setdefault(cue, len(numbers)) for cue in named])
            echoes.append(history.echoes(speaker, text))
            earlier.append(history.beliefs(speaker, -1))
            mid_turn = place + 1 < len(script) and script[place + 1].turn == utterance.turn
            history = history.then(speaker, text, len(earlier) - 1, mid_turn=mid_turn)
    common = np.bincount([cue for row in cues for cue in row]) >= min(MIN_CUE_COUNT, len(scripts))
    renumbered = np.where(common, np.cumsum(common) - 1, -1).tolist()
    return Examples(
        texts=[utterance.segment.classed for utterance in utterances],
        acts=np.array([classifier.index[utterance.act.act] for utterance in utterances]),
        speakers=np.unique([utterance.speaker for utterance in utterances], return_inverse=True)[1],
        earlier=np.array(earlier),
        echoes=np.array(echoes, np.float32),
        cues=[[renumbered[cue] for cue in row if renumbered[cue] >= 0] for row in cues],
        cue_names=[cue for cue, kept in zip(numbers, common, strict=True) if kept],
    )


class _Learner:
    """Trains on the network's own beliefs: each step stores its outputs, which later steps read as history."""

    def __init__(self, examples: Examples, classifier: WordClassifier) -> None:
        self.examples = examples
        self.rng = rng = np.random.default_rng(1)
        acts, (features, self.width) = len(classifier.acts), classifier.embeddings.shape
        context_width, joint_width = 2 * self.width, 4 * self.width
        rows: dict[str, int] = {}
        self.text_rows = np.array([rows.setdefault(text, len(rows)) for text in examples.texts])
        bags, guesses = zip(*((classifier.bag(text), classifier.distribution(text)) for text in rows), strict=True)
        blank = np.zeros((1, acts), np.float32)
        self.beliefs = np.vstack([np.array(guesses)[self.text_rows], blank])
        self.truths = np.vstack([np.eye(acts, dtype=np.float32)[examples.acts], blank])
        self.words = BagLearner(bags, features, self.width, rng)
        cues = [(row, [1.0] * len(row)) for row in examples.cues]
        self.cues = BagLearner(cues, len(examples.cue_names), context_width, rng)
        self.memory = DenseLearner(SLOTS * acts, context_width, rng)
        self.forecaster = DenseLearner(context_width, acts, rng)
        self.joint = DenseLearner(self.width + context_width + ECHOES, joint_width, rng)
        self.output = DenseLearner(self.width + joint_width, acts, rng)

    def _history(self, batch: np.ndarray) -> np.ndarray:
        """The beliefs before each example, collapsed for some as they are when turns are known."""
        earlier, speakers = self.examples.earlier[batch], self.examples.speakers
        draw = self.rng.random((len(batch), 1))
        known = (draw < KNOWN_SHARE) | ((draw < 2 * KNOWN_SHARE) & (speakers[earlier] != speakers[batch, None]))
        beliefs = self.beliefs[earlier]
        beliefs[known] = self.truths[earlier[known]]
        return beliefs.reshape(len(batch), -1)  # type: ignore[no-any-return]

    def step(self, batch: np.ndarray, pace: float) -> None:
        context = self.memory.forward(self._history(batch)) + self.cues.forward(batch, CUE_DROPOUT)
        context_slope = rectifier(context, HIDDEN_DROPOUT, self.rng)
        context *= context_slope
        words = self.words.forward(self.text_rows[batch], FEATURE_DROPOUT)
        words_slope = rectifier(words, HIDDEN_DROPOUT, self.rng)
        words *= words_slope
        joint = self.joint.forward(np.hstack([words, context, self.examples.echoes[batch]]))
        joint_slope = rectifier(joint, HIDDEN_DROPOUT, self.rng)
        forecast = self.forecaster.forward(context)
        self.beliefs[batch] = softmax(forecast + self.output.forward(np.hstack([words, joint * joint_slope])))

        error = self.beliefs[batch] - self.truths[batch]
        at_output = self.output.backward(error, pace)
        at_joint = self.joint.backward(at_output[:, self.width :] * joint_slope, pace)
        at_context = self.forecaster.backward(error + FORECAST_LOSS * (softmax(forecast) - self.truths[batch]), pace)
        at_context = (at_context + at_joint[:, self.width : -ECHOES]) * context_slope
        self.words.learn((at_output[:, : self.width] + at_joint[:, : self.width]) * words_slope, pace)
        self.cues.learn(at_context, pace)
        self.memory.learn(at_context, pace)
