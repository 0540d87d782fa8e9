"""The in-domain language model: n-grams over words and over classed segments."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

from dialogue_manager.context.corpus import Corpus, Script
from dialogue_manager.context.model import Model, Part, Unsupported
from dialogue_manager.context.moves import cue_of
from dialogue_manager.context.ngrams import START, Event, History, Katz, events
from dialogue_manager.language.normalising import Normaliser, normaliser
from dialogue_manager.language.tokens import PUNCTUATION, tokenize
from dialogue_manager.log import Dialogue

END = "</s>"
SPAN = 3  # words of history
SHARES = (0.7, 0.15, 0.15)  # of the full history, the last word and no history, in the tolerant model
SHAPE_ORDER = 4
SAMPLE_TURNS = 5
TURNS_A_CUE = 12  # whole turns that are remembered for each cue


class WordModel(Part):
    """Words are in the scoring normaliser's form, so that a recogniser's spelling costs nothing.

    A cue names the kind of turn being answered. It stands before the first words of a turn, and is the first thing that
    backing off forgets, so the same counts give the model with and without context. `shapes` counts each distinct
    classed segment once: it knows how things are put, not how often, and so carries over to new wording.
    """

    name: ClassVar[str] = "word-model"

    language: str | None
    words: Katz
    shapes: Katz
    spellings: dict[str, str]  # as a word is usually written inside a sentence, where that differs
    values: list[str]  # words that mostly stand for a slot's value
    turns: dict[str, list[str]]  # the commonest whole turns after each cue; "" is any cue

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        language = next((dialogue.language for dialogue in corpus.dialogues if dialogue.language), "en")
        normal, speakers = normaliser(language), modelled_speakers(corpus)
        scripted = zip(corpus.dialogues, corpus.scripts, strict=False)
        said = Counter(pair for dialogue, script in scripted for pair in cued_texts(dialogue, script, speakers))
        if not said:
            raise Unsupported("no turn of the logs has text")
        observed = [
            event for (cue, text), count in said.items() for event in [*_events(normal(text).split(), cue)] * count
        ]
        segments = {
            (utterance.segment.text, utterance.segment.classed)
            for script in corpus.scripts
            for utterance in script
            if speakers is None or utterance.speaker in speakers
        } or {(text, text) for _, text in said}
        shapes = sorted({shape(classed) for _, classed in segments})
        return cls(
            language,
            Katz.from_events(observed, SPAN + 2),
            Katz.train(shapes, SHAPE_ORDER),
            _spellings({text for _, text in said}),
            _values(segments, normal),
            _commonest(said, normal),
        )

    @cached_property
    def normal(self) -> Normaliser:
        return normaliser(self.language)

    @cached_property
    def lexicons(self) -> dict[object, Any]:
        """Where guides keep what they have worked out about this model, for each Whisper vocabulary."""
        return {}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.words.symbols)

    @cached_property
    def sample(self) -> str:
        """A few of the longer common turns, as one text."""
        turns = sorted({text for turns in self.turns.values() for text in turns}, key=lambda text: (-len(text), text))
        return " ".join(turns[:: len(turns) // (2 * SAMPLE_TURNS) + 1][:SAMPLE_TURNS])

    def log_probabilities(self, words: Sequence[str], cue: str | None = None, span: int = SPAN + 1) -> list[float]:
        """Of each word of a turn and of its end, given at most `span` symbols of history."""
        probability = self.words.probability
        return [math.log(probability(word, history[-span:] if span else ())) for history, word in _events(words, cue)]

    def tolerant_log_probabilities(self, words: Sequence[str]) -> list[float]:
        """The same, with a fixed share for short histories. Self-play repeats itself; people do not."""
        chance, (full, pair, single) = self.words.probability, SHARES
        return [
            math.log(full * chance(word, history) + pair * chance(word, history[-1:]) + single * chance(word))
            for history, word in _events(words, None)
        ]

    def shape_log_probabilities(self, classed: str) -> list[float]:
        return [math.log(self.shapes.probability(word, past)) for past, word in events(shape(classed), SHAPE_ORDER)]


def opening(cue: str | None) -> History:
    """The history of a turn's first word."""
    return (START,) if cue is None else (f"<{cue}>", START)


def after(history: History, word: str) -> History:
    """The history of the next word. The cue is dropped together with the start of the turn."""
    history = (*history, word)
    return history if START in history[-SPAN:] else history[-SPAN:]


def shape(classed: str) -> tuple[str, ...]:
    return (*[word for word in classed.lower().split() if word not in PUNCTUATION], END)


def _events(words: Sequence[str], cue: str | None) -> Iterator[Event]:
    history = opening(cue)
    for word in (*words, END):
        yield history, word
        history = after(history, word)


def modelled_speakers(corpus: Corpus) -> set[str] | None:
    """Where only some speakers are recognised, theirs is the language to model. In self-play both speak alike."""
    heard = {turn.speaker for dialogue in corpus.dialogues for turn in dialogue.turns if turn.nbest is not None}
    return heard if heard and not corpus.scheduling else None


def cued_texts(dialogue: Dialogue, script: Script, speakers: set[str] | None) -> Iterator[tuple[str, str]]:
    cue, acts = cue_of((), ""), defaultdict(list)
    for utterance in script:
        acts[utterance.turn].append(utterance.act)
    for index, turn in enumerate(dialogue.turns):
        if turn.text is not None and (speakers is None or turn.speaker in speakers):
            yield cue, turn.text
        cue = cue_of(acts[index], turn.text or "")


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text in sorted(texts):
        for previous, word in pairwise(text.split()):
            if previous[-1].isalpha() and (word := word.rstrip(".,!?")).isalpha():
                counts[word.lower()][word] += 1
    return {word: usual for word, forms in counts.items() if (usual := forms.most_common(1)[0][0]) != word}


def _values(segments: Iterable[tuple[str, str]], normal: Normaliser) -> list[str]:
    balance: Counter[str] = Counter()
    for text, classed in segments:
        kept = set(tokenize(classed))
        for token in tokenize(text):
            for word in normal(token).split():
                balance[word] += -4 if token in kept else 1
    return sorted(word for word, count in balance.items() if count > 0)


def _commonest(said: Counter[tuple[str, str]], normal: Normaliser) -> dict[str, list[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    written: dict[str, str] = {}
    for (cue, text), count in said.most_common():
        if count > 1 and (words := normal(text)):
            counts[cue][written.setdefault(words, text)] += count
            counts[""][written[words]] += count
    return {cue: [text for text, _ in turns.most_common(TURNS_A_CUE)] for cue, turns in counts.items()}
