"""Examples for the ranker, from turns whose dialogues and wordings its language models have not seen."""

from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from dialogue_manager.context.belief import Belief
from dialogue_manager.context.classifier import WordClassifier
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.decoder import Candidate, Decision
from dialogue_manager.context.listener import Heard, Listener
from dialogue_manager.context.model import Model
from dialogue_manager.context.readers import Reader, readers_for
from dialogue_manager.context.slots import SlotReader
from dialogue_manager.language.normalising import normaliser
from dialogue_manager.log import SYSTEM, Turn
from recognition.replay import overhear, replay
from recognition.rescoring.context_features import ACT_PARTS
from recognition.rescoring.expectation import Expectation
from recognition.rescoring.folds import FOLDS, deal, without
from recognition.rescoring.judging import Judge, Judged
from recognition.rescoring.sifting import Sieve
from recognition.rescoring.weights import Example

if TYPE_CHECKING:
    from recognition.whisper_recogniser import WhisperRecogniser

MOST_TURNS = 20_000
DIALOGUES_AT_ONCE = 100
MISHEARD_HISTORY = 0.3  # share of turns after which the listeners go on from the 1-best, not from the truth
NEAR_MISS = 0.3  # the weight of a turn in which no candidate is right
MEANING_CREDIT = 1.5  # in such a turn, the right meaning is worth this many word errors


class Lesson(NamedTuple):
    """An example, with what is needed to calibrate on it: whether each candidate's meaning is right."""

    example: Example
    judged: Judged
    right: list[bool]
    errors: list[int]


class Collector(Judge):
    """Takes the 1-best, and keeps its description of the latest turn."""

    listens: bool
    judged: Judged

    def expect(self, speaker: str) -> Expectation | None:
        return super().expect(speaker) if self.listens else None

    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        self.judged = self.judge(speaker, candidates)
        return Decision(0, tuple([act.act if act else None for act in self.judged.acts[0]]))


Setup = tuple[bool, bool]  # with context; with audio


def lessons_of(corpus: Corpus, model: Model, folds: Container[int] = range(FOLDS)) -> dict[Setup, list[Lesson]]:
    """For each way of ranking that the corpus can teach, one lesson for each recognised turn with a transcript."""
    numbers, count = [], 0
    for number, dialogue in enumerate(corpus.dialogues):
        if (taught := sum(map(_teaches, dialogue.turns))) and count < MOST_TURNS:
            numbers.append(number)
            count += taught
    audio = any(turn.audio for number in numbers for turn in corpus.dialogues[number].turns)
    setups = [(contextual, listens) for contextual in (False, True) for listens in (False, True)[: 1 + audio]]
    lessons: dict[Setup, list[Lesson]] = {setup: [] for setup in setups}
    language = next((dialogue.language for dialogue in corpus.dialogues if dialogue.language), "en")

    @cache
    def recogniser() -> WhisperRecogniser:
        from recognition.whisper_recogniser import WhisperRecogniser

        return WhisperRecogniser(corpus.whisper, language)

    # Without a grammar, acts are read by networks that remember their training turns, so each fold needs its own.
    shared = [part for part in (*ACT_PARTS, SlotReader, Sieve) if corpus.scheduling or part not in Belief.parts]
    for fold, members in enumerate(deal(corpus, numbers) if len(numbers) >= FOLDS else ()):
        if fold not in folds:
            continue
        rest = without(corpus, set(members), fold)
        blind = Model(rest, [model[part] for part in shared if model.supports([part])])
        slots = model[SlotReader] if model.supports([SlotReader]) else None
        readers = readers_for(rest.pack, blind[WordClassifier] if model.supports(ACT_PARTS) else None, slots)
        for start in range(0, len(members), DIALOGUES_AT_ONCE):
            dialogues = [corpus.dialogues[n] for n in members[start : start + DIALOGUES_AT_ONCE]]
            views = [overhear(dialogue, Path(), "audio") for dialogue in dialogues]
            listeners = [[_listener(blind, readers(view.today), setup) for setup in setups] for view in views]

            def commit(number: int, index: int, listener: Listener, heard: Heard) -> None:
                dialogue, collector = dialogues[number], listener.decoder  # noqa: B023
                assert isinstance(collector, Collector)
                turn = dialogue.turns[index]
                if _teaches(turn) and (turn.audio or not collector.listens):
                    lesson = _lesson(collector.judged, turn, listener.reader, language, fold)  # noqa: B023
                    lessons[collector.contextual, collector.listens].append(lesson)
                if turn.text is None or Random(f"{dialogue.id} {index}").random() < MISHEARD_HISTORY:
                    listener.accept(turn.speaker, heard)
                else:
                    listener.know(turn.speaker, turn.text, turn.acts)

            replay(views, listeners, recogniser, commit)
    return lessons


def _teaches(turn: Turn) -> bool:
    return turn.speaker != SYSTEM and turn.text is not None and (turn.nbest is not None or turn.audio is not None)


def _listener(model: Model, reader: Reader, setup: Setup) -> Listener:
    collector = Collector(model)
    collector.contextual, collector.listens = setup
    return Listener(collector, reader)


def _lesson(judged: Judged, turn: Turn, reader: Reader, language: str, fold: int) -> Lesson:
    truth = normaliser(language)(turn.text or "").split()
    errors = [Levenshtein.distance(words, truth) for words in judged.words]
    right = [not count for count in errors]
    if turn.acts is not None:
        candidates = zip(judged.acts, judged.words, strict=True)
        meant = [reader.unfold([act for act in acts if act], " ".join(words)) for acts, words in candidates]
        right = [reader.same(acts, turn.acts) for acts in meant]
    if 0 in errors:
        target = np.equal(errors, 0).astype(np.float64)
    else:
        target = np.exp(2.0 * (min(errors) - np.array(errors) + MEANING_CREDIT * np.array(right)))
        target *= NEAR_MISS / target.sum()
    return Lesson(Example(judged.rows, target, fold), judged, right, errors)
