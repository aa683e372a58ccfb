"""What stands in for a function where a failure runs none: its module, which cannot be called."""

from collections.abc import Sequence

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Program, Test
from falsework.core.values import Args, Value
from falsework.errors import InputError
from falsework.workspace.answers import Match
from falsework.workspace.protocol import Inputs, Prefilter, Workspace


class ModuleCallee:
    """A module's constants and class bodies take no inputs, so only tests can judge a change."""

    signature = None

    def __init__(self, path: str, workspace: Workspace) -> None:
        self._path, self._workspace = path, workspace

    def program(self, patch: Patch) -> Program:
        return Program(self._workspace.read(patch, self._path) or "")

    def excerpt(self, patch: Patch) -> Program:
        return self.program(patch)

    def stand_in(self, reference: Program) -> Patch:
        """No reference can take a module's place, so it stands for the original, which fails."""
        return ORIGINAL

    def confines(self, patch: Patch) -> bool:
        return False

    def prefilter(self) -> Prefilter:
        raise InputError(f"Quick repairs need a function, and the test runs none of {self._path}.")

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        return Inputs()

    async def call(self, patch: Patch, inputs: Sequence[Args], **_: object) -> list[Behaviour]:
        return [Behaviour("raised", error="a module cannot be called") for _ in inputs]

    async def call_in_turn(self, patch: Patch, inputs: Sequence[Args]) -> list[Behaviour]:
        return await self.call(patch, inputs)

    async def trace(self, patch: Patch, test: Test) -> Behaviour:
        return (await self._workspace.test(patch)).checks[0].outcome

    async def match(self, args: Args, expected: Value, actual: Value) -> Match:
        return "undecided"
