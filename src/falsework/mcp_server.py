"""`fix` and `check` as MCP tools.

No argument of a tool can choose the model, the interpreter, the sandbox or the cost cap, or name
a file outside the server's folder: an agent may be following text that it read somewhere.
"""

import asyncio
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Annotated, Any, TypeAlias, Unpack

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from falsework.errors import FalseworkError
from falsework.events import Event, Finished, Notice, Started
from falsework.pipeline.debug import debug
from falsework.pipeline.deliver import write_fix
from falsework.pipeline.options import Options, Text
from falsework.workspace.project import Target

_File: TypeAlias = Annotated[str | None, Field(description="The source file's path.")]
_Spec: TypeAlias = Annotated[
    str | None,
    Field(description="What the code should do, with examples: the text, or a file's path."),
]
_Function: TypeAlias = Annotated[str | None, Field(description="The function that is meant.")]
_Tests: TypeAlias = Annotated[
    str | None, Field(description="The path of a tests file, or of a folder of .in/.out pairs.")
]
_Reference: TypeAlias = Annotated[
    str | None, Field(description="The path of another solution to compare with.")
]

_INSTRUCTIONS = (
    "Falsework runs code in a sandbox to find and repair bugs. Trust a result as far as its "
    "`evidence` goes: cross-checked, then tested, then compiles. Read its `doubts`."
)


@dataclass(frozen=True)
class _Tools:
    root: Path
    python: Path | None
    fixed: Options

    async def fix(
        self,
        context: Context[Any, Any],
        file: _File = None,
        spec: _Spec = None,
        function: _Function = None,
        tests: _Tests = None,
        reference: _Reference = None,
        candidate: Annotated[str | None, Field(description="The path of a fix to try.")] = None,
        pytest: Annotated[
            str | None,
            Field(description="A failing test's node id, or an empty string for the first one."),
        ] = None,
        write: Annotated[bool, Field(description="Apply a proven fix, unless a rewrite.")] = False,
    ) -> dict[str, Any]:
        """Repair a bug in one file, or the function behind a failing pytest test. Returns the
        status, the diff, the failing input and how far the fix was checked."""
        what: Path | Target | None = self._path(file)
        if pytest is not None:
            self._path(pytest.partition("::")[0] or None)
            self._path((function or "").rpartition("::")[0] or None)
            what = Target(
                self.root, pytest, file=self._path(file), function=function, within=self.root
            )
            what = replace(what, python=self.python)
        supplied = [path] if (path := self._path(candidate)) else []
        options = self._options(function, tests, reference) | Options(candidates=supplied)
        return await self._debug(context, what, spec, options, fixing=True, write=write)

    async def check(
        self,
        context: Context[Any, Any],
        file: Annotated[str, Field(description="The source file's path.")],
        spec: _Spec = None,
        function: _Function = None,
        tests: _Tests = None,
        reference: _Reference = None,
    ) -> dict[str, Any]:
        """Look for an input on which the code fails. Edits nothing."""
        options = self._options(function, tests, reference)
        return await self._debug(context, self._path(file), spec, options, fixing=False)

    async def _debug(
        self,
        context: Context[Any, Any],
        what: Path | Target | None,
        spec: str | None,
        options: Options,
        *,
        fixing: bool,
        write: bool = False,
    ) -> dict[str, Any]:
        if what is None:
            raise ToolError("Give `file`, or a failing test as `pytest`.")
        loop, steps = asyncio.get_running_loop(), count(1)

        def report(event: Event) -> None:
            if isinstance(event, Started | Finished | Notice):
                sending = context.report_progress(next(steps), message=event.text)
                asyncio.run_coroutine_threadsafe(sending, loop)

        try:
            options = options | Options(on_event=report)
            debugged = await debug(what, self._spec(spec), options, fixing=fixing)
            if debugged.result.error:
                raise ToolError(debugged.result.error)
            for edit in debugged.edits:
                self._path(str(edit.source.path))
            written = write and write_fix(debugged, allow_rewrite=False) is None
        except FalseworkError as error:
            raise ToolError(str(error)) from None
        return debugged.result.to_dict() | {"written": written}

    def _options(self, function: str | None, tests: str | None, reference: str | None) -> Options:
        given = Options(
            function=function, tests=self._tests(tests), reference=self._path(reference)
        )
        return given | self.fixed

    def _spec(self, spec: str | None) -> Text | None:
        if spec is None or "\n" in spec or len(spec) > 250:
            return spec
        is_path = " " not in spec or (self.root / spec).is_file()
        return self._path(spec) if is_path else spec

    def _tests(self, name: str | None) -> Path | None:
        path = self._path(name)
        for member in path.rglob("*") if path else ():  # a folder may hold links that lead out
            self._path(str(member.relative_to(self.root)))
        return path

    def _path(self, name: str | None) -> Path | None:
        if not name:
            return None
        try:
            path = (self.root / name).resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise ToolError(f"{name!r} is not a usable path: {error}.") from None
        if not path.is_relative_to(self.root):
            raise ToolError(f"{name} leads outside {self.root}, the only folder that is served.")
        return path


def build_server(
    root: Path, python: Path | None = None, **fixed: Unpack[Options]
) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "falsework", instructions=_INSTRUCTIONS, version=version("falsework"), log_level="WARNING"
    )
    tools = _Tools(root.resolve(), python, fixed)
    server.tool(annotations=ToolAnnotations(destructive_hint=False))(tools.fix)
    server.tool(annotations=ToolAnnotations(read_only_hint=True))(tools.check)
    return server
