"""How CPU time and memory grow with each kind of input, at ten and a hundred times the usual size.

Usage: python benchmarks/scaling.py [WORD...]  (only the workloads whose names hold a word)

Each measurement has a process of its own, so that no cache carries over. Time includes the
sandbox's processes. Memory is the growth of the peak resident size of Falsework's own process.
"""

import argparse
import json
import multiprocessing
import resource
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection

from falsework import check, fix
from falsework.intake.function_task import read_task
from falsework.languages import language_named
from falsework.languages.reach import excerpt
from falsework.strategies.replies import read_code
from falsework.text.diff import readable_diff
from falsework.text.source import source_from_text
from falsework.verify.cosmetics import is_rewrite, restore_layout

Work = Callable[[], object]

ADD = "def add(a, b):\n    return a + b\n"
SPEC = "Add them.\n\nInput: a = 1, b = 2\nOutput: 3\n"
PYTHON = '''def f{0}(xs):
    """Total {0}."""
    total = {0}
    for x in xs:
        if x > 0:
            total += x
    return total

'''
NATIVE = """// Total {0}.
int f{0}(int n) {{
    int total = {0};
    for (int i = 0; i < n; i++) {{
        total += i;
    }}
    return total;
}}

"""
RIGHT = {"python": ADD, "cpp": "int add(int a, int b) {\n    return a + b;\n}\n"}
RIGHT["java"] = RIGHT["cpp"]


@dataclass(frozen=True)
class Workload:
    name: str
    usual: int
    prepare: Callable[[int], Work]


def repeated(template: str, count: int) -> str:
    return "".join(template.format(n, n + 1) for n in range(count))


def file_of(language: str, functions: int) -> str:
    others = repeated(PYTHON if language == "python" else NATIVE, functions)
    body = others + RIGHT[language].replace("+", "-")
    return f"class Solution {{\n{body}}}\n" if language == "java" else body


def from_file_to_diff(language: str, functions: int, *, reformatted: bool = False) -> Work:
    """All that is done with a source file, short of running it."""
    code, reader = file_of(language, functions), language_named(language)
    whole = code.replace("a - b", "a + b").replace("x > 0", "x>0")
    reply = f"Try this.\n```{language}\n{whole if reformatted else RIGHT[language]}```\n"

    def work() -> None:
        entry = read_task(code, language=language, description=SPEC).spec.signature
        excerpt(code, reader, entry)
        fixed = reader.splice(code, read_code(reply, reader, entry, code) or "", entry)
        assert not is_rewrite(code, fixed, reader)
        diff = readable_diff(source_from_text(code), restore_layout(code, fixed, reader), "a")
        assert diff.count("\n+") == 2, diff

    return work


def whole_fix(functions: int) -> Work:
    code = file_of("python", functions) + repeated("print(f{0}([1]))\n", functions)

    def work() -> None:
        # Quick repairs have a budget of their own, whatever the size.
        result = fix(code, SPEC, model="none", candidates=[ADD], quick_repairs=False)
        assert result.status == "fixed"

    return work


def description(examples: int) -> Work:
    example = "<p>Case {0} is “odd”.</p><pre><b>Input:</b> a = {0}, b = 1\nOutput: {1}</pre>\n"
    text = repeated(example, examples) + "Constraints:\n0 ≤ a, b ≤ 10⁵\n"

    def work() -> None:
        assert len(read_task(ADD, description=text).tests) == examples

    return work


def tested(code: str, tests: str) -> Work:
    def work() -> None:
        assert check(code, tests=tests, model="none").evidence == "tested"

    return work


def tests_of(template: str, count: int) -> Work:
    return tested(ADD, repeated(template, count))


def reply(paragraphs: int) -> Work:
    thought = repeated(
        "It's {0}, so try\n```python\ndef add(a, b):\n    return {1}\n```\n", paragraphs
    )
    text = f"<think>{thought}</think>{thought}So:\n```python\n{ADD}```"

    def work() -> None:
        assert read_code(text, language_named("python"), None, ADD.replace("+", "-")) == ADD

    return work


def returned(items: int) -> Work:
    test = {"args": [items], "expected": [[n, n / 4] for n in range(items)]}
    return tested("def f(n):\n    return [[i, i / 4] for i in range(n)]\n", json.dumps(test))


def printed(lines: int) -> Work:
    test = {"args": [f"{lines}\n"], "expected": repeated("{0}.5\n", lines)}
    code = "for i in range(int(input())):\n    print(f'{i}.50')\n"
    return tested(code, json.dumps(test))


WORKLOADS = [
    Workload("Python file, to the diff (functions)", 10, partial(from_file_to_diff, "python")),
    Workload("C++ file, to the diff (functions)", 10, partial(from_file_to_diff, "cpp")),
    Workload("Java file, to the diff (functions)", 10, partial(from_file_to_diff, "java")),
    Workload(
        "Python file that comes back reformatted (functions)",
        5,
        partial(from_file_to_diff, "python", reformatted=True),
    ),
    Workload("Python file, a whole `fix` (functions)", 5, whole_fix),
    Workload("HTML description (examples)", 20, description),
    Workload(
        "`check`, JSON Lines (cases)",
        100,
        partial(tests_of, '{{"args": [{0}, 1], "expected": {1}}}\n'),
    ),
    Workload(
        "`check`, assert lines (cases)", 100, partial(tests_of, "assert add({0}, 1) == {1}\n")
    ),
    Workload(
        "`check`, pytest functions that must be run (tests)",
        2,
        partial(tests_of, "def test_{0}():\n    assert add({0}, 1) > {0}\n"),
    ),
    Workload("Reply with thoughts and drafts (drafts)", 10, reply),
    Workload("`check`, a function's result (rows)", 1000, returned),
    Workload("`check`, a program's output (lines)", 2000, printed),
]


def _measure(workload: Workload, size: int, answer: Connection) -> None:
    work = workload.prepare(size)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = _cpu()
    work()
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    answer.send((_cpu() - start, grown / 1024))


def _cpu() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(workload: Workload, size: int) -> tuple[float, float]:
    """Seconds of CPU, and megabytes."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_measure, args=(workload, size, theirs))
    process.start()
    theirs.close()
    seconds, megabytes = ours.recv()
    process.join()
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    words = parser.parse_args().words or [""]
    print("| Input | Usual size | CPU, s | ×10 | ×100 | Memory, MB | ×10 | ×100 |")
    print("|---" * 8 + "|")
    for workload in WORKLOADS:
        if any(word in workload.name for word in words):
            workload.prepare(1)()  # so that imports are not measured
            times, sizes = zip(
                *(measure(workload, workload.usual * n) for n in (1, 10, 100)), strict=True
            )
            cells = [f"{times[0]:.3f}", *(f"{each / times[0]:.1f}" for each in times[1:])]
            cells += [f"{sizes[0]:.1f}", *(f"{each / sizes[0]:.1f}" for each in sizes[1:])]
            print(f"| {workload.name} | {workload.usual:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
