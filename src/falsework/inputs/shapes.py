"""Draw trees, graphs and orders, which independent items would almost never form."""

from random import Random

from falsework.core.values import Value
from falsework.inputs.traits import BRACKETS, in_order


def binary_tree(values: list[Value], traits: frozenset[str], rng: Random) -> list[Value]:
    """Arrange the values as a tree in level order: bushy, sparse or one long path."""
    if "perfect-tree" in traits:
        tree = values[: 2 ** ((len(values) + 1).bit_length() - 1) - 1]
    else:
        fullness = rng.choice((1.0, 0.8, 0.7, 0.6, 0.5, 0.3))
        tree, vacancies = values[:1], 2
        for value in values[1:]:
            while vacancies > 1 and rng.random() > fullness:
                tree.append(None)
                vacancies -= 1
            tree.append(value)
            vacancies += 1
    if "search-tree" in traits:
        for position, value in zip(in_order(tree), sorted(values), strict=False):
            tree[position] = value
    return tree


def nary_tree(values: list[Value], rng: Random) -> list[Value]:
    """Arrange the values as a tree in level order, with None after each group of children."""
    branching = rng.choice((0.3, 0.5, 0.7))
    tree, childless = values[:1], 1
    for at, value in enumerate(values[1:]):
        closes = not at
        while childless and (closes or rng.random() > branching):
            tree.append(None)
            childless -= 1
            closes = False
        tree.append(value)
        childless += 1
    return tree


def edges(count: int, nodes: range, traits: frozenset[str], rng: Random) -> list[tuple[int, int]]:
    """Draw up to `count` edges between distinct nodes, or more if connecting them takes more."""
    labels = list(nodes[: count + 1] if "tree-edges" in traits else nodes[: 4 * count + 4])
    if rng.random() < 0.75:
        rng.shuffle(labels)
    pairs: dict[tuple[int, int], None] = {}
    if traits & {"tree-edges", "connected"}:
        reach = rng.choice((1, 2, 3, len(labels), len(labels), len(labels), 0))
        for node in range(1, len(labels)):
            pairs[rng.randrange(max(0, node - reach), node) if reach else 0, node] = None
    for _ in range(3 * count if len(labels) > 1 else 0):
        if len(pairs) >= count:
            break
        first, second = rng.randrange(len(labels)), rng.randrange(len(labels))
        if first != second:
            pairs[min(first, second), max(first, second)] = None
    turning = 0 if "acyclic" in traits else rng.choice((0, 0.5, 0.5))
    ends = [(labels[a], labels[b]) for a, b in pairs]
    rng.shuffle(ends)
    return [(b, a) if rng.random() < turning else (a, b) for a, b in ends]


def adjacency(count: int, connected: bool, rng: Random) -> list[list[int]]:
    """Draw each node's neighbours in an undirected graph, often a bipartite one."""
    traits = frozenset(["connected"] if connected else [])
    wanted = rng.randint(0, count * rng.choice((1, 1, 2, 4)))
    pairs = edges(max(wanted, count // 4), range(count), traits, rng)
    if not connected and rng.random() < 0.5:
        sides = rng.choices((0, 1), k=count)
        pairs = [(a, b) for a, b in pairs if sides[a] != sides[b]]
    rows: list[list[int]] = [[] for _ in range(count)]
    for a, b in pairs:
        rows[a].append(b)
        rows[b].append(a)
    return [sorted(row) for row in rows] if rng.random() < 0.5 else rows


def balanced(length: int, alphabet: str, rng: Random) -> list[str]:
    """Draw balanced brackets, of the kinds that the alphabet has."""
    openers = [each for each in BRACKETS if each in alphabet] or ["("]
    text: list[str] = []
    awaited: list[str] = []
    for left in range(length - length % 2, 0, -1):
        if awaited and (len(awaited) >= left or rng.random() < 0.5):
            text.append(awaited.pop())
        else:
            text.append(rng.choice(openers))
            awaited.append(BRACKETS[text[-1]])
    return text


def patterned(items: list[Value], pattern: str, repeats: bool, rng: Random) -> list[Value]:
    """Return the items in the pattern's order. With `repeats`, a pattern may repeat some."""
    if len(items) < 2:
        return items
    cut = rng.randrange(1, len(items))
    if pattern == "ascending":
        return sorted(items)
    if pattern == "descending":
        return sorted(items, reverse=True)
    if pattern == "runs":
        return sorted(items[:cut]) + sorted(items[cut:], reverse=rng.random() < 0.5)
    if pattern == "mirrored" and repeats:
        return items[: (len(items) + 1) // 2] + items[: len(items) // 2][::-1]
    if pattern == "periodic" and repeats:
        period = min(cut, rng.randint(1, 4))
        return [items[at % period] for at in range(len(items))]
    return items
