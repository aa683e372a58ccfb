"""Time and peak memory of the embedded model against `transformers` `generate`.

    python benchmarks/embedded_vs_transformers.py --model ID --transformers-python OTHER/bin/python

The other environment needs torch and transformers. Each side runs in a process of its own, one
after the other, on the same bugs and threads, greedily. `transformers` and `embedded` write the
whole function, and `edit` writes the one line that `sr-exec` first asks for.
"""

import argparse
import asyncio
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

BUGS = (
    (
        "Merge the overlapping intervals. merge([[1, 9], [2, 3]]) must return [[1, 9]].",
        """def merge(intervals):
    merged = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = end
        else:
            merged.append([start, end])
    return merged
""",
    ),
    (
        "Find the target's index in a sorted list, or -1. find([4], 4) must return 0.",
        """def find(items, target):
    low, high = 0, len(items) - 1
    while low < high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return -1
""",
    ),
    (
        "Measure the longest run of one letter. longest_run('aabb') must return 2.",
        """def longest_run(text):
    best = run = 0
    previous = None
    for letter in text:
        run = run + 1 if letter == previous else run
        best = max(best, run)
        previous = letter
    return best
""",
    ),
)
PREFILL = "```python\ndef"
STOP = "```"
MOST_TOKENS = 200

Ask = Callable[[str, str], tuple[str, int]]
"""From an aim and its code to the reply and how many tokens it took."""


def whole_function(aim: str, code: str) -> str:
    return f"{aim}\n\n```python\n{code}```\n\nFix the bug."


def load_edit(options: argparse.Namespace) -> Ask:
    from falsework.models import open_model
    from falsework.strategies.ask import request
    from falsework.strategies.line_edits import OPENING, Listing, edit_grammar
    from falsework.strategies.prompts import prompt

    model = open_model(f"embedded:{options.model}")
    assert model is not None

    def ask(aim: str, code: str, most: int = MOST_TOKENS) -> tuple[str, int]:
        text = prompt("line_edits", problem=aim, code=f"```python\n{code}```", failure="")
        grammar = edit_grammar(Listing.of(code, code).lines())
        asked = replace(
            request("A1", "python", text), prefill=OPENING, grammar=grammar, expected_tokens=most
        )
        reply = asyncio.run(model.answer(asked))
        return reply.text, reply.usage.output_tokens

    ask("Hello.", "pass\n", 1)
    return ask


def load_embedded(options: argparse.Namespace) -> Ask:
    from falsework.models import Message, Request, open_model

    model = open_model(f"embedded:{options.model}")
    assert model is not None

    def ask(aim: str, code: str, most: int = MOST_TOKENS) -> tuple[str, int]:
        messages = (Message("user", whole_function(aim, code)),)
        request = Request(messages, prefill=PREFILL, stop=(STOP,), expected_tokens=most)
        reply = asyncio.run(model.answer(request))
        return reply.text, reply.usage.output_tokens

    ask("Hello.", "pass\n", 1)
    return ask


def load_transformers(options: argparse.Namespace) -> Ask:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(options.threads)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=options.dtype)

    def ask(aim: str, code: str, most: int = MOST_TOKENS) -> tuple[str, int]:
        messages = [{"role": "user", "content": whole_function(aim, code)}]
        text = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        inputs = tokenizer(text + PREFILL, return_tensors="pt", add_special_tokens=False)
        output = model.generate(
            **inputs, do_sample=False, max_new_tokens=most, stop_strings=STOP, tokenizer=tokenizer
        )
        written = output[0, inputs["input_ids"].shape[1] :]
        return PREFILL + tokenizer.decode(written, skip_special_tokens=True), len(written)

    ask("Hello.", "pass\n", 1)
    return ask


SIDES = {"edit": load_edit, "embedded": load_embedded, "transformers": load_transformers}


def measure(options: argparse.Namespace) -> dict[str, Any]:
    started = time.monotonic()
    ask = SIDES[options.side](options)
    loaded = time.monotonic()
    replies = [ask(*bug) for bug in BUGS]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "load": loaded - started,
        "seconds": (time.monotonic() - loaded) / len(replies),
        "tokens": sum(tokens for _, tokens in replies) / len(replies),
        "megabytes": peak / (2**20 if sys.platform == "darwin" else 2**10),
        "replies": [text for text, _ in replies],
    }


def compare(options: argparse.Namespace) -> None:
    from falsework.models.embedded.machine import thread_count
    from falsework.models.embedded.weights import obtain

    obtain(options.model, lambda _: None)
    settings = [f"--model={options.model}", f"--dtype={options.dtype}"]
    settings.append(f"--threads={thread_count()}")
    print(*settings, end="\n\n")
    print("| | Load, s | A reply, s | Tokens a reply | Peak memory, MB |\n|---|---|---|---|---|")
    sides = []
    for side in SIDES:
        python = options.transformers_python if side == "transformers" else sys.executable
        output = subprocess.check_output([python, __file__, f"--side={side}", *settings])
        sides.append(json.loads(output.splitlines()[-1]))
        row = "| {} | {load:.1f} | {seconds:.1f} | {tokens:.0f} | {megabytes:.0f} |"
        print(row.format(side, **sides[-1]), flush=True)
    edit, ours, theirs = sides
    for name, side in (("edit", edit), ("embedded", ours)):
        ratios = (f"{side[key] / theirs[key]:.2f}" for key in side if key != "replies")
        print(f"| ratio of {name} |", " | ".join(ratios), "|")
    same = sum(one == other for one, other in zip(ours["replies"], theirs["replies"], strict=True))
    print(f"\n{same} of {len(BUGS)} replies are the same on both sides.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="a hub id")
    parser.add_argument("--transformers-python", default=sys.executable)
    parser.add_argument("--dtype", default="float32", choices=("float32", "bfloat16"))
    parser.add_argument("--side", choices=SIDES, help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        print(json.dumps(measure(options)))
    else:
        compare(options)


if __name__ == "__main__":
    main()
