"""`fix`, `check` and `diff`, and their async twins. docs/python-api.md describes the arguments."""

import asyncio
import contextvars
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, Unpack

from falsework.core.diff_result import DiffResult
from falsework.core.result import Result
from falsework.errors import FalseworkError
from falsework.pipeline.debug import debug
from falsework.pipeline.diff import DiffOptions, diff_versions
from falsework.pipeline.options import Options, Text
from falsework.pipeline.project_options import FixOptions, split_options
from falsework.workspace.project import Target

T = TypeVar("T")


def fix(code: Text, spec: Text | None = None, **options: Unpack[FixOptions]) -> Result:
    """Repair `code` so that it does what `spec` says. No file is changed.

    With `pytest`, `issue`, `traceback` or `command`, `code` is a project's folder or a file in it.
    Bad input and a failing model or sandbox give a result with the status `error`.
    """
    return _wait_for(fix_async(code, spec, **options))


def check(code: Text, spec: Text | None = None, **options: Unpack[Options]) -> Result:
    """Look for an input on which `code` does not do what `spec` says."""
    return _wait_for(check_async(code, spec, **options))


async def fix_async(code: Text, spec: Text | None = None, **options: Unpack[FixOptions]) -> Result:
    """`fix`, for use inside an event loop."""
    try:
        what, rest = split_options(code, options)
    except FalseworkError as error:
        return Result.failure(error)
    return await _debug(what, spec, rest, fixing=True)


async def check_async(code: Text, spec: Text | None = None, **options: Unpack[Options]) -> Result:
    """`check`, for use inside an event loop."""
    return await _debug(code, spec, options, fixing=False)


def diff(base: str = "HEAD", **options: Unpack[DiffOptions]) -> DiffResult:
    """Find calls that behave differently since the git revision `base`. No file is changed."""
    return _wait_for(diff_async(base, **options))


async def diff_async(base: str = "HEAD", **options: Unpack[DiffOptions]) -> DiffResult:
    """`diff`, for use inside an event loop."""
    try:
        return await diff_versions(base, options)
    except FalseworkError as error:
        return DiffResult.failure(error)


async def _debug(
    code: Text | Target, spec: Text | None, options: Options, *, fixing: bool
) -> Result:
    try:
        return (await debug(code, spec, options, fixing=fixing)).result
    except FalseworkError as error:
        return Result.failure(error)


def _wait_for(work: Coroutine[None, None, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook's loop is already running in this thread
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(contextvars.copy_context().run, asyncio.run, work).result()
    return asyncio.run(work)
