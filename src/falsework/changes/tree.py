"""One version's Python source, read without running it. Files are parsed when first needed."""

import ast
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from falsework.changes.definitions import Definition, read_definitions
from falsework.changes.git import Files, Versions
from falsework.languages.python.parser import diagnose, parse
from falsework.workspace.bounds import is_environment, is_test_file

_NOT_SOURCE = ("node_modules", "__pycache__", "site-packages")
_MOST_MENTIONING = 40
"""Files that are searched for a name's users. A common word may be in thousands."""


class Unreadable(Exception):
    """A file is not Python that can be parsed here."""


class SourceTree:
    def __init__(self, versions: Versions, side: Files) -> None:
        self._versions, self._side = versions, side
        self._texts: dict[str, str] = {}
        self._docstrings: dict[str, str | None] = {}
        self._words: dict[str, frozenset[str]] = {}
        self._definitions: dict[str, dict[str, Definition]] = {}

    @cached_property
    def paths(self) -> list[str]:
        """The Python files, other than tests."""
        listed = {*_python_files(self._versions.root), *self._side}
        present = (path for path in listed if self._side.get(path, b"") is not None)
        return sorted(path for path in present if path.endswith(".py") and not is_test_file(path))

    def exists(self, path: str) -> bool:
        return self._versions.read(self._side, path) is not None

    def text(self, path: str) -> str:
        """Return a file's text, which is empty if there is none. Raises `Unreadable`."""
        if path not in self._texts:
            try:
                self._texts[path] = decode_source(self._versions.read(self._side, path) or b"")
            except (SyntaxError, ValueError, LookupError, OSError) as error:
                raise Unreadable(str(error)) from None
        return self._texts[path]

    def definitions(self, path: str) -> dict[str, Definition]:
        """Return a file's definitions by qualified name. Raises `Unreadable`."""
        if path not in self._definitions:
            tree = parse(self.text(path))
            if tree is None:
                problem = diagnose(self.text(path))
                raise Unreadable(f"line {problem.line}: {problem.message}" if problem else "")
            self._docstrings[path] = ast.get_docstring(tree)
            try:
                self._definitions[path] = read_definitions(path, self.text(path), tree)
            except RecursionError:
                raise Unreadable("the code is nested too deeply") from None
        return self._definitions[path]

    def docstring(self, path: str) -> str | None:
        """Return the docstring of a file whose definitions have been read."""
        return self._docstrings.get(path)

    def named(self, name: str, near: str) -> list[Definition]:
        """Return the definitions whose own name this is, those in the file `near` first."""
        found = self._beside({name}, near)
        return [d for d in found if d.short_name == name and d.kind != "import"]

    def users(self, definition: Definition) -> list[Definition]:
        """Return the definitions that seem, by their names alone, to call or read this one."""
        names = self.names_for(definition)
        nested = definition.parent and definition.parent.kind == "function"
        if nested and definition.parent:
            return [definition.parent]
        return [
            other
            for other in self._beside(names, definition.path)
            if other is not definition
            and other.kind != "import"
            and other.mentions(names)
            and not self._means_its_own(other, definition)
        ]

    def names_for(self, definition: Definition) -> set[str]:
        """Return the names by which code refers to a definition, with those it is imported as."""
        if definition.is_special and definition.owner:
            return {definition.owner.short_name}
        names = {definition.short_name}
        for other in self._beside(names, definition.path):
            origins = [s.origin for s in other.statements] if other.kind == "import" else []
            if any(origin.endswith(f" {definition.short_name}") for origin in origins):
                names.add(other.short_name)
        return names

    def in_package(self, path: str) -> bool:
        return self.exists(str(PurePosixPath(path).with_name("__init__.py")))

    def home(self, path: str) -> str:
        """Return the folder from which a file is imported, as a path from the root."""
        folder = PurePosixPath(path).parent
        loose = not self.in_package(path)
        while folder.name and self.exists(str(folder / "__init__.py")) and not self._is_src(folder):
            folder = folder.parent
        if loose and all(part.isidentifier() for part in folder.parts):  # a namespace package
            return "src" if folder.parts[:1] == ("src",) else "."
        return str(folder)

    def module_name(self, path: str) -> str:
        parts = PurePosixPath(path).relative_to(self.home(path)).with_suffix("").parts
        return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)

    def _is_src(self, folder: PurePosixPath) -> bool:
        """Whether this is the folder of a src layout, even if it has a stray `__init__.py`."""
        if folder != PurePosixPath("src"):
            return False
        return [path for path in self.paths if re.fullmatch("src/[^/]*", path)] == [
            "src/__init__.py"
        ]

    def _means_its_own(self, other: Definition, definition: Definition) -> bool:
        """Whether `other` is in a module that has another top-level definition of that name."""
        if other.path == definition.path or definition.parent:
            return False
        own = self.definitions(other.path).get(definition.name)
        return own is not None and own.kind != "import"

    def _beside(self, names: Collection[str], near: str) -> Iterator[Definition]:
        """Yield the definitions of the files that hold one of these words, the nearest first."""
        paths = [path for path in self.paths if not self._words_of(path).isdisjoint(names)]
        paths.sort(key=lambda path: -len(os.path.commonpath([path, near])))
        for path in paths[:_MOST_MENTIONING]:
            with suppress(Unreadable):
                yield from self.definitions(path).values()

    def _words_of(self, path: str) -> frozenset[str]:
        if path not in self._words:
            self._words[path] = frozenset()
            with suppress(Unreadable):
                self._words[path] = frozenset(re.findall(r"\w+", self.text(path)))
        return self._words[path]


def _python_files(root: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if _may_hold_source(Path(parent, name), root)]
        files = (Path(parent, name) for name in names if name.endswith(".py"))
        yield from (file.relative_to(root).as_posix() for file in files)


def _may_hold_source(folder: Path, root: Path) -> bool:
    built = folder == root / "build"
    derived = built or folder.name.startswith(".") or folder.name in _NOT_SOURCE
    return not derived and not is_environment(folder)
