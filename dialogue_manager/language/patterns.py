"""The notation of grammar.toml's patterns, which docs/parsing.md describes.

Each class of words is one character, so a sentence is a short string and a pattern is a regular expression over it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from personas.files import InputError

# The classes that the parser itself assigns.
DAY, CLOCK, PART, MOMENT, THEN, ACTIVITY, PLACE, EVENT, NAME, UNKNOWN, QUESTION, COMMA, STOP = "dhrmtapenxqcs"
PAST = "y"  # it stands before a day gone by; a pack's past tenses have it too
HOUR = CLOCK + PART
BUILT_IN = {"DAY": DAY, "CLOCK": CLOCK, "PART": PART, "HOUR": HOUR, "MOMENT": MOMENT, "THEN": THEN, "X": UNKNOWN}
BUILT_IN |= {"ACTIVITY": ACTIVITY, "PLACE": PLACE, "EVENT": EVENT, "NAME": NAME}
BUILT_IN |= {"Q": QUESTION, "COMMA": COMMA, "STOP": STOP, "PAST": PAST}
MARKS = QUESTION + COMMA + STOP
MAX_CLAUSE = 30  # cues; a longer clause is cut, which bounds the time that patterns take
MAX_RUNS = 4  # repeated terms in a pattern; each multiplies the ways in which it can fail

_TERM = re.compile(r"(!?)([A-Z_|]+|\.)([?*+]?)")
_FIXED = {"^": f"(?<![^{MARKS}])", "$": f"(?![^{MARKS}])", "..": f"[^{MARKS}]{{0,{MAX_CLAUSE}}}?"}
_MARKERS = {"<": "(", ">": ")(?=", "/": "(?="}
_ANY = "*"  # a need that all cues meet
_REPEATS = {"": "", "?": "?", "*": "{0,12}", "+": "{1,12}"}


class Pattern:
    """`needs` holds the classes of each term that cannot be left out."""

    def __init__(self, source: str, needs: list[str]) -> None:
        self.source, self.needs = source, needs

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source)


class Sieve:
    """Patterns in order. Most lack some class in any one sentence, and are ruled out at once, without being compiled.

    A set of patterns is a bit mask. Each class has four masks side by side: the patterns whose first need it meets,
    those whose second, and so on.
    """

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._patterns = list(patterns)
        self._meets: dict[str, int] = defaultdict(int)
        for index, pattern in enumerate(self._patterns):
            for place, letters in enumerate([*pattern.needs, *[_ANY] * 4][:4]):
                for letter in letters:
                    self._meets[letter] |= 1 << (place * len(self._patterns) + index)

    def matching(self, cues: str, start: int = 0) -> Iterator[tuple[int, re.Pattern[str]]]:
        """The patterns from number `start` on that are found in the cues, each with its number."""
        met, size = self._meets[_ANY], len(self._patterns)
        for cue in cues:
            met |= self._meets[cue]
        met &= met >> 2 * size
        possible = (met & met >> size) >> start
        while possible:
            passed = (possible & -possible).bit_length()
            possible >>= passed
            start += passed
            if (regex := self._patterns[start - 1].regex).search(cues):
                yield start - 1, regex


class Notation:
    """The classes and sets declared so far, and the patterns written with them. `path` is for messages."""

    def __init__(self) -> None:
        self.letters = dict(BUILT_IN)

    def declare(self, classes: Iterable[str], sets: dict[str, str], path: Path) -> None:
        for name in classes:
            self.letters.setdefault(name, chr(0x100 + len(self.letters)))
        for name, members in sets.items():
            self.letters[name] = self._classes(members.split("|"), path)

    def pattern(self, text: str, path: Path, markers: str = "") -> Pattern:
        """`markers` are those that it must have: "< >" in a rewrite, and "/" in a break."""
        terms = text.split()
        if [term for term in terms if term in _MARKERS] != markers.split():
            raise InputError(f"{path}: pattern {text!r} must have {markers or 'none of < > /'}, once")
        if sum(term.endswith(("*", "+", "..")) for term in terms) > MAX_RUNS:
            raise InputError(f"{path}: pattern {text!r} has more than {MAX_RUNS} repeated terms")
        source, needs = "", []
        for term in terms:
            if fixed := _FIXED.get(term) or _MARKERS.get(term):
                source += fixed
                continue
            if not (match := _TERM.fullmatch(term)):
                raise InputError(f"{path}: pattern {text!r}: cannot read {term!r}")
            negated, names, repeat = match.groups()
            letters = "" if names == "." else self._classes(names.split("|"), path)
            if negated or not letters:
                source += f"[^{letters}{MARKS}]{_REPEATS[repeat]}"
            else:
                source += f"[{letters}]{_REPEATS[repeat]}"
                needs += [letters] * (repeat in ("", "+"))
        return Pattern(source + ")" * bool(markers), needs)

    def test(self, found: Iterable[str], absent: Iterable[str], path: Path) -> Pattern:
        """What matches a clause that has each of the patterns `found`, and none of those `absent`."""
        source, needs = r"\A", []
        for sign, texts in (("=", found), ("!", absent)):
            for text in texts:
                pattern = self.pattern(text, path)
                source += f"(?{sign}{'' if text.startswith('^') else '.*?'}{pattern.source})"
                needs += pattern.needs * (sign == "=")
        return Pattern(source, needs)

    def sequence(self, classes: str, path: Path) -> str:
        """A row of classes, such as "I CAN", as cues."""
        names = [name for name in classes.split() if name != "SKIP"]
        if len(letters := self._classes(names, path)) != len(names):
            raise InputError(f"{path}: {classes!r} names a set, where only classes may stand")
        return letters

    def _classes(self, names: list[str], path: Path) -> str:
        try:
            return "".join([self.letters[name] for name in names])
        except KeyError as error:
            raise InputError(f"{path}: {error} is not a class; add it to [classes]") from None
