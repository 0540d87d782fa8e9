"""The matrix products behind Whisper, in the quickest form that the processor has."""

import platform
from collections.abc import Callable
from contextlib import nullcontext
from typing import Self

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from personas.files import InputError

Layer = Callable[[Tensor], Tensor]

# Not cuDNN's: it makes a new plan for each shape, and a search seldom has the same shape twice.
GPU_ATTENTION = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Arithmetic(msgspec.Struct, frozen=True):
    """Where the network runs, the type of its matrix products, and whether int8 shortlists the vocabulary."""

    device: torch.device
    dtype: torch.dtype = torch.float32
    int8: bool = False

    @classmethod
    def choose(cls, device: str | None = None, exact: bool = False) -> Self:
        """The quickest choice for a device, or float32 throughout if `exact`. The default device is a GPU if any."""
        name = device or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            place = torch.empty(0, device=name).device
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"device {name!r} cannot be used: {str(error).splitlines()[0]}") from error
        if exact:
            return cls(place)
        if place.type != "cpu":
            return cls(place, torch.float16)
        if not _has_onednn() or torch.backends.cpu.get_cpu_capability() != "AVX512":
            return cls(place)
        dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        return cls(place, dtype, torch.cpu._is_vnni_supported())

    def linear(self, weight: Tensor, bias: Tensor | None = None, gelu: bool = False) -> Layer:
        """A linear layer, followed by GELU if asked."""
        dtype = self.dtype
        weight = weight.to(self.device, dtype)
        bias = None if bias is None else bias.to(self.device, dtype)
        if self.device.type == "cpu" and _has_onednn():
            # oneDNN with weights laid out once: in float32 on AMD processors, twice the speed of torch's own choice.
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, 128)
            after: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")
            return lambda x: torch.ops.mkldnn._linear_pointwise(x.to(dtype), packed, bias, *after)
        if gelu:
            return lambda x: functional.gelu(functional.linear(x.to(dtype), weight, bias))
        return lambda x: functional.linear(x.to(dtype), weight, bias)

    def norm(self, norm: nn.LayerNorm) -> Layer:
        """Layer normalisation, always in float32."""
        weight, bias = norm.weight.to(self.device), norm.bias.to(self.device)
        return lambda x: functional.layer_norm(x, weight.shape, weight, bias, norm.eps)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """Attention with queries that are already scaled.

    Shapes: queries (batch, heads, m, width), keys and values (batch, heads, n, width), bias (batch or 1, 1, 1, n).
    """
    if queries.dtype == torch.bfloat16:  # the fused kernel makes no use of it on a CPU
        return (queries @ keys.mT).add_(bias).softmax(-1) @ values
    with sdpa_kernel(GPU_ATTENTION) if queries.is_cuda else nullcontext():
        return functional.scaled_dot_product_attention(queries, keys, values, bias, scale=1.0)


def _has_onednn() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64") and bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]
