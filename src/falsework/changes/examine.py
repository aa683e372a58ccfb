"""Examine every change between two versions of a project: record, hunt, run the tests, judge."""

import asyncio
import math
import os
import time
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TypeVar

from falsework.changes.ask import judge_intent, suggest_inputs
from falsework.changes.callers import callers_of
from falsework.changes.definitions import Definition
from falsework.changes.find import Change, find_changes
from falsework.changes.git import Versions
from falsework.changes.hunt import Hunt
from falsework.changes.recording import Recording, record
from falsework.changes.sides import Sides, open_sides
from falsework.changes.suite import differing_tests, suite_warnings
from falsework.changes.surroundings import Context, Surroundings
from falsework.changes.tree import SourceTree
from falsework.changes.verdicts import unchecked, verdict_on
from falsework.core.diff_result import ChangedDefinition
from falsework.errors import BudgetError, InputError
from falsework.events import Finished, Started, emit
from falsework.models import Model
from falsework.sandbox import Sandbox
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project import Target
from falsework.workspace.project.interpreter import interpreters

_MOST_NAMED = 100

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    """How to examine the changes."""

    target: Target
    """The interpreter, and what the project's code may see."""
    nodes: Sequence[str] = ()
    """The tests to use. By default, all that pytest finds."""
    skip: Sequence[str] = ()
    effort: float = 1.0
    seed: int = 0
    model: Model | None = None
    intent: str | None = None
    known_error: str = ""
    """The type of an exception that the old version is known to raise wrongly."""
    compares_tests: bool = True
    deadline: float = math.inf
    """When the run will be stopped, by the monotonic clock."""


