"""Edits for a name or an attribute that does not exist. Their weights are chances."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from falsework.languages.python.lexing import lex
from falsework.repair import library
from falsework.repair.edit import Edit, contrast, quoted
from falsework.repair.scopes import Function, Scope
from falsework.repair.source import Source, is_docstring
from falsework.repair.spelling import resemblance

_UNKNOWN = re.compile(r"NameError: .*?'(\w+)'|UnboundLocalError: .*?'(\w+)'")
_NO_ATTRIBUTE = re.compile(r"AttributeError: .*?'([\w.]+)'.* has no attribute '(\w+)'")
_NO_IMPORT = re.compile(r"(?:ImportError|ModuleNotFoundError): .*?'([\w.]+)'(?: from '([\w.]+)')?")
_USUAL_CALLS = ("len", "min", "max", "sum", "abs", "sorted", "int", "str", "list", "set", "range")
_USUAL_VALUES = {"0": 0.04, "1": 0.03, "True": 0.01, "False": 0.01, "None": 0.01, "-1": 0.01}
_FIRST_VALUES = ("0", "[]", "{}", "set()", '""', "1", "False", "True", "None", 'float("inf")')


def is_about_a_name(error: str) -> bool:
    if "'NoneType'" in error:
        return False
    return any(pattern.match(error) for pattern in (_UNKNOWN, _NO_ATTRIBUTE, _NO_IMPORT))


def name_edits(source: Source, error: str, line: int | None) -> list[Edit]:
    if match := _UNKNOWN.match(error):
        return list(_for_name(source, match[1] or match[2], line))
    if match := _NO_ATTRIBUTE.match(error):
        return list(_for_attribute(source, match[1], match[2], line))
    if match := _NO_IMPORT.match(error):
        return list(_for_import(source, match[1], match[2], line))
    return []


def undefined_names(source: Source) -> list[ast.Name]:
    """Names that nothing defines, whether or not a test reaches them."""
    if re.search(r"\bimport +\*|\b(exec|globals)\(", source.code):
        return []
    return [
        node
        for node in source.nodes
        if isinstance(node, ast.Name)
        and source.scopes[node].owner(node.id) is None
        and not library.may_be_provided(node.id)
    ]


def _chance(written: str, meant: str) -> float:
    likeness = resemblance(written, meant)
    return 0.8 if likeness >= 0.8 else 0.4 if likeness >= 0.66 else 0.1 if likeness > 0.55 else 0.0


def _everywhere(source: Source, uses: Sequence[ast.expr], text: str, weight: float) -> Edit:
    return Edit(tuple((*source.span(use), text) for use in uses), uses[0].lineno, weight)


def _for_name(source: Source, name: str, line: int | None) -> Iterator[Edit]:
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
    for text, weight in _stand_ins(source, first, name).items():
        yield _everywhere(source, uses, text, weight)
        if len(uses) > 1:
            yield source.replace(first, text, weight / 6)
    yield from _definitions(source, first, scope)
    yield from _removals(source, first)


def _is_called(source: Source, node: ast.expr) -> bool:
    parent = source.parents[node]
    return isinstance(parent, ast.Call) and parent.func is node


def _members(source: Source) -> dict[str, bool]:
    """What `self` has, and whether each is a method."""
    found = {}
    for node, parent in source.parents.items():
        if isinstance(node, Function) and isinstance(parent, ast.ClassDef):
            found[node.name] = True
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            found.setdefault(node.attr, False)
        elif isinstance(node, ast.Name) and isinstance(source.scopes[node].node, ast.ClassDef):
            if isinstance(node.ctx, ast.Store):
                found.setdefault(node.id, False)
    return {name: method for name, method in found.items() if not name.endswith("__")}


def _stand_ins(source: Source, use: ast.expr, name: str) -> dict[str, float]:
    """What may have been meant, with the chance of each."""
    scope, called = source.scopes[use], _is_called(source, use)
    options: dict[str, float] = {}
    visible = [v for v in scope.visible(use.lineno) if (scope.sort(v) == "callable") == called]
    for other in visible:
        blind = 0.3 if not scope.times_read(other) else 0.35 / (len(visible) + 1)
        blind *= 0.2 if scope.is_spent(other, use.lineno) else 1
        options[other] = max(_chance(name, other), blind) + 0.2 * (other == name)
    if scope.owner("self"):
        for member, is_method in _members(source).items():
            blind = 0.05 if is_method == called else 0.0
            options[f"self.{member}"] = max(_chance(name, member), blind) + 0.2 * (member == name)
    for other in sorted(library.BUILT_IN):
        options.setdefault(other, _chance(name, other) * (0.7 if called else 0.1) * other.islower())
    if called:
        options |= {other: max(options[other], 0.03) for other in _USUAL_CALLS}
        for other, module in library.homes().items():
            if other[0] == name[0] and _chance(name, other) > 0.5:
                options.setdefault(other, 0.3)
                options[f"{module}.{other}"] = 0.9 if scope.owner(module) else 0.0
    else:
        options |= _USUAL_VALUES | {f'"{name}"': 0.02, "[]": 0.01, 'float("inf")': 0.01}
        options |= {word: 0.5 for word in ("True", "False", "None") if _chance(name, word) > 0.5}
        if isinstance(source.parents[use], ast.Expr):
            options |= {
                word: max(0.1, _chance(name, word)) for word in ("break", "continue", "pass")
            }
        sized = [v for v in visible if scope.sort(v) == "collection"]
        options |= {f"len({v})": 0.1 / len(sized) for v in sized}
    if name in library.FOREIGN_NAMES:
        options[library.FOREIGN_NAMES[name]] = 0.9
    return {text: weight for text, weight in options.items() if weight and text != source.text(use)}


def _import(source: Source, statement: str, name: str, line: int) -> Edit:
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


def _annotations(source: Source, name: str) -> Iterator[Edit]:
    """An annotation has no effect but to fail, so any valid one will do."""
    for node in source.parents:
        note = getattr(node, "annotation", None) or getattr(node, "returns", None)
        uses = [x for x in ast.walk(note or ast.Pass()) if isinstance(x, ast.Name) and x.id == name]
        if not uses:
            continue
        types = (
            "list",
            "int",
            "str",
            "bool",
            "float",
            "dict",
            "set",
            "tuple",
            "Optional",
            "object",
        )
        generic = (
            isinstance(parent := source.parents[uses[0]], ast.Subscript) and parent.value is uses[0]
        )
        best = max(types, key=lambda other: resemblance(name, other))
        best = best if _chance(name, best) else "list" if generic else "object"
        same = [x for x in source.parents if isinstance(x, ast.Name) and x.id == name]
        yield _everywhere(source, [x for x in same if x not in source.nodes], best, 0.7)
        return


def _in_template(source: Source, name: str, line: int | None) -> Iterator[Edit]:
    for node in source.nodes:
        if isinstance(node, ast.JoinedStr) and node.lineno == line:
            for other in source.scopes[node].visible(node.lineno):
                text = re.sub(rf"(?<=\{{){name}\b", other, source.text(node))
                yield source.replace(node, text, max(_chance(name, other), 0.05))


def _definitions(source: Source, use: ast.Name, scope: Scope) -> Iterator[Edit]:
    """The use is right, and what is missing is whatever gives it a value."""
    if _is_called(source, use):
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


def with_self(source: Source, function: Function) -> Iterator[Edit]:
    arguments = function.args.args
    if isinstance(source.parents[function], ast.ClassDef) and "self" not in [
        a.arg for a in arguments
    ]:
        at = source.code.index("(", source.span(function)[0]) + 1
        text = "self, " if arguments else "self"
        yield Edit(((at, at, text),), function.lineno, 0.9, "lacked the parameter `self`")
        if arguments and _chance(arguments[0].arg, "self") > 0.3:
            yield Edit(((*source.span(arguments[0]), "self"),), function.lineno, 0.9)


def _removals(source: Source, use: ast.expr) -> Iterator[Edit]:
    """What does not exist may not be needed."""
    node, parent = use, source.parents[use]
    while isinstance(parent, ast.Attribute | ast.Call | ast.Subscript):
        if node is not (parent.func if isinstance(parent, ast.Call) else parent.value):
            break
        node, parent = parent, source.parents[parent]
        if isinstance(node, ast.Call):
            yield from (source.reduce(node, arg, 0.15 / len(node.args)) for arg in node.args)
            yield from _for_whole_call(source, node)
    if isinstance(parent, ast.BinOp):
        other = parent.right if parent.left is node else parent.left
        yield source.reduce(parent, other, 0.15)
    elif isinstance(parent, ast.BoolOp) and len(parent.values) == 2:
        yield source.reduce(parent, parent.values[parent.values[0] is node], 0.15)
    statement = source.statement(use)
    if not isinstance(statement, ast.Return | Function):
        yield source.delete(statement, 0.2 if isinstance(statement, ast.Expr) else 0.06)
    row = source.offset(use.lineno)
    for lexeme in lex(source.rows[use.lineno - 1]):
        if lexeme.text == "//" and row + lexeme.end <= source.span(use)[0]:
            change = (row + lexeme.start, row + lexeme.end, "#")
            yield Edit((change,), use.lineno, 0.1, "had a comment in another language's syntax")


def _for_whole_call(source: Source, call: ast.Call) -> Iterator[Edit]:
    scope = source.scopes[call]
    if not isinstance(source.parents[call], ast.Expr):
        for other in scope.visible(call.lineno):
            if scope.sort(other) != "callable":
                yield source.replace(call, other, 0.015 if scope.times_read(other) else 0.2)
        yield from (source.replace(call, value, 0.015) for value in _USUAL_VALUES)
    name = source.text(call.func)
    for method in library.attributes_of("list") + library.attributes_of("str") if call.args else ():
        if _chance(name.rpartition(".")[2], method) > 0.3:
            rest = ", ".join(map(source.text, call.args[1:]))
            yield source.replace(call, f"{source.operand(call.args[0])}.{method}({rest})", 0.2)


def _for_attribute(source: Source, owner: str, name: str, line: int | None) -> Iterator[Edit]:
    every = [x for x in source.nodes if isinstance(x, ast.Attribute) and x.attr == name]
    here = [x for x in every if x.lineno <= (line or 0) <= (x.end_lineno or 0)]
    if not here or owner == "NoneType":
        return
    use = here[0]
    uses = [x for x in every if source.text(x) == source.text(use)]
    holder, parent = source.text(use.value), source.parents[use]
    yield from _removals(source, use)
    if holder == "self":
        for text, weight in _stand_ins(source, use, name).items():
            yield _everywhere(source, uses, text, weight)
        return
    fields = {x.attr for x in source.nodes if isinstance(x, ast.Attribute)} | set(_members(source))
    known = library.attributes_of(owner) or sorted(fields | {"val", "next", "left", "right"})
    whole = parent if isinstance(parent, ast.Call) and parent.func is use else use
    for other in known:
        usual = other in library.FOREIGN_METHODS.get(name, ())
        weight = 0.8 if usual else max(_chance(name, other), 0.3 / len(known))
        yield _everywhere(source, uses, f"{source.operand(use.value)}.{other}", weight)
        if whole is not use and other in ("val", "next", "left", "right", "children"):
            yield source.replace(whole, f"{holder}.{other}", weight)
    arguments = [source.text(x) for x in whole.args] if isinstance(whole, ast.Call) else []
    for function in (*_USUAL_CALLS, "reversed"):
        usual = library.FOREIGN_NAMES.get(name) == function
        weight = 0.8 if usual else max(_chance(name, function), 0.01)
        yield source.replace(whole, f"{function}({', '.join([holder, *arguments])})", weight)
    yield from _idioms(source, whole, holder, name, arguments)
    yield source.reduce(whole, use.value, 0.1)


def _idioms(
    source: Source, node: ast.expr, holder: str, name: str, arguments: list[str]
) -> Iterator[Edit]:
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


def _for_import(source: Source, name: str, module: str | None, line: int | None) -> Iterator[Edit]:
    known: Iterable[str] = (
        library.attributes_of(module) if module else set(library.homes().values())
    )
    for node in source.nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno == line:
            for other in sorted(known):
                if weight := _chance(name, other):
                    edit = source.replace(node, source.text(node).replace(name, other), weight)
                    yield edit._replace(fault=contrast(name, other))
            if statement := library.import_of(name):
                yield source.replace(node, statement, 0.5)
            yield source.delete(node, 0.2)._replace(fault=f"imported {quoted(name)} needlessly")
