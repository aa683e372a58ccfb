"""Repair the real bugs of fix_commits.py, and judge each fix against the maintainers'.

    python benchmarks/project_repair.py ARM --clones DIR --python PYTHON --out DIR
        [--unseen] [--limit N] [--item ID] [--jobs N] [--model NAME] [--base-url URL]

ARM is one of:
  first-request  Stops at the first request, and looks for the faulty source in it.
  true-diff      A scripted model answers every request with the maintainers' diff.
  falsework      `falsework fix --pytest NODE` with `--model`.
  alone          The same model in a plain loop (model_alone.py).
  issue          `falsework fix --issue`, for each commit with a report `ID.md` in `--reports`.
                 The project has none of the commit's tests.

Each item is saved under OUT/ARM as it ends, so a second run goes on with the rest. `--limit`
takes the projects in turn. `--jobs` items are in flight, of which `--busy` are starting or being
judged at a time, while the others wait for the model. A fix is right if it passes the
commit's tests and `falsework diff`'s comparison finds no call on which it differs from the
maintainers' fix.
"""

import argparse
import asyncio
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, aclosing
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from fix_commits import (
    FixCommit,
    content,
    export,
    git,
    hidden_failures,
    load,
    true_diff,
    write_buggy,
)
from model_alone import repair_alone

import falsework
from falsework.changes.side_effects import side_effects
from falsework.errors import FalseworkError, ModelError
from falsework.models import CHARACTERS_A_TOKEN, Model, Reply, Request, open_model, profile_of
from falsework.sandbox import Sandbox
from falsework.storage import write_atomically
from falsework.workspace.project import Target

Record = dict[str, Any]
Files = dict[str, bytes | None]

ARMS = ("first-request", "true-diff", "falsework", "alone", "issue")
REPLY_SECONDS = 1500
MOST_TOKENS = 8000
ABOUT_THE_SUITE = ("Failing both before and after", "Not checked, because", "Flaky, so not")
"""Doubts that are about other tests, and warn nobody against the fix."""


class Scripted:
    """A capable model whose reply is a function of the request."""

    name, local, context = "scripted", False, None

    def __init__(self, reply: Callable[[Request], str]) -> None:
        self._reply = reply

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def answer(self, request: Request) -> Reply:
        return Reply(self._reply(request))

    async def aclose(self) -> None:
        pass


class Watched:
    """Keeps a model's exchanges, and calls `on_wait` before each wait for a real one."""

    def __init__(self, model: Model, on_wait: Callable[[], object]) -> None:
        self.name, self.local, self.context = model.name, model.local, model.context
        self.profile, self.price = profile_of(model), model.price
        self.exchanges: list[Record] = []
        self._model, self._on_wait = model, on_wait

    async def answer(self, request: Request) -> Reply:
        exchange = {"step": request.step, "request": request.messages[-1].content}
        self.exchanges.append(exchange)
        if not isinstance(self._model, Scripted):
            self._on_wait()
        reply = await self._model.answer(request)
        exchange["reply"] = reply.text
        return reply

    async def aclose(self) -> None:
        await self._model.aclose()


def model_for(fix: FixCommit, given: argparse.Namespace) -> Model:
    def refuse(_: Request) -> str:
        raise ModelError("Only the first request is wanted.", permanent=True)

    if given.arm == "first-request":
        return Scripted(refuse)
    if given.arm == "true-diff":
        diff = true_diff(fix, given.clones)
        return Scripted(lambda _: diff)
    model = open_model(given.model, base_url=given.base_url, timeout=REPLY_SECONDS)
    if model is None:
        raise SystemExit(f"The arm {given.arm} needs --model.")
    return model


