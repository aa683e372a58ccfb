"""Generators of arrays, grids, trees and graphs. Each takes a source of chance and a size."""

import math
from itertools import pairwise
from random import Random

from falsework.core.values import Args, Value
from falsework.inputs.shapes import binary_tree
from falsework.inputs.traits import children, in_order

_MAGIC = [[2, 7, 6], [9, 5, 1], [4, 3, 8]]


def _traversals(rng: Random, size: int, mirrored: bool) -> tuple[list[int], list[int]]:
    """Return a random tree's inorder and preorder. `mirrored` visits right before left."""
    tree = binary_tree(rng.sample(range(-3000, 3001), min(size, 3000)), frozenset(), rng)
    below, stack, preorder = children(tree), [0], []
    while stack:
        preorder.append(tree[node := stack.pop()])
        stack += (child for child in below[node][:: 1 if mirrored else -1] if child is not None)
    return [tree[node] for node in in_order(tree)], preorder


def preorder_and_inorder(rng: Random, size: int) -> Args:
    return _traversals(rng, size, mirrored=False)[::-1]


def inorder_and_postorder(rng: Random, size: int) -> Args:
    inorder, backwards = _traversals(rng, size, mirrored=True)
    return inorder, backwards[::-1]


def quadrants(rng: Random, size: int) -> Args:
    def square(side: int) -> list[list[int]]:
        if side == 1 or rng.random() < 0.25:
            value = rng.randint(0, 1)
            return [[value] * side for _ in range(side)]
        half = side // 2
        return [a + b for _ in range(2) for a, b in zip(square(half), square(half), strict=True)]

    return (square(2 ** min(6, size // 3)),)


def flowerbed(rng: Random, size: int) -> Args:
    gaps = rng.choices(([0], [0], [0, 1]), k=min(size, 10_000))
    bed = [plot for gap in gaps for plot in gap][rng.randint(0, 1) :] or [0]
    return bed, rng.randint(0, 1 + bed.count(0) // 3)


def latin_square(rng: Random, size: int) -> Args:
    """Draw a square whose rows hold every number. Its columns sometimes do not."""
    side = min(size, 100) if size > 12 else 1 + size // 2
    symbols = rng.sample(range(1, side + 1), side)
    rows = [symbols[shift:] + symbols[:shift] for shift in rng.sample(range(side), side)]
    if rng.random() < 0.3:
        rng.shuffle(rng.choice(rows))
    elif side > 1 and rng.random() < 0.3:
        for row, column in ((0, 0), (0, 1), (1, 0), (1, 1)):
            rows[row][column] += 1 if row == column else -1
    return ([list(row) for row in (zip(*rows, strict=True) if rng.random() < 0.5 else rows)],)


def nearly_magic_squares(rng: Random, size: int) -> Args:
    height, width = (rng.randint(3, min(10, 3 + size // 2)) for _ in range(2))
    grid = [rng.choices(range(16), k=width) for _ in range(height)]
    for _ in range(rng.randint(1, 3)):
        scale, shift = rng.choice(((1, 0),) * 6 + ((1, 1), (1, -1), (0, 5)))
        square = [[scale * value + shift for value in row] for row in _MAGIC]
        for _ in range(rng.randrange(4)):
            square = [list(row) for row in zip(*square[::-1], strict=True)]
        square = rng.choice((square, square[::-1], rng.sample(square, 3)))
        if rng.random() < 0.15:  # every line adds up, but the numbers are not those from 1 to 9
            a, b = rng.randint(-2, 2), rng.randint(-3, 3)
            square = [
                [5 + a, 5 - a - b, 5 + b],
                [5 - a + b, 5, 5 + a - b],
                [5 - b, 5 + a + b, 5 - a],
            ]
        top, left = rng.randint(0, height - 3), rng.randint(0, width - 3)
        for offset, row in enumerate(square):
            grid[top + offset][left : left + 3] = row
    return (grid,)


def perfect_tree_costs(rng: Random, size: int) -> Args:
    count = 2 ** max(2, size.bit_length() - (size > 15)) - 1
    return count, rng.choices(range(1, rng.choice((4, 10, 10_001))), k=count)


def bit_position(rng: Random, size: int) -> Args:
    n = size if size <= 12 else rng.randint(13, 20)
    return n, rng.choice((rng.randrange(1, 2**n), rng.randrange(1, 2**n), 2 ** (n - 1), 2**n - 1))


def replacements(rng: Random, size: int) -> Args:
    count = min(size, 50_000)
    pool = rng.sample(range(1, 2 * count + 3), 2 * count + 2)
    values, operations = pool[:count], []
    for _ in range(rng.randint((count + 1) // 2, count)):
        old, new = rng.randrange(count), rng.randrange(count, len(pool))
        operations.append([pool[old], pool[new]])
        pool[old], pool[new] = pool[new], pool[old]
    return values, operations


def adjacent_pairs(rng: Random, size: int) -> Args:
    count = min(size + 1, 50_000)
    pairs = [rng.sample(pair, 2) for pair in pairwise(rng.sample(range(-count, count), count))]
    return (rng.sample(pairs, len(pairs)),)


def euler_trail(rng: Random, size: int) -> Args:
    length = min(size, 50_000)
    nodes = rng.sample(range(rng.choice((3 * length + 9, 10**9))), 2 + math.isqrt(2 * length))
    pairs: dict[tuple[int, int], None] = {}
    here = nodes[0]
    for there in rng.choices(nodes, k=3 * length):
        if len(pairs) < length and there != here and (here, there) not in pairs:
            pairs[here, there], here = None, there
    return (rng.sample([list(pair) for pair in pairs], len(pairs)),)


def many_paths(rng: Random, size: int) -> Args:
    """Draw a graph with at most one cycle, in which the paths are exponentially many."""
    count = min(size + 2, 2000)
    order = rng.sample(range(count), count)
    edges = [[order[at], later] for at in range(count) for later in order[at + 1 : at + 3]]
    if size <= 12 and rng.random() < 0.4:
        edges[rng.randrange(len(edges))].reverse()
    return count, rng.sample(edges, len(edges))


def equal_components(rng: Random, size: int) -> Args:
    """Draw a tree that can be cut into parts of equal value."""
    total = rng.randint(2, 12)
    values: list[int] = []
    edges = []
    while len(values) < min(size, 19_000):
        first, left = len(values), total
        while left:
            node = len(values)
            if node:
                edges.append([node, rng.randrange(first if node > first else 0, node)])
            values.append(rng.randint(1, left))
            left -= values[-1]
    return values, rng.sample(edges, len(edges))


def path_in_tree(rng: Random, size: int) -> Args:
    values = rng.choices(range(1, rng.randint(3, 4)), k=min(2 * size, 2500))
    tree = binary_tree(values, frozenset(), rng)
    below = children(tree)
    node: int | None = rng.choice(list(below)[: 1 + size // 2])
    path: list[Value] = []
    while node is not None and len(path) < 100:
        path.append(tree[node])
        node = rng.choice([child for child in below[node] if child is not None] or [None])
    if len(path) > 2 and rng.random() < 0.4:
        del path[rng.randrange(1, len(path) - 1)]
    return path, tree


def good_blocks(rng: Random, size: int) -> Args:
    values: list[int] = []
    for _ in range(1 + size // 4):
        first = rng.randint(1, 4)
        values += (first + step for step in rng.choice(((0, 0), (0, 0, 0), (0, 1, 2))))
    return (values,)


def three_equal_parts(rng: Random, size: int) -> Args:
    total, values = rng.randint(-3, 5), []
    for _ in range(rng.choice((2, 3, 3, 3, 4))):
        part = rng.choices(range(-4, 5), k=rng.randint(0, min(size, 30_000) // 3))
        values += [*part, total - sum(part)]
    return (values,)
