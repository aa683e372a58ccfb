"""What a project says of the code around a failure: signatures and docstrings, and no bodies."""

import ast
import textwrap
from collections.abc import Iterator

from falsework.workspace.project.functions import Function, names_in
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.prompt_context import signature_of

_DOCUMENTED = 8
_LONGEST_DOCSTRING = 2500


def documentation(found: Investigation, room: int) -> str:
    """Return as many entries as fit in `room` characters, the nearest to the test first."""
    kept = []
    for entry in dict.fromkeys(_entries(found)):
        if len(entry) <= room:
            kept.append(entry)
            room -= len(entry) + 2
    return "\n\n".join(kept)


def _entries(found: Investigation) -> Iterator[str]:
    called = names_in(found.trace.test.node) if found.trace.test else set()
    running = [function for function in found.suspects if function not in found.trace.loading]
    direct = [function for function in running if function.name in called]
    nearest = list(dict.fromkeys([*running[:1], *direct, *running]))[:_DOCUMENTED]
    for function in nearest:
        stub = signature_of(function).stub
        margin = "    " * (2 if function.owner else 1)
        yield f"# {function.module.name}\n{stub}\n{_docstring(function.node, margin)}"
        if function.owner and ast.get_docstring(function.owner):
            yield f"class {function.owner.name}:\n{_docstring(function.owner, '    ')}"
    for module in dict.fromkeys([*(function.module for function in nearest), *found.modules[:1]]):
        if ast.get_docstring(module.tree):
            yield f"# {module.name}\n{_docstring(module.tree, '')}"
        public = [function for function in module.functions if _is_public(function)]
        yield f"# {module.name} also has: {', '.join(f.qualified for f in public[:120])}"


def _docstring(node: ast.AST, margin: str) -> str:
    documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    text = ast.get_docstring(node) if isinstance(node, documented) else None
    return textwrap.indent(f'"""{text[:_LONGEST_DOCSTRING]}"""' if text else "...", margin)


def _is_public(function: Function) -> bool:
    return not function.name.startswith("_") or function.name.endswith("__")
