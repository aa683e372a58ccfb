"""Inputs that describe the arguments instead of listing them.

An entry point's parameters are what the examples give. Where they differ from what the code
declares, the rest says how the arguments are joined up:

- a number where a node is declared names the node of an earlier argument that holds it;
- a position after a linked list is where its tail leads back to;
- two positions after two linked lists are where they meet;
- any other number beyond the declared ones is the secret that an API such as `guess` answers from.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from falsework.core.signature import Type
from falsework.core.values import Args, Value
from falsework.languages.native.nodes import Heap, TableNode, UnfitError, chain
from falsework.languages.native.types import Structure


@dataclass(frozen=True)
class Arranged:
    """The values to pass, and the number from which an API such as `guess` answers."""

    values: list[Value]
    secret: int = 0


def arrange(args: Args, declared: Sequence[Type], heap: Heap) -> Arranged:
    """Return the arguments that an input describes, with their nodes built in `heap`."""
    values: list[Value] = []
    for value, wanted in zip(args, declared, strict=False):
        by_label = isinstance(wanted, Structure) and isinstance(value, int | str)
        values.append(_node_with_label(value, heap) if by_label else heap.build(value, wanted))
    extra = args[len(declared) :]
    if not extra:
        return Arranged(values)
    linked = all(wanted.kind == "linked-list" for wanted in declared)
    if not all(type(value) is int for value in extra) or len(extra) > max(len(declared), 1):
        raise UnfitError(f"it has {len(args)} values for {len(declared)} parameter(s)")
    if linked and len(declared) == len(extra) == 1:
        _make_cycle(chain(values[0]), extra[0])
    elif linked and len(declared) == len(extra) == 2:
        values[1] = _join(chain(values[0])[extra[0] :], chain(values[1])[: extra[1]])
    else:
        return Arranged(values, extra[0])
    return Arranged(values)


def named(node: TableNode | None, args: Args, declared: Sequence[Type]) -> Value:
    """Return a node as the one number that examples show: its position, or else its label."""
    if len(args) == 2 and [wanted.kind for wanted in declared] == ["linked-list"]:
        return -1 if node is None else node.number
    return None if node is None else node.label


def _node_with_label(label: Value, heap: Heap) -> TableNode:
    """Return the first node built so far that holds `label`."""
    found = next((node for node in heap.nodes if node.label == label), None)
    if found is None:
        raise UnfitError(f"no node holds {label!r}")
    return found


def _make_cycle(nodes: list[TableNode], position: int) -> None:
    """Lead a list's tail back to `position`, if there is such a node."""
    if 0 <= position < len(nodes):
        nodes[-1].fields["next"] = nodes[position]


def _join(shared: list[TableNode], own: list[TableNode]) -> TableNode | None:
    """Append `shared` to `own`, and return the head of the result."""
    tail = shared[0] if shared else None
    if not own:
        return tail
    own[-1].fields["next"] = tail
    return own[0]
