"""Falsework's commands as MCP tools.

No argument of a tool can choose the model, the interpreter, the sandbox or the cost cap, or name
a file outside the server's folder: an agent may be following text that it read somewhere.
"""

from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from falsework.mcp_server.diff_tool import DiffTool
from falsework.mcp_server.served_folder import ServedFolder
from falsework.mcp_server.tools import DebugTools
from falsework.pipeline.options import Options

_INSTRUCTIONS = (
    "Falsework runs code in a sandbox to find and repair bugs. To have a patch of your own judged, "
    "pass it to `fix` as `candidate_text`. Trust a result as far as its `evidence` goes: "
    "cross-checked, then tested, then reproduced, then compiles. Read its `doubts`. "
    "After an edit, `diff` shows "
    "which calls behave differently."
)


def build_server(
    root: Path, python: Path | None = None, **fixed: Unpack[Options]
) -> MCPServer[Any]:
    """Return a server for the files under `root`. `fixed` holds for every call."""
    server: MCPServer[Any] = MCPServer(
        "falsework", instructions=_INSTRUCTIONS, version=version("falsework"), log_level="WARNING"
    )
    tools = DebugTools(ServedFolder(root.resolve()), python, fixed)
    # A model is asked over the network, or its weights are fetched from there.
    online = fixed.get("model") != "none"
    may_write = ToolAnnotations(
        read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=online
    )
    only_reads = ToolAnnotations(
        read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=online
    )
    server.tool(annotations=may_write)(tools.fix)
    server.tool(annotations=only_reads)(tools.check)
    server.tool(annotations=only_reads)(DiffTool(tools.folder, python, fixed).diff)
    return server
