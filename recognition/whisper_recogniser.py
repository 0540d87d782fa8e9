"""Whisper as an N-best recogniser, with a seam for context."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from dialogue_manager.log import Hypothesis
from personas.files import InputError
from recognition.arithmetic import Arithmetic
from recognition.audio import MAX_SECONDS, SAMPLE_RATE, Samples
from recognition.beam_search import GUIDED_MARGIN, MARGIN, ClipSearch, Guide, run_searches
from recognition.checkpoints import default_whisper, load_whisper
from recognition.forced_scoring import force_scores, force_scores_above
from recognition.network import EncodedAudio, Network
from recognition.priming import Primer
from recognition.projection import Projection
from recognition.silence import is_silent
from recognition.token_tree import Node, Tokens, TokenTree
from recognition.vocabulary import Vocabulary
from recognition.window import FULL_WINDOW, window_size

MAX_NBEST = 50
BATCH_FRAMES = {"cpu": 4_500, "cuda": 48_000}  # encoder frames in one batch
TOKENS_A_SECOND = 9  # with SPARE_TOKENS, the most that a clip can hold; it ends a hypothesis that loops
SPARE_TOKENS = 8
SPARE_CANDIDATES = 6  # next tokens kept for each node beyond the number of beams, since some will merge
PAUSE = np.zeros(SAMPLE_RATE // 5, np.float32)  # after each of a primer's examples


class Start(NamedTuple):
    """Where a clip's hypotheses begin, and how long they may grow."""

    root: Node
    max_tokens: int
    silent: bool


class EncodedBatch:
    """Clips that have been through the encoder. Search them and score sentences as often as needed.

    `indices` says which of the clips given to `WhisperRecogniser.encode` these are. All other lists follow its order.
    """

    def __init__(self, indices: list[int], starts: list[Start], tree: TokenTree, vocabulary: Vocabulary, nbest: int):
        self.indices, self.silent = indices, [start.silent for start in starts]
        self._tree, self._vocabulary, self._nbest = tree, vocabulary, nbest
        self._roots, self._max_tokens = [start.root for start in starts], [start.max_tokens for start in starts]
        tree.look_up([(root, vocabulary.end) for root in self._roots])

    @torch.inference_mode()
    def search(self, guides: Sequence[Guide | None] | None = None, nbest: int | None = None) -> list[list[Hypothesis]]:
        """Each clip's N-best list. A guide changes which hypotheses are found and their order, never their scores.

        Given guides, a clip without one is not searched, and gets the list of silence.
        """
        margin = GUIDED_MARGIN if guides else MARGIN
        searches = [
            ClipSearch(root, self._vocabulary, nbest or self._nbest, limit, guide, margin)
            for root, limit, guide in zip(self._roots, self._max_tokens, guides or repeat(None), strict=False)
        ]
        wanted = [not silent and (not guides or bool(guides[clip])) for clip, silent in enumerate(self.silent)]
        run_searches(self._tree, list(compress(searches, wanted)))
        return [
            search.hypotheses() or [Hypothesis("", round(root.log_probs[self._vocabulary.end], 4))]
            for search, root in zip(searches, self._roots, strict=True)
        ]

    @torch.inference_mode()
    def score(self, sentences: Sequence[Sequence[str]], floors: Sequence[float] | None = None) -> list[list[float]]:
        """The log probability of each clip's sentences, as spelled, on the same scale as the search's scores.

        With a floor for each clip, such as its best score less 15, a sentence below the floor gets minus infinity,
        which is much quicker.
        """
        vocabulary = self._vocabulary
        sequences = [
            (root, (*vocabulary.encode(sentence), vocabulary.end))
            for root, group in zip(self._roots, sentences, strict=True)
            for sentence in group
        ]
        if any(len(root.tokens) + len(tokens) > self._tree.room for root, tokens in sequences):
            raise InputError(f"a sentence to score is longer than Whisper's limit of {self._tree.room} tokens")
        if floors is None:
            scores = iter(force_scores(self._tree, sequences))
        else:
            scores = iter(force_scores_above(self._tree, sequences, [floors[root.clip] for root, _ in sequences]))
        return [[round(next(scores), 4) for _ in group] for group in sentences]


