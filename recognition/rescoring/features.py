"""What the ranker knows of each candidate without context: how it sounded, and how it reads."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial

from rapidfuzz.distance import Levenshtein

from dialogue_manager.context.class_bigram import ClassBigram
from dialogue_manager.context.decoder import Candidate
from dialogue_manager.context.model import Model
from recognition.rescoring.word_model import WordModel

Features = dict[str, float]

FLOORS = (-5.0, -9.0)  # sums of word log probabilities are also taken with these floors, to forgive a new wording
LOWEST = -16.0
PRIMED_MARGIN = 7.0  # nats; on a second hearing, all sentences this far behind the best are alike
CACHED_TEXTS = 20_000


def sound_features(candidates: Sequence[Candidate], words: Sequence[Sequence[str]]) -> list[Features]:
    """The recogniser's view, and how far each candidate strays from it."""
    listed = [index for index, candidate in enumerate(candidates) if candidate.source in ("list", "typed")]
    top = max(candidates[index].score for index in listed)
    weights = [math.exp(candidates[index].score - top) for index in listed]
    shares = [weight / sum(weights) for weight in weights]
    support: dict[str, float] = {}
    for index, share in zip(listed, shares, strict=True):
        for word in set(words[index]):
            support[word] = support.get(word, 0.0) + share
    first = " ".join(words[0])
    rows = []
    for index, (candidate, own) in enumerate(zip(candidates, words, strict=True)):
        gap, edits = candidate.score - top, Levenshtein.distance(own, words[0])
        rows.append(
            {
                "score": gap,
                "score-root": -math.sqrt(abs(gap)) if gap < 0 else 0.0,
                "score-per-edit": gap / max(edits, 1),
                "clarity": top / (len(words[0]) + 1),
                "lead": shares[0],
                "first": index == 0,
                "rank": math.log1p(min(index, len(listed))),
                "guided": candidate.source == "guided",
                "expected": candidate.source == "expected",
                "proposed": candidate.source == "proposed",
                "length": len(own),
                "empty": not own,
                "edits": edits,
                "letter-edits": Levenshtein.normalized_distance(" ".join(own), first),
                "unsupported": sum([1 - support.get(word, 0.0) for word in own]),
                "dropped": sum([share for word, share in support.items() if word not in own]),
            }
        )
    return rows


def primed_features(primed: Sequence[float], plain: Sequence[float]) -> list[Features]:
    """The second hearing's scores, and how they differ from the first's, which are given against the 1-best's."""
    top = max(primed)
    gaps = [max(score - top, -PRIMED_MARGIN) if top > -math.inf else 0.0 for score in primed]
    total = sum(map(math.exp, gaps))
    return [
        {
            "primed": gap,
            "primed-share": math.exp(gap) / total,
            "primed-shift": gap - max(before, -PRIMED_MARGIN),
            "primed-root-shift": math.sqrt(min(abs(before), PRIMED_MARGIN)) - math.sqrt(-gap),
        }
        for gap, before in zip(gaps, plain, strict=True)
    ]


class WordFeatures:
    """The in-domain language models' view, and the parser's."""

    def __init__(self, model: Model) -> None:
        words = model[WordModel]
        if WordFeatures not in words.lexicons:  # shared by every dialogue, since many sentences recur
            words.lexicons[WordFeatures] = lru_cache(CACHED_TEXTS)(partial(_wording, words, model[ClassBigram]))
        self._wording = words.lexicons[WordFeatures]

    def __call__(self, candidate: Candidate, words: Sequence[str]) -> Features:
        reading = candidate.readings[0]
        return {
            **self._wording(candidate.text, tuple(words), tuple([segment.classed for segment in reading.segments])),
            "segments": len(reading.segments),
            "skipped": reading.skipped,
            "preference": reading.preference,
            "unread": sum([not segment.acts for segment in reading.segments]),
            "garbage": sum([act.act == "garbage" for act in reading.acts]),
            "ambiguity": sum([len(segment.acts) > 1 for segment in reading.segments]),
        }


def _wording(
    model: WordModel, bigram: ClassBigram, text: str, words: Sequence[str], classed: Sequence[str]
) -> Features:
    logs, pairs = model.log_probabilities(words), model.log_probabilities(words, span=1)
    shapes = [model.shape_log_probabilities(each) for each in classed]
    flat = [log for segment in shapes for log in segment]
    return {
        **_sums("words", logs),
        **_sums("shapes", flat),
        "words-tolerant": floored(model.tolerant_log_probabilities(words), LOWEST),
        "words-mean": floored(logs, LOWEST) / len(logs),
        "pairs": floored(pairs, FLOORS[1]),
        "class-bigram": sum(bigram.log_probabilities(text)),
        "unknown": sum([word not in model.vocabulary for word in words]),
        "surprises": sum([log < FLOORS[1] for log in logs]),
        "strange-segments": sum([min(segment) < FLOORS[0] for segment in shapes]),
    }


def floored(logs: Sequence[float], floor: float) -> float:
    return sum([log if log > floor else floor for log in logs])


def _sums(name: str, logs: Sequence[float]) -> Features:
    return {name: floored(logs, LOWEST), **{f"{name}{floor:.0f}": floored(logs, floor) for floor in FLOORS}}
