"""A beam search whose hypotheses differ in words, over the clips of a token tree at once."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

import msgspec

from dialogue_manager.language.normalising import normalise
from dialogue_manager.log import Hypothesis
from recognition.token_tree import Node, Tokens, TokenTree
from recognition.vocabulary import Vocabulary

MARGIN = 12.0  # nats; a beam this far behind the best is dropped
GUIDED_MARGIN = 5.0  # the same under a guide, which has the plain list beside it
END_MARGIN = 1.0  # nats; a hypothesis may end only where Whisper likes the end nearly as well as any other token
ENDINGS = 2  # beams for the same words that differ only in their last punctuation, as "Yes." and "Yes," do

Guide = Callable[[Tokens, Sequence[int]], Mapping[int, float]]
"""Given the tokens so far and Whisper's likeliest next ones, the nats to add to some next tokens (others get none).

It may name any token, the end token too. Its scores steer the search and never enter a hypothesis's score. Only the
likeliest spelling of the same words survives, so a guide should go by words, not by their case or punctuation.
"""

_MARKS = ".,!?;:…¿¡-–—"
_SEPARATORS = re.compile(f"[{re.escape(_MARKS)}\\s]+")


class Beam(msgspec.Struct, gc=False):
    node: Node
    score: float = 0.0  # Whisper's log probability
    guided: float = 0.0  # the same, plus the guide's scores
    parent: Beam | None = None
    outdone: bool = False  # the same words were since reached with a better score


class ClipSearch:
    """The beams and the finished hypotheses of one clip."""

    def __init__(
        self, root: Node, vocabulary: Vocabulary, width: int, max_tokens: int, guide: Guide | None, margin: float
    ) -> None:
        self.beams = [Beam(root)]
        self._vocabulary, self._width, self._guide, self._margin = vocabulary, width, guide, margin
        self._start, self._limit = len(root.tokens), len(root.tokens) + max_tokens
        self._reached: dict[tuple[str, str], Beam] = {}
        self._finished: dict[str, tuple[float, Hypothesis]] = {}
        self._options: list[Mapping[int, float]] = []

    def propose(self) -> list[tuple[Node, int]]:
        """Choose the tokens that may follow each beam, and return those that still need a log probability."""
        self._options, wanted = [], []
        for beam in self.beams:
            node, end = beam.node, self._vocabulary.end
            extra = self._guide(node.tokens[self._start :], node.likeliest) if self._guide else {}
            options = dict.fromkeys([end, *node.likeliest], 0.0) | dict(extra)
            self._options.append({end: options[end]} if len(node.tokens) >= self._limit else options)
            wanted += [(node, token) for token in (end, *extra)]
        return wanted

    def advance(self) -> list[tuple[Node, int]]:
        """Extend the beams by one token, and return the (parent, token) of each new one."""
        candidates = [
            (beam.guided + beam.node.log_probs[token] + extra, token, beam)
            for beam, options in zip(self.beams, self._options, strict=True)
            for token, extra in options.items()
        ]
        candidates.sort(key=lambda candidate: -candidate[0])
        floor, leader, endings = self._floor(), None, dict[str, int]()
        self.beams = []
        for guided, token, parent in candidates:
            if guided < floor or len(self.beams) == self._width:
                break
            if token == self._vocabulary.end:
                if self._may_end(parent.node):
                    self._finish(parent, guided)
            elif self._vocabulary.is_speech(token) and not parent.outdone:
                self._extend(parent, token, guided, endings)
            if leader is None and self.beams:
                leader, floor = guided, max(floor, guided - self._margin)
        return [(beam.parent.node, beam.node.tokens[-1]) for beam in self.beams if beam.parent]

    def hypotheses(self) -> list[Hypothesis]:
        """The finished hypotheses, best first by guided score."""
        ranked = sorted(self._finished.values(), key=lambda pair: -pair[0])
        return [hypothesis for _, hypothesis in ranked[: self._width]]

    def _floor(self) -> float:
        """A beam below this can no longer enter the list, since each token lowers its log probability."""
        scores = sorted((guided for guided, _ in self._finished.values()), reverse=True)
        return max([scores[0] - self._margin, *scores[self._width - 1 : self._width]]) if scores else -math.inf

    def _may_end(self, node: Node) -> bool:
        """Without this, half of a hard turn would outscore the whole of it, since every token costs something."""
        words = (node.log_probs[token] for token in node.likeliest if self._vocabulary.is_speech(token))
        best = max(words, default=-math.inf)
        return node.log_probs[self._vocabulary.end] > best - END_MARGIN or len(node.tokens) >= self._limit

    def _extend(self, parent: Beam, token: int, guided: float, endings: dict[str, int]) -> None:
        tokens = (*parent.node.tokens[self._start :], token)
        text = self._vocabulary.decode(tokens)
        bare = text.rstrip(_MARKS)
        words, ending = _SEPARATORS.sub(" ", bare).strip().lower(), text[len(bare) :]
        rival = self._reached.get((words, ending))
        if endings.get(words, 0) >= ENDINGS or (rival and rival.guided >= guided):
            return
        if not _is_broken(text) and self._vocabulary.encode(text) != tokens:
            return  # the same text has one usual spelling in tokens, and its score is that spelling's
        if rival:
            rival.outdone = True
        endings[words] = endings.get(words, 0) + 1
        beam = Beam(parent.node.child(token), parent.score + parent.node.log_probs[token], guided, parent)
        self._reached[words, ending] = beam
        self.beams.append(beam)

    def _finish(self, beam: Beam, guided: float) -> None:
        text = self._vocabulary.decode(beam.node.tokens[self._start :])
        if text and not _is_broken(text):
            words = normalise(text, self._vocabulary.language)
            if words not in self._finished or guided > self._finished[words][0]:
                score = beam.score + beam.node.log_probs[self._vocabulary.end]
                self._finished[words] = guided, Hypothesis(text, round(score, 4))


def run_searches(tree: TokenTree, searches: Sequence[ClipSearch]) -> None:
    """Advance all the searches in step, so that each pass of the decoder serves every clip."""
    while searches := [search for search in searches if search.beams]:
        tree.look_up([step for search in searches for step in search.propose()])
        tree.expand([step for search in searches for step in search.advance()])


def _is_broken(text: str) -> bool:
    return not text.isprintable()
