"""The closed loop: the same personas talk to listeners with and without context, who act on what they hear."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from dialogue_manager.context.model import Model
from dialogue_manager.log import Dialogue
from personas.files import InputError, checked
from simulator.corpus.logs import DESCRIPTION, Log
from simulator.corpus.settings import Settings
from simulator.evaluation.bootstrap import Estimate, paired_test, ratio, resampled

MEASURES = ("success", "wrong", "missed", "turns")
DIALOGUES_AT_ONCE = 50


class Measure(msgspec.Struct, frozen=True):
    """A mean over dialogues, and its paired difference from that of each listener before."""

    mean: Estimate | None
    differences: dict[str, Estimate | None]
    p_values: dict[str, float]


class ClosedLoop(msgspec.Struct, frozen=True):
    """By method, then by measure.

    `wrong` is an appointment that the two do not share or that does not suit; `missed` is none, where one was possible;
    `success` is neither of those.
    """

    dialogues: int
    methods: dict[str, dict[str, Measure]]


def settings_of(log: Log) -> Settings:
    """Those that the corpus was made with."""
    if log.description is None or log.setting("channel") == "text":
        raise InputError(f"{log.path}: the closed loop needs a corpus that `duologue simulate` made through speech")
    settings = checked(log.description["settings"], Settings, log.folder / DESCRIPTION)
    if settings.plug_ins:
        raise InputError(
            f"{log.folder / DESCRIPTION}: names the class {settings.plug_ins[0]!r}, and code is never run on a "
            "corpus's word; run `duologue simulate` with it and each `--method`, and compare their `stats`"
        )
    return settings


def closed_loop(
    settings: Settings, model: Model, methods: Sequence[str], count: int, progress: Callable[[int], object]
) -> ClosedLoop:
    """Play the first `count` dialogues once for each method. `progress` is told of each batch's size."""
    from simulator.selfplay import SelfPlay

    rows: dict[str, list[tuple[int, ...]]] = {method: [] for method in methods}
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model"))
        for method in methods:
            game = SelfPlay(msgspec.structs.replace(settings, model=str(path), method=method, audio=False))
            for start in range(0, count, DIALOGUES_AT_ONCE):
                numbers = range(start, min(start + DIALOGUES_AT_ONCE, count))
                rows[method] += map(measures, game.play(numbers))
                progress(len(numbers))
    return compared(rows)


def measures(dialogue: Dialogue) -> tuple[int, ...]:
    wrong, missed = dialogue.outcome.result == "wrong", dialogue.outcome.result == "none" and dialogue.outcome.possible
    return not (wrong or missed), wrong, missed, len(dialogue.turns)


def compared(rows: dict[str, list[tuple[int, ...]]]) -> ClosedLoop:
    """From each method's `measures` of the same dialogues."""
    names, table = list(rows), np.array(list(rows.values()), np.int64).transpose(1, 0, 2)
    sums = resampled(table)
    totals = np.full(len(sums), len(table))

    def measure(n: int, column: int) -> Measure:
        return Measure(
            ratio(sums[:, n, column], totals),
            {names[m]: ratio(sums[:, n, column] - sums[:, m, column], totals) for m in range(n)},
            {names[m]: paired_test(table[:, n, column] - table[:, m, column]) for m in range(n)},
        )

    found = {name: {each: measure(n, k) for k, each in enumerate(MEASURES)} for n, name in enumerate(names)}
    return ClosedLoop(len(table), found)
