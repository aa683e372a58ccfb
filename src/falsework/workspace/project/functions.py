"""The functions of a project's files, read without running them."""

import ast
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias

from falsework.core.patch import ORIGINAL, Patch, Symbol
from falsework.errors import InputError
from falsework.events import Notice, emit
from falsework.languages.python.parser import diagnose, parse
from falsework.text.source import Source, read_source
from falsework.workspace.bounds import is_environment, is_test_file
from falsework.workspace.project.layout import Layout

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
_NOT_SOURCE = ("node_modules", "build", "__pycache__")


@dataclass(frozen=True, eq=False)
class Module:
    name: str
    """Its path from the project's root."""
    source: Source
    tree: ast.Module

    @cached_property
    def rows(self) -> list[str]:
        return self.source.text.split("\n")

    @cached_property
    def functions(self) -> list["Function"]:
        """A nested function counts as part of the one that holds it."""
        found: list[Function] = []
        seen: Counter[tuple[str, ...]] = Counter()
        for node, classes in _definitions(self.tree, ()):
            names = tuple(each.name for each in (*classes, node))
            found.append(Function(self, node, classes, seen[names]))
            seen[names] += 1
        return found

    def named(self, symbol: Symbol) -> "Function | None":
        return next((f for f in self.functions if f.symbol == symbol), None)

    def at(self, line: int) -> "Function | None":
        return next((f for f in self.functions if f.first <= line <= f.last), None)


@dataclass(frozen=True)
class Function:
    module: Module
    node: Definition
    classes: tuple[ast.ClassDef, ...]
    occurrence: int = 0

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.module.name, self.qualified, self.occurrence)

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def owner(self) -> ast.ClassDef | None:
        return self.classes[-1] if self.classes else None

    @property
    def qualified(self) -> str:
        return ".".join([*(owner.name for owner in self.classes), self.name])

    @property
    def label(self) -> str:
        return f"{self.module.name}::{self.qualified}"

    @property
    def first(self) -> int:
        return first_line(self.node)

    @property
    def last(self) -> int:
        return last_line(self.node)

    @property
    def is_test(self) -> bool:
        bases = [ast.unparse(base) for owner in self.classes for base in owner.bases]
        in_test_case = any(base.endswith("TestCase") for base in bases)
        return in_test_case or self.name.startswith("test_")

    @property
    def parameters(self) -> list[ast.arg]:
        """All of them, in the order of the header."""
        given = self.node.args
        listed = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
        return [parameter for parameter in listed if parameter]


class SourceIndex:
    """The project's Python files, each read once."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._modules: dict[str, Module | None] = {}

    def module(self, name: str, patch: Patch = ORIGINAL) -> Module | None:
        """Return a file under a patch, or None unless it is Python that parses."""
        if name not in self._modules:
            self._modules[name] = self._read(name)
        if name not in patch.paths:
            return self._modules[name]
        text = patch.text(name, None)
        return _patched(name, text) if text is not None and name.endswith(".py") else None

    def defining(self, name: str, patch: Patch = ORIGINAL) -> list[Module]:
        """Return the modules, tests aside, that seem to define a function, class or constant."""
        word = re.escape(name).encode()
        pattern = re.compile(rb"(?:def|class) +%b\b|^[ \t]*%b *[:=]" % (word, word), re.MULTILINE)
        root = self._layout.root
        names = [each for each in self.sources if pattern.search((root / each).read_bytes())]
        modules = (self.module(each, patch) for each in dict.fromkeys((*names, *patch.paths)))
        return [module for module in modules if module]

    def add(self, name: str, text: str) -> None:
        """Know of a file that only the copy has."""
        self._modules[name] = _patched(name, text)

    @cached_property
    def sources(self) -> list[str]:
        """The project's Python files, tests aside."""
        found = []
        folders = [self._layout.root]
        for folder in folders:  # grows while it is walked
            for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK) else ():
                if path.is_symlink() or path.name.startswith(".") or path.name in _NOT_SOURCE:
                    continue
                if path.is_dir() and not is_environment(path):
                    folders.append(path)
                elif path.suffix == ".py" and os.access(path, os.R_OK):
                    found.append(self._layout.name_of(path))
        return [name for name in found if not is_test_file(name)]

    def at(self, name: str, line: int) -> Function | None:
        module = self.module(name)
        return module.at(line) if module else None

    def _read(self, name: str) -> Module | None:
        # The name may come from the sandbox, so it is held to the project.
        path, outsider = self._layout.file_named(name).resolve(), self._layout.outsider
        if path.suffix != ".py" or not (path.is_relative_to(self._layout.root) or path == outsider):
            return None
        try:
            source = read_source(path)
        except InputError:
            return None
        if tree := parse(source.text):
            return Module(name, source, tree)
        problem = diagnose(source.text)
        emit(Notice(f"{name} was not searched: {problem.message if problem else 'unreadable'}."))
        return None


@lru_cache(maxsize=16)
def _patched(name: str, text: str) -> Module | None:
    tree = parse(text)
    return Module(name, Source(None, b"", text), tree) if tree else None


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])


def last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def names_in(node: ast.AST) -> set[str]:
    """The variables and attributes that a piece of code mentions."""
    named = (n for n in ast.walk(node) if isinstance(n, ast.Name | ast.Attribute))
    return {n.id if isinstance(n, ast.Name) else n.attr for n in named}


def yields(node: ast.AST) -> bool:
    """Return whether a function is a generator."""
    own = (c for c in ast.iter_child_nodes(node) if not isinstance(c, Definition | ast.Lambda))
    return isinstance(node, ast.Yield | ast.YieldFrom) or any(map(yields, own))


def statements(scope: ast.AST) -> Iterator[ast.stmt]:
    """A module's or a class's own statements, those under an `if` or a `try` included."""
    for child in ast.iter_child_nodes(scope):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, Definition | ast.ClassDef | ast.expr):
            yield from statements(child)


def bound_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [bound_by_alias(alias) for alias in aliases]
        case ast.Assign(targets=targets):
            named = (n for t in targets for n in ast.walk(t) if isinstance(n, ast.Name))
            return [name.id for name in named if isinstance(name.ctx, ast.Store)]
        case ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []


def bound_by_alias(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _definitions(
    scope: ast.AST, classes: tuple[ast.ClassDef, ...]
) -> Iterator[tuple[Definition, tuple[ast.ClassDef, ...]]]:
    for statement in statements(scope):
        if isinstance(statement, ast.ClassDef):
            yield from _definitions(statement, (*classes, statement))
        elif isinstance(statement, Definition) and not any(
            ast.unparse(decorator).endswith("overload") for decorator in statement.decorator_list
        ):
            yield statement, classes
