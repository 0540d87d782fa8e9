"""Whisper's weights: found in a folder or fetched from Hugging Face, and loaded into openai-whisper's model."""

import re
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
from torch.overrides import TorchFunctionMode
from whisper.model import ModelDimensions, Whisper

from personas.files import InputError
from recognition.hub import fetched

FILES = ("config.json", "model.safetensors")
SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v2|-v3|-v3-turbo)?")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")

# Parts of Hugging Face's tensor names, and openai-whisper's words for them, in the order they are replaced.
RENAMINGS = {
    "model.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
}


class Config(msgspec.Struct, frozen=True):
    """What we need of a checkpoint's config.json."""

    num_mel_bins: int
    vocab_size: int
    d_model: int
    max_source_positions: int
    max_target_positions: int
    encoder_attention_heads: int
    encoder_layers: int
    decoder_attention_heads: int
    decoder_layers: int

    def dimensions(self) -> ModelDimensions:
        audio = self.max_source_positions, self.d_model, self.encoder_attention_heads, self.encoder_layers
        text = self.max_target_positions, self.d_model, self.decoder_attention_heads, self.decoder_layers
        return ModelDimensions(self.num_mel_bins, *audio, self.vocab_size, *text)


class _Uninitialised(TorchFunctionMode):
    """Leaves out the drawing of random initial weights, which takes longer than loading the real ones."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return kwargs["tensor"] if getattr(func, "__module__", None) == "torch.nn.init" else func(*args, **kwargs or {})


def default_whisper(language: str) -> str:
    """The size used when none is named. Outside English, smaller ones get most synthetic sentences wrong."""
    return "tiny.en" if language == "en" else "small"


def load_whisper(name: str | Path) -> Whisper:
    """The stock model in float32 on the CPU. `name` is a size (`tiny.en`), a hub name or a folder."""
    config_path, weights_path = (checkpoint_file(str(name), file) for file in FILES)
    try:
        config = msgspec.json.decode(config_path.read_text(encoding="utf-8-sig"), type=Config)
    except (OSError, ValueError) as error:
        raise InputError(f"{config_path}: not a Whisper configuration: {error}") from error
    try:
        tensors = safetensors.torch.load_file(weights_path)
        tensors.pop("proj_out.weight", None)  # a copy of the token embedding
        with _Uninitialised():
            model = Whisper(config.dimensions())
        model.load_state_dict({_renamed(key): tensor for key, tensor in tensors.items()})
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"{weights_path}: cannot be read: {error}") from error
    except RuntimeError as error:
        raise InputError(f"{weights_path}: its tensors are not those of the Whisper in {config_path.name}") from error
    return model.eval().requires_grad_(False)


def save_whisper(model: Whisper, name: str | Path, folder: Path) -> None:
    """Write `FILES` for a model that was loaded from `name`, with the same configuration and names of tensors."""
    config_path, weights_path = (checkpoint_file(str(name), file) for file in FILES)
    with safetensors.safe_open(weights_path, "pt") as file:
        keys = set(file.keys()) - {"proj_out.weight"}
    state = model.state_dict()
    (folder / FILES[0]).write_bytes(config_path.read_bytes())
    tensors = {key: state[_renamed(key)].contiguous() for key in keys}
    (folder / FILES[1]).write_bytes(safetensors.torch.save(tensors, {"format": "pt"}))


def checkpoint_file(name: str, file: str) -> Path:
    """Where one of `FILES` lies on disk. The network is used only for a file that is not in the cache."""
    folder = Path(name).expanduser()
    if (folder / file).is_file():
        return folder / file
    if SIZE.fullmatch(name.lower()):
        return _fetched(f"openai/whisper-{name.lower()}", file)
    if folder.is_dir():
        raise InputError(f"{folder}: has no {file}; a Whisper folder holds {' and '.join(FILES)}")
    if HUB_NAME.fullmatch(name) and not folder.parent.is_dir():
        return _fetched(name, file)
    raise InputError(f"{name}: not a folder, a Whisper size (such as tiny.en or base) or a hub name (owner/model)")


def _fetched(repository: str, file: str) -> Path:
    files = f"{' and '.join(FILES)} from https://huggingface.co/{repository}"
    return fetched(repository, file, f"save {files} in a folder and give it as --whisper")


def _renamed(key: str) -> str:
    for theirs, ours in RENAMINGS.items():
        key = key.replace(theirs, ours)
    return key
