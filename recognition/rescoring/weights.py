"""The learned scoring function: a linear model under a softmax over each turn's candidates, then boosted trees."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from recognition.rescoring.features import Features
from recognition.rescoring.forest import Forest

Array = NDArray[np.float64]

RIDGE = 1.0  # on weights of features scaled to unit spread
TURNS_FOR_TREES = 1_500
MOST_TREES = 400
TREES = {
    "learning_rate": 0.1,
    "num_leaves": 15,
    "min_data_in_leaf": 40,
    "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 10.0,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "max_bin": 63,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


class Example(NamedTuple):
    """One turn: each candidate's features, the share of the credit it deserves, and the fold that it is in."""

    rows: list[Features]
    target: Array
    fold: int


class Weights(msgspec.Struct, dict=True):
    """Features are stored by name: one that is missing counts as zero, and a new one is ignored."""

    linear: dict[str, float]
    trees: str | None = None  # in LightGBM's text format

    @classmethod
    def fit(cls, examples: Sequence[Example], *, trees: bool = True) -> tuple[Self, list[Array]]:
        """The weights, and each example's probabilities from a model that did not see its fold."""
        names = sorted({name for example in examples for name in example.rows[0]})
        everything = _Table.of(examples, names)
        folds = sorted({example.fold for example in examples})
        held_out, rounds = np.zeros(len(everything.target)), []
        for fold in folds:
            inside = np.array([example.fold != fold or len(folds) == 1 for example in examples])
            learning, testing = everything.part(inside), everything.part(~inside if len(folds) > 1 else inside)
            linear = _fit_linear(learning)
            scores = testing.relative @ linear
            if trees and len(examples) >= TURNS_FOR_TREES:
                booster = _fit_trees(learning, linear, MOST_TREES, testing)
                rounds.append(booster.best_iteration)
                scores += booster.predict(testing.wide, raw_score=True, num_threads=1)
            held_out[np.repeat(~inside if len(folds) > 1 else inside, everything.sizes)] = testing.softmax(scores)
        linear = _fit_linear(everything)
        forest = _fit_trees(everything, linear, int(1.1 * np.mean(rounds))).model_to_string() if rounds else None
        weights = cls(dict(zip(names, linear.round(5).tolist(), strict=True)), forest)
        return weights, np.split(held_out, everything.starts[1:])

    def probabilities(self, rows: Sequence[Features]) -> Array:
        """Of each of one turn's candidates being the best."""
        matrix = _matrix(rows, self._names)
        relative = matrix - matrix[0]
        scores = relative @ self._linear
        if self.trees and len(rows) > 1:
            scores += self._forest(np.hstack([relative, matrix]))
        odds = np.exp(scores - scores.max())
        return odds / odds.sum()  # type: ignore[no-any-return]

    @cached_property
    def _names(self) -> list[str]:
        return list(self.linear)

    @cached_property
    def _linear(self) -> Array:
        return np.array(list(self.linear.values()))

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.trees or "")


class _Table:
    """The candidates of many turns, one row each."""

    def __init__(self, matrix: Array, target: Array, sizes: NDArray[np.int64]) -> None:
        self.matrix, self.target, self.sizes = matrix, target, sizes
        self.starts = np.cumsum(sizes) - sizes
        self.relative = matrix - np.repeat(matrix[self.starts], sizes, axis=0)

    @classmethod
    def of(cls, examples: Sequence[Example], names: list[str]) -> Self:
        matrix = _matrix([row for example in examples for row in example.rows], names)
        return cls(matrix, np.concatenate([e.target for e in examples]), np.array([len(e.rows) for e in examples]))

    def part(self, turns: NDArray[np.bool_]) -> _Table:
        rows = np.repeat(turns, self.sizes)
        return _Table(self.matrix[rows], self.target[rows], self.sizes[turns])

    @property
    def wide(self) -> Array:
        return np.hstack([self.relative, self.matrix])

    def softmax(self, scores: Array) -> Array:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), self.sizes))
        chances: Array = odds / np.repeat(np.add.reduceat(odds, self.starts), self.sizes)
        return chances

    def loss(self, scores: Array) -> tuple[float, Array, Array]:
        """Cross-entropy, with its first and second derivatives by each score."""
        chances = self.softmax(scores)
        credit = np.repeat(np.add.reduceat(self.target, self.starts), self.sizes)
        loss = float(-self.target @ np.log(chances + 1e-12))
        return loss, credit * chances - self.target, credit * chances * (1 - chances)


def _matrix(rows: Sequence[Features], names: list[str]) -> Array:
    cells = chain.from_iterable([map(row.get, names, repeat(0.0)) for row in rows])
    return np.fromiter(cells, np.float64, len(rows) * len(names)).reshape(len(rows), len(names))


def _fit_linear(table: _Table) -> Array:
    from scipy.optimize import minimize

    spread = table.relative.std(axis=0) + 1e-6
    scaled = table.relative / spread

    def objective(weights: Array) -> tuple[float, Array]:
        loss, slope, _ = table.loss(scaled @ weights)
        return loss + float(RIDGE * weights @ weights), slope @ scaled + 2 * RIDGE * weights

    found = minimize(objective, np.zeros(len(spread)), jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return found.x / spread  # type: ignore[no-any-return]


def _fit_trees(table: _Table, linear: Array, rounds: int, testing: _Table | None = None) -> Any:
    import lightgbm

    base = table.relative @ linear
    data = lightgbm.Dataset(table.wide, table.target, params=TREES)
    settings = TREES | {"objective": lambda scores, _: table.loss(base + scores)[1:], "metric": "none"}
    if testing is None:
        return lightgbm.train(settings, data, max(rounds, 1))
    test_base = testing.relative @ linear
    return lightgbm.train(
        settings,
        data,
        rounds,
        valid_sets=[data.create_valid(testing.wide, testing.target)],
        feval=lambda scores, _: ("loss", testing.loss(test_base + scores)[0], False),
        callbacks=[lightgbm.early_stopping(30, verbose=False)],
    )