async def attempt(
    fix: FixCommit, folder: Path, model: Watched, given: argparse.Namespace
) -> tuple[Record, Files]:
    """Return what the arm claims, and the files that it changes."""
    if given.arm == "alone":
        claimed, files = await repair_alone(folder, fix.shown, model, given.python)
        return {"claimed": claimed, "doubted": False}, files
    failure: Record = {"pytest": fix.shown}
    if given.arm == "issue":
        failure = {"issue": given.reports / f"{fix.id}.md"}
    quick = given.arm != "first-request"
    result = await falsework.fix_async(
        folder, model=model, python=given.python, quick_repairs=quick, **failure
    )
    record = {
        "claimed": result.status == "fixed",
        "doubted": any(not doubt.text.startswith(ABOUT_THE_SUITE) for doubt in result.doubts),
        **{name: getattr(result, name) for name in ("status", "evidence", "origin", "summary")},
        "doubts": [doubt.text for doubt in result.doubts],
        "warnings": result.warnings,
        "error": result.error,
        "diff": result.diff,
    }
    return record, {f.path: None if f.code is None else f.code.encode() for f in result.files}


async def judged(fix: FixCommit, folder: Path, files: Files, given: argparse.Namespace) -> Record:
    """Run the commit's tests on a fix, and compare it with the maintainers'."""
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).unlink(missing_ok=True)
        if data is not None:
            (folder / path).write_bytes(data)
    failures = await asyncio.to_thread(hidden_failures, fix, given.clones, folder, given.python)
    if failures or given.arm == "true-diff":
        return {"hidden_failures": failures}
    clone = given.clones / fix.project
    paths = {*fix.sources, *(path for path in files if path.endswith(".py"))}
    ours = {p: (folder / p).read_bytes() if (folder / p).exists() else None for p in paths}
    ours = {path: data for path, data in ours.items() if data != content(clone, fix.commit, path)}
    with tempfile.TemporaryDirectory() as temporary, Sandbox() as sandbox:
        theirs = Path(temporary).resolve() / fix.project
        export(clone, fix.commit, theirs)
        target = Target(theirs, python=given.python)
        changes = await side_effects(sandbox, target, theirs, ours, failing=[]) if ours else []
    # The maintainers' own helpers and unrelated additions are no behaviour that a fix must share.
    shared = [change for change in changes if change.change == "changed"]
    return {
        "hidden_failures": [],
        "differences": [
            {"name": c.name, "call": found.call, "theirs": found.before, "ours": found.after}
            for c in shared
            if (found := c.counterexample)
        ],
        "unchecked": [change.name for change in shared if change.verdict == "unchecked"],
    }


def faulty_places(fix: FixCommit, clones: Path) -> list[list[str]]:
    """Return the old lines of each hunk. One that only adds has the lines on either side."""
    clone, places = clones / fix.project, []
    for path in fix.sources:
        rows = (content(clone, f"{fix.commit}^", path) or b"").decode().splitlines()
        diff = git(clone, "diff", "-U0", f"{fix.commit}^", fix.commit, "--", path).decode()
        for start, length in re.findall(r"^@@ -(\d+)(?:,(\d+))?", diff, re.MULTILINE):
            first, count = max(int(start) - 1, 0), int(length or 1)
            places.append([row for row in rows[first : first + (count or 2)] if row.strip()])
    return [place for place in places if place]


def first_request(fix: FixCommit, model: Watched, clones: Path) -> Record:
    text = next((e["request"] for e in model.exchanges if e["step"] == "action"), "")
    written = "\n".join(row for row in text.split("\n") if row.strip())
    shown = ["\n".join(place) in written for place in faulty_places(fix, clones)]
    tokens = len(text) // CHARACTERS_A_TOKEN
    return {"tokens": tokens, "places": len(shown), "places_shown": sum(shown)}


