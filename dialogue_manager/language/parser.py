"""Words into ranked readings, after the robust parser of Qu et al., sections 2 and 3.

A turn is covered by the cheapest row of stretches. A stretch is either one of the pack's wordings, or a clause of the
cue grammar, which skips whatever it does not know.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import islice

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.cues import Cue, Reader, Sentence, cues_of
from dialogue_manager.language.matching import Match, Matcher
from dialogue_manager.language.merging import Gap, merged
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.patterns import MARKS, QUESTION, STOP
from dialogue_manager.language.segments import SECOND_CHOICE, Classifier, Interpreter, Stretch, unused
from dialogue_manager.language.times import When
from dialogue_manager.language.wordings import Situation
from dialogue_manager.reading import Reading, Segment
from personas.files import InputError

MAX_CHARACTERS = 20_000
MAX_READINGS = 5
MAX_AMBIGUOUS = 12  # segments; a longer turn gets only its best reading

# Grammar preference penalties.
WORDING, CLAUSE, UNEXPECTED = 1.0, 2.7, 0.6
SHORT_CLAUSE, LONG_CLAUSE = 4, 0.3  # a number of tokens, and the penalty for each one more
REPAIR = 2.5  # a clause that explains a self-repair gains this over two wordings that do not
BOUND = 4.0  # a wording ends on a word that the grammar reads with the next, as "no" in "no tengo clase"
TORN = 2.5  # a wording ends inside a clause, with no mark there, though the turn is punctuated
SKIPPED_WORD = 0.25  # its weight in the combined score

_NO_CHARACTER = re.compile(r"[\ud800-\udfff]")  # what Python makes of a byte in another encoding


class Parser:
    """Reads turns in a pack's language. A `classifier` of classed text supplies the act where no rule does."""

    def __init__(self, pack: Pack, classifier: Classifier | None = None) -> None:
        pack.require_parsing()
        self.pack = pack
        self._times = pack.times
        self._classifier = classifier
        self.grammar = pack.grammar()
        self.reader = Reader(pack, self.grammar)
        self._matcher = Matcher(pack)

    def parse(self, text: str, focus: Focus) -> list[Reading]:
        """The readings of a turn, best first. There is always one; without any word, it has no segments."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"a turn of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}")
        if not text.isascii() and (stray := _NO_CHARACTER.search(text)):
            raise InputError(f"character {stray.start() + 1} of the turn is not UTF-8")
        sentence = self.reader.sentence(text)
        if all(sentence.marks):
            return [Reading(())]
        whens = [when for when in self._times.find(sentence.tokens, focus) if when.readings]
        cues = cues_of(sentence, whens, focus.today.isoformat())
        interpreter = Interpreter(sentence, focus, self.grammar, self._times, self._classifier)
        clauses = self._clauses(sentence, cues)
        stretches = self._cheapest(sentence, whens, cues, clauses, interpreter.answered)
        best = self._reading(interpreter, stretches)
        if len(stretches) > MAX_AMBIGUOUS:
            return [self._merged(best, stretches, sentence, clauses)]
        readings = [self._merged(best, stretches, sentence, clauses)]
        variants = ((n, *variant) for n, stretch in enumerate(stretches) for variant in interpreter.variants(stretch))
        for index, stretch, choice in islice(variants, MAX_READINGS - 1):
            changed = [*stretches[:index], stretch, *stretches[index + 1 :]]
            cost = SECOND_CHOICE * (choice[1] if choice else 1)
            other = self._reading(interpreter, changed, best.segments[:index], choice, cost)
            readings.append(self._merged(other, changed, sentence, clauses))
        if [stretch.end for stretch in stretches] != [clause.end for clause in clauses]:
            other = self._merged(self._reading(interpreter, clauses), clauses, sentence, clauses)
            if other.combined >= best.combined and other.acts != readings[0].acts:
                readings.append(other)
        distinct = readings[:1]
        for reading in sorted(readings[1:], key=lambda reading: reading.combined):
            if all(reading.segments != other.segments for other in distinct):
                distinct.append(reading)
        return distinct[:MAX_READINGS]

    def _clauses(self, sentence: Sentence, cues: list[Cue]) -> list[Stretch]:
        """The sentence as the cue grammar parts it. Words of no class go with the clause that follows them."""
        owners = [index for index, cue in enumerate(cues) for _ in cue.senses[0].classes]
        clauses = self.grammar.clauses("".join([cue.senses[0].classes for cue in cues]))
        stretches: list[Stretch] = []
        first = 0
        for number, clause in enumerate(clauses, 1):
            last = len(cues) if number == len(clauses) else owners[clause.kept[-1]] + 1
            if last > first and not all(sentence.marks[cues[first].start : cues[last - 1].end]):
                kept = [cues[index] for index in dict.fromkeys([owners[position] for position in clause.kept])]
                penalty = CLAUSE + self.grammar.meaning(clause.cues).penalty
                if any(cue.when and cue not in kept for cue in cues[first:last]):
                    penalty -= REPAIR
                start, end = cues[first].start, cues[last - 1].end
                penalty += LONG_CLAUSE * max(0, end - start - SHORT_CLAUSE)
                stretches.append(Stretch(start, end, (), cues[first:last], kept, clause.cues, penalty))
                first = last
        if first < len(cues):
            stretches.append(Stretch(cues[first].start, cues[-1].end, (), cues[first:], (), "", CLAUSE))
        return stretches

    def _cheapest(
        self, sentence: Sentence, whens: list[When], cues: list[Cue], clauses: list[Stretch], answered: Situation
    ) -> list[Stretch]:
        """The row of wordings and clauses that covers the sentence with the least penalty."""
        clause_at = {clause.start: clause for clause in clauses}
        bound = _bound(clauses)
        size = len(sentence.tokens)
        punctuated = STOP in sentence.marks or QUESTION in sentence.marks
        best: dict[int, tuple[float, int, list[Match], float]] = {0: (0.0, 0, [], 0.0)}
        for start in range(size):
            if start not in best:
                continue
            ends: dict[int, list[Match]] = {}
            for match in self._matcher.at(start, sentence, whens):
                ends.setdefault(match.end, []).append(match)
            edges = [
                (end, matches, WORDING + min([m.penalty + UNEXPECTED * m.wording.clashes(answered) for m in matches]))
                for end, matches in ends.items()
            ]
            if clause := clause_at.get(start):
                edges.append((clause.end, [], clause.penalty))
            for end, matches, own_penalty in edges:
                penalty = own_penalty + BOUND * (end in bound)
                if punctuated and end < size and end not in clause_at and not sentence.marks[end - 1]:
                    penalty += TORN
                if end not in best or best[start][0] + penalty < best[end][0]:
                    best[end] = best[start][0] + penalty, start, matches, penalty
        stretches = []
        end = size
        while end:
            _, start, matches, penalty = best[end]
            clause = clause_at.get(start)
            if clause and clause.end == end:
                stretches.append(Stretch(start, end, matches, clause.heard, clause.cues, clause.classes, penalty))
            else:
                own = cues[
                    bisect(cues, start, key=lambda cue: cue.end) : bisect(cues, end - 1, key=lambda cue: cue.start)
                ]
                classes = self.grammar.main_clause("".join([cue.senses[0].classes for cue in own]))
                stretches.append(Stretch(start, end, matches, own, own, classes, penalty))
            end = start
        return stretches[::-1]

    def _reading(
        self,
        interpreter: Interpreter,
        stretches: Sequence[Stretch],
        known: Sequence[Segment] = (),
        choice: tuple[int, int] | None = None,
        statistical: float = 0.0,
    ) -> Reading:
        """`known` are the first segments, where another reading has them already."""
        segments = list(known)
        earlier = [segment.acts[0] for segment in segments if segment.acts]
        weak = [not stretch.matches and self.grammar.meaning(stretch.classes).weak for stretch in stretches]
        all_weak = all(weak)
        focus = interpreter.focus.after(earlier)
        for index in range(len(known), len(stretches)):
            segment = interpreter.segment(stretches[index], earlier, focus, choice)
            if weak[index] and not all_weak and self.grammar.meaning(stretches[index].classes).acts:
                segment = msgspec.structs.replace(segment, acts=())
            segments.append(segment)
            earlier += segment.acts[:1]
            focus = focus.after(segment.acts[:1])
        if all_weak:
            segments = _one_of_each(segments)
        skipped = sum(map(unused, stretches))
        preference = sum([stretch.penalty for stretch in stretches])
        combined = statistical + preference + SKIPPED_WORD * skipped
        return Reading(tuple(segments), statistical, preference, combined, skipped)

    def _merged(
        self, reading: Reading, stretches: Sequence[Stretch], sentence: Sentence, clauses: list[Stretch]
    ) -> Reading:
        if len(stretches) == 1:
            return reading
        starts = {clause.start for clause in clauses}
        gaps, spaces = [], []
        for stretch in stretches[1:]:
            start = stretch.start
            marks = sentence.marks[max(0, start - 2) : start] if sentence.marks[start - 1] else []
            if STOP in marks or QUESTION in marks or self.grammar.contrasts(stretch.classes):
                gaps.append(Gap.SENTENCES)
            else:
                gaps.append(Gap.CLAUSES if start in starts else Gap.WORDS)
            spaces.append(sentence.text[sentence.spans[start - 1][1] : sentence.spans[start][0]])
        return msgspec.structs.replace(reading, segments=merged(reading.segments, gaps, spaces))


def _bound(clauses: list[Stretch]) -> set[int]:
    """The ends of the words inside a clause that a rewrite gave another class."""
    return {
        cue.end
        for clause in clauses
        for cue in clause.heard[:-1]
        if len(classes := cue.senses[0].classes) == 1 and classes not in clause.classes + MARKS
    }


def _one_of_each(segments: list[Segment]) -> list[Segment]:
    """A turn with no clear act: its weak acts if it has any, and otherwise one garbage act."""
    useful = [bool(segment.acts) and segment.acts[0].act != "garbage" for segment in segments]
    if any(useful):
        return [s if keep else msgspec.structs.replace(s, acts=()) for s, keep in zip(segments, useful, strict=True)]
    first = msgspec.structs.replace(segments[0], acts=segments[0].acts or (Act("garbage"),))
    return [first, *(msgspec.structs.replace(segment, acts=()) for segment in segments[1:])]
