"""Judging one method's answer for one turn against the truth. Every method is judged by this code alone."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import msgspec
from rapidfuzz.distance import Levenshtein

from dialogue_manager.acts import CLUSTER_OF, IRST_ACT_OF, Act
from dialogue_manager.context.choosing import possible_acts
from dialogue_manager.context.readers import NO_ACT, GrammarReader, Reader
from dialogue_manager.log import Hypothesis, Turn

Normalise = Callable[[str], str]
Pair = tuple[str | None, str | None]  # a true act and the act heard for it; None where one side has none


class Counts(NamedTuple):
    """What a turn adds to each numerator and denominator. A figure that a turn cannot give gets 0 in both."""

    spoken: int = 0
    sentence_errors: int = 0
    words: int = 0
    word_errors: int = 0
    was_right: int = 0  # the 1-best was
    fixed: int = 0
    broken: int = 0
    weighed: int = 0  # spoken, and an error in it could be told critical or not
    critical: int = 0
    non_critical: int = 0
    labelled: int = 0
    meant: int = 0  # the whole meaning is right
    acts: int = 0
    acts_given: int = 0
    acts_right: int = 0
    irst_right: int = 0
    clusters_right: int = 0
    ambiguous: int = 0
    ambiguous_right: int = 0
    readable: int = 0
    readable_right: int = 0
    slots: int = 0
    slots_right: int = 0


class Verdict(msgspec.Struct, frozen=True, gc=False):
    counts: Counts
    pairs: Sequence[Pair]


class Judge:
    """Holds one turn's truth. `reader` has followed the true dialogue up to that turn.

    `nbest` is the plain list, or None for a typed turn. Unless `reads`, the reader can make nothing of any words.
    Unless it `fills`, it gives no slots.
    """

    def __init__(
        self,
        turn: Turn,
        nbest: Sequence[Hypothesis] | None,
        reader: Reader,
        normalise: Normalise,
        *,
        reads: bool,
        fills: bool,
    ) -> None:
        self._turn, self._reader, self._normalise, self._reads, self._fills = turn, reader, normalise, reads, fills
        self._grammar = isinstance(reader, GrammarReader)
        self._verdicts: dict[tuple[str, bytes], Verdict] = {}
        self._words = normalise(turn.text or "").split()
        self.spoken = nbest is not None and turn.text is not None
        errors = [self._errors(entry.text) for entry in nbest or [Hypothesis("")]] if self.spoken else [0]
        self._was_right, self.oracle_errors = not errors[0], min(errors)
        self.labels = [] if turn.acts is None else self._labels(turn.acts)
        self._choices = self._possible()

    def __call__(self, text: str, acts: Sequence[Act]) -> Verdict:
        key = text, msgspec.json.encode(acts)
        if key not in self._verdicts:
            self._verdicts[key] = self._judge(text, acts)
        return self._verdicts[key]

    def _judge(self, text: str, acts: Sequence[Act]) -> Verdict:
        counts, truth = self._word_counts(text) if self.spoken else {}, self._turn.acts
        if truth is None:
            return Verdict(Counts(**counts), ())
        pairs = aligned(self.labels, self._labels(acts))
        meant = self._reader.same(acts, truth)
        counts |= self._act_counts(pairs) | {"labelled": 1, "meant": int(meant), "acts_given": len(acts)}
        if self._fills:
            said, heard = _slots(truth), _slots(acts)
            counts |= {"slots": max(len(said), len(heard)), "slots_right": len(said & heard)}
        if self.spoken and self._reads:
            critical = int(bool(counts["sentence_errors"]) and self._critical(text, meant))
            counts |= {"weighed": 1, "critical": critical, "non_critical": counts["sentence_errors"] - critical}
        return Verdict(Counts(**counts), pairs)

    def _critical(self, text: str, meant: bool) -> bool:
        """Whether wrong words changed an act or a slot: the meaning is wrong, and the true words read otherwise.

        Both are read in the true context, so that the blame is the same whichever method chose the words.
        """
        if not self._grammar and self._loses_a_value(text):
            return True
        return not meant and not self._reader.same(self._reading(text), self._reading(self._turn.text or ""))

    def _loses_a_value(self, text: str) -> bool:
        """Without a grammar, slots may go unread, but a value that the true words spell out can be looked for."""
        said, heard = f" {' '.join(self._words)} ", f" {self._normalise(text)} "
        values = [self._normalise(str(value)) for act in self._turn.acts or () for value in act.slots.values()]
        return any(f" {value} " in said and f" {value} " not in heard for value in values if value)

    def _reading(self, text: str) -> list[Act]:
        return self._reader.unfold(self._reader.read(text)[0].acts, text)

    def _errors(self, text: str) -> int:
        return Levenshtein.distance(self._words, self._normalise(text).split())

    def _word_counts(self, text: str) -> dict[str, int]:
        errors, was_right = self._errors(text), self._was_right
        return {
            "spoken": 1,
            "sentence_errors": int(errors > 0),
            "words": len(self._words),
            "word_errors": errors,
            "was_right": int(was_right),
            "fixed": int(not was_right and not errors),
            "broken": int(was_right and errors > 0),
        }

    def _labels(self, acts: Sequence[Act]) -> list[str]:
        """An act name for each utterance. Without a grammar, a turn is one utterance."""
        return [act.act for act in (acts if self._grammar else self._reader.align("", acts)[1])]

    def _possible(self) -> list[int]:
        """How many acts the true words of each utterance could perform."""
        text, acts = self._turn.text, self._turn.acts
        if text is None or acts is None:
            return [0] * len(self.labels)
        segments = self._reader.align(text, acts)[0] if self._grammar else self._reader.read(text)[0].segments
        return [len(possible_acts(segment)) for segment in segments]

    def _act_counts(self, pairs: Sequence[Pair]) -> dict[str, int]:
        counts: Counter[str] = Counter(acts=len(pairs))
        for (true, heard), choices in zip([pair for pair in pairs if pair[0] is not None], self._choices, strict=True):
            right = true == heard
            counts["acts_right"] += right
            for name, table in ("irst_right", IRST_ACT_OF), ("clusters_right", CLUSTER_OF):
                counts[name] += right or table.get(true or NO_ACT, true) == table.get(heard or NO_ACT)
            for name, least in ("ambiguous", 2), ("readable", 1):
                counts[name] += choices >= least
                counts[f"{name}_right"] += right and choices >= least
        return dict(counts)


def aligned(true: Sequence[str], heard: Sequence[str]) -> list[Pair]:
    """The two rows of acts, paired off with the fewest edits."""
    if len(true) == len(heard) == 1 or true == heard:
        return list(zip(true, heard, strict=True))
    steps = Levenshtein.opcodes(true, heard)
    return [
        pair
        for step in steps
        for pair in zip_longest(true[step.src_start : step.src_end], heard[step.dest_start : step.dest_end])
    ]


def _slots(acts: Sequence[Act]) -> set[tuple[str, str]]:
    return {(name, str(value)) for act in acts for name, value in act.slots.items()}