class Examination:
    """`verdicts` and `warnings` are whole at every moment, so a stopped run has a result."""

    def __init__(self, versions: Versions, plan: Plan) -> None:
        self._versions, self._plan, self._model = versions, plan, plan.model
        self._trees = SourceTree(versions, versions.old), SourceTree(versions, versions.new)
        self._changes = find_changes(versions.changed, *self._trees)
        self._verdicts = {
            change: unchecked(
                change, change.obstacle or "The run was stopped before it was compared."
            )
            for change in self._changes
        }
        self.warnings = _uncompared(versions.changed)
        self.homes: Sequence[str] = ()

    @property
    def verdicts(self) -> list[ChangedDefinition]:
        return list(self._verdicts.values())

    async def run(self, sandbox: Sandbox, stack: ExitStack) -> None:
        if not any(self._has_code(path) for path in self._versions.changed):
            return
        plan, (old, new) = self._plan, self._trees
        changes = [change for change in self._changes if not change.obstacle]
        emit(Started("record", "Recording the calls that tests and docstrings make"))
        package, target = _own_package(self._versions, plan.target)
        sides = await asyncio.to_thread(
            open_sides, sandbox, target, self._versions, self._trees, changes, stack
        )
        self.homes = sides.homes
        callers = {change: callers_of(change, new if change.new else old) for change in changes}
        recording = await self._record(sides, callers, package) if changes else Recording()
        tests = len(recording.session.tests)
        emit(
            Finished("record", f"{len(recording.scripts)} calls, from docstrings and {tests} tests")
        )
        callers = {change: callers[change] for change in await self._importable(sides, changes)}
        context = Context(
            sides=sides,
            old=old,
            new=new,
            callers=callers,
            recording=recording,
            effort=plan.effort,
            seed=plan.seed,
            known_error=plan.known_error,
        )
        # Added and removed definitions come last: their callers' hunts find most of their inputs.
        ordered = sorted(callers, key=lambda each: not (each.old and each.new))
        for at, change in enumerate(ordered):
            shares = len(ordered) - at + 1  # the tests get one too
            await self._hunt(context, change, (plan.deadline - time.monotonic()) / shares)
        if plan.compares_tests:
            await self._run_tests(context)
        await self._ask_about_intent()

    async def _record(
        self, sides: Sides, callers: Mapping[Change, Mapping[Definition, int]], package: str
    ) -> Recording:
        plan = self._plan
        nodes = plan.nodes or ([package] if package else [])
        recording = await record(
            sides, self._trees[1], callers, effort=plan.effort, nodes=nodes, skip=plan.skip
        )
        if plan.nodes and not (recording.session.collected or recording.session.uncollected):
            raise InputError(f"--pytest {' '.join(plan.nodes)}: pytest finds no such test.")
        self.warnings += suite_warnings(sides, recording)
        return recording

    def _has_code(self, path: str) -> bool:
        """Whether more than comments and layout changed in a module that could be imported."""
        old, new = self._trees
        if not path.endswith(".py") or is_test_file(path):
            return False
        if any(change.obstacle for change in self._changes if change.path == path):
            return False
        before, after = old.definitions(path), new.definitions(path)
        alike = (before[name].reads_as(now, with_annotations=True) for name, now in after.items())
        return list(before) != list(after) or not all(alike)

    async def _importable(self, sides: Sides, changes: Sequence[Change]) -> list[Change]:
        """Give a verdict on the changes in modules that do not import, and return the others."""
        errors = await sides.import_errors()
        reasons = {}
        for path in filter(self._has_code, self._versions.changed):
            found = [
                e.get(tree.module_name(path)) for e, tree in zip(errors, self._trees, strict=True)
            ]
            before, after = found
            when = "before or after" if before and after else "before" if before else "after"
            if before or after:
                reasons[path] = f"{path} does not import {when} the change: {after or before}"
            if after and not before and all(change.path != path for change in self._changes):
                self._verdicts[Change(path, "<module>", "changed")] = unchecked(
                    Change(path, "<module>", "changed"), reasons[path]
                )
        for change in changes:
            if change.path in reasons:
                self._verdicts[change] = unchecked(change, reasons[change.path])
        return [change for change in changes if change.path not in reasons]

    async def _hunt(self, context: Context, change: Change, seconds: float) -> None:
        emit(Started("compare", change.name))
        around = Surroundings(context, change)
        hunt = Hunt(context, around, change, await around.computed_constants(), seconds)
        await hunt.run()
        verdict = self._verdicts[change] = self._verdict(context, change, hunt)
        has_gaps = verdict.verdict == "unchecked" or verdict.checked.unreached_lines
        if has_gaps and (model := self._model):
            callers = context.callers[change]
            asking = suggest_inputs(model, change, self._trees, callers, verdict.reason)
            if scripts := await self._within_budget(asking):
                await hunt.run(scripts)
                self._verdicts[change] = self._verdict(context, change, hunt)
        emit(Finished("compare", f"{change.name}: {self._verdicts[change].verdict}"))

    def _verdict(self, context: Context, change: Change, hunt: Hunt) -> ChangedDefinition:
        users = {d for d, distance in context.callers[change].items() if distance < 2}
        changed = [c.name for c in self._changes if c is not change and {c.new, c.old} & users]
        return verdict_on(change, hunt.evidence, is_direct=hunt.is_direct, changed_callers=changed)

    async def _run_tests(self, context: Context) -> None:
        """Blame a test that passes on one side only, unless a known difference explains it."""
        differing = {change for change in context.callers if self._verdicts[change].counterexample}
        left = [change for change in context.callers if change not in differing]
        if not left:
            return
        emit(Started("tests", "Running the tests on both sides"))
        found = await differing_tests(context.sides, context.recording, left, effort=context.effort)
        untraced = [change for change in context.callers if change.definition.kind != "function"]
        for node, difference in found.items():
            suspects = context.recording.reached.get(node) or untraced or list(context.callers)
            for change in suspects if differing.isdisjoint(suspects) else ():
                others = ", ".join(other.name for other in suspects if other is not change)
                reason = f"The test also runs the change to {others}." if others else ""
                self._verdicts[change] = replace(
                    self._verdicts[change],
                    verdict="differs",
                    counterexample=difference,
                    reason=reason,
                )
        emit(Finished("tests", f"{len(found)} behave differently"))

    async def _ask_about_intent(self) -> None:
        for change, verdict in self._verdicts.items():
            if self._model and self._plan.intent and verdict.counterexample:
                asking = judge_intent(self._model, self._plan.intent, verdict)
                self._verdicts[change] = replace(verdict, intent=await self._within_budget(asking))
                if self._verdicts[change].intent is None:
                    self.warnings.append(f"The model gave no opinion on {change.name}.")

    async def _within_budget(self, asking: Awaitable[T]) -> T | None:
        """Return the answer. Once the cost cap is reached, the work goes on without the model."""
        try:
            return await asking
        except BudgetError as error:
            self._model = None
            self.warnings.append(str(error))
            return None


def _own_package(versions: Versions, target: Target) -> tuple[str, Target]:
    """Return the package of a monorepo that holds all changes, and the target with its Python."""
    root = versions.root
    common = root / os.path.commonpath([path for path in versions.changed if path.endswith(".py")])
    for folder in (common, *common.parents):
        if folder == root:
            break
        if any((folder / name).is_file() for name in ("pyproject.toml", "setup.py")):
            own = [path for path in interpreters(target, folder) if path.is_relative_to(folder)]
            python = target.python or next(iter(own), None)
            return folder.relative_to(root).as_posix(), replace(target, python=python)
    return "", target


def _uncompared(paths: Sequence[str]) -> list[str]:
    others = [path for path in paths if not path.endswith(".py")]
    more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
    named = ", ".join(others[:_MOST_NAMED]) + more
    return [f"Changed, but not Python, so not compared: {named}."] if others else []
