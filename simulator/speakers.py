"""The simulated speaker: an agent, a way with words, and a sense of time."""

from collections.abc import Sequence
from math import log
from random import Random
from typing import TYPE_CHECKING

from dialogue_manager.acts import Act
from dialogue_manager.agent.agent import Agent
from dialogue_manager.language.generator import Generator
from dialogue_manager.log import Turn
from simulator.conversation import Milliseconds

if TYPE_CHECKING:
    from dialogue_manager.context.listener import Listener

REACTION: Milliseconds = 200
MEAN_THOUGHT: Milliseconds = 500
SHORTEST_WAIT: Milliseconds = 2_400  # of a persona with no patience
LONGEST_WAIT: Milliseconds = 5_000


class SimulatedSpeaker:
    """`listener` makes out the partner's words, if they arrive as words, and is told this speaker's own turns."""

    def __init__(self, name: str, agent: Agent, generator: Generator, rng: Random, listener: Listener | None) -> None:
        self.name, self.agent = name, agent
        self.timeout = int(SHORTEST_WAIT + agent.options.persona.traits.patience * (LONGEST_WAIT - SHORTEST_WAIT))
        self._generator, self._rng, self._listener = generator, rng, listener

    @property
    def finished(self) -> bool:
        return self.agent.finished

    def thinking(self) -> Milliseconds:
        return REACTION - int(MEAN_THOUGHT * log(1 - self._rng.random()))

    def speak(self, *, prompting: bool) -> Turn:
        agent = self.agent
        focus = agent.ground.focus
        acts = agent.prompt() if prompting else agent.speak()
        said = self._generator.say(acts, focus, self._rng)
        if self._listener:
            self._listener.know(self.name, said.text, acts)
        return Turn(
            self.name, said.text, acts, None, None, said.wordings, said.unseen, agent.departed and not prompting
        )

    def hear(self, text: str, acts: Sequence[Act], confidence: float) -> None:
        self.agent.hear(acts, confidence)
