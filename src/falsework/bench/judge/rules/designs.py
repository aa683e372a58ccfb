"""Rules for design classes, whose calls depend on the calls before them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, product
from random import Random
from string import ascii_lowercase
from typing import TypeAlias

from falsework.bench.judge.rules.rule import Rule
from falsework.core.values import Args, Value
from falsework.inputs.traits import TRAITS

_Names: TypeAlias = list[str]
_Calls: TypeAlias = list[list[Value]]
_Call: TypeAlias = tuple[str, list[Value]]


def _joined(made: Iterable[_Call]) -> Args:
    return tuple(map(list, zip(*made, strict=True)))


def _each(names: _Names, calls: _Calls) -> Iterator[_Call]:
    return zip(names, calls, strict=True)


def no_reading_when_empty(names: _Names, calls: _Calls) -> Args:
    made, held = [], 0
    for name, values in _each(names, calls):
        if held or name not in ("pop", "top"):
            held += (name == "push") - (name == "pop")
            made.append((name, values))
    return _joined(made)


def no_step_past_the_end(names: _Names, calls: _Calls) -> Args:
    made, left = [], sum(node is not None for node in calls[0][0])
    for name, values in _each(names, calls):
        left -= name == "next"
        made.append(("hasNext" if name == "next" and left < 0 else name, values))
    return _joined(made)


def rising_times_and_fresh_tokens(names: _Names, calls: _Calls) -> Args:
    made, clock = [(names[0], calls[0])], 0
    tokens: list[str] = []
    for name, (*token, time) in _each(names[1:], calls[1:]):
        if name == "generate":
            if token[0] in tokens:
                continue
            tokens += token
        elif name == "renew" and tokens and time % 4:
            token = [tokens[-1 - time % min(len(tokens), 3)]]
        clock += 1 + time % min(1 + calls[0][0] // 2, 40_000)
        made.append((name, [*token, clock]))
    return _joined(made)


def fresh_tweets_and_no_following_oneself(names: _Names, calls: _Calls) -> Args:
    return _joined(
        (name, [values[0], at * 7919 % 10_001] if name == "postTweet" else values)
        for at, (name, values) in enumerate(_each(names, calls))
        if "follow" not in name or values[0] != values[1]
    )


def only_new_edges(names: _Names, calls: _Calls) -> Args:
    made, joined = [], {frozenset(edge[:2]) for edge in calls[0][1]}
    for name, values in _each(names, calls):
        if name == "addEdge":
            ends = frozenset(values[0][:2])
            if len(ends) < 2 or ends in joined:
                continue
            joined.add(ends)
        made.append((name, values))
    return _joined(made)


def shuffled_stream(rng: Random, size: int) -> Args:
    count = min(size, 1000)
    keys = rng.sample(range(1, count + 1), count)
    inserts = [("insert", [key, "".join(rng.choices(ascii_lowercase, k=5))]) for key in keys]
    return _joined([("OrderedStream", [count]), *inserts])


def fills_the_stream(_: _Names, calls: _Calls) -> bool:
    return sorted(call[0] for call in calls[1:]) == [*range(1, calls[0][0] + 1)]


def ancestor_queries(rng: Random, size: int) -> Args:
    count, reach = min(size + 1, 10_000), rng.choice((1, 2, 3, size))
    labels = [0, *(rng.sample(range(1, count), count - 1) if size % 3 == 0 else range(1, count))]
    parents = [-1] * count
    for at in range(1, count):
        parents[labels[at]] = labels[rng.randrange(max(0, at - reach), at)]
    steps = (math.ceil(count ** rng.random()) for _ in range(count))
    asked = [("getKthAncestor", [rng.randrange(count), step]) for step in steps]
    return _joined([("TreeAncestor", [count, parents]), *asked])


def parents_form_a_tree(_: _Names, calls: _Calls) -> bool:
    edges = list(enumerate(calls[0][1]))[1:]
    return all(0 <= up <= len(edges) for _, up in edges) and TRAITS["tree-edges"](edges)


def rectangles_to_pick_from(rng: Random, size: int) -> Args:
    corners = rng.sample(list(product((-9, -4, 1, 6), repeat=2)), rng.randint(1, 4))
    rectangles = [[x, y, x + rng.randint(1, 4), y + rng.randint(1, 3)] for x, y in corners]
    picks = [("pick", list[Value]())] * (size if size <= 12 else 4000)
    return _joined([("Solution", [rectangles]), *picks])


def rectangles_lie_apart(_: _Names, calls: _Calls) -> bool:
    return all(
        a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
        for a, b in combinations(calls[0][0], 2)
    )


def uniform_in_rectangles(answer: Value, names: _Names, calls: _Calls) -> bool:
    """Return whether all points are inside, and equally frequent where each gets forty picks."""
    boxes, picked = calls[0][0], Counter(map(tuple, answer[1:]))
    if not all(any(a <= x <= c and b <= y <= d for a, b, c, d in boxes) for x, y in picked):
        return False
    points = sum((c - a + 1) * (d - b + 1) for a, b, c, d in boxes)
    share = picked.total() / points
    misfit = sum((count - share) ** 2 for count in picked.values())
    misfit += (points - len(picked)) * share**2
    # Chi-squared: a fair program exceeds this less than once in a billion times.
    limit = points + 10 * math.sqrt(points) + 45
    return len(answer) == len(names) and (share < 40 or misfit < limit * share)


RULES = {
    "binary-search-tree-iterator": Rule(
        also="root is a binary search tree", mend=no_step_past_the_end
    ),
    "design-an-ordered-stream": Rule(valid=fills_the_stream, draw=shuffled_stream),
    "design-authentication-manager": Rule(mend=rising_times_and_fresh_tokens),
    "design-graph-with-shortest-path-calculator": Rule(
        also="There are no repeated edges and no self-loops", mend=only_new_edges
    ),
    "design-twitter": Rule(also="At most 2000 calls", mend=fresh_tweets_and_no_following_oneself),
    "implement-stack-using-queues": Rule(mend=no_reading_when_empty),
    "kth-ancestor-of-a-tree-node": Rule(valid=parents_form_a_tree, draw=ancestor_queries),
    "kth-largest-element-in-a-stream": Rule(also="k <= nums.length + 1"),
    "maximum-frequency-stack": Rule(mend=no_reading_when_empty),
    "random-point-in-non-overlapping-rectangles": Rule(
        valid=rectangles_lie_apart, draw=rectangles_to_pick_from, check=uniform_in_rectangles
    ),
}
