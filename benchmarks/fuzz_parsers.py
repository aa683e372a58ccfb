"""Fuzz the readers of what users and models write, for crashes and for super-linear time.

Usage: python benchmarks/fuzz_parsers.py [--seconds 60] [--seed 0] [TARGET]...

A text is a sound one, edited with pieces of the reader's own syntax. One in 25 has a stretch
repeated, and then eight times as often: in step with the input, that costs eight times as much.
"""

import argparse
import json
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from falsework.core.signature import Parameter, Signature, Type
from falsework.errors import InputError
from falsework.inputs import Domain
from falsework.intake.constraints import read_constraints
from falsework.intake.notebook_task import exercises
from falsework.intake.program_task import read_either
from falsework.intake.statements import read_statement
from falsework.languages import language_named
from falsework.strategies.replies import read_code, read_sections
from falsework.text.notebook import read_notebook

_SHORT = 1500
"""Characters of a repeated stretch, in the shorter of the two texts."""
_GROWTH, _SUSPECT = 8, 24
_NOTICEABLE, _ENDLESS = 0.05, 2.0

PROGRAMS = {
    "python": 'def f(xs, k):\n    """Sum.\n    """\n    return sum(xs) - k  # total\n',
    "cpp": "/* Sum. */\nint f(vector<int>& xs, int k) {\n    return xs[0] - k;\n}\n",
    "java": "class Solution {\n    int f(int[] xs, int k) {\n        return xs[0] - k;\n    }\n}\n",
}
INTS = Type("list", (Type("int"),))
ENTRY = Signature("f", parameters=(Parameter("xs", INTS), Parameter("k", Type("int"))))
WIDE = Signature(
    "f",
    parameters=(
        *ENTRY.parameters,
        Parameter("s", Type("str")),
        Parameter("grid", Type("list", (INTS,))),
        Parameter("root", Type("tree")),
    ),
)


@dataclass(frozen=True)
class Target:
    read: Callable[[str, int], object]
    """Reads a text in the way that the number picks."""
    sound: list[str]
    pieces: list[str]


def reply(text: str, way: int) -> None:
    name = list(PROGRAMS)[way % 3]
    language = language_named(name)
    read_sections(text, ["Cases", "Reference"])
    code = read_code(text, language, ENTRY, PROGRAMS[name])
    if code and len(text) < _SHORT:
        language.splice(PROGRAMS[name], code, ENTRY)


def examples(text: str, way: int) -> None:
    given = {"tests" if way % 4 == 0 else "description": text}
    code = "print(input())\n" if way % 4 == 1 else PROGRAMS["python"]
    with suppress(InputError):
        read_either(code, language="python", name="a.py", **given)  # type: ignore[arg-type]


def statement(text: str, way: int) -> None:
    code = ('print(input("Enter n: "))', "def f(xs, k):\n    print(k)\n", "print(1)")[way % 3]
    with suppress(InputError):
        read_either(code, language="python", name="a.py", description=read_statement(text))


def comments(text: str, way: int) -> None:
    name = list(PROGRAMS)[way % 2]
    with suppress(InputError):
        read_either(PROGRAMS[name] + text, language=name, name="a")


def package(text: str, way: int) -> None:
    """The text is a package's settings, and also its statement."""
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        Path(folder, "statement").mkdir()
        for name in ("problem.xml" if "<" in text[:9] else "problem.yaml", "statement/problem.tex"):
            Path(folder, name).write_text(text)
        read_statement(Path(folder))


def notebook(text: str, way: int) -> None:
    """The text is a notebook's JSON, or else its cells with `---` between them."""
    if not text.startswith("{"):
        cells = [{"cell_type": "code", "metadata": {}, "source": s} for s in text.split("---\n")]
        text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})
    with tempfile.NamedTemporaryFile("w") as file, suppress(InputError):
        print(text, file=file, flush=True)
        read = read_notebook(Path(file.name))
        exercises(read, None)
        assert read.encode(read.text) == read.raw
        json.loads(read.restore(read.text.replace("x", "y\n", way % 3)))


def constraints(text: str, way: int) -> None:
    entry = WIDE if way % 2 else ENTRY
    found = read_constraints(text, entry, [])
    if len(text) < _SHORT and way % 5 == 0:
        domain = Domain(entry, found, [])
        for args in domain.sample(2, way):
            next(iter(domain.smaller(args)), None)


def _split(pieces: str) -> list[str]:
    return [*pieces.split("¦"), *" \t\n\"'`\\()[]{},.:=-*#1a_<>"]


