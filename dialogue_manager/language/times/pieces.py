"""The first step of reading: the longest rule at each place gives a piece, such as a day or an hour."""

import re
from functools import lru_cache
from typing import NamedTuple

import msgspec

from dialogue_manager.language.templates import expand
from dialogue_manager.language.times.lexicon import BUILT_IN, CACHED_TOKENS, Lexicon, Word, parts
from dialogue_manager.language.times.schema import FIELDS, Fields, Rule, TimesFile
from personas.files import InputError

_REFERENCE = re.compile(r"<(?:(\w+):)?(\w+)>")


class Option(msgspec.Struct, frozen=True, gc=False):
    """One meaning of a piece. A doubtful one, such as a bare number, needs support from its neighbours."""

    fields: Fields
    doubtful: bool


class Piece(msgspec.Struct, frozen=True, gc=False):
    """Words `start` to `end`, with their meanings in the order of the rules."""

    start: int
    end: int
    options: list[Option]


class _Ending(NamedTuple):
    rank: int
    rule: Rule
    names: tuple[str, ...]  # the field that each symbol of the pattern fills, or ""


class _Node:
    __slots__ = ("children", "endings")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.endings: list[_Ending] = []


class Matcher:
    """A language's rules as one trie over words and classes."""

    def __init__(self, file: TimesFile) -> None:
        self._root = _Node()
        self._classes = BUILT_IN | file.words.keys() | file.values.keys()
        self._unvalued = file.words.keys()
        self._literals: set[str] = set()
        for rank, rule in enumerate(file.rules):
            try:
                self._add(rank, rule)
            except InputError as error:
                raise InputError(f"rule {rank + 1}: {error}") from error
        self.lexicon = Lexicon(file, self._literals)
        self._may_begin = lru_cache(CACHED_TOKENS)(self._begins)

    def pieces(self, words: list[Word]) -> list[Piece]:
        """The pieces, from left to right."""
        pieces = []
        start, last = 0, len(words) - 1
        while start < last:
            if self._may_begin(words[start], words[start + 1]) and (piece := self._longest(words, start)):
                while "lead" in words[start].classes and (start := start + 1) < piece.end:
                    if (inner := self._longest(words, start)) and inner.end > piece.end:
                        piece = inner  # "on the ninth" gives way to "ninth of May"
                pieces.append(piece)
                start = piece.end
            else:
                start += 1
        return pieces

    def _begins(self, word: Word, following: Word) -> bool:
        """Whether some rule could begin with these two words, or consist of the first."""
        if not word.opens:
            return False
        if any(rest[0] == following.text for rest, _ in self.lexicon.phrases.get(word.text, ())):
            return True
        nodes = [node for symbol, _ in word.senses if (node := self._root.children.get(symbol))]
        senses = [*following.senses, *[sense for _, sense in self.lexicon.phrases.get(following.text, ())]]
        return any(node.endings or any(symbol in node.children for symbol, _ in senses) for node in nodes)

    def _longest(self, words: list[Word], start: int) -> Piece | None:
        found: list[tuple[int, _Node, tuple[int, ...]]] = []
        pending: list[tuple[int, _Node, tuple[int, ...]]] = [(start, self._root, ())]
        phrases = self.lexicon.phrases
        while pending:
            state = at, node, values = pending.pop()
            if node.endings and words[at - 1].closes:
                found.append(state)
            if children := node.children:
                word = words[at]
                for symbol, value in word.senses:
                    if symbol in children:
                        pending.append((at + 1, children[symbol], (*values, value)))
                for rest, (symbol, value) in phrases.get(word.text, ()):
                    if symbol in children and words[at + 1].text == rest[0]:
                        end = at + 1 + len(rest)
                        if [word.text for word in words[at + 1 : end]] == rest:
                            pending.append((end, children[symbol], (*values, value)))
        return _best(words, start, found) if found else None

    def _add(self, rank: int, rule: Rule) -> None:
        for name in (rule.after, rule.unless_after, rule.unless_before):
            if name and name not in self._classes:
                raise InputError(f"there is no class {name!r}")
        for name, value in rule.set.items():
            if name not in FIELDS or not FIELDS[name][0] <= value <= FIELDS[name][1]:
                raise InputError(f"cannot set {name} to {value}")
        for phrase in (phrase for pattern in rule.match for phrase in expand(pattern.lower()) if phrase):
            node, names = self._root, []
            for item in phrase.split():
                for name, symbol in self._symbols(item):
                    node = node.children.get(symbol) or node.children.setdefault(symbol, _Node())
                    names.append(name)
            node.endings.append(_Ending(rank, rule, tuple(names)))

    def _symbols(self, item: str) -> list[tuple[str, str]]:
        if not item.startswith("<"):
            literals = parts(item) or [item]
            self._literals.update(literals)
            return [("", literal) for literal in literals]
        reference = _REFERENCE.fullmatch(item)
        if reference is None or reference[2] not in self._classes:
            raise InputError(f"{item} names no class")
        name, kind = reference.groups()
        if name and name not in FIELDS:
            raise InputError(f"{item} names no field; the fields are {', '.join(FIELDS)}")
        return [(name or (kind if kind in FIELDS and kind not in self._unvalued else ""), f"<{kind}>")]


def _best(words: list[Word], start: int, found: list[tuple[int, _Node, tuple[int, ...]]]) -> Piece | None:
    """The longest of the matches whose conditions hold and whose values are possible."""
    previous = words[start - 1].classes  # the list ends with EDGE, which so stands before the first word too
    ranked: list[tuple[int, Option]] = []
    longest = 0
    for end, node, values in sorted(found, key=lambda state: -state[0]):
        if end < longest:
            break
        following = words[end].classes
        for rank, rule, names in node.endings:
            if (rule.after and rule.after not in previous) or rule.unless_after in previous:
                continue
            if rule.unless_before in following:
                continue
            fields = dict(rule.set)
            for name, value in zip(names, values, strict=True):
                if name:
                    if not FIELDS[name][0] <= value <= FIELDS[name][1]:
                        break
                    fields[name] = value
            else:
                longest = end
                ranked.append((rank, Option(fields, rule.doubtful)))
    ranked.sort(key=lambda entry: entry[0])
    options: list[Option] = []
    for _, option in ranked:
        if all(option.fields != other.fields for other in options):
            options.append(option)
    return Piece(start, longest, options) if options else None
