"""Build what a job is sent: its plan, its limits and its inputs."""

import marshal
from collections.abc import Sequence

from falsework.core.signature import Signature, Type
from falsework.core.values import Args, Opaque
from falsework.guest import wire
from falsework.guest.calls import described_arguments, nodes
from falsework.guest.calls.plan import JobPlan, Shapes
from falsework.languages.jobs import cpu_limits
from falsework.languages.protocol import Conditions
from falsework.sandbox import MB, Limits

LEAST_LOAD_CPU = 2.0
"""A program's top level gets this much even when its inputs get less: it may fill tables."""

_STACK = 512 * MB
_OUTPUT = 32 * MB
_OBSERVED = 3.0  # how much more CPU a program gets while it is watched
_UNSHARED = 2  # the last marshal format without references, so equal rows never become one list


def allowances(conditions: Conditions, count: int) -> list[float]:
    """Return the CPU seconds for each of `count` inputs."""
    scale = _OBSERVED if conditions.cover or conditions.trace else 1.0
    return [seconds * scale for seconds in cpu_limits(conditions, count)]


def limits(conditions: Conditions, seconds: float) -> Limits:
    return Limits(
        cpu=seconds,
        wall=seconds,
        memory=conditions.memory,
        stack=_STACK,
        output=_OUTPUT,
        kept=_OUTPUT,
    )


def plan(entry: Signature, conditions: Conditions, seconds: Sequence[float]) -> JobPlan:
    return JobPlan(
        kind=entry.kind,
        name=entry.name,
        owner=entry.owner,
        shapes=_shapes(entry),
        methods={method.name: _shapes(method) for method in entry.methods},
        leetcode=entry.leetcode,
        load_cpu=max([LEAST_LOAD_CPU, *seconds]),
        arguments=conditions.arguments,
        cover=conditions.cover,
        trace=conditions.trace,
    )


def encoded(args: Args) -> bytes:
    try:
        return marshal.dumps(args, _UNSHARED)
    except ValueError:
        # Subclasses become their bases, and what is no data at all becomes its description.
        plain = wire.loads(wire.dumps(args), lambda name, state: repr(Opaque(name, state)))
        return marshal.dumps(plain, _UNSHARED)


def _shapes(entry: Signature) -> Shapes:
    return tuple(_shape(parameter.type) for parameter in entry.parameters), _shape(entry.returns)


def _shape(type_: Type) -> nodes.Shape:
    """Return where a type holds nodes, or None if it holds none."""
    numbered = type_.kind == "int" or [item.kind for item in type_.items] == ["int"]
    if numbered and type_.kind in ("int", "optional") and "Node" in type_.spelled:
        return (described_arguments.LABEL, (), type_.spelled)
    items = tuple(map(_shape, type_.items))
    return (type_.kind, items, type_.spelled) if type_.kind in nodes.CLASSES or any(items) else None
