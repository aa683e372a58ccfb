"""The arguments of an input by name, and their types, with the examples filling in the gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from falsework.core.signature import Parameter, Signature, Type, TypeKind
from falsework.core.values import Args, Value

Named: TypeAlias = dict[str, Value]

TREES = ("tree", "nary-tree")
NODES = ("linked-list", *TREES)
SEQUENCES = ("list", "tuple", "set", *NODES)

_DEEPEST = 5
"""A deeper argument is taken whole from the examples: a drawn one grows exponentially."""
_KINDS: dict[type, TypeKind] = {
    bool: "bool",
    int: "int",
    float: "float",
    str: "str",
    list: "list",
    tuple: "tuple",
    set: "set",
    frozenset: "set",
    dict: "dict",
}


def calls(signature: Signature, args: Args) -> Iterator[tuple[Signature, Sequence[Value]]]:
    """Yield each call that an input makes. A design class's constructor comes first."""
    if signature.kind != "design":
        yield signature, args
        return
    if len(args) != 2 or not all(isinstance(part, list | tuple) for part in args):
        return
    methods = {method.name: method for method in signature.methods}
    for position, (name, values) in enumerate(zip(*args, strict=False)):
        called = methods.get(str(name)) if position else signature
        if called and isinstance(values, list | tuple):
            yield called, values


def named(signature: Signature, args: Args) -> Iterator[Named]:
    """Yield each call's arguments by name. A method's include the constructor's."""
    first: Named = {}
    for called, values in calls(signature, args):
        own = {each.name: value for each, value in zip(called.parameters, values, strict=False)}
        if called is signature:
            first = own
        yield first | own


def typed(signature: Signature, examples: Sequence[Args]) -> Signature:
    """Return the signature, with every type that the source leaves open taken from the examples."""
    made = [call for args in examples for call in calls(signature, args)]

    def complete(entry: Signature) -> tuple[Parameter, ...]:
        rows = [values for called, values in made if called is entry]
        parameters = []
        for at, each in enumerate(entry.parameters):
            type_ = _complete(each.type, [row[at] for row in rows if at < len(row)])
            parameters.append(replace(each, type=type_ if _depth(type_) <= _DEEPEST else Type()))
        return tuple(parameters)

    methods = tuple(replace(each, parameters=complete(each)) for each in signature.methods)
    return replace(signature, parameters=complete(signature), methods=methods)


def item_type(type_: Type, position: int | None = None) -> Type:
    """Return the type of a container's items, or of a tuple's member at `position`."""
    if type_.kind == "optional" and type_.items:
        return item_type(type_.items[0], position)
    if type_.kind == "str":
        return Type("char")
    if position is not None and position < len(type_.items) and type_.kind == "tuple":
        return type_.items[position]
    return type_.items[0] if type_.items else Type("int" if type_.kind in NODES else "any")


def _depth(type_: Type) -> int:
    return max(map(_depth, type_.items), default=-1) + (type_.kind != "optional")


def _complete(type_: Type, values: list[Value]) -> Type:
    """Return the type with its unknown parts filled in from these values."""
    present = [value for value in values if value is not None]
    kinds = {_KINDS.get(type(value), "any") for value in present}
    if not present:
        return type_
    if type_.kind == "optional":
        return replace(
            type_, items=(_complete(type_.items[0] if type_.items else Type(), present),)
        )
    if type_.kind == "any":
        if kinds in ({"int", "float"}, {"list", "tuple"}):
            kinds -= {"int", "tuple"}
        if len(kinds) > 1 or kinds == {"any"}:
            return type_
        found = _complete(Type(kinds.pop()), present)
        return Type("optional", (found,)) if len(present) < len(values) else found
    if type_.kind == "dict" and kinds == {"dict"}:
        key, item = type_.items if len(type_.items) == 2 else (Type(), Type())
        keys = [each for value in present for each in value]
        items = [each for value in present for each in value.values()]
        return replace(type_, items=(_complete(key, keys), _complete(item, items)))
    if type_.kind in SEQUENCES and kinds <= {"list", "tuple", "set"}:
        return replace(type_, items=_members(type_, present))
    # Annotations are not enforced, so where they and the examples differ, the examples are right.
    agrees = kinds <= {{"char": "str", "float": "int"}.get(type_.kind, ""), type_.kind}
    return type_ if agrees or type_.kind in NODES else _complete(Type(), values)


def _members(type_: Type, values: list[Value]) -> tuple[Type, ...]:
    """Return a sequence's item type, or each member's type for a tuple of fixed length."""
    if type_.kind == "tuple" and len({len(value) for value in values}) == 1:
        columns = [list(column) for column in zip(*values, strict=True)]
        if len(type_.items) == len(columns) > 1 or (not type_.items and 1 < len(columns) <= 4):
            return tuple(_complete(item_type(type_, at), each) for at, each in enumerate(columns))
    items = [item for value in values for item in value]
    if type_.kind in NODES:
        return (_complete(item_type(type_), [item for item in items if item is not None]),)
    return (_complete(item_type(type_), items),)
