"""What games in one language share, and its loading in the background."""

import datetime
import gc
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Literal

from dialogue_manager.language.feedback import Checker, spoken_corrections
from dialogue_manager.language.pack import load_pack
from dialogue_manager.log import USER, Hypothesis
from personas.files import InputError
from simulator.tutor.records import Native, Remark
from simulator.tutor.texts import texts

if TYPE_CHECKING:
    from recognition.whisper_recogniser import WhisperRecogniser
    from simulator.tutor.sound import Mouth

Hearing = Literal["loading", "ready", "failed"]


class Kit:
    """A pack, a grammar checker, and listeners. `model` serves if it is for this language; else the built-in one."""

    def __init__(self, language: str, model: str | None) -> None:
        from simulator.models import Listeners, load_model

        self.pack = load_pack(language)
        loaded = load_model(model, self.pack)
        if loaded.language not in (None, language):
            loaded = load_model(None, self.pack)
        if not loaded.scheduling:
            raise InputError(f"{model}: was not trained on scheduling dialogues, so the tutor cannot use it")
        self.listeners = Listeners(loaded, self.pack, [None])
        self._checker = Checker(self.pack)

    def remarks(self, evidence: str | Sequence[Hypothesis], native: Native) -> list[Remark]:
        """The grammar of typed words, or of what a plain N-best list supports."""
        checker = self._checker
        found = checker.check(evidence) if isinstance(evidence, str) else spoken_corrections(checker, evidence)
        return [Remark(one.kind, one.reason(native), one.corrected, one.pieces) for one in found]


class Kits:
    """Loads each language once. Words never wait for Whisper, which has a thread of its own."""

    def __init__(self, model: str | None, whisper: str | None, mouth: Mouth) -> None:
        self._model, self._whisper, self._mouth = model, whisper, mouth
        self._quick, self._slow = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._lock = threading.RLock()
        self._kits: dict[str, Future[Kit]] = {}
        self._ears: dict[str, Future[WhisperRecogniser]] = {}

    def close(self) -> None:
        for pool in self._quick, self._slow:
            pool.shutdown(wait=False, cancel_futures=True)

    def kit(self, language: str) -> Future[Kit]:
        with self._lock:
            if language not in self._kits:
                self._kits[language] = self._quick.submit(Kit, language, self._model)
        return self._kits[language]

    def ear(self, language: str) -> Future[WhisperRecogniser]:
        with self._lock:
            if language not in self._ears:
                self._ears[language] = self._slow.submit(self._warm_ear, self.kit(language))
        return self._ears[language]

    def hearing(self, language: str) -> tuple[Hearing, str | None]:
        """Whether speech can be recognised yet, or why not. Asking starts the loading."""
        ear = self.ear(language)
        if not ear.done():
            return "loading", None
        return ("failed", str(error)) if (error := ear.exception()) else ("ready", None)

    def _warm_ear(self, loading: Future[Kit]) -> WhisperRecogniser:
        """It hears one sentence now, so that the learner's first is as quick as the rest."""
        kit = loading.result()
        language = kit.pack.language
        clip = self._mouth.samples(texts(language)("check_sentence"), language, 1.0)  # the partner speaks first

        from recognition.listening import Request, listen
        from recognition.whisper_recogniser import WhisperRecogniser

        recogniser = WhisperRecogniser(self._whisper, language)
        listener = kit.listeners.start(datetime.date.today())[0]
        ((nbest, (found,)),) = listen(recogniser, [Request(clip, USER, (listener,))])
        listener.decide(USER, nbest, found)
        gc.freeze()  # a full collection through torch and the models would stall a turn
        return recogniser
