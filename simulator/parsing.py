"""One sentence's meaning."""

import datetime
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import Pack, load_pack
from dialogue_manager.language.parser import Parser
from dialogue_manager.reading import Reading
from simulator.collector import rare_collections
from simulator.days import day_of


def parse(
    text: str, *, language: str | Path = "en", today: datetime.date | str | None = None, after: str | None = None
) -> list[Reading]:
    """The readings of a turn, best first. Ellipsis and references lean on `after`, the turn before it."""
    parser, focus = _parser(load_pack(language)), Focus(day_of(today))
    if after:
        focus = focus.after(parser.parse(after, focus)[0].acts)
    return parser.parse(text, focus)


@lru_cache(maxsize=8)
@rare_collections()
def _parser(pack: Pack) -> Parser:
    def classify(classed: str) -> Mapping[str, float]:
        """The built-in classifier, which is slow to load and is asked only about clauses that no rule fits."""
        from simulator.models import built_in_classifier

        words = built_in_classifier(pack)
        return dict(zip(words.acts, words.distribution(classed).tolist(), strict=True)) if words else {}

    return Parser(pack, classify)
