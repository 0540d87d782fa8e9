"""The layers of the small networks that classify acts, and their training by back-propagation."""

from collections.abc import Iterator, Sequence
from itertools import chain

import msgspec
import numpy as np

from dialogue_manager.context.wording import Bag

BATCH = 128
DENSE_RATE = 0.003
EMBEDDING_RATE = 0.1
INITIAL_SQUARES = 5.0  # slows a row's first steps, so that a rare feature cannot memorise its few examples


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds  # type: ignore[no-any-return]


class Layer(msgspec.Struct, frozen=True):
    """An affine map."""

    weights: np.ndarray  # (inputs, outputs)
    bias: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        outputs: np.ndarray = inputs.dot(self.weights)
        outputs += self.bias
        return outputs


def embed(table: np.ndarray, bag: Bag) -> np.ndarray:
    """The weighted sum of a bag's rows, in single precision whatever the table's."""
    rows, weights = bag
    return np.array(weights, np.float32).dot(table.take(rows, axis=0).astype(np.float32))  # type: ignore[no-any-return]


def batches(count: int, examples: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, float]]:
    """Shuffled passes over `count` rows until `examples` are drawn, each batch with the share of training left."""
    order = np.concatenate([rng.permutation(count) for _ in range(-(-examples // count))])[:examples]
    for start in range(0, examples, BATCH):
        yield order[start : start + BATCH], 1 - start / examples


class DenseLearner:
    """A `Layer` in training, by Adam (Kingma and Ba). `backward` follows each `forward`."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        self._values = (rng.standard_normal((inputs + 1, outputs)) / np.sqrt(inputs + outputs)).astype(np.float32)
        self._values[-1] = 0
        self._mean, self._square = np.zeros_like(self._values), np.zeros_like(self._values)
        self._steps = 0
        self.layer = Layer(self._values[:-1], self._values[-1])

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        self._inputs = inputs
        return self.layer(inputs)

    def backward(self, error: np.ndarray, pace: float) -> np.ndarray:
        """Learn from the gradient at the outputs, and give the gradient at the inputs."""
        passed: np.ndarray = error @ self.layer.weights.T
        self.learn(error, pace)
        return passed

    def learn(self, error: np.ndarray, pace: float) -> None:
        gradient = np.vstack([self._inputs.T @ error, error.sum(axis=0)])
        gradient += 1e-12  # unused weights' moments would decay into subnormal numbers, which are slow
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        rate = DENSE_RATE * pace * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self._values -= rate * self._mean / (np.sqrt(self._square) + 1e-4)


class BagLearner:
    """An embedding table in training, by Adagrad with one rate for each row. A batch touches only its own rows."""

    def __init__(self, bags: Sequence[Bag], features: int, width: int, rng: np.random.Generator) -> None:
        self._starts = np.cumsum([0, *(len(rows) for rows, _ in bags)])
        self._rows = np.fromiter(chain.from_iterable(rows for rows, _ in bags), np.int32)
        self._weights = np.fromiter(chain.from_iterable(weights for _, weights in bags), np.float32)
        self._squares = np.full(features, INITIAL_SQUARES, np.float32)
        self._rng = rng
        self.table = 0.01 * rng.standard_normal((features, width), np.float32)

    def forward(self, batch: np.ndarray, dropout: float) -> np.ndarray:
        """The sums of these bags, each feature being left out with probability `dropout`."""
        from scipy.sparse import csr_array

        sizes = self._starts[batch + 1] - self._starts[batch]
        ends = np.cumsum(sizes)
        entries = np.arange(ends[-1]) + np.repeat(self._starts[batch] - ends + sizes, sizes)
        kept = np.flatnonzero(self._rng.random(len(entries)) >= dropout)
        self._used, columns = np.unique(self._rows[entries[kept]], return_inverse=True)
        self._matrix = csr_array(
            (self._weights[entries[kept]] / (1 - dropout), columns, np.searchsorted(kept, np.append(0, ends))),
            shape=(len(batch), len(self._used)),
        )
        self._taken = self.table.take(self._used, axis=0)
        return self._matrix @ self._taken  # type: ignore[no-any-return]

    def learn(self, error: np.ndarray, pace: float) -> None:
        gradient = self._matrix.T @ error
        self._squares[self._used] += np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        gradient *= (EMBEDDING_RATE * pace / np.sqrt(self._squares[self._used]))[:, None]
        self.table[self._used] = self._taken - gradient


def rectifier(inputs: np.ndarray, dropout: float, rng: np.random.Generator) -> np.ndarray:
    """The slope of a ReLU with dropout: multiply by it on the way forward and on the way back."""
    alive = (inputs > 0) & (rng.random(inputs.shape, np.float32) >= dropout)
    return alive * np.float32(1 / (1 - dropout))