TARGETS = {
    "replies": Target(
        reply,
        [
            form.format(name, code)
            for name, code in PROGRAMS.items()
            for form in (
                "## Reference\nThe fix:\n```{0}\n{1}```\nIt's done.\n",
                "<think>Try\n```\n{1}```\n</think>\n<code>\n{1}</code>",
                "The sign was wrong, so use this:\n{1}\nThat is all there is.\n{1}",
            )
        ],
        _split(
            '```¦```\n¦```python\n¦~~~\n¦"""¦\'\'\'¦/*¦*/¦//¦R"(¦<think>¦</think>¦<code>¦</code>¦'
            "&lt;¦def g(x):\n¦class A:\n¦    return x\n¦import os\n¦int g() {¦};\n¦...¦> ¦"
            "**Cases**:"
        ),
    ),
    "examples": Target(
        examples,
        [
            'Example 1:\nInput: xs = [1,null,"a"], k = 2\nOutput: 2, xs = [1,2,_]\nNote: so.',
            "<p><b>Input:</b> xs = [1]<br>k = 10<sup>2</sup></p><pre>Output: 0.5</pre>",
            ">>> f([1], 2)\n3\n>>> x = 1\nf([2], k=1) == 3 - 1 = 2\n"
            "For k = 1 the output should be 2.",
            "Sample Input 1\n```\n1 2\n```\nSample Output 1\n3\n\nReturn them in any order.",
            "| xs | k | Output |\n|---|---|---|\n| [1] | 2 | {1: (2,)} |\n",
            '{"args": [[1], 2], "expected": {"a": 1.5}}\n',
            "import a\n@pytest.mark.parametrize('k', [1, 2])\ndef test_f(k):\n"
            "    assert f([1], k) == 2\nclass TestF:\n"
            "    def test_g(self):\n        assert f([], 1)\n",
        ],
        _split(
            "Input:¦Output:¦Input\n¦Output\n¦Expected: 1\n¦>>> ¦f(¦f(1) = 1\n¦=>¦|¦**¦$¦<!--¦"
            "<b>¦<a x=¦&amp;¦“¦⁵¦10^¦1e999¦0x¦set(¦List.of(¦null¦k = ¦assert ¦ + 1¦return ¦"
            "any order¦```\n¦\ud800"
        ),
    ),
    "statements": Target(
        statement,
        [
            "Time limit: 1 s\nInput\nThe second line contains n.\nOutput\n"
            "One integer, right-aligned.\n"
            "Sample Input 1\nCopy\n2\n1 2\nSample Output 1\nCase 1: 3.50\nWe have 1+2=3.\n",
            "Sample Input 1\tSample Output 1\n2\n1 2\n3\n| Input | Output |\n|-|-|\n"
            "| 1<br>2 | 3 |\n",
            "Sample Input\nSTDIN   Function\n-----   ----\n2       n = 2\nSample Output\n4\n",
            "Here is a sample run:\n$ python a.py\nEnter n: 4\nIt is 4\n\nHow many?\n2\n2\n",
            "<h2>Example</h2><table><tr><th>Input</th><th>Output</th></tr>\n"
            "<tr><td><pre><div>1</div></pre></td><td>2<br>3</td></tr>\n</table><p>1<k</p>",
            "Print k.\nprint(f([1], 2))\nExpected output:\n2\nInput: xs = [], k = 1\nOutput: a b\n",
            '{"timeLimit": 1000, "tests": [{"input": "1\\n", "output": "2"}]}',
        ],
        _split(
            "Sample Input\n¦Output\n¦Example\n¦```\n¦\n\n¦    ¦|¦<pre>¦</pre>¦<div>¦"
            "<tr>¦<td>¦<br>¦<!¦"
            "<![¦&#¦Enter n: ¦print ¦I expected 1¦f(1)¦9 ¦word ¦…¦time limit 1"
        ),
    ),
    "comments": Target(
        comments,
        [
            "xs = [1]\nprint(f(xs, 2))  # should be 3\nf([], 1)\n# => -1\n"
            "# Input: 1\n# Output: 2\n",
            "/**\n * Given xs.\n * Input: [1], 1\n * Output: 0\n */\ncout << f({1}, 1); // 0\n",
        ],
        _split('#¦# \n¦//¦/*¦*/¦"""¦f(¦xs¦Output¦should be ¦@lc ¦if x:\n¦);'),
    ),
    "packages": Target(
        package,
        [
            "type: [pass-fail]\nlimits:\n  time_limit: 2\nvalidator_flags: float_tolerance 1e-6\n"
            "name: &n \\section*{Input} \\emph{a}~b % c\nsource: *n\n",
            '<problem><judging><testset name="tests"><time-limit>1</time-limit></testset></judging>'
            '<assets><checker name="c"><source path="problem.xml"/></checker></assets></problem>',
        ],
        _split(
            "&a ¦*a¦!!¦- ¦: ¦? ¦<a>¦</a>¦&#0;¦../¦.inf¦2001-13-45¦\\t{¦\\section¦!!int ¦!!bool "
        ),
    ),
    "notebooks": Target(
        notebook,
        [
            "%time x\ndef f(x):\n    !ls\n    return x\n---\nn = 1\n"
            "assert f(n) == 1\n---\n%%sh\nls\n",
            '{"cells": [{"cell_type": "code", "metadata": {}, "outputs": [], '
            '"source": ["x = 1\\n", '
            '"x"]}], "metadata": {"kernelspec": {"language": "python"}}, "nbformat": 4}',
        ],
        _split('---\n¦assert f(1)\n¦def g(x): 1\n¦%¦!¦?¦;¦\f¦\r¦"source": 1, ¦null¦3¦[]¦\\ud800'),
    ),
    "constraints": Target(
        constraints,
        [
            "Constraints:\n1 <= k <= xs.length <= 10^5\n-2^31 <= xs[i] <= 2^31 - 1\n"
            "All the values of xs are unique.\nxs is sorted in ascending order.",
            "Given an m x n grid.\nConstraints:\nm == grid.length\nn == grid[i].length\n"
            "1 <= m * n <= 105\ngrid[i][j] is 0 or 1.\ns consists of only '(' and ')'.",
            "It is guaranteed that k is odd.\nConstraints:\nThe number of nodes in the tree is in "
            "the range [0, 100].\n0 <= Node.val < 2 * k\n1 <= s.length, len(xs) <= 5",
        ],
        _split(
            " <= ¦ < ¦ == ¦ != ¦^¦10^9¦0¦999¦1.5¦1e9¦ / ¦ % ¦ + ¦xs¦xs[i]¦.length¦k¦min(¦sum(¦|¦"
            " and ¦ or ¦ is ¦ not ¦ in the range ¦ consists of ¦Constraints:\n¦²¦!"
        ),
    ),
}


