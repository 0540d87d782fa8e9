"""Whisper's encoder and decoder, rearranged for many short clips with many hypotheses each.

The weights and the mathematics are those of `whisper.model`. Sums between layers stay in float32.
"""

import itertools
from collections.abc import Callable, Sequence

import msgspec
import torch
from torch import Tensor
from torch.nn import functional
from whisper.audio import log_mel_spectrogram
from whisper.model import ResidualAttentionBlock, Whisper

from recognition.arithmetic import Arithmetic, Layer, attend
from recognition.audio import Samples
from recognition.window import CELLS, FRAME, FULL_WINDOW, PADDING_LEVEL, window_frames

ENCODER_FRAMES = {"cpu": 512, "cuda": 24_000}  # frames in one pass; on a CPU, few enough to stay in its cache


class Preamble(msgspec.Struct, frozen=True):
    """Tokens that come before all of a clip's hypotheses, and are stored once for them."""

    memory: Tensor  # self-attention keys and values: (layers, 2, clips, heads, tokens, width)
    bias: Tensor  # minus infinity past each clip's own tokens: (clips, 1, 1, tokens)
    lengths: Tensor  # (clips,)


class EncodedAudio(msgspec.Struct, frozen=True):
    """What the decoder needs of a batch of clips. A clip's hypotheses all share it."""

    memory: Tensor  # cross-attention keys and values: (layers, 2, clips, heads, frames, width)
    bias: Tensor  # the log of how many frames each one stands for: (clips, 1, 1, frames)
    preamble: Preamble | None = None


class Rows(msgspec.Struct, frozen=True):
    """Tokens to decode, one to a row, each with its own history. All are of shape (rows,) except `paths`."""

    tokens: Tensor
    positions: Tensor
    paths: Tensor  # where the cache holds each of the row's tokens so far, ending with its own: (rows, longest)
    first: int  # the rows go in the cache from here on
    clips: slice  # the clips that the rows belong to lie within this
    seats: Tensor  # each row's place in a table of `clips` by `seats_per_clip`
    seats_per_clip: int

    def by_clip(self, x: Tensor) -> Tensor:
        """(rows, heads, n) as (clips, heads, seats, n), so that one product serves all the rows of a clip."""
        table = x.new_zeros((self.clips.stop - self.clips.start) * self.seats_per_clip, *x.shape[1:])
        return table.index_copy_(0, self.seats, x).view(-1, self.seats_per_clip, *x.shape[1:]).transpose(1, 2)

    def by_row(self, x: Tensor) -> Tensor:
        """The way back."""
        return x.transpose(1, 2).flatten(0, 1).index_select(0, self.seats)


