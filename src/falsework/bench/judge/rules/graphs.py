"""Rules for graphs, trees and linked lists."""

from collections import Counter
from random import Random
from string import ascii_letters

from falsework.bench.judge.rules.rule import Rule
from falsework.core.values import Args, Value
from falsework.inputs import shapes
from falsework.inputs.traits import TRAITS, children, unrepeated

_TREE = frozenset(["tree-edges"])


def graph_from_one(rng: Random, size: int) -> Args:
    return ([[node + 1 for node in row] for row in shapes.adjacency(min(size, 100), True, rng)],)


def is_simple_and_connected(neighbours: list[list[int]]) -> bool:
    rows = [[node - 1 for node in row] for row in neighbours]
    simple = all(unrepeated([at, *row]) for at, row in enumerate(rows))
    return simple and TRAITS["mutual"](rows) and TRAITS["reachable"](rows)


def guessed_edges(rng: Random, size: int) -> Args:
    count = min(size, 20_000)
    edges = [list(edge) for edge in shapes.edges(count, range(count + 1), _TREE, rng)]
    guesses = rng.sample(edges + [edge[::-1] for edge in edges], rng.randint(1, count + 1))
    return edges, guesses, rng.randint(len(guesses) // 4, (3 * len(guesses) + 3) // 4)


def guesses_are_edges(edges: list[list[int]], guesses: list[list[int]], _: int) -> bool:
    return set(map(frozenset, guesses)) <= set(map(frozenset, edges))


def itinerary(rng: Random, size: int) -> Args:
    names = (rng.choices(ascii_letters, k=rng.randint(1, 4)) for _ in range(min(size, 100) + 1))
    stops = list(dict.fromkeys("".join(name) + rng.choice(("", "", " Bay")) for name in names))
    legs = [stops[at : at + 2] for at in range(len(stops) - 1)]
    return (rng.sample(legs, len(legs)),)


def is_one_line(legs: list[list[str]]) -> bool:
    return all(map(unrepeated, zip(*legs, strict=True))) and TRAITS["tree-edges"](legs)


def staff(rng: Random, size: int) -> Args:
    count = min(size, 2000)
    ids = rng.sample(range(1, rng.choice((count, 2000)) + 1), count)
    rows: list[list[Value]] = [[each, rng.randint(-100, 100), []] for each in ids]
    for at in range(1, count):
        rows[rng.randrange(at)][2].append(ids[at])
    return rng.sample(rows, count), rng.choice(ids[: rng.choice((1, 3, count))])


def is_hierarchy(rows: list[Value], asked: int) -> bool:
    ids, led = [row[0] for row in rows], [each for row in rows for each in row[2]]
    known = unrepeated(ids) and unrepeated(led) and {asked, *led} <= set(ids)
    bounded = all(1 <= row[0] <= 2000 and abs(row[1]) <= 100 for row in rows)
    return known and bounded and TRAITS["acyclic"]([(r[0], each) for r in rows for each in r[2]])


def joined_lists(rng: Random, size: int) -> Args:
    """Draw lists that may share a tail. Values repeat, so that equal ones are not one node."""
    values, longest = range(1, rng.choice((3, 10, 100_001))), min(size, 15_000)
    first, second, shared = (rng.choices(values, k=rng.randint(0, longest)) for _ in range(3))
    shared = shared if rng.random() < 0.75 else []
    return first + shared, second + shared, len(first), len(second)


def share_their_tails(first: list[int], second: list[int], skip: int, other_skip: int) -> bool:
    inside = 0 <= skip <= len(first) and 0 <= other_skip <= len(second)
    return inside and first[skip:] == second[other_skip:]


def scattered_coins(rng: Random, size: int) -> Args:
    count = min(size, 100)
    coins = Counter(rng.choices(rng.sample(range(count), rng.randint(1, count)), k=count))
    return (shapes.binary_tree([coins[node] for node in range(count)], frozenset(), rng),)


def tournament(rng: Random, size: int) -> Args:
    first = rng.choice((1, 2, 2**31 - 4))
    tree: list[Value] = [first]
    for value in tree:  # grows while it is walked
        if value is not None and len(tree) - tree.count(None) < min(2 * size, 24):
            pair = rng.sample([value, min(value + rng.choice((0, 0, 1, 2, 5)), 2**31 - 1)], 2)
            tree += pair if rng.random() < 0.75 else [None, None]
    while tree[-1] is None:
        tree.pop()
    return (tree,)


def is_tournament(tree: list[Value]) -> bool:
    return all(
        left and right and tree[node] == min(tree[left], tree[right])
        for node, (left, right) in children(tree).items()
        if left or right
    )


def twin_trees(rng: Random, size: int) -> Args:
    """Draw one tree twice, or with a value changed, or the same values in another shape."""
    values = rng.choices(range(-1, rng.choice((0, 3, 10_000))), k=min(size, 100))
    tree = shapes.binary_tree(values, frozenset(), rng)
    changed, at = list(tree), rng.choice(list(children(tree)))
    changed[at] += 1
    return tree, rng.choice((list(tree), changed, shapes.binary_tree(values, frozenset(), rng)))


def tree_with_path_sum(rng: Random, size: int) -> Args:
    values = rng.choices(range(rng.choice((-1, 0, -9)), 3), k=min(2 * size, 2000))
    tree = shapes.binary_tree(values, frozenset(), rng)
    below, node, total = children(tree), 0, tree[0]
    while onward := list(filter(None, below[node])):
        total += tree[node := rng.choice(onward)]
    return tree, total


RULES = {
    "clone-graph": Rule(valid=is_simple_and_connected, draw=graph_from_one),
    "count-number-of-possible-root-nodes": Rule(valid=guesses_are_edges, draw=guessed_edges),
    "destination-city": Rule(valid=is_one_line, draw=itinerary),
    "distribute-coins-in-binary-tree": Rule(
        valid=lambda tree: sum(filter(None, tree)) == len(children(tree)), draw=scattered_coins
    ),
    "employee-importance": Rule(valid=is_hierarchy, draw=staff),
    "intersection-of-two-linked-lists": Rule(valid=share_their_tails, draw=joined_lists),
    "loud-and-rich": Rule(also="richer is acyclic"),
    "maximum-star-sum-of-a-graph": Rule(also="edges has no parallel edges"),
    "path-sum-ii": Rule(draw=tree_with_path_sum, any_order=True),
    "same-tree": Rule(draw=twin_trees),
    "second-minimum-node-in-a-binary-tree": Rule(valid=is_tournament, draw=tournament),
}
