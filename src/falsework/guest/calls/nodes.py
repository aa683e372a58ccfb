"""Linked lists and trees, to and from LeetCode's notation."""

from __future__ import annotations

import enum
import re
from collections import deque
from operator import attrgetter
from typing import Any

Shape = Any
"""Where a type holds nodes: None for nowhere, or (kind, its items' shapes, its spelling)."""

_QUAD = ("isLeaf", "topLeft", "topRight", "bottomLeft", "bottomRight")


class ListNode:
    def __init__(self, val: Any = 0, next: Any = None) -> None:
        self.val = val
        self.next = next


class TreeNode:
    def __init__(self, val: Any = 0, left: Any = None, right: Any = None) -> None:
        self.val = val
        self.left = left
        self.right = right


class Node:
    """A node of an n-ary tree or of a quad tree: LeetCode gives both this name."""

    def __init__(self, val: Any = None, children: Any = None, *more: Any, **named: Any) -> None:
        self.val = val
        if more or named or isinstance(children, int):
            vars(self).update(zip(_QUAD, (children, *more, *[None] * 4)), **named)  # noqa: B905
        else:
            self.children = [] if children is None else children


class Cycle(Exception):
    """A list or tree leads back into itself."""


CLASSES: dict[str, type] = {"linked-list": ListNode, "tree": TreeNode, "nary-tree": Node}
_LABELS = ("val", "value", "data", "key")
_MOST_SHARED = 200_000


def build(value: Any, shape: Shape, names: dict[str, Any]) -> Any:
    """Return an argument with its nodes built, of the program's own classes if it has them."""
    if shape is None or value is None:
        return value
    kind, items, spelled = shape
    if kind in CLASSES:
        if not isinstance(value, (list, tuple)):
            return value
        return _BUILDERS[kind](value, _maker(kind, spelled, names))
    if kind == "optional":
        return build(value, items[0], names)
    if isinstance(value, dict):
        return {key: build(item, items[-1], names) for key, item in value.items()}
    if not isinstance(value, (list, tuple)):
        return value
    shapes = items if kind == "tuple" and len(items) == len(value) else items[:1] * len(value)
    return type(value)(build(item, shapes[at], names) for at, item in enumerate(value))


def with_empties(value: Any, shape: Shape) -> Any:
    """Return `value` with `[]` for each None that stands where a node is declared."""
    if shape is None:
        return value
    kind, items, _ = shape
    if kind in CLASSES:
        return [] if value is None else value
    if kind == "optional":
        return with_empties(value, items[0])
    if type(value) is dict:
        return {key: with_empties(item, items[-1]) for key, item in value.items()}
    if type(value) not in (list, tuple):
        return value
    shapes = items if kind == "tuple" and len(items) == len(value) else items[:1] * len(value)
    return type(value)(with_empties(item, shapes[at]) for at, item in enumerate(value))


def is_node(value: Any) -> bool:
    """Return whether an object has a node's attributes: a label and a link."""
    links = ("next", "left", "children", "topLeft")
    return _label(value) is not None and any(hasattr(value, link) for link in links)


def notation(value: Any) -> Any:
    """Return a list or tree in LeetCode's notation, or NotImplemented for any other object."""
    label = None if isinstance(value, (type, enum.Enum)) else _label(value)
    if label is None:
        return NotImplemented
    try:
        return _write(value, label)
    except AttributeError:  # it only looked like a node: what it links to is something else
        return NotImplemented


def _write(value: Any, label: str) -> Any:
    if hasattr(value, "left") and hasattr(value, "right"):
        return _write_tree(value, label)
    if hasattr(value, "isLeaf") and hasattr(value, "topLeft"):
        return _write_quad(value)
    if hasattr(value, "next") and not hasattr(value, "random"):
        return _write_list(value, label)
    if isinstance(getattr(value, "children", 0), (list, tuple, type(None))):
        return _write_nary(value, label)
    return NotImplemented


def _label(node: object) -> str | None:
    """Return the name of the attribute that holds a node's value."""
    return next((name for name in _LABELS if hasattr(node, name)), None)


def _maker(kind: str, spelled: str, names: dict[str, Any]) -> Any:
    default = CLASSES[kind]
    for name in (*re.findall(r"\w+", spelled), default.__name__):
        cls = names.get(name)
        if isinstance(cls, type) and cls.__module__ == names.get("__name__"):
            return _own_maker(cls)
    return default


def _own_maker(cls: Any) -> Any:
    """Return a function that makes a node of `cls` from one value, whatever its constructor."""
    for maker in (cls, lambda item: cls(item, None), lambda item: cls(item, None, None)):
        try:
            maker(0)
        except TypeError:
            continue
        return maker

    def without_arguments(item: Any) -> Any:
        node = cls()
        setattr(node, _label(node) or "val", item)
        return node

    return without_arguments


def _build_list(items: Any, make: Any) -> Any:
    head = None
    for item in reversed(items):
        node = make(item)
        node.next = head
        head = node
    return head


def _build_tree(items: Any, make: Any) -> Any:
    nodes = [None if item is None else make(item) for item in items]
    children = iter(nodes[1:])
    for node in nodes:
        if node is not None:
            node.left = next(children, None)
            node.right = next(children, None)
    return nodes[0] if nodes else None


def _build_nary(items: Any, make: Any) -> Any:
    siblings: list[Any] = []
    top = siblings
    waiting: deque[Any] = deque()
    for item in items:
        if item is None:
            siblings = waiting.popleft().children if waiting else []
            continue
        node = make(item)
        node.children = []
        siblings.append(node)
        waiting.append(node)
    return top[0] if top else None


_BUILDERS = {"linked-list": _build_list, "tree": _build_tree, "nary-tree": _build_nary}


def _write_list(node: Any, label: str) -> list[Any]:
    items = []
    seen = set()
    while node is not None:
        if id(node) in seen:
            raise Cycle("the linked list has a cycle")
        seen.add(id(node))
        items.append(getattr(node, label))
        node = node.next
    return items


def _write_tree(root: Any, label: str) -> list[Any]:
    def below(node: Any) -> Any:
        return node.left, node.right

    return _levels([root], below, attrgetter(label))


def _write_nary(root: Any, label: str) -> list[Any]:
    def below(node: Any) -> Any:
        return *(node.children or ()), None

    return _levels([root, None], below, attrgetter(label))


def _write_quad(root: Any) -> list[Any]:
    def below(node: Any) -> Any:
        return [getattr(node, corner) for corner in _QUAD[1:]]

    # The value of a node that is no leaf means nothing, and is always written as 1.
    return _levels([root], below, lambda n: [1, int(bool(n.val))] if n.isLeaf else [0, 1])


def _levels(level: list[Any], below: Any, label: Any) -> list[Any]:
    """Return a tree's labels in level order.

    Subtrees may be shared, so only a tree that is deeper than it has nodes holds a cycle.
    """
    items: list[Any] = []
    seen: set[int] = set()
    depth = 0
    while level:
        items += [None if node is None else label(node) for node in level]
        nodes = [node for node in level if node is not None]
        seen.update(map(id, nodes))
        depth += 1
        if (nodes and depth > len(seen)) or len(items) > _MOST_SHARED + 3 * len(seen):
            raise Cycle("the tree has a cycle")
        level = [child for node in nodes for child in below(node)]
    while items and items[-1] is None:
        items.pop()
    return items