class Block:
    """One transformer layer, with query, key and value in a single product."""

    def __init__(self, block: ResidualAttentionBlock, arithmetic: Arithmetic) -> None:
        linear, norm, own, cross = arithmetic.linear, arithmetic.norm, block.attn, block.cross_attn
        scale = (own.query.out_features // own.n_head) ** -0.5
        no_bias = torch.zeros_like(own.value.bias)
        self.heads: int = own.n_head
        self.own_norm, self.own_out = norm(block.attn_ln), linear(own.out.weight, own.out.bias)
        self.query_key_value = linear(
            torch.cat([own.query.weight * scale, own.key.weight, own.value.weight]),
            torch.cat([own.query.bias * scale, no_bias, own.value.bias]),
        )
        self.mlp_norm = norm(block.mlp_ln)
        self.widen = linear(block.mlp[0].weight, block.mlp[0].bias, gelu=True)
        self.narrow = linear(block.mlp[2].weight, block.mlp[2].bias)
        if cross is not None:
            self.cross_norm, self.cross_out = norm(block.cross_attn_ln), linear(cross.out.weight, cross.out.bias)
            self.cross_query = linear(cross.query.weight * scale, cross.query.bias * scale)
            self.cross_key_value = linear(
                torch.cat([cross.key.weight, cross.value.weight]), torch.cat([no_bias, cross.value.bias])
            )

    def feed_forward(self, x: Tensor) -> Tensor:
        return self.narrow(self.widen(self.mlp_norm(x)))

    def split(self, x: Tensor, parts: int) -> Tensor:
        """(batch, length, parts * heads * width) as (parts, batch, heads, length, width)."""
        return x.view(*x.shape[:2], parts, self.heads, -1).permute(2, 0, 3, 1, 4)


class Network:
    """Everything in Whisper but the output projection."""

    def __init__(self, model: Whisper, arithmetic: Arithmetic) -> None:
        encoder, decoder, device = model.encoder, model.decoder, arithmetic.device
        self.dims, self.device, self._dtype = model.dims, device, arithmetic.dtype
        self._convolutions = [convolution(layer, arithmetic) for layer in (encoder.conv1, encoder.conv2)]
        self._frame_positions: Tensor = encoder.positional_embedding.to(device)
        self._encoder = [Block(block, arithmetic) for block in encoder.blocks]
        self._encoder_norm = arithmetic.norm(encoder.ln_post)
        self.embedding: Tensor = decoder.token_embedding.weight.to(device)
        self._token_positions: Tensor = decoder.positional_embedding.to(device)
        self._decoder = [Block(block, arithmetic) for block in decoder.blocks]
        self._decoder_norm = arithmetic.norm(decoder.ln)
        self._in_full: list[Tensor] = []  # each encoder layer's attention over a full window of padding
        self._corrections: dict[int, list[Tensor]] = {}  # by window size

    def encode(self, clips: Sequence[Samples], sizes: Sequence[int]) -> EncodedAudio:
        """Encode each clip in a window of its own size, so that its neighbours in the batch make no difference."""
        dims, frames = self.dims, max(sizes)
        shape = dims.n_text_layer, 2, len(clips), dims.n_text_head, frames, dims.n_text_state // dims.n_text_head
        memory = torch.zeros(shape, dtype=self._dtype, device=self.device)
        bias = memory.new_full((len(clips), 1, 1, frames), -torch.inf)
        for size, run in itertools.groupby(range(len(clips)), sizes.__getitem__):
            indices, count = list(run), max(1, ENCODER_FRAMES.get(self.device.type, 0) // size)
            for start in indices[::count]:
                part = slice(start, min(start + count, indices[-1] + 1))
                bias[part, 0, 0, :size] = window_frames(size)[1].log().to(bias)
                features = self._features(clips[part], size)
                for layer, block in enumerate(self._decoder):
                    memory[layer, :, part, :, :size] = block.split(block.cross_key_value(features), 2)
        return EncodedAudio(memory, bias)

    def decode(self, rows: Rows, audio: EncodedAudio, cache: Tensor) -> Tensor:
        """Each row's final state (rows, state). Its keys and values go in `cache`: (layers, capacity, 2 * state).

        A row's history may include earlier rows of the same call, so one call can decode a whole tree.
        """
        (count, longest), state, preamble = rows.paths.shape, self.dims.n_text_state, audio.preamble
        before = preamble.lengths[rows.clips][rows.seats // rows.seats_per_clip] if preamble else 0
        x = self.embedding[rows.tokens] + self._token_positions[rows.positions + before]
        unused = torch.arange(longest, device=self.device) > rows.positions[:, None]
        mask = x.new_zeros(count, longest).masked_fill_(unused, -torch.inf)[:, None, None]
        for layer, (block, stored) in enumerate(zip(self._decoder, cache, strict=True)):
            projected = block.query_key_value(block.own_norm(x)).float()
            stored[rows.first : rows.first + count] = projected[:, state:]
            keys, values = block.split(functional.embedding(rows.paths, stored), 2)
            queries = block.split(projected[:, None, :state], 1)[0]
            if preamble:
                read = _attend_after(preamble, layer, rows, queries, keys, values, mask)
            else:
                read = attend(queries, keys, values, mask)
            x += block.own_out(read.flatten(1))

            queries = rows.by_clip(block.cross_query(block.cross_norm(x)).view(count, block.heads, -1))
            keys, values = audio.memory[layer, :, rows.clips]
            x += block.cross_out(rows.by_row(attend(queries, keys, values, audio.bias[rows.clips])).flatten(1))
            x += block.feed_forward(x)
        return self._decoder_norm(x)

    def prime(self, audio: EncodedAudio, preambles: Sequence[Sequence[int]]) -> EncodedAudio:
        """The same clips, for a decoder that has already read these tokens: at least one for each."""
        lengths = torch.tensor([len(tokens) for tokens in preambles], device=self.device)
        longest = max(map(len, preambles))
        tokens = torch.tensor([[*each, *[0] * (longest - len(each))] for each in preambles], device=self.device)
        x = self.embedding[tokens] + self._token_positions[:longest]
        causal, memory = x.new_full((longest, longest), -torch.inf).triu_(1), []
        for block, (keys, values) in zip(self._decoder, audio.memory, strict=True):
            own = block.split(block.query_key_value(block.own_norm(x)), 3)
            memory.append(own[1:].float())
            if block is not self._decoder[-1]:  # nothing reads the last layer's output
                x += block.own_out(attend(own[0], own[1], own[2], causal.to(own)).transpose(1, 2).flatten(2))
                queries = block.split(block.cross_query(block.cross_norm(x)), 1)[0]
                x += block.cross_out(attend(queries, keys, values, audio.bias).transpose(1, 2).flatten(2))
                x += block.feed_forward(x)
        bias = causal[lengths - 1, None, None]
        return EncodedAudio(audio.memory, audio.bias, Preamble(torch.stack(memory), bias, lengths))

    def _features(self, clips: Sequence[Samples], size: int) -> Tensor:
        mels = [log_mel_spectrogram(torch.tensor(clip), self.dims.n_mels, size * FRAME - len(clip)).T for clip in clips]
        if size == FULL_WINDOW:
            return self._transform(torch.stack(mels), lambda _, cells: cells)
        if size not in self._corrections:
            self._corrections[size] = self._calibrate(size)
        return self._transform(torch.stack(mels), lambda layer, cells: cells + self._corrections[size][layer])

    def _calibrate(self, size: int) -> list[Tensor]:
        """For each layer, what the cells' attention lacks against the full window's, when both hold only padding."""
        padding = torch.full((1, 2 * FULL_WINDOW, self.dims.n_mels), PADDING_LEVEL)
        if not self._in_full:
            self._transform(padding, lambda _, cells: cells, record=self._in_full.append)
        positions, corrections = window_frames(size)[0][-CELLS:], []

        def correct(layer: int, cells: Tensor) -> Tensor:
            wanted = self._in_full[layer][:, positions]
            corrections.append(wanted - cells)
            return wanted

        self._transform(padding[:, : 2 * size], correct)
        return corrections

    def _transform(
        self, mels: Tensor, correct: Callable[[int, Tensor], Tensor], record: Callable[[Tensor], None] | None = None
    ) -> Tensor:
        """The encoder, over spectrograms of shape (clips, 2 * frames, mels). `correct` amends the cells' attention."""
        x = mels.to(self.device)
        for convolution in self._convolutions:
            x = convolution(x)
        positions, widths = window_frames(x.shape[1])
        bias = widths.log().to(x)[None, None, None]
        x = x + self._frame_positions[positions]
        for layer, block in enumerate(self._encoder):
            queries, keys, values = block.split(block.query_key_value(block.own_norm(x)), 3)
            attended = block.own_out(attend(queries, keys, values, bias).transpose(1, 2).flatten(2))
            attended[:, -CELLS:] = correct(layer, attended[:, -CELLS:])
            if record:
                record(attended)
            x = x + attended  # not in place, since adaptation takes gradients through this
            x = x + block.feed_forward(x)
        return self._encoder_norm(x).to(self._dtype)


def _attend_after(
    preamble: Preamble, layer: int, rows: Rows, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor
) -> Tensor:
    """Each row's attention over its clip's preamble and its own tokens, under one softmax."""
    shared_keys, shared_values = preamble.memory[layer, :, rows.clips]
    shared = rows.by_row(rows.by_clip(queries[:, :, 0]) @ shared_keys.mT + preamble.bias[rows.clips])
    own = (queries * keys).sum(3) + mask[:, 0]
    shared, own = torch.cat([shared, own], 2).softmax(2).tensor_split([shared.shape[2]], 2)
    return rows.by_row(rows.by_clip(shared) @ shared_values) + (own[..., None] * values).sum(2)


def convolution(layer: torch.nn.Conv1d, arithmetic: Arithmetic) -> Layer:
    """A convolution of width three and its GELU, as a linear layer over (batch, time, channels)."""
    linear = arithmetic.linear(layer.weight.transpose(1, 2).flatten(1), layer.bias, gelu=True)
    stride = layer.stride[0]

    def convolve(x: Tensor) -> Tensor:
        padded = functional.pad(x, (0, 0, 1, 1))
        return linear(torch.cat([padded[:, tap : tap + x.shape[1] : stride] for tap in range(3)], dim=2))

    return convolve
