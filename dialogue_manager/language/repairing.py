"""Disfluent words made fluent before parsing: fillers, repeated starts and slips of the tongue are left out."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from dialogue_manager.language.grammar import Grammar
from dialogue_manager.language.habits import FILE, habits_of
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.phrases import folded, words_of
from dialogue_manager.language.tokens import PUNCTUATION, tokenize

MAX_RESTART = 4  # words
MAX_LEAD = 2  # words said again before the right one, as "a las" in "a las dos, digo, a las tres"

_STOPS = frozenset(".?!…")
_SOFT = frozenset(",…-")
_OPENERS = frozenset("¿¡")

Row = list[tuple[int, str]]  # tokens, each with its position in the text's own


class Repairer:
    """Knows a pack's fillers (spelling.toml) and its slips and editing phrases (speaking.toml)."""

    def __init__(self, pack: Pack, rules: Grammar) -> None:
        self._pack = pack
        self._rules = rules
        self._fillers = pack.normaliser.fillers
        habits = habits_of(pack) if pack.files(FILE) else None
        edits = {tuple(words_of(phrase)) for phrase in habits.repairs} if habits else set()
        self._edits = sorted(filter(None, edits), key=len, reverse=True)
        self._edit_ends = {edit[-1] for edit in self._edits}
        slips = habits.slips if habits else []
        self._kinds = {folded(word.lower()): kind for kind, slip in enumerate(slips) for word in slip.words}

    def kept(self, tokens: Sequence[str]) -> list[int]:
        """The positions of the tokens that the speaker meant. If that leaves no word, they are all kept."""
        if self._is_fluent(tokens):
            return list(range(len(tokens)))
        row = _with_ellipses(tokens)
        size = len(row)
        if not self._fillers.isdisjoint(tokens):
            row = self._without_fillers(row)
        row = self._without_restarts(row)
        if not self._edit_ends.isdisjoint(tokens):
            row = self._without_slips(row)
        if len(row) == size or all(token in PUNCTUATION for _, token in row):
            return list(range(len(tokens)))
        return [position for position, _ in row]

    def _is_fluent(self, tokens: Sequence[str]) -> bool:
        """Whether no word is said twice, no full stop follows another, and nothing may be a filler or an edit."""
        words = [token for token in tokens if token not in PUNCTUATION]
        if len(set(words)) < len(words) or not self._fillers.isdisjoint(words) or not self._edit_ends.isdisjoint(words):
            return False
        return {(".", "."), ("…", ".")}.isdisjoint(pairwise(tokens))

    def _without_fillers(self, row: Row) -> Row:
        """A filler goes with the marks that set it off, unless it is a sentence or part of a phrase, as in "uh huh"."""
        kept: Row = []
        index = 0
        while index < len(row):
            token, after = row[index][1], _past(row, index + 1, _SOFT)
            if token not in self._fillers or self._is_meant(row, index):
                kept.append(row[index])
                index += 1
                continue
            following = _at(row, after)
            if len(kept) > 1 and kept[-1][1] == "," and following not in self._fillers:
                word = kept[-2][1]
                if following in _STOPS or (word, following) in self._pairs or (word, ",") not in self._pairs:
                    kept.pop()  # the comma was the filler's own
            index = after
        return kept

    def _is_meant(self, row: Row, index: int) -> bool:
        before, filler, following = _at(row, index - 1), row[index][1], _at(row, index + 1)
        if following == "?" or (before not in PUNCTUATION and (before, filler) in self._pairs):
            return True
        if following not in PUNCTUATION:
            return (filler, following) in self._pairs
        opens = before in ".?!¿¡"
        return opens and (following in ".!" or (following == "," and (filler, ",") in self._pairs))  # "Ah, I see"

    def _without_restarts(self, row: Row) -> Row:
        """Words that trail off and are said again go. So do several that begin a sentence twice, with no such mark."""
        kept: Row = []
        run = index = 0  # `run` counts the words since the last mark
        while index < len(row):
            kept.append(row[index])
            run = 0 if row[index][1] in PUNCTUATION else run + 1
            index += 1
            if not run:
                continue
            broken = _at(row, index) in "…-"
            again = _past(row, index, _SOFT)
            first = _past(row, again, _OPENERS)
            if broken:
                lengths = range(min(run, MAX_RESTART), 0, -1)
            elif 1 < run <= MAX_RESTART and _at(row, first) == kept[-run][1]:
                fluent = (kept[-1][1], kept[-run][1]) in self._pairs or kept[-1][1] in self._kinds
                lengths = range(0) if fluent else range(run, run + 1)
            else:
                continue
            for length in lengths:
                if _tokens(kept[-length:]) == _tokens(row[first : first + length]):
                    del kept[-length:]
                    run, index = run - length, again
                    break
        return kept

    def _without_slips(self, row: Row) -> Row:
        """Makes "on Tuesday" of "on Monday, I mean Tuesday". "Not Monday, I mean Tuesday" is no slip."""
        kept: Row = []
        index = 0
        while index < len(row):
            kept.append(row[index])
            index += 1
            kind = self._kind(kept[-1][1])
            if kind is None or (repair := self._past_edit(row, index)) is None:
                continue
            if any(token in self._negations for _, token in kept[-3:]):
                continue
            for lead in range(min(MAX_LEAD + 1, len(kept))):
                said_again = _tokens(kept[-1 - lead : -1]) == _tokens(row[repair : repair + lead])
                if said_again and self._kind(_at(row, repair + lead)) == kind:
                    del kept[-1 - lead :]
                    index = repair
                    break
        return kept

    def _past_edit(self, row: Row, start: int) -> int | None:
        """Where the words resume, if an editing phrase comes at `start`."""
        for edit in self._edits:
            index = _past(row, start, _SOFT)
            for word in edit:
                if _at(row, index) != word:
                    break
                index = _past(row, index + 1, _SOFT)
            else:
                return index
        return None

    def _kind(self, token: str) -> int | None:
        """Words of one kind are said for one another."""
        return -1 if token[0].isdecimal() else self._kinds.get(folded(token))

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        """The tokens that the pack's wordings and cues have side by side. A fluent turn seldom needs them."""
        texts = {variant for wording in self._pack.wordings for variant in wording.variants}
        texts.update(phrase for phrase, _ in self._rules.phrases)
        return set(pairwise(tokenize(" ; ".join(texts))))

    @cached_property
    def _negations(self) -> set[str]:
        return {phrase for phrase, classes in self._rules.phrases if classes == self._rules.letters["NOT"]}


def _with_ellipses(tokens: Sequence[str]) -> Row:
    """Each run of full stops as one "…"."""
    row: Row = []
    for position, token in enumerate(tokens):
        if token == "." and row and row[-1][1] in ".…":
            row[-1] = row[-1][0], "…"
        else:
            row.append((position, token))
    return row


def _at(row: Row, index: int) -> str:
    """The token there, or a full stop beyond either end."""
    return row[index][1] if 0 <= index < len(row) else "."


def _past(row: Row, index: int, marks: frozenset[str]) -> int:
    while index < len(row) and row[index][1] in marks:
        index += 1
    return index


def _tokens(row: Row) -> list[str]:
    return [token for _, token in row]
