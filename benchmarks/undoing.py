"""Make bugs from a package's history: put one function back as an earlier release had it."""

import ast
import difflib
import io
import json
import re
import shutil
import sys
import tarfile
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

from falsework.sandbox import PROJECT, Limits, Sandbox
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.functions import Function, SourceIndex
from falsework.workspace.project.layout import Layout

_MOST_CHANGED_LINES = 12
_TRIED_A_RELEASE = 5
_SUITE_SECONDS = 20
_NO_SOURCE = {"doc", "docs", "examples", "benchmarks", "scripts", "setup.py"}
# The old function then no longer fits its surroundings, which is no bug that was ever released.
_MISFIT = re.compile(r"^E +(NameError|ImportError|ModuleNotFoundError|AttributeError)", re.M)


@dataclass(frozen=True)
class Bug:
    release: str
    older: str
    function: str
    """As `path::name`."""
    test: str
    buggy: str
    """The whole file."""
    correct: str
    """The function alone."""


def releases(index: str, package: str, newest: str, count: int, work: Path) -> list[Path]:
    """The unpacked sources of `count` releases up to `newest`, the oldest first."""
    page = f"{index.rstrip('/')}/{package}/"
    accept = {"Accept": "application/vnd.pypi.simple.v1+json"}
    with urllib.request.urlopen(urllib.request.Request(page, headers=accept)) as response:
        files = json.load(response)["files"]
    addresses = {
        _numbers(found[1]): urljoin(page, file["url"])
        for file in files
        if (found := re.search(r"-(\d+(?:\.\d+)*)\.tar\.gz$", file["filename"]))
    }
    chosen = sorted(version for version in addresses if version <= _numbers(newest))[-count:]
    folders = [work / f"{package}-{'.'.join(map(str, version))}" for version in chosen]
    for version, folder in zip(chosen, folders, strict=True):
        if not folder.exists():
            _unpack(addresses[version], folder)
    return folders


def bugs_between(older: Path, newer: Path, sandbox: Sandbox) -> Iterator[Bug]:
    """Those small changes to one function whose undoing fails a test of the newer release."""
    changes = sorted(_changes(older, newer), key=lambda change: change[0])[:_TRIED_A_RELEASE]
    if not changes:
        return
    report = _pytest(sandbox, newer, {}, [])
    if not re.search(r"\d+ passed", report):
        return
    known = _failures(report)
    options = [f"--deselect={node}" if "::" in node else f"--ignore={node}" for node in known]
    for _, old, new in changes:
        rows = new.module.rows
        buggy = "\n".join([*rows[: new.first - 1], _text(old), *rows[new.last :]])
        report = _pytest(sandbox, newer, {new.module.name: buggy}, ["-x", *options])
        failed = [node for node in _failures(report) if "::" in node and node not in known]
        if failed and not _MISFIT.search(report):
            yield Bug(newer.name, older.name, new.label, failed[0], buggy, _text(new))


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def _unpack(address: str, folder: Path) -> None:
    partial = folder.with_name(f"{folder.name}.part")
    with urllib.request.urlopen(address) as response:
        archive = io.BytesIO(response.read())
    with tarfile.open(fileobj=archive) as files:
        files.extractall(partial, filter="data")
    next(partial.iterdir()).rename(folder)
    partial.rmdir()


def _functions(root: Path) -> dict[str, Function]:
    index = SourceIndex(Layout(root, root, (root,)))
    paths = (path.relative_to(root) for path in sorted(root.rglob("*.py")))
    names = (str(p) for p in paths if p.parts[0] not in _NO_SOURCE and not is_test_file(str(p)))
    return {f.label: f for name in names if (m := index.module(name)) for f in m.functions}


def _changes(older: Path, newer: Path) -> Iterator[tuple[int, Function, Function]]:
    before = _functions(older)
    for label, new in _functions(newer).items():
        if (old := before.get(label)) and _signature(old) == _signature(new):
            rows = difflib.ndiff(_body(old), _body(new))
            if 0 < (size := sum(row[0] in "+-" for row in rows)) <= _MOST_CHANGED_LINES:
                yield size, old, new


def _signature(function: Function) -> tuple[int, list[str]]:
    return function.node.col_offset, [parameter.arg for parameter in function.parameters]


def _body(function: Function) -> list[str]:
    statements = function.node.body[bool(ast.get_docstring(function.node)) :]
    return "\n".join(map(ast.unparse, statements)).split("\n")


def _text(function: Function) -> str:
    return "\n".join(function.module.rows[function.first - 1 : function.last])


def _failures(report: str) -> list[str]:
    return re.findall(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", report, re.M)


def _pytest(sandbox: Sandbox, project: Path, changed: dict[str, str], options: list[str]) -> str:
    command = [sys.executable, "-m", "pytest", "-q", "-rfE", "-oaddopts=", "-opythonpath=src"]
    command += ["--continue-on-collection-errors", "--tb=short", *options]
    with sandbox.scratch() as folder:
        shutil.copytree(project, folder / "copy")
        (folder / "pytest.ini").touch()
        for name, text in changed.items():
            (folder / "copy" / name).write_text(text, "utf-8")
        limits = Limits(cpu=_SUITE_SECONDS, wall=2 * _SUITE_SECONDS)
        ended = sandbox.run(
            [*command, "--rootdir=."],
            profile=PROJECT,
            limits=limits,
            scratch=folder,
            cwd=Path("copy"),
        )
    return ended.stdout.decode(errors="replace")
