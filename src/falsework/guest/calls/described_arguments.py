"""Build arguments from LeetCode inputs that only describe them, such as a cycle's position."""

from collections.abc import Iterator
from typing import Any

from .nodes import Shape

LABEL = "label"
"""The kind of shape for a number that stands for a node."""

_LINKS = ("next", "left", "right")


def arrange(args: list[Any], shapes: tuple[Shape, ...], declared: int, names: Any) -> list[Any]:
    """Return the arguments for a function that takes `declared` of them.

    The extra ones are used up: they close a cycle, join two lists, or become the secret behind
    `guess` and `isBadVersion`, which are added to the program's `names`.
    """
    for at, shape in enumerate(shapes[: len(args)]):
        if shape and shape[0] == LABEL:
            args[at] = next((node for node in _nodes(args[0]) if node.val == args[at]), None)
    own, extra = args[:declared], args[declared:]
    if not extra or not all(type(value) is int for value in extra):
        return args
    linked = all(shape and shape[0] == "linked-list" for shape in shapes[:declared])
    if linked and len(own) == len(extra) == 1:
        chain = list(_nodes(own[0]))
        if 0 <= extra[0] < len(chain):
            chain[-1].next = chain[extra[0]]
    elif linked and len(own) == len(extra) == 2:
        shared = next(iter(list(_nodes(own[0]))[extra[0] :]), None)
        if before := list(_nodes(own[1]))[: extra[1]]:
            before[-1].next = shared
        else:
            own[1] = shared
    elif len(extra) == 1:
        names["guess"] = lambda number: (extra[0] > number) - (extra[0] < number)
        names["isBadVersion"] = lambda version: version >= extra[0]
    else:
        return args
    return own


def named(node: Any, args: list[Any], given: int) -> Any:
    """Return a node as one number: its position in a list with a cycle, or else its label."""
    if len(args) == 1 and given == 2:
        return next((at for at, other in enumerate(_nodes(args[0])) if other is node), -1)
    return getattr(node, "val", node)


def _nodes(root: Any) -> Iterator[Any]:
    """Yield each node that can be reached from `root`, once."""
    waiting, seen = [root], set()
    while waiting:
        node = waiting.pop()
        if node is not None and id(node) not in seen:
            seen.add(id(node))
            yield node
            waiting += [getattr(node, link, None) for link in _LINKS]
