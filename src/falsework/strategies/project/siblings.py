"""The Scaffold Stream for projects: tests that are written without sight of the code or the fix."""

import ast
import asyncio
from dataclasses import dataclass, replace

from falsework.core.patch import ORIGINAL, Patch, Symbol
from falsework.core.sibling import Sibling
from falsework.core.task import Program
from falsework.errors import BudgetError, ModelError
from falsework.events import Finished, Notice, Started, emit
from falsework.languages.python.parser import parse
from falsework.models import Model
from falsework.strategies import ask
from falsework.strategies.project.actions import read_turn
from falsework.strategies.project.briefing import failing_tests
from falsework.strategies.project.conversation import first_request_room
from falsework.strategies.project.looking import shortened
from falsework.strategies.prompts import prompt
from falsework.text.fences import fenced
from falsework.workspace.project.documentation import documentation
from falsework.workspace.project.extra_tests import host_of, run_extra_tests, tests_in
from falsework.workspace.project.functions import Definition, statements
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.runs import TestRun
from falsework.workspace.project.workspace import ProjectWorkspace

_SHORT_FUNCTION = 40
_REPLY_TOKENS = 1500


@dataclass(frozen=True)
class BlindReply:
    tests: str = ""
    reference: Program | None = None
    """Another version of the first suspect, where its documentation was enough to write one."""


class Siblings:
    """Asks once, and runs the tests once for each patch."""

    def __init__(self, model: Model, workspace: ProjectWorkspace, description: str) -> None:
        self._model, self._workspace = model, workspace
        self._request = blind_request(workspace.found, description, first_request_room(model))
        self._asking: asyncio.Task[BlindReply] | None = None
        self._reply = BlindReply()
        self._runs: dict[Patch, dict[str, TestRun]] = {}
        self.results: dict[Patch, tuple[Sibling, ...]] = {}

    def begin(self) -> asyncio.Task[BlindReply]:
        """Send the request, unless it has been sent."""
        self._asking = self._asking or asyncio.create_task(self._ask())
        return self._asking

    async def close(self) -> None:
        if self._asking:
            self._asking.cancel()
            await asyncio.gather(self._asking, return_exceptions=True)

    def reference_for(self, symbol: Symbol) -> Program | None:
        """Return the reply's own version of a function, if it has come and has one."""
        return self._reply.reference if symbol == self._workspace.found.focus else None

    async def check(self, patch: Patch) -> tuple[Sibling, ...]:
        """Return the tests that say something of a patch."""
        self._reply = await self.begin()
        code = self._reply.tests
        if code and patch not in self.results:
            before, after = await self._run(ORIGINAL, code), await self._run(patch, code)
            siblings = tuple(
                Sibling(name, _source(code, name), old.passed, new.passed, new.error[:300])
                for name, old in before.items()
                if (new := after.get(name)) and _is_informative(old, new)
            )
            self.results[patch] = siblings
            passing = sum(sibling.passes for sibling in siblings)
            failures = "\n".join(f"{s.name}: {s.error}" for s in siblings if not s.passes)
            emit(Finished("siblings", f"{passing} of {len(siblings)} sibling tests pass", failures))
        return self.results.get(patch, ())

    async def _run(self, patch: Patch, code: str) -> dict[str, TestRun]:
        if patch not in self._runs:
            found, files = self._workspace.found, self._workspace.files
            self._runs[patch] = await run_extra_tests(found, files, patch, code)
        return self._runs[patch]

    async def _ask(self) -> BlindReply:
        if not self._workspace.found.suite.copy.has_pytest:
            return BlindReply()
        emit(Started("siblings", "Writing sibling tests, without sight of the code"))
        request = ask.request("siblings", "python", self._request)
        try:
            reply = await self._model.answer(replace(request, expected_tokens=_REPLY_TOKENS))
        except (ModelError, BudgetError) as error:
            emit(Notice(f"No sibling tests were written. {error}"))
            return BlindReply()
        turn = read_turn(reply.text)
        blocks = turn.blocks or (turn.text,)
        tests = "\n\n".join(block for block in blocks if tests_in(block))
        name = self._workspace.found.focus.name.rpartition(".")[2]
        versions = [block for block in blocks if not tests_in(block) and _defines(block, name)]
        emit(Finished("siblings", f"Wrote {len(tests_in(tests))} sibling tests", tests))
        return BlindReply(tests, Program(versions[0]) if versions and not reply.cut_off else None)


def blind_request(found: Investigation, description: str, room: int) -> str:
    """Return the request for sibling tests. It holds no body of any function but the tests'."""
    host, placement = host_of(found), "Import what you need."
    if host:
        imports = [s for s in statements(host.tree) if isinstance(s, ast.Import | ast.ImportFrom)]
        listing = fenced(shortened("\n".join(map(ast.unparse, imports)), room // 10), "python")
        placement = (
            f"Your code is added to the end of {host.name}, so it can use that file's fixtures "
            f"and these imports. Import whatever else you need.\n{listing}"
        )
    reference = ""
    if found.suspects and sum(map(_size, found.suspects[0].node.body)) <= _SHORT_FUNCTION:
        reference = (
            f"Only if its documentation defines `{found.focus.name}` fully, add a second code "
            "block with your own implementation of it."
        )
    said = description and f"\n\nWhat the user says:\n{fenced(shortened(description, room // 5))}"
    return prompt(
        "project_siblings",
        placement=placement,
        reference=reference,
        failure=shortened(failing_tests(found), room // 5) + said,
        documentation=f"The documentation:\n{fenced(documentation(found, room // 3), 'python')}",
    )


def _is_informative(old: TestRun, new: TestRun) -> bool:
    """Return False for a test that did not run, or that trips over its own names either way."""
    unrun = "skipped" in (old.outcome, new.outcome) or old.obstacle or new.obstacle
    own_slip = new.error.startswith(("NameError", "ImportError", "ModuleNotFound", "FixtureLookup"))
    in_itself = len({path for path, _ in new.frames}) <= 1
    return not (unrun or (own_slip and in_itself and not old.passed))


def _size(statement: ast.stmt) -> int:
    return sum(isinstance(node, ast.stmt) for node in ast.walk(statement))


def _functions(code: str) -> list[Definition]:
    tree = parse(code)
    return [node for node in ast.walk(tree) if isinstance(node, Definition)] if tree else []


def _defines(code: str, name: str) -> bool:
    return any(function.name == name for function in _functions(code))


def _source(code: str, node: str) -> str:
    name = node.partition("[")[0].rpartition("::")[2]
    return next((ast.unparse(f) for f in _functions(code) if f.name == name), "")
