"""Every token sequence that the decoder has been asked about for a batch of clips, each computed once.

Searches and forced scoring walk the same tree, so whatever one of them has paid for is free to the others.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from recognition.network import EncodedAudio, Network, Rows
from recognition.projection import Projection

PASS_ROWS = {"cpu": 160, "cuda": 4096}  # nodes in one pass of the decoder

Tokens = tuple[int, ...]


class Node:
    """A token sequence for one clip, prompt included."""

    __slots__ = ("children", "clip", "likeliest", "log_probs", "path", "tokens")

    def __init__(self, clip: int, tokens: Tokens) -> None:
        self.clip = clip
        self.tokens = tokens
        self.children: dict[int, Node] = {}
        self.path: Tokens = ()  # the cache's rows for these tokens; empty until the node is expanded
        self.likeliest: list[int] = []  # the likeliest next tokens
        self.log_probs: dict[int, float] = {}  # of those, and of any others that were looked up

    def child(self, token: int) -> Node:
        if token not in self.children:
            self.children[token] = Node(self.clip, (*self.tokens, token))
        return self.children[token]


class TokenTree:
    """The decoder's keys, values and final states for the nodes expanded so far."""

    def __init__(self, network: Network, projection: Projection, audio: EncodedAudio, candidates: int) -> None:
        self._network, self._projection, self._audio, self._candidates = network, projection, audio, candidates
        layers, state, clips = network.dims.n_text_layer, network.dims.n_text_state, len(audio.bias)
        self.tops = [Node(clip, ()) for clip in range(clips)]
        self.size = 0
        self.room: int = network.dims.n_text_ctx - (audio.preamble.bias.shape[3] if audio.preamble else 0)  # tokens
        self._cache = torch.empty(layers, 256 * clips, 2 * state, device=network.device)
        self._states = torch.empty(256 * clips, state + 1, device=network.device)  # the last column is the log total

    def expand(self, steps: Iterable[tuple[Node, int]]) -> None:
        """Run the decoder on the child of each (parent, token). A parent is already expanded, or comes earlier."""
        fresh: list[Node] = []
        for parent, token in sorted(steps, key=lambda step: step[0].clip):
            node = parent.child(token)
            if not node.path:
                node.path = (*parent.path, self.size + len(fresh))
                fresh.append(node)
        self._reserve(self.size + len(fresh))
        limit = PASS_ROWS.get(self._network.device.type, PASS_ROWS["cpu"])
        for start in range(0, len(fresh), limit):
            self._decode(fresh[start : start + limit])

    def look_up(self, steps: Iterable[tuple[Node, int]]) -> None:
        """Add each token to the `log_probs` of its expanded node. This costs one dot product, not a decoder pass."""
        missing = [(node, token) for node, token in steps if token not in node.log_probs]
        if missing:
            states = self._states[self._tensor([node.path[-1] for node, _ in missing])]
            logits = self._projection.logits(states[:, :-1], self._tensor([token for _, token in missing])[:, None])
            for (node, token), value in zip(missing, (logits[:, 0] - states[:, -1]).tolist(), strict=True):
                node.log_probs[token] = min(value, 0.0)

    def _decode(self, nodes: Sequence[Node]) -> None:
        states = self._network.decode(self._rows(nodes), self._audio, self._cache)
        tokens, logits, log_totals = self._projection.best(states, self._candidates)
        self._states[self.size : self.size + len(nodes)] = torch.cat([states, log_totals[:, None]], dim=1)
        self.size += len(nodes)
        log_probs = (logits - log_totals[:, None]).clamp_(max=0)
        for node, likeliest, values in zip(nodes, tokens.tolist(), log_probs.tolist(), strict=True):
            node.likeliest, node.log_probs = likeliest, dict(zip(likeliest, values, strict=True))

    def _rows(self, nodes: Sequence[Node]) -> Rows:
        counts = Counter(node.clip for node in nodes)
        first, seats = nodes[0].clip, max(counts.values())
        longest = max(len(node.path) for node in nodes)
        return Rows(
            tokens=self._tensor([node.tokens[-1] for node in nodes]),
            positions=self._tensor([len(node.path) - 1 for node in nodes]),
            paths=self._tensor([node.path + (0,) * (longest - len(node.path)) for node in nodes]),
            first=self.size,
            clips=slice(first, nodes[-1].clip + 1),
            seats=self._tensor([(clip - first) * seats + i for clip, count in counts.items() for i in range(count)]),
            seats_per_clip=seats,
        )

    def _reserve(self, size: int) -> None:
        if size > len(self._states):
            cache, states = self._cache[:, : self.size], self._states[: self.size]
            self._cache = cache.new_empty(len(cache), 2 * size, cache.shape[2])
            self._states = states.new_empty(2 * size, states.shape[1])
            self._cache[:, : self.size], self._states[: self.size] = cache, states

    def _tensor(self, values: Sequence[int] | Sequence[Tokens]) -> Tensor:
        return torch.from_numpy(np.array(values, np.int64)).to(self._network.device)
