"""The recogniser on behalf of listeners: the plain list for all, and a second hearing for each one who doubts it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from dialogue_manager.context.decoder import Source
from dialogue_manager.context.listener import Found, Listener
from dialogue_manager.log import Hypothesis
from recognition.priming import Primer
from recognition.rescoring.expectation import Expectation, WordGuide, lexicon_of
from recognition.rescoring.features import PRIMED_MARGIN
from recognition.rescoring.judging import Judge

if TYPE_CHECKING:
    from recognition.audio import Samples
    from recognition.whisper_recogniser import EncodedBatch, WhisperRecogniser

GUIDED_BEAMS = 5
SHORTEST_SHARE = 0.5  # of the 1-best's length, for an expected sentence
EXPECTED_MARGIN = 8.0  # nats; an expected sentence this far below the 1-best is given up
PLAIN_MARGIN = 14.0  # nats; a guided one that is further below counts as only this far

Lists = list[list[Hypothesis]]


class Request(msgspec.Struct, frozen=True, eq=False):
    """A clip and those waiting for it. Requests made together have their listeners' methods in the same order."""

    clip: Samples
    speaker: str
    listeners: Sequence[Listener]


Recognised = tuple[list[Hypothesis], list[Found | None]]  # the plain list, and the additions for each listener


class Doubt(NamedTuple):
    """A clip whose plain list did not meet a listener's expectation."""

    place: int  # in its batch
    clip: Samples
    nbest: list[Hypothesis]
    hope: Expectation
    primer: Primer


def listen(recogniser: WhisperRecogniser, requests: Sequence[Request]) -> list[Recognised]:
    """Every clip is searched plainly, once. A listener who is left in doubt hears it again."""
    results: dict[int, Recognised] = {}
    for batch in recogniser.encode([request.clip for request in requests]):
        asked = [requests[index] for index in batch.indices]
        lists = batch.search()
        found = [_for_seat(recogniser, batch, asked, lists, seat) for seat in range(len(asked[0].listeners))]
        for place, index in enumerate(batch.indices):
            results[index] = lists[place], [column[place] for column in found]
    return [results[index] for index in range(len(requests))]


def _for_seat(
    recogniser: WhisperRecogniser, batch: EncodedBatch, asked: list[Request], lists: Lists, seat: int
) -> list[Found | None]:
    """What one method's listeners find beyond the plain lists; None for a listener that expects nothing."""
    found: list[Found | None] = [None] * len(asked)
    doubts = []
    for place, (request, nbest) in enumerate(zip(asked, lists, strict=True)):
        listener, speaker = request.listeners[seat], request.speaker
        if isinstance(judge := listener.decoder, Judge) and (hope := judge.expect(speaker)):
            found[place] = Found()
            if not hope.is_met(nbest):
                doubts.append(Doubt(place, request.clip, nbest, hope, judge.primer(speaker, listener.transcript)))
            judge.recall.keep(len(listener.transcript), speaker, request.clip, nbest[0].text)
    for primed in recogniser.encode([doubt.clip for doubt in doubts], [doubt.primer for doubt in doubts]):
        some = [doubts[index] for index in primed.indices]
        guides = [WordGuide(lexicon_of(doubt.hope.model, recogniser.vocabulary), doubt.hope) for doubt in some]
        searched = primed.search(guides, GUIDED_BEAMS)
        additions = _additions(batch, some, searched)
        texts = [
            [hypothesis.text for hypothesis in (*doubt.nbest, *[each for each, _ in more])]
            for doubt, more in zip(some, additions, strict=True)
        ]
        floors = [max([each.score or 0.0 for each in guided]) - PRIMED_MARGIN for guided in searched]
        for doubt, more, own, scores in zip(some, additions, texts, primed.score(texts, floors), strict=True):
            found[doubt.place] = Found(more, dict(zip(own, scores, strict=True)))
    return found


def _additions(batch: EncodedBatch, doubts: list[Doubt], searched: Lists) -> list[list[tuple[Hypothesis, Source]]]:
    """The guided and expected sentences that each plain list lacks, scored as its own hypotheses were."""
    sources: list[dict[str, Source]] = [{} for _ in batch.indices]
    floors = [0.0] * len(sources)
    for doubt, guided in zip(doubts, searched, strict=True):
        first, listed = doubt.nbest[0], {"", *[hypothesis.text for hypothesis in doubt.nbest]}
        offered: dict[str, Source] = {text: "expected" for text in doubt.hope.sentences if _is_whole(text, first.text)}
        offered |= {hypothesis.text: "guided" for hypothesis in guided}
        sources[doubt.place] = {text: source for text, source in offered.items() if text not in listed}
        floors[doubt.place] = (first.score or 0.0) - PLAIN_MARGIN
    scores = batch.score([list(each) for each in sources], floors)
    additions = []
    for doubt in doubts:
        floor, least = floors[doubt.place], (doubt.nbest[0].score or 0.0) - EXPECTED_MARGIN
        pairs = sorted(zip(scores[doubt.place], sources[doubt.place].items(), strict=True), reverse=True)
        additions.append(
            [
                (Hypothesis(text, max(score, floor)), source)
                for score, (text, source) in pairs
                if source == "guided" or score >= least
            ]
        )
    return additions


def _is_whole(sentence: str, heard: str) -> bool:
    """Every token lowers a score, so a short sentence can outscore a long turn of which it explains only the start."""
    return len(sentence) >= SHORTEST_SHARE * len(heard)
