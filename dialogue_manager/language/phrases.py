"""Finding listed phrases among words, whether or not accents and apostrophes were typed, and mending slips."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from dialogue_manager.language.tokens import PUNCTUATION, tokenize, unaccented

SHORTEST_SWAP = 4  # letters in a word whose swapped or doubled letters are mended
SHORTEST_EDIT = 7  # and one in which a missing or extra letter is; shorter words have too many real neighbours
SHORTEST_CHANGE = 8  # and one in which a wrong letter is, as "melting" is no slip for "meeting"

_DOUBLED = re.compile(r"(.)(?=\1)")


def folded(word: str) -> str:
    """The word without accents and apostrophes."""
    return unaccented(word).replace("'", "")


def words_of(text: str) -> list[str]:
    """The tokens of a text, without punctuation."""
    return [token for token in tokenize(text) if token not in PUNCTUATION]


@lru_cache(20_000)
def keys_of(text: str) -> tuple[str, ...]:
    """The folded words of a text."""
    return tuple([folded(word) for word in words_of(text)])


def vocabulary_of(texts: Iterable[str]) -> set[str]:
    """The distinct words of many texts."""
    return set(words_of(" ".join(set(" ".join(texts).split()))))


class Phrases[T]:
    """A trie of phrases. Where folding makes two phrases alike, as "we'll" and "well", the one really typed wins.

    The branch under a first word is built when that word is first met.
    """

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._entries: dict[str, list[tuple[str, T]]] = {}
        self._branches: dict[str, dict[str, Any]] = {}
        for entry in entries:
            if keys := keys_of(entry[0].partition(" ")[0]) or keys_of(entry[0]):
                self._entries.setdefault(keys[0], []).append(entry)

    def at(self, start: int, words: Sequence[str], keys: Sequence[str]) -> list[tuple[int, list[T]]]:
        """The end and the values of each phrase that begins at `start`, shortest first. `keys` are the folded words."""
        if (key := keys[start]) not in self._entries:
            return []
        found = []
        node: dict[str, Any] | None = self._branches.get(key) or self._branch(key)
        end = start + 1
        while node is not None:
            if spellings := node.get(""):
                typed = spellings.get(tuple(words[start:end])) if len(spellings) > 1 else None
                found.append((end, typed or next(iter(spellings.values()))))
            node = node.get(keys[end]) if end < len(keys) else None
            end += 1
        return found

    def _branch(self, key: str) -> dict[str, Any]:
        branch: dict[str, Any] = {}
        for phrase, value in self._entries[key]:
            node, words = branch, words_of(phrase)
            for word in words[1:]:
                node = node.setdefault(folded(word), {})
            values = node.setdefault("", {}).setdefault(tuple(words), [])
            if value not in values:
                values.append(value)
        self._branches[key] = branch
        return branch


class Speller:
    """Mends typing slips towards a vocabulary, and leaves every other word as it is, those of `real` above all."""

    def __init__(self, vocabulary: Iterable[str], slips: Mapping[str, str], real: Container[str]) -> None:
        self._slips, self._real = slips, real
        self._known = {folded(word): word for word in sorted(vocabulary)}
        self.mend = lru_cache(50_000)(self._mend)

    @cached_property
    def _skeletons(self) -> dict[str, str]:
        return dict(zip(map(_skeleton, self._known), self._known.values(), strict=True))

    @cached_property
    def _shortened(self) -> dict[str, str]:
        long = [(key, word) for key, word in self._known.items() if len(key) >= SHORTEST_EDIT]
        return {short: word for key, word in long for short in _shortened(key)}

    def _mend(self, word: str) -> tuple[str, str]:
        """The word that was probably meant, and its folded form."""
        meant = self._slips.get(word) or self._nearest(word) or word
        return meant, folded(meant)

    def _nearest(self, word: str) -> str | None:
        key = folded(word)
        if key in self._known or key in self._real or not key.isalpha() or len(key) > 30:
            return None
        if "'" in word and len(tail := folded(word.rpartition("'")[2])) > 3:  # an elided article
            return self._known.get(tail)
        meant = self._skeletons.get(_skeleton(key))
        if meant and max(len(meant), len(key)) >= SHORTEST_SWAP:
            return meant
        candidates = []
        if len(key) >= SHORTEST_SWAP:
            swaps = (key[:i] + key[i + 1] + key[i] + key[i + 2 :] for i in range(len(key) - 1))
            candidates += [self._known.get(swap) for swap in swaps]
        if len(key) >= SHORTEST_EDIT - 1:
            candidates.append(self._shortened.get(key))
        if len(key) >= SHORTEST_EDIT:
            candidates += [self._known.get(short) for short in _shortened(key)]
        if len(key) >= SHORTEST_CHANGE:
            candidates += [self._shortened.get(short) for short in _shortened(key)]
        return next(filter(None, candidates), None)


def _skeleton(word: str) -> str:
    return _DOUBLED.sub("", word)


def _shortened(word: str) -> list[str]:
    """The word less any one letter but the first, which people seldom get wrong."""
    return [word[:index] + word[index + 1 :] for index in range(1, len(word))]
