"""The papers' other tables: confusions, perplexities, and turn patterns that only errors produce."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from dialogue_manager.acts import CLUSTER_OF, IRST_ACT_OF
from dialogue_manager.context.class_bigram import ClassBigram
from dialogue_manager.context.ngrams import ActNgrams
from dialogue_manager.context.patterns import Pattern, PatternRow, abnormal_patterns, count_patterns
from dialogue_manager.context.readers import NO_ACT
from simulator.evaluation.judging import Pair
from simulator.evaluation.panel import Batch
from simulator.training import script_of

ORDERS = {"act unigram": 1, "act bigram": 2, "act trigram": 3}
CLASS_BIGRAM = "class bigram (words)"

Confusions = dict[str, dict[str, int]]  # by true act, then by act heard


class ActAnalysis(msgspec.Struct, frozen=True):
    """`confusions` is by method, and then by set: `acts` and, for scheduling, `irst_acts` and `clusters`."""

    confusions: dict[str, dict[str, Confusions]]
    perplexity: dict[str, float]  # of those models that were trained
    patterns: list[PatternRow] | None  # None without lists to compare with the truth


class Analysing:
    def __init__(self, methods: Sequence[str]) -> None:
        self._pairs: dict[str, Counter[Pair]] = {name: Counter() for name in methods}
        self._surprise: dict[str, float] = defaultdict(float)
        self._events: Counter[str] = Counter()
        self._true: Counter[Pattern] = Counter()
        self._errorful: Counter[Pattern] = Counter()

    def add(self, batch: Batch) -> None:
        panel = batch.panel
        turns = [turn for turns in batch.judged for turn in turns]
        for turn in turns:
            for pairs, verdict in zip(self._pairs.values(), turn.verdicts, strict=True):
                pairs.update(verdict.pairs)
        if panel.model.supports([ClassBigram]):
            for text in (turn.turn.text for turn in turns if turn.turn.text is not None):
                logs = panel.model[ClassBigram].log_probabilities(text)
                self._count(CLASS_BIGRAM, -sum(logs), len(logs))
        if not panel.labelled:
            return
        scripts = [script_of(dialogue, panel.reader(dialogue)) for dialogue in batch.dialogues]
        if (events := sum(map(len, scripts))) and panel.model.supports([ActNgrams]):
            for name, order in ORDERS.items():
                self._count(name, events * math.log(panel.model[ActNgrams].perplexity(scripts, order)), events)
        for dialogue, script in zip(batch.dialogues, scripts, strict=True):
            if script and any(turn.nbest for turn in dialogue.turns):
                heard = script_of(dialogue, panel.reader(dialogue), errorful=True)
                self._true.update(count_patterns(script, scheduling=panel.model.scheduling))
                self._errorful.update(count_patterns(heard, scheduling=panel.model.scheduling))

    def result(self, *, scheduling: bool) -> ActAnalysis:
        sets: dict[str, Mapping[str, str]] = {"acts": {}}
        if scheduling:
            sets |= {"irst_acts": IRST_ACT_OF, "clusters": CLUSTER_OF}
        confusions = {
            method: {name: _confusions(pairs, table) for name, table in sets.items()}
            for method, pairs in self._pairs.items()
            if any(heard not in (None, NO_ACT) for _, heard in pairs)
        }
        measured = [name for name in (*ORDERS, CLASS_BIGRAM) if self._events[name]]
        perplexity = {name: math.exp(self._surprise[name] / self._events[name]) for name in measured}
        patterns = abnormal_patterns(self._true, self._errorful) if self._errorful else None
        return ActAnalysis(confusions, perplexity, patterns)

    def _count(self, name: str, surprise: float, events: int) -> None:
        self._surprise[name] += surprise
        self._events[name] += events


def _confusions(pairs: Counter[Pair], table: Mapping[str, str]) -> Confusions:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for pair, count in pairs.items():
        true, heard = (NO_ACT if act is None else table.get(act, act) for act in pair)
        rows[true][heard] += count
    return {true: dict(row.most_common()) for true, row in sorted(rows.items(), key=lambda item: -item[1].total())}
