"""A text as a row of cues: the words that the grammar knows, the slot values, and what is left over."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import msgspec

from dialogue_manager.language import patterns
from dialogue_manager.language.grammar import Grammar
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.phrases import Phrases, Speller, vocabulary_of
from dialogue_manager.language.repairing import Repairer
from dialogue_manager.language.times import When
from dialogue_manager.language.tokens import DASHES, PUNCTUATION, spans, tokenize

_MARK = dict.fromkeys(PUNCTUATION, patterns.COMMA) | dict.fromkeys(".!;", patterns.STOP) | {"?": patterns.QUESTION}
_CLASS_OF = {"activity": patterns.ACTIVITY, "place": patterns.PLACE, "event": patterns.EVENT, "name": patterns.NAME}


class Sense(msgspec.Struct, frozen=True, gc=False):
    """One thing a phrase may be: a row of classes, and perhaps the value of a slot."""

    classes: str
    slot: str | None = None
    value: str | None = None


class Cue(msgspec.Struct, frozen=True, gc=False):
    """The tokens from `start` to `end`, and their senses, likeliest first."""

    start: int
    end: int
    senses: Sequence[Sense]
    when: When | None = None


class Sentence(msgspec.Struct, frozen=True, gc=False):
    """What can be known of a text without context.

    Disfluencies are left out, and `spans` place the other tokens in the whole text. `tokens` have their typing slips
    mended, and `keys` are their folded forms. `marks` has the class of each punctuation token, and "" for a word.
    `phrases` holds the longest cue that begins at each token.
    """

    text: str
    typed: list[str]
    tokens: list[str]
    keys: list[str]
    spans: list[tuple[int, int]]
    marks: list[str]
    phrases: list[Cue]


_UNKNOWN = (Sense(patterns.UNKNOWN),)
_SENSES = {
    kind: (Sense(kind),) for kind in patterns.MARKS + patterns.DAY + patterns.HOUR + patterns.MOMENT + patterns.THEN
}
_SENSES |= {patterns.PAST + kind: (Sense(patterns.PAST + kind),) for kind in patterns.DAY + patterns.MOMENT}


class Reader:
    """Finds the cues of a pack in texts."""

    def __init__(self, pack: Pack, rules: Grammar) -> None:
        values = [
            (phrase, Sense(_CLASS_OF[slot], slot, value))
            for slot, entries in pack.keywords.items()
            for value, phrases in entries.items()
            for phrase in phrases
        ]
        names = [(name, Sense(patterns.NAME, "name", name)) for name in pack.world.names]
        senses = {classes: Sense(classes) for _, classes in rules.phrases}
        cues = [(phrase, senses[classes]) for phrase, classes in rules.phrases]
        doubtful = [cue for cue in cues if cue[1].classes == patterns.UNKNOWN]
        entries = [*doubtful, *values, *cues, *names]
        self._phrases = Phrases(entries)
        texts = [phrase for phrase, _ in entries] + [text for wording in pack.wordings for text in wording.variants]
        texts += [text for entries in pack.forms.values() for forms in entries.values() for text in forms.values()]
        self._mend = Speller({*rules.spelled, *vocabulary_of(texts)}, rules.slips, pack.times.vocabulary).mend
        self._endings = rules.endings
        self._symbols = frozenset(slip for slip in rules.slips if not tokenize(slip))
        self._is_weekday = pack.times.is_weekday
        self._kept = Repairer(pack, rules).kept
        self.sentence = lru_cache(10_000)(self._sentence)

    def _sentence(self, text: str) -> Sentence:
        typed, places = tokenize(text), spans(text)
        if not self._symbols.isdisjoint(text) or not DASHES.isdisjoint(text):
            row = sorted([*zip(places, typed, strict=True), *self._signs(text, typed, places)])
            typed, places = [token for _, token in row], [place for place, _ in row]
        if len(kept := self._kept(typed)) < len(typed):
            typed, places = [typed[index] for index in kept], [places[index] for index in kept]
        mended = list(map(self._mend, typed))
        tokens, keys = [word for word, _ in mended], [key for _, key in mended]
        marks = [_MARK.get(token, "") for token in typed]
        phrases = []
        for start, mark in enumerate(marks):
            if mark:
                phrases.append(Cue(start, start + 1, _SENSES[mark]))
            elif found := self._phrases.at(start, tokens, keys):
                phrases.append(Cue(start, *found[-1]))
            else:
                is_name = text[places[start][0]].isupper()
                phrases.append(Cue(start, start + 1, self._by_ending(keys[start], is_name)))
        return Sentence(text, typed, tokens, keys, places, marks, phrases)

    def _signs(self, text: str, typed: list[str], places: list[tuple[int, int]]) -> list[tuple[tuple[int, int], str]]:
        """What the tokens leave out, though it has a meaning: the pack's symbols, and the dash in "Monday-Friday"."""
        signs = [((at, at + 1), char) for at, char in enumerate(text) if char in self._symbols]
        for words, ((_, start), (end, _)) in zip(pairwise(typed), pairwise(places), strict=True):
            if text[start:end] in DASHES and all(map(self._is_weekday, words)):
                signs.append(((start, end), "-"))
        return signs

    def _by_ending(self, key: str, is_name: bool) -> Sequence[Sense]:
        """The senses of an unlisted word: a superlative has its adjective's, and an ending may give classes."""
        for ending, plain, classes in self._endings:
            if key.endswith(ending) and len(key) > len(ending) + 2:
                if not plain:
                    return _UNKNOWN if is_name and not classes else (Sense(classes),)
                word = [key.removesuffix(ending) + plain]
                if found := self._phrases.at(0, word, word):
                    return found[0][1]
        return _UNKNOWN


def cues_of(sentence: Sentence, whens: Sequence[When], today: str) -> list[Cue]:
    """The longest cues, from left to right. A phrase may eat into a time expression, as "how about" does."""
    cues = []
    position, coming = 0, 0
    while position < len(sentence.tokens):
        cue = sentence.phrases[position]
        while coming < len(whens) and whens[coming].end <= position:
            coming += 1
        if coming < len(whens) and (when := whens[coming]).start <= position:
            if _refers(sentence, position, when):
                cue = Cue(position, when.end, _SENSES[patterns.THEN], when)
            elif cue.end < when.end or cue.end == position + 1:
                cue = Cue(position, when.end, _SENSES[_class_of(when, today)], when)
        cues.append(cue)
        position = cue.end
    return cues


def _refers(sentence: Sentence, position: int, when: When) -> bool:
    """Whether a time expression is only a reference to the day under discussion, such as "on that day"."""
    return when.readings[0].keys() == {"date"} and any(
        phrase.end == when.end and phrase.senses[0].classes == patterns.THEN
        for phrase in sentence.phrases[position : when.end]
    )


def _class_of(when: When, today: str) -> str:
    slots = when.readings[0]
    if "date" not in slots:
        return patterns.CLOCK if "time" in slots else patterns.PART
    kind = patterns.MOMENT if "time" in slots else patterns.DAY
    return patterns.PAST + kind if slots["date"] < today else kind
