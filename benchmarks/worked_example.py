"""The paper's worked example: a fix that passes both examples, and is wrong.

The candidate closes the docstring but tries the component values from the largest down. The
dataset's solution stands in for a correct reference, and for a scripted model's right I3 reply.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import falsework
from falsework.bench.datasets import load
from falsework.models import Reply, Request

# Unlike the dataset's solution, it tries every set of edges to cut.
REFERENCE = """
def componentValue(nums, edges):
    best = 0
    for cut in range(1 << len(edges)):
        group = list(range(len(nums)))
        for index, (a, b) in enumerate(edges):
            if not cut >> index & 1:
                group = [group[b] if g == group[a] else g for g in group]
        totals = {sum(n for n, g in zip(nums, group) if g == each) for each in group}
        if len(totals) == 1:
            best = max(best, bin(cut).count("1"))
    return best
"""


@dataclass
class Scripted:
    """Stands by the wrong candidate in A1, and answers I3 rightly."""

    replies: dict[str, str]
    name: str = "scripted"
    local: bool = False
    context: int | None = None

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def answer(self, request: Request) -> Reply:
        return Reply(self.replies[request.step])

    async def aclose(self) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    items = load("debugbench", "python", parser.parse_args().data)
    item = next(item for item in items if item.id == "python/unclosed-string/9")
    wrong = item.solution.replace("range(1, total//2+1)", "range(total//2, 0, -1)")
    assert wrong != item.solution
    models = {"no model": "none", "scripted": Scripted({"A1": wrong, "I3": item.solution})}
    for name, model in models.items():
        result = falsework.fix(
            item.buggy_code, item.description, candidates=[wrong], reference=REFERENCE, model=model
        )
        right = "range(1, total//2+1)" in (result.code or "")
        print(f"{name}: {result.status}, {result.evidence}, from {result.origin}, right: {right}")
        print(*(f"  {doubt.text}" for doubt in result.doubts), sep="\n")
        print(next(step.output for step in result.steps if step.name == "I1"))


if __name__ == "__main__":
    main()
