"""Check converted weights against `transformers`' logits on the same text.

    python benchmarks/converter_logits.py --model ID --transformers-python OTHER/bin/python

The other environment needs torch and transformers. The converted model is the four-bit one that
users get, so the two agree only roughly. A wrong conversion agrees almost nowhere.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
from contextlib import closing
from typing import Any

from embedded_vs_transformers import BUGS

TEXT = "\n".join(f"# {aim}\n{code}" for aim, code in BUGS)
POSITIONS = 100
MOST_RANKED = 40


def expected(model_id: str) -> dict[str, Any]:
    """Return the text's tokens, and after each the likeliest next one with its probability."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(model_id)(TEXT, add_special_tokens=False)["input_ids"]
    model = AutoModelForCausalLM.from_pretrained(model_id, dtype="bfloat16")
    with torch.no_grad():
        best = model(torch.tensor([tokens])).logits[0].float().softmax(-1).max(-1)
    return {"tokens": tokens, "best": best.indices.tolist(), "chance": best.values.tolist()}


def compare(model_id: str, theirs: dict[str, Any]) -> None:
    from falsework.models.embedded.engine import Engine
    from falsework.models.embedded.weights import obtain

    tokens, agreed, gaps = theirs["tokens"], 0, []
    with closing(Engine(obtain(model_id, lambda _: None))) as engine:
        same_tokens = engine.call("/tokenize", {"content": TEXT})["tokens"] == tokens
        for at in range(len(tokens) - POSITIONS, len(tokens)):
            body = {"prompt": tokens[: at + 1], "n_predict": 1, "n_probs": MOST_RANKED}
            (step,) = engine.call("/completion", body | {"id_slot": 0})["completion_probabilities"]
            ours = {each["id"]: math.exp(each["logprob"]) for each in step["top_logprobs"]}
            agreed += max(ours, key=ours.__getitem__) == theirs["best"][at]
            gaps.append(abs(ours.get(theirs["best"][at], 0) - theirs["chance"][at]))
    print(
        f"{model_id}: {'the same' if same_tokens else 'OTHER'} tokens; the likeliest next one is "
        f"the same at {agreed} of {POSITIONS} places, and its probability differs by "
        f"{statistics.mean(gaps):.3f} on average"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="a hub id")
    parser.add_argument("--transformers-python", default=sys.executable)
    parser.add_argument("--expected", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.expected:
        print(json.dumps(expected(options.model)))
        return
    command = [options.transformers_python, __file__, "--expected", f"--model={options.model}"]
    compare(options.model, json.loads(subprocess.check_output(command).splitlines()[-1]))


if __name__ == "__main__":
    main()
