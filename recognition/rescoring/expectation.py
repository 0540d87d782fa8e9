"""What a listener expects to hear, as soft scores for Whisper's search and as whole sentences for it to score."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from dialogue_manager.context.ngrams import START, History
from dialogue_manager.log import Hypothesis
from recognition.rescoring.word_model import END, WordModel, after, opening

if TYPE_CHECKING:
    from recognition.token_tree import Tokens
    from recognition.vocabulary import Vocabulary

WEIGHT = 0.5  # of the language model's log probability, against Whisper's
WORD_BONUS = 1.2  # nats for each word, so that the model does not favour short turns
STRANGEST = -11.0  # no word costs more than this log probability: the guide is a preference, never a grammar
SUGGESTIONS = 14  # words that the guide puts forward at each step, beside Whisper's own
COMPLETIONS = 4  # of a half-written word
VALUE_BOOST = 4.0  # nats for a slot's word that every imagined turn has
UNSURPRISING = -5.5  # a word's log probability
CLEAR_LEAD = 4.0  # nats, of a list's favourite over the next hypothesis
CACHED_HISTORIES = 100_000


class Expectation(msgspec.Struct, frozen=True):
    """`cue` is the kind of turn being answered; `values` gives the chance of slots' words that are likely now."""

    model: WordModel
    cue: str | None = None
    values: Mapping[str, float] = {}
    sentences: Sequence[str] = ()

    def is_met(self, nbest: Sequence[Hypothesis]) -> bool:
        """Whether there is nothing more to listen for: the list is empty, or its favourite is clear and usual."""
        ranked = []
        for hypothesis in nbest:
            logs = self.model.log_probabilities(self.model.normal(hypothesis.text).split(), self.cue)
            language = sum([WEIGHT * max(log, STRANGEST) + WORD_BONUS for log in logs])
            ranked.append(((hypothesis.score or 0.0) + language, min(logs)))
        (best, least), *others = sorted(ranked, reverse=True)
        return not nbest[0].text or (least > UNSURPRISING and all(best - score >= CLEAR_LEAD for score, _ in others))


class State(NamedTuple):
    """A hypothesis so far: the history before its last word, that word as written yet, and what it was given."""

    history: History
    word: str
    given: float


class Lexicon:
    """What guides share: the model's words as Whisper's tokens."""

    def __init__(self, model: WordModel, vocabulary: Vocabulary) -> None:
        self.model, self.vocabulary = model, vocabulary
        self.completions: dict[str, list[str]] = defaultdict(list)
        for word in sorted(model.vocabulary - {END}, key=lambda word: (-model.words.probability(word), word)):
            for length in range(1, len(word)):
                if len(self.completions[word[:length]]) < COMPLETIONS:
                    self.completions[word[:length]].append(word)
        self.piece = cache(vocabulary.piece)
        self.first_token = cache(self._first_token)
        self.likeliest = lru_cache(CACHED_HISTORIES)(self._likeliest)
        self.log_probability = lru_cache(10 * CACHED_HISTORIES)(self._log_probability)
        self.words_of = lru_cache(CACHED_HISTORIES)(self._words_of)

    def _first_token(self, word: str, capital: bool) -> int:
        written = self.model.spellings.get(word, word)
        return self.vocabulary.encode(written[0].upper() + written[1:] if capital else written)[0]

    def _likeliest(self, history: History) -> list[str]:
        seen: Counter[str] = Counter()
        while history and len(seen) < SUGGESTIONS:
            seen = Counter(self.model.words.seen_after(history)) | seen
            history = history[1:]
        return [word for word, _ in seen.most_common(SUGGESTIONS) if word != END]

    def _log_probability(self, history: History, word: str) -> float:
        return max(math.log(self.model.words.probability(word, history)), STRANGEST)

    def _words_of(self, written: str) -> tuple[str, ...]:
        return tuple(self.model.normal(written).split())


def lexicon_of(model: WordModel, vocabulary: Vocabulary) -> Lexicon:
    if vocabulary not in model.lexicons:
        model.lexicons[vocabulary] = Lexicon(model, vocabulary)
    return model.lexicons[vocabulary]  # type: ignore[no-any-return]


class WordGuide:
    """Shallow fusion of a word model into a search over tokens. A turn's token scores add up to its words' scores."""

    def __init__(self, lexicon: Lexicon, expectation: Expectation) -> None:
        self._lexicon = lexicon
        self._boosts = {word: VALUE_BOOST * math.sqrt(chance) for word, chance in expectation.values.items()}
        self._states: dict[Tokens, State] = {(): State(opening(expectation.cue), "", 0.0)}

    def __call__(self, tokens: Tokens, likeliest: Sequence[int]) -> Mapping[int, float]:
        lexicon = self._lexicon
        history, word, given = self._state(tokens)
        whole, next_history = self._finished(history, word)
        settle = whole - given  # what is owed if the word ends here
        scores = {lexicon.vocabulary.end: settle + WEIGHT * lexicon.log_probability(next_history, END)}
        capital = not word or word[-1] in ".!?"
        expected = [*lexicon.likeliest(next_history), *[w for w in self._boosts if self._likely(next_history, w)]]
        for token in (*likeliest, *[lexicon.first_token(each, capital) for each in expected]):
            if token not in scores:
                piece = lexicon.piece(token)
                if piece.startswith(" "):
                    scores[token] = settle + self._hoped(next_history, piece[1:])
                else:
                    scores[token] = self._hoped(history, word + piece) - given
        return scores

    def _state(self, tokens: Tokens) -> State:
        if tokens not in self._states:
            history, word, _ = self._state(tokens[:-1])
            piece = self._lexicon.piece(tokens[-1])
            if piece.startswith(" "):
                history, word, piece = self._finished(history, word)[1], "", piece[1:]
            self._states[tokens] = State(history, word + piece, self._hoped(history, word + piece))
        return self._states[tokens]

    def _likely(self, history: History, word: str) -> bool:
        return history[-1] == START or self._lexicon.log_probability(history, word) > UNSURPRISING - 1

    def _score(self, history: History, word: str) -> float:
        log = self._lexicon.log_probability(history, word)
        return WEIGHT * min(log + self._boosts.get(word, 0.0), 0.0) + WORD_BONUS

    def _finished(self, history: History, written: str) -> tuple[float, History]:
        total = 0.0
        for word in self._lexicon.words_of(written):
            total += self._score(history, word)
            history = after(history, word)
        return total, history

    def _hoped(self, history: History, written: str) -> float:
        """The score of a word that may not be finished: that of its best completion."""
        best = self._finished(history, written)[0]
        if written[-1:].isalpha() and len(words := self._lexicon.words_of(written)) == 1:
            for word in self._lexicon.completions.get(words[0], ()):
                best = max(best, self._score(history, word))
        return best
