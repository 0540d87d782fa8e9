"""Slot spans: the characters of a turn's text that state a value of its true acts. A doubtful span is left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import msgspec

from dialogue_manager.acts import Act, Slots
from dialogue_manager.focus import Focus
from dialogue_manager.language.cues import Reader, Sentence, cues_of
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.patterns import THEN
from dialogue_manager.language.wordings import WHEN_SLOTS
from dialogue_manager.log import Dialogue, Turn
from simulator.corpus.exporting.states import is_scheduling
from simulator.corpus.exporting.time_spans import TimeDivider

LEXICAL = {"activity": ("activity",), "place": ("place",), "event": ("event", "activity")}  # slot -> kinds of word
SAID = WHEN_SLOTS | LEXICAL.keys()
MAX_READING = 40_000  # a turn's characters times its acts, as it is read once for each; a larger one gets no spans


class Span(msgspec.Struct, frozen=True, order=True, gc=False):
    """`text` is the turn's `text[start:end]`, counted in code points."""

    start: int
    end: int
    slot: str
    value: str
    text: str


LateSpans = Callable[[], list[Span] | None]


class SpanFinder:
    """Reads scheduling turns in the pack's language with its lexicon. Elsewhere it finds values written as they are."""

    def __init__(self, pack: Pack | None) -> None:
        self._pack = pack
        if pack:
            self._reader = Reader(pack, pack.grammar())
            self._times, self._divider = pack.times, TimeDivider(pack)

    def spans(self, dialogue: Dialogue) -> list[LateSpans]:
        """For each turn, a function that finds its spans, since that is slow and a format may not write every turn."""
        focus = Focus(dialogue.today) if self._pack and dialogue.today and is_scheduling(dialogue) else None
        found: list[LateSpans] = []
        for turn in dialogue.turns:
            found.append(partial(self._of_turn, turn, focus))
            focus = focus and focus.after(turn.acts or ())
        return found

    def _of_turn(self, turn: Turn, focus: Focus | None) -> list[Span] | None:
        """In order, and without overlap but for shared words. None without text or acts."""
        text, acts = turn.text, turn.acts
        if text is None or acts is None or len(acts) * len(text) > MAX_READING:
            return None
        values = [pair for act in acts for pair in act.slots.items() if isinstance(pair[1], str)]
        spans = {span for slot, value in values if not focus or slot == "name" for span in _literal(text, slot, value)}
        if focus:
            with suppress(ValueError, OverflowError):  # a date or time that is not in our notation
                spans.update(self._of_acts(text, acts, focus))
        if len(spans) < 2:
            return list(spans)
        joined = _joined(text, spans)
        # A word said more often than the acts have its value, as in "work doesn't work", has another sense too.
        said, meant = Counter((span.slot, span.value) for span in joined), Counter(values)
        return _apart([span for span in joined if said[span.slot, span.value] <= meant[span.slot, span.value]])

    def _of_acts(self, text: str, acts: Sequence[Act], focus: Focus) -> Iterator[Span]:
        for act in acts:
            if not SAID.isdisjoint(act.slots):
                yield from self._of_act(self._reader.sentence(text), act.slots, focus)
            if act.slots:
                focus = focus.after([act])

    def _of_act(self, sentence: Sentence, slots: Slots, focus: Focus) -> Iterator[Span]:
        tokens, past = tuple(sentence.tokens), slots.get("topic") == "past"
        whens = [] if WHEN_SLOTS.isdisjoint(slots) else self._times.find(tokens, focus, past)
        named = {(kind, slots[slot]): slot for slot, kinds in LEXICAL.items() if slot in slots for kind in kinds}
        for cue in cues_of(sentence, whens, focus.today.isoformat()):
            if cue.when is None:
                for sense in cue.senses if named else ():
                    if slot := named.get((sense.slot or "", sense.value)):
                        yield _span(sentence, range(cue.start, cue.end), slot, slots[slot])
            elif cue.senses[0].classes != THEN:
                reading = next((each for each in cue.when.readings if each.items() <= slots.items()), {})
                for slot, own in self._divider.divide(
                    tokens, range(cue.when.start, cue.when.end), reading, focus, past
                ):
                    yield _span(sentence, own, slot, slots[slot])


def _span(sentence: Sentence, words: range, slot: str, value: str) -> Span:
    start, end = sentence.spans[words[0]][0], sentence.spans[words[-1]][1]
    return Span(start, end, slot, value, sentence.text[start:end])


def _literal(text: str, slot: str, value: str) -> Iterator[Span]:
    if value.strip() and len(value) <= len(text):
        for match in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE):
            yield Span(*match.span(), slot, value, match[0])


def _joined(text: str, spans: set[Span]) -> list[Span]:
    """Neighbouring words for one value, as in "singing karaoke", are one span."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.slot, span.value, span.start, span.end)):
        last = joined[-1] if joined else None
        if last and (last.slot, last.value) == (span.slot, span.value) and text[last.end : span.start] in ("", " "):
            end = max(last.end, span.end)
            joined[-1] = Span(last.start, end, span.slot, span.value, text[last.start : end])
        else:
            joined.append(span)
    return joined


def _apart(spans: list[Span]) -> list[Span]:
    """Of spans that overlap, the first and longest, with any on the very same words."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.slot, span.value)):
        if not kept or span.start >= kept[-1].end or (span.start, span.end) == (kept[-1].start, kept[-1].end):
            kept.append(span)
    return kept
