"""Table 2 of Qu et al.: how many ambiguous turns each method gets right, with and without cumulative error."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from random import Random

import msgspec
import numpy as np

from dialogue_manager.acts import Act
from dialogue_manager.context.model import Model
from dialogue_manager.context.plan.cases import Cases, chance, read_alone
from dialogue_manager.context.plan.combining import Combiner
from dialogue_manager.context.plan.genetic import Formula
from dialogue_manager.context.plan.neural import ActNet, Net
from dialogue_manager.context.plan.processor import Processor
from dialogue_manager.context.plan.trust import Trust
from dialogue_manager.context.readers import GrammarReader, Parsing
from dialogue_manager.log import SYSTEM, Dialogue, Turn
from simulator.evaluation.bootstrap import Estimate, paired_test, ratio, resampled
from simulator.evaluation.panel import Batch

COMBINERS: dict[str, type[Combiner]] = {kind.name: kind for kind in (Formula, Net, Trust, ActNet)}
RANDOM, ALONE, ORDINARY = "random", "parser alone", "ordinary parser"
MAX_TURNS = 1_500  # in `evaluate`; the dialogue that passes it is the last


class Disambiguation(msgspec.Struct, frozen=True):
    """The share of ambiguous turns whose acts and slots are all right.

    `all_turns` has the unambiguous ones too. It and `gain`, over the row named `base`, are with cumulative error.
    """

    training: Estimate | None
    without_error: Estimate | None
    with_error: Estimate | None
    all_turns: Estimate | None
    base: str
    gain: Estimate | None
    p_value: float


class Ambiguity(msgspec.Struct, frozen=True):
    dialogues: int
    ambiguous: int
    methods: dict[str, Disambiguation]


class Row(msgspec.Struct, frozen=True):
    """If `alone`, the parser is not told the turn being answered."""

    name: str
    alone: bool
    combiner: Combiner | None = None


class Disambiguating:
    """Runs on whole dialogues until it has had `max_turns`, with those of `methods` that are combiners."""

    def __init__(self, methods: Sequence[str], seed: int = 0, max_turns: float = MAX_TURNS) -> None:
        self._names, self._rng, self._turns_left = [n for n in COMBINERS if n in methods], Random(seed), max_turns
        self._counts: list[np.ndarray] = []  # for each dialogue and row, what `_count` gives
        self._rows: list[Row] = []
        self._model = Model()

    def add(self, batch: Batch) -> None:
        for dialogue, judged in zip(batch.dialogues, batch.judged, strict=True):
            if batch.panel.labelled and isinstance(reader := batch.panel.reader(dialogue), GrammarReader):
                turns = list(dialogue.turns)
                for each in judged:
                    turns[each.index] = msgspec.structs.replace(each.turn, nbest=each.nbest and list(each.nbest))
                self.run(batch.panel.model, reader.parser, [msgspec.structs.replace(dialogue, turns=turns)])

    def run(self, model: Model, parser: Parsing, dialogues: Iterable[Dialogue]) -> None:
        if not self._names:
            return
        combiners = {name: model[COMBINERS[name]] for name in self._names}
        self._model, self._rows = model, [Row(RANDOM, True), Row(ALONE, True)]
        self._rows += [Row(name, True, each) for name, each in combiners.items()]
        self._rows += [Row(ORDINARY, False), *[Row(f"ordinary + {n}", False, each) for n, each in combiners.items()]]
        for dialogue in dialogues:
            if self._turns_left > 0 and any(map(_scored, dialogue.turns)):
                self._turns_left -= len(dialogue.turns)
                ambiguous = np.array([*_ambiguous(parser, dialogue)])
                self._counts.append(np.array([self._count(row, parser, dialogue, ambiguous) for row in self._rows]))

    def _count(self, row: Row, parser: Parsing, dialogue: Dialogue, ambiguous: np.ndarray) -> list[int]:
        told, own = (np.array([*self._follow(row, parser, dialogue, told=told)]) for told in (True, False))
        return [ambiguous.sum(), told[ambiguous].sum(), own[ambiguous].sum(), len(own), own.sum()]

    def _follow(self, row: Row, parser: Parsing, dialogue: Dialogue, *, told: bool) -> Iterator[bool]:
        """Whether each scored turn is right. Unless `told`, the history of both sides is the row's own choices."""
        reader = GrammarReader(parser, dialogue.today or datetime.date.today())
        processor = Processor(reader)
        for turn in dialogue.turns:
            truth = turn.acts if told else None
            acts = self._choose(row, turn, reader, processor) if truth is None or _scored(turn) else truth
            if _scored(turn):
                yield acts == turn.acts
            processor.advance(turn.speaker, acts if truth is None else truth)
            reader.record(turn.speaker, acts if truth is None else truth)

    def _choose(self, row: Row, turn: Turn, reader: GrammarReader, processor: Processor) -> list[Act]:
        readings = read_alone(reader.parser, _words(turn), reader) if row.alone else reader.read(_words(turn))
        if row.combiner:
            return row.combiner.choose(readings, processor.choices(turn.speaker, readings)).meaning
        if row.name == RANDOM:
            return [self._rng.choice(each.acts) for each in self._rng.choice(readings).segments if each.acts]
        return readings[0].acts

    def result(self) -> Ambiguity | None:
        counts = np.array(self._counts)
        if not self._counts or not counts[:, 0, 0].any():
            return None
        names, methods = [row.name for row in self._rows], {}
        ambiguous, told, own, turns, all_own = resampled(counts).T
        for n, row in enumerate(self._rows):
            base = names.index(ALONE if row.alone or row.name == ORDINARY else ORDINARY)
            methods[row.name] = Disambiguation(
                training=_training(row, self._model[Cases]),
                without_error=ratio(told[n], ambiguous[n]),
                with_error=ratio(own[n], ambiguous[n]),
                all_turns=ratio(all_own[n], turns[n]),
                base=names[base],
                gain=ratio(own[n] - own[base], ambiguous[n]) if n != base else None,
                p_value=paired_test(counts[:, n, 2] - counts[:, base, 2]),
            )
        return Ambiguity(len(counts), int(counts[:, 0, 0].sum()), methods)


def _scored(turn: Turn) -> bool:
    return turn.speaker != SYSTEM and turn.acts is not None


def _words(turn: Turn) -> str:
    if turn.nbest is None:
        return turn.text or ""
    return turn.nbest[0].text if turn.nbest else ""


def _ambiguous(parser: Parsing, dialogue: Dialogue) -> Iterator[bool]:
    """For each scored turn, whether the parser alone gives it several readings, of which one can be right."""
    reader = GrammarReader(parser, dialogue.today or datetime.date.today())
    for turn in dialogue.turns:
        readings = read_alone(parser, _words(turn), reader)
        if _scored(turn):
            yield len(readings) > 1 and chance(readings, turn.acts or []) > 0
        reader.record(turn.speaker, readings[0].acts if turn.acts is None else turn.acts)


def _training(row: Row, cases: Cases) -> Estimate | None:
    if not row.alone:
        return None
    hits = cases.chances if row.name == RANDOM else cases.right[:, 0]
    if row.combiner:
        hits = cases.hits(row.combiner.pick(cases.tables))
    sums = [np.bincount(cases.dialogues, each * cases.several) for each in (hits, 1)]
    return ratio(*resampled(np.column_stack(sums)).T)
