"""Lists, trees, graphs and records, to and from LeetCode's notation.

A harness knows no notation. It is sent a table of objects whose fields point at one another by
number, and it sends such a table back.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from falsework.core.signature import Type
from falsework.core.values import Value
from falsework.languages.native.types import LABELS, Structure

LEVEL_END = "#"
_MOST_SHARED = 200_000


class UnfitError(ValueError):
    """An input or a result has no form in the other side's terms."""


class CycleError(UnfitError):
    """A list or a tree leads back into itself."""


@dataclass(eq=False)
class TableNode:
    """One object of the table. A field holds plain data or other nodes."""

    fields: dict[str, Value] = field(default_factory=dict)
    number: int = -1
    """Its place among the objects of the input, if it is one of them."""

    @property
    def label(self) -> Value:
        return next((self.fields[name] for name in LABELS if name in self.fields), None)


class Heap:
    """The objects of one input."""

    def __init__(self) -> None:
        self.nodes: list[TableNode] = []

    def build(self, value: Value, wanted: Type) -> Value:
        """Return a value as a harness reads it: sets and tuples as lists, a dict as pairs."""
        if isinstance(wanted, Structure) and value is not None:
            return self._structure(value, wanted)
        items = wanted.items or (Type(),)
        if wanted.kind == "optional":
            return self.build(value, items[0])
        if isinstance(value, dict):
            return [[self.build(k, items[0]), self.build(v, items[-1])] for k, v in value.items()]
        if isinstance(value, set | frozenset):
            value = sorted(value, key=repr)
        if not isinstance(value, list | tuple):
            return value
        if len(items) == 1 and items[0].kind in ("int", "float", "bool", "char", "str"):
            return value
        return [self.build(item, items[min(at, len(items) - 1)]) for at, item in enumerate(value)]

    def _new(self, **fields: Value) -> TableNode:
        self.nodes.append(TableNode(fields, len(self.nodes)))
        return self.nodes[-1]

    def _structure(self, value: Value, wanted: Structure) -> TableNode | None:
        """Build the nodes of a value that is in the notation of `wanted`, and return the first."""
        if isinstance(value, dict) and wanted.layout == "fields":
            value = [value.get(name) for name in wanted.fields]
        if not isinstance(value, list | tuple):
            raise UnfitError(f"a {wanted.spelled} is written as a list")
        if wanted.layout == "fields":
            return self._new(**dict(zip(wanted.fields, map(self.build, value, wanted.items))))  # noqa: B905
        label = next(name for name in LABELS if name in wanted.fields)
        try:
            return _BUILDERS[wanted.layout](value, lambda item: self._new(**{label: item}))
        except (TypeError, ValueError, IndexError):
            raise UnfitError(f"it is not the notation of a {wanted.spelled}") from None


_Make = Callable[[Value], TableNode]


def _build_list(items: Sequence[Value], make: _Make) -> TableNode | None:
    nodes = [make(item) for item in items]
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        node.fields["next"] = following
    return nodes[0] if nodes else None


def _build_random_list(items: Sequence[Value], make: _Make) -> TableNode | None:
    head = _build_list([label for label, _ in items], make)
    nodes = chain(head)
    for node, (_, place) in zip(nodes, items, strict=True):
        node.fields["random"] = None if place is None else nodes[place]
    return head


def _build_tree(items: Sequence[Value], make: _Make) -> TableNode | None:
    nodes = [None if item is None else make(item) for item in items]
    children = iter(nodes[1:])
    for node in filter(None, nodes):
        node.fields.update(left=next(children, None), right=next(children, None))
    return nodes[0] if nodes else None


def _build_nary(items: Sequence[Value], make: _Make) -> TableNode | None:
    siblings: list[TableNode] = []
    top = siblings
    waiting: deque[TableNode] = deque()
    for item in items:
        if item is None:
            siblings = waiting.popleft().fields["children"] if waiting else []
            continue
        node = make(item)
        node.fields["children"] = []
        siblings.append(node)
        waiting.append(node)
    return top[0] if top else None


def _build_graph(items: Sequence[Value], make: _Make) -> TableNode | None:
    nodes = [make(number) for number in range(1, len(items) + 1)]
    for node, neighbours in zip(nodes, items, strict=True):
        node.fields["neighbors"] = [nodes[number - 1] for number in neighbours]
    return nodes[0] if nodes else None


_BUILDERS: dict[str, Callable[[Sequence[Value], _Make], TableNode | None]] = {
    "linked-list": _build_list,
    "random-list": _build_random_list,
    "tree": _build_tree,
    "nary-tree": _build_nary,
    "graph": _build_graph,
}


