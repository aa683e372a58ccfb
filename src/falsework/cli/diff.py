"""The `diff` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from falsework.cli import flags


def diff(
    base: Annotated[
        str, typer.Argument(help="A revision to compare with, or a range A..B.", metavar="[BASE]")
    ] = "HEAD",
    patch: Annotated[
        Path | None,
        typer.Option(help="Compare BASE with this patch applied to it.", metavar="FILE"),
    ] = None,
    pytest: Annotated[
        list[str] | None,
        typer.Option(help="Use only these tests. May be repeated.", metavar="NODE"),
    ] = None,
    intent: Annotated[
        Path | None,
        typer.Option(
            help="What the change is for. The model marks each difference.", metavar="FILE"
        ),
    ] = None,
    python: flags.Python = None,
    env: flags.Env = None,
    allow_read: flags.AllowRead = None,
    model: Annotated[
        str | None,
        typer.Option("--model", help="Ask this model for inputs. Default: none.", metavar="MODEL"),
    ] = None,
    base_url: flags.BaseUrl = None,
    max_cost: flags.MaxCost = None,
    timeout: flags.Timeout = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Run more tests, and try more inputs.")
    ] = False,
    seed: flags.Seed = 0,
    no_sandbox: flags.NoSandbox = False,
    emit_test: flags.EmitTest = None,
    as_json: flags.Json = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print a comment for a pull request.")
    ] = False,
    exit_zero: Annotated[
        bool, typer.Option("--exit-zero", help="Exit with 0 whatever is found, errors apart.")
    ] = False,
) -> None:
    """Show what a change really does: find calls that behave differently. Edits nothing."""
    import asyncio
    from dataclasses import replace

    from falsework.cli.diff_report import print_result, save_tests
    from falsework.cli.drive import interrupt_on_ctrl_c
    from falsework.cli.failure import complain, explained
    from falsework.cli.progress import Display
    from falsework.core.diff_result import DiffResult
    from falsework.errors import InputError
    from falsework.pipeline.diff import DiffOptions, diff_versions

    options = DiffOptions(
        patch=patch,
        pytest=pytest or (),
        intent=intent,
        python=python,
        env=env or (),
        allow_read=allow_read or (),
        model=model,
        base_url=base_url,
        max_cost=max_cost,
        timeout=timeout,
        thorough=thorough,
        seed=seed,
        sandbox=not no_sandbox,
    )

    async def examine(display: Display) -> DiffResult:
        listened = options | DiffOptions(on_event=display)
        return await diff_versions(base, listened, interrupt_on_ctrl_c())

    result, note = DiffResult("error"), ""
    try:
        if as_json and markdown:
            raise InputError("Give only one of --json and --markdown.")
        if emit_test and emit_test.exists():
            raise InputError(f"{emit_test} already exists. Give --emit-test a new name.")
        with Display() as display:
            result = asyncio.run(examine(display))
        note = save_tests(result, emit_test) if emit_test else ""
    except Exception as error:
        failure = explained(error)
        result = replace(result, status="error", error=str(failure), exit_code=failure.exit_code)
    if exit_zero and not result.error:
        result = replace(result, exit_code=0)
    print_result(result, note, as_json=as_json, as_markdown=markdown)
    if result.error:
        complain(result.error)
    sys.exit(result.exit_code)
