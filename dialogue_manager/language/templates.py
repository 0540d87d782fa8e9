"""The notation that wordings, cues and times share: `a|b` is a choice, `(…)` groups, and `[…]` may be left out."""

import re

from personas.files import InputError

MAX_CHARACTERS = 2_000
MAX_PHRASES = 2_000

_BRACKET = re.compile(r"([()\[\]])")


def expand(template: str, limit: int = MAX_PHRASES) -> list[str]:
    """Every phrase that a template stands for, the one made of first choices first. One may be empty.

    >>> expand("[the] (next|coming) week")
    ['the next week', 'the coming week', 'next week', 'coming week']
    """
    if len(template) > MAX_CHARACTERS:
        raise InputError(f"{template[:40]!r}... is longer than {MAX_CHARACTERS:,} characters")
    outer: list[tuple[str, list[str], list[str]]] = []  # each open bracket, with the choices that it interrupted
    finished: list[str] = []
    growing = [""]
    for piece in filter(None, _BRACKET.split(template)):
        if piece in ("(", "["):
            outer.append((piece, finished, growing))
            finished, growing = [], [""]
        elif piece in (")", "]"):
            if not outer or outer[-1][0] + piece not in ("()", "[]"):
                raise InputError(f"{template!r}: {piece!r} has no opening bracket")
            choices = finished + growing + [""] * (piece == "]")
            _, finished, growing = outer.pop()
            if len(finished) + len(growing) * len(choices) > limit:
                raise InputError(f"{template!r} stands for more than {limit:,} phrases")
            growing = [text + choice for text in growing for choice in choices]
        else:
            first, *others = piece.split("|")
            growing = [text + first for text in growing]
            if others:
                finished, growing = finished + growing + others[:-1], others[-1:]
    if outer:
        raise InputError(f"{template!r}: brackets must be closed")
    return list(dict.fromkeys([" ".join(text.split()) for text in finished + growing]))
