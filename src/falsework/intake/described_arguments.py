"""Examples that describe the arguments instead of listing them, as `pos = 1` describes a cycle.

The entry point is given the parameters that the examples have, so that inputs are drawn and shown
as the description shows them. Each language's harness joins the arguments up.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from falsework.core.signature import Parameter, Signature, Type
from falsework.intake.bind_examples import NODES
from falsework.intake.examples import Example
from falsework.languages.native.lengths import lengths_of, with_lengths

_NUMBER = Type("int", spelled="int", bits=32)
_ASKS_JUDGE = re.compile(r"\b(?:guess|isBadVersion)\s*\(")


def with_conventions(
    entry: Signature, examples: Sequence[Example], code: str
) -> tuple[Signature, list[Example]]:
    """Return the entry point with the examples' parameters, and the examples to match."""
    if entry.kind != "function" or not examples:
        return entry, list(examples)
    examples = [_without_restated(example, entry) for example in examples]
    given = examples[0].arguments
    parameters = list(entry.parameters)
    for place, (parameter, (_, value)) in enumerate(zip(entry.parameters, given, strict=False)):
        searchable = any(earlier.type.kind in NODES for earlier in parameters[:place])
        if searchable and parameter.type.kind in NODES and type(value) is int:
            parameters[place] = replace(parameter, type=Type("int", spelled=parameter.type.spelled))
    extra = given[len(parameters) :]
    positions = len(extra) == _linked_lists(entry) <= 2
    secret = len(extra) == 1 and bool(_ASKS_JUDGE.search(code))
    if (positions or secret) and all(name and type(value) is int for name, value in extra):
        parameters += [Parameter(name or "", _NUMBER) for name, _ in extra]
    returns = entry.returns
    if returns.kind in NODES and any(type(example.expected) is int for example in examples):
        returns = Type("optional", (_NUMBER,), returns.spelled)
    return replace(entry, parameters=tuple(parameters), returns=returns), examples


def _linked_lists(entry: Signature) -> int:
    """Return the number of parameters if all are linked lists, and else 0."""
    kinds = [parameter.type.kind for parameter in entry.parameters]
    return len(kinds) if set(kinds) == {"linked-list"} else 0


def _without_restated(example: Example, entry: Signature) -> Example:
    """Return the example without the value at which two lists meet, since their places say it."""
    kinds = [type(value) for _, value in example.arguments]
    if _linked_lists(entry) == 2 and kinds == [int, list, list, int, int]:
        return replace(example, arguments=example.arguments[1:])
    return example


def with_omitted_lengths(example: Example, entry: Signature) -> Example:
    """Return the example with the lengths that it leaves out, as for `sum(int a[], int n)` in C."""
    lengths = lengths_of(entry, ())
    if not lengths or len(example.arguments) + len(lengths) != len(entry.parameters):
        return example
    arguments = list(example.arguments)
    for length in lengths:
        name = entry.parameters[length.position].name if arguments[0][0] else None
        arguments.insert(length.position, (name, 0))
    values = with_lengths(tuple(value for _, value in arguments), lengths)
    names = (name for name, _ in arguments)
    return replace(example, arguments=tuple(zip(names, values, strict=True)))
