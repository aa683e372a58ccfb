"""What a C function's pointers stand for, which its declaration alone does not say.

A pointer may be an array, one value that the function changes, or a length that LeetCode passes.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from falsework.core.signature import Parameter, Signature, Type
from falsework.errors import InputError
from falsework.languages.c.c_types import C
from falsework.languages.native.declarations import Declarations, NativeFunction, declarations
from falsework.languages.native.lengths import LENGTH_NAME
from falsework.languages.native.outline import outline
from falsework.languages.native.types import Structure, Words

Role = Literal["value", "array", "cell", "length", "row-lengths", "out-length", "out-row-lengths"]

_OUT_LENGTH = re.compile(r"(?i)(?:return|ret|result|res|out|new)?_?(?:size|len|length|count)")


@dataclass(frozen=True)
class Slot:
    """One parameter as it is declared, and how the driver fills it."""

    role: Role
    words: Words
    position: int
    """In the input: of its own value, or of the array that it measures."""


@dataclass(frozen=True)
class CFunction(NativeFunction):
    """Its signature has only the parameters that an input gives."""

    slots: tuple[Slot, ...] = ()


@lru_cache(maxsize=32)
def c_declarations(code: str) -> Declarations:
    """Return what a C file declares, with each function as a `CFunction`."""
    declared = declarations(C, code)
    bodies = {x.name: x.words[len(x.header) :] for x in outline(code) if x.kind == "function"}
    functions = tuple(
        _read(function, bodies.get(function.signature.name, ()), declared.main is None)
        for function in declared.functions
        if function.signature.owner is None
    )
    return replace(declared, functions=functions)


def require_callable(entry: Signature) -> None:
    """Raise `InputError` if the harness cannot build an argument or read the result."""
    if entry.kind != "function":
        return
    unknown = [f"its parameter {p.name}" for p in entry.parameters if not is_known(p.type)]
    if entry.returns.spelled and not is_known(entry.returns):
        unknown.append("its result")
    if unknown:
        raise InputError(
            f"Falsework cannot call {entry.name}, because of the type of {unknown[0]}. It handles "
            "numbers, strings, arrays and structs; a returned array needs `int* returnSize`. "
            "Test a function that calls this one, or the whole program."
        )


def is_known(declared: Type) -> bool:
    items_known = all(item.kind != "none" and is_known(item) for item in declared.items)
    return declared.kind != "any" and (isinstance(declared, Structure) or items_known)


def _read(function: NativeFunction, body: Words, is_leetcode: bool) -> CFunction:
    signature = function.signature
    names = [parameter.name for parameter in signature.parameters]
    is_leetcode = is_leetcode or any(name.endswith(("ColSize", "returnSize")) for name in names)
    given: list[Parameter] = []
    slots: list[Slot] = []
    for at, (parameter, words) in enumerate(zip(signature.parameters, function.types, strict=True)):
        if implied := _implied(parameter, given, signature.returns, is_leetcode):
            slots.append(Slot(implied[0], words, implied[1]))
            continue
        role = _role(parameter, words, signature.parameters[at + 1 :], body)
        slots.append(Slot(role, words, len(given)))
        counted = is_leetcode and f"{parameter.name}Size" in names
        depth = counted + (f"{parameter.name}ColSize" in names)
        given.append(replace(parameter, type=_type(parameter.type, role, depth)))

    returns = signature.returns
    is_list = returns.kind == "list" and not isinstance(returns, Structure)
    if is_list and not any(slot.role == "out-length" for slot in slots):
        returns = Type(spelled=returns.spelled)
    elif not function.result:  # old C leaves `int` out
        returns = Type("int", bits=32)
    return CFunction(
        replace(signature, parameters=tuple(given), returns=returns),
        types=tuple(slot.words for slot in slots if slot.role in ("value", "array", "cell")),
        result=function.result or ("int",),
        slots=tuple(slots),
    )


def _implied(
    parameter: Parameter, earlier: Sequence[Parameter], returns: Type, is_leetcode: bool
) -> tuple[Role, int] | None:
    """Return the role and position of a parameter that the driver supplies by itself."""
    name = parameter.name
    if returns.kind == "list" and not isinstance(returns, Structure):
        if name == "returnColumnSizes":
            return "out-row-lengths", -1
        if parameter.type.kind == "list" and _OUT_LENGTH.fullmatch(name):
            return "out-length", -1
    for position, array in enumerate(earlier):
        if is_leetcode and array.type.kind in ("list", "str"):
            if name == f"{array.name}Size" and parameter.type.kind == "int":
                return "length", position
            if name == f"{array.name}ColSize":
                return "row-lengths", position
    return None


def _role(parameter: Parameter, words: Words, later: Sequence[Parameter], body: Words) -> Role:
    """Return whether a parameter is a plain value, an array, or a pointer to one value."""
    declared = parameter.type
    if "[" in words:
        return "array"
    if "*" not in words or declared.kind == "str":
        return "value"
    has_length = (
        bool(later) and later[0].type.kind == "int" and LENGTH_NAME.fullmatch(later[0].name)
    )
    uses = [body[at - 1 : at + 2] for at, word in enumerate(body) if word == parameter.name]
    is_indexed = any(use[-1] in ("[", "+", "++", "+=") for use in uses)
    if isinstance(declared, Structure):
        is_plural = is_indexed or (has_length and all(use[-1] != "->" for use in uses))
        return "array" if declared.layout == "fields" and is_plural else "value"
    if declared.items and isinstance(declared.items[0], Structure):  # as in `Node** head`
        return "array" if is_indexed else "cell"
    only_dereferenced = bool(uses) and all(use[0] == "*" and use[-1] != "++" for use in uses)
    return "cell" if only_dereferenced else "array"


def _type(declared: Type, role: Role, counted: int) -> Type:
    """Return a parameter's type as an input gives it. `counted`: how many levels have a length."""
    if role == "cell" and declared.items:
        return replace(declared.items[0], spelled=declared.spelled)
    if role == "array" and isinstance(declared, Structure):
        return Type("list", (replace(declared, by_value=True),), declared.spelled)
    if counted and declared.kind == "str":  # characters that come with a length are no string
        return Type("list", (Type("char"),), declared.spelled)
    if counted > 1 and declared.items:
        return replace(declared, items=(_type(declared.items[0], "value", counted - 1),))
    return declared
