"""The one way in, for the Python API, the command line and the MCP server."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from falsework.config import Settings
from falsework.errors import InputError
from falsework.intake.entry import AmbiguousEntry
from falsework.pipeline.deliver import Debugged
from falsework.pipeline.file import debug_file
from falsework.pipeline.load import Subject, load, settings_for
from falsework.pipeline.options import Options, Text
from falsework.pipeline.run import open_run
from falsework.pipeline.several_functions import SeveralFunctions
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
    warnings = take_back_interrupted_write()
    debugged = await _debug(what, spec, options, fixing, interrupt)
    result = replace(debugged.result, warnings=(*warnings, *debugged.result.warnings))
    return replace(debugged, result=result)


def take_back_interrupted_write() -> tuple[str, ...]:
    """Restore the files of a write that was killed, and return a warning if there was one.

    Call this before any of the user's files is read.
    """
    restored = ", ".join(map(str, recover()))
    warning = f"An earlier write was interrupted, and has been taken back: {restored}."
    return (warning,) if restored else ()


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
            loaded = _load(what, spec, options, settings)
            async with open_run(settings, options, interrupt) as run:
                if isinstance(loaded, Subject):
                    return await debug_file(run, loaded, fixing=fixing)
                failing = await run.bounded(partial(loaded.first_failing, run))
                search = loaded.repair if fixing else loaded.inspect
                subject = failing or loaded.subjects[0]
                return await debug_file(run, subject, fixing=fixing, search=search)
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


def _load(
    code: Text, spec: Text | None, options: Options, settings: Settings
) -> Subject | SeveralFunctions:
    """Return the one function that is meant, or else all of those that the tests cover."""
    try:
        return load(code, spec, options, settings)
    except AmbiguousEntry as ambiguity:
        subjects = []
        about_one = any(map(options.get, ("function", "reference", "generator", "checker")))
        for name in () if about_one else ambiguity.names:
            with suppress(InputError):  # such as tests in JSON, which name no function
                subjects.append(load(code, spec, options | {"function": name}, settings))
        if several := SeveralFunctions.among(subjects):
            return several
        raise
