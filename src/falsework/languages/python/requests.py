"""Build what a job is sent: its plan, its limits and its inputs."""

import marshal
from collections.abc import Sequence
from functools import lru_cache
from types import CodeType

from falsework.core.signature import Signature, Type
from falsework.core.values import Args, Opaque
from falsework.guest import wire
from falsework.guest.calls import described_arguments, nodes
from falsework.guest.calls.plan import MARSHAL_VERSION, JobPlan, Keywords, Shapes
from falsework.languages.jobs import cpu_limits
from falsework.languages.protocol import Conditions
from falsework.languages.python.parser import compiled
from falsework.sandbox import MB, Limits

LEAST_LOAD_CPU = 2.0
"""A program's top level gets this much even when its inputs get less: it may fill tables."""

_STACK = 512 * MB
_OUTPUT = 32 * MB
_OBSERVED = 3.0  # how much more CPU a program gets while it is watched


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
        keywords=_keywords(entry),
        module=conditions.surroundings.module,
        siblings=siblings(conditions.surroundings.modules),
        leetcode=entry.leetcode,
        load_cpu=max([LEAST_LOAD_CPU, *seconds]),
        arguments=conditions.arguments,
        effects=conditions.effects,
        keep_state=conditions.keep_state,
        cover=conditions.cover,
        trace=conditions.trace,
    )


def siblings(modules: Sequence[tuple[str, str, str]]) -> dict[str, tuple[str, CodeType | str]]:
    """Return local modules for a plan, compiled here once and not in each job."""
    return {name: (path, _compiled(source, path)) for name, path, source in modules}


@lru_cache(maxsize=1024)
def _compiled(source: str, path: str) -> CodeType | str:
    """Return the code, or the source if that does not compile: importing it raises the error."""
    return compiled(source, path) or source


def encoded(args: Args) -> bytes:
    try:
        return marshal.dumps(args, MARSHAL_VERSION)
    except ValueError:
        # Subclasses become their bases, and what is no data at all becomes its description.
        plain = wire.loads(wire.dumps(args), lambda name, state: repr(Opaque(name, state)))
        return marshal.dumps(plain, MARSHAL_VERSION)


def _keywords(entry: Signature) -> dict[str, Keywords]:
    found = {}
    for function in (entry, *entry.methods):
        names = tuple(each.name for each in function.parameters if each.keyword_only)
        if names:
            found[function.name] = (len(function.parameters) - len(names), names)
    return found


def _shapes(entry: Signature) -> Shapes:
    return tuple(_shape(parameter.type) for parameter in entry.parameters), _shape(entry.returns)


def _shape(type_: Type) -> nodes.Shape:
    """Return where a type holds nodes, or None if it holds none."""
    numbered = type_.kind == "int" or [item.kind for item in type_.items] == ["int"]
    if numbered and type_.kind in ("int", "optional") and "Node" in type_.spelled:
        return (described_arguments.LABEL, (), type_.spelled)
    items = tuple(map(_shape, type_.items))
    return (type_.kind, items, type_.spelled) if type_.kind in nodes.CLASSES or any(items) else None
