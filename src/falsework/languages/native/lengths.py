"""Keeping a length parameter in step with its array, as in `sum(int items[], int count)`.

Inputs are drawn for each parameter alone, and a length that is too large would crash any program.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from falsework.core.signature import Parameter, Signature
from falsework.core.values import Args

LENGTH_NAME = re.compile(
    r"(?i)(?:[nm]|sz|cnt|num|rows?|cols?|columns|\w*(?:size|len|length|count)|n(?:um)?_\w+"
    r"|(?-i:n(?:um)?[A-Z]\w+)|(?:size|len)_?\w+)\d*"
)


@dataclass(frozen=True)
class Length:
    """An integer parameter, and the arrays that it measures, by their positions."""

    position: int
    arrays: tuple[int, ...]
    of_rows: bool = False
    """It measures the rows of its one array, and not the array."""

    def measured(self, args: Args) -> list[int]:
        arrays = [args[at] for at in self.arrays]
        return [len(each) for each in (arrays[0] if self.of_rows else arrays)]


def lengths_of(entry: Signature, examples: Sequence[Args]) -> tuple[Length, ...]:
    """Return the parameters of a C or C++ function that give the lengths of its arrays.

    Names and positions suggest them. An example in which one exceeds its array rules it out.
    """
    parameters = entry.parameters if entry.kind == "function" else ()
    arrays = [at for at, parameter in enumerate(parameters) if _is_array(parameter)]
    found: list[Length] = []
    unclaimed = list(arrays)
    for at, parameter in enumerate(parameters):
        if parameter.type.kind != "int" or _is_pointer(parameter):
            continue
        before = tuple(array for array in unclaimed if array < at)
        claimed = [array for array in arrays if array not in unclaimed]
        grid = claimed[-1:] if claimed and _is_grid(parameters[claimed[-1]]) else []
        is_named = LENGTH_NAME.fullmatch(parameter.name)
        if grid and is_named and not before and not found[-1].of_rows:
            length = Length(at, tuple(grid), of_rows=True)
        else:
            length = Length(at, before or tuple(unclaimed[:1]))
        shown = [(args[at], length.measured(args)) for args in examples if _fits(length, args)]
        is_shown = len({given for given, _ in shown}) > 1 and all({g} == set(m) for g, m in shown)
        exceeds = any(given > min(sizes, default=given) for given, sizes in shown)
        is_string = any(parameters[array].type.kind == "str" for array in length.arrays)
        if length.arrays and not exceeds and (is_shown or (is_named and not is_string)):
            found.append(length)
            unclaimed = [array for array in unclaimed if array not in length.arrays]
    return tuple(found)


def with_lengths(args: Args, lengths: Sequence[Length]) -> Args:
    """Return the input with each length set to that of the shortest thing that it measures."""
    fitted = list(args)
    for length in lengths:
        if _fits(length, args):
            fitted[length.position] = min(length.measured(args), default=0)
    return tuple(fitted)


def _fits(length: Length, args: Args) -> bool:
    if (
        len(args) <= max([length.position, *length.arrays])
        or type(args[length.position]) is not int
    ):
        return False
    arrays = [args[at] for at in length.arrays]
    if length.of_rows and isinstance(arrays[0], list):
        arrays += arrays[0]
    return all(isinstance(array, list | tuple | str) for array in arrays)


def _is_pointer(parameter: Parameter) -> bool:
    return parameter.type.spelled.endswith(("*", "]"))


def _is_array(parameter: Parameter) -> bool:
    return parameter.type.kind in ("list", "str") and _is_pointer(parameter)


def _is_grid(parameter: Parameter) -> bool:
    return [item.kind for item in parameter.type.items] == ["list"]
