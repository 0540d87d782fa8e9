"""Slot spans: the characters of a turn's text that state a value of its true acts. A doubtful span is left out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from dialogue_manager.acts import Act, Slots
from dialogue_manager.focus import Focus
from dialogue_manager.language.cues import Reader, Sentence, cues_of
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.patterns import THEN
from dialogue_manager.log import Dialogue
from simulator.corpus.exporting.states import is_scheduling
from simulator.corpus.exporting.time_spans import TimeDivider

LEXICAL = {"activity": ("activity",), "place": ("place",), "event": ("event", "activity")}  # slot -> kinds of word
MAX_ACTS = 100  # in a turn; one with more gets no spans


class Span(msgspec.Struct, frozen=True, order=True):
    """`text` is the turn's `text[start:end]`, counted in code points."""

    start: int
    end: int
    slot: str
    value: str
    text: str


class SpanFinder:
    """Reads scheduling turns in the pack's language with its lexicon. Elsewhere it finds values written as they are."""

    def __init__(self, pack: Pack | None) -> None:
        self._pack = pack
        if pack:
            self._reader = Reader(pack, pack.grammar())
            self._divider = TimeDivider(pack)

    def spans(self, dialogue: Dialogue) -> list[list[Span] | None]:
        """Each turn's spans, in order and without overlap but for shared words; None without text or acts."""
        focus = Focus(dialogue.today) if self._pack and dialogue.today and is_scheduling(dialogue) else None
        found: list[list[Span] | None] = []
        for turn in dialogue.turns:
            if turn.text is None or turn.acts is None or len(turn.acts) > MAX_ACTS:
                found.append(None)
            else:
                found.append(_apart(self._of_turn(turn.text, turn.acts, focus)))
            focus = focus and focus.after(turn.acts or ())
        return found

    def _of_turn(self, text: str, acts: Sequence[Act], focus: Focus | None) -> set[Span]:
        values = Counter((slot, value) for act in acts for slot, value in act.slots.items() if isinstance(value, str))
        literal = [pair for pair in values if focus is None or pair[0] == "name"]
        spans = {span for slot, value in literal for span in _literal(text, slot, value)}
        if focus and values:
            sentence = self._reader.sentence(text)
            for act in acts:
                try:
                    spans.update(self._of_act(sentence, act.slots, focus))
                except (ValueError, OverflowError):  # an earlier date or time that is not in our notation
                    break
                focus = focus.after([act])
        spans = set(_joined(text, spans))
        # A word said more often than the acts have its value, as in "work doesn't work", has another sense too.
        said = Counter((span.slot, span.value) for span in spans)
        return {span for span in spans if said[span.slot, span.value] <= values[span.slot, span.value]}

    def _of_act(self, sentence: Sentence, slots: Slots, focus: Focus) -> Iterator[Span]:
        if not slots or not self._pack:
            return
        past = slots.get("topic") == "past"
        whens = [when for when in self._pack.times.find(sentence.tokens, focus, past) if when.readings]
        for cue in cues_of(sentence, whens, focus.today.isoformat()):
            if cue.when is None:
                stated = {(sense.slot, sense.value) for sense in cue.senses}
                for slot, kinds in LEXICAL.items():
                    if slot in slots and any((kind, slots[slot]) in stated for kind in kinds):
                        yield _span(sentence, range(cue.start, cue.end), slot, slots[slot])
            elif cue.senses[0].classes != THEN:
                reading = next((each for each in cue.when.readings if each.items() <= slots.items()), {})
                words = range(cue.when.start, cue.when.end)
                for slot, own in self._divider.divide(sentence.tokens, words, reading, focus, past):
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


def _apart(spans: set[Span]) -> list[Span]:
    """Of spans that overlap, the first and longest, with any on the very same words."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.slot, span.value)):
        if not kept or span.start >= kept[-1].end or (span.start, span.end) == (kept[-1].start, kept[-1].end):
            kept.append(span)
    return kept
