"""Repair five bugs that real packages released, each from one failing test.

    python benchmarks/real_bugs.py --data DIR --work DIR [--model MODEL] [--rounds N]

`--data` holds cases.tsv and one test file for each bug, with `test_bug`, `test_unchanged` and
`test_holdout`. The holdout is taken out while Falsework works, and run on the result afterwards.
`--model scripted` stands for a model that answers with a correct function: it measures everything
but the model. Each reply and each result is saved as it comes, and a second run goes on
from there.
"""

import argparse
import ast
import asyncio
import csv
import hashlib
import json
import shutil
import subprocess
import sys
from contextlib import aclosing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from falsework.core.result import Result
from falsework.core.usage import Usage
from falsework.models import Model, Reply, Request, open_model, profile_of
from falsework.pipeline.load import settings_for
from falsework.pipeline.options import Options
from falsework.pipeline.project import debug_project
from falsework.pipeline.run import open_run
from falsework.sandbox import PROJECT, Sandbox
from falsework.storage import write_atomically
from falsework.workspace.project import Target
from falsework.workspace.project.functions import SourceIndex
from falsework.workspace.project.layout import Layout

FORMAT_VERSION = 2
COLUMNS = ["Bug", "Rank", "Status", "Evidence", "Origin", "Holdout", "Rest of the file"]
COLUMNS += ["Requests", "Tokens in", "Tokens out"]

CORRECT = {
    "split_iter": """
def split_iter(src, sep=None, maxsplit=None):
    if not is_iterable(src):
        raise TypeError('expected an iterable')
    left = None if maxsplit is None else int(maxsplit)
    if left == 0:
        yield list(src)
        return
    marks = None if callable(sep) else [sep] if is_scalar(sep) else frozenset(sep)
    group = []
    for item in src:
        allowed = left is None or left > 0
        if not (allowed and (sep(item) if marks is None else item in marks)):
            group.append(item)
        elif group or sep is not None:
            yield group
            group = []
            left = None if left is None else left - 1
    if group or sep is not None:
        yield group
""",
    "metric": """
def metric(value: float, unit: str = "", precision: int = 3) -> str:
    power = math.floor(math.log10(abs(value))) if value else 0
    if not -24 <= power < 27:
        return scientific(value, precision - 1) + unit
    thousands, extra = divmod(power, 3)
    prefix = "yzafpnμm kMGTPEZY"[thousands + 8].strip()
    digits = format(value / 10 ** (3 * thousands), f".{precision - extra - 1}f")
    joined = not (unit or prefix) or unit in ("°", "′", "″")
    return digits + ("" if joined else " ") + prefix + unit
""",
    "naturalsize": """
def naturalsize(
    value: float | str, binary: bool = False, gnu: bool = False, format: str = "%.1f"
) -> str:
    units = suffixes["gnu" if gnu else "binary" if binary else "decimal"]
    step = 1024 if gnu or binary else 1000
    size = float(value)
    if abs(size) < step:
        return str(int(size)) + ("B" if gnu else " Byte" if abs(size) == 1 else " Bytes")
    for power, unit in enumerate(units, 1):
        text = format % (size / step**power)
        if abs(float(text)) < step:
            break
    return text + unit
""",
    "scientific": """
def scientific(value, precision=2):
    try:
        mantissa, power = f"{float(value):.{int(precision)}e}".split("e")
    except (ValueError, TypeError):
        return value
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{mantissa} x 10{raised}"
""",
    "numeric_range.__getitem__": """
def __getitem__(self, key):
    if isinstance(key, int):
        return self._get_by_index(key)
    if not isinstance(key, slice):
        raise TypeError(
            f'numeric range indices must be integers or slices, not {type(key).__name__}'
        )
    first, last, stride = key.indices(self._len)
    start, stop = (self._start + at * self._step for at in (first, last))
    return numeric_range(start, stop, stride * self._step)
""",
}


class Scripted:
    """Gives one answer, whatever it is asked."""

    name = "scripted"
    local = False
    context = None

    def __init__(self, code: str) -> None:
        self._code = code

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def answer(self, request: Request) -> Reply:
        return Reply(f"```python{self._code}```")

    async def aclose(self) -> None:
        return None


class Saving:
    """A real model whose replies are kept, so that a run that was stopped loses only one."""

    def __init__(self, model: Model, folder: Path) -> None:
        self.name, self.local, self.context = model.name, model.local, model.context
        self.profile = profile_of(model)
        self._model, self._folder = model, folder

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._model.price(input_tokens, output_tokens)

    async def answer(self, request: Request) -> Reply:
        path = self._folder / hashlib.sha256(repr((self.name, request)).encode()).hexdigest()
        if not path.exists():
            reply = await self._model.answer(request)
            write_atomically(path, json.dumps(asdict(reply), indent=1).encode())
        saved = json.loads(path.read_bytes())
        return Reply(saved["text"], saved["cut_off"], Usage(**saved["usage"]))

    async def aclose(self) -> None:
        await self._model.aclose()


