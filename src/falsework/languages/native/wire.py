"""Requests to a harness and its reports, as JSON. Nothing in a report is trusted.

A request is `[seconds, report arguments?, secret, objects, calls, capture prints?]`. An object is a
flat list of field names and values, a pointer is an object's number, and a call is
`[target, arguments]`.

A report is `["returned", cpu, parcels]`, with a parcel for each call and then one for the
arguments, or `[ending, cpu, message, line]`. A parcel is `[value, objects]`, and its objects begin
with their number in the request. In a value, a JSON object has one key, which is a tag.
"""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature, Type
from falsework.core.values import Args, Opaque, Value
from falsework.languages.jobs import GARBLED
from falsework.languages.native import described_arguments
from falsework.languages.native.declarations import Declarations, NativeFunction
from falsework.languages.native.nodes import (
    CycleError,
    Heap,
    TableNode,
    UnfitError,
    hashable,
    written,
)
from falsework.languages.native.types import Structure
from falsework.languages.protocol import Conditions

_LONGEST_ERROR = 1000


class MissingError(LookupError):
    """The program lacks what is to be called."""


@dataclass(frozen=True)
class HarnessRequest:
    """One input, as the calls that it stands for."""

    entry: Signature
    args: Args
    calls: tuple[tuple[NativeFunction, Args], ...]
    arguments: bool
    """Report the arguments as they are after the call."""
    prints: bool

    @classmethod
    def of(
        cls, declared: Declarations, entry: Signature, args: Args, conditions: Conditions
    ) -> "HarnessRequest":
        """Return the request for one input."""
        if entry.kind != "design":
            function = find(declared, entry, len(args))
            void = function.signature.returns.kind == "none"
            arguments = void or conditions.arguments or conditions.effects
            return cls(entry, args, ((function, args),), arguments, prints=conditions.effects)
        names, lists = args

        @cache
        def method(name: str, count: int) -> NativeFunction:
            return find(declared, Signature(name, owner=entry.name), count)

        argument_lists = (tuple(given or ()) for given in lists)
        made = zip([entry.name, *names[1:]], argument_lists, strict=bool(names))
        calls = tuple((method(name, len(given)), given) for name, given in made)
        return cls(entry, args, calls, arguments=False, prints=conditions.effects)

    def frame(self, seconds: float, target: Callable[[NativeFunction, int], str]) -> bytes:
        """Return the request as a message. `target` gives the harness's name for a function."""
        heap, calls, secret = Heap(), [], 0
        targets: dict[tuple[int, int], str] = {}  # by identity, since a function is slow to hash
        for function, given in self.calls:
            arranged = described_arguments.arrange(given, _types(function), heap)
            if (key := (id(function), len(arranged.values))) not in targets:
                targets[key] = target(function, len(arranged.values))
            calls.append([targets[key], arranged.values])
            secret = arranged.secret
        objects = [[part for pair in node.fields.items() for part in pair] for node in heap.nodes]
        message = [seconds, self.arguments, secret, objects, calls, self.prints]
        try:
            text = json.dumps(message, ensure_ascii=False, separators=(",", ":"), default=_number)
        except (TypeError, ValueError) as error:
            raise UnfitError(str(error)) from None
        return text.encode("utf-8", "replace")

    def outcome(self, frame: bytes) -> Behaviour:
        """Return the behaviour that a report describes, or `GARBLED` if it is malformed."""
        try:
            ending, cpu, *rest = json.loads(frame.decode("utf-8", "replace"))
            if not 0 <= cpu < math.inf:
                return GARBLED
            found = self._returned(*rest) if ending == "returned" else failure(ending, *rest)
            return replace(found, cpu=float(cpu))
        except UnfitError as error:
            return Behaviour("raised", error=str(error))
        except RecursionError:
            return Behaviour("raised", error="the result is nested too deeply, or holds itself")
        except (ValueError, TypeError, LookupError, AttributeError):
            return GARBLED

    def _returned(self, parcels: list[Any]) -> Behaviour:
        if len(parcels) != len(self.calls) + self.arguments:
            return GARBLED
        values = list(map(_unpacked, parcels))
        if self.entry.kind == "design":
            results = (function.signature.returns for function, _ in self.calls)
            return Behaviour("returned", [None, *list(map(written, values, results))[1:]])
        function = self.calls[0][0]
        types, returns = _types(function), function.signature.returns
        if isinstance(returns, Structure) and self.entry.returns.kind in ("int", "str", "optional"):
            value = described_arguments.named(values[0], self.args, types)
        else:
            value = written(values[0], returns)
        if not self.arguments:
            return Behaviour("returned", value)
        is_answer = returns.kind == "none"
        after = [_argument(*pair, is_answer) for pair in zip(values[1], types, strict=False)]
        # What only describes the arguments, such as the position of a cycle, stays as it was.
        return Behaviour("returned", value, (*after, *self.args[len(after) :]))


