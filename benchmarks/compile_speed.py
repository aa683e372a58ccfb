"""Compiling and testing one program, beside the plain compiler and one run of the same program.

Falsework's time is that of a sandbox which has already compiled another program, as it has for
every candidate of a repair. The time of the first program in a new sandbox is shown too. The plain
side gets the same flags and LeetCode's includes, and a `main` that does nothing.

    python benchmarks/compile_speed.py --data DIR
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from falsework.bench.datasets import load
from falsework.core.task import Task
from falsework.intake.function_task import read_task
from falsework.languages import Conditions, language_named
from falsework.languages.cpp import toolchain
from falsework.languages.cpp import unit as cpp_unit
from falsework.languages.java import unit as java_unit
from falsework.languages.native.stores import toolchains
from falsework.sandbox import COMPILER, Sandbox

_SUPPLIED = ("Pair.java", "javafx/Pair.java")
_PLAIN = replace(COMPILER, memory_rule="resident", environment={"ASAN_OPTIONS": "detect_leaks=0"})


def ours(sandbox: Sandbox, task: Task) -> None:
    language, entry = language_named(task.language), task.spec.signature
    inputs = [case.args for case in task.spec.examples]
    if entry is None or language.compile(sandbox, task.code):
        raise SystemExit("A solution did not compile.")
    if not all(
        o.returned for o in list(language.run(sandbox, task.code, entry, inputs, Conditions()))
    ):
        raise SystemExit("A solution did not run.")


def plain(sandbox: Sandbox, task: Task) -> None:
    """Confined as well, since the programs are foreign; that adds about 10 ms a command."""
    if task.language == "cpp":
        found = toolchain.find(sandbox, toolchains())
        program = cpp_unit.unit(task.code, (), task.code).text.partition(
            f'#line 1 "{cpp_unit.DRIVER}"'
        )[0]
        files = {"a.cpp": f"#include <bits/stdc++.h>\n{program}\nint main() {{}}\n"}
        commands = [[str(found.compiler), *found.flags, "a.cpp", "-o", "a"], ["./a"]]
    else:
        program, *supplied = java_unit.unit(task.code).sources
        main = "class Plain { public static void main(String[] words) { new Solution(); } }"
        files = {
            "Solution.java": f"{program}\n{main}",
            **dict(zip(_SUPPLIED, supplied, strict=False)),
        }
        commands = [["javac", "-d", ".", *files], ["java", "Plain"]]
    with sandbox.scratch() as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        for command in commands:
            end = sandbox.run(command, profile=_PLAIN, limits=toolchain.LIMITS, scratch=folder)
            if not end.ok:
                raise SystemExit(f"{command[0]} failed: {end.stderr.decode()[:500]}")


def timed(work: Callable[[], None]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def tasks(language: str, data: Path | None, count: int) -> list[Task]:
    problems = list({item.slug: item for item in load("debugbench", language, data)}.values())
    random.Random(0).shuffle(problems)
    usual = [p for p in problems if "class Solution {" in p.solution][:count]
    return [read_task(p.solution, language=language, description=p.description) for p in usual]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a clone of DebugBench")
    parser.add_argument("--programs", type=int, default=12)
    options = parser.parse_args()
    for language in ("cpp", "java"):
        opener, first, *rest = tasks(language, options.data, options.programs + 2)
        with Sandbox() as sandbox:
            ours(sandbox, opener)  # builds the toolchain, if the cache lacks it
        with Sandbox() as sandbox:
            cold = timed(partial(ours, sandbox, first)), timed(partial(plain, sandbox, first))
            pairs = [
                (timed(partial(ours, sandbox, task)), timed(partial(plain, sandbox, task)))
                for task in rest
            ]
        mine, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
        ratios = [a / b for a, b in pairs]
        ratio = statistics.median(ratios)
        print(
            f"{language}: {mine:.2f} s against {theirs:.2f} s; ratio {ratio:.2f}"
            f" (medians of {len(pairs)}; worst {max(ratios):.2f}). First in a new sandbox: "
            f"{cold[0]:.2f} s against {cold[1]:.2f} s."
        )


if __name__ == "__main__":
    main()
