"""The cue grammar: patterns over classes of words, which part a turn into clauses and say what each may do."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import cast

import msgspec

from dialogue_manager.acts import ACTS, SentenceType, Slots
from dialogue_manager.language import patterns
from dialogue_manager.language.patterns import COMMA, MARKS, MAX_CLAUSE, QUESTION, STOP, Notation, Pattern, Sieve
from dialogue_manager.language.templates import expand
from dialogue_manager.language.wordings import TOPICS
from personas.files import InputError, checked, read_toml

_PUNCTUATION = re.compile(f"[{MARKS}]+")
_CLASHES = [  # two of a kind do not fit in one clause
    frozenset(kind)
    for kind in (
        (patterns.DAY, patterns.MOMENT),
        (patterns.CLOCK, patterns.MOMENT),
        patterns.PART,
        patterns.ACTIVITY,
        patterns.PLACE,
    )
]


class _Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    match: str | list[str]
    acts: str
    unless: str | list[str] = []
    weak: bool = False
    penalty: float = 0.0


class _File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    classes: dict[str, str] = {}
    sets: dict[str, str] = {}
    cues: dict[str, list[str]] = {}
    slips: dict[str, list[str]] = {}
    spelled: list[str] = []
    endings: dict[str, str] = {}
    rewrites: list[tuple[str, str]] = []
    breaks: list[str] = []
    features: dict[str, str] = {}
    rules: list[_Rule] = []


class Meaning(msgspec.Struct, frozen=True):
    """What a clause may do, likeliest first, with the slots that the rule itself sets.

    A `weak` meaning counts only in a turn that has no other. There are no `acts` if no rule matched.
    """

    acts: tuple[tuple[str, Slots], ...]
    weak: bool
    penalty: float
    sentence_type: SentenceType
    pronoun: str | None
    tense: str | None


class Clause(msgspec.Struct, frozen=True, gc=False):
    """`kept` are the positions, in the sentence's cues, that rewriting left. `cues` is what the rules see."""

    start: int
    kept: tuple[int, ...]
    cues: str


