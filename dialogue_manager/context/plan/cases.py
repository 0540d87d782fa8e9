"""The ambiguous turns that the combiners learn from."""

import datetime
import re
from collections.abc import Sequence
from random import Random
from typing import ClassVar, Self

import msgspec
import numpy as np

from dialogue_manager.acts import Act
from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model, Part, Unsupported
from dialogue_manager.context.plan.processor import MAX_CHOICES, Processor, table
from dialogue_manager.context.readers import GrammarReader, Parsing
from dialogue_manager.language.parser import Parser
from dialogue_manager.log import Turn
from dialogue_manager.reading import Reading

MAX_TURNS = 5_000
UNPUNCTUATED, UNWORDED = 0.5, 0.5  # the shares of turns read without their marks, and without the pack's wordings
LOST = 0.1  # the share kept from the plan tree, so that a combiner learns that context can mislead
_MARKS = re.compile(r"[¿¡…]|[.,;:!?]+(?!\w)")


def unpunctuated(text: str) -> str:
    """The words as speech gives them. Marks inside a word or a number stay."""
    return _MARKS.sub("", text)


def read_alone(parser: Parsing, text: str, reader: GrammarReader) -> list[Reading]:
    """The readings that the paper's parser would give: it is not told which turn the words answer."""
    return parser.parse(text, msgspec.structs.replace(reader.ground.focus, previous=()))


def chance(readings: Sequence[Reading], truth: Sequence[Act]) -> float:
    """The probability that a random reading, with a random act for each segment, has the true acts and slots."""
    total = 0.0
    for reading in readings:
        lists = [segment.acts for segment in reading.segments if segment.acts]
        if len(lists) == len(truth):
            total += float(np.prod([(act in acts) / len(acts) for act, acts in zip(truth, lists, strict=True)]))
    return total / len(readings)


class CueParser(Parser):
    """Reads a turn as if none of the pack's wordings fitted it, which is how it reads most people's."""

    def _cheapest(self, sentence, whens, cues, clauses, answered):  # type: ignore[no-untyped-def]
        return clauses


class Cases(Part):
    """Turns with several choices, one of them right, and their scores. A short list repeats its first."""

    name: ClassVar[str] = "plan-cases"

    tables: np.ndarray  # (cases, MAX_CHOICES, COLUMNS), as `table` gives them
    right: np.ndarray  # (cases, MAX_CHOICES)
    dialogues: np.ndarray  # (cases,), which dialogue each is from
    several: np.ndarray  # (cases,), whether it has several readings, and not just several acts
    chances: np.ndarray  # (cases,), of a random choice

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        if corpus.pack is None:
            raise Unsupported("the plan-based discourse processor needs scheduling acts")
        rng, parsers = Random(0), (Parser(corpus.pack), CueParser(corpus.pack))
        cases, turns_left = [], MAX_TURNS
        for number, dialogue in enumerate(rng.sample(corpus.dialogues, min(len(corpus.dialogues), MAX_TURNS))):
            reader = GrammarReader(parsers[0], dialogue.today or datetime.date.today())
            processor = Processor(reader)
            for turn in dialogue.turns[:turns_left]:
                turns_left -= 1
                if turn.acts is None:
                    continue
                readings = read_alone(parsers[rng.random() < UNWORDED], _words(turn, rng), reader)
                choices = processor.choices(turn.speaker, readings)
                if len(choices) > 1 and any(right := [choice.meaning == turn.acts for choice in choices]):
                    rows = [*range(len(choices)), *[0] * (MAX_CHOICES - len(choices))]
                    found = table(readings, choices)[rows], np.array(right)[rows]
                    cases.append((*found, number, len(readings) > 1, chance(readings, turn.acts)))
                if rng.random() >= LOST:
                    processor.advance(turn.speaker, turn.acts)
                reader.record(turn.speaker, turn.acts)
        if not cases:
            raise Unsupported("no turn is ambiguous, so there is nothing to combine")
        return cls(*map(np.array, zip(*cases, strict=True)))

    def hits(self, picks: np.ndarray) -> np.ndarray:
        """Which of these picks, one for each case, are right."""
        return self.right[np.arange(len(picks)), picks]  # type: ignore[no-any-return]


def _words(turn: Turn, rng: Random) -> str:
    text = turn.nbest[0].text if turn.nbest else turn.text or ""
    return unpunctuated(text) if rng.random() < UNPUNCTUATED else text
