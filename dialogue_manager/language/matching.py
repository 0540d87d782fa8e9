"""Finding a pack's own wordings in a sentence, with or without their punctuation."""

from bisect import bisect
from collections.abc import Sequence
from typing import Any

import msgspec

from dialogue_manager.acts import Slots
from dialogue_manager.language.cues import Sentence
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.patterns import NAME, QUESTION, STOP, UNKNOWN
from dialogue_manager.language.phrases import Phrases, keys_of
from dialogue_manager.language.times import When
from dialogue_manager.language.wordings import FOLLOWS, PLACEHOLDER, PRECEDES, Wording

# Grammar preference penalties (Qu et al., section 3.1).
ASKED_STATEMENT = 4.0  # a question mark after the words of a statement
STATED_QUESTION = 0.3  # a full stop after the words of a question
RUN_ON = 0.2  # no full stop where a wording ends
STOP_INSIDE = 1.2  # a full stop where the wording has none

_END, _GAPS = 0, 1  # keys of a trie node, beside its words


class Match(msgspec.Struct, frozen=True, gc=False):
    """A wording found in a sentence. `end` is the token after it and its punctuation."""

    end: int
    wording: Wording
    slots: Slots
    whens: tuple[When, ...]
    asks: bool
    penalty: float


class Matcher:
    """A trie of every wording, whose edges are words and placeholders."""

    def __init__(self, pack: Pack) -> None:
        self._root: dict[Any, Any] = {}
        for wording in pack.wordings:
            positions = _positions(wording)
            for variant in wording.variants:
                node = self._root
                for index, piece in enumerate(PLACEHOLDER.split(variant)):
                    if index % 2:
                        node = node.setdefault(_GAPS, {}).setdefault("when" if piece[:4] == "when" else piece, {})
                        continue
                    for word in piece.split():
                        for key in keys_of(word):
                            node = node.setdefault(key, {})
                lone = PLACEHOLDER.fullmatch(variant.strip("¿¡.?!")) is not None
                node.setdefault(_END, []).append((wording, variant.endswith("?"), lone, *positions))
        self._forms = Phrases(
            (text, (f"{slot}.{form}", slot, value))
            for slot, entries in pack.forms.items()
            for value, forms in entries.items()
            for form, text in forms.items()
        )

    def at(self, start: int, sentence: Sentence, whens: Sequence[When]) -> list[Match]:
        """Every wording that begins at this token."""
        keys, marks, size = sentence.keys, sentence.marks, len(sentence.keys)
        first = not start
        set_off = first or bool(marks[start - 1])
        matches = []
        stack: list[tuple[dict[Any, Any], int, dict[str, list[str]], tuple[When, ...], float]]
        stack = [(self._root, start, {}, (), 0.0)]
        while stack:
            node, position, values, times, penalty = stack.pop()
            while True:
                mark = ""
                while position < size and marks[position]:
                    mark = mark if mark in (QUESTION, STOP) and marks[position] != QUESTION else marks[position]
                    position += 1
                for wording, asks, lone, must_open, must_close in node.get(_END, ()):
                    if lone and not (set_off and (mark in (QUESTION, STOP) or position == size)):
                        continue  # a wording that is a mere slot would tear that slot from any clause
                    if (first or not must_open) and (position == size or not must_close):
                        slots = {slot: candidates[0] for slot, candidates in values.items()}
                        cost = penalty + _ending(mark, asks, position == size)
                        matches.append(Match(position, wording, slots, times, asks, cost))
                if position == size:
                    break
                if mark in (QUESTION, STOP):
                    penalty += STOP_INSIDE
                if gaps := node.get(_GAPS):
                    if "when" in gaps:
                        stack += [(gaps["when"], run[-1].end, values, run, penalty) for run in _runs(position, whens)]
                    if "name" in gaps and (name := _name(position, sentence)):
                        stack.append((gaps["name"], name[0], values | {"name": [name[1]]}, times, penalty))
                    for end, child, more in self._entries(position, sentence, gaps, values):
                        stack.append((child, end, values | more, times, penalty))
                if keys[position] not in node:
                    break
                node = node[keys[position]]
                position += 1
        return matches

    def _entries(
        self, start: int, sentence: Sentence, gaps: dict[str, Any], values: dict[str, list[str]]
    ) -> list[tuple[int, Any, dict[str, list[str]]]]:
        """The lexicon's forms that fit a gap here, with the ids that all of a slot's gaps so far agree on."""
        found = []
        for end, entries in self._forms.at(start, sentence.tokens, sentence.keys):
            fitting: dict[tuple[str, str], list[str]] = {}
            for gap, slot, value in entries:
                if gap in gaps and value in values.get(slot, (value,)):
                    fitting.setdefault((gap, slot), []).append(value)
            found += [(end, gaps[gap], {slot: ids}) for (gap, slot), ids in fitting.items()]
        return found


def _positions(wording: Wording) -> tuple[bool, bool]:
    """Whether the wording can only open a turn, and whether it can only close one."""
    return FOLLOWS["none"] in wording.needs, PRECEDES["none"] in wording.needs


def _ending(mark: str, asks: bool, last: bool) -> float:
    if mark == QUESTION:
        return 0.0 if asks else ASKED_STATEMENT
    if mark == STOP:
        return STATED_QUESTION if asks else 0.0
    return (0.0 if last else RUN_ON) + 0.01 * asks


def _runs(position: int, whens: Sequence[When]) -> list[tuple[When, ...]]:
    """The time expressions in a row from here that add to each other. A wording may have used the first word."""
    index = bisect(whens, position, key=lambda when: when.end)
    if index == len(whens) or not 0 <= position - whens[index].start < 2:
        return []
    runs: list[tuple[When, ...]] = [(whens[index],)]
    slots = set(whens[index].readings[0])
    for following in whens[index + 1 : index + 3]:
        if following.start != runs[-1][-1].end or slots & set(following.readings[0]):
            break
        slots.update(following.readings[0])
        runs.append((*runs[-1], following))
    return runs


def _name(position: int, sentence: Sentence) -> tuple[int, str] | None:
    """A name of the world, or up to three capitalised words that mean nothing else."""
    end, limit = position, min(position + 3, len(sentence.tokens))
    while end < limit and sentence.text[sentence.spans[end][0]].isupper():
        mended = sentence.tokens[end] != sentence.typed[end]
        if not mended and sentence.phrases[end].senses[0].classes not in (UNKNOWN, NAME):
            break
        end += 1
    cue = sentence.phrases[position]
    for sense in cue.senses:
        if sense.slot == "name" and sense.value and cue.end >= end:
            return cue.end, sense.value
    return (end, sentence.text[sentence.spans[position][0] : sentence.spans[end - 1][1]]) if end > position else None