async def run_item(fix: FixCommit, given: argparse.Namespace, busy: asyncio.Semaphore) -> Record:
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as starting:
        await busy.acquire()
        starting.callback(busy.release)
        model, began = Watched(model_for(fix, given), starting.close), time.monotonic()
        folder = Path(temporary).resolve() / fix.project
        if given.arm == "issue":
            export(given.clones / fix.project, f"{fix.commit}^", folder)
        else:
            write_buggy(fix, given.clones, folder)
        async with aclosing(model):
            record, files = await attempt(fix, folder, model, given)
        record["seconds"] = round(time.monotonic() - began, 1)
        starting.close()
        if record["claimed"]:
            async with busy:
                record |= await judged(fix, folder, files, given)
            record["files"] = {p: d and d.decode(errors="replace") for p, d in files.items()}
    if given.arm in ("first-request", "true-diff"):
        record |= first_request(fix, model, given.clones)
    return {"id": fix.id, **record, "exchanges": model.exchanges}


def is_only_wording(difference: Record) -> bool:
    """Return whether both fixes raise the same type of error, whose text no model can guess."""
    theirs, ours = (re.match(r"raises [\w.]+", difference[side]) for side in ("theirs", "ours"))
    return bool(theirs and ours and theirs[0] == ours[0])


def counts(record: Record) -> dict[str, bool]:
    passes = record["claimed"] and not record["hidden_failures"]
    differences = record.get("differences", ())
    right = passes and all(map(is_only_wording, differences))
    found = {
        "items": True,
        "claimed as fixed": record["claimed"],
        "pass the hidden tests": passes,
        "behave as the maintainers' fix too": right and "differences" in record,
        "of those, with a definition that was not compared": right
        and bool(record.get("unchecked")),
        "of those, with another wording of an error": right and bool(differences),
        "wrong, and claimed without a doubt": record["claimed"]
        and not (right or record["doubted"]),
    }
    if "tokens" in record:
        fits = 0 < record["tokens"] <= MOST_TOKENS
        found["first request holds a changed place"] = fits and record["places_shown"] > 0
        found["first request holds every changed place"] = (
            fits and record["places_shown"] == record["places"]
        )
    return found


def chosen(given: argparse.Namespace) -> list[FixCommit]:
    fixes = [fix for fix in load() if fix.unseen == given.unseen]
    if given.arm == "issue":
        fixes = [fix for fix in load() if (given.reports / f"{fix.id}.md").exists()]
    projects = dict.fromkeys(fix.project for fix in fixes)
    in_turn = zip_longest(*([fix for fix in fixes if fix.project == each] for each in projects))
    ordered = [fix for fix in chain(*in_turn) if fix and (not given.item or fix.id in given.item)]
    return ordered[: given.limit]


async def run_all(given: argparse.Namespace) -> None:
    in_flight, busy = asyncio.Semaphore(given.jobs), asyncio.Semaphore(given.busy)
    places = {given.out / given.arm / f"{fix.id}.json": fix for fix in chosen(given)}

    async def run_and_save(place: Path, fix: FixCommit) -> None:
        async with in_flight:
            try:
                record = await run_item(fix, given, busy)
            except FalseworkError as error:
                print(f"{fix.id}: not saved: {error}", flush=True)
                return
        write_atomically(place, json.dumps(record, indent=1).encode())
        print(fix.id, [name for name, holds in counts(record).items() if holds][1:], flush=True)

    await asyncio.gather(*(run_and_save(p, fix) for p, fix in places.items() if not p.exists()))
    totals: Counter[str] = Counter()
    for place in filter(Path.exists, places):
        totals.update({k: int(v) for k, v in counts(json.loads(place.read_text())).items()})
    print("\n".join(f"{count:4} {name}" for name, count in totals.items()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("arm", choices=ARMS)
    for name in ("--clones", "--python", "--out"):
        parser.add_argument(name, type=lambda path: Path(path).absolute(), required=True)
    parser.add_argument("--reports", type=lambda path: Path(path).absolute(), default=Path())
    parser.add_argument("--model", default="none")
    parser.add_argument("--base-url")
    parser.add_argument("--unseen", action="store_true")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--item", action="append")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--busy", type=int, default=2)
    asyncio.run(run_all(parser.parse_args()))


if __name__ == "__main__":
    main()
