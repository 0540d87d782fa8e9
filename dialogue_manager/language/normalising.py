"""One spelling for each thing said, so that scoring counts errors of recognition and nothing else.

The result is for comparing, never for showing or parsing.
"""

import functools
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from dialogue_manager.language.numbers import Numerals
from dialogue_manager.language.tokens import PACKS, PUNCTUATION, tokenize
from personas.files import InputError, checked, read_toml

CACHED_TEXTS = 50_000
MAX_PASSES = 8  # one respelling may enable another, but a file whose respellings go round in a circle must still end

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")

Words = tuple[str, ...]


class Contraction(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What an ending stands for, if attached to one of `hosts` and followed by one of `before` (any, when empty)."""

    ending: str
    means: str
    hosts: frozenset[str] = frozenset()
    before: frozenset[str] = frozenset()


class Spelling(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of a pack's spelling.toml."""

    fillers: frozenset[str] = frozenset()
    apostrophe: str = ""
    letters: dict[str, str] = {}
    numbers: Numerals | None = None
    irregular: dict[str, str] = {}
    contractions: tuple[Contraction, ...] = ()
    sets: dict[str, tuple[str, ...]] = {}
    same: dict[str, tuple[str, ...]] = {}


class Normaliser:
    """Call it on a text for the normal form. The default folds case and punctuation only."""

    def __init__(self, spelling: Spelling | None = None) -> None:
        self._spelling = spelling = spelling or Spelling()
        self.fillers = spelling.fillers
        self._letters = str.maketrans({"'": spelling.apostrophe, ".": " ", **spelling.letters})
        self._respellings: dict[str, list[tuple[Words, Words]]] = {}
        for variant, usual in sorted(_respellings(spelling), key=lambda pair: -len(pair[0])):
            self._respellings.setdefault(variant[0], []).append((variant, usual))
        self._cached = functools.lru_cache(CACHED_TEXTS)(self._normalise)
        self._plain = functools.lru_cache(CACHED_TEXTS)(self._plain_words)

    @classmethod
    def load(cls, path: Path) -> Normaliser:
        """The normaliser that a spelling.toml describes."""
        spelling = checked(read_toml(path), Spelling, path)
        try:
            if spelling.numbers and not path.is_relative_to(PACKS):  # too slow an import for the bundled, tested files
                spelling.numbers.read("1")
            return cls(spelling)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

    def __call__(self, text: str) -> str:
        return self._cached(text)

    def __reduce__(self) -> tuple[type[Normaliser], tuple[Spelling]]:
        return Normaliser, (self._spelling,)  # worker processes start with empty caches

    def _normalise(self, text: str) -> str:
        tokens = tokenize(_THOUSANDS.sub("", text) if "," in text else text)
        irregular, fillers = self._spelling.irregular, self._spelling.fillers
        if not fillers.isdisjoint(tokens):
            tokens = [token for token in self._respelled(tokens) if token not in fillers]  # keeps "mm hmm"
        words: list[str] = []
        for index, token in enumerate(tokens):
            token = irregular.get(token, token)
            if token.isascii() and token.isalpha():
                words.append(token)
            elif token not in PUNCTUATION:
                if "'" in token:
                    token = self._expanded(token, tokens[index + 1] if index + 1 < len(tokens) else "")
                words += self._plain(token, tokens[index - 1] if index and token[0].isdecimal() else "")
        for _ in range(MAX_PASSES):
            before, words = words, self._respelled(words)
            if not fillers.isdisjoint(words):
                words = [word for word in words if word not in fillers]
            if words == before:
                break
        return " ".join(words)

    def _expanded(self, word: str, following: str) -> str:
        for rule in self._spelling.contractions:
            if word.endswith(rule.ending):
                host = word.removesuffix(rule.ending)
                if (not rule.hosts or host in rule.hosts) and (not rule.before or following in rule.before):
                    return f"{self._expanded(host, rule.means) if len(word) < 20 else host} {rule.means}"
        return word

    def _plain_words(self, token: str, previous: str) -> list[str]:
        """A token without digits, apostrophes or optional accents."""
        numbers = self._spelling.numbers
        if token[0].isdecimal():
            if numbers is None:
                return [token]
            token = numbers.read(token, previous)
        words: list[str] = []
        for word in tokenize(token.translate(self._letters)):
            if numbers and word[0].isdecimal():
                words += self._plain(word, "")
            elif word in self._spelling.irregular:
                words += self._expanded(self._spelling.irregular[word], "").split()
            elif word not in PUNCTUATION:
                words.append(word)
        return words

    def _respelled(self, words: list[str]) -> list[str]:
        if self._respellings.keys().isdisjoint(words):
            return words
        result: list[str] = []
        index = 0
        while index < len(words):
            for variant, usual in self._respellings.get(words[index], ()):
                if tuple(words[index : index + len(variant)]) == variant:
                    result += usual
                    index += len(variant)
                    break
            else:
                result.append(words[index])
                index += 1
        return result


def _respellings(spelling: Spelling) -> Iterator[tuple[Words, Words]]:
    """Each variant with its usual spelling, for every member of the sets that it names."""
    for usual, variants in spelling.same.items():
        for variant in variants:
            names = _PLACEHOLDER.findall(variant)
            if not variant.split():
                raise InputError(f"same.{usual}: a variant is empty")
            if unknown := (set(names) - spelling.sets.keys()) or (set(_PLACEHOLDER.findall(usual)) - set(names)):
                raise InputError(f"same.{usual}: {{{min(unknown)}}} must be in [sets] and in every variant")
            for members in itertools.product(*(spelling.sets[name] for name in names)):
                pair = f"{variant}\n{usual}"
                for name, member in zip(names, members, strict=True):
                    pair = pair.replace(f"{{{name}}}", member)
                written, _, meant = pair.partition("\n")
                yield tuple(written.split()), tuple(meant.split())


@functools.lru_cache(64)
def normaliser(language: str | None) -> Normaliser:
    """The normaliser of a bundled language, such as "en" or "en-GB"; for any other, one that only folds."""
    code = re.split(r"[-_]", (language or "").lower())[0]
    path = PACKS / code / "spelling.toml"
    return Normaliser.load(path) if code.isalpha() and path.is_file() else Normaliser()


def normalise(text: str, language: str = "en") -> str:
    """The text as it is scored.

    >>> normalise("Um, OK, I'm free at 3:30 p.m.")
    'okay i am free at three thirty pm'
    """
    return normaliser(language)(text)
