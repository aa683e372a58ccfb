"""Convert safetensors of Llama, Granite or SmolLM3 to GGUF, a few rows at a time, without torch."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

from falsework.errors import ModelError
from falsework.models.embedded.vocabulary import add_vocabulary

_ARCHITECTURES = ("llama", "granite", "smollm3")
"""They have the same tensors, and llama.cpp knows them by the same names as `model_type`."""
_LAYERS_A_POSITIONLESS_ONE = 4
_WIDTHS = {"F32": 4, "F16": 2, "BF16": 2}
_VALUES_AT_ONCE = 1 << 18
_BLOCK = 32
# Smaller models lose too much at four bits, and are quick enough at eight.
_FOUR_BITS_FROM = 1_000_000_000


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]


def check_architecture(folder: Path, name: str) -> dict[str, Any]:
    """Return the model's settings, if it is one that `convert` can convert."""
    try:
        config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        family = config.get("model_type")
    except (OSError, ValueError, AttributeError) as error:
        raise ModelError(
            f"{name} holds neither a GGUF file nor a readable config.json. Name a GGUF file."
        ) from error
    if family not in _ARCHITECTURES:
        raise ModelError(
            "Only safetensors of Granite, SmolLM3 or the Llama architecture can be converted, and "
            f"{name} holds {family!r}. Name a GGUF file or repository of this model instead."
        )
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise ModelError(
            f"{name} scales its positions, which cannot be converted here. "
            "Name a GGUF file or repository of this model instead."
        )
    if family == "smollm3" and not _has_usual_smollm3_layers(config):
        raise ModelError(
            f"{name} arranges its layers otherwise than SmolLM3, and llama.cpp would run it "
            "wrongly. Name another model."
        )
    return config


def _has_usual_smollm3_layers(config: dict[str, Any]) -> bool:
    """Return whether just every fourth layer lacks positions, and none has a sliding window."""
    step = _LAYERS_A_POSITIONLESS_ONE
    stated = config.get("no_rope_layers")
    if stated:
        usual = stated == [int(layer % step != 0) for layer in range(1, len(stated) + 1)]
    else:
        usual = config.get("no_rope_layer_interval", step) == step
    return bool(usual) and not config.get("use_sliding_window")


def convert(
    folder: Path, target: Path, progress: Callable[[int, int], None], kind: Kind | None = None
) -> None:
    """Write `folder` as the GGUF file `target`, with matrices of `kind` (default: by size)."""
    config = check_architecture(folder, str(folder))
    writer = gguf.GGUFWriter(target, config["model_type"])
    try:
        _add_settings(writer, config)
        add_vocabulary(writer, folder, config)
        _write(writer, _list_tensors(folder, config), config, progress, kind)
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise ModelError(
            f"The model in {folder} is damaged or incomplete ({error}). Fetch it again."
        ) from error
    finally:
        writer.close()


def _add_settings(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    rope = config.get("rope_parameters") or config
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(float(rope.get("rope_theta", 10_000)))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    if config["model_type"] == "granite":
        writer.add_attention_scale(float(config.get("attention_multiplier", 1)))
        writer.add_embedding_scale(float(config.get("embedding_multiplier", 1)))
        writer.add_residual_scale(float(config.get("residual_multiplier", 1)))
        writer.add_logit_scale(float(config.get("logits_scaling", 1)))


def _list_tensors(folder: Path, config: dict[str, Any]) -> list[_Tensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = []
    for file in sorted(folder.glob("model*.safetensors")):
        with file.open("rb") as stream:
            length = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(min(length, 100_000_000)))
        for key, entry in header.items():
            if key == "__metadata__" or key.endswith(".inv_freq"):
                continue
            name = names.get_name(key, try_suffixes=(".weight", ".bias"))
            if name is None or entry["dtype"] not in _WIDTHS:
                raise ModelError(
                    f"{file} holds a tensor that cannot be converted ({key}, {entry['dtype']}). "
                    "Name a GGUF file or repository of this model instead."
                )
            offset = 8 + length + entry["data_offsets"][0]
            tensors.append(_Tensor(name, file, offset, entry["dtype"], tuple(entry["shape"])))
    if not tensors:
        raise ValueError("there is no model.safetensors")
    return tensors


def _write(
    writer: gguf.GGUFWriter,
    tensors: list[_Tensor],
    config: dict[str, Any],
    progress: Callable[[int, int], None],
    kind: Kind | None,
) -> None:
    if kind is None:
        large = sum(math.prod(tensor.shape) for tensor in tensors) >= _FOUR_BITS_FROM
        kind = Kind.Q4_0 if large else Kind.Q8_0
    kinds = [_kind_of(tensor, kind) for tensor in tensors]
    for tensor, its_kind in zip(tensors, kinds, strict=True):
        shape = gguf.quants.quant_shape_to_byte_shape(tensor.shape, its_kind)
        writer.add_tensor_info(tensor.name, shape, np.dtype(np.uint8), math.prod(shape), its_kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for done, (tensor, its_kind) in enumerate(zip(tensors, kinds, strict=True)):
        progress(done, len(tensors))
        rows = np.concatenate([gguf.quantize(part, its_kind) for part in _read(tensor)])
        writer.write_tensor_data(_pair_up_rotary_rows(tensor.name, rows, config))
    progress(len(tensors), len(tensors))


def _kind_of(tensor: _Tensor, matrices: Kind) -> Kind:
    if len(tensor.shape) == 1:
        return Kind.F32
    if tensor.shape[-1] % _BLOCK:
        return Kind.F16
    # These two choose the next token directly, so their errors are not averaged away.
    if matrices == Kind.Q4_0 and tensor.name in ("token_embd.weight", "output.weight"):
        return Kind.Q8_0
    return matrices


def _read(tensor: _Tensor) -> Iterator[NDArray[np.float32]]:
    width = math.prod(tensor.shape[1:])
    step = max(1, _VALUES_AT_ONCE // width)
    with tensor.file.open("rb") as stream:
        stream.seek(tensor.offset)
        for first in range(0, tensor.shape[0], step):
            rows = min(step, tensor.shape[0] - first)
            data = stream.read(rows * width * _WIDTHS[tensor.dtype])
            yield _widen(data, tensor.dtype).reshape(rows, *tensor.shape[1:])


def _widen(data: bytes, dtype: str) -> NDArray[np.float32]:
    if dtype == "BF16":
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(data, "<f2" if dtype == "F16" else "<f4").astype(np.float32)


def _pair_up_rotary_rows(name: str, rows: NDArray[Any], config: dict[str, Any]) -> NDArray[Any]:
    """Interleave the two halves of each query or key head, as llama.cpp expects them."""
    heads = config["num_attention_heads"]
    if ".attn_k." in name:
        heads = config.get("num_key_value_heads") or heads
    elif ".attn_q." not in name:
        return rows
    return rows.reshape(heads, 2, -1, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)
