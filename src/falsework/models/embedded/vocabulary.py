"""A byte-level tokenizer and its chat template, as GGUF metadata."""

import json
from pathlib import Path
from typing import Any

import gguf

from falsework.errors import ModelError


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitting_rule(tokenizer, folder))
    tokens = [f"[PAD{number}]" for number in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(tokens)
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number], types[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer.get("added_tokens", ()):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], types[added["id"]] = added["content"], kind
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    for name, add in (("bos", writer.add_bos_token_id), ("eos", writer.add_eos_token_id)):
        if token := settings.get(f"{name}_token"):
            add(tokens.index(token if isinstance(token, str) else token["content"]))
    template = _chat_template(folder, settings)
    writer.add_add_bos_token("bos_token" in template)
    writer.add_chat_template(template)


def _splitting_rule(tokenizer: dict[str, Any], folder: Path) -> str:
    """Return llama.cpp's name for the tokenizer's way of splitting text before merging."""
    rule = tokenizer.get("pre_tokenizer") or {}
    steps = rule.get("pretokenizers", [rule])
    kinds = [step.get("type") for step in steps]
    if kinds == ["Digits", "ByteLevel"]:
        return "smollm"
    if kinds == ["ByteLevel"]:
        return "gpt-2"
    if kinds == ["Split", "ByteLevel"] and r"\p{N}{1,3}|" in steps[0]["pattern"].get("Regex", ""):
        return "llama-bpe"
    raise ModelError(
        f"The tokenizer in {folder} is of a kind that cannot be converted here. "
        "Name a GGUF file or repository of this model instead."
    )


def _chat_template(folder: Path, settings: dict[str, Any]) -> str:
    file = folder / "chat_template.jinja"
    template = file.read_text("utf-8") if file.exists() else settings.get("chat_template")
    if isinstance(template, list):
        template = {entry["name"]: entry["template"] for entry in template}.get("default")
    if not isinstance(template, str):
        raise ModelError(
            f"The model in {folder} has no chat template. Name an instruction-tuned model."
        )
    return template
