"""The `cache` commands."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from falsework.cli.terminal import console, inert
from falsework.errors import InputError
from falsework.storage import cache_folder

cache = typer.Typer(help="List or clear what is stored.", invoke_without_command=True)

_CACHED = {
    "models": "the embedded models' weights",
    "providers": "the parameters that hosted models refuse",
    "datasets": "downloaded benchmarks",
    "suites": "the judge's hidden tests",
    "baselines": "how projects' tests did before a fix",
    "toolchains": "precompiled headers and harnesses",
}
"""Only these are ever removed, since the cache folder may have been set to a shared one."""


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
        if kind == "models":
            _list_models()
    out.print("`falsework cache clear [KIND]` removes it." if stored else "Nothing is stored.")


def _list_models() -> None:
    for model in sorted((cache_folder() / "models").glob("[!.]*")):
        if model.is_dir() and (size := _size(model)):
            state = "" if (model / "ready.json").exists() else ", unfinished"
            console().print(inert(f"    {model.name.replace('--', '/')}  {decimal(size)}{state}"))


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
    """Remove a folder's entries, and the folder if it can be.

    Each entry is renamed first, so that a clearing that is stopped leaves none half there.
    """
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
