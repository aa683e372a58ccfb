"""Edits for a variable, a function or an import that does not exist."""

import ast
import re
from collections.abc import Iterable, Iterator

from falsework.quickfix import library
from falsework.quickfix.edit import Edit, contrast, quoted
from falsework.quickfix.edit_sites import ParsedProgram, is_docstring
from falsework.quickfix.misspellings import resemblance
from falsework.quickfix.names.guesses import chance, everywhere, is_called, removals, replacements
from falsework.quickfix.scopes import Function, VariableScope, names_in

_TYPES = ("list", "int", "str", "bool", "float", "dict", "set", "tuple", "Optional", "object")
_FIRST_VALUES = ("0", "[]", "{}", "set()", '""', "1", "False", "True", "None", 'float("inf")')


def for_name(source: ParsedProgram, name: str, line: int | None) -> Iterator[Edit]:
    if statement := library.import_of(name):
        yield _import(source, statement, name, line or 1)
    yield from _annotations(source, name)
    every = [x for x in source.nodes if isinstance(x, ast.Name) and x.id == name]
    first = next((x for x in every if x.lineno == line), None)
    if first is None:
        yield from _in_template(source, name, line)
        return
    scope = source.scopes[first]
    uses = [x for x in every if source.scopes[x].owner(name) is scope.owner(name)]
    if scope.owner(name):
        uses = [x for x in uses if x.lineno == line]
    for text, weight in replacements(source, first, name).items():
        yield everywhere(source, uses, text, weight)
        if len(uses) > 1:
            yield source.replace(first, text, weight / 6)
    yield from _definitions(source, first, scope)
    yield from _from_namespace(source, first)
    yield from removals(source, first)


def _import(source: ParsedProgram, statement: str, name: str, line: int) -> Edit:
    """Return an edit that adds an import after the file's other imports."""
    end = 0
    for index, node in enumerate(source.tree.body):
        if not (
            isinstance(node, ast.Import | ast.ImportFrom) or (index == 0 and is_docstring(node))
        ):
            break
        end = source.row_end(node) + 1
    if not end:
        end = len(re.match(r"(?:#(?:!|.*coding).*\n)*|", source.code)[0])  # type: ignore[index]
    return Edit(((end, end, f"{statement}\n"),), line, 0.95, f"used `{name}` without importing it")


def _from_namespace(source: ParsedProgram, use: ast.Name) -> Iterator[Edit]:
    """Yield an edit that keeps only the last name of `Math.max` and the like."""
    node: ast.expr = use
    while isinstance(parent := source.parents[node], ast.Attribute):
        node = parent
    if isinstance(node, ast.Attribute):
        python = library.FOREIGN_MEMBERS.get(node.attr, node.attr)
        if python != node.attr or python in library.BUILT_IN or library.import_of(python):
            yield source.replace(node, python, 0.95)


def _annotations(source: ParsedProgram, name: str) -> Iterator[Edit]:
    """Yield an edit that replaces an unknown name in annotations. Any valid type will do."""
    for node in source.parents:
        note = getattr(node, "annotation", None) or getattr(node, "returns", None)
        uses = [x for x in names_in(note or ast.Pass()) if x.id == name]
        if not uses:
            continue
        best = max(_TYPES, key=lambda other: resemblance(name, other))
        if not chance(name, best):
            parent = source.parents[uses[0]]
            subscripted = isinstance(parent, ast.Subscript) and parent.value is uses[0]
            best = "list" if subscripted else "object"
        same = [x for x in source.parents if isinstance(x, ast.Name) and x.id == name]
        yield everywhere(source, [x for x in same if x not in source.nodes], best, 0.7)
        return


def _in_template(source: ParsedProgram, name: str, line: int | None) -> Iterator[Edit]:
    """Yield edits that replace the name inside an f-string."""
    for node in source.nodes:
        if isinstance(node, ast.JoinedStr) and node.lineno == line:
            for other in source.scopes[node].visible(node.lineno):
                text = re.sub(rf"(?<=\{{){name}\b", other, source.text(node))
                yield source.replace(node, text, max(chance(name, other), 0.05))


def _definitions(source: ParsedProgram, use: ast.Name, scope: VariableScope) -> Iterator[Edit]:
    """Yield edits that keep the use, and add what gives the name a value."""
    if is_called(source, use):
        return
    enclosing = [x for x in source.ancestors(use) if isinstance(x, ast.stmt)]
    function = next((x for x in enclosing if isinstance(x, Function)), None)
    if function and scope.outer and (holder := scope.outer.owner(use.id)):
        word = "global" if holder.outer is None else "nonlocal"
        start = next(x for x in function.body if not is_docstring(x))
        yield from source.insert(start, f"{word} {use.id}", 0.8, after=False)
    if use.id == "self" and function:
        yield from with_self(source, function)
    parent = source.parents[use]
    match enclosing[0]:
        case ast.If(test=ast.Compare(left=left, ops=[ast.In()]), orelse=[]) if left is use:
            at = source.span(enclosing[0])[0]
            yield Edit(((at, at + len("if"), "for"),), use.lineno, 0.4)
    changed = scope.owner(use.id) or any(
        isinstance(source.parents[x], ast.Attribute)
        or isinstance(getattr(source.parents[x], "ctx", None), ast.Store)
        for x in source.nodes
        if isinstance(x, ast.Name) and x.id == use.id
    )
    inside = enclosing[: enclosing.index(function)] if function else enclosing
    anchors = [x for x in inside if isinstance(x, ast.For | ast.While)][::-1][:2] or inside[-1:]
    container = isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is use
    for rank, anchor in enumerate(anchors if changed else []):
        for value in _FIRST_VALUES:
            fits = container == (value in ("[]", "{}", "set()"))
            weight = (0.25 if value in ("0", "[]", "{}", "set()") else 0.06) if fits else 0.02
            yield from source.insert(
                anchor, f"{use.id} = {value}", weight / (1 + rank), after=False
            )


def with_self(source: ParsedProgram, function: Function) -> Iterator[Edit]:
    """Yield edits that give a method its missing or misspelt `self`."""
    arguments = function.args.args
    is_method = isinstance(source.parents[function], ast.ClassDef)
    if is_method and all(each.arg != "self" for each in arguments):
        at = source.code.index("(", source.span(function)[0]) + 1
        text = "self, " if arguments else "self"
        yield Edit(((at, at, text),), function.lineno, 0.9, "lacked the parameter `self`")
        if arguments and chance(arguments[0].arg, "self") > 0.3:
            yield Edit(((*source.span(arguments[0]), "self"),), function.lineno, 0.9)


def for_import(
    source: ParsedProgram, name: str, module: str | None, line: int | None
) -> Iterator[Edit]:
    known: Iterable[str] = (
        library.attributes_of(module) if module else set(library.homes().values())
    )
    for node in source.nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno == line:
            for other in sorted(known):
                if weight := chance(name, other):
                    edit = source.replace(node, source.text(node).replace(name, other), weight)
                    yield edit._replace(fault=contrast(name, other))
            if statement := library.import_of(name):
                yield source.replace(node, statement, 0.5)
            yield source.delete(node, 0.2)._replace(fault=f"imported {quoted(name)} needlessly")
