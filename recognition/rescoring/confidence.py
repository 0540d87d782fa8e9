"""Confidence: a calibrated probability that the meaning settled on is the one that was meant."""

import math
from collections.abc import Sequence
from typing import Self

import msgspec

from recognition.rescoring.features import Features

CARRIED = (
    "clarity", "lead", "first", "score", "letter-edits", "length", "empty", "words-mean", "unknown", "surprises",
    "strange-segments", "segments", "skipped", "preference", "unread", "garbage", "ambiguity", "moves", "values",
    "belief", "belief-fit", "fsm-jumps", "moves_gain", "first_move_gain", "worst_value_gain", "misfits", "echoes",
    "sieve", "outside", "recalled-share", "list-doubt", "list-strange", "primed", "primed-share",
)  # fmt: skip
FEWEST_OF_EACH = 10  # right and wrong turns, for a fit


def signs(row: Features, chance: float, agreeing: float) -> Features:
    """Of the chosen candidate, its probability, and that of all the candidates with its meaning."""
    carried = {name: float(row[name]) for name in CARRIED if name in row}
    doubts = {f"any-{name}": float(row[name] > 0) for name in ("unknown", "surprises", "strange-segments", "skipped")}
    doubts["any-new-wording"] = float(row["preference"] > row["segments"] + 1)
    return {"chosen": _logit(chance), "agreeing": _logit(agreeing), **carried, **doubts}


class Calibration(msgspec.Struct, frozen=True):
    """A logistic regression over `signs`."""

    bias: float
    weights: dict[str, float]

    @classmethod
    def fit(cls, rows: Sequence[Features], right: Sequence[bool]) -> Self:
        if min(sum(right), len(right) - sum(right)) < FEWEST_OF_EACH:
            return cls(_logit((sum(right) + 1) / (len(right) + 2)), {})
        import numpy as np
        from sklearn.linear_model import LogisticRegression

        names = sorted({name for row in rows for name in row})
        matrix = np.array([[row.get(name, 0.0) for name in names] for row in rows])
        mean, spread = matrix.mean(axis=0), matrix.std(axis=0) + 1e-6
        fitted = LogisticRegression(alpha=1 / 0.3, max_iter=500).fit((matrix - mean) / spread, right)
        weights = fitted.coef_[0] / spread
        return cls(float(fitted.intercept_[0] - weights @ mean), dict(zip(names, weights.tolist(), strict=True)))

    def __call__(self, row: Features) -> float:
        odds = self.bias + sum([weight * row.get(name, 0.0) for name, weight in self.weights.items()])
        return 1 / (1 + math.exp(-max(odds, -30)))


def _logit(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))
