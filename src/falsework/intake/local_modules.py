"""Find the modules beside a Python file that it imports, by reading alone."""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from importlib.util import decode_source
from pathlib import Path
from typing import TypeAlias

from falsework.errors import InputError
from falsework.languages.python.lexer import logical_lines
from falsework.languages.python.parser import parse

Import: TypeAlias = ast.Import | ast.ImportFrom
Module: TypeAlias = tuple[str, str, str]
"""Its name, its path under the folder that it is imported from, and its source."""

MOST_MODULES = 400
MOST_CHARACTERS = 8_000_000

_ALIAS = "import importlib, sys\nsys.modules[__name__] = importlib.import_module({!r})\n"


class LocalModules:
    """The modules that one file can import. None is in `withheld`, and `alone` allows none."""

    def __init__(
        self, path: Path, code: str, withheld: Collection[Path], alone: bool = False
    ) -> None:
        self.path = path.resolve()
        self._withheld = {each.resolve() for each in withheld} - {self.path}
        imports = imports_in(code)
        levels = [getattr(node, "level", 0) for node in imports]
        root = _import_root(self.path, max(levels, default=0))
        self.name = _module_name(self.path, root)
        self.roots = folders_up_to_here(root)
        top = self.name.partition(".")[0]
        names_its_package = any(top in re.findall(r"\w+", ast.unparse(node)) for node in imports)
        if not any(levels) and not names_its_package:
            self.roots.insert(0, self.path.parent)  # it is run as a script, even in a package
        self.aliases: set[Path] = set()
        """Other files for which this one stands."""
        self._alone = alone

    @property
    def package(self) -> str:
        return self.name if self.path.stem == "__init__" else self.name.rpartition(".")[0]

    def needed_by(self, sources: Collection[str], package: str | None = None) -> tuple[Module, ...]:
        """Return what some code imports, directly or not. If that is anything, the file is too."""
        found: dict[str, Module] = {}
        package = self.package if package is None else package
        waiting = [name for code in sources for name in self._imported_by(code, package)]
        if set(waiting) <= {self.name}:
            return ()
        waiting.append(self.name)
        while waiting:
            name = waiting.pop()
            if name in found:
                continue
            found[name] = _, path, source = self._module(name)
            parent = name.rpartition(".")[0]
            waiting += self._imported_by(source, name if path.endswith("__init__.py") else parent)
            waiting += filter(None, [parent])
            size = sum(len(text) for _, _, text in found.values())
            if len(found) > MOST_MODULES or size > MOST_CHARACTERS:
                raise InputError(
                    f"{self.path.name} imports more of its project than a single file may "
                    f"({MOST_MODULES} modules, {MOST_CHARACTERS // 10**6} MB). Give a failing test "
                    "with --pytest."
                )
        return tuple(found.values())

    def locate(self, name: str) -> Path | None:
        """Return the file of a local module."""
        if name == self.name:
            return self.path
        top, *rest = name.split(".")
        if top in sys.stdlib_module_names and top != self.name.partition(".")[0]:
            return None
        for root in self.roots:
            base = root.joinpath(top, *rest)
            for file in (base / "__init__.py", base.with_name(f"{base.name}.py")):
                if file.is_file() and self._may_read(file.resolve()):
                    return file
        return None

    def is_the_file(self, file: Path) -> bool:
        return file.resolve() in {self.path, *self.aliases}

    def _may_read(self, file: Path) -> bool:
        return file == self.path if self._alone else file not in self._withheld

    def named_by(self, statement: Import, package: str) -> Iterator[str]:
        """Yield the local modules that one import statement loads."""
        names = [alias.name for alias in statement.names]
        if isinstance(statement, ast.ImportFrom):
            parents = package.split(".") if statement.level and package else []
            kept = parents[: max(len(parents) - statement.level + 1, 0)]
            base = ".".join([*kept, *filter(None, [statement.module])])
            names = [base, *(f"{base}.{name}".lstrip(".") for name in names if name != "*")]
        return (name for name in names if name and self.locate(name))

    def _imported_by(self, code: str, package: str) -> list[str]:
        return [name for node in imports_in(code) for name in self.named_by(node, package)]

    def _module(self, name: str) -> Module:
        file = self.locate(name)
        is_package = file is None or file.stem == "__init__"  # a folder needs no __init__.py
        path = name.replace(".", "/") + ("/__init__.py" if is_package else ".py")
        if file is None or name == self.name:
            return name, path, ""
        return name, path, _ALIAS.format(self.name) if self.is_the_file(file) else read_module(file)


def read_module(path: Path) -> str:
    """Return a module's source as an import would decode it. It may well be empty."""
    try:
        return decode_source(path.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"Cannot read {path}, which the code or its tests need: {error}") from None


def imports_in(code: str) -> list[Import]:
    """Return the import statements of code that need not parse, at any depth."""
    module = parse(code) if "import" in code else None
    if module is None and "import" in code:
        lines = (line for line in logical_lines(code) if line.keyword in ("import", "from"))
        statements = (parse(" ".join(line.words)) for line in lines)
        module = ast.Module([each for tree in statements if tree for each in tree.body], [])
    return [node for node in ast.walk(module) if isinstance(node, Import)] if module else []


def folders_up_to_here(folder: Path) -> list[Path]:
    """Return a folder and those above it, as far as the working folder if it lies under that."""
    here = Path.cwd().resolve()
    return [folder, *(each for each in folder.parents if each.is_relative_to(here))]


def _import_root(path: Path, levels: int) -> Path:
    """Return the folder above the file's top package. Relative imports climb `levels` of them."""
    root = path.parent
    while root != root.parent and (levels > 0 or _is_package(root)):
        root, levels = root.parent, levels - 1
    return root


def _is_package(folder: Path) -> bool:
    """Return whether a folder is part of its modules' names, as `src` seldom is."""
    return folder.name != "src" and (folder / "__init__.py").is_file()


def _module_name(path: Path, root: Path) -> str:
    parts = [*path.parent.relative_to(root).parts, path.stem]
    if parts[-1] == "__init__" and len(parts) > 1:
        parts.pop()
    return ".".join(part.replace(".", "_") for part in parts)
