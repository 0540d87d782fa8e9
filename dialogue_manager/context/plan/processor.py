"""The discourse processor: it follows a dialogue, and gives each way to take a turn the six scores of Qu et al."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dialogue_manager.acts import ACTS, Act
from dialogue_manager.agent.moves import PARDON
from dialogue_manager.context.plan.constraints import Inference, graded
from dialogue_manager.context.plan.tree import PlanTree
from dialogue_manager.context.readers import GrammarReader
from dialogue_manager.language.segments import SECOND_CHOICE
from dialogue_manager.reading import Reading, Segment

SCORES = ("statistical", "preference", "parser", "flag", "focusing", "graded")
AMBIGUITIES = ("speech act", "segmentation", "when or where", "day or hour", "speaker", "tense", "state or query")
COLUMNS = (*SCORES, "ambiguity", *ACTS)  # of a turn's `table`
GARBAGE = Act("garbage")
MAX_CHOICES = 12
BEAM = 5  # rows of acts kept for each reading, beside the parser's favourite
_RELATIVE = np.array([name not in ("preference", "ambiguity") for name in COLUMNS])


class Discourse(NamedTuple):
    """The three context-based scores, each summed over a turn's acts. Lower is better."""

    flag: int = 0
    focusing: float = 0.0
    graded: float = 0.0


class Choice(NamedTuple):
    """A reading with an act for each segment, and the tree that they would leave."""

    reading: int
    acts: tuple[Act | None, ...]
    rank: int  # how far down their segments' lists the acts are, in all
    discourse: Discourse
    tree: PlanTree

    @property
    def meaning(self) -> list[Act]:
        return [act for act in self.acts if act]

    def cost(self) -> float:
        """A rough total, used only to prune."""
        return sum(self.discourse) + 0.3 * self.rank


class Processor:
    """Follows the dialogue that `reader` follows, whose ground is its calendar. Call `advance` after every turn."""

    def __init__(self, reader: GrammarReader) -> None:
        self._reader = reader
        self.tree = self._earlier = PlanTree()

    def advance(self, speaker: str, acts: Iterable[Act | None]) -> None:
        performed = list(filter(None, acts))
        if performed == [PARDON]:  # the last turn will be said again, so it is taken out of the tree
            self.tree = self._earlier
            return
        self._earlier = self.tree
        for act in performed:
            self.tree = self.tree.grown(speaker, act, self.tree.attach(speaker, act))

    def scores(self, speaker: str, reading: Reading) -> Discourse:
        """The discourse scores of a reading with the parser's likeliest acts. It does not move on."""
        choice = Choice(0, (), 0, Discourse(), self.tree)
        for segment in reading.segments:
            choice = self._extended(choice, speaker, segment, segment.acts[0] if segment.acts else None, 0)
        return choice.discourse

    def choices(self, speaker: str, readings: Sequence[Reading]) -> list[Choice]:
        """The likelier ways to take a turn. The parser's favourite is always there, and first.

        Garbage never attaches, so any act would look better; a choice that would explain it away is left out.
        """
        found: list[Choice] = []
        for number, reading in enumerate(readings):
            beam = [Choice(number, (), 0, Discourse(), self.tree)]
            for segment in reading.segments:
                options = list(enumerate(nameable(segment)))
                first, *others = [self._extended(c, speaker, segment, act, n) for c in beam for n, act in options]
                beam = [first, *sorted(others, key=Choice.cost)[:BEAM]]
            found += beam
        others = sorted(found[1:], key=lambda choice: choice.cost() + 0.3 * readings[choice.reading].combined)
        kept: list[Choice] = []
        seen, garbage = [], found[0].acts.count(GARBAGE)
        for choice in (found[0], *others):
            sense = choice.acts, [segment.pronoun for segment in readings[choice.reading].segments]
            if len(kept) < MAX_CHOICES and choice.acts.count(GARBAGE) >= garbage and sense not in seen:
                kept.append(choice)
                seen.append(sense)
        return kept

    def _extended(self, choice: Choice, speaker: str, segment: Segment, act: Act | None, rank: int) -> Choice:
        tree, discourse = choice.tree, choice.discourse
        if act:
            place, reader = tree.attach(speaker, act), self._reader
            penalty = graded(Inference(speaker, segment, act, place, tree, reader.ground, *reader.sides(speaker)))
            flag, focusing, penalties = discourse
            discourse = Discourse(flag + place.flag, focusing + place.score, penalties + penalty)
            tree = tree.grown(speaker, act, place)
        return Choice(choice.reading, (*choice.acts, act), choice.rank + rank, discourse, tree)


def nameable(segment: Segment) -> list[Act | None]:
    """The acts that a decision can name: the likeliest of each name, or None alone if there is none."""
    acts: dict[str, Act | None] = {}
    for act in segment.acts:
        acts.setdefault(act.act, act)
    return list(acts.values()) or [None]


def table(readings: Sequence[Reading], choices: Sequence[Choice]) -> np.ndarray:
    """A row for each choice: the six scores, which of `AMBIGUITIES` parts it from the first, and a count of each act.

    An act is taken as a third as likely as the one before it. Scores and counts are taken from the turn's lowest,
    except the preference, whose mean over the segments tells a known wording from a guess.
    """
    rows = []
    for choice in choices:
        reading, acts = readings[choice.reading], SECOND_CHOICE * choice.rank
        preference = reading.preference / max(1, len(reading.segments))
        kind = AMBIGUITIES.index(_ambiguity(readings[0], reading))
        counts = map([act.act for act in choice.meaning].count, ACTS)
        rows.append([reading.statistical + acts, preference, reading.combined + acts, *choice.discourse, kind, *counts])
    found = np.array(rows, np.float32)
    found -= found.min(axis=0) * _RELATIVE
    return found.round(3)


def _ambiguity(first: Reading, other: Reading) -> str:
    """The type of ambiguity between two readings, after the paper's Table 1."""
    if len(first.segments) != len(other.segments):
        return "segmentation"
    for one, two in zip(first.segments, other.segments, strict=True):
        if one is not two and one.acts and two.acts:
            changed = one.acts[0].slots.keys() ^ two.acts[0].slots.keys()
            differs = {
                "when or where": "place" in changed,
                "day or hour": bool(changed & {"date", "end_date", "time", "end_time"}),
                "speaker": one.pronoun != two.pronoun,
                "tense": one.tense != two.tense,
                "state or query": one.sentence_type != two.sentence_type,
            }
            if kind := next(filter(differs.get, differs), None):
                return kind
    return "speech act"
