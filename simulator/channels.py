"""The channels without sound."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from simpy import Environment, Event

from dialogue_manager.lifelike import LifelikeTurn
from dialogue_manager.log import Turn
from simulator.conversation import Milliseconds

if TYPE_CHECKING:
    from dialogue_manager.context.listener import Heard, Listener

LETTER: Milliseconds = 65  # of speech, about 170 words a minute
SHORTEST_TURN: Milliseconds = 250


class DirectChannel:
    """Hands the acts over. The turn takes as long as its words would take to say."""

    def carry(self, env: Environment, turn: Turn) -> Generator[Event, Any, Turn]:
        start, length = env.now, speaking_time(turn.text or "")
        if type(turn) is LifelikeTurn:
            length += round(1000 * sum(mark.seconds for mark in turn.marks or ()))
            yield env.timeout(length - overlap(turn, length))
        else:
            yield env.timeout(length)
        return replace(turn, start=start / 1000, end=(start + length) / 1000)


class TextChannel(DirectChannel):
    """Hands the words over, for the listener to parse."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def carry(self, env: Environment, turn: Turn) -> Generator[Event, Any, Turn]:
        turn = yield from super().carry(env, turn)
        return as_heard(turn, self._listener.hear(turn.speaker, turn.text or ""))


def speaking_time(text: str) -> Milliseconds:
    return SHORTEST_TURN + LETTER * len(text)


def overlap(turn: Turn, length: Milliseconds) -> Milliseconds:
    """How long before its end a turn is handed over, because the partner foresees that end and comes in."""
    wanted = turn.overlapped if isinstance(turn, LifelikeTurn) else None
    return min(round(1000 * wanted), length // 2) if wanted else 0


def as_heard(turn: Turn, heard: Heard) -> Turn:
    confidence = None if heard.confidence is None else round(heard.confidence, 4)
    return replace(turn, heard=heard.text, heard_acts=heard.acts, confidence=confidence)