def edited(target: Target, chance: random.Random) -> str:
    text = chance.choice(target.sound)
    for _ in range(chance.choice((0, 1, 2, 4, 8))):
        at = chance.randrange(len(text) + 1)
        cut = chance.choice((0, 0, 1, 3, 12))
        text = text[:at] + chance.choice([*target.pieces, ""]) + text[at + cut :]
    return text


def stretch(target: Target, text: str, chance: random.Random) -> tuple[str, str, str]:
    """The text in three parts, of which the second is to be repeated."""
    at = chance.randrange(len(text) + 1)
    if chance.random() < 0.5:
        return text[:at], "".join(chance.choices(target.pieces, k=chance.randint(1, 2))), text[at:]
    start = text.rfind("\n", 0, at) + 1
    end = text.find("\n", at + chance.randrange(60)) + 1 or len(text)
    return text[:start], text[start:end] or " ", text[end:]


class TooSlow(BaseException):
    pass


def _give_up(*_: object) -> None:
    raise TooSlow


def timed(target: Target, text: str, way: int) -> float:
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, _ENDLESS)
    try:
        target.read(text, way)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - start


def place_of(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    last = next((f for f in reversed(frames) if "/falsework/" in f.filename), frames[-1])
    return f"{type(error).__name__} at {re.sub('.*/falsework/', '', last.filename)}:{last.lineno}"


def fuzz(name: str, seconds: float, seed: int) -> int:
    target, chance = TARGETS[name], random.Random(seed)
    findings: set[str] = set()
    end = time.process_time() + seconds
    for way in count():
        if time.process_time() > end:
            break
        text, finding = edited(target, chance), None
        shown: object = text
        try:
            timed(target, text, way)
            if chance.random() < 0.04:
                shown = before, middle, after = stretch(target, text, chance)
                times = _SHORT // len(middle) + 1
                short = timed(target, before + middle * times + after, way)
                long = timed(target, before + middle * times * _GROWTH + after, way)
                if long > max(_NOTICEABLE, _SUSPECT * short):
                    finding = f"{long / short:.0f} times as slow, {long:.2f} s"
        except (Exception, TooSlow) as error:
            finding = place_of(error)
        if finding and finding not in findings:
            findings.add(finding)
            print(f"{name}: {finding}, way {way}: {shown!r}", flush=True)
    print(f"{name}: {way:,} texts, {len(findings)} findings")
    return len(findings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    parser.add_argument("--seconds", type=float, default=60, help="of CPU, for each target")
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    signal.signal(signal.SIGPROF, _give_up)
    sys.exit(bool(sum(fuzz(name, flags.seconds, flags.seed) for name in flags.targets)))


if __name__ == "__main__":
    main()
