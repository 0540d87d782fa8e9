"""Self-play: two copies of the agent in the conversation loop, many dialogues at once."""

import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, cast

import msgspec
from msgspec.structs import replace
from simpy import Environment, Process

from dialogue_manager.agent.agent import Agent
from dialogue_manager.agent.ground import Ground
from dialogue_manager.agent.options import Options, appointment_exists, suits
from dialogue_manager.agent.wayward import WaywardAgent
from dialogue_manager.language.habits import habits_of
from dialogue_manager.language.pack import Pack, load_pack
from dialogue_manager.log import SYSTEM, USER, Dialogue, Outcome, Turn
from personas.files import InputError
from personas.manner import Manners
from personas.persona import Persona
from personas.reading import PersonaFile
from personas.sampling import PersonaSampler
from simulator.channels import DirectChannel, TextChannel
from simulator.conversation import Channel, Seat, Speaker, converse
from simulator.corpus.settings import Settings
from simulator.corpus.splits import generator_for
from simulator.lifelike_speakers import Floor, LifelikeSpeaker
from simulator.plugins.agent import PluggedAgent, PluggedSpeaker
from simulator.speakers import SimulatedSpeaker

if TYPE_CHECKING:
    from dialogue_manager.context.listener import Listener
    from dialogue_manager.interpreter.interpreter import Interpreter
    from recognition.fast_channel.drawing import FastRecogniser
    from simulator.models import Listeners
    from simulator.speech_channel import Studio
    from simulator.studios import Equipment

Studios = dict[str, "Studio"]  # by language
Personas = dict[str, Persona]  # by side

FIRST_DAY = datetime.date(2027, 1, 1)
YEAR = 365  # days from which `today` is drawn
SPLIT_BITS = {"train": 0, "test": 1, "dev": 1 << 40}  # of a dialogue's seed, on either side of its number
PAIRS = (SYSTEM, USER), (USER, SYSTEM)


class _Call(msgspec.Struct, frozen=True):
    """A dialogue whose speakers are seated. It takes place as the clock of its `process` runs."""

    name: str
    language: str
    today: datetime.date
    personas: Personas
    agents: dict[str, Agent]
    process: Process

    def logged(self) -> Dialogue:
        turns, result = cast("list[Turn]", self.process.value), outcome(self.agents)
        return Dialogue(
            id=self.name, language=self.language, today=self.today, turns=turns, personas=self.personas, outcome=result
        )


class SelfPlay:
    """Plays the dialogues of a corpus by number. What is slow to load is loaded once."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pack = load_pack(settings.language)
        self.pack.require_parsing()
        self._packs = {SYSTEM: self.pack, USER: _user_pack(settings, self.pack)}
        self._sampler = PersonaSampler(self.pack.world)
        self._generators = {side: generator_for(own, settings, user=side == USER) for side, own in self._packs.items()}
        agents = {SYSTEM: settings.system_agent, USER: settings.user_agent}
        self._plugged = {side: PluggedAgent(reference) for side, reference in agents.items() if reference}
        self._direct, self._manners = DirectChannel(), _manners(settings)
        period = (settings.today, 1) if settings.today else (FIRST_DAY, YEAR)
        sources = {SYSTEM: settings.system_persona, USER: settings.user_persona}
        self._files = {side: PersonaFile(file, self.pack.world, *period) for side, file in sources.items() if file}
        self._spoken = () if settings.channel == "text" else (SYSTEM, USER) if settings.both_sides else (USER,)
        self._interpreters: dict[str, Interpreter] = {}
        if self._packs[USER] is not self.pack:
            self._interpreters = _interpreters(self._packs)
        self._parsed = bool(settings.parse or self._interpreters or self._plugged)
        if self._spoken or self._parsed:
            self._listeners = _listeners(settings, self._packs)
        self._fast = _fast_recognisers(settings, self._packs, self._spoken)
        self._equipment: Equipment | None = None
        if self._spoken and not self._fast:
            from recognition.conditions import load_preset
            from simulator import studios

            self._preset = load_preset(settings.preset)
            languages = {self._packs[side].language for side in self._spoken}
            self._equipment = studios.Equipment(settings, self._preset, sorted(languages))

    def play(self, numbers: range, folder: Path | None = None) -> list[Dialogue]:
        """These dialogues, in order. Their clips are saved in `folder`, if it is given."""
        return list(self.stream(numbers, folder))

    def stream(self, numbers: range, folder: Path | None = None) -> Iterator[Dialogue]:
        """The same, one at a time. Text runs faster when each is dropped before the next is played."""
        if self._equipment is None:
            for number in numbers:
                call = self._call(number, {})
                call.process.env.run()
                yield call.logged()
            return
        from simulator.studios import run_in_rounds

        with self._equipment.studios(folder if self.settings.audio else None) as studios:
            calls = [self._call(number, studios) for number in numbers]
            run_in_rounds([call.process.env for call in calls], studios.values())
        yield from [call.logged() for call in calls]

    def _call(self, number: int, studios: Studios) -> _Call:
        settings, name = self.settings, f"d{number:06}"
        rng = Random((settings.seed << 41) | (number << 1) | SPLIT_BITS[settings.split])
        today = settings.today or FIRST_DAY + datetime.timedelta(int(rng.random() * YEAR))
        personas = {side: self._persona(side, rng, today) for side in (SYSTEM, USER)}
        if self._manners:
            for side, own in personas.items():
                personas[side] = replace(own, manner=self._manners.complete(own.manner, side, rng))
        for side, plugin in self._plugged.items():
            personas[side] = plugin.persona(replace(personas[side], manner=None))
        agents, listeners = {}, {}
        for side, other in PAIRS:
            kind = WaywardAgent if side == USER and settings.split != "train" else Agent
            options = Options(personas[side], self.pack.world, today)
            agents[side] = kind(options, Ground(today), rng, personas[other].name)
            if other in self._spoken or self._parsed:
                listeners[side] = self._listeners[side].start(today)[0]
        if self._fast:
            from simulator.fast_channel import hastened

            listeners = {side: hastened(listener) for side, listener in listeners.items()}
        if self._interpreters:
            channels = self._interpreted(listeners, studios, rng, name, today, personas)
        else:
            channels = [
                self._channel(side, listeners.get(other), studios, rng, name, personas) for side, other in PAIRS
            ]
        floor = Floor() if personas[SYSTEM].manner or personas[USER].manner else None
        seats = [
            Seat(self._speaker(side, agents[side], listeners.get(side), rng, personas, floor), channel)
            for side, channel in zip((SYSTEM, USER), channels, strict=True)
        ]
        first, env = rng.random() < 0.5, Environment()
        process = env.process(converse(env, seats[first], seats[not first]))
        return _Call(name, self.pack.language, today, personas, agents, process)

    def _speaker(
        self, side: str, agent: Agent, listener: Listener | None, rng: Random, personas: Personas, floor: Floor | None
    ) -> Speaker:
        if listener and side in self._plugged:
            return PluggedSpeaker(side, self._plugged[side], agent, listener, rng)
        if floor:  # nobody talks over an interpreter
            partner = None if self._interpreters else personas[USER if side == SYSTEM else SYSTEM].manner
            habits = habits_of(self._packs[side])
            return LifelikeSpeaker(side, agent, self._generators[side], rng, listener, habits, partner, floor)
        return SimulatedSpeaker(side, agent, self._generators[side], rng, listener)

    def _persona(self, side: str, rng: Random, today: datetime.date) -> Persona:
        if side in self._files:
            return self._files[side].persona(today, lambda: self._sampler.sample(rng, today))
        return self._sampler.sample(rng, today)

    def _channel(
        self, side: str, ear: Listener | None, studios: Studios, rng: Random, name: str, personas: Personas
    ) -> Channel:
        if ear is None:
            return self._direct
        if side not in self._spoken:
            return TextChannel(ear)
        if self._fast:
            from simulator.fast_channel import FastChannel

            return FastChannel(self._fast[side], ear, rng)
        from simulator.speech_channel import SpeechChannel

        own, language = Random(rng.getrandbits(64)), self._packs[side].language
        voice = studios[language].preset.voice(own, language, self.settings.split, personas[side].manner)
        return SpeechChannel(studios[language], voice, ear, own, f"{name}-{side}")

    def _interpreted(
        self,
        listeners: dict[str, Listener],
        studios: Studios,
        rng: Random,
        name: str,
        today: datetime.date,
        personas: Personas,
    ) -> list[Channel]:
        """Each side's channel, by way of an interpreter with an ear for either language."""
        from simulator.interpreted_channel import InterpretedChannel

        ears, ground = {side: self._listeners[side].start(today)[0] for side in listeners}, Ground(today)
        inward = {side: self._channel(side, ears[side], studios, rng, name, personas) for side in ears}
        return [
            InterpretedChannel(inward[side], self._interpreters[side], ground, ears[other], listeners[other], rng)
            for side, other in PAIRS
        ]


