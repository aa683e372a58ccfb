"""The `doctor` command."""

import json
import shutil
import sys
from typing import NamedTuple

import typer
from rich.text import Text

from falsework.cli import flags
from falsework.cli.terminal import console, inert
from falsework.errors import SandboxError
from falsework.storage import cache_folder, config_folder, state_folder

_TOOLCHAINS = {"C++": ("g++", "clang++"), "Java": ("javac",), "C": ("g++", "clang++")}


class _Row(NamedTuple):
    ok: bool
    name: str
    detail: str


def doctor(
    model: flags.Model = None, as_json: flags.Json = False, base_url: flags.BaseUrl = None
) -> None:
    """Show the sandbox's layers, the model and the toolchains."""
    sections = {
        "sandbox": _sandbox_rows(),
        "model": _model_rows(model, base_url),
        "toolchains": _toolchain_rows(),
        "folders": [
            _Row(True, "config", str(config_folder() / "config.toml")),
            _Row(True, "cache", str(cache_folder())),
            _Row(True, "undo", str(state_folder())),
        ],
    }
    if as_json:
        table = {title: [row._asdict() for row in rows] for title, rows in sections.items()}
        print(json.dumps(table, indent=2))
    else:
        for title, rows in sections.items():
            _print_section(title, rows)
    if any(row.name == "probe" and not row.ok for row in sections["sandbox"]):
        raise typer.Exit(SandboxError.exit_code)


def _print_section(title: str, rows: list[_Row]) -> None:
    console().print(Text(title.capitalize(), "bold"))
    for row in rows:
        mark = ("ok", "green") if row.ok else ("no", "yellow")
        console().print(Text.assemble("  ", mark, inert(f"  {row.name:<18} {row.detail}")))


def _sandbox_rows() -> list[_Row]:
    from falsework.sandbox import Sandbox

    with Sandbox() as sandbox:
        try:
            rows = [_Row(layer.active, layer.name, layer.detail) for layer in sandbox.layers()]
            sandbox.run([sys.executable, "-I", "-c", ""])
        except SandboxError as error:
            return [_Row(False, "probe", str(error))]
    return rows


def _model_rows(name: str | None, base_url: str | None) -> list[_Row]:
    from falsework.config import load_settings
    from falsework.models import describe

    settings = load_settings().overridden(model=name, base_url=base_url)
    found = describe(settings.model, base_url=settings.base_url)
    details = filter(None, (found.source, found.state, found.device))
    return [_Row(found.ready, found.name, "; ".join(details))]


def _toolchain_rows() -> list[_Row]:
    rows = [_Row(True, "Python", f"{sys.version.split()[0]} at {sys.executable}")]
    for language, programs in _TOOLCHAINS.items():
        path = next(filter(None, map(shutil.which, programs)), None)
        rows.append(_Row(bool(path), language, path or f"no {' or '.join(programs)} on PATH"))
    return rows
