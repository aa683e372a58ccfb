"""Look around the sandbox's copy of a project, as a patch leaves it."""

import ast
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from falsework.core.patch import Patch
from falsework.errors import InputError
from falsework.sandbox import MB
from falsework.text.source import with_lf
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.copy import ProjectCopy
from falsework.workspace.project.functions import (
    Module,
    SourceIndex,
    bound_by,
    first_line,
    last_line,
    statements,
)

_PROBE_CPU = 10.0


@dataclass(frozen=True)
class Span:
    """Lines of a file, both ends included."""

    path: str
    first: int
    last: int


@dataclass(frozen=True)
class Hit:
    path: str
    line: int
    text: str
    function: str = ""
    """The one that holds the line, if any does."""


class Explorer:
    def __init__(self, copy: ProjectCopy, index: SourceIndex) -> None:
        self._copy, self._index = copy, index

    def files(self, patch: Patch) -> list[str]:
        """Return every file that may be read: source first, then tests, then the rest."""
        names = {*self._saved, *patch.paths} - {path for path, text in patch.files if text is None}
        return sorted(names, key=lambda name: (not name.endswith(".py"), is_test_file(name), name))

    def text(self, patch: Patch, path: str) -> str:
        """Return a file's text, or raise `InputError` with the reason why it cannot be read."""
        parts = PurePosixPath(path).parts
        if parts[:1] == ("/",) or ".." in parts or path.startswith("~"):
            raise InputError(f"{path} is outside the project, and cannot be read.")
        if path not in self.files(patch):
            raise InputError(f"The project has no file {path} that may be read.")
        return self._text(patch, path)

    def definitions(self, patch: Patch, name: str) -> list[Span]:
        """Return where a function, class or constant is defined. `name` may be qualified."""
        path, _, name = name.partition("::") if ".py::" in name else ("", "", name)
        name = name.replace("::", ".")
        last = name.rpartition(".")[2]
        holding = [path] if path else [hit.path for hit in self.find(patch, [last])]
        modules = filter(None, (self._module(patch, each) for each in dict.fromkeys(holding)))
        return [
            Span(module.name, first_line(statement), last_line(statement))
            for module in modules
            for qualified, statement in defined_in(module.tree)
            if f"{module.name[:-3].replace('/', '.')}.{qualified}".endswith(f".{name}")
        ]

    def find(self, patch: Patch, texts: list[str]) -> Iterator[Hit]:
        """Yield each line that holds one of the texts."""
        for path in self.files(patch):
            content = self._text(patch, path)
            if any(text in content for text in texts):
                for number, row in enumerate(content.split("\n"), 1):
                    if any(text in row for text in texts):
                        yield Hit(path, number, row.strip())

    def callers(self, patch: Patch, name: str) -> Iterator[Hit]:
        """Yield each use of a name in code, as a variable or as an attribute of anything."""
        name = name.replace("::", ".").rpartition(".")[2]
        for path in dict.fromkeys(hit.path for hit in self.find(patch, [name])):
            if module := self._module(patch, path):
                nodes = (
                    n for n in ast.walk(module.tree) if isinstance(n, ast.Name | ast.Attribute)
                )
                uses = {n.lineno for n in nodes if getattr(n, "id", getattr(n, "attr", "")) == name}
                for line in sorted(uses):
                    holder = module.at(line)
                    row = module.rows[line - 1].strip()
                    yield Hit(path, line, row, holder.qualified if holder else "")

    async def probe(self, patch: Patch, snippet: str) -> str:
        """Run a script in the sandbox, and return what it printed. It is never evidence."""
        overlay = {path: None if text is None else text.encode() for path, text in patch.files}
        request = {"do": "probe", "code": snippet, "cpu": _PROBE_CPU}
        transcript = await self._copy.ask(request, overlay, 4 * _PROBE_CPU)
        return transcript.output if transcript.code is not None else f"[{transcript.ending}]"

    def _module(self, patch: Patch, path: str) -> Module | None:
        return self._index.module(path, patch) if path in {*self._saved, *patch.paths} else None

    def _text(self, patch: Patch, path: str) -> str:
        if path in patch.paths:
            return patch.text(path, None) or ""
        file = self._saved[path]
        data = file.read_bytes() if file.stat().st_size <= 4 * MB else b"\0"
        return "[not text]" if b"\0" in data else with_lf(data.decode("utf-8-sig", "replace"))

    @cached_property
    def _saved(self) -> dict[str, Path]:
        """The files of the pristine copy, which no job can change. Links may lead out of it."""
        found, pristine = {}, self._copy.pristine
        for folder, folders, names in os.walk(pristine):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(folder, name) for name in names if not name.startswith(".")):
                if not path.is_symlink():
                    found[path.relative_to(pristine).as_posix()] = path
        return found


def defined_in(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Yield each function, class and constant of a module, by its qualified name."""
    for statement in statements(scope):
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            yield from ((prefix + name, statement) for name in bound_by(statement))
        if isinstance(statement, ast.ClassDef):
            yield from defined_in(statement, f"{prefix}{statement.name}.")
