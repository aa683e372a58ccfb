"""The keyword arguments with which `fix` repairs a project."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict, cast

from falsework.errors import InputError
from falsework.pipeline.options import Options, Text
from falsework.text.source import read_text
from falsework.workspace.project import Target


class _ProjectOptions(TypedDict, total=False):
    pytest: str | Sequence[str] | None
    issue: Text | None
    traceback: str | PathLike[str] | None
    command: str | None
    python: str | PathLike[str] | None
    env: Sequence[str]
    allow_read: Sequence[str | PathLike[str]]


class FixOptions(Options, _ProjectOptions, total=False):
    """One of `pytest`, `issue`, `traceback` and `command` makes `code` a project's folder."""


def split_options(code: Text, given: FixOptions) -> tuple[Text | Target, Options]:
    """Return what is to be repaired, and the options that are not about a project."""
    own = _ProjectOptions.__annotations__
    options = cast(Options, {name: value for name, value in given.items() if name not in own})
    if all(given.get(name) is None for name in ("pytest", "issue", "traceback", "command")):
        if unfit := [name for name in own if given.get(name)]:
            raise InputError(f"`{unfit[0]}` goes with `pytest`, `issue`, `traceback` or `command`.")
        return code, options
    path = Path(code).absolute()
    if not path.exists():
        raise InputError(f"{code} does not exist. Give the project's folder, or a file in it.")
    nodes, issue = given.get("pytest"), given.get("issue")
    traceback, python = given.get("traceback"), given.get("python")
    target = Target(
        root=path if path.is_dir() else Path.cwd(),
        file=None if path.is_dir() else path,
        pytest=nodes if nodes is None or isinstance(nodes, str) else tuple(nodes),
        issue=read_text(Path(issue), "bug report") if isinstance(issue, PathLike) else issue,
        traceback=Path(traceback) if traceback else None,
        command=given.get("command"),
        function=given.get("function"),
        python=Path(python) if python else None,
        env=tuple(given.get("env", ())),
        allow_read=tuple(map(Path, given.get("allow_read", ()))),
    )
    return target, options
