"""Tokens as words that know their classes, whatever their accents and typing slips."""

import functools
import re
from collections.abc import Iterable, Sequence

import msgspec
from rapidfuzz.distance import OSA

from dialogue_manager.language.templates import expand
from dialogue_manager.language.times.schema import TimesFile
from dialogue_manager.language.tokens import PUNCTUATION, unaccented

CACHED_TOKENS = 20_000
MAX_TOKEN = 30  # characters; no word of a time is longer
LONG_WORD = 8  # letters, from which two slips are forgiven

# Classes that follow from the shape of a word, and need no entry in the file.
BUILT_IN = frozenset(
    {"number", "several", "digits", "two_digits", "padded", "tens", "fives", "late", "year", "packed", "dot", "edge"}
)

_PARTS = re.compile(r"\d+(?:,\d+)*|[^\d\s'.:/,-]+|(?<=\d)[.:/-](?=\d)")

Sense = tuple[str, int]  # a class in angle brackets or the word itself, and its value


class Word(msgspec.Struct, frozen=True, eq=False, gc=False):
    """A token or part of one: "3pm" and "all'una" hold two words each. A time cannot begin or end at every part."""

    text: str
    senses: tuple[Sense, ...]
    classes: frozenset[str]
    opens: bool = True
    closes: bool = True


EDGE = Word("", (), frozenset({"edge"}))


def parts(token: str) -> list[str]:
    """The words in a token, without accents."""
    if token in PUNCTUATION:
        return [token]
    return _PARTS.findall(unaccented(token if token[:1].isdecimal() else token.replace(".", "")))


class Lexicon:
    """The words of one language's times."""

    def __init__(self, file: TimesFile, literals: Iterable[str]) -> None:
        self._senses: dict[str, list[Sense]] = {}
        self.phrases: dict[str, list[tuple[list[str], Sense]]] = {}
        for name, pattern in file.words.items():
            self._add(pattern, [(f"<{name}>", 0)])
        for name in file.values:
            for value, pattern in file.valued(name).items():
                self._add(pattern, [(f"<{kind}>", value) for kind in (name, *_derived(name, value))])
        self.known = {*literals, *map(unaccented, file.slips.never.split()), *self._senses, *self.phrases}
        self.known.update(word for entries in self.phrases.values() for rest, _ in entries for word in rest)
        self._slips: dict[str, list[str]] = {}
        for word in map(unaccented, file.slips.of.split()):
            self._slips.setdefault(word[0], []).append(word)
        self._cached = functools.lru_cache(CACHED_TOKENS)(self._words)

    def read(self, tokens: Sequence[str]) -> tuple[list[Word], list[int]]:
        """The words of the tokens followed by `EDGE`, and the index of each word's token."""
        words: list[Word] = []
        origins: list[int] = []
        for index, own in enumerate(map(self._cached, tokens)):
            for word in own:
                words.append(word)
                origins.append(index)
        words.append(EDGE)
        return words, origins

    def _add(self, pattern: str, senses: list[Sense]) -> None:
        for phrase in filter(None, expand(pattern.lower())):
            first, *rest = [part for token in phrase.split() for part in parts(token)] or [phrase]
            if rest:
                self.phrases.setdefault(first, []).extend((rest, sense) for sense in senses)
            else:
                self._senses.setdefault(first, []).extend(senses)

    def _words(self, token: str) -> tuple[Word, ...]:
        texts = (len(token) <= MAX_TOKEN and parts(token)) or ["?"]
        numeric = token[:1].isdecimal()
        words = []
        for index, text in enumerate(texts):
            if len(text) > 4 and text not in self.known:
                text = self._meant(text)
            if numeric and text == ".":
                text, senses = "·", [("<dot>", 0)]
            else:
                senses = [(text, 0), *self._senses.get(text, ()), *_shapes(text)]
            classes = {symbol[1:-1] for symbol, _ in senses if symbol[0] == "<"}
            if token in PUNCTUATION:
                classes.add("edge")
            opens = not numeric or index == 0 or texts[index - 1] == "-" or (text.isalpha() and len(text) > 1)
            closes = not numeric or index + 1 == len(texts) or texts[index + 1] not in ".:/"
            words.append(Word(text, tuple(senses), frozenset(classes), opens, closes))
        return tuple(words)

    def _meant(self, typed: str) -> str:
        """The nearest word with the same first letter, if a slip or two explain the difference."""
        best, least = typed, 3
        for word in self._slips.get(typed[0], ()):
            distance = OSA.distance(typed, word, score_cutoff=2)
            if distance < least and distance <= (2 if len(word) >= LONG_WORD else 1):
                best, least = word, distance
        return best


def _derived(name: str, value: int) -> list[str]:
    if name == "number":
        return ["several"] * (value > 1) + ["tens"] * (value >= 10) + ["fives"] * (value > 0 and value % 5 == 0)
    return ["late"] * (name == "ordinal" and value > 3)  # "the first" to "the third" are seldom dates


def _shapes(text: str) -> list[Sense]:
    if not text.isdecimal() or len(text) > 4:
        return []
    value = int(text)
    if len(text) > 2:
        kinds = ["packed"] * (value % 100 < 60) + ["year"] * (1900 <= value <= 2100)
    else:
        kinds = ["number", "digits", *_derived("number", value)]
        if len(text) == 2:
            kinds += ["two_digits"] + ["padded", "tens"] * (value < 10)
    return [(f"<{kind}>", value) for kind in kinds]
