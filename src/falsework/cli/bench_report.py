"""The `bench report` command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from falsework.cli.terminal import console, inert
from falsework.errors import InputError


class Format(StrEnum):
    TERMINAL = "terminal"
    MARKDOWN = "markdown"
    CSV = "csv"
    LATEX = "latex"
    JSON = "json"


def report(
    run_dirs: Annotated[
        list[Path], typer.Argument(metavar="RUN_DIR...", help="Folders that `bench run` wrote.")
    ],
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a page with charts and a browser of items."),
    ] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="What to print. Default: terminal.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for `--format json`.")] = False,
) -> None:
    """Show the paper's tables for stored runs, with intervals, paired tests and costs."""
    if as_json and form not in (None, Format.JSON):
        raise InputError(f"--json and --format {form} ask for different things. Give only one.")
    from falsework.bench import report as reports

    studies = reports.read_studies(run_dirs)
    notices = console(stderr=True)
    if html:
        reports.write_page(studies, html)
        notices.print(inert(f"Wrote {html}."))
    match Format.JSON if as_json else form:
        case Format.JSON:
            _write(reports.as_json(studies))
        case Format.CSV:
            _write(reports.as_csv(studies))
            for warning in (warning for study in studies for warning in study.warnings):
                notices.print(inert(f"Warning: {warning}"))
        case Format.MARKDOWN:
            _write(reports.as_markdown(reports.lay_out(studies)))
        case Format.LATEX:
            _write(reports.as_latex(reports.lay_out(studies)))
        case _:
            reports.print_sections(reports.lay_out(studies), console())


def _write(text: str) -> None:
    """Print in UTF-8 whatever the locale, since these formats go into files."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
