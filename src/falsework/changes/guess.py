"""Guess the type of a parameter that has no annotation, from its name and from how it is used."""

import ast
import re
from functools import lru_cache

from falsework.changes.definitions import Definition
from falsework.changes.signatures import Parameter

_OF_TEXT = {name for name in dir(str) if name[0] != "_"} - {"index", "count"}
_OF_DICT = {"get", "items", "keys", "values", "setdefault"}
_OF_LIST = {"append", "extend", "sort", "insert", "reverse"}
_READ_SEQUENCES = {"len", "sum", "sorted", "enumerate", "zip", "reversed", "list", "set", "iter"}
_BY_NAME = {
    r"s|text|string|name|word|line|path|url|sep|prefix|suffix|message|title|label|sentence": "str",
    r"texts|strings|names|words|lines|paths|parts|tokens|tags": "list[str]",
    r"matrix|grid|rows|iterables": "list[list[int]]",
    r"pairs|intervals|edges|points": "list[tuple[int, int]]",
    r"flag|enabled|strict|reverse|verbose": "bool",
}


def guessed_type(parameter: Parameter) -> str:
    """Return an annotation's text."""
    return _guess(parameter.name, parameter.definition)


@lru_cache(maxsize=256)
def _guess(name: str, definition: Definition | None, depth: int = 0) -> str:
    parts = [p for s in definition.statements for p in s.parts] if definition else []
    attributes, called, is_sequence = _uses(name, parts)
    if called:
        return "Callable"
    if attributes & _OF_TEXT:
        return "str"
    keyed = any(_is_key_of(name, part) for part in parts)
    if attributes & _OF_DICT or keyed:
        return "dict[str, int]"
    numeric = [p for p in parts if isinstance(p, ast.Compare | ast.BinOp)]
    operands = [list(ast.iter_child_nodes(part)) for part in numeric]
    beside = [
        o for each in operands if any(getattr(o, "id", "") == name for o in each) for o in each
    ]
    kinds = {type(o.value).__name__ for o in beside if isinstance(o, ast.Constant)}
    if "float" in kinds or kinds - {"NoneType"} == {"str"}:
        return "float" if "float" in kinds else "str"
    last_word = name.lower().rpartition("_")[2]
    for pattern, annotation in _BY_NAME.items():
        if re.fullmatch(pattern, last_word):
            return annotation
    if not (is_sequence or attributes & _OF_LIST):
        return "int"
    loops = [part for part in parts if isinstance(part, ast.For | ast.comprehension)]
    items = [ast.unparse(loop.target) for loop in loops if ast.unparse(loop.iter) == name]
    if items and items[0].startswith("("):
        return "list[tuple[int, int]]"
    return f"list[{_guess(items[0], definition, depth + 1) if items and depth < 2 else 'int'}]"


def _uses(name: str, parts: list[ast.AST]) -> tuple[set[str], bool, bool]:
    """Return the attributes that are read of a variable, and whether it is called or iterated."""
    attributes, called, is_sequence = set(), False, False
    for part in parts:
        match part:
            case ast.Attribute(value=ast.Name(id=found), attr=attribute) if found == name:
                attributes.add(attribute)
            case ast.Call(func=ast.Name(id=found)) if found == name:
                called = True
            case ast.Call(func=ast.Name(id=function), args=[ast.Name(id=found), *rest]):
                reads = function in _READ_SEQUENCES or (function in ("min", "max") and not rest)
                is_sequence |= found == name and reads
            case ast.For(iter=ast.Name(id=found)) | ast.comprehension(iter=ast.Name(id=found)):
                is_sequence |= found == name
            case ast.Subscript(value=ast.Name(id=found)):
                is_sequence |= found == name
    return attributes, called, is_sequence


def _is_key_of(name: str, part: ast.AST) -> bool:
    match part:
        case ast.Subscript(value=ast.Name(id=found), slice=ast.Constant(value=str())):
            return found == name
    return False
