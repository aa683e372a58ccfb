"""Edits for a statement too many or too few, in the wrong place, or of the wrong kind."""

import ast
import re
from collections.abc import Iterator

from falsework.languages.python.indentation import indent_unit
from falsework.languages.python.lexer import lex, logical_lines, rewrite
from falsework.languages.python.parser import parse
from falsework.quickfix.edit import Edit, quoted
from falsework.quickfix.edit_sites import LEAVES, ParsedProgram, is_docstring
from falsework.quickfix.scopes import Function, callee, names_in

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Break, ast.Continue)
_IN_PLACE = frozenset({"sort", "reverse", "append", "extend", "insert", "remove", "add", "update"})
_PURE = frozenset({"sorted", "strip", "lower", "upper", "replace", "int", "str", "list", "abs"})


def needless_statement(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield the deletion of a statement, unless it first gives a variable its value."""
    block = source.block(node)
    if isinstance(node, ast.Assign):
        scope, target = source.scopes[node], node.targets[0]
        owner = scope.owner(target.id) if isinstance(target, ast.Name) else None
        if owner and owner.bound[source.text(target)] == node.lineno:
            return
    if isinstance(node, _SIMPLE) and callee(getattr(node, "value", node)) != "print":
        yield source.delete(node, 1.0 if len(block) > 1 else 0.1)
    elif isinstance(node, ast.Expr):
        yield source.delete(node, 1.0 if source.entry and source.entry.kind == "program" else 0.01)
    elif isinstance(node, ast.Return) and node is not block[-1]:
        yield source.delete(node, 10)
    elif isinstance(node, ast.If) and not node.orelse and len(node.body) == 1 and len(block) > 1:
        yield source.delete(node, 0.3)


def other_keyword(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that swap a keyword for a similar one, such as `break` for `continue`."""
    start, text = source.span(node)[0], source.text(node)
    options: dict[str, float] = {}
    match node:
        case ast.Break():
            options = {"continue": 2.5}
        case ast.Continue():
            options = {"break": 2.5}
        case ast.Pass():
            options = {"continue": 1.0, "break": 1.0}
        case ast.While(orelse=[]):
            options = {"if": 0.4}
        case ast.If() if text.startswith("elif"):
            options = {"if": 0.7}
        case ast.If(test=test, orelse=orelse):
            block = source.block(node)
            before = block[block.index(node) - 1]
            options = {"elif": 0.7} if node is not block[0] and isinstance(before, ast.If) else {}
            options |= {} if orelse else {"while": 0.6}
            match test:
                case ast.Compare(left=ast.Name(id=name), ops=[ast.In()]):
                    options["for"] = 0.2 if source.scopes[node].owner(name) else 30
    end = start + len(re.split(r"\W", text, maxsplit=1)[0])
    for word, weight in options.items():
        yield Edit(((start, end, word),), node.lineno, weight)


def lost_result(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits for a value that is thrown away, or an in-place method's None that is kept."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=[value])):
            if not isinstance(source.scopes[node].node, ast.Module):
                yield source.replace(node, f"return {source.text(value)}", 2)
        case ast.Expr(value=value):
            last = node is source.block(node)[-1] and callee(value) not in _IN_PLACE
            if last and isinstance(source.scopes[node].node, Function):
                yield source.replace(
                    node, f"return {source.text(value)}", 1.5 if callee(value) else 20
                )
            if isinstance(value, ast.Call) and callee(value) in _PURE:
                subject = (
                    value.func.value
                    if isinstance(value.func, ast.Attribute)
                    else (value.args or [value])[0]
                )
                yield source.replace(node, f"{source.text(subject)} = {source.text(value)}", 20)
        case (
            ast.Assign(value=ast.Call(func=ast.Attribute(value=subject)) as call)
            | ast.Return(value=ast.Call(func=ast.Attribute(value=subject)) as call)
        ) if callee(call) in _IN_PLACE:
            yield from _in_place(source, node, call, source.text(subject))
        case ast.Return(value=None):
            yield from (source.replace(node, text, w) for text, w in _returns(source, node))


def _in_place(
    source: ParsedProgram, node: ast.stmt, call: ast.Call, subject: str
) -> Iterator[Edit]:
    keywords = "".join(f", {source.text(keyword)}" for keyword in call.keywords)
    pure = {"sort": f"sorted({subject}{keywords})", "reverse": f"{subject}[::-1]"}
    if callee(call) in pure:
        yield source.replace(call, pure[callee(call)], 20)
    if isinstance(node, ast.Assign):
        yield source.replace(node, source.text(call), 15)
    elif (margin := source.margin(node)) is not None:
        yield source.replace(node, f"{source.text(call)}\n{margin}return {subject}", 10)
        yield source.replace(call, subject, 5)


def _returns(source: ParsedProgram, node: ast.stmt) -> Iterator[tuple[str, float]]:
    """Yield return statements that could follow the node, each with its weight."""
    scope = source.scopes[node]
    names = [v for v in scope.visible(node.end_lineno or 0) if scope.sort(v) != "callable"]
    for name in names:
        yield f"return {name}", 6 / len(names) if scope.times_read(name) else 6
    for value in ("True", "False", "0", "-1", "[]", '""'):
        yield f"return {value}", 0.8
    yield from ((f"return len({v})", 0.8) for v in names if scope.sort(v) == "collection")


def missing_return(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that add a `return` at the end of a function."""
    function = source.parents[node]
    if (
        isinstance(function, Function)
        and node is function.body[-1]
        and not isinstance(node, ast.Return)
    ):
        for text, weight in _returns(source, node):
            yield from source.insert(node, text, 3 * weight, after=True)


def missing_step(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that advance a variable of a `while` loop's condition."""
    if not isinstance(node, ast.While):
        return
    changed = {x.id for x in names_in(node) if isinstance(x.ctx, ast.Store)}
    for name in dict.fromkeys(x.id for x in names_in(node.test)):
        if source.scopes[node].owner(name) and source.scopes[node].sort(name) != "collection":
            steps = [f"{name} += 1", f"{name} -= 1", f"{name} //= 10", f"{name} //= 2"]
            for text in [f"{name} = {name}.next"] if f"{name}." in source.code else steps:
                weight = (0.3 if name in changed else 5) * (0.4 if "//" in text else 1)
                yield from source.insert(node.body[-1], text, weight, after=True)


def missing_count(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that increment a counter that starts at 0, is read later, and never changes."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=0)):
            uses = [x for x in source.nodes if isinstance(x, ast.Name) and x.id == name]
        case _:
            return
    if sum(isinstance(x.ctx, ast.Store) for x in uses) != 1 or len(uses) == 1:
        return
    block, step = source.block(node), f"{name} += 1"
    for loop in (x for x in block[block.index(node) :] if isinstance(x, ast.For | ast.While)):
        yield from source.insert(loop.body[-1], step, 4, after=True)
        for branch in (x for x in loop.body if isinstance(x, ast.If)):
            yield from source.insert(branch.body[-1], step, 3, after=True)
            if not branch.orelse:
                unit = indent_unit(source.code) or "    "
                yield from source.insert(branch, f"else:\n{unit}{step}", 3, after=True)


def other_order(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield an edit that swaps a statement with the next, if they share a variable."""
    following = source.following(node)
    if following is None or isinstance(following, (*LEAVES, Function)) or is_docstring(following):
        return
    if not isinstance(node, _SIMPLE) and not isinstance(following, _SIMPLE):
        return
    if source.margin(node) is None or source.margin(following) is None:
        return
    one, other = ({x.id for x in names_in(s)} for s in (node, following))
    (a, b), (c, d) = source.span(node), source.span(following)
    if one & other:
        b, d = source.row_end(node), source.row_end(following)
        changes = ((a, b, source.code[c:d]), (c, d, source.code[a:b]))
        yield Edit(changes, node.lineno, 0.4, f"belonged after line {following.lineno}")


def other_block(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that move a statement out of its block or into the one before it."""
    margin, block, parent = source.margin(node), source.block(node), source.parents[node]
    if margin is None or source.text(node).startswith("elif") or isinstance(node, Function):
        return
    index = block.index(node)
    if (
        index
        and isinstance(parent, ast.For | ast.While | ast.If)
        and block[-1].end_lineno == parent.end_lineno
    ):
        leaves = isinstance(node, ast.Return) and not isinstance(parent, ast.If)
        weight = 0.7 if node is block[-1] else 0.2
        if leaves or isinstance(block[index - 1], LEAVES):
            weight = 12
        yield from _moved(source, node, block[-1], source.margin(parent), weight)
    inner = block[index - 1] if index else None
    while isinstance(inner, ast.For | ast.While | ast.If | ast.FunctionDef):
        inner = (getattr(inner, "orelse", None) or inner.body)[-1]
        if not isinstance(inner, LEAVES) and not source.text(inner).startswith("elif"):
            weight = 0.1 if isinstance(node, ast.Return) else 0.5
            yield from _moved(source, node, node, source.margin(inner), weight)
    if index and isinstance(before := block[index - 1], ast.If) and not before.orelse:
        deeper = source.margin(before.body[0])
        if deeper and not isinstance(before.body[-1], LEAVES):
            for edit in _moved(source, node, node, deeper, 0.35):
                at = source.offset(node.lineno)
                changes = ((at, at, f"{margin}else:\n"), *edit.changes)
                yield Edit(changes, node.lineno, edit.weight, "belonged under an `else`")
    yield from _early_return(source, node)


def _early_return(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield an edit that moves the `else: return` of a search loop to after the loop."""
    match node:
        case ast.For(body=[*_, ast.If(orelse=[ast.Return() as last]) as test], orelse=[]):
            start = source.row_end(test.body[-1])
            text = f"\n{source.margin(node)}{source.text(last)}"
            fault = "returned before the loop had finished"
            yield Edit(((start, source.span(last)[1], text),), last.lineno, 8, fault)


def _moved(
    source: ParsedProgram, first: ast.stmt, last: ast.stmt, margin: str | None, weight: float
) -> Iterator[Edit]:
    """Yield an edit that indents the statements from `first` to `last` by `margin`."""
    old = source.margin(first) or ""
    lines = range(first.lineno, (last.end_lineno or last.lineno) + 1)
    text = "\n".join(source.rows[lines[0] - 1 : lines[-1]])
    if margin is None or '"""' in text or "'''" in text:
        return
    rows = [n for n in lines if source.rows[n - 1].startswith(old) and source.rows[n - 1].strip()]
    changes = tuple((source.offset(n), source.offset(n) + len(old), margin) for n in rows)
    yield Edit(changes, first.lineno, weight, "was indented into the wrong block")


def quoted_code(source: ParsedProgram) -> Iterator[Edit]:
    """Yield edits that restore code from between triple quotes."""
    for line in logical_lines(source.code):
        text = line.lexemes[0]
        if not line.is_text or text.text[:3] not in ('"""', "'''") or ">>>" in text.text:
            continue
        inside = text.text[3:-3].strip(" ")
        change = (text.start, text.end, inside)
        if re.search(r"=|\breturn\b", inside) and parse(rewrite(source.code, [change])):
            yield Edit((change,), text.line, 10, "began code that was disabled by triple quotes")


def disabled_code(source: ParsedProgram) -> Iterator[Edit]:
    """Yield edits that restore code from a comment."""
    step = indent_unit(source.code) or "    "
    for lexeme in lex(source.code):
        if lexeme.kind != "comment":
            continue
        said = lexeme.text.lstrip("# ")
        before = source.code[source.offset(lexeme.line) : lexeme.start]
        whole = f"{before.strip()} {said}".strip()
        tree = parse(f"{whole}\n{step}pass" if whole.endswith(":") else whole)
        if not said or not tree or not tree.body or whole.startswith("print"):
            continue
        if isinstance(tree.body[0], ast.AnnAssign) or (
            isinstance(tree.body[0], ast.Expr) and "(" not in said
        ):
            continue
        change = (lexeme.start, lexeme.end, said)
        yield Edit((change,), lexeme.line, 6, f"had {quoted(said)} commented out")
