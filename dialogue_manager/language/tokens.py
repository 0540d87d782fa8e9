"""Text as a list of lower-case words, digit groups and punctuation marks, by rules that suit any language."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

PACKS = Path(__file__).parent / "packs"
PUNCTUATION = frozenset(".,;:!?¿¡…-")
DASHES = frozenset("-–—‑")

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"  # \w leaves out accents and Indic vowel signs
_TOKEN = re.compile(
    rf"""
      {_LETTER} (?:\.{_LETTER}(?!{_LETTER}))+ \.?                     # p.m.
    | {_LETTER}+ (?:['"]{_LETTER}+)*                                  # can't
    | [1-9]\d{{0,2}} (?:,\d{{3}})+ (?!\d)                              # 4,179
    | \d+ (?:[:./-]\d+)* (?:\.?[°ºª] | (?!{_LETTER}\.{_LETTER}){_LETTER}+\d*)?  # 3:30, 9th, 3pm, 7h30
    | [.,;:!?¿¡…]
    | (?<!{_LETTER})- | -(?!{_LETTER})                                # a dash, but not the hyphen in twenty-one
    """,
    re.VERBOSE,
)
_ACCENT = re.compile(r"[\u0300-\u036f]")
_STRAIGHT = str.maketrans(dict.fromkeys("’‘ʼ´`", "'") | dict.fromkeys(DASHES, "-"))


def tokenize(text: str) -> list[str]:
    """The tokens of a text. Hyphens part words, and marks outside `PUNCTUATION` are left out.

    >>> tokenize("I can’t at 3:30 p.m., on the 9th!")
    ['i', "can't", 'at', '3:30', 'p.m.', ',', 'on', 'the', '9th', '!']
    """
    return [token for word in text.split() for token in _tokens(word)]


@lru_cache(50_000)
def _tokens(word: str) -> list[str]:
    tokens = _TOKEN.findall(_straight(word))
    return [unicodedata.normalize("NFC", token.lower()).replace('"', "'") for token in tokens]


def spans(text: str) -> list[tuple[int, int]]:
    """Where each token of `tokenize(text)` starts and ends in the text."""
    return [match.span() for match in _TOKEN.finditer(_straight(text))]


def _straight(text: str) -> str:
    return text if text.isascii() and "`" not in text else text.translate(_STRAIGHT)


def unaccented(word: str) -> str:
    """The word as typed on a keyboard without accents."""
    if word.isascii():
        return word
    return _ACCENT.sub("", unicodedata.normalize("NFD", word))
