"""The `undo`, `doctor` and `cache` commands."""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal
from rich.text import Text

from falsework.cli import flags
from falsework.cli.terminal import console, inert
from falsework.errors import InputError, SandboxError
from falsework.storage import cache_folder, config_folder, state_folder

cache = typer.Typer(help="List or clear what is stored.", invoke_without_command=True)

_CACHED = {
    "models": "the embedded models' weights",
    "providers": "the parameters that hosted models refuse",
    "datasets": "downloaded benchmarks",
    "suites": "the judge's hidden tests",
    "toolchains": "precompiled headers and harnesses",
}
"""Only these are ever removed, since the cache folder may have been set to a shared one."""
_TOOLCHAINS = {"C++": ("g++", "clang++"), "Java": ("javac",)}


def undo(
    file: Annotated[Path | None, typer.Argument(help="Default: the file last written.")] = None,
) -> None:
    """Reverse the latest `fix --write`."""
    from falsework.text import write

    for restored in write.undo(file):
        console().print(
            inert(f"Restored {restored}." if restored.exists() else f"Removed {restored}.")
        )


def doctor(
    model: flags.Model = None, as_json: flags.Json = False, base_url: flags.BaseUrl = None
) -> None:
    """Show the sandbox's layers, the model and the toolchains."""
    sections = {
        "sandbox": _sandbox_rows(),
        "model": _model_rows(model, base_url),
        "toolchains": _toolchain_rows(),
        "folders": [
            (True, "config", str(config_folder() / "config.toml")),
            (True, "cache", str(cache_folder())),
            (True, "undo", str(state_folder())),
        ],
    }
    out = console()
    if as_json:
        keys = ("ok", "name", "detail")
        table = {s: [dict(zip(keys, r, strict=True)) for r in rows] for s, rows in sections.items()}
        print(json.dumps(table, indent=2))
    for section, rows in () if as_json else sections.items():
        out.print(Text(section.capitalize(), "bold"))
        for ok, name, detail in rows:
            mark = ("ok", "green") if ok else ("no", "yellow")
            out.print(Text.assemble("  ", mark, inert(f"  {name:<18} {detail}")))
    if any(name == "probe" and not ok for ok, name, _ in sections["sandbox"]):
        raise typer.Exit(SandboxError.exit_code)


def _sandbox_rows() -> list[tuple[bool, str, str]]:
    from falsework.sandbox import Sandbox

    with Sandbox() as sandbox:
        try:
            rows = [(layer.active, layer.name, layer.detail) for layer in sandbox.layers()]
            sandbox.run([sys.executable, "-I", "-c", ""])
        except SandboxError as error:
            return [(False, "probe", str(error))]
    return rows


def _model_rows(name: str | None, base_url: str | None) -> list[tuple[bool, str, str]]:
    from falsework.config import load_settings
    from falsework.models import describe

    settings = load_settings().overridden(model=name, base_url=base_url)
    found = describe(settings.model, base_url=settings.base_url)
    details = filter(None, (found.source, found.state, found.device))
    return [(found.ready, found.name, "; ".join(details))]


def _toolchain_rows() -> list[tuple[bool, str, str]]:
    rows = [(True, "Python", f"{sys.version.split()[0]} at {sys.executable}")]
    for language, programs in _TOOLCHAINS.items():
        path = next(filter(None, map(shutil.which, programs)), None)
        rows.append((bool(path), language, path or f"no {' or '.join(programs)} on PATH"))
    return rows


@cache.callback()
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_cache()


@cache.command("list")
def list_cache() -> None:
    """Show what is stored, and its size."""
    out = console()
    out.print(inert(f"Cache: {cache_folder()}"))
    stored = [kind for kind in _CACHED if (cache_folder() / kind).exists()]
    for kind in stored:
        out.print(f"  {kind:<11} {decimal(_size(cache_folder() / kind)):>9}  {_CACHED[kind]}")
        for model in sorted((cache_folder() / kind).glob("[!.]*")) if kind == "models" else ():
            if model.is_dir() and (size := _size(model)):
                state = "" if (model / "ready.json").exists() else ", unfinished"
                out.print(inert(f"    {model.name.replace('--', '/')}  {decimal(size)}{state}"))
    out.print("`falsework cache clear [KIND]` removes it." if stored else "Nothing is stored.")


@cache.command()
def clear(
    kinds: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(_CACHED)}. Default: all.")
    ] = None,
) -> None:
    """Remove what is stored. It is fetched or built again when needed; undo records stay."""
    if unknown := set(kinds or ()) - _CACHED.keys():
        raise InputError(f"Nothing is cached as {min(unknown)!r}. There are: {', '.join(_CACHED)}.")
    folders = [path for kind in kinds or _CACHED if (path := cache_folder() / kind).exists()]
    freed = sum(map(_size, folders))
    for folder in folders:
        _empty(folder)
    console().print(f"Freed {decimal(freed)}.")


def _empty(folder: Path) -> None:
    """Each entry is renamed first, so that a clearing that is stopped leaves none half there."""
    for entry in list(folder.iterdir()):
        with suppress(FileNotFoundError):  # another run was quicker
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry.rename(folder / f".cleared-{os.urandom(6).hex()}"))
            else:
                entry.unlink()
    with suppress(OSError):  # it is a link or a mount, or a run has begun to fill it again
        folder.rmdir()


def _size(path: Path) -> int:
    size = 0
    for folder, _, names in os.walk(path):
        for name in names:
            with suppress(OSError):  # another run may be moving it
                size += Path(folder, name).lstat().st_size
    return size
