"""What the combiners share: each picks one row from a turn's table of scores (Qu et al., section 4.3)."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from dialogue_manager.acts import Act
from dialogue_manager.context.decoder import Candidate, Decision, Decoder, Source
from dialogue_manager.context.model import Part, Unsupported
from dialogue_manager.context.plan.processor import Choice, Processor, table
from dialogue_manager.context.readers import GrammarReader, Reader
from dialogue_manager.log import Hypothesis
from dialogue_manager.reading import Reading, Segment


class Combiner(Part):
    def pick(self, tables: np.ndarray) -> np.ndarray:
        """From (turns, choices, COLUMNS), the index of each turn's choice. A tie goes to the earliest."""
        raise NotImplementedError

    def choose(self, readings: Sequence[Reading], choices: Sequence[Choice]) -> Choice:
        return choices[self.pick(table(readings, choices)[None])[0] if len(choices) > 1 else 0]


class PlanDecoder(Decoder):
    """Takes the recogniser's first hypothesis, as the paper does, and chooses its reading and acts."""

    combiner: ClassVar[type[Combiner]]

    def follow(self, reader: Reader) -> None:
        if not isinstance(reader, GrammarReader):
            raise Unsupported("the plan-based discourse processor needs scheduling acts")
        self._processor = Processor(reader)

    def shortlist(self, speaker: str, nbest: Sequence[Hypothesis]) -> list[tuple[Hypothesis, Source]]:
        return super().shortlist(speaker, nbest[:1])

    def decide(self, speaker: str, candidates: Sequence[Candidate]) -> Decision:
        readings = candidates[0].readings
        choice = self.model[self.combiner].choose(readings, self._processor.choices(speaker, readings))
        return Decision(0, tuple(act.act if act else None for act in choice.acts), reading=choice.reading)

    def advance(self, speaker: str, segments: Sequence[Segment], acts: Sequence[Act | None], *, known: bool) -> None:
        self._processor.advance(speaker, acts)
