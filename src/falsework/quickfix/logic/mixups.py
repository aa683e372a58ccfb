"""Edits for two things that have changed places, and for a misplaced initialisation."""

import ast
from collections.abc import Iterator
from itertools import combinations

from falsework.quickfix.edit import Edit, quoted
from falsework.quickfix.edit_sites import LOOPS, ParsedProgram
from falsework.quickfix.scopes import Function, callee, names_in

_MOST_VARIABLES = 6


def opposite_answers(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield an edit that swaps every `return True` and `return False` of a function."""
    if not isinstance(node, Function):
        return
    answers = [
        x.value
        for x in ast.walk(node)
        if isinstance(x, ast.Return)
        and isinstance(x.value, ast.Constant)
        and isinstance(x.value.value, bool)
        and source.scopes[x].node is node
    ]
    if len({answer.value for answer in answers}) == 2:
        changes = sorted((*source.span(answer), str(not answer.value)) for answer in answers)
        yield Edit(tuple(changes), answers[0].lineno, 1.5, "had `True` and `False` mixed up")


def exchanged_returns(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield an edit that swaps what a branch and its alternative return."""
    if not isinstance(node, ast.If):
        return
    block = source.block(node)
    match node.body, node.orelse or block[block.index(node) + 1 :]:
        case [ast.Return(value=ast.expr() as one)], [ast.Return(value=ast.expr() as other)]:
            yield _swap(source, one, other, one.lineno, 0.8)


def exchanged_targets(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield an edit that swaps the targets of two assignments in a row."""
    match node, source.following(node):
        case ast.Assign(targets=[one], value=ours), ast.Assign(targets=[other], value=theirs):
            if type(one) is type(other) and type(ours) is type(theirs):
                yield _swap(source, one, other, node.lineno, 0.5)


def exchanged_variables(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that swap two parameters throughout a loop or a branch."""
    if not isinstance(node, (*LOOPS, ast.If)):
        return
    parameters = [name for name in source.scopes[node].parameters if name != "self"]
    names = [x for x in names_in(node) if x.id in parameters]
    for one, other in combinations(sorted({name.id for name in names})[:_MOST_VARIABLES], 2):
        if source.scopes[node].sort(one) == source.scopes[node].sort(other):
            swap = {one: other, other: one}
            changes = sorted((*source.span(x), swap[x.id]) for x in names if x.id in swap)
            yield Edit(tuple(changes), node.lineno, 0.25, _mixed_up(one, other))


def misplaced_initialisation(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that move an initialisation out of a loop, or repeat it inside one."""
    name = _initialised(node)
    if name is None or source.margin(node) is None:
        return
    parent, block, text = source.parents[node], source.block(node), source.text(node)
    if isinstance(parent, LOOPS) and len(block) > 1 and _changes(parent, name):
        for edit in source.insert(parent, text, 2.0, after=False):
            changes = (*edit.changes, *source.delete(node, 0).changes)
            yield Edit(changes, node.lineno, edit.weight, "belonged before the loop")
    for loop in block[block.index(node) + 1 :]:
        if not (isinstance(loop, LOOPS) and _changes(loop, name)):
            continue
        if any(isinstance(x, LOOPS) and _changes(x, name) for x in loop.body):
            yield from source.insert(loop.body[0], text, 1.0, after=False)
        for branch in (x for x in loop.body if isinstance(x, ast.If)):
            for part in filter(None, (branch.body, branch.orelse)):
                if not any(_changes(statement, name) for statement in part):
                    yield from source.insert(part[-1], text, 0.3, after=True)


def changed_while_iterated(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield an edit that makes a loop run over a copy of the list that it removes from."""
    if isinstance(node, ast.For) and isinstance(node.iter, ast.Name):
        removers = (f"{node.iter.id}.remove", f"{node.iter.id}.pop")
        calls = (x for x in ast.walk(node) if isinstance(x, ast.Call))
        if any(source.text(call.func) in removers for call in calls):
            yield source.replace(node.iter, f"list({node.iter.id})", 8)


def _swap(source: ParsedProgram, one: ast.expr, other: ast.expr, line: int, weight: float) -> Edit:
    first, second = source.text(one), source.text(other)
    changes = ((*source.span(one), second), (*source.span(other), first))
    return Edit(changes, line, weight, _mixed_up(first, second))


def _mixed_up(one: str, other: str) -> str:
    return f"had {quoted(one)} and {quoted(other)} mixed up"


def _initialised(node: ast.stmt) -> str | None:
    """Return the variable to which the statement gives a constant or an empty collection."""
    match node:
        case ast.Assign(
            targets=[ast.Name(id=name)],
            value=ast.Constant() | ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Dict(keys=[]),
        ):
            return name
    return None


def _changes(statement: ast.stmt, name: str) -> bool:
    """Whether something in the statement builds on the variable's value."""
    for node in ast.walk(statement):
        match node:
            case ast.AugAssign(target=ast.Name(id=changed)) if changed == name:
                return True
            case ast.Assign(
                targets=[ast.Name(id=changed)], value=ast.BinOp(left=ast.Name(id=read))
            ) if changed == read == name:
                return True
            case ast.Call(func=ast.Attribute(value=ast.Name(id=changed))) if changed == name:
                if callee(node) in ("append", "extend", "add", "insert"):
                    return True
    return False
