"""Call one function of a project, on the inputs that its tests give it and on their neighbours."""

import ast
from collections.abc import Sequence

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL, Patch, Symbol
from falsework.core.task import Answers, Program, Test
from falsework.core.values import Args, Value, show
from falsework.errors import InputError
from falsework.languages import language_named
from falsework.workspace import answers
from falsework.workspace.answers import Match
from falsework.workspace.project import calls
from falsework.workspace.project.collect_inputs import completed, gather_inputs
from falsework.workspace.project.edits import ProjectFiles
from falsework.workspace.project.excerpt import excerpt_of
from falsework.workspace.project.functions import Function, Module, bound_by, statements
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.prefilter import ProjectPrefilter
from falsework.workspace.project.prompt_context import has_receiver, signature_of
from falsework.workspace.protocol import Inputs, RefusedEdit, Workspace

_SIFTING_CPU = 0.1


class ProjectCallee:
    def __init__(
        self,
        symbol: Symbol,
        workspace: Workspace,
        files: ProjectFiles,
        found: Investigation,
        seed: int,
    ) -> None:
        self._symbol, self._workspace, self._files = symbol, workspace, files
        self._found, self._copy, self._seed = found, found.suite.copy, seed
        if (function := self.version(ORIGINAL)) is None:
            raise InputError(f"{symbol.path} has no function {symbol.name}.")
        self.function: Function = function
        self.signature = signature_of(function)
        self._recording: calls.Recording | None = None
        self._prefilter: ProjectPrefilter | None = None
        self._runs: dict[tuple[object, ...], list[Behaviour]] = {}
        self._inputs: dict[str, Inputs] = {}

    def version(self, patch: Patch) -> Function | None:
        """Return the function under a patch, unless that removes it or does not parse."""
        module = self._found.index.module(self._symbol.path, patch)
        return module.named(self._symbol) if module else None

    def program(self, patch: Patch) -> Program:
        return Program(self._files.read(patch, self._symbol.path) or "")

    def excerpt(self, patch: Patch) -> Program:
        return Program(excerpt_of(self.version(patch) or self.function))

    def stand_in(self, reference: Program) -> Patch:
        """The reference can use the module's names. One that cannot be placed only raises."""
        margin = "    " * (2 if self.signature.owner else 1)
        hollow = f"{self.signature.stub}\n{margin}raise NotImplementedError\n"
        code = language_named("python").splice(hollow, reference.code, self.signature)
        try:
            return self._files.with_definitions(ORIGINAL, code, self.function, confined=True).patch
        except RefusedEdit:
            return self._files.with_definitions(
                ORIGINAL, hollow, self.function, confined=True
            ).patch

    def confines(self, patch: Patch) -> bool:
        version = self.version(patch)
        if version is None or set(patch.paths) - {self._symbol.path}:
            return False
        others = set(self._files.changed_functions(patch)) - {self.function}
        return not others and _assignments(self.function.module) <= _assignments(version.module)

    def prefilter(self) -> ProjectPrefilter:
        self._prefilter = self._prefilter or ProjectPrefilter(
            self.function, self._workspace, self._files, self._found
        )
        return self._prefilter

    async def recording(self) -> calls.Recording:
        if self._recording is None:
            suite = self._found.suite
            tests = suite.reaching([self.function])
            self._recording = await calls.record(self._copy, self.function, suite.failure, tests)
        return self._recording

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        key = show(suggestions.cases, None)
        if key not in self._inputs:
            recording, given = await self.recording(), self.function.node.args
            positional = len(given.posonlyargs + given.args) - has_receiver(self.function)
            like = recording.failing[-1] if recording.failing else ()
            self._inputs[key] = await gather_inputs(
                recording,
                list(completed(suggestions.cases, like, positional)),
                self._seed,
                lambda inputs: self._replay(ORIGINAL, inputs, _SIFTING_CPU, max_timeouts=20),
            )
        return self._inputs[key]

    async def call(
        self,
        patch: Patch,
        inputs: Sequence[Args],
        *,
        cpu: float = 2.0,
        cover: bool = False,
        max_timeouts: int = 2,
    ) -> list[Behaviour]:
        key = (patch, show(list(inputs), None), cpu, cover, max_timeouts)
        if key not in self._runs:
            self._runs[key] = await self._replay(
                patch, inputs, cpu, cover=cover, max_timeouts=max_timeouts
            )
        return self._runs[key]

    async def call_in_turn(self, patch: Patch, inputs: Sequence[Args]) -> list[Behaviour]:
        """A project's calls share one process in any case."""
        return await self.call(patch, inputs)

    async def trace(self, patch: Patch, test: Test) -> Behaviour:
        """A project's tests are not followed block by block, so this has the outcome alone."""
        checks = (await self._workspace.test(patch)).checks
        unrun = Behaviour("crashed", error="it was not run")
        return next((check.outcome for check in checks if check.test == test), unrun)

    async def match(self, args: Args, expected: Value, actual: Value) -> Match:
        """A library's callers can tell a list from a tuple, so that is a difference here."""
        close = answers.match(expected, actual, Answers(tolerance=1e-9)) == "same"
        return "same" if close and _same_kinds(expected, actual) else "different"

    async def _replay(
        self,
        patch: Patch,
        inputs: Sequence[Args],
        cpu: float,
        *,
        cover: bool = False,
        max_timeouts: int,
    ) -> list[Behaviour]:
        version = self.version(patch)
        if version is None or not inputs:
            return [Behaviour("compile-error", error="it does not compile") for _ in inputs]
        return await calls.replay(
            self._copy,
            version,
            await self.recording(),
            self._files.overlay(patch),
            inputs,
            cpu=cpu,
            cover=cover,
            max_timeouts=max_timeouts,
        )


def _assignments(module: Module) -> set[str]:
    """Return the constants of a module and of its classes, and the headers of those."""
    scopes: list[ast.AST] = [module.tree]
    found = set()
    for scope in scopes:  # grows while it is walked
        for statement in statements(scope):
            if isinstance(statement, ast.ClassDef):
                scopes.append(statement)
                found.add(f"{statement.name}({[ast.dump(base) for base in statement.bases]})")
            elif isinstance(statement, ast.Assign | ast.AnnAssign) and bound_by(statement):
                found.add(ast.dump(statement))
    return found


def _same_kinds(one: Value, other: Value) -> bool:
    if isinstance(one, list | tuple):
        return type(one) is type(other) and all(map(_same_kinds, one, other))
    if isinstance(one, dict):
        return all(_same_kinds(item, other[key]) for key, item in one.items())
    return not isinstance(other, list | tuple)
