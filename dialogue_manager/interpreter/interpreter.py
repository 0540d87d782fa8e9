"""Words to acts, and acts to the words of another language (Angelini et al., section 2)."""

from collections.abc import Sequence
from random import Random

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.interpreter.splitting import split
from dialogue_manager.interpreter.unread import Unread
from dialogue_manager.language.generator import Generator
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.parser import Parser

ATTEMPTS = 5  # to find words that read back as the acts


class Translation(msgspec.Struct, frozen=True):
    """`text` says `acts`, and is empty if nothing was understood. `left_out` is what it omits of `source`."""

    source: str
    text: str
    acts: list[Act]
    left_out: list[str]


class Interpreter:
    """Translates one way. Its parser has no classifier, whose acts would be guesses."""

    def __init__(self, source: Pack, target: Pack) -> None:
        self.parser, self._checker = Parser(source), Parser(target)
        self._unread, self._generator = Unread(self.parser), Generator(target)

    def after(self, text: str, focus: Focus) -> Focus:
        """The focus once a turn has been spoken, in whichever of the two languages reads it better."""
        readings = [parser.parse(text, focus)[0] for parser in (self._checker, self.parser)]
        return focus.after(min(readings, key=lambda reading: reading.combined).acts)

    def translate(self, text: str, focus: Focus, rng: Random, likely: Sequence[Act] = ()) -> Translation:
        """Where words could perform several acts, one that a listener found `likely` is taken before the parser's."""
        segments = self.parser.parse(text, focus)[0].segments
        chosen = [next((act for act in [*likely, *one.acts] if act in one.acts), None) for one in segments]
        turn = [act for act in chosen if act]
        acts: list[Act] = []
        left_out: list[str] = []
        for segment, act in zip(segments, chosen, strict=True):
            unread = self._unread.words(segment.text, act, turn, focus) if act and act.act != "garbage" else None
            if act and act.act == "state-constraint" and (date := focus.after(acts).date):
                act = Act(act.act, {"date": date} | act.slots)  # "I have the dentist" is about the day under discussion
            pieces, unsaid = split(act, self._generator.can_say) if act and unread is not None else ([], {})
            acts += [piece for piece in pieces if [piece] != acts[-1:]]
            if pieces:
                left_out += [*(unread or ()), *(f"{name}={value}" for name, value in unsaid.items())]
            elif self.parser.pack.normaliser(segment.text):  # more than "um"
                left_out.append(segment.text)
        return Translation(text, self._worded(acts, focus, rng) if acts else "", acts, left_out)

    def _worded(self, acts: list[Act], focus: Focus, rng: Random) -> str:
        for _ in range(ATTEMPTS):
            text = self._generator.say(acts, focus, rng).text
            if self._checker.parse(text, focus)[0].acts == acts:
                break
        return text
