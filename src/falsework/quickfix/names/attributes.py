"""Edits for a method or a field that does not exist."""

import ast
from collections.abc import Iterator

from falsework.quickfix import library
from falsework.quickfix.edit import Edit
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.names.guesses import (
    USUAL_CALLS,
    chance,
    everywhere,
    members,
    removals,
    replacements,
)


def for_attribute(source: ParsedProgram, owner: str, name: str, line: int | None) -> Iterator[Edit]:
    every = [x for x in source.nodes if isinstance(x, ast.Attribute) and x.attr == name]
    here = [x for x in every if x.lineno <= (line or 0) <= (x.end_lineno or 0)]
    if not here or owner == "NoneType":
        return
    use = here[0]
    uses = [x for x in every if source.text(x) == source.text(use)]
    holder, parent = source.text(use.value), source.parents[use]
    yield from removals(source, use)
    if holder == "self":
        for text, weight in replacements(source, use, name).items():
            yield everywhere(source, uses, text, weight)
        return
    fields = {x.attr for x in source.nodes if isinstance(x, ast.Attribute)} | set(members(source))
    known = library.attributes_of(owner) or sorted(fields | {"val", "next", "left", "right"})
    whole = parent if isinstance(parent, ast.Call) and parent.func is use else use
    for other in known:
        usual = other in library.FOREIGN_METHODS.get(name, ())
        weight = 0.8 if usual else max(chance(name, other), 0.3 / len(known))
        yield everywhere(source, uses, f"{source.operand(use.value)}.{other}", weight)
        if whole is not use and other in ("val", "next", "left", "right", "children"):
            yield source.replace(whole, f"{holder}.{other}", weight)
    arguments = [source.text(x) for x in whole.args] if isinstance(whole, ast.Call) else []
    for function in (*USUAL_CALLS, "reversed"):
        usual = library.FOREIGN_NAMES.get(name) == function
        weight = 0.8 if usual else max(chance(name, function), 0.01)
        yield source.replace(whole, f"{function}({', '.join([holder, *arguments])})", weight)
    yield from _idioms(source, whole, holder, name, arguments)
    yield source.reduce(whole, use.value, 0.1)


def _idioms(
    source: ParsedProgram, node: ast.expr, holder: str, name: str, arguments: list[str]
) -> Iterator[Edit]:
    """Yield Python's form of another language's method, such as `x in xs` for `xs.contains(x)`."""
    idioms = {
        ("contains", "includes", "has_key", "containsKey", "has"): "{1} in {0}",
        ("charAt", "get", "at"): "{0}[{1}]",
        ("isEmpty", "empty", "is_empty"): "not {0}",
        ("equals",): "{0} == {1}",
        ("reverse", "reversed"): "{0}[::-1]",
        ("top", "peek", "back", "last"): "{0}[-1]",
        ("popleft", "shift", "poll"): "{0}.pop(0)",
        ("join",): "{1}.join({0})",
    }
    for names, python in idioms.items():
        if name in names and len(arguments) == python.count("{1}"):
            yield source.substitute(node, python.format(holder, *arguments), 0.7)
