"""Feedback on speech, which must not blame the learner for the recogniser's mistakes."""

import math
from collections.abc import Sequence

from dialogue_manager.language.feedback.checker import Checker
from dialogue_manager.language.feedback.correction import Correction
from dialogue_manager.log import Hypothesis

UNKNOWN_WORD = 4.0  # nats that a hypothesis loses for each word that the rules do not know
SUPPORT = 0.4  # share of the list's probability that must show the same error
LEAST_SCORE = -1.5  # log probability per word of the likeliest hypothesis; below it, the whole list is a guess


def spoken_corrections(checker: Checker, nbest: Sequence[Hypothesis]) -> list[Correction]:
    """The errors of the likeliest hypothesis that the audio supports.

    `nbest` is the recogniser's own list, before any context. Without scores it supports nothing. Whisper explains an
    error away with any words that sound alike: "Do you freak tomorrow?" for "Do you free tomorrow?". Such rivals pass
    the checker only because it does not know their words, so they count for less.
    """
    scores = {h.text: h.score for h in nbest if h.score is not None and math.isfinite(h.score)}
    if not scores:
        return []
    weighed = {text: score - UNKNOWN_WORD * checker.unknown_words(text) for text, score in scores.items()}
    best = max(weighed, key=weighed.__getitem__)
    if scores[best] < LEAST_SCORE * len(best.split()) or not (suspected := _errors(checker, best)):
        return []
    rivals = [(math.exp(score - weighed[best]), _errors(checker, text)) for text, score in weighed.items()]
    needed = SUPPORT * sum(weight for weight, _ in rivals)
    clear = {error for error in suspected if sum(weight for weight, errors in rivals if error in errors) >= needed}
    return checker.check(best, only=clear)


def _errors(checker: Checker, text: str) -> set[tuple[str, str]]:
    return {(correction.rule, correction.wrong) for correction in checker.check(text)}