class WhisperRecogniser:
    """`name` is a size, a hub name or a folder; by default tiny.en for English and small otherwise.

    `exact` computes the whole 30-second window in float32, as the stock model does, at several times the cost.
    """

    def __init__(
        self,
        name: str | Path | None = None,
        language: str = "en",
        nbest: int = 10,
        device: str | None = None,
        *,
        exact: bool = False,
    ) -> None:
        language = language.lower()
        if not 1 <= nbest <= MAX_NBEST:
            raise InputError(f"nbest is {nbest}; it must be from 1 to {MAX_NBEST}")
        self.name, self.language, self.nbest = str(name or default_whisper(language)), language, nbest
        self.arithmetic, self._exact = Arithmetic.choose(device, exact), exact
        model = load_whisper(self.name)
        self.vocabulary = Vocabulary(model, language)
        self._network = Network(model, self.arithmetic)
        self._projection = Projection(self._network.embedding, self.arithmetic)

    def recognize(self, clips: Sequence[Samples]) -> list[list[Hypothesis]]:
        """For each clip, up to `nbest` hypotheses that differ in words, best first. Silence gives one empty one."""
        lists: dict[int, list[Hypothesis]] = {}
        for batch in self.encode(clips):
            lists.update(zip(batch.indices, batch.search(), strict=True))
        return [lists[index] for index in range(len(clips))]

    def encode(self, clips: Sequence[Samples], primers: Sequence[Primer] | None = None) -> Iterator[EncodedBatch]:
        """The clips in batches of similar length. Each is encoded when asked for, so memory does not grow.

        With a primer for each, hypotheses and scores are still of the clip's own words, and no clip counts as silent.
        """
        clips = [_checked(clip, index) for index, clip in enumerate(clips)]
        primed = [self._primed(clip, primer) for clip, primer in zip(clips, primers, strict=True)] if primers else []
        windows = [window for window, _ in primed] or clips
        sizes = [FULL_WINDOW if self._exact else window_size(len(window)) for window in windows]
        budget = BATCH_FRAMES.get(self.arithmetic.device.type, BATCH_FRAMES["cpu"])
        waiting = sorted(range(len(clips)), key=lambda index: len(windows[index]))
        while waiting:
            count = budget // sizes[waiting[-1]]
            indices, waiting = waiting[-count:], waiting[:-count]
            with torch.inference_mode():
                audio = self._network.encode([windows[i] for i in indices], [sizes[i] for i in indices])
                own = [clips[index] for index in indices]
                if primed:
                    tree, starts = self._resume(audio, own, [primed[index][1] for index in indices])
                else:
                    tree, starts = self._begin(audio, own)
                batch = EncodedBatch(indices, starts, tree, self.vocabulary, self.nbest)
            yield batch

    def _primed(self, clip: Samples, primer: Primer) -> tuple[Samples, Tokens]:
        """The window's audio, with as many of the latest examples as it has room for, and the tokens to start from."""
        words: list[str] = []
        for example, said in reversed(primer.examples):
            if len(example) + len(PAUSE) + len(clip) <= MAX_SECONDS * SAMPLE_RATE:
                clip, words = np.concatenate([example, PAUSE, clip], dtype=np.float32), [said, *words]
        return clip, self.vocabulary.opening(primer.prompt, " ".join(words))

    def _begin(self, audio: EncodedAudio, clips: Sequence[Samples]) -> tuple[TokenTree, list[Start]]:
        vocabulary, tree = self.vocabulary, self._tree(audio)
        roots, steps = tree.tops, []
        for token in vocabulary.prompt:
            steps += [(node, token) for node in roots]
            roots = [node.child(token) for node in roots]
        tree.expand(steps)
        firsts = [top.child(vocabulary.prompt[0]) for top in tree.tops]
        tree.look_up([(node, vocabulary.no_speech) for node in firsts])
        return tree, [
            Start(root, _max_tokens(clip), is_silent(clip, math.exp(first.log_probs[vocabulary.no_speech])))
            for clip, root, first in zip(clips, roots, firsts, strict=True)
        ]

    def _resume(
        self, audio: EncodedAudio, clips: Sequence[Samples], openings: Sequence[Tokens]
    ) -> tuple[TokenTree, list[Start]]:
        """Only an opening's last token is in the tree, since nothing asks what might have followed the others."""
        tree = self._tree(self._network.prime(audio, [opening[:-1] for opening in openings]))
        steps = [(top, opening[-1]) for top, opening in zip(tree.tops, openings, strict=True)]
        tree.expand(steps)
        roots = [top.child(token) for top, token in steps]
        return tree, [Start(root, _max_tokens(clip), False) for root, clip in zip(roots, clips, strict=True)]

    def _tree(self, audio: EncodedAudio) -> TokenTree:
        return TokenTree(self._network, self._projection, audio, self.nbest + SPARE_CANDIDATES)


def _max_tokens(clip: Samples) -> int:
    return SPARE_TOKENS + TOKENS_A_SECOND * len(clip) // SAMPLE_RATE


def _checked(clip: Samples, index: int) -> Samples:
    clip = np.asarray(clip)
    if clip.ndim != 1 or clip.dtype.kind != "f" or not np.isfinite(clip).all():
        raise InputError(f"clip {index}: give one channel of finite floating-point samples at {SAMPLE_RATE} Hz")
    if len(clip) > MAX_SECONDS * SAMPLE_RATE:
        raise InputError(f"clip {index}: lasts {len(clip) / SAMPLE_RATE:.2f} s, over the limit of {MAX_SECONDS} s")
    return np.ascontiguousarray(clip, np.float32)
