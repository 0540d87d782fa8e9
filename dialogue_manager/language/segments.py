"""One stretch of a sentence as a segment: its slot values, and the acts that its wordings and cues allow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import log

import msgspec

from dialogue_manager.acts import ACTS, Act, Slots
from dialogue_manager.focus import Focus
from dialogue_manager.language.cues import Cue, Sentence
from dialogue_manager.language.grammar import Grammar
from dialogue_manager.language.matching import Match
from dialogue_manager.language.patterns import QUESTION, THEN, UNKNOWN
from dialogue_manager.language.ranking import OUT_OF_PLACE, act_of, misfit, wording_misfit
from dialogue_manager.language.times import Times, When
from dialogue_manager.language.wordings import FOLLOWS, PRECEDES, WHEN_SLOTS, Situation, answering, shape_of
from dialogue_manager.reading import Segment

Classifier = Callable[[str], Mapping[str, float]]

CONFIDENT = 0.6  # the least probability at which the classifier's act is taken
SECOND_CHOICE = log(3)  # a word's or a time's next sense is taken to be a third as likely

# The cost of an act: a wording that fits its situation comes first, then a rule's acts in order, then other wordings.
_RULE, _NEXT_IN_RULE = 1.6, 0.6
_ANY_NEXT = sum(PRECEDES.values()) - PRECEDES["none"]


class Stretch(msgspec.Struct, frozen=True, gc=False):
    """The tokens from `start` to `end`: the wordings that they match, their cues, and the classes that rules see.

    `heard` are all the cues of the tokens, and `cues` those that count: a self-repair cancels some.
    """

    start: int
    end: int
    matches: Sequence[Match]
    heard: Sequence[Cue]
    cues: Sequence[Cue]
    classes: str
    penalty: float


class Interpreter:
    """Interprets the stretches of one sentence in one focus."""

    def __init__(
        self, sentence: Sentence, focus: Focus, grammar: Grammar, times: Times, classifier: Classifier | None
    ) -> None:
        self._sentence = sentence
        self.focus = focus
        self._grammar = grammar
        self._times = times
        self._classifier = classifier
        self.answered = answering(focus.previous)

    def segment(
        self, stretch: Stretch, earlier: Sequence[Act], focus: Focus, choice: tuple[int, int] | None = None
    ) -> Segment:
        """The segment after the `earlier` acts of the turn, which have left this focus.

        `choice` is the end of a time expression and the number of the reading to give it.
        """
        meaning = self._grammar.meaning(stretch.classes)
        classed = self._classed(stretch)
        situation = self.answered | FOLLOWS[earlier[-1].act if earlier else "none"]
        ranked: list[tuple[float, int, Act]] = []
        dated: dict[tuple[int, ...], Slots] = {}

        def dates(whens: Sequence[When], fixed: Slots) -> Slots:
            past = fixed.get("topic") == "past"
            if (key := (past, *[when.end for when in whens])) not in dated:
                dated[key] = self._dates(whens, focus, past, choice) if whens else {}
            return dated[key]

        for match in stretch.matches:
            wording = match.wording
            act = Act(wording.act, wording.fixed | match.slots | dates(match.whens, wording.fixed))
            cost = match.penalty + self._placing(match, situation, stretch.end == len(self._sentence.tokens))
            cost += OUT_OF_PLACE * bool(wording.shapes and shape_of(act.slots) not in wording.shapes)
            cost += wording_misfit(act, bool(wording.needs), self.focus, self.answered, earlier)
            ranked.append((cost, len(ranked), act))
        worded = {act.act for cost, _, act in ranked if cost < _RULE}
        values, whens = _values(stretch.cues)
        if not whens and focus.date and THEN in stretch.classes:  # it refers to a day named earlier in this turn
            values["date"] = focus.date
        for rank, (name, fixed) in enumerate(meaning.acts or self._classified(stretch, classed)):
            act = act_of(name, fixed, values | dates(whens, fixed))
            cost = _RULE + _NEXT_IN_RULE * rank + misfit(act, self.focus, self.answered, earlier)
            if stretch.matches:
                if name == "garbage" or name in worded:
                    continue
                cost = max(cost, 1.0 + 0.01 * cost)
            ranked.append((cost, len(ranked), act))
        ranked.sort()
        acts: list[Act] = []
        for _, _, act in ranked:
            if act not in acts:
                acts.append(act)
        kind = meaning.sentence_type
        if stretch.matches and stretch.matches[0].asks and not kind.startswith("query"):
            kind = "query-if"
        spans = self._sentence.spans
        text = self._sentence.text[spans[stretch.start][0] : spans[stretch.end - 1][1]]
        return Segment(text, classed, tuple(acts), kind, meaning.pronoun, meaning.tense)

    def variants(self, stretch: Stretch) -> Iterator[tuple[Stretch, tuple[int, int] | None]]:
        """The stretch read in other ways, after Qu et al., Table 1."""
        for index, cue in enumerate(stretch.cues):
            if cue.when:
                yield from ((stretch, (cue.when.end, n)) for n in range(1, len(cue.when.readings)))  # day or hour
                yield from ((self._with(stretch, index, cues), None) for cues in self._as_place(cue))  # when or where
            for sense in cue.senses[1:]:  # speaker, tense, how or greet
                yield self._with(stretch, index, [Cue(cue.start, cue.end, (sense,))]), None
        if not self._sentence.marks[stretch.end - 1] and not stretch.classes.endswith(QUESTION):  # state or query
            meaning = self._grammar.meaning(stretch.classes)
            if meaning.sentence_type in ("state", "fragment"):
                asked = self._grammar.meaning(stretch.classes + QUESTION)
                if asked.acts and asked.acts != meaning.acts:
                    yield msgspec.structs.replace(stretch, matches=(), classes=stretch.classes + QUESTION), None

    def _as_place(self, cue: Cue) -> Iterator[list[Cue]]:
        """A time expression whose last words also name a place, as the rest of the time and that place."""
        for start in range(cue.start, cue.end):
            phrase = self._sentence.phrases[start]
            if phrase.end == cue.end and (places := [sense for sense in phrase.senses if sense.slot == "place"]):
                offset = cue.start
                rest = self._times.find(self._sentence.tokens[offset:start], self.focus)
                whens = [When(offset + when.start, offset + when.end, when.readings) for when in rest]
                yield [*(Cue(when.start, when.end, cue.senses, when) for when in whens), Cue(start, cue.end, places)]

    def _with(self, stretch: Stretch, index: int, new: list[Cue]) -> Stretch:
        cues = [*stretch.cues[:index], *new, *stretch.cues[index + 1 :]]
        heard = sorted([cue for cue in stretch.heard if cue is not stretch.cues[index]] + new, key=lambda c: c.start)
        classes = self._grammar.main_clause("".join([cue.senses[0].classes for cue in heard]))
        return Stretch(stretch.start, stretch.end, (), heard, cues, classes, stretch.penalty)

    def _placing(self, match: Match, situation: Situation, last: bool) -> float:
        wording = match.wording
        if not wording.needs and not wording.forbids:
            return 0.0
        coming = PRECEDES["none"] if last else _ANY_NEXT & ~wording.forbids
        return -0.1 * len(wording.needs) if wording.fits(situation | coming) else OUT_OF_PLACE

    def _dates(self, whens: Sequence[When], focus: Focus, past: bool, choice: tuple[int, int] | None) -> Slots:
        """The slots of some time expressions. A time of day falls on the date mentioned last."""
        if past or focus.date != self.focus.date:
            whens = [self._again(when, focus, past) for when in whens]
        if choice:
            whens = [
                When(when.start, when.end, when.readings[choice[1] :] or when.readings)
                if when.end == choice[0]
                else when
                for when in whens
            ]
        slots = dict(self._times.merge(whens))
        if focus.date and "date" not in slots and slots.keys() & WHEN_SLOTS:
            slots["date"] = focus.date
        return slots

    def _again(self, when: When, focus: Focus, past: bool) -> When:
        """A time expression read again, now that the turn has moved the focus or proved to be about the past."""
        offset = max(0, when.start - 2)
        for found in self._times.find(self._sentence.tokens[offset : when.end + 2], focus, past=past):
            if found.end + offset == when.end:
                return When(when.start, when.end, found.readings)
        return when

    def _classified(self, stretch: Stretch, classed: str) -> list[tuple[str, Slots]]:
        if not self._classifier or stretch.matches:
            return []
        likeliest = sorted(self._classifier(classed).items(), key=lambda item: -item[1])[:1]
        return [(act, {}) for act, probability in likeliest if probability >= CONFIDENT and act in ACTS]

    def _classed(self, stretch: Stretch) -> str:
        words: list[str] = []
        sentence = self._sentence
        for cue in stretch.heard:
            sense = cue.senses[0]
            if cue.when and sense.classes != THEN:
                words += [f"<{slot}>" for slot in ("date", "part", "time") if slot in cue.when.readings[0]]
            elif sense.slot:
                words.append(f"<{sense.slot}>")
            elif not sentence.marks[cue.start]:
                words += sentence.tokens[max(cue.start, stretch.start) : min(cue.end, stretch.end)]
        return " ".join(words)


def unused(stretch: Stretch) -> int:
    """How many words of a stretch the grammar had no use for."""
    return 0 if stretch.matches else sum(UNKNOWN in cue.senses[0].classes for cue in stretch.heard)


def _values(cues: Sequence[Cue]) -> tuple[Slots, list[When]]:
    """The first value of each slot, and the time expressions. A reference such as "then" yields to a named day."""
    values: Slots = {}
    whens: list[When] = []
    references: list[When] = []
    for cue in cues:
        sense = cue.senses[0]
        if sense.slot:
            values.setdefault(sense.slot, sense.value)
        elif cue.when:
            (references if sense.classes == THEN else whens).append(cue.when)
    return values, whens or references[:1]
