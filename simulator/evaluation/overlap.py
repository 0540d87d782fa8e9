"""Whether a model has met a log's dialogues or voices in training."""

import hashlib
from collections.abc import Iterable
from typing import ClassVar, Self

import msgspec
import numpy as np

from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model, Part
from dialogue_manager.log import Dialogue, variant


class Fingerprints(Part):
    """A hash of each training dialogue's words, and the voices that spoke them."""

    name: ClassVar[str] = "fingerprints"

    dialogues: np.ndarray
    voices: list[str]

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        hashes = np.array([fingerprint(dialogue) for dialogue in corpus.dialogues], np.uint64)
        return cls(np.unique(hashes), sorted(voices_of(corpus.dialogues)))


class Overlap(msgspec.Struct, frozen=True):
    """How many of the evaluated dialogues, and which of their voices, were trained on."""

    dialogues: int = 0
    voices: list[str] = []

    def after(self, trained: Fingerprints, dialogues: Iterable[Dialogue]) -> Overlap:
        """With these dialogues counted too."""
        some = [dialogue for dialogue in dialogues if dialogue.turns]
        met = np.isin(np.array([fingerprint(dialogue) for dialogue in some], np.uint64), trained.dialogues)
        return Overlap(self.dialogues + int(met.sum()), sorted({*self.voices, *voices_of(some) & {*trained.voices}}))


def fingerprint(dialogue: Dialogue) -> int:
    """It ignores ids, case and spacing, so a renamed or decoded copy is still known."""
    texts = [turn.text or (turn.nbest[0].text if turn.nbest else "") for turn in dialogue.turns]
    words = msgspec.json.encode([text.casefold().split() for text in texts])
    return int.from_bytes(hashlib.blake2b(words, digest_size=8).digest())


def voices_of(dialogues: Iterable[Dialogue]) -> set[str]:
    return {variant(turn.voice) for dialogue in dialogues for turn in dialogue.turns if turn.voice}
