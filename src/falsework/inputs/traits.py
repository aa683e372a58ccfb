"""Check whether a sequence has a trait, such as being sorted or forming a tree."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from itertools import pairwise

from falsework.core.constraints import TraitKind
from falsework.core.values import Value

BRACKETS = {"(": ")", "[": "]", "{": "}"}


def frozen(value: Value) -> Hashable:
    """Return a hashable stand-in that is equal for equal values."""
    if isinstance(value, list | tuple):
        return tuple(map(frozen, value))
    return repr(value) if isinstance(value, dict | set) else value


def unrepeated(items: Value) -> bool:
    present = [item for item in items if item is not None]
    try:
        return len(set(present)) == len(present)
    except TypeError:
        return len(set(map(frozen, present))) == len(present)


def children(tree: list[Value]) -> dict[int, list[int | None]]:
    """Map each node's position in a level-order binary tree to those of its two children."""
    nodes = [at for at, value in enumerate(tree) if value is not None]
    return {
        node: [
            at if at < len(tree) and tree[at] is not None else None
            for at in (2 * rank + 1, 2 * rank + 2)
        ]
        for rank, node in enumerate(nodes)
    }


def in_order(tree: list[Value]) -> list[int]:
    """Return the positions of a binary tree's nodes, from left to right."""
    below = children(tree)
    order: list[int] = []
    stack: list[int] = []
    node = 0 if below else None
    while stack or node is not None:
        if node is None:
            order.append(stack.pop())
            node = below[order[-1]][1]
        else:
            stack.append(node)
            node = below[node][0]
    return order


def _balanced(text: str) -> bool:
    awaited = []
    for character in text:
        if character in BRACKETS:
            awaited.append(BRACKETS[character])
        elif character in BRACKETS.values() and (not awaited or awaited.pop() != character):
            return False
    return not awaited


def _connected(edges: list[Value]) -> bool:
    neighbours = defaultdict(list)
    for edge in edges:
        neighbours[edge[0]].append(edge[1])
        neighbours[edge[1]].append(edge[0])
    waiting = [edges[0][0]] if edges else []
    while waiting:
        waiting += neighbours.pop(waiting.pop(), ())
    return not neighbours


def _acyclic(edges: list[Value]) -> bool:
    onward = defaultdict(list)
    for edge in edges:
        onward[edge[0]].append(edge[1])
    entering = Counter(edge[1] for edge in edges)
    free = deque(node for node in onward if not entering[node])
    while free:
        for node in onward.pop(free.popleft(), ()):
            entering[node] -= 1
            if not entering[node]:
                free.append(node)
    return not onward


def _tree_edges(edges: list[Value]) -> bool:
    nodes = {end for edge in edges for end in edge[:2]}
    return not edges or (len(nodes) == len(edges) + 1 and _connected(edges))


def _mutual(neighbours: list[Value]) -> bool:
    arcs = {(node, other) for node, row in enumerate(neighbours) for other in row}
    return all((other, node) in arcs for node, other in arcs)


def _reachable(neighbours: list[Value]) -> bool:
    """Return whether adjacency lists are connected. Self-loops make lone nodes count."""
    return _connected([(at, other) for at, row in enumerate(neighbours) for other in (at, *row)])


def _columns_ascend(rows: Value) -> bool:
    return all(a <= b for pair in pairwise(rows) for a, b in zip(*pair, strict=False))


TRAITS: dict[TraitKind, Callable[[Value], bool]] = {
    "ascending": lambda items: all(a <= b for a, b in pairwise(items)),
    "descending": lambda items: all(a >= b for a, b in pairwise(items)),
    "ascending-columns": _columns_ascend,
    "descending-columns": lambda rows: _columns_ascend(rows[::-1]),
    "unrepeated": unrepeated,
    "repeated": lambda items: not unrepeated(items),
    "not-blank": lambda text: bool(text.strip()),
    "no-leading-zero": lambda digits: len(digits) < 2 or digits[0] not in (0, "0"),
    "no-trailing-zero": lambda digits: len(digits) < 2 or digits[-1] not in (0, "0"),
    "single-spaced": lambda text: text == text.strip(" ") and "  " not in text,
    "balanced": _balanced,
    "search-tree": lambda tree: all(tree[a] <= tree[b] for a, b in pairwise(in_order(tree))),
    "perfect-tree": lambda tree: None not in tree and not len(tree) & (len(tree) + 1),
    "no-repeated-edges": lambda edges: unrepeated([frozenset(edge[:2]) for edge in edges]),
    "acyclic": _acyclic,
    "connected": _connected,
    "tree-edges": _tree_edges,
    "mutual": _mutual,
    "reachable": _reachable,
}
