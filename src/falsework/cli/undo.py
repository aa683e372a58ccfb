"""The `undo` command."""

from pathlib import Path
from typing import Annotated

import typer

from falsework.cli.terminal import console, inert


def undo(
    file: Annotated[Path | None, typer.Argument(help="Default: the file last written.")] = None,
) -> None:
    """Reverse the latest `fix --write`."""
    from falsework.text import write

    for restored in write.undo(file):
        console().print(
            inert(f"Restored {restored}." if restored.exists() else f"Removed {restored}.")
        )
