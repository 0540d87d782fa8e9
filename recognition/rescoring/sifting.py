"""The first of two passes over a list: gather many sentences, and keep the few that are worth parsing and ranking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from dialogue_manager.acts import Act
from dialogue_manager.context.corpus import Corpus, Script
from dialogue_manager.context.decoder import Candidate, Source
from dialogue_manager.context.listener import scored
from dialogue_manager.context.model import Model, Part, Unsupported
from dialogue_manager.context.slots import SlotReader
from dialogue_manager.log import SYSTEM, Dialogue, Hypothesis
from recognition.confusion import Confusions, listed_turns
from recognition.rescoring.features import Features
from recognition.rescoring.folds import FOLDS, deal, without
from recognition.rescoring.list_features import Evidence, Recollection
from recognition.rescoring.proposing import Proposals, Search
from recognition.rescoring.rewriting import rewrites
from recognition.rescoring.weights import Example, Weights
from recognition.rescoring.word_model import WordModel

FEWEST_TURNS = 200  # with lists, for anything to be proposed
MOST_TURNS = 1_400  # to fit the sieve on
SEARCHED, RECALLED, REWRITTEN, EARLIER = 7, 3, 4, 2  # the most sentences from each source
LEAST_SHARE = 0.012  # of its list, for a hypothesis to be gathered; and of what such lists meant, for a transcript
LEAST_FAMILIAR = 0.6  # share of a list's words that the recogniser is known to write, for anything to be proposed
WHOLLY_FAMILIAR = 0.97
LEAST_CHANNEL = (-32.0, -13.0)  # nats, by which a proposal must explain a familiar list, and any other
MOST_LETTERS = 0.22  # unless it differs from the 1-best in no more than this share of their letters
EDIT_COST = 2.5  # nats that a wrong word costs at least, as a rule; it spares the channel hopeless proposals
MOST_KEPT = 7
LEAST_ODDS = 0.01  # against the sieve's favourite


class Sieve(Part):
    """Linear weights over the list features, fitted on a fold that the confusions and transcripts did not see."""

    name: ClassVar[str] = "sieve"

    plain: Weights
    contextual: Weights

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        counts = {n: len(turns) for n, dialogue in enumerate(corpus.dialogues) if (turns := listed_turns(dialogue))}
        if sum(counts.values()) < FEWEST_TURNS or len(counts) < FOLDS:
            raise Unsupported(f"fewer than {FEWEST_TURNS} turns of the logs have both text and an N-best list")
        model[Proposals]
        examples: dict[bool, list[Example]] = {False: [], True: []}
        for fold in range(FOLDS if sum(counts.values()) < FOLDS * MOST_TURNS / 2 else 1):
            numbers = deal(corpus, list(counts))[fold]
            slots = [model[SlotReader]] if model.supports([SlotReader]) else []
            blind = Model(without(corpus, set(numbers), fold), slots)
            for number in numbers if blind.supports([Proposals]) else ():
                for contextual, found in examples.items():
                    if len(found) < MOST_TURNS:
                        sifter = Sifter(blind, contextual=contextual)
                        found += _examples(sifter, corpus.dialogues[number], corpus.scripts[number], blind)
        if not all(examples.values()):
            raise Unsupported("no list of the logs comes near what was said")
        return cls(*[Weights.fit(found[:MOST_TURNS])[0] for found in examples.values()])


class Pooled(NamedTuple):
    """The spellings in which a sentence was offered, its score if it is listed, and the precision of a rule for it."""

    spellings: list[str]
    score: float | None = None
    precision: float = 0.0


class Sifter:
    """Follows one dialogue, and uses it only if `contextual`."""

    def __init__(self, model: Model, *, contextual: bool) -> None:
        self._model, self._proposals, self._normal = model, model[Proposals], model[WordModel].normal
        if not self._proposals.searches:
            self._proposals.searches[0] = Search(self._proposals, model[Confusions])
        self._search = self._proposals.searches[0]
        self._past = Recollection(model) if contextual else None
        self._evidence: Evidence | None = None
        self._sifted: dict[str, Features] = {}
        self._rewrites: list[tuple[str, float]] = []

    def shortlist(self, speaker: str, nbest: Sequence[Hypothesis]) -> list[tuple[Hypothesis, Source]]:
        """The 1-best, then the other hypotheses and proposals that have a chance."""
        pool, rows = self.gather(speaker, nbest)
        sieve = self._model[Sieve]
        chances = (sieve.contextual if self._past else sieve.plain).probabilities(rows)
        least = max(LEAST_ODDS * chances.max(), np.sort(chances)[-MOST_KEPT:][0])
        heard = [text for text, precision in self._rewrites if precision > 0.5] or [nbest[0].text]
        kept: list[tuple[Hypothesis, Source]] = []
        for (words, entry), row, chance in zip(pool.items(), rows, chances.tolist(), strict=True):
            if chance >= least or not kept:
                self._sifted[words] = row | {"sieve": float(np.log(chance + 1e-6))}
                listed = entry.score is not None
                parsed = listed and self._model.scheduling  # a grammar reads the recogniser's own punctuation
                text = entry.spellings[0] if parsed else self._proposals.spelled(words, entry.spellings, heard)
                kept.append(
                    (Hypothesis(text, entry.score), "list")
                    if listed
                    else (Hypothesis(text, nbest[-1].score), "proposed")
                )
        return kept

    def gather(self, speaker: str, nbest: Sequence[Hypothesis]) -> tuple[dict[str, Pooled], list[Features]]:
        """The list's sentences and all that are proposed beside them, by their normal form, and their features."""
        evidence = self._evidence = Evidence(nbest, self._model)
        self._sifted, self._rewrites = {}, rewrites(nbest[0].text, self._proposals.rules, REWRITTEN)
        pool: dict[str, Pooled] = {}
        for entry in nbest:
            if (words := self._normal(entry.text)) == evidence.first or evidence.shares[words] >= LEAST_SHARE:
                pool.setdefault(words, Pooled([], entry.score)).spellings.append(entry.text)
        listed = {self._normal(entry.text): entry for entry in reversed(nbest)}
        if evidence.familiar >= LEAST_FAMILIAR:
            for words in self._transcripts(evidence):
                pool.setdefault(words, Pooled([]))
            for text, precision in self._sentences(speaker, evidence):
                old = pool.setdefault(words := self._normal(text), Pooled([]))
                pool[words] = Pooled([*old.spellings, text], old.score, max(old.precision, precision))
        for words in pool.keys() & listed.keys():
            if pool[words].score is None:  # a faint hypothesis that was also proposed
                pool[words] = pool[words]._replace(spellings=[listed[words].text], score=listed[words].score)
        wary = evidence.familiar < WHOLLY_FAMILIAR or self._model.scheduling  # built-in models meet other recognisers
        pool = {words: entry for words, entry in pool.items() if _plausible(words, evidence, LEAST_CHANNEL[wary])}
        return pool, [evidence.features(w, entry.precision) | self._context(speaker, w) for w, entry in pool.items()]

    def features(self, speaker: str, candidates: Sequence[Candidate], words: Sequence[str]) -> list[Features]:
        """For the ranker: of the shortlist, or of a whole list and what listening to the audio added."""
        if not self._sifted:
            nbest = [Hypothesis(each.text, each.score) for each in candidates if each.source == "list"]
            self._evidence = Evidence(nbest, self._model) if nbest else None
        if (evidence := self._evidence) is None:
            return [{} for _ in words]
        sifted, self._sifted, overall = self._sifted, {}, evidence.overall()
        overall |= self._past.overall(speaker) if self._past else {}
        return [
            (sifted.get(each) or evidence.features(each) | self._context(speaker, each)) | overall for each in words
        ]

    def advance(self, speaker: str, text: str, acts: Sequence[Act]) -> None:
        if self._past:
            self._past.advance(speaker, text, acts, self._evidence)
        self._evidence, self._sifted = None, {}

    def _context(self, speaker: str, words: str) -> Features:
        return self._past.features(speaker, words) if self._past else {}

    def _transcripts(self, evidence: Evidence) -> list[str]:
        recalled = [words for words, chance in evidence.recalled.items() if chance >= LEAST_SHARE]
        recalled.sort(key=evidence.recalled.__getitem__, reverse=True)
        found = self._search.best(evidence.support, self._past.cue if self._past else None, SEARCHED)
        return found + [words for words in recalled[:RECALLED] if words in self._proposals.spellings]

    def _sentences(self, speaker: str, evidence: Evidence) -> Iterator[tuple[str, float]]:
        yield from self._rewrites
        for text in self._past.turns.get(speaker, [])[-EARLIER:] if self._past else ():
            if not evidence.support.keys().isdisjoint(self._normal(text).split()):
                yield text, 0.0


def _plausible(words: str, evidence: Evidence, least: float) -> bool:
    """Training has only turns of the domain, so no weights learn that a list like none of them may simply be right."""
    if words in evidence.shares or Indel.normalized_distance(words, evidence.first) <= MOST_LETTERS:
        return True
    edits = min([Levenshtein.distance(words.split(), heard.split()) for heard, _ in evidence.leading])
    return -EDIT_COST * edits >= least and evidence.channel(words)[1] >= least


def _examples(sifter: Sifter, dialogue: Dialogue, script: Script, model: Model) -> Iterator[Example]:
    """One for each turn whose transcript was gathered. The history is that of a listener who takes the 1-best."""
    acts, normal = defaultdict(list), model[WordModel].normal
    for utterance in script:
        acts[utterance.turn].append(utterance.act)
    for index, turn in enumerate(dialogue.turns):
        text = turn.text
        if turn.speaker != SYSTEM and turn.nbest is not None:
            nbest = scored(turn.nbest)
            pool, rows = sifter.gather(turn.speaker, nbest)
            if text is not None and normal(text) in pool:
                yield Example(rows, np.array([words == normal(text) for words in pool], np.float64), 0)
            text = nbest[0].text
        sifter.advance(turn.speaker, text or "", acts[index])
