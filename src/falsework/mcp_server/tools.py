"""The tools `fix` and `check`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from falsework.errors import FalseworkError
from falsework.mcp_server.progress import reporting
from falsework.mcp_server.reply import Reply, reply, result_text
from falsework.mcp_server.served_folder import ServedFolder
from falsework.pipeline.debug import debug
from falsework.pipeline.deliver import Debugged, write_fix
from falsework.pipeline.options import Options, Text
from falsework.text.source import read_text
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
_CandidateText: TypeAlias = Annotated[
    str | None,
    Field(
        description="A fix of your own, to be judged by running it: a unified diff, a whole file "
        "or single definitions. No model is asked, and no other fix is looked for."
    ),
]

_JUDGE_ONLY = Options(model="none", strategy="sr-exec", quick_repairs=False)


def _read_report(path: PathLike[str]) -> str:
    try:
        return read_text(Path(path), "bug report")
    except FalseworkError as error:
        raise ToolError(str(error)) from None


@dataclass(frozen=True)
class DebugTools:
    folder: ServedFolder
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
        candidate_text: _CandidateText = None,
        pytest: Annotated[
            str | list[str] | None,
            Field(description="Failing tests' node ids, or an empty string for the first one."),
        ] = None,
        issue: Annotated[
            str | None,
            Field(description="A bug report to reproduce and fix: the text, or a file's path."),
        ] = None,
        write: Annotated[bool, Field(description="Apply a proven fix, unless a rewrite.")] = False,
    ) -> Reply:
        """Repair a bug in one file, or in a project from failing tests or a report. Returns the
        status, the diff, the failing input and how far the fix was checked."""
        what: Path | Target | None = self.folder.path(file)
        if pytest is not None or issue is not None:
            report = self.folder.text_or_path(issue)
            what = Target(
                self.folder.root,
                pytest=tuple(pytest) if isinstance(pytest, list) else pytest,
                issue=_read_report(report) if isinstance(report, PathLike) else report,
                file=self.folder.path(file),
                function=function,
                python=self.python,
                within=self.folder.root,
            )
            for node in what.nodes:
                self.folder.path(node.partition("::")[0])
            self.folder.path((function or "").rpartition("::")[0] or None)
        supplied: list[Text] = [path] if (path := self.folder.path(candidate)) else []
        options = self._options(function, tests, reference) | Options(candidates=supplied)
        if candidate_text:
            options |= _JUDGE_ONLY | Options(candidates=[candidate_text, *supplied])
        return await self._debug(context, what, spec, options, fixing=True, write=write)

    async def check(
        self,
        context: Context[Any, Any],
        file: Annotated[str, Field(description="The source file's path.")],
        spec: _Spec = None,
        function: _Function = None,
        tests: _Tests = None,
        reference: _Reference = None,
    ) -> Reply:
        """Look for an input on which the code fails. Edits nothing."""
        options = self._options(function, tests, reference)
        return await self._debug(context, self.folder.path(file), spec, options, fixing=False)

    async def _debug(
        self,
        context: Context[Any, Any],
        what: Path | Target | None,
        spec: str | None,
        options: Options,
        *,
        fixing: bool,
        write: bool = False,
    ) -> Reply:
        if what is None:
            raise ToolError("Give `file`, a failing test as `pytest`, or a report as `issue`.")
        try:
            async with reporting(context):
                debugged = await debug(what, self.folder.text_or_path(spec), options, fixing=fixing)
            return self._delivered(debugged, write)
        except FalseworkError as error:
            raise ToolError(str(error)) from None

    def _delivered(self, debugged: Debugged, write: bool) -> Reply:
        """Write the fix if that was asked for and is allowed, and return the reply."""
        result = debugged.result
        if result.error:
            raise ToolError(result.error)
        for edit in debugged.edits:
            self.folder.path(str(edit.source.path))
        written, note = False, ""
        if write and result.rewrite:
            note = "no, since it is a rewrite. Apply the diff yourself if you want it"
        elif write:
            refusal = write_fix(debugged, allow_rewrite=False)
            written = refusal is None
            note = "yes. `falsework undo` reverses it" if written else f"no, since {refusal}"
        return reply(result_text(result, note), result.to_dict() | {"written": written})

    def _options(self, function: str | None, tests: str | None, reference: str | None) -> Options:
        given = Options(
            function=function, tests=self.folder.tree(tests), reference=self.folder.path(reference)
        )
        return given | self.fixed
