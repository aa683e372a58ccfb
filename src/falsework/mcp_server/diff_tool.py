"""The tool `diff`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from falsework.changes.markdown import as_markdown
from falsework.errors import FalseworkError
from falsework.mcp_server.progress import reporting
from falsework.mcp_server.reply import Reply, reply
from falsework.mcp_server.served_folder import ServedFolder
from falsework.pipeline.diff import DiffOptions, diff_versions
from falsework.pipeline.options import Options


@dataclass(frozen=True)
class DiffTool:
    folder: ServedFolder
    python: Path | None
    fixed: Options

    async def diff(
        self,
        context: Context[Any, Any],
        base: Annotated[str, Field(description="A git revision, or a range A..B.")] = "HEAD",
        patch: Annotated[
            str | None, Field(description="The path of a patch, to compare `base` with it applied.")
        ] = None,
        pytest: Annotated[
            str | None, Field(description="Use only the tests under this id.")
        ] = None,
        intent: Annotated[
            str | None,
            Field(description="What the change is for. The server's model marks each difference."),
        ] = None,
    ) -> Reply:
        """Show what a change to a Python project really does. Runs the working tree and `base` on
        the same calls, and returns those that behave differently. Edits nothing."""
        self.folder.path((pytest or "").partition("::")[0])
        options = DiffOptions(
            cwd=self.folder.root,
            patch=self.folder.path(patch),
            pytest=pytest or (),
            intent=intent,
            python=self.python,
            model=self.fixed.get("model"),
            base_url=self.fixed.get("base_url"),
            max_cost=self.fixed.get("max_cost"),
        )
        try:
            async with reporting(context):
                result = await diff_versions(base, options, within=self.folder.root)
        except FalseworkError as error:
            raise ToolError(str(error)) from None
        if result.error:
            raise ToolError(result.error)
        return reply(as_markdown(result), result.to_dict())
