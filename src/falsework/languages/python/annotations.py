"""Read Python's type annotations."""

import ast
from dataclasses import replace

from falsework.core.signature import Type, TypeKind
from falsework.languages.python.parser import parse_expression

_SPELLINGS: dict[TypeKind, str] = {
    "none": "none nonetype void",
    "bool": "bool boolean",
    "int": "int integer long",
    "float": "float double",
    "char": "char character",
    "str": "str string",
    "list": "list sequence mutablesequence iterable iterator collection generator",
    "tuple": "tuple",
    "set": "set frozenset abstractset mutableset",
    "dict": "dict mapping mutablemapping defaultdict ordereddict",
    "optional": "optional",
    "linked-list": "listnode",
    "tree": "treenode",
}
_KINDS = {name: kind for kind, names in _SPELLINGS.items() for name in names.split()}
_NODES = ("linked-list", "tree", "nary-tree")


def read_type(spelled: str, node_kind: TypeKind = "any") -> Type:
    """Return the type that an annotation spells. A class called `Node` is of `node_kind`."""
    expression = parse_expression(spelled) if 0 < len(spelled) < 500 else None
    return replace(_type(expression, node_kind) if expression else Type(), spelled=spelled)


def _type(node: ast.expr, node_kind: TypeKind) -> Type:
    spelled = ast.unparse(node)
    match node:
        case ast.Constant(value=None):
            return Type("none", spelled=spelled)
        case ast.Constant(value=str(text)):
            return read_type(text.strip(), node_kind)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            kind = node_kind if name == "Node" else _KINDS.get(name.lower(), "any")
            return _generic(kind, [], spelled)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _union([_type(left, node_kind), _type(right, node_kind)], spelled)
        case ast.List(elts=[element]):
            return Type("list", (_type(element, node_kind),), spelled)
        case ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name), slice=inner):
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            return _subscripted(name, [_type(part, node_kind) for part in parts], spelled)
    return Type(spelled=spelled)


def _subscripted(name: str, items: list[Type], spelled: str) -> Type:
    if name == "Optional":
        return _union([*items, Type("none")], spelled)
    if name == "Union":
        return _union(items, spelled)
    if name in ("Annotated", "Final") and items:
        return items[0]
    return _generic(_KINDS.get(name.lower(), "any"), items, spelled)


def _generic(kind: TypeKind, items: list[Type], spelled: str) -> Type:
    if kind == "tuple":
        return Type(kind, tuple(item for item in items if item.spelled != "..."), spelled)
    arity = {"list": 1, "set": 1, "optional": 1, "dict": 2}.get(kind, 0)
    return Type(kind, (*items, Type(), Type())[:arity], spelled)


def _union(members: list[Type], spelled: str) -> Type:
    present = [m.items[0] if m.kind == "optional" else m for m in members if m.kind != "none"]
    kinds = {member.kind for member in present}
    if kinds == {"int", "float"}:
        chosen = Type("float", spelled=spelled)
    else:
        chosen = present[0] if len(kinds) == 1 else Type(spelled=spelled)
    may_be_none = any(member.kind in ("none", "optional") for member in members)
    if chosen.kind in (*_NODES, "any") or not may_be_none:
        return replace(chosen, spelled=spelled)
    return Type("optional", (chosen,), spelled)
