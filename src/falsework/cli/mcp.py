"""The `mcp` command."""

from importlib.util import find_spec
from pathlib import Path

from falsework.cli import flags
from falsework.errors import InputError


def mcp(
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    max_cost: flags.MaxCost = None,
    python: flags.Python = None,
) -> None:
    """Offer fix and check to an editor or a coding agent, over stdio, within this folder."""
    if find_spec("mcp") is None:
        raise InputError("The MCP server is an extra. In a clone, run: pip install '.[mcp]'")
    from falsework.mcp_server import build_server

    server = build_server(Path.cwd(), python, model=model, base_url=base_url, max_cost=max_cost)
    server.run("stdio")
