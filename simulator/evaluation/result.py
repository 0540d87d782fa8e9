"""All that an evaluation found."""

import msgspec

from simulator.evaluation.act_analysis import ActAnalysis
from simulator.evaluation.ambiguity import Ambiguity
from simulator.evaluation.breakdown import Group
from simulator.evaluation.calibration import Calibration
from simulator.evaluation.closed_loop import ClosedLoop
from simulator.evaluation.cumulative_error import CumulativeError
from simulator.evaluation.examples import Examples
from simulator.evaluation.folds import Folding
from simulator.evaluation.overlap import Overlap
from simulator.evaluation.scores import Ladder, MethodScores
from simulator.methods import BEST_FIRST
from simulator.survey import Contents


class Evaluation(msgspec.Struct, frozen=True, kw_only=True):
    """None stands for what was not asked for, or cannot be computed."""

    log: str
    model: str
    contents: Contents
    ladder: Ladder | None
    methods: dict[str, MethodScores]
    unavailable: dict[str, str]  # registered methods that the model cannot run, and why
    notes: list[str]  # what the figures must be read with
    overlap: Overlap | None
    folding: Folding | None
    calibration: dict[str, Calibration]
    by: dict[str, list[Group]]
    acts: ActAnalysis | None = None
    ambiguity: Ambiguity | None = None
    cumulative_error: CumulativeError | None = None
    closed_loop: ClosedLoop | None = None
    examples: Examples | None = None


def featured(methods: list[str]) -> str:
    """The method shown where there is room for one: the default if it was run, else the last. Never chosen by score."""
    return next((name for name in BEST_FIRST if name in methods), methods[-1])