def written(value: Value, declared: Type) -> Value:
    """Return a result as plain data. A null that stands where a node is declared is `[]`."""
    if isinstance(value, TableNode):
        return _notation(value, declared)
    if value is None:
        return [] if isinstance(declared, Structure) and declared.layout != "fields" else None
    items = declared.items or (Type(),)
    if isinstance(value, dict):
        return {_key(k, items[0]): written(item, items[-1]) for k, item in value.items()}
    if isinstance(value, set | frozenset):
        return {_key(item, items[0]) for item in value}
    if not isinstance(value, list | tuple) or set(map(type, value)) <= {int, float, str, bool}:
        return value
    return type(value)(written(x, items[min(at, len(items) - 1)]) for at, x in enumerate(value))


def _key(value: Value, declared: Type) -> Value:
    return hashable(written(value, declared))


def hashable(value: Value) -> Value:
    """Return a value with tuples for its lists, so that it can be a key."""
    if isinstance(value, list | tuple):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def chain(node: TableNode | None) -> list[TableNode]:
    """Return the nodes of a linked list."""
    found: dict[TableNode, None] = {}
    while node is not None:
        if node in found:
            raise CycleError("the linked list has a cycle")
        found[node] = None
        node = node.fields["next"]
    return list(found)


def _notation(node: TableNode, declared: Type) -> Value:
    """Return the structure that begins at `node`, in the notation that its fields suggest."""
    fields = node.fields
    if any(name in fields for name in LABELS):
        if "neighbors" in fields:
            return _write_graph(node)
        if "random" in fields:
            return _write_random_list(node)
        if "left" in fields and "right" in fields:
            return _write_rows(node) if "next" in fields else _levels([node], _two_children)
        if "children" in fields:
            return _levels([node, None], lambda n: (*(n.fields["children"] or ()), None))
        if "next" in fields:
            return [link.label for link in chain(node)]
    types = [*declared.items, *[Type()] * len(fields)]
    return tuple(map(written, fields.values(), types))


def _two_children(node: TableNode) -> Sequence[TableNode | None]:
    return node.fields["left"], node.fields["right"]


def _levels(
    level: list[TableNode | None], below: Callable[[TableNode], Sequence[TableNode | None]]
) -> Value:
    """Return a tree's labels in level order.

    Subtrees may be shared, so only a tree that is deeper than it has nodes holds a cycle.
    """
    items: list[Value] = []
    seen: set[TableNode] = set()
    depth = 0
    while level:
        items += [None if node is None else node.label for node in level]
        nodes = list(filter(None, level))
        seen.update(nodes)
        depth += 1
        if (nodes and depth > len(seen)) or len(items) > _MOST_SHARED + 3 * len(seen):
            raise CycleError("the tree has a cycle")
        level = [child for node in nodes for child in below(node)]
    while items and items[-1] is None:
        items.pop()
    return items


def _write_rows(first: TableNode | None) -> Value:
    """Return the labels of a tree whose levels are joined by `next`, read along those links."""
    items: list[Value] = []
    seen: set[TableNode] = set()
    while first is not None:
        row = chain(first)
        if not seen.isdisjoint(row):
            raise CycleError("the tree has a cycle")
        seen.update(row)
        items += [*(node.label for node in row), LEVEL_END]
        first = next((child for node in row for child in _two_children(node) if child), None)
    return items


def _write_random_list(head: TableNode) -> Value:
    nodes = _require_copies(chain(head))
    places: dict[TableNode | None, int | None] = {node: at for at, node in enumerate(nodes)}
    places[None] = None
    if any(node.fields["random"] not in places for node in nodes):
        raise UnfitError("a random pointer leads out of the list")
    return [[node.label, places[node.fields["random"]]] for node in nodes]


def _write_graph(start: TableNode) -> Value:
    nodes, seen = [start], {start}
    for node in nodes:  # grows while it is walked
        fresh = [n for n in dict.fromkeys(node.fields["neighbors"] or ()) if n not in seen]
        seen.update(fresh)
        nodes += fresh
    ordered = sorted(_require_copies(nodes), key=lambda node: node.label)
    return [[other.label for other in node.fields["neighbors"] or ()] for node in ordered]


def _require_copies(nodes: list[TableNode]) -> list[TableNode]:
    """Return the nodes, or raise if any is a node of the input.

    Graphs and random lists occur in problems that ask for a deep copy, which their notation cannot
    show.
    """
    if any(node.number >= 0 for node in nodes):
        raise UnfitError("the result holds nodes of the input, so it is no copy")
    return nodes