def model_named(name: str, function: str, work: Path) -> Model:
    if name == "scripted":
        return Scripted(CORRECT[function])
    if (model := open_model(name)) is None:
        sys.exit("--model must name a model, or be `scripted`.")
    return Saving(model, work / f"replies-{FORMAT_VERSION}")


def installed(case: dict[str, str], work: Path) -> Path:
    """A fresh copy of the buggy release."""
    release = f"{case['package']}=={case['buggy']}"
    kept, project = work / "releases" / release, work / "project"
    if not kept.exists():
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--no-deps"]
        subprocess.run([*install, "--target", kept, release], check=True)
    shutil.rmtree(project, ignore_errors=True)
    return Path(shutil.copytree(kept, project))


def without_holdout(text: str) -> str:
    body = ast.parse(text).body
    holdout = next(node for node in body if getattr(node, "name", "") == "test_holdout")
    rows = text.split("\n")
    return "\n".join(rows[: holdout.lineno - 1] + rows[holdout.end_lineno :])


def holdout_passes(project: Path, test: str) -> bool:
    command = [sys.executable, "-m", "pytest", "-q", test]
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        shutil.copytree(project, folder, dirs_exist_ok=True)
        (folder / "pytest.ini").touch()
        return sandbox.run(command, profile=PROJECT, scratch=folder).ok


def keeps_the_rest(project: Path, faulty: str, changed: str, code: str) -> bool:
    """Whether every line outside the faulty function is as it was."""
    path, _, name = faulty.partition("::")
    module = SourceIndex(Layout(project, project, (project,))).module(path)
    if module is None or changed != path:
        return False
    function = next(function for function in module.functions if function.qualified == name)
    head, tail = module.rows[: function.first - 1], module.rows[function.last :]
    return code.startswith("\n".join(head)) and code.endswith("\n".join(tail))


def rank_of(faulty: str, result: Result) -> int | None:
    suspects = next(step for step in result.steps if step.name == "locate").output.split("\n")
    return suspects.index(faulty) + 1 if faulty in suspects else None


async def scripted_repair(target: Target, code: str) -> Result:
    options = Options(model=Scripted(code))
    async with open_run(settings_for(options), options) as run:
        return (await debug_project(run, target, options)).result


async def measure(
    case: dict[str, str], data: Path, work: Path, model: str, rounds: int | None
) -> dict[str, Any]:
    project, tests = installed(case, work), (data / case["test"]).read_text("utf-8")
    (project / case["test"]).write_text(without_holdout(tests), "utf-8")
    function = case["faulty"].partition("::")[2]
    answering = model_named(model, function, work)
    options = Options(model=answering, rounds=rounds)
    target = Target(project, f"{case['test']}::test_bug", python=Path(sys.executable))
    async with aclosing(answering), open_run(settings_for(options), options) as run:
        result = (await debug_project(run, target, options)).result
    holdout = rest = None
    if result.status == "fixed" and result.code:
        rest = keeps_the_rest(project, case["faulty"], result.files[0].path, result.code)
        (project / result.files[0].path).write_text(result.code, "utf-8")
        (project / case["test"]).write_text(tests, "utf-8")
        holdout = holdout_passes(project, case["test"])
    return {
        "version": FORMAT_VERSION,
        "rank": rank_of(case["faulty"], result),
        "holdout": holdout,
        "rest": rest,
        "result": result.to_dict() | {"code": None, "proposal": None, "files": []},
    }


def row(case: dict[str, str], saved: dict[str, Any]) -> str:
    result = saved["result"]
    cells = (
        f"{case['package']} {case['buggy']} `{case['faulty'].partition('::')[2]}`",
        saved["rank"],
        result["status"],
        result["evidence"] or "",
        result["origin"] + (", a rewrite" if result["rewrite"] else "") if result["origin"] else "",
        {True: "passes", False: "fails", None: ""}[saved["holdout"]],
        {True: "unchanged", False: "changed", None: ""}[saved["rest"]],
        *(result["usage"][count] for count in ("requests", "input_tokens", "output_tokens")),
    )
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", default="scripted")
    parser.add_argument("--rounds", type=int)
    given = parser.parse_args()
    work = given.work.resolve()
    name = given.model.replace("/", "_") + ("" if given.rounds is None else f"-{given.rounds}")
    print(f"| {' | '.join(COLUMNS)} |\n" + "|---" * len(COLUMNS) + "|")
    with (given.data / "cases.tsv").open(encoding="utf-8") as table:
        for case in csv.DictReader(table, delimiter="\t"):
            path = work / f"results-{FORMAT_VERSION}" / name / f"{case['test']}.json"
            if not path.exists():
                saved = asyncio.run(measure(case, given.data, work, given.model, given.rounds))
                write_atomically(path, json.dumps(saved, indent=1).encode())
            print(row(case, json.loads(path.read_bytes())), flush=True)


if __name__ == "__main__":
    main()
