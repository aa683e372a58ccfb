"""Edits for the wrong variable, field or function, a call too many, or one too few."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from falsework.quickfix.edit import Edit
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.misspellings import resemblance
from falsework.quickfix.scopes import VariableScope, callee, sort_of

_FAMILIES = (
    "min max, any all, floor ceil round int, int float, append extend, pop popleft, "
    "append appendleft, lower upper swapcase, title capitalize, "
    "islower isupper, isdigit isalpha isalnum, "
    "strip lstrip rstrip, startswith endswith, find rfind, index count, keys values items, "
    "left right, next prev, sorted reversed, sort reverse, list set tuple, sum len, ord chr, "
    "bisect_left bisect_right, heappush heappop, nlargest nsmallest, gcd lcm, add remove, "
    "remove pop, union intersection, combinations permutations"
)
_SEQUENCE_FORMS = ("sorted({})", "{}[::-1]", "list({})", "tuple({})", "len({})", '"".join({})')
_MOST_LOOKUPS = 8
_COMMON_SLIPS = frozenset({"min", "max", "any", "all", "left", "right", "floor", "ceil"})


def _similar_functions(name: str) -> list[str]:
    families = (family.split() for family in _FAMILIES.split(", ") if name in family)
    return [other for family in families if name in family for other in family if other != name]


def other_variable(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if not isinstance(node, ast.Name) or node.id == "self":
        return
    scope, parent = source.scopes[node], source.parents[node]
    stored = isinstance(node.ctx, ast.Store)
    if scope.owner(node.id) is None and isinstance(parent, ast.BinOp | ast.Subscript | ast.Return):
        # A built-in function stands where a value belongs.
        for other in scope.visible(node.lineno):
            yield source.replace(node, other, 20 if resemblance(node.id, other) > 0.6 else 0.5)
    assigned = isinstance(parent, ast.Assign | ast.AugAssign)
    if scope.owner(node.id) is None or (stored and not assigned):
        return
    alternatives = {
        other: affinity
        for other in scope.visible(node.lineno)
        if other != node.id and (affinity := _affinity(scope, node.id, other))
    }
    total = max(sum(alternatives.values()), 2.0) / (0.5 if stored else 1.3)
    if not stored and scope.times_read(node.id) == 1:
        total *= 4
    for other, affinity in alternatives.items():
        neglected = not stored and not scope.times_read(other)
        weight = affinity / total * (8 if neglected else 1)
        weight *= 0.15 if scope.is_outside_its_loops(other, node.lineno) else 1
        weight *= 4 if scope.is_outside_its_loops(node.id, node.lineno) else 1
        start, end = source.span(node)
        context = parent if isinstance(parent, ast.expr | ast.Return) else node
        yield source.within(context, start, end, other, weight)
    if not stored and scope.sort(node.id) != "callable":
        yield from _other_reading(source, node, scope)


def _affinity(scope: VariableScope, name: str, other: str) -> float:
    """Return a weight for how easily one variable is written for another."""
    sorts = {scope.sort(name), scope.sort(other)}
    if len(sorts) == 2 and ("callable" in sorts or "unknown" not in sorts):
        return 0.0
    alike = resemblance(name, other) > 0.55 or len(name) == len(other) == 1
    owners = scope.owner(name), scope.owner(other)
    twins = owners[0] and owners[1] and abs(owners[0].bound[name] - owners[1].bound[other]) <= 1
    return (1.0 if len(sorts) == 1 else 0.4) * (2 if alike else 1) * (1.5 if twins else 1)


def _other_reading(source: ParsedProgram, node: ast.Name, scope: VariableScope) -> Iterator[Edit]:
    """Yield edits that replace a variable with 0, 1, a length or a loop's current item."""
    parent = source.parents[node]
    if isinstance(parent, ast.Assign | ast.AugAssign | ast.Return):
        yield from (source.replace(node, number, 0.12) for number in ("0", "1"))
    if scope.sort(node.id) == "number":
        sized_names = [v for v in scope.visible(node.lineno) if scope.sort(v) == "collection"]
        yield from (source.replace(node, f"len({v})", 0.2 / len(sized_names)) for v in sized_names)
    if not isinstance(parent, ast.Subscript | ast.Slice):
        for item in _current_items(source, node):
            yield source.replace(node, item, 0.4 if item.endswith(f"[{node.id}]") else 0.15)


