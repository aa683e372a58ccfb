"""Which statements of a file do its work, and which only show it off or stand in for others."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache

from falsework.core.signature import Signature
from falsework.languages.python.indentation import reindent
from falsework.languages.python.lexer import lex
from falsework.languages.python.outline import Statement, outline
from falsework.languages.python.parser import parse
from falsework.languages.python.syntax import mentions

_ELISION = re.compile(
    r"#\s*(\.\.\.|…)|\b(unchanged|omitted|as before|same as (before|above)|(remains?|stays?) the "
    r"same|rest of (the|your) (code|file|class|functions|methods)|existing (code|impl))",
    re.IGNORECASE,
)
_SETTINGS = frozenset({"setrecursionlimit", "set_int_max_str_digits", "getcontext", "stack_size"})


def is_elision(comment: str) -> bool:
    return bool(_ELISION.search(comment))


def is_placeholder(item: Statement) -> bool:
    """`...`, or a definition that holds nothing else."""
    if not item.is_definition:
        return item.words in (("...",), ("pass",))
    rest = [line.words for line in item.body if not line.is_text]
    if not item.body:
        return item.header.words[-1] in ("...", "pass", ":")
    return all(words in (("...",), ("pass",)) for words in rest)


def is_abridged(code: str) -> bool:
    return any(is_elision(x.text) if x.kind == "comment" else x.text == "..." for x in lex(code))


def is_test(item: Statement, entry: Signature | None) -> bool:
    if entry and item.name in (entry.name, entry.owner):
        return False
    return item.is_definition and bool(re.match(r"test(_|s?$|[A-Z])|Test|check$", item.name))


def is_main_guard(item: Statement) -> bool:
    return item.header.keyword == "if" and "__name__" in item.header.words


def tree_of(code: str, item: Statement) -> ast.Module | None:
    return parse(reindent(code, item.lines, ""))


def free_names(code: str, item: Statement) -> set[str]:
    """The names that a statement takes from the module."""
    tree = tree_of(code, item)
    if tree is None:
        return set(mentions(item))
    if item.kind == "class":
        used = {name for member in item.members for name in free_names(code, member)}
        return used | {word for line in (*item.decorators, item.header) for word in line.words}
    nodes = list(ast.walk(tree))
    loaded = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    if item.kind != "function":
        return loaded
    local = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    local |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    shared = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
    return (loaded - local) | shared | (loaded & set(item.header.words) - _parameters(nodes))


def _parameters(nodes: Sequence[ast.AST]) -> set[str]:
    return {n.arg for n in nodes if isinstance(n, ast.arg)}


def changed_names(code: str, item: Statement) -> set[str]:
    """The names that a statement binds, or whose objects it may change."""
    if item.is_definition:
        return {item.name}
    names = set(item.name.split(",")) - {""}
    for node in ast.walk(tree_of(code, item) or ast.Module([], [])):
        match node:
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case ast.Name(id=name, ctx=ast.Store()) if item.kind != "assignment":
                names.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names.add(_root(node))
            case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
                names.add(_root(method))
    return names


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


@lru_cache(maxsize=8)
def usage(
    code: str, entry: Signature | None, needed: frozenset[str] = frozenset()
) -> frozenset[Statement]:
    """The tests and demonstrations of a file. `needed` names what other code takes from it."""
    items = outline(code)
    if entry and entry.kind == "program":
        return frozenset()
    called = {name for x in items if x.is_definition for name in mentions(x) - {x.name}}
    shows = {x for x in items if is_test(x, entry) and x.name not in called}
    shows |= {x for x in items if x.name == "main" and entry and entry.name != "main"}
    wanted = set(needed).union(
        *(free_names(code, x) for x in items if x.is_definition and x not in shows)
    )
    wanted |= {entry.name} if entry else set()
    rest = {x for x in items if not x.is_definition and x.kind != "import"}
    grown = True
    while grown:
        grown = False
        for item in reversed(items):  # what a statement needs mostly stands above it
            if item in rest and _sets_up(code, item, wanted, entry):
                rest.remove(item)
                wanted |= free_names(code, item)
                grown = True
    return frozenset({x for x in shows if x.name not in wanted} | rest)


@lru_cache(maxsize=8)
def _by_name(code: str) -> dict[str, Statement]:
    return {item.name: item for item in reversed(outline(code))}


def _sets_up(code: str, item: Statement, wanted: set[str], entry: Signature | None) -> bool:
    if is_main_guard(item) or item.header.keyword in ("print", "assert"):
        return False
    if item.name.isupper() or _SETTINGS & set(item.words):
        return not (entry and entry.name in item.words)
    if entry and entry.name in item.words and entry.name not in changed_names(code, item):
        return item.kind == "assignment" and item.name in wanted
    if changed_names(code, item) & wanted:
        return True
    # A bare call of one of the file's own functions fills a table, as in `build_sieve()`.
    callee = _by_name(code).get(item.words[0])
    if callee is None or callee.kind != "function" or item.words[1:2] != ("(",):
        return False
    return "print" not in callee.words and not (entry and entry.name in callee.words)
