"""Whole language models of a few thousand parameters, with seeded weights."""

import json

import numpy as np

WIDTH, LAYERS, HEADS, KEY_HEADS = 32, 4, 4, 2
CHAT = "{% for message in messages %}{{ message.content }}{% endfor %}"
# As byte-level tokenizers spell them: a line break is Ċ and a space is Ġ.
TOKENS = ["):Ċ", "):", *map(chr, range(33, 127)), "Ċ", "Ġ", "<|end|>"]
SETTINGS = {
    "llama": {},
    "granite": {
        "attention_multiplier": 0.11,
        "embedding_multiplier": 3.0,
        "residual_multiplier": 0.6,
        "logits_scaling": 2.0,
    },
    "smollm3": {"no_rope_layers": [1, 1, 1, 0], "no_rope_layer_interval": 4},
}


def write_tiny_model(folder, family="llama", template=CHAT, spread=0.25, **settings):
    """Write the files of a hub repository. With a `spread` of 0 all tokens are equally likely."""
    folder.mkdir()
    last = len(TOKENS) - 1
    config = {
        "model_type": family,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KEY_HEADS,
        "num_hidden_layers": LAYERS,
        "max_position_embeddings": 8192,
        "rms_norm_eps": 1e-5,
        "rope_theta": 50.0,
        "tie_word_embeddings": True,
        "vocab_size": len(TOKENS),
        **dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id"), last),
    }
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    files = {
        "config.json": config | SETTINGS[family] | settings,
        "tokenizer.json": {
            "pre_tokenizer": {"type": "ByteLevel"},
            "model": {"vocab": vocabulary, "merges": [") :", "): Ċ"]},
            "added_tokens": [{"id": last, "content": TOKENS[last], "special": True}],
        },
        "tokenizer_config.json": {"chat_template": template, "eos_token": TOKENS[last]},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    random = np.random.RandomState(0)
    tensors = {
        f"model.{name}.weight": random.normal(len(shape) == 1, spread, shape)
        for name, shape in _shapes()
    }
    write_safetensors(folder / "model.safetensors", tensors)
    return folder


def write_safetensors(path, tensors):
    """Store the arrays as bfloat16."""
    header, data = {}, b""
    for name, values in tensors.items():
        raw = (values.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += raw
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def _shapes():
    yield "embed_tokens", (len(TOKENS), WIDTH)
    yield "norm", (WIDTH,)
    for layer in (f"layers.{number}" for number in range(LAYERS)):
        for name in ("input_layernorm", "post_attention_layernorm"):
            yield f"{layer}.{name}", (WIDTH,)
        for name in ("self_attn.q", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"):
            yield f"{layer}.{name}_proj", (WIDTH, WIDTH)
        for name in ("self_attn.k", "self_attn.v"):
            yield f"{layer}.{name}_proj", (WIDTH // HEADS * KEY_HEADS, WIDTH)