def _current_items(source: ParsedProgram, node: ast.expr) -> list[str]:
    """Return `xs[i]` for each loop around the node in which `i` runs over the positions of `xs`."""
    return [
        f"{source.text(call.args[0])}[{loop.target.id}]"
        for loop in source.ancestors(node)
        if isinstance(loop, ast.For) and isinstance(loop.target, ast.Name)
        for call in ast.walk(loop.iter)
        if isinstance(call, ast.Call) and callee(call) == "len" and call.args
    ]


def other_expression(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    """Yield edits that replace a variable with an item or a field that is used elsewhere."""
    if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
        return
    scope, parent = source.scopes[node], source.parents[node]
    if not scope.owner(node.id) or isinstance(parent, ast.Attribute | ast.Subscript | ast.Call):
        return
    visible = {"self", *scope.visible(node.lineno)}
    others = [text for text, names in source.lookups.get(scope, {}).items() if names <= visible]
    for text in others[:_MOST_LOOKUPS]:
        yield source.replace(node, text, 0.3 / max(3, len(others)))


def variable_for_number(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        scope = source.scopes[node]
        names = [
            v for v in scope.visible(node.lineno - 1) if scope.sort(v) in ("number", "unknown")
        ]
        for name in names:
            yield source.replace(node, name, 0.25 / len(names) if scope.times_read(name) else 1.5)


def other_function(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if not isinstance(node, ast.Name | ast.Attribute):
        return
    name = node.id if isinstance(node, ast.Name) else node.attr
    end, parent = source.span(node)[1], source.parents[node]
    if isinstance(node, ast.Name) and source.scopes[node].sort(name) not in ("callable", "unknown"):
        return
    called = isinstance(parent, ast.Call) and parent.func is node
    if called or isinstance(node, ast.Attribute):
        for other in _similar_functions(name):
            yield source.within(
                node, end - len(name), end, other, 3 if name in _COMMON_SLIPS else 0.8
            )
    if not isinstance(node, ast.Attribute):
        return
    if source.text(node.value) == "self":
        fields = {
            x.attr
            for x in source.nodes
            if isinstance(x, ast.Attribute) and source.text(x.value) == "self"
        }
        for other in sorted(fields - {name}):
            yield source.within(node, end - len(name), end, other, 1.2 / len(fields))
    elif not called and isinstance(node.ctx, ast.Load):
        yield source.reduce(node, node.value, 1.0)
        yield source.replace(node, f"{source.text(node)}()", 0.3 if name in ("val", "next") else 3)


def missing_link(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    """Yield edits that add `.next` or `.val` to a node of a linked structure."""
    if not isinstance(node, ast.Name | ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return
    parent = source.parents[node]
    is_parents_value = node is getattr(parent, "value", None)
    for field in ("next", "val"):
        linked = f"{source.text(node)}.{field}"
        used_so_elsewhere = linked in source.code and not is_parents_value
        handed_on = f".{field}" in source.code and isinstance(parent, ast.Assign | ast.Return)
        if used_so_elsewhere or handed_on:
            yield source.replace(node, linked, 0.4)


def other_arguments(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if not isinstance(node, ast.Call):
        return
    name, args, (_, end) = callee(node), node.args, source.span(node)
    if name not in ("min", "max", "isinstance"):
        for left, right in pairwise(args):
            yield source.exchange(node, left, right, 0.8)
    parts: list[ast.expr | ast.keyword] = [*args, *node.keywords]
    if len(parts) > 1:
        weight = 1.2 if node.keywords or name == "range" else 0.3
        yield source.within(node, source.span(parts[-2])[1], source.span(parts[-1])[1], "", weight)
    elif parts and name in ("pop", "split", "sort", "strip"):
        yield source.within(node, *source.span(parts[0]), "", 1.5)
    comma = ", " if parts else ""
    for function, extra, weight in (
        ("sort", "reverse=True", 2.0),
        ("sorted", "reverse=True", 1.5),
        ("sort", "key=len", 0.4),
        ("sorted", "key=len", 0.4),
        ("max", "key=len", 0.3),
        ("min", "key=len", 0.3),
        ("pop", "0", 1.5),
        ("enumerate", "1", 0.5),
        ("min", "default=0", 0.2),
        ("max", "default=0", 0.2),
    ):
        if name == function and extra.partition("=")[0] not in source.text(node)[len(name) :]:
            yield source.within(node, end - 1, end - 1, comma + extra, weight)
    if name == "range" and len(args) == 1:
        start = source.span(args[0])[0]
        yield source.within(node, start, start, "1, ", 0.7)
    if name == "range" and len(args) == 2:
        yield source.within(node, source.span(args[0])[0], source.span(args[1])[0], "", 0.3)
        yield source.within(node, end - 1, end - 1, ", -1", 0.4)


def needless_call(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if not isinstance(node, ast.Call) or isinstance(source.parents[node], ast.Expr):
        return
    if isinstance(node.func, ast.Attribute):
        owner = source.text(node.func.value)
        # A module or class is always true, so it would switch a condition off.
        if owner not in ("self", "cls") and source.scopes[node].sort(owner) != "callable":
            yield source.reduce(node, node.func.value, 0.7)
    if len(node.args) == 1 and not isinstance(node.args[0], ast.GeneratorExp | ast.Starred):
        yield source.reduce(node, node.args[0], 0.2 if callee(node) in ("len", "range") else 0.7)
        if (
            isinstance(node.func, ast.Name)
            and source.scopes[node].sort(node.func.id) == "collection"
        ):
            yield source.replace(node, f"{node.func.id}[{source.text(node.args[0])}]", 20)


def missing_call(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if isinstance(
        node, ast.Constant | ast.Compare | ast.BoolOp | ast.Slice | ast.Starred | ast.Lambda
    ):
        return
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return
    parent, sort = source.parents[node], sort_of(node, source.scopes[node])
    returned = isinstance(parent, ast.Return)
    iterated = getattr(parent, "iter", None) is node
    options: dict[str, float] = {}
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        options["abs({})"] = 0.7
    if callee(node) == "input":
        options |= {"int({})": 3, "float({})": 0.5, "{}.strip()": 0.3, "{}.split()": 0.5}
    if callee(node) in ("map", "filter", "zip", "reversed", "keys", "values") and not iterated:
        options["list({})"] = 2
    if isinstance(node, ast.Name) and sort != "number" and _is_treated_as_text(source, node):
        options |= {"{}.lower()": 0.4, "{}.upper()": 0.2, "{}.swapcase()": 0.15}
    if iterated and callee(node) != "range":
        options |= {"sorted({})": 0.3, "reversed({})": 0.25, "range({})": 0.2, "list({})": 0.2}
        options |= {"range(len({}))": 0.3, "enumerate({})": 0.3, "{}.items()": 0.3}
    elif returned or (isinstance(parent, ast.Assign) and isinstance(node, ast.Name | ast.Call)):
        scale = 1.0 if returned else 0.3
        if sort != "collection":
            options |= {"abs({})": 0.25 * scale, "int({})": 0.25 * scale}
        if sort != "number":
            options |= dict.fromkeys(_SEQUENCE_FORMS, 0.25 * scale)
    for form, weight in options.items():
        text = source.operand(node) if form[0] == "{" else source.text(node)
        yield source.replace(node, form.format(text), weight)


def _is_treated_as_text(source: ParsedProgram, node: ast.Name) -> bool:
    if node.id == "self" or isinstance(source.parents[node], ast.Attribute):
        return False
    parameters = source.entry.parameters if source.entry else ()
    declared = any(p.name == node.id and p.type.kind == "str" for p in parameters)
    return (
        declared
        or f"{node.id}.is" in source.code
        or any(f"{node.id} in {quote}" in source.code for quote in "'\"")
    )


def conversion(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    """Yield edits that convert a value, for a line that raised `TypeError`."""
    parent = source.parents[node]
    if not isinstance(node, ast.Name | ast.Subscript | ast.Call | ast.BinOp):
        return
    if isinstance(getattr(node, "ctx", None), ast.Store) or getattr(parent, "func", None) is node:
        return
    for function in ("int", "str", "len", "list", "tuple", "ord"):
        yield source.replace(
            node, f"{function}({source.text(node)})", 0.6 if function in ("int", "str") else 0.2
        )
    yield source.replace(node, f"[{source.text(node)}]", 0.2)
    if isinstance(parent, ast.BinOp | ast.AugAssign):
        yield source.replace(node, f"({source.text(node)},)", 0.2)
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
        yield source.replace(node, f"{source.text(node.value)}({source.text(node.slice)})", 0.5)