class Grammar:
    """The shared grammar and a pack's own, whose patterns are tried first."""

    def __init__(self, paths: Iterable[Path]) -> None:
        files = [(path, checked(read_toml(path), _File, path)) for path in paths]
        self._notation = notation = Notation()
        self._features: dict[str, Pattern] = {}
        for path, file in files:
            notation.declare(file.classes, file.sets, path)
            self._features |= {name: notation.pattern(text, path) for name, text in file.features.items()}
        self.letters = notation.letters
        files.reverse()
        self.phrases = [phrase for path, file in files for phrase in self._phrases(file, path)]
        self.slips = {slip: word for _, file in files for word, slips in file.slips.items() for slip in slips}
        self.spelled = [word for _, file in files for word in file.spelled]
        self.endings = [  # each with the ending that it stands for, or else with the word's classes
            (ending, "", notation.sequence(meaning, path)) if meaning.isupper() else (ending, meaning, "")
            for path, file in files
            for ending, meaning in file.endings.items()
        ]
        rewrites = [(path, *rewrite) for path, file in files for rewrite in file.rewrites]
        self._rewrites = Sieve(notation.pattern(text, path, "< >") for path, text, _ in rewrites)
        self._results = [notation.sequence(result, path) for path, _, result in rewrites]
        self._breaks = Sieve(notation.pattern(text, path, "/") for path, file in files for text in file.breaks)
        self._rules = [self._rule(rule, path) for path, file in files for rule in file.rules]
        self._tests = Sieve(pattern for pattern, _, _ in self._rules)
        self.clauses = lru_cache(20_000)(self._clauses)
        self.meaning = lru_cache(20_000)(self._meaning)

    def main_clause(self, cues: str) -> str:
        """The classes of the longest clause among some cues."""
        return max([clause.cues for clause in self.clauses(cues)], key=len, default="")

    def contrasts(self, cues: str) -> bool:
        """Whether a clause sets itself against the one before, as with "or" and "but"."""
        return self._is("contrast", cues)

    def _clauses(self, cues: str) -> tuple[Clause, ...]:
        """A sentence's cues rewritten, parted at punctuation and breaks, and with fragments joined to their clause."""
        cues, kept = self._rewritten(cues)
        breaks = [_PUNCTUATION, *[regex for _, regex in self._breaks.matching(cues)]]
        cuts = {match.end() for regex in breaks for match in regex.finditer(cues)}
        edges = [0]
        for cut in sorted(cuts | {len(cues)}):
            if cut > edges[-1] and (cut == len(cues) or cues[cut] not in MARKS):
                edges += [*range(edges[-1] + MAX_CLAUSE, cut, MAX_CLAUSE), cut]
        clauses: list[Clause] = []
        for start, end in pairwise(self._joined(cues, edges)):
            own = cues[start:end].replace(COMMA, "").replace(STOP, "")
            own = own.replace(QUESTION, "") + QUESTION * (cues[end - 1] == QUESTION)
            if clauses and cues[start - 1] not in STOP + QUESTION and self._is("continuation", own):
                own = clauses[-1].cues
            elif clauses and cues[start - 1] not in MARKS and self._is("list", clauses[-1].cues + COMMA + own):
                clauses[-1] = msgspec.structs.replace(clauses[-1], cues=own)
            clauses.append(Clause(kept[start], tuple(kept[start:end]), own))
        return tuple(clauses)

    def _rewritten(self, cues: str) -> tuple[str, list[int]]:
        """The cues after each rewrite in turn, and the position that each came from."""
        kept, index = list(range(len(cues))), -1
        while found := next(self._rewrites.matching(cues, index + 1), None):
            index, regex = found
            result = self._results[index]
            for match in reversed(list(regex.finditer(cues))):
                start, end = match.span(1)
                cues = cues[:start] + result + cues[end:]
                kept[start:end] = kept[start : start + 1] * len(result)
        return cues, kept

    def _joined(self, cues: str, edges: list[int]) -> list[int]:
        """The edges that remain once each fragment, such as a lone date, has joined the clause that lacks it."""
        index = 0
        while index < len(edges) - 1:
            start, end = edges[index], edges[index + 1]
            own = cues[start:end]
            if self._is("fragment", own):
                before = cues[edges[index - 1] : start] if index else STOP
                if before[-1] not in STOP + QUESTION and self._takes(before, own):
                    del edges[index]
                    continue
                host = index + 1
                while host < len(edges) - 2 and self._is("interjection", cues[edges[host] : edges[host + 1]]):
                    host += 1
                after = cues[edges[host] : edges[host + 1]] if host < len(edges) - 1 else ""
                open_ended = own[-1] not in STOP + QUESTION or self._is("echo", own)
                if after and open_ended and self._takes(after, own) and edges[host + 1] - start <= MAX_CLAUSE:
                    del edges[index + 1 : host + 1]
                    continue
            index += 1
        return edges

    def _takes(self, host: str, fragment: str) -> bool:
        if len(host) > MAX_CLAUSE or self._is("interjection", host):
            return False
        return all(kind.isdisjoint(fragment) or kind.isdisjoint(host) for kind in _CLASHES)

    def _is(self, feature: str, cues: str) -> bool:
        return self._features[feature].regex.search(cues) is not None

    def _first(self, features: tuple[str, ...], cues: str) -> str | None:
        for name in features:
            if self._features[name].regex.search(cues):
                return name
        return None

    def _meaning(self, cues: str) -> Meaning:
        """The acts of the first rule that matches a clause, and the clause's features."""
        kind = self._first(("query-wh", "query-if", "state"), cues)
        pronoun = self._first(("i", "you", "we"), cues)
        tense = self._first(("past", "future"), cues)
        if kind and not tense:
            tense = "present"
        sentence_type = cast(SentenceType, kind or "fragment")
        if found := next(self._tests.matching(cues), None):
            _, acts, rule = self._rules[found[0]]
            return Meaning(acts, rule.weak, rule.penalty, sentence_type, pronoun, tense)
        return Meaning((), True, 1.0, sentence_type, pronoun, tense)

    def _phrases(self, file: _File, path: Path) -> Iterator[tuple[str, str]]:
        for classes, templates in file.cues.items():
            cues = self._notation.sequence(classes, path)
            try:
                yield from [(phrase, cues) for template in templates for phrase in expand(template) if phrase]
            except InputError as error:
                raise InputError(f"{path}: cues.{classes}: {error}") from error

    def _rule(self, rule: _Rule, path: Path) -> tuple[Pattern, tuple[tuple[str, Slots], ...], _Rule]:
        found, absent = ([texts] if isinstance(texts, str) else texts for texts in (rule.match, rule.unless))
        acts = []
        for name in rule.acts.split() or [""]:
            act, _, detail = name.partition(":")
            if act not in ACTS or detail not in ("", "like", "dislike", *TOPICS):
                raise InputError(f"{path}: rule {rule.match!r}: {name!r} is not an act, or an act and its topic")
            acts.append((act, {"topic" if detail in TOPICS else "stance": detail} if detail else {}))
        return self._notation.test(found, absent, path), tuple(acts), rule
