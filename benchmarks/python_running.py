"""What running Python in the sandbox costs, as a ratio to bare forks that do the same calls.

The bare side forks, compiles, calls and pipes back pickled results, with no confinement and no
limits. The two sides take turns, and the best round of each counts. A second table gives what
observing a call costs, as a ratio to a run that reports only its value.
"""

import argparse
import os
import pickle
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.languages.protocol import Conditions
from falsework.languages.python.runtime import run, run_many
from falsework.sandbox import Sandbox

ENTRY = Signature("sums", owner="Solution")
CODE = """
class Solution:
    def sums(self, numbers):
        if not numbers:
            return []
        totals, total = [], 0
        for number in sorted(numbers):
            total += number
            totals.append(total % 1009)
        return totals
"""
OBSERVED = {
    "state put back": Conditions(),
    "effects too": Conditions(effects=True),
    "coverage too": Conditions(effects=True, cover=True),
}


def bare(codes: Sequence[str], inputs: Sequence[Args]) -> list[Any]:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        with os.fdopen(writing, "wb") as pipe:
            for code in codes:
                names: dict[str, Any] = {}
                exec(code, names)  # this file's own program
                for args in inputs:
                    pickle.dump(names["Solution"]().sums(*pickle.loads(pickle.dumps(args))), pipe)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as results:
        values = [pickle.load(results) for _ in range(len(codes) * len(inputs))]
    os.waitpid(child, 0)
    return values


def values(outcomes: Callable[[], Any]) -> list[Any]:
    return [outcome.value for outcome in outcomes()]


def compare(title: str, ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int) -> None:
    sides = (partial(values, ours), theirs)
    if sides[0]() != sides[1]():
        raise SystemExit(f"{title}: the two sides disagree")
    best = [float("inf")] * 2
    for _ in range(rounds):
        for at, side in enumerate(sides):
            start = time.perf_counter()
            side()
            best[at] = min(best[at], time.perf_counter() - start)
    print(f"{title:42} {best[0] * 1e3:7.1f} ms {best[1] * 1e3:7.1f} ms {best[0] / best[1]:5.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not read: the workloads are generated")
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    draw = random.Random(0)

    def inputs(*sizes: int) -> list[Args]:
        return [([draw.randrange(10**6) for _ in range(size)],) for size in sizes]

    workloads = {
        "1 small input": inputs(10),
        "100 small inputs": inputs(*[10] * 100),
        "100 inputs, 3 of them with 100,000 items": inputs(*[10] * 97, *[10**5] * 3),
    }
    variants = [CODE.replace("1009", str(modulus)) for modulus in range(1, 1001)]
    (small,) = inputs(10)
    print(f"{'':42} {'sandbox':>10} {'bare':>10}")
    with Sandbox() as sandbox:
        for title, given in workloads.items():
            ours = partial(run, sandbox, CODE, ENTRY, given, Conditions())
            compare(title, ours, partial(bare, [CODE], given), rounds)
        ours = partial(run_many, sandbox, variants, ENTRY, small, Conditions(cpu=0.02))
        compare("1,000 variants on one input", ours, partial(bare, variants, [small]), rounds)
        print(f"\n{'':42} {'observed':>10} {'plain':>10}")
        for title, given in {
            "300 small": inputs(*[10] * 300),
            "3 large": inputs(*[10**5] * 3),
        }.items():
            plain = partial(run, sandbox, CODE, ENTRY, given, Conditions(keep_state=True))
            for asked, conditions in OBSERVED.items():
                observed = partial(run, sandbox, CODE, ENTRY, given, conditions)
                compare(f"{title} inputs, {asked}", observed, partial(values, plain), rounds)


if __name__ == "__main__":
    main()
