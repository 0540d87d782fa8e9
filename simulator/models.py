"""Finding the model and the pack for a log, and making listeners from them."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from dialogue_manager.context.classifier import WordClassifier
from dialogue_manager.context.listener import Listener
from dialogue_manager.context.model import Model, Unsupported
from dialogue_manager.context.readers import readers_for
from dialogue_manager.context.slots import SlotReader
from dialogue_manager.language.pack import Pack, languages, load_pack
from personas.files import InputError
from simulator.corpus.logs import Line, Log
from simulator.methods import BEST_FIRST, METHODS, ONE_BEST, load_method

if TYPE_CHECKING:
    from recognition.replay import Evidence
    from recognition.whisper_recogniser import WhisperRecogniser

BUILT_IN = "builtin"
BUILT_IN_FOLDER = Path(__file__).parent / "builtin"

ModelSource = str | Path | Model | None


def load_model(source: ModelSource, pack: Pack | None) -> Model:
    """The model in a file or, for None or `builtin`, the built-in one for the pack's language."""
    if isinstance(source, Model):
        return source
    if source is not None and source != BUILT_IN:
        return Model.load(source)
    if pack is None or not (BUILT_IN_FOLDER / f"{pack.language}.model").is_file():
        codes = ", ".join(sorted(path.stem for path in BUILT_IN_FOLDER.glob("*.model")))
        raise InputError(
            f"there is no built-in model for this language, only for the codes {codes}; "
            "make one with `duologue train` and pass it as --model"
        )
    return _built_in(pack.language)


@cache
def _built_in(language: str) -> Model:
    return Model.load(BUILT_IN_FOLDER / f"{language}.model")


def built_in_classifier(pack: Pack) -> WordClassifier | None:
    """The classifier that backs up the grammar, if the pack's language has a built-in model."""
    if not (BUILT_IN_FOLDER / f"{pack.language}.model").is_file():
        return None
    return _built_in(pack.language)[WordClassifier]


class OneLanguage:
    """The language that a log's lines name, as a bare code. A model and a recogniser have one, so two are refused."""

    def __init__(self) -> None:
        self.named: str | None = None

    @property
    def code(self) -> str:
        return self.named or "en"

    def add(self, line: Line) -> None:
        code = (line.dialogue.language or "").strip().replace("_", "-").split("-")[0].lower()
        self.named = self.named or code
        if code and code != self.named:
            raise InputError(
                f"{line.place}: is in {code!r}, and earlier dialogues in {self.named!r}; split the log by language"
            )


def language_of(log: Log) -> str:
    """The first language that the log names; English if it names none."""
    language = OneLanguage()
    for line in takewhile(lambda _: not language.named, log.lines()):
        language.add(line)
    return language.code


def only_language(log: Log) -> str:
    """The same, from a pass over the whole log, which must name no other."""
    language = OneLanguage()
    for line in log.lines():
        language.add(line)
    return language.code


def pack_of(log: Log, language: str | Path | None = None, named: str | None = None) -> Pack | None:
    """The pack asked for, else the one the corpus was made with, else the bundled one for its language, if any.

    `named` is the log's language, if that is known already.
    """
    if source := language or log.setting("language"):
        return load_pack(source)
    return load_pack(code) if (code := named or language_of(log)) in languages() else None


def preferred_evidence(log: Log, evidence: Evidence | None) -> Evidence:
    """Our own corpora are listened to again; other logs' lists come from their users' own recognisers."""
    if evidence not in (None, "audio", "nbest"):
        raise InputError(f"evidence must be audio or nbest, not {evidence!r}")
    return evidence or ("audio" if log.description else "nbest")


def recogniser_of(log: Log, whisper: str | None, language: str) -> Callable[[], WhisperRecogniser]:
    """Loads, on first use, the Whisper asked for or else the one the corpus was made with."""

    @cache
    def load() -> WhisperRecogniser:
        from recognition.whisper_recogniser import WhisperRecogniser

        return WhisperRecogniser(whisper or log.setting("whisper"), language)

    return load


def why_not(model: Model, method: str) -> str | None:
    """Why the model cannot serve a method, or None if it can."""
    try:
        for part in load_method(method).parts:
            model[part]
    except Unsupported as error:
        return str(error)
    return None


def left_out(model: Model, methods: Iterable[str] = METHODS) -> dict[str, str]:
    """Those of the methods that the model cannot serve, each with the reason."""
    return {name: reason for name in methods if (reason := why_not(model, name))}


def by_reason(reasons: dict[str, str]) -> dict[str, list[str]]:
    return {reason: [name for name in reasons if reasons[name] == reason] for reason in reasons.values()}


def best_method(model: Model, *, spoken: bool = True) -> str:
    """With no words to choose and no grammar, `context` gives the acts of `belief`, which needs far less."""
    names = BEST_FIRST if spoken or model.scheduling else ("belief", *BEST_FIRST)
    return next((name for name in names if model.supports(load_method(name).parts)), ONE_BEST)


class Listeners:
    """Makes, for each new dialogue, one listener for each method. A method of None is the best that the model has."""

    def __init__(self, model: Model | None, pack: Pack | None, methods: Sequence[str | None]) -> None:
        self.model = model or Model()
        self.methods = [name or best_method(self.model) for name in methods]
        self._decoders = [load_method(name) for name in self.methods]
        for name in self.methods:
            if reason := why_not(self.model, name):
                raise Unsupported(f"the method {name} cannot be used: {reason}")
        if not (pack if model is None else model.scheduling):
            pack = None
        elif pack is None or self.model.language not in (None, pack.language):
            raise InputError(f"the model is for the language {self.model.language!r}, and the log is in another")
        words = self.model[WordClassifier] if self.model.supports([WordClassifier]) else None
        self.readers = readers_for(pack, words, self.model[SlotReader] if self.model.supports([SlotReader]) else None)

    def start(self, today: datetime.date) -> list[Listener]:
        return [Listener(decoder(self.model), self.readers(today)) for decoder in self._decoders]
