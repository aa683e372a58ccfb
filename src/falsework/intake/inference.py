"""Infer the types that annotations leave out, from the examples and from the code."""

import re
from collections.abc import Sequence
from dataclasses import replace

from falsework.core.signature import Parameter, Signature, Type, TypeKind
from falsework.core.task import Case
from falsework.core.values import Value
from falsework.intake.bind_examples import NODES

_LINKS: dict[TypeKind, str] = {"tree": "left|right", "nary-tree": "children", "linked-list": "next"}
_USUAL_NAMES: dict[TypeKind, str] = {
    "tree": r"(?:sub_?)?root\w*|tree\d?|node|[pq]|t\d",
    "nary-tree": r"root\w*|tree|node",
    "linked-list": r"head\w*|l\d|list\d|node",
}
_KINDS: dict[type, TypeKind] = {bool: "bool", int: "int", float: "float", str: "str"}
_KINDS |= {list: "list", tuple: "tuple", set: "set", dict: "dict"}


def with_nodes(signature: Signature, code: str, body: str, expected: Sequence[Value]) -> Signature:
    """Return the signature with its linked lists and trees marked. `body` is its own code."""
    if signature.kind != "function":
        return signature
    parameters = tuple(_node_parameter(p, code, body) for p in signature.parameters)
    returns = signature.returns
    if returns.kind == "any" and all(isinstance(value, list | None) for value in expected):
        returns = replace(returns, kind=_returned_node(parameters, returns, body))
    return replace(signature, parameters=parameters, returns=returns)


def with_variadics(signature: Signature, count: int) -> Signature:
    """Return the signature with `*args` as optional parameters, enough for `count` values."""
    starred = re.search(r"[(,] ?\*(\w+)", signature.stub)
    if signature.kind != "function" or not starred:
        return signature
    positional = [each for each in signature.parameters if not each.keyword_only]
    keywords = signature.parameters[len(positional) :]
    missing = range(count - len(positional))
    extra = (Parameter(f"{starred[1]}{place}", required=False) for place in missing)
    return replace(signature, parameters=(*positional, *extra, *keywords))


def with_types(signature: Signature, cases: Sequence[Case], returns: bool = True) -> Signature:
    """Return the signature with each `any` filled in from the cases' values.

    `returns` is False where the answer is not the returned value.
    """
    if signature.kind == "design":
        return _design_with_types(signature, cases)
    parameters = tuple(
        replace(p, type=_filled(p.type, [c.args[place] for c in cases if place < len(c.args)]))
        for place, p in enumerate(signature.parameters)
    )
    results = [case.expected for case in cases] if returns else []
    return replace(signature, parameters=parameters, returns=_filled(signature.returns, results))


def _node_parameter(parameter: Parameter, code: str, body: str) -> Parameter:
    if parameter.type.kind != "any":
        return parameter
    name = re.escape(parameter.name)
    if re.search(rf"\b{name}\[|\blen\({name}\)|\bin {name}\s*:", body):
        return parameter
    for kind, links in _LINKS.items():
        usual = re.fullmatch(_USUAL_NAMES[kind], parameter.name) or "Node" in parameter.type.spelled
        owner = r"\w" if usual else rf"\b{name}"
        if re.search(rf"{owner}\.(?:{links})\b(?!\()", code if usual else body):
            return replace(parameter, type=replace(parameter.type, kind=kind))
    return parameter


def _returned_node(parameters: Sequence[Parameter], returns: Type, body: str) -> TypeKind:
    """Return the kind of node that the body returns, or `any`."""
    nodes = [parameter for parameter in parameters if parameter.type.kind in NODES]
    if nodes and "Node" in returns.spelled:
        return nodes[0].type.kind
    kind: TypeKind = nodes[0].type.kind if nodes else "any"
    if built := re.search(r"\b(List|Tree)Node\(", body):
        kind = "linked-list" if built[1] == "List" else "tree"
    holders = [parameter.name for parameter in nodes]
    holders += re.findall(r"(\w+) *= *(?:None\b|\w*Node\()", body)
    node = "|".join([*holders, r"\w+\.(?:next|left|right)", r"\w*Node\(.*"])
    return kind if re.search(rf"\breturn +(?:{node}) *$", body, re.MULTILINE) else "any"


def _design_with_types(signature: Signature, cases: Sequence[Case]) -> Signature:
    calls: dict[str, list[Case]] = {}
    for case in cases:
        for name, args, result in zip(case.args[0], case.args[1], case.expected, strict=True):
            calls.setdefault(name, []).append(Case(tuple(args), result))
    constructor = with_types(replace(signature, kind="function"), calls.get(signature.name, []))
    methods = tuple(with_types(method, calls.get(method.name, [])) for method in signature.methods)
    return replace(signature, parameters=constructor.parameters, methods=methods)


def _filled(known: Type, values: Sequence[Value]) -> Type:
    """Return `known`, with what it leaves open taken from the values."""
    present = [value for value in values if value is not None]
    if not present:
        return known
    if known.kind == "optional":
        return replace(known, items=(_filled(known.items[0] if known.items else Type(), present),))
    if known.kind == "any":
        kinds = {_KINDS.get(type(value), "any") for value in present}
        kinds = {"float"} if kinds == {"int", "float"} else kinds
        if len(kinds) > 1 or kinds == {"any"}:
            return known
        found = _filled(replace(known, kind=kinds.pop()), present)
        return found if len(present) == len(values) else Type("optional", (found,), known.spelled)
    columns = _columns(known, present)
    if not columns:
        return known
    items = known.items if len(known.items) == len(columns) else (Type(),) * len(columns)
    return replace(known, items=tuple(map(_filled, items, columns)))


def _columns(known: Type, values: Sequence[Value]) -> list[list[Value]]:
    """Return the values seen for each of a container type's items."""
    if known.kind == "dict" and all(isinstance(value, dict) for value in values):
        return [[k for d in values for k in d], [v for d in values for v in d.values()]]
    if known.kind not in ("list", "tuple", "set"):
        return []
    if not all(isinstance(value, list | tuple | set) for value in values):
        return []
    if known.kind == "tuple" and len(known.items) != 1:
        lengths = {len(value) for value in values}
        if len(lengths) == 1 and len(known.items) in (0, *lengths):
            return [list(column) for column in zip(*values, strict=True)]
        if known.items:
            return []
    return [[member for value in values for member in value]]
