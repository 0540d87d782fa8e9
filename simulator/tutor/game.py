"""One game: the conversation loop with a learner in the user's seat."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from msgspec.structs import replace
from simpy import Environment

from dialogue_manager.agent.agent import CONFIRM_BELOW, Agent
from dialogue_manager.agent.ground import Ground
from dialogue_manager.context.listener import Found
from dialogue_manager.log import SYSTEM, USER, Hypothesis, Outcome, Turn
from personas.files import InputError
from simulator.channels import DirectChannel, as_heard
from simulator.conversation import Seat, converse
from simulator.selfplay import outcome
from simulator.tutor.contradictions import contradictions
from simulator.tutor.hints import Hint, hint
from simulator.tutor.lessons import LessonOptions
from simulator.tutor.phrasing import translated
from simulator.tutor.records import Entry, Record, Remark
from simulator.tutor.seats import Partner, Person, understood

if TYPE_CHECKING:
    from simulator.tutor.kit import Kit


class Game:
    """It keeps `record` up to date. Any record can be played on, since the loop is simply run through it again."""

    def __init__(self, record: Record, kit: Kit) -> None:
        self.record, self.setup, self._kit = record, record.setup, kit
        self._hint: Hint | None = None
        setup = record.setup
        self.options = {
            side: LessonOptions(persona, kit.pack.world, setup.today, setup.lesson)
            for side, persona in ((USER, setup.learner), (SYSTEM, setup.partner))
        }
        self._replay()

    @property
    def over(self) -> bool:
        return not self._loop.is_alive or self.record.verdict is not None

    @property
    def ground(self) -> Ground:
        """A copy of the common ground, from the learner's side."""
        return self._partner.ground.copy(mirrored=True)

    @property
    def hint(self) -> Hint:
        if self._hint is None:
            moment = len(self.record.entries)
            self._hint = hint(self.setup, self.ground, self.options[USER], self.listener.reader, moment)
        return self._hint

    @property
    def last_own(self) -> int | None:
        """The place of the learner's last turn among the entries."""
        places = [place for place, entry in enumerate(self.record.entries) if entry.source != "partner"]
        return places[-1] if places else None

    @property
    def to_answer(self) -> int:
        """The place of the partner's last turn that was more than a "pardon?" for a turn it missed."""
        entries = self.record.entries
        place = len(entries) - 1 - (entries[-1].source != "partner")
        while place and not understood(entries[place - 1].turn.heard_acts, entries[place - 1].turn.confidence):
            place -= 2
        return place

    def outcome(self) -> Outcome:
        grounds = {USER: self.ground, SYSTEM: self._partner.ground}
        return outcome({side: Agent(self.options[side], grounds[side], Random(0)) for side in (SYSTEM, USER)})

    def typed(self, text: str) -> None:
        self._play(Entry(self._read(text), "typed", remarks=self._kit.remarks(text, self.setup.native)))

    def spoken(self, nbest: list[Hypothesis], found: Found | None) -> None:
        """The meaning comes from listening with context, and the grammar is judged from the plain list alone."""
        turn = as_heard(Turn(USER, nbest=nbest), self.listener.decide(USER, nbest, found))
        self._play(Entry(turn, "spoken", remarks=self._kit.remarks(nbest, self.setup.native)))

    def take_back(self) -> Entry:
        """Go back to just before the learner's last turn."""
        if (place := self.last_own) is None:
            raise InputError("there is no turn to take back")
        entry, record = self.record.entries[place], self.record
        record.entries, record.asked, record.revision = record.entries[:place], entry.helped, record.revision + 1
        self._replay()
        return entry

    def correct(self, text: str) -> None:
        """Put what the learner really said in the place of their last turn."""
        old = self.take_back()
        if old.source == "typed":
            return self.typed(text)
        turn, remarks = replace(self._read(text), nbest=old.turn.nbest), self._kit.remarks(text, self.setup.native)
        return self._play(Entry(turn, "corrected", remarks=remarks, misheard=old.misheard or old.turn))

    def note_help(self, place: int) -> None:
        entries = self.record.entries
        if not 0 <= place < len(entries) or entries[place].source != "partner":
            raise InputError(f"turn {place} is not one of the partner's")
        self.record.entries = [*entries[:place], replace(entries[place], helped=1), *entries[place + 1 :]]

    def _read(self, text: str) -> Turn:
        acts = self.listener.decide(USER, text).acts
        return Turn(USER, text, acts, heard=text, heard_acts=acts)

    def _play(self, entry: Entry) -> None:
        record, setup, acts = self.record, self.setup, entry.turn.heard_acts or []
        remarks: Sequence[Remark] = ()
        if entry.turn.confidence is None or entry.turn.confidence >= CONFIRM_BELOW:
            remarks = contradictions(acts, self.ground, self.options[USER], setup.native)
        meaning = translated(entry.turn.heard or "", acts, self.ground.focus, setup)
        entry = replace(entry, translation=meaning, remarks=[*entry.remarks, *remarks], helped=record.asked)
        record.entries, record.asked, record.revision = [*record.entries, entry], 0, record.revision + 1
        self._person.give(entry.turn)
        self._run()

    def _replay(self) -> None:
        entries, self._env = self.record.entries, Environment()
        self.listener = self._kit.listeners.start(self.setup.today)[0]
        script = [entry.turn for entry in entries if entry.source == "partner"]
        self._partner = Partner(self.setup, self.options[SYSTEM], self.listener, script)
        self._person = Person(self._partner)
        seats = Seat(self._partner, DirectChannel()), Seat(self._person, self._person)
        self._loop = self._env.process(converse(self._env, *seats))
        self._run()
        for entry in entries:
            if entry.source != "partner" and self._loop.is_alive:
                self._person.give(entry.turn)
                self._run()

    def _run(self) -> None:
        """Until the loop waits for the learner, or ends."""
        self._env.run()
        self._hint = None
        while self._partner.fresh:
            turn, focus = self._partner.fresh.pop()
            meaning = translated(turn.text or "", turn.acts or (), focus, self.setup)
            self.record.entries = [*self.record.entries, Entry(turn, "partner", meaning)]
