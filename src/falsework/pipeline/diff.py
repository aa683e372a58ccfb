"""Carry out `diff`: read the two versions, examine them within the user's bounds, sum up."""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypedDict

from falsework.changes.examine import Examination, Plan
from falsework.changes.git import read_versions
from falsework.changes.verdicts import summarised
from falsework.core.diff_result import DiffResult
from falsework.core.usage import Usage
from falsework.errors import InputError, ModelError
from falsework.events import Listener
from falsework.models import Metered, Model
from falsework.pipeline.load import settings_for
from falsework.pipeline.options import Options, Text
from falsework.pipeline.run import open_run
from falsework.text.source import read_text
from falsework.workspace.project import Target

_THOROUGH = 8.0


class DiffOptions(TypedDict, total=False):
    """The keyword arguments of `diff`. See docs/diff.md."""

    cwd: str | PathLike[str]
    patch: str | PathLike[str] | None
    pytest: Sequence[str] | str
    intent: Text | None
    python: str | PathLike[str] | None
    env: Sequence[str]
    allow_read: Sequence[str | PathLike[str]]
    model: str | Model | None
    base_url: str | None
    max_cost: float | None
    timeout: float | None
    thorough: bool
    seed: int
    sandbox: bool
    on_event: Listener | None


async def diff_versions(
    base: str,
    options: DiffOptions,
    interrupt: asyncio.Event | None = None,
    within: Path | None = None,
) -> DiffResult:
    """Return what changed in behaviour since `base`. A model is used only if `options` names one.

    The repository must lie inside `within`, if that is given.
    """
    if unknown := options.keys() - DiffOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    began, here = time.monotonic(), Path(options.get("cwd", ".")).resolve()
    bounds = Options(
        model=options.get("model") or "none",
        base_url=options.get("base_url"),
        max_cost=options.get("max_cost"),
        timeout=options.get("timeout"),
        sandbox=options.get("sandbox", True),
        on_event=options.get("on_event"),
    )
    intent = options.get("intent")
    if intent is not None and bounds["model"] == "none":
        raise InputError("--intent needs a model to judge it. Name one with --model.")
    patch = options.get("patch")
    versions = await asyncio.to_thread(read_versions, here, base, here / patch if patch else None)
    if within and not versions.root.is_relative_to(within):
        raise InputError(
            f"The repository {versions.root} reaches outside {within}, which is served."
        )
    python = options.get("python")
    plan = Plan(
        target=Target(
            root=here,
            python=Path(python) if python else None,
            env=tuple(options.get("env", ())),
            allow_read=tuple(map(Path, options.get("allow_read", ()))),
        ),
        nodes=_nodes(options.get("pytest", ()), here, versions.root),
        effort=_THOROUGH if options.get("thorough") else 1.0,
        seed=options.get("seed", 0),
        intent=read_text(here / intent, "intent") if isinstance(intent, PathLike) else intent,
    )
    failure, settings = None, settings_for(bounds)
    async with open_run(settings, bounds, interrupt) as run:
        deadline = began + (settings.timeout or math.inf)
        examination = Examination(versions, replace(plan, model=run.model, deadline=deadline))
        with ExitStack() as stack:
            try:
                await run.bounded(lambda: examination.run(run.sandbox, stack))
            except ModelError as error:  # what was found without the model is still shown
                failure = error
    result = replace(
        summarised(examination.verdicts),
        warnings=tuple(examination.warnings),
        usage=run.model.usage if isinstance(run.model, Metered) else Usage(),
        seconds=time.monotonic() - began,
        stopped=run.stopped,
        root=str(versions.root),
        import_paths=tuple(examination.homes),
    )
    if failure:
        return replace(result, status="error", error=str(failure), exit_code=failure.exit_code)
    return result


def _nodes(given: Sequence[str] | str, here: Path, root: Path) -> list[str]:
    """Return node ids, which the user gives from their own folder, as ids from the root."""
    nodes = []
    for node in filter(None, [given] if isinstance(given, str) else given):
        file, separator, rest = node.partition("::")
        path = (here / file).resolve()
        if not path.is_relative_to(root):
            raise InputError(f"--pytest {node} is outside the repository {root}.")
        nodes.append(path.relative_to(root).as_posix() + separator + rest)
    return nodes
