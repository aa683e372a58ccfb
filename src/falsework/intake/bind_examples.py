"""Put an example's values in the order and the types that a signature asks for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from falsework.core.signature import Parameter, Signature, Type
from falsework.core.task import Case, Script
from falsework.core.values import Args, Value, show
from falsework.intake.examples import Example, Word
from falsework.intake.literals import UnreadableError

NODES = ("linked-list", "tree", "nary-tree")
_CLASSES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "float": (int, float),
    "char": (str,),
    "str": (str,),
    "dict": (dict,),
    **dict.fromkeys(("list", "tuple", "set"), (list, tuple, set)),
    **dict.fromkeys(NODES, (list, type(None))),
}


def bind(example: Example, signature: Signature, language: str) -> Case:
    """Return the example as a case, or raise `UnreadableError` if it is no call of `signature`."""
    if signature.kind == "design":
        return _design_case(example, signature)
    values = in_order(example.arguments, signature.parameters)
    # A call written in Python already has the types that its author meant.
    literal = example.function is not None and language == "python"
    args = tuple(
        value if literal and parameter.type.kind not in NODES else coerce(value, parameter.type)
        for value, parameter in zip(values, signature.parameters, strict=False)
    )
    for (name, _), parameter in zip(example.arguments, signature.parameters, strict=False):
        _refuse_stand_in(name, parameter)
    if example.verbatim and signature.returns.kind not in NODES:
        return Case(args, example.expected, example.name, verbatim=True)
    expected = example.kept[1] if example.kept else coerce(example.expected, signature.returns)
    return Case(args, expected, example.name, as_printed=example.as_printed)


def with_bare_strings(case: Case, signature: Signature) -> Case:
    """Return the case with strings for numbers where the signature asks for strings.

    Some judges quote no strings, and write `s = 101`.
    """
    if signature.kind != "function":
        return case
    types = (signature.returns, *(parameter.type for parameter in signature.parameters))
    expected, *args = (
        str(value) if wanted.kind == "str" and type(value) is int else value
        for value, wanted in zip((case.expected, *case.args), types, strict=False)
    )
    return replace(case, args=tuple(args), expected=expected)


def keyword_call(example: Example, signature: Signature) -> Script | None:
    """Return a script for a Python call that cannot be made by position, if it is one."""
    keywords = [name for name, _ in example.arguments if name]
    declared = "**" in signature.stub or set(keywords) <= set(re.findall(r"\w+", signature.stub))
    types = (signature.returns, *(parameter.type for parameter in signature.parameters))
    if not (example.function and keywords and declared) or any(t.kind in NODES for t in types):
        return None
    given = [
        f"{name}={show(value, None)}" if name else show(value, None)
        for name, value in example.arguments
    ]
    call = f"candidate({', '.join(given)})"
    wanted = show(example.expected, None)
    inexact = re.search(r"\d\.\d", wanted) or re.search(r"\b(?:nan|inf)\b", call + wanted)
    return None if inexact else Script(f"assert {call} == {wanted}\n", example.name)


def in_order(arguments: Sequence[tuple[str | None, Value]], wanted: Sequence[Parameter]) -> Args:
    """Return the values in the parameters' order: by name where the names fit, else as given."""
    names = [parameter.name for parameter in wanted]
    if not sum(parameter.required for parameter in wanted) <= len(arguments) <= len(wanted):
        raise UnreadableError(
            f"it gives {len(arguments)} value(s) for the parameters ({', '.join(names)})"
        )
    given = {name or names[place]: value for place, (name, value) in enumerate(arguments)}
    if len(given) < len(arguments) or not given.keys() <= set(names):
        return tuple(value for _, value in arguments)
    if skipped := [name for name in names[: len(given)] if name not in given]:
        raise UnreadableError(f"it gives no value for `{skipped[0]}`")
    return tuple(given[name] for name in names[: len(given)])


def fit(example: Example, signature: Signature) -> int:
    """Return how well an example suits a function: 0 not, 1 by count, 2 by type, 3 by name."""
    try:
        values = in_order(example.arguments, signature.parameters)
    except UnreadableError:
        return 0
    types = [parameter.type for parameter in signature.parameters]
    if not all(map(_suits, (example.expected, *values), (signature.returns, *types))):
        return 1
    names = {parameter.name for parameter in signature.parameters}
    return 3 if all(name in names for name, _ in example.arguments) else 2


def coerce(value: Value, wanted: Type) -> Value:
    """Return the value as `wanted`, where JSON cannot spell that type.

    A value of another type stays, since annotations can be wrong.
    """
    kind = wanted.kind
    if kind == "optional":
        return coerce(value, wanted.items[0]) if wanted.items and value is not None else value
    if isinstance(value, Word):
        if kind == "bool" and value.lower() in ("yes", "no"):
            return value.lower() == "yes"
        if kind not in ("str", "char"):
            raise UnreadableError(f"{value} is not a value; quote it if it is a string")
        return str(value)
    if kind in NODES:
        if not _suits(value, wanted):
            raise UnreadableError(f"{value!r} stands for a node, which only a list can describe")
        return value or []
    with suppress(TypeError, ValueError, OverflowError):
        if kind == "float" and type(value) is int and float(value) == value:
            return float(value)
        if kind == "dict" and isinstance(value, dict | list):
            return _dictionary(dict(value), wanted)
        if kind in ("list", "tuple", "set") and isinstance(value, list | tuple):
            members = [coerce(item, _member(wanted, place)) for place, item in enumerate(value)]
            return {"list": list, "tuple": tuple, "set": set}[kind](members)
    return value


def _dictionary(value: dict[Value, Value], wanted: Type) -> Value:
    keys, values = wanted.items if len(wanted.items) == 2 else (Type(), Type())
    return {
        int(key) if keys.kind == "int" and isinstance(key, str) else key: coerce(item, values)
        for key, item in value.items()
    }


def _member(wanted: Type, place: int) -> Type:
    return wanted.items[min(place, len(wanted.items) - 1)] if wanted.items else Type()


def _suits(value: Value, wanted: Type) -> bool:
    if not isinstance(value, _CLASSES.get(wanted.kind, (object,))):
        return False
    if wanted.kind == "list" and isinstance(value, list) and value:
        return _suits(value[0], _member(wanted, 0))
    return True


def _refuse_stand_in(name: str | None, parameter: Parameter) -> None:
    """Raise `UnreadableError` where a value, such as `function_id = 1`, stands for an object."""
    spelled = parameter.type.spelled.strip("'\"&* ")
    foreign = parameter.type.kind == "any" and spelled.isidentifier() and spelled[0].isupper()
    if foreign and len(spelled) > 3 and name not in (None, parameter.name):
        raise UnreadableError(f"`{name}` stands for a {spelled}, which cannot be built from it")


def _design_case(example: Example, signature: Signature) -> Case:
    names = example.called
    if names is None or len(example.expected) != len(names):
        raise UnreadableError("it is not a list of calls with their arguments and results")
    methods = {method.name: method for method in signature.methods}
    called = [signature, *(methods.get(name, Signature(name)) for name in names[1:])]
    calls, results = [], []
    for method, values, result in zip(
        called, example.arguments[1][1], example.expected, strict=True
    ):
        if values is None:
            values = []
        given = values if isinstance(values, list) else [values]
        types = [parameter.type for parameter in method.parameters] + [Type()] * len(given)
        calls.append(list(map(coerce, given, types)))
        results.append(None if method is signature else coerce(result, method.returns))
    return Case((names, calls), results, example.name)
