"""Fill in and leave out the optional arguments of a function's input."""

from falsework.core.signature import Parameter, Signature, literal_default
from falsework.core.values import Args, Value
from falsework.inputs.mutator import is_mixed
from falsework.inputs.parts import Part


def keeps_default(parameter: Parameter) -> bool:
    """Return whether an optional parameter is private, or of a type that cannot be drawn."""
    part = Part(parameter.name, parameter.type)
    unknown = part.kind in ("any", "none") and not is_mixed(part)
    return not parameter.required and (unknown or parameter.name.startswith("_"))


def with_kept_defaults(signature: Signature, args: Args) -> Args:
    """Return the input with the parameters that are not varied at their defaults.

    It ends before one whose default is no literal, since arguments are held by position.
    """
    if signature.kind != "function":
        return args
    values: list[Value] = []
    for parameter, value in zip(signature.parameters, args, strict=False):
        kept = literal_default(parameter) if keeps_default(parameter) else (value,)
        if not kept:
            break
        values += kept
    return tuple(values)


def with_omitted_defaults(signature: Signature, args: Args) -> Args:
    """Return the input followed by the defaults that it leaves out, while they are literals."""
    for parameter in signature.parameters[len(args) :]:
        if not (default := literal_default(parameter)):
            break
        args += default
    return args
