"""Simulated speakers with a manner: they hesitate, make errors, stray, fall silent and talk over each other."""

from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dialogue_manager import lifelike
from dialogue_manager.acts import Act
from dialogue_manager.agent.agent import Agent
from dialogue_manager.agent.moves import GARBAGE
from dialogue_manager.language.disfluencies import disfluent
from dialogue_manager.language.generator import Generator
from dialogue_manager.language.habits import Habits
from dialogue_manager.language.learner_errors import with_errors
from dialogue_manager.lifelike import LifelikeTurn
from dialogue_manager.log import Turn
from personas.manner import Manner
from simulator.conversation import Milliseconds
from simulator.speakers import LONGEST_WAIT, SimulatedSpeaker

if TYPE_CHECKING:
    from dialogue_manager.context.listener import Listener

SILENCE: Milliseconds = LONGEST_WAIT + 1_000  # outlasts any simulated partner's patience
OVERLAP = 0.35, 0.6  # seconds; the shortest reply ends later than the turn that it overlaps
FRAGMENT = 2  # words of the sentence that an interruption cuts off


@dataclass
class Floor:
    """What two speakers share. `taken` says how the next one has come in, if that is before its time."""

    taken: str | None = None
    missed: bool = False


class LifelikeSpeaker(SimulatedSpeaker):
    """`partner` is the manner of whoever may cut in on this speaker."""

    def __init__(
        self,
        name: str,
        agent: Agent,
        generator: Generator,
        rng: Random,
        listener: Listener | None,
        habits: Habits,
        partner: Manner | None,
        floor: Floor,
    ) -> None:
        super().__init__(name, agent, generator, rng, listener)
        self._manner, self._partner = agent.options.persona.manner or Manner(), partner or Manner()
        self._habits, self._floor = habits, floor

    def thinking(self) -> Milliseconds:
        floor = self._floor
        if floor.taken:
            return 0
        floor.missed = not floor.missed and self.agent.ground.turns > 0 and self._happens(self._manner.missing)
        return SILENCE if floor.missed else super().thinking()

    def speak(self, *, prompting: bool) -> Turn:
        agent, manner, rng, floor = self.agent, self._manner, self._rng, self._floor
        focus, came_in = agent.ground.focus, floor.taken
        acts, unsaid, strayed = (agent.prompt(), [], False) if prompting else self._acts(may_be_cut=not came_in)
        said = self._generator.say(acts, focus, rng)
        clean, errors = with_errors(said.text, manner.level or "native", self._habits.errors, rng)
        spoken = disfluent(clean, manner, self._habits, rng)
        text, labels = spoken.text, [lifelike.GRAMMAR + kind for kind in errors] + spoken.phenomena
        floor.taken = lifelike.OVERLAP if not came_in and self._happens(self._partner.overlaps) else None
        if unsaid:
            words = self._generator.say(unsaid[:1], focus.after(acts), rng).text.split()
            if fragment := " ".join(words[: min(FRAGMENT, len(words) // 2)]).rstrip(",.:;?!"):
                text += f" {fragment}..."
            floor.taken = lifelike.INTERRUPTION
            labels.append(lifelike.INTERRUPTED)
        labels += [came_in] if came_in else [lifelike.MISSING] * prompting
        labels += [lifelike.OFF_TOPIC] * (GARBAGE in acts)
        if self._listener:
            self._listener.know(self.name, text, acts)
        turn = LifelikeTurn(self.name, text, acts, wordings=said.wordings, unseen=said.unseen, clean=clean)
        return replace(
            turn,
            off_policy=strayed,
            corrected=said.text if errors else None,
            phenomena=labels,
            marks=spoken.marks or None,
            overlapped=round(rng.uniform(*OVERLAP), 2) if floor.taken and not self.finished else None,
        )

    def _acts(self, may_be_cut: bool) -> tuple[list[Act], list[Act], bool]:
        """What it gets to say, what an interruption keeps it from saying, and whether it leaves its policy."""
        agent, ground = self.agent, self.agent.ground
        at_ease = ground.turns >= 2 and not (ground.settled or ground.abandoned or ground.theirs.check)
        if at_ease and not ground.theirs.closed and self._happens(self._manner.off_topic):
            ground.record([GARBAGE], mine=True)
            return [GARBAGE], [], True
        if may_be_cut and self._happens(self._partner.interruptions):
            return *agent.speak_until_interrupted(), agent.departed
        return agent.speak(), [], agent.departed

    def _happens(self, chance: float | None) -> bool:
        return self._rng.random() < (chance or 0)
