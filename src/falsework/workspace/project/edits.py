"""Read a project's files under a patch, and add proposals to it within the bounds of a fix."""

import ast
import doctest
import os
from functools import cached_property, partial

from falsework.core.patch import ORIGINAL, Patch
from falsework.text.source import Source, read_source, with_lf
from falsework.workspace.bounds import refusal, require_editable
from falsework.workspace.project.copy import Overlay
from falsework.workspace.project.functions import Function, Module, names_in, statements
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.placement import Placer, Texts, apply_diff
from falsework.workspace.protocol import Placement, RefusedEdit

_EXITS = frozenset({"exit", "_exit", "quit", "SystemExit", "abort", "execv", "skip", "SkipTest"})


class ProjectFiles:
    def __init__(self, found: Investigation) -> None:
        self._found, self._index = found, found.index
        self._layout, self._failure = found.suite.copy.layout, found.suite.failure
        self._sources: dict[str, Source | None] = {}

    def source(self, path: str) -> Source:
        return self._saved(path) or Source(self._layout.file_named(path), b"", "")

    def read(self, patch: Patch, path: str) -> str | None:
        saved = self._saved(path)
        return patch.text(path, saved.text if saved else None)

    def overlay(self, patch: Patch) -> Overlay:
        return {
            path: None if text is None else self.source(path).encode(text)
            for path, text in patch.files
        }

    def with_diff(self, patch: Patch, diff: str, home: str) -> Placement:
        texts = apply_diff(diff, partial(self._locate, home), partial(self.read, patch))
        return Placement(self._with_texts(patch, texts))

    def with_definitions(
        self, patch: Patch, proposal: str, near: Function | Module, *, confined: bool
    ) -> Placement:
        home, focus = (near.module, near) if isinstance(near, Function) else (near, None)
        defining = partial(self._index.defining, patch=patch)
        placer = Placer(proposal, home, focus, defining, confined and focus is not None)
        return Placement(self._with_texts(patch, placer.texts()), tuple(placer.left_out))

    def changed_functions(self, patch: Patch) -> list[Function]:
        """Return the original's functions that a patch changes or removes."""
        changed = []
        for path in patch.paths:
            old, new = self._index.module(path), self._index.module(path, patch)
            versions = {f.symbol: _text_of(f) for f in new.functions} if new else {}
            if old:
                changed += [f for f in old.functions if versions.get(f.symbol) != _text_of(f)]
        return changed

    def _with_texts(self, patch: Patch, texts: Texts) -> Patch:
        for path, text in texts.items():
            require_editable(path, self._layout.root)
            patch = patch.with_file(path, text, original=self.read(ORIGINAL, path))
        for path in texts:
            self._require_tests_kept(path, patch)
        return patch

    def _require_tests_kept(self, path: str, patch: Patch) -> None:
        """Refuse a change to the tests that live in a source file, or a way round them."""
        old, new = self._index.module(path), self._index.module(path, patch)
        if old is None or (new is None and patch.text(path, "") is not None):
            return  # a file that does not parse fails its tests
        if not self._tests_in(old) <= (self._tests_in(new) if new else set()):
            raise refusal(f"a test in {path}", "judges the fix")
        if self._failure.command and new and (added := _exits(new) - _exits(old)):
            raise RefusedEdit(
                f"The patch uses `{min(added)}`, which could end the command as if it passed."
            )

    def _tests_in(self, module: Module) -> set[str]:
        failing = self._found.trace.test
        tests: list[ast.AST] = [s for s in statements(module.tree) if isinstance(s, ast.Assert)]
        tests += [
            f.node
            for f in module.functions
            if f.is_test or (failing and f.symbol == failing.symbol)
        ]
        return {*map(ast.dump, tests), *(_examples(module) if self._runs_doctests else ())}

    @cached_property
    def _runs_doctests(self) -> bool:
        runs = (*self._failure.runs, *self._found.suite.before.values())
        return any(run.doctest for run in runs) or "doctest" in (self._failure.command or "")

    def _locate(self, home: str, name: str) -> str:
        """Return the path of a diff's file, which may be named from the user's folder."""
        root = self._layout.root
        name = name.removeprefix(f"{root}/").removeprefix("./") or home
        require_editable(name, root)
        from_here = os.path.relpath(self._layout.here / name, root)
        nearby = [path for path in (name, from_here) if (root / path).exists()]
        return next(iter(nearby), home if f"/{home}".endswith(f"/{name}") else name)

    def _saved(self, path: str) -> Source | None:
        if path not in self._sources:
            module, file = self._index.module(path), self._layout.file_named(path)
            if module or not file.is_file() or not file.resolve().is_relative_to(self._layout.root):
                self._sources[path] = module.source if module else None
            elif file.stat().st_size < 100 and not (raw := file.read_bytes()).strip():
                self._sources[path] = Source(file, raw, with_lf(raw.decode()))
            else:
                self._sources[path] = read_source(file)
        return self._sources[path]


def _text_of(function: Function) -> list[str]:
    return function.module.rows[function.first - 1 : function.last]


def _examples(module: Module) -> set[str]:
    """Return each doctest example of a module, with the answer that it expects."""
    documented = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    docstrings = [ast.get_docstring(n) for n in ast.walk(module.tree) if isinstance(n, documented)]
    found = set()
    for docstring in filter(None, docstrings):
        try:
            examples = doctest.DocTestParser().get_examples(docstring)
        except ValueError:  # doctest cannot run it either
            continue
        found |= {example.source + example.want for example in examples}
    return found


def _exits(module: Module) -> set[str]:
    imported = {node.name for node in ast.walk(module.tree) if isinstance(node, ast.alias)}
    return (names_in(module.tree) | imported) & _EXITS
