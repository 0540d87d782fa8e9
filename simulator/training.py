"""Training every context model that some logs can support."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from dialogue_manager.acts import CLUSTER_OF
from dialogue_manager.context.corpus import Corpus, Script, Utterance
from dialogue_manager.context.model import Model, Part
from dialogue_manager.context.readers import ClassifierReader, GrammarReader, Reader
from dialogue_manager.context.slots import SlotReader
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.parser import Parser
from dialogue_manager.log import Dialogue, Turn
from personas.files import InputError, check_output
from recognition.replay import Evidence
from simulator.collector import rare_collections
from simulator.corpus.logs import Log
from simulator.evaluation.overlap import Fingerprints
from simulator.methods import METHODS, load_method
from simulator.models import OneLanguage, pack_of, preferred_evidence

Source = str | Path


@rare_collections()
def train(
    logs: Source | Iterable[Source],
    output: Source | None = None,
    *,
    methods: Sequence[str] = (),
    language: Source | None = None,
    evidence: Evidence | None = None,
    whisper: str | None = None,
    progress: Callable[[str], object] | None = None,
) -> Model:
    """Learn what every registered method needs, or only what `methods` need, and save it to `output` if given.

    `progress` is told the name of each part as its training begins.
    """
    opened = [Log(log) for log in ([logs] if isinstance(logs, str | Path) else logs)]
    if not opened:
        raise InputError("give at least one log to train on")
    if output:
        check_output(Path(output), [file for log in opened for file in log.files])
    for name in methods:
        load_method(name)  # a wrong name is refused before the logs are read
    model = Model(read_corpus(opened, language, evidence, whisper))
    complete(model, methods, progress)
    if output:
        model.save(output)
    return model


def read_corpus(
    logs: Sequence[Log], language: Source | None = None, evidence: Evidence | None = None, whisper: str | None = None
) -> Corpus:
    dialogues, spoken = [], OneLanguage()
    for log in logs:
        for line in log.lines():
            spoken.add(line)
            dialogues.append(with_audio(line.dialogue, log, evidence))
    if not any(turn.text is not None for dialogue in dialogues for turn in dialogue.turns):
        raise InputError(f"{logs[0].path}: has no turn with text to learn from")
    whisper = whisper or next((name for log in logs if (name := log.setting("whisper"))), None)
    return corpus_of(dialogues, pack_of(logs[0], language, spoken.code), whisper)


def complete(model: Model, methods: Sequence[str], progress: Callable[[str], object] | None) -> None:
    """Train the parts that these methods need, which must be possible, or else all that are possible."""
    from recognition.fast_channel.fitting import FastChannelFit  # it needs SciPy, which scoring does not

    needed = [part for name in methods or METHODS for part in load_method(name).parts]
    parts: list[type[Part]] = [Fingerprints, SlotReader, *needed, FastChannelFit]
    for part in dict.fromkeys(parts):
        if progress:
            progress(part.name)
        if not model.supports([part]) and methods and part in needed:
            model[part]  # raises the reason


def with_audio(dialogue: Dialogue, log: Log, evidence: Evidence | None) -> Dialogue:
    """The dialogue with absolute paths for the clips that are to be listened to, and no paths for the others."""
    listens = preferred_evidence(log, evidence) == "audio"

    def located(turn: Turn) -> Turn:
        if turn.audio is None:
            return turn
        return replace(turn, audio=str((log.folder / turn.audio).absolute()) if listens or turn.nbest is None else None)

    return replace(dialogue, turns=[located(turn) for turn in dialogue.turns])


def is_scheduling(dialogues: Iterable[Dialogue]) -> bool:
    """Whether the dialogues have acts, and all of them are Duologue's own."""
    names = {act.act for dialogue in dialogues for turn in dialogue.turns for act in turn.acts or ()}
    return bool(names) and names <= CLUSTER_OF.keys()


def corpus_of(dialogues: list[Dialogue], pack: Pack | None, whisper: str | None = None) -> Corpus:
    """The dialogues as context models learn from them. The pack's grammar splits the turns of scheduling logs."""
    pack = pack if is_scheduling(dialogues) else None
    parser = Parser(pack) if pack else None

    def reader(dialogue: Dialogue) -> Reader:
        return GrammarReader(parser, dialogue.today or datetime.date.today()) if parser else ClassifierReader(None)

    scripts = [script_of(dialogue, reader(dialogue)) for dialogue in dialogues]
    return Corpus(dialogues, scripts, pack is not None, pack, whisper)


def script_of(dialogue: Dialogue, reader: Reader, *, errorful: bool = False) -> Script:
    """The dialogue's true acts with their words or, if `errorful`, what the reader makes of each 1-best."""
    script: Script = []
    for index, turn in enumerate(dialogue.turns):
        text, acts = turn.text, turn.acts
        if errorful and turn.nbest:
            text = turn.nbest[0].text
            acts = reader.read(text)[0].acts
        if text is not None and acts is not None:
            segments, aligned = reader.align(text, acts)
            script += [Utterance(turn.speaker, index, *pair) for pair in zip(segments, aligned, strict=True)]
            reader.record(turn.speaker, acts)
    return script