def _manners(settings: Settings) -> Manners | None:
    if settings.preset == Settings().preset:  # it has none, and plain text need not wait for the audio libraries
        return None
    from recognition.conditions import load_preset

    return load_preset(settings.preset).manner


def _user_pack(settings: Settings, pack: Pack) -> Pack:
    if settings.user_language in (None, settings.language):
        return pack
    other = load_pack(settings.user_language or settings.language)
    if (other.world.activities, other.world.events) != (pack.world.activities, pack.world.events):
        raise InputError(f"{settings.user_language}: its world.toml must be that of {settings.language}")
    return other


def _interpreters(packs: dict[str, Pack]) -> dict[str, Interpreter]:
    from dialogue_manager.interpreter.interpreter import Interpreter

    return {side: Interpreter(packs[side], packs[other]) for side, other in PAIRS}


def _listeners(settings: Settings, packs: dict[str, Pack]) -> dict[str, Listeners]:
    """What makes the listeners for each side's language. A model file serves the user's language."""
    from simulator.models import BUILT_IN, Listeners, load_model

    def for_pack(pack: Pack) -> Listeners:
        wanted = (settings.model or settings.method) and (pack is packs[USER] or settings.model in (None, BUILT_IN))
        model = load_model(settings.model, pack) if wanted else None
        return Listeners(model, pack, [settings.method] if model else ["1-best"])

    made = {pack: for_pack(pack) for pack in dict.fromkeys(packs.values())}
    return {side: made[pack] for side, pack in packs.items()}


def _fast_recognisers(settings: Settings, packs: dict[str, Pack], sides: Sequence[str]) -> dict[str, FastRecogniser]:
    """By side, for the fast channel only. A model file serves the user's language."""
    if settings.channel != "fast":
        if settings.confusions:
            raise InputError("--confusions is for the fast channel; give --channel fast too")
        return {}
    from simulator.fast_channel import load_fast_recogniser

    spoken = dict.fromkeys(packs[side] for side in sides)
    made = {pack: load_fast_recogniser(settings.confusions if pack is packs[USER] else None, pack) for pack in spoken}
    return {side: made[packs[side]] for side in sides}


def outcome(agents: dict[str, Agent]) -> Outcome:
    one, other = agents.values()
    held = {side: agent.appointment for side, agent in agents.items()}
    first, second = held.values()
    if first is not None and first == second and suits(first, one.options) and suits(first, other.options):
        return Outcome("agreed", True, held)
    return Outcome("wrong" if first or second else "none", appointment_exists(one.options, other.options), held)
