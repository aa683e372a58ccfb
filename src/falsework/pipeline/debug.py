"""The one way in, for the Python API, the command line and the MCP server."""

import asyncio
from dataclasses import replace
from pathlib import Path

from falsework.errors import InputError
from falsework.pipeline.deliver import Debugged
from falsework.pipeline.file import debug_file
from falsework.pipeline.load import load, settings_for
from falsework.pipeline.options import Options, Text
from falsework.pipeline.run import open_run
from falsework.text.limits import too_nested
from falsework.text.source import read_text
from falsework.text.write import recover
from falsework.workspace.project import Target


async def debug(
    what: Text | Target,
    spec: Text | None,
    options: Options,
    *,
    fixing: bool,
    interrupt: asyncio.Event | None = None,
) -> Debugged:
    """Fix or check a file, or fix a failure in a project. No file is changed."""
    restored = ", ".join(map(str, recover()))  # before any file is read
    debugged = await _debug(what, spec, options, fixing, interrupt)
    if not restored:
        return debugged
    warning = f"An earlier write was interrupted, and has been taken back: {restored}."
    result = replace(debugged.result, warnings=(warning, *debugged.result.warnings))
    return replace(debugged, result=result)


async def _debug(
    what: Text | Target,
    spec: Text | None,
    options: Options,
    fixing: bool,
    interrupt: asyncio.Event | None,
) -> Debugged:
    settings = settings_for(options)
    if not isinstance(what, Target):
        try:
            subject = load(what, spec, options, settings)
            async with open_run(settings, options, interrupt) as run:
                return await debug_file(run, subject, fixing=fixing)
        except RecursionError:
            raise too_nested("The code or a test") from None

    from falsework.pipeline.project import debug_project

    if unfit := [name for name in ("tests", "generator", "checker") if options.get(name)]:
        raise InputError(f"--{unfit[0]} is for a single file. A project is checked by its tests.")
    if spec is not None:
        text = spec if isinstance(spec, str) else read_text(Path(spec), "description")
        what = replace(what, spec=text)
    async with open_run(settings, options, interrupt) as run:
        return await debug_project(run, what, options)
