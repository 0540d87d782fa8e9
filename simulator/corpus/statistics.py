"""A log's figures: Tables 1 and 3 of Angelini et al., diversity, and task success."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from dialogue_manager.acts import CLUSTER_OF, IRST_ACT_OF
from dialogue_manager.context.ngrams import Event, Katz, events
from dialogue_manager.language.phrases import words_of
from dialogue_manager.log import Dialogue, Outcome
from personas.files import InputError
from simulator.collector import rare_collections
from simulator.corpus.exporting.spans import Span, SpanFinder
from simulator.corpus.logs import Line, Log
from simulator.models import pack_of

END = "</s>"
HELD_OUT_EVERY, MAX_HELD_OUT = 10, 2_000  # dialogues
RESAMPLES = 1_000
ORDERS = (1, 2, 3)


class Share(msgspec.Struct, frozen=True):
    count: int
    share: float


class Phenomenon(msgspec.Struct, frozen=True):
    """How often it occurs, and in how many turns."""

    occurrences: int
    turns: Share


class Perplexity(msgspec.Struct, frozen=True):
    """Of a word bigram on held-out dialogues. Words it never saw are left out, and counted as `unknown`."""

    value: float
    interval: tuple[float, float] | None  # 95%, by a bootstrap over those dialogues
    dialogues: int
    unknown: Share


class Diversity(msgspec.Struct, frozen=True):
    """How many are distinct, as a share of all. `dialogues` that differ only in slot values count as one."""

    dialogues: Share
    act_sequences: Share | None
    turns: Share
    ngrams: dict[int, Share]


class Success(msgspec.Struct, frozen=True):
    """A dialogue succeeds if it ends in a good appointment, or in none where none was possible."""

    dialogues: int  # that have an outcome
    succeeded: Share
    possible: Share
    results: dict[str, Share]


class Statistics(msgspec.Struct, frozen=True):
    """What a log cannot support is None or empty. Words are counted in the turns that have text."""

    dialogues: int
    turns: int
    turns_per_dialogue: float
    speakers: dict[str, Share]
    words: int
    words_per_turn: float | None
    vocabulary: int
    perplexity: Perplexity | None
    phenomena: dict[str, Phenomenon]
    unaffected: Share | None  # turns without any phenomenon
    acts: dict[str, Share]
    irst_acts: dict[str, Share]  # the paper's 18 labels, if all acts are ours
    diversity: Diversity
    success: Success | None


@rare_collections()
def stats(
    log: str | Path, *, language: str | Path | None = None, progress: Callable[[int], object] | None = None
) -> Statistics:
    """The figures of any log, in one pass over it."""
    source = Log(log)
    words, labels, variety = _Words(), _Labels(), _Variety(source, language)
    count = 0
    for count, line in enumerate(source.lines(), 1):
        words.add([words_of(turn.text) for turn in line.dialogue.turns if turn.text is not None], count)
        labels.add(line)
        variety.add(line.dialogue)
        if progress:
            progress(count)
    if not count:
        raise InputError(f"{log}: holds no dialogues")
    turns, total = labels.speakers.total(), words.totals[1]
    ngrams = {n: _share(len(words.ngrams[n]), words.totals[n]) for n in ORDERS}
    sequences = _share(len(variety.sequences), count) if labels.acts else None
    return Statistics(
        dialogues=count,
        turns=turns,
        turns_per_dialogue=turns / count,
        speakers=_shares(labels.speakers),
        words=total,
        words_per_turn=total / words.turns if words.turns else None,
        vocabulary=len(words.ngrams[1]),
        perplexity=words.perplexity(),
        phenomena={
            name: Phenomenon(n, _share(labels.affected[name], turns)) for name, n in labels.phenomena.most_common()
        },
        unaffected=_share(turns - labels.any_affected, turns) if labels.phenomena else None,
        acts=_shares(labels.acts),
        irst_acts=_shares(labels.irst_acts()),
        diversity=Diversity(
            _share(len(variety.dialogues), count), sequences, _share(len(words.distinct), words.turns), ngrams
        ),
        success=labels.success(),
    )


class _Words:
    def __init__(self) -> None:
        self.turns = 0
        self.distinct: set[bytes] = set()
        self.ngrams: dict[int, set[tuple[str, ...]]] = {n: set() for n in ORDERS}
        self.totals: Counter[int] = Counter()
        self._training: Counter[Event] = Counter()
        self._held_out: list[list[str]] = []

    def add(self, turns: list[list[str]], number: int) -> None:
        self.turns += len(turns)
        for words in turns:
            self.distinct.add(_digest(words))
            for n in ORDERS:
                self.ngrams[n].update(zip(*[words[skip:] for skip in range(n)], strict=False))
                self.totals[n] += max(len(words) - n + 1, 0)
        # Holding out the 2nd, the 12th and so on leaves something on both sides of even the smallest log.
        if turns and number % HELD_OUT_EVERY == 2 and len(self._held_out) < MAX_HELD_OUT:
            self._held_out.append([" ".join(words) for words in turns])
        else:
            self._training.update(_bigrams(turns))

    def perplexity(self) -> Perplexity | None:
        if not self._training or not self._held_out:
            return None
        model = Katz.from_events(self._training.elements(), 2)
        known, rows, words, unknown = set(model.symbols), [], 0, 0
        for turns in self._held_out:
            bigrams = list(_bigrams(turn.split() for turn in turns))
            logs = [math.log(model.probability(word, history)) for history, word in bigrams if word in known]
            rows.append((math.fsum(logs), len(logs)))
            words, unknown = words + len(bigrams) - len(turns), unknown + len(bigrams) - len(logs)
        table, rng = np.array(rows), np.random.default_rng(0)
        sums = np.array([table.sum(0), *(rng.choice(table, len(table)).sum(0) for _ in range(RESAMPLES))])
        value, *resampled = np.exp(-sums[:, 0] / sums[:, 1])
        low, high = np.quantile(resampled, (0.025, 0.975))
        interval = (float(low), float(high)) if len(rows) > 1 else None
        return Perplexity(float(value), interval, len(rows), _share(unknown, words))


class _Labels:
    def __init__(self) -> None:
        self.speakers, self.acts, self.results = Counter[str](), Counter[str](), Counter[str]()
        self.phenomena, self.affected = Counter[str](), Counter[str]()
        self.any_affected = self._possible = self._succeeded = 0

    def add(self, line: Line) -> None:
        for turn, fields in zip(line.dialogue.turns, line.fields["turns"], strict=True):
            self.speakers[turn.speaker] += 1
            self.acts.update(act.act for act in turn.acts or ())
            if isinstance(listed := fields.get("phenomena"), list):
                names = [name for name in listed if isinstance(name, str)]
                self.phenomena.update(names)
                self.affected.update(set(names))
                self.any_affected += bool(names)
        try:
            outcome = msgspec.convert(line.dialogue.outcome, Outcome)
        except msgspec.ValidationError:  # there is none, or another log uses the name for something else
            return
        self.results[outcome.result] += 1
        self._possible += outcome.possible
        self._succeeded += outcome.result == "agreed" or (outcome.result == "none" and not outcome.possible)

    def irst_acts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for act, count in self.acts.items() if self.acts.keys() <= CLUSTER_OF.keys() else ():
            counts[IRST_ACT_OF[act]] += count
        return counts

    def success(self) -> Success | None:
        if not (total := self.results.total()):
            return None
        return Success(total, _share(self._succeeded, total), _share(self._possible, total), _shares(self.results))


class _Variety:
    """A turn's wording is the ids of its templates or, where the log has none, its words around the slot spans."""

    def __init__(self, log: Log, language: str | Path | None) -> None:
        self._log, self._language = log, language
        self.dialogues: set[bytes] = set()
        self.sequences: set[bytes] = set()

    @cached_property
    def _finder(self) -> SpanFinder:
        return SpanFinder(pack_of(self._log, self._language))

    def add(self, dialogue: Dialogue) -> None:
        turns = dialogue.turns
        acts = [[act.act for act in turn.acts or ()] for turn in turns]
        wordings = [turn.wordings for turn in turns]
        if not all(wordings):
            wordings = [
                turn.wordings or _masked(turn.text or (turn.nbest[0].text if turn.nbest else ""), spans() or ())
                for turn, spans in zip(turns, self._finder.spans(dialogue), strict=True)
            ]
        self.sequences.add(_digest(acts))
        self.dialogues.add(_digest([acts, wordings]))


def _masked(text: str, spans: Sequence[Span]) -> list[str]:
    words, position = [], 0
    for span in spans:
        words += [*words_of(text[position : span.start]), f"<{span.slot}>"]
        position = span.end
    return words + words_of(text[position:])


def _bigrams(turns: Iterable[list[str]]) -> Iterator[Event]:
    return (event for words in turns for event in events([*words, END], 2))


def _digest(value: object) -> bytes:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=8).digest()


def _share(count: int, total: int) -> Share:
    return Share(count, count / total if total else 0.0)


def _shares(counts: Counter[str]) -> dict[str, Share]:
    total = counts.total()
    return {name: _share(count, total) for name, count in counts.most_common()}