def failure(ending: Any, message: Any, line: Any) -> Behaviour:
    """Return the behaviour for a report of a failure, or `GARBLED` if it is malformed."""
    if ending not in ("raised", "time-limit", "memory-limit") or type(line) is not int:
        return GARBLED
    return Behaviour(ending, error=printable(message), line=line if 0 < line < 1 << 31 else None)


def printable(message: str) -> str:
    """Return a message as one short line that cannot drive a terminal."""
    text = " ".join(message[:_LONGEST_ERROR].split())
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def find(declared: Declarations, wanted: Signature, count: int) -> NativeFunction:
    """Return the overload that suits `wanted` best. A reference may keep it in another class."""
    spelled = [parameter.type.spelled for parameter in wanted.parameters]

    def merit(function: NativeFunction) -> tuple[bool, ...]:
        own = function.signature.parameters
        return (
            function.signature.owner == wanted.owner,
            sum(parameter.required for parameter in own) <= count <= len(own),
            [parameter.type.spelled for parameter in own] == spelled,
            function.public,
        )

    named = [f for f in declared.functions if f.signature.name == wanted.name]
    if not named:
        raise MissingError(f"the program does not define {wanted.qualified}")
    return max(named, key=merit)


def _types(function: NativeFunction) -> list[Type]:
    return [parameter.type for parameter in function.signature.parameters]


def _number(value: object) -> int:
    if not isinstance(value, TableNode):
        raise TypeError(f"a {type(value).__name__} cannot be passed")
    return value.number


def _argument(value: Value, declared: Type, is_answer: bool) -> Value:
    """Return an argument as the call left it.

    A function that returns its answer may leave its input in any state, so only an argument that is
    the answer must have a notation.
    """
    try:
        return written(value, declared)
    except UnfitError as error:
        if is_answer:
            raise
        return Opaque(declared.spelled, "a cycle" if isinstance(error, CycleError) else "nodes")


def _unpacked(parcel: Sequence[Any]) -> Value:
    """Return a parcel's value, with its objects as nodes."""
    value, objects = parcel
    nodes = [TableNode(number=int(row[0])) for row in objects]
    for node, row in zip(nodes, objects, strict=True):
        node.fields = {row[at]: _untagged(row[at + 1], nodes) for at in range(1, len(row), 2)}
    return _untagged(value, nodes)


def _untagged(value: Any, nodes: list[TableNode]) -> Value:
    if type(value) is list:
        flat = not {list, dict} & set(map(type, value))
        return value if flat else [_untagged(item, nodes) for item in value]
    if type(value) is not dict:
        return value
    ((tag, body),) = value.items()
    if tag == "node":
        return nodes[body]
    items = _untagged(list(body), nodes)
    if tag == "dict":
        return {hashable(key): item for key, item in items}
    if tag == "set":
        return set(map(hashable, items))
    return tuple(items) if tag == "tuple" else Opaque(*(printable(text) for text in items))
