"""The `fix` and `check` commands."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

import typer

from falsework.cli import flags
from falsework.errors import InputError


def fix(
    context: typer.Context,
    files: flags.OptionalFiles = None,
    spec: flags.Spec = None,
    function: flags.Function = None,
    tests: flags.Tests = None,
    reference: flags.Reference = None,
    candidates: flags.Candidates = None,
    generator: flags.Generator = None,
    checker: flags.Checker = None,
    pytest: flags.Pytest = None,
    issue: flags.Issue = None,
    traceback: flags.Traceback = None,
    command: flags.Command = None,
    python: flags.Python = None,
    env: flags.Env = None,
    allow_read: flags.AllowRead = None,
    strategy: flags.Strategy = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    rounds: flags.Rounds = None,
    timeout: flags.Timeout = None,
    max_cost: flags.MaxCost = None,
    thorough: flags.Thorough = False,
    no_quick: flags.NoQuick = False,
    seed: flags.Seed = 0,
    no_sandbox: flags.NoSandbox = False,
    write: flags.Write = False,
    allow_rewrite: flags.AllowRewrite = False,
    hint: flags.Hint = False,
    emit_test: flags.EmitTest = None,
    as_json: flags.Json = False,
    csv: flags.Csv = None,
) -> None:
    """Repair a bug, and show how far the fix was checked."""
    files = files or []
    in_project = bool(pytest) or (issue, traceback, command) != (None, None, None)
    if not in_project:
        _start_sandbox_early(context, files, confined=not no_sandbox)
    from falsework.cli.drive import Delivery, drive
    from falsework.text.source import read_text
    from falsework.workspace.project import Target

    file = files[0] if files else None
    target = Target(
        Path.cwd(),
        pytest=tuple(pytest) if pytest else None,
        issue=read_text(issue, "bug report") if issue else None,
        traceback=traceback,
        command=command,
        file=file,
        function=function,
        python=python,
        env=tuple(env or ()),
        allow_read=tuple(allow_read or ()),
    )
    if not in_project and (python or env or allow_read):
        raise InputError(
            "--python, --env and --allow-read go with --pytest, --issue, --traceback or --command."
        )
    if in_project and (len(files) > 1 or csv):
        raise InputError("In a project, name one file at most, and leave --csv out.")
    carry_out = partial(drive, target) if in_project else _driver_for(files, csv)
    carry_out(
        spec,
        Delivery(as_json, hint, emit_test, write, allow_rewrite, csv=csv),
        fixing=True,
        function=function,
        tests=tests,
        reference=reference,
        generator=generator,
        checker=checker,
        candidates=candidates or (),
        strategy=strategy,
        model=model,
        base_url=base_url,
        rounds=rounds,
        timeout=timeout,
        max_cost=max_cost,
        thorough=thorough,
        quick_repairs=not no_quick,
        seed=seed,
        sandbox=not no_sandbox,
    )


def check(
    context: typer.Context,
    files: flags.Files,
    spec: flags.Spec = None,
    function: flags.Function = None,
    tests: flags.Tests = None,
    reference: flags.Reference = None,
    generator: flags.Generator = None,
    checker: flags.Checker = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    timeout: flags.Timeout = None,
    max_cost: flags.MaxCost = None,
    thorough: flags.Thorough = False,
    seed: flags.Seed = 0,
    no_sandbox: flags.NoSandbox = False,
    emit_test: flags.EmitTest = None,
    as_json: flags.Json = False,
    csv: flags.Csv = None,
) -> None:
    """Look for an input on which the code fails. Edits nothing."""
    _start_sandbox_early(context, files, confined=not no_sandbox)
    from falsework.cli.drive import Delivery

    _driver_for(files, csv)(
        spec,
        Delivery(as_json, emit_test=emit_test, csv=csv),
        fixing=False,
        function=function,
        tests=tests,
        reference=reference,
        generator=generator,
        checker=checker,
        model=model,
        base_url=base_url,
        timeout=timeout,
        max_cost=max_cost,
        thorough=thorough,
        seed=seed,
        sandbox=not no_sandbox,
    )


def _start_sandbox_early(context: typer.Context, files: list[Path], *, confined: bool) -> None:
    """Boot the sandbox for a Python file while the rest of Falsework is imported."""
    if len(files) == 1 and files[0].suffix == ".py":
        from falsework.sandbox.early_start import started_early

        context.with_resource(started_early(confined))


def _driver_for(files: list[Path], csv: Path | None) -> Callable[..., NoReturn]:
    """Return what debugs these files: one by itself, and anything more as a class with a table."""
    if len(files) > 1 or csv or any(map(os.path.isdir, files)):
        from falsework.cli.batch import drive_batch

        return partial(drive_batch, files)
    from falsework.cli.drive import drive

    return partial(drive, files[0] if files else None)
