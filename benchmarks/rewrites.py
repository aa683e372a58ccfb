"""Rewrites of a function that leave its behaviour as it is. Each returns whether it applied."""

import ast
import copy

Function = ast.FunctionDef


def rename_locals(function: Function) -> bool:
    nodes = list(ast.walk(function))
    if any(
        isinstance(n, ast.Global | ast.Nonlocal | ast.ClassDef | ast.Import | ast.ImportFrom)
        for n in nodes
    ):
        return False
    names = [node for node in nodes if isinstance(node, ast.Name)]
    if any(name.id in ("locals", "vars", "eval", "exec") for name in names):
        return False
    fixed = {getattr(n, "arg", None) or getattr(n, "name", None) for n in nodes}
    inner = [n for n in nodes if isinstance(n, ast.comprehension | Function) and n is not function]
    fixed |= {n.id for scope in inner for n in ast.walk(scope) if isinstance(n, ast.Name)}
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)} - fixed
    for name in names:
        name.id += "_value" if name.id in own else ""
    return bool(own)


def swap_branches(function: Function) -> bool:
    """`if a: x else: y` becomes `if not a: y else: x`."""
    found = [n for n in ast.walk(function) if isinstance(n, ast.If | ast.IfExp) and n.orelse]
    for node in found:
        node.test, node.body, node.orelse = (
            ast.UnaryOp(ast.Not(), node.test),
            node.orelse,
            node.body,
        )
    return bool(found)


def name_results(function: Function) -> bool:
    """`return x` becomes `outcome = x; return outcome`."""
    applied = False
    for block in _blocks(function):
        if isinstance(block[-1], ast.Return) and block[-1].value:
            block[-1:] = _parsed(f"outcome = ({ast.unparse(block[-1].value)})\nreturn outcome")
            applied = True
    return applied


def name_conditions(function: Function) -> bool:
    """`if a:` becomes `holds = bool(a); if holds:`."""
    applied = False
    for block in _blocks(function):
        for at, node in reversed(list(enumerate(block))):
            if isinstance(node, ast.If):
                block[at:at] = _parsed(f"holds = True if ({ast.unparse(node.test)}) else False")
                node.test, applied = ast.Name("holds"), True
    return applied


def for_as_while(function: Function) -> bool:
    """A `for` loop becomes a `while` loop that calls `next`."""
    for block in _blocks(function):
        for at, node in enumerate(block):
            if isinstance(node, ast.For) and not node.orelse:
                target = ast.unparse(node.target)
                step = f"try:\n {target} = next(rest_of)\nexcept StopIteration:\n break"
                loop = ast.While(ast.Constant(True), [*_parsed(step), *node.body], [])
                block[at : at + 1] = [*_parsed(f"rest_of = iter(({ast.unparse(node.iter)}))"), loop]
                return True
    return False


def nest_body(function: Function) -> bool:
    """The body moves into an inner function, which takes the same arguments."""
    nodes = list(ast.walk(function))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if names & {"super", "locals", "sys", "warnings", "warn", "inspect"}:
        return False
    given = function.args
    every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    listed = ", ".join(parameter.arg for parameter in every if parameter)
    inner, call = _parsed(f"def work({listed}): pass\nreturn work({listed})")
    start = int(ast.get_docstring(function) is not None)
    inner.body = copy.copy(function.body[start:])
    function.body[start:] = [inner, call]
    return True


REWRITES = (rename_locals, swap_branches, name_results, name_conditions, for_as_while, nest_body)


def _blocks(function: Function) -> list[list[ast.stmt]]:
    found = [getattr(n, name, None) for n in ast.walk(function) for name in ("body", "orelse")]
    return [block for block in found if isinstance(block, list) and block]


def _parsed(code: str) -> list[ast.stmt]:
    return ast.parse(code).body
