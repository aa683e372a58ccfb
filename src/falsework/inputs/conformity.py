"""Check whether a value is of a type."""

from collections.abc import Sequence

from falsework.core.signature import Signature, Type
from falsework.core.values import Value
from falsework.inputs.arguments import NODES, item_type

_PLAIN: dict[str, frozenset[type]] = {
    "none": frozenset([type(None)]),
    "bool": frozenset([bool]),
    "int": frozenset([int]),
    "float": frozenset([int, float]),
    "str": frozenset([str]),
}


def accepts(entry: Signature, values: Sequence[Value]) -> bool:
    """Return whether the values are arguments of the right number and types."""
    required = sum(each.required for each in entry.parameters)
    return required <= len(values) <= len(entry.parameters) and all(
        conforms(value, each.type) or (value is None and not each.required)
        for value, each in zip(values, entry.parameters, strict=False)
    )


def conforms(value: Value, type_: Type) -> bool:
    kind = type_.kind
    if kind in _PLAIN:
        return _all_conform([value], type_)
    if kind == "any":
        return True
    if kind == "char":
        return isinstance(value, str) and len(value) == 1
    if kind == "optional":
        return value is None or not type_.items or conforms(value, type_.items[0])
    if kind == "dict":
        return isinstance(value, dict) and all(
            map(_all_conform, (list(value), list(value.values())), type_.items)
        )
    if kind in NODES:
        return value is None or (isinstance(value, list) and _is_structure(value, type_))
    if not isinstance(value, list | tuple) and not (
        kind == "set" and isinstance(value, set | frozenset)
    ):
        return False
    if kind == "tuple" and len(type_.items) > 1:
        return len(value) == len(type_.items) and all(map(conforms, value, type_.items))
    return _all_conform(list(value), item_type(type_))


def _all_conform(values: list[Value], type_: Type) -> bool:
    if type_.kind not in _PLAIN:
        return all(conforms(value, type_) for value in values)
    if not _PLAIN[type_.kind].issuperset(map(type, values)):
        return False
    if type_.kind == "int" and type_.bits and values:
        limit: int = 2 ** (type_.bits - 1)
        return bool(-limit <= min(values) and max(values) < limit)
    return True


def _is_structure(items: list[Value], type_: Type) -> bool:
    """Return whether the items spell a linked list or a tree in LeetCode's notation."""
    present = [item for item in items if item is not None]
    if not _all_conform(present, item_type(type_)):
        return False
    if type_.kind == "linked-list" or not items:
        return len(present) == len(items)
    if type_.kind == "nary-tree":
        unfinished = 1  # each gap opens the children of the next node, which must exist
        for item in items[1:]:
            unfinished += -1 if item is None else 1
            if unfinished < 0:
                return False
        return items[0] is not None and items[1:2] in ([], [None])
    vacancies = 1
    for item in items:
        if vacancies < 1 and item is not None:
            return False
        vacancies += -1 if item is None else 1
    return True
