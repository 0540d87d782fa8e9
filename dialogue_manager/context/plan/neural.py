"""Combining the six scores by a neural net with one hidden layer, as the paper does, or the scores and the acts."""

from typing import ClassVar, Self

import numpy as np

from dialogue_manager.acts import ACTS
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model
from dialogue_manager.context.network import DenseLearner, Layer, batches, softmax
from dialogue_manager.context.plan.cases import Cases
from dialogue_manager.context.plan.combining import Combiner, PlanDecoder
from dialogue_manager.context.plan.processor import COLUMNS, SCORES

HIDDEN = 8
EXAMPLES, MAX_PASSES = 150_000, 200
PACE = 5.0


class Net(Combiner):
    """The choice for which the output is lowest wins. It learns by a softmax over each turn's choices."""

    name: ClassVar[str] = "plan-net"
    inputs: ClassVar[tuple[str, ...]] = SCORES

    hidden: Layer
    output: Layer

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        cases, rng = model[Cases], np.random.default_rng(0)
        hidden, output = DenseLearner(len(cls.inputs), HIDDEN, rng), DenseLearner(HIDDEN, 1, rng)
        tables = cls._inputs(cases.tables)
        padding = (cases.tables == cases.tables[:, :1]).all(axis=2) & (cases.right == cases.right[:, :1])
        padding[:, 0] = False
        for batch, left in batches(len(tables), min(EXAMPLES, MAX_PASSES * len(tables)), rng):
            right = cases.right[batch]
            units = np.tanh(hidden.forward(tables[batch].reshape(-1, len(cls.inputs))))
            logits = np.where(padding[batch], -np.inf, -output.forward(units).reshape(right.shape))
            error = softmax(np.where(right, logits, -np.inf)) - softmax(logits)
            hidden.learn(output.backward(error.reshape(-1, 1), PACE * left) * (1 - units * units), PACE * left)
        return cls(hidden.layer, output.layer)

    @classmethod
    def _inputs(cls, tables: np.ndarray) -> np.ndarray:
        return tables.take([COLUMNS.index(name) for name in cls.inputs], axis=-1)

    def pick(self, tables: np.ndarray) -> np.ndarray:
        costs = self.output(np.tanh(self.hidden(self._inputs(tables))))[..., 0]
        return costs.round(4).argmin(axis=1)

    def __str__(self) -> str:
        """The output as a sum, one hidden unit to a line."""
        lines = []
        for weights, bias, out in zip(self.hidden.weights.T, self.hidden.bias, self.output.weights[:, 0], strict=True):
            terms = " ".join(f"{weight:+.2f}*{name}" for weight, name in zip(weights, self.inputs, strict=True))
            lines.append(f"{out:+.2f} * tanh({terms} {bias:+.2f})")
        return "\n".join(lines)


class PlanNeural(PlanDecoder):
    """The discourse processor with the net."""

    combiner = Net
    parts = (Net,)


class ActNet(Net):
    """It is also told which acts a choice has, and so learns for which of them the discourse scores can be trusted."""

    name: ClassVar[str] = "plan-acts"
    inputs: ClassVar[tuple[str, ...]] = (*SCORES, *ACTS)


class PlanActs(PlanDecoder):
    """The discourse processor with that net."""

    combiner = ActNet
    parts = (ActNet,)
