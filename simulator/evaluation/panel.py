"""Playing dialogues to all the methods at once, so that no clip is recognised, and no sentence parsed, twice."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import msgspec

from dialogue_manager.context.classifier import WordClassifier
from dialogue_manager.context.listener import Heard, Listener
from dialogue_manager.context.model import Model
from dialogue_manager.context.readers import GrammarReader, Parsing, Reader
from dialogue_manager.context.slots import SlotReader
from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import Pack
from dialogue_manager.log import Dialogue, Hypothesis, Turn
from dialogue_manager.reading import Reading
from recognition.replay import Evidence, Hearing, overhear, replay
from simulator.decoding import settled
from simulator.evaluation.judging import Judge, Normalise, Verdict
from simulator.models import Listeners

if TYPE_CHECKING:
    from recognition.whisper_recogniser import WhisperRecogniser

TURNS_AT_ONCE = 1_000


class Setting(msgspec.Struct, frozen=True):
    """How one log is listened to and scored, whichever model listens."""

    folder: Path
    prefer: Evidence
    pack: Pack | None
    normalise: Normalise
    recogniser: Callable[[], WhisperRecogniser]


class Judged(msgspec.Struct, frozen=True):
    """A turn that the listeners had to make out. `heard` and `verdicts` are in the order of the methods."""

    index: int
    turn: Turn
    labels: Sequence[str]  # its true acts, one for each utterance
    nbest: Sequence[Hypothesis] | None
    oracle_errors: int  # the fewest word errors of any entry in the list
    heard: Sequence[Heard]
    verdicts: Sequence[Verdict]
    told: Sequence[Verdict]  # the same with true history, if that was asked for


class Batch(msgspec.Struct, frozen=True):
    """Some dialogues, and the judged turns of each. It is dropped once the sections have seen it."""

    panel: Panel
    dialogues: Sequence[Dialogue]
    judged: Sequence[Sequence[Judged]]


class Section(Protocol):
    """A part of the evaluation. It is shown each batch once, and keeps only what its result needs."""

    def add(self, batch: Batch) -> None: ...


class RememberingParser:
    """Listeners mostly agree on the focus, so they can share readings."""

    def __init__(self, parser: Parsing) -> None:
        self._parser, self.pack = parser, parser.pack
        self.readings: dict[tuple[str, bytes], list[Reading]] = {}

    def parse(self, text: str, focus: Focus) -> list[Reading]:
        key = text, msgspec.json.encode(focus, order="sorted")
        if key not in self.readings:
            self.readings[key] = self._parser.parse(text, focus)
        return list(self.readings[key])


class Panel(Listeners):
    """One model's listeners. Unless `labelled`, the log's acts are not the model's, and are not scored."""

    def __init__(self, model: Model, methods: Sequence[str], setting: Setting, *, labelled: bool = True) -> None:
        super().__init__(model, setting.pack, methods)
        self.setting, self.labelled = setting, labelled
        self._reads = model.scheduling or model.supports([WordClassifier])
        self._fills = model.scheduling or (self._reads and model.supports([SlotReader]))
        reader = self.readers(datetime.date.today())
        shared = self._shared = RememberingParser(reader.parser) if isinstance(reader, GrammarReader) else None
        if shared:
            self.readers = lambda today: GrammarReader(shared, today)

    def reader(self, dialogue: Dialogue) -> Reader:
        """A reader like the listeners' own, at the start of this dialogue."""
        return self.readers(dialogue.today or datetime.date.today())

    def batches(self, dialogues: Iterable[Dialogue], *, true_history: bool) -> Iterator[Batch]:
        for some in _by_turns(dialogues):
            yield Batch(self, some, self.play(some, true_history=true_history))
            if self._shared:
                self._shared.readings.clear()

    def play(self, dialogues: Sequence[Dialogue], *, true_history: bool) -> list[list[Judged]]:
        """With `true_history`, each method has a second listener, which is told the truth after each of its choices."""
        views = [overhear(dialogue, self.setting.folder, self.setting.prefer) for dialogue in dialogues]
        told = [self.start(view.today) if true_history else [] for view in views]
        listeners = [self.start(view.today) + others for view, others in zip(views, told, strict=True)]
        is_told = {id(listener) for others in told for listener in others}

        def commit(number: int, index: int, listener: Listener, heard: Heard) -> None:
            turn = dialogues[number].turns[index]
            if id(listener) not in is_told:
                listener.accept(turn.speaker, heard)
            elif turn.acts is not None:  # a turn without acts is no part of the true history, as in training
                listener.know(turn.speaker, heard.text if turn.text is None else turn.text, turn.acts)

        hearings = replay(views, listeners, self.setting.recogniser, commit)
        return [list(self._judge(*each)) for each in zip(dialogues, hearings, listeners, strict=True)]

    def _judge(self, dialogue: Dialogue, hearings: list[Hearing | None], ears: list[Listener]) -> Iterator[Judged]:
        choices = [settled([each.heard[n] if each else None for each in hearings], ear) for n, ear in enumerate(ears)]
        reader, size = self.reader(dialogue), len(self.methods)
        for index, (turn, hearing) in enumerate(zip(dialogue.turns, hearings, strict=True)):
            turn = turn if self.labelled else msgspec.structs.replace(turn, acts=None)
            if hearing:
                judge = Judge(turn, hearing.nbest, reader, self.setting.normalise, reads=self._reads, fills=self._fills)
                heard = [choice for each in choices if (choice := each[index])]
                verdicts = [judge(choice.text, choice.acts) for choice in heard]
                own, told = verdicts[:size], verdicts[size:]
                yield Judged(index, turn, judge.labels, hearing.nbest, judge.oracle_errors, heard[:size], own, told)
            if self._shared:
                reader.record(turn.speaker, reader.read(turn.text or "")[0].acts if turn.acts is None else turn.acts)


def _by_turns(dialogues: Iterable[Dialogue]) -> Iterator[list[Dialogue]]:
    some: list[Dialogue] = []
    size = 0
    for dialogue in dialogues:
        some.append(dialogue)
        if (size := size + 1 + len(dialogue.turns)) >= TURNS_AT_ONCE:
            yield some
            some, size = [], 0
    if some:
        yield some
