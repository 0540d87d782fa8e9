"""A user's agent in a seat of the conversation."""

import copy
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.agent.agent import Agent
from dialogue_manager.log import Turn
from personas.persona import Persona
from simulator.conversation import Milliseconds
from simulator.corpus.logs import MAX_TEXT_CHARACTERS
from simulator.corpus.tidying import is_scheduling_act, respelt
from simulator.plugins.plugin import Plugin

if TYPE_CHECKING:
    from dialogue_manager.context.listener import Listener

THOUGHT: Milliseconds = 700
ENDLESS: Milliseconds = 10**9


class PluggedAgent(Plugin):
    """A class with `reply(heard)` and perhaps `start(persona, today, rng)`. Each dialogue gets a new instance."""

    def __init__(self, reference: str) -> None:
        super().__init__("agent", reference, "reply")

    def persona(self, drawn: Persona) -> Persona:
        """An agent that is never told its persona is not held to one."""
        if self.has("start"):
            return drawn
        return msgspec.structs.replace(drawn, likes=[], dislikes=[], places=[], events=[])


class PluggedSpeaker:
    """`minutes` is an agent that never speaks. It follows both sides' words, to tell what the plug-in agreed to."""

    timeout = ENDLESS

    def __init__(self, name: str, plugin: PluggedAgent, minutes: Agent, listener: Listener, rng: Random) -> None:
        self.name, self._plugin, self._minutes, self._listener = name, plugin, minutes, listener
        self._instance = plugin.create()
        self._heard: list[str] = []
        if plugin.has("start"):
            persona = copy.deepcopy(minutes.options.persona)
            plugin.call(self._instance, "start", persona, minutes.ground.focus.today, Random(rng.getrandbits(64)))

    @property
    def finished(self) -> bool:
        return bool(getattr(self._instance, "finished", False)) or self._minutes.finished

    def thinking(self) -> Milliseconds:
        return THOUGHT

    def speak(self, *, prompting: bool) -> Turn:
        heard, self._heard = " ".join(self._heard) if self._heard else None, []
        text, acts = self._checked(self._plugin.call(self._instance, "reply", heard))
        if acts is None:
            meant = self._listener.hear(self.name, text).acts
        else:
            self._listener.know(self.name, text, meant := acts)
        self._minutes.ground.record(meant, mine=True)
        return Turn(self.name, text, acts)

    def hear(self, text: str, acts: Sequence[Act], confidence: float) -> None:
        self._heard.append(text)
        self._minutes.ground.record(acts, mine=False)

    def _checked(self, reply: object) -> tuple[str, list[Act] | None]:
        try:
            pair = (reply, None) if isinstance(reply, str) else reply
            text, acts = msgspec.json.decode(msgspec.json.encode(pair), type=tuple[str, list[Act] | None])
        except (msgspec.MsgspecError, TypeError, ValueError) as error:
            raise self._plugin.misreturn("reply", reply, "a text, or a text and a list of acts") from error
        if len(text) > MAX_TEXT_CHARACTERS:
            raise self._plugin.fault(f"reply() returned more than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        try:
            return text, acts and [respelt(act) if is_scheduling_act(act) else act for act in acts]
        except ValueError as error:
            raise self._plugin.fault(f"reply() returned an act that cannot be used: {error}") from error
