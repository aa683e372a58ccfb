"""Propose simpler inputs, the largest reduction first. The domain keeps the valid ones."""

from collections.abc import Iterator, Sequence
from itertools import islice

from falsework.core.signature import Type
from falsework.core.values import Args, Value
from falsework.inputs.traits import children

Weight = tuple[int, float]

_SEQUENCE = (list, tuple, str)
_HUGE = 10**300
"""Larger numbers weigh the same, so that a sum with a float cannot overflow."""


def weight(value: Value) -> Weight:
    """Return the order of simplicity: the number of parts, then their distance from zero."""
    if isinstance(value, str):
        return len(value), sum(map(ord, value))
    if isinstance(value, int | float):
        return 1, 4 * min(abs(value), _HUGE) + (value < 0) + 4 * bool(value % 1)
    if isinstance(value, dict):
        return weight(list(value.items()))
    if isinstance(value, list | tuple | set | frozenset):
        parts = [weight(item) for item in value]
        return 1 + sum(count for count, _ in parts) + len(parts), sum(size for _, size in parts)
    return 0, 0


def _cuts(length: int) -> Iterator[tuple[int, int]]:
    """Yield ranges to delete: the whole, then halves, quarters and so on."""
    width = length
    while width:
        yield from ((start, min(length, start + width)) for start in range(0, length, width))
        width = (width + 1) // 2 if width > 1 else 0


def _without(value: Value, start: int, stop: int) -> Value:
    return value[:start] + value[stop:]


def _replaced(args: Sequence[Value], at: int, value: Value) -> Args:
    return (*args[:at], value, *args[at + 1 :])


def simpler_arguments(args: Args, types: Sequence[Type], graphs: Sequence[int]) -> Iterator[Args]:
    """Yield simpler inputs of a function. `graphs` are the positions of lists of edges."""
    trees = [at for at, type_ in enumerate(types[: len(args)]) if type_.kind == "tree"]
    for at in trees:
        yield from (_replaced(args, at, tree) for tree in _simpler_trees(args[at] or []))
    for at in graphs:
        yield from _fewer_nodes(args, at)
    yield from _shorter_together(args)
    yield _renumbered(args)
    for at, value in enumerate(args):
        yield from (_replaced(args, at, simpler) for simpler in _simpler(value, top=True))
    yield from _replaced_everywhere(args)


def simpler_calls(args: Args) -> Iterator[Args]:
    """Yield simpler inputs of a design class: fewer calls, then simpler arguments."""
    names, values = args
    for start, stop in _cuts(len(names) - 1):
        yield _without(names, start + 1, stop + 1), _without(values, start + 1, stop + 1)
    yield from ((names, changed[0]) for changed in _replaced_everywhere((values,)))
    for at, call in enumerate(values):
        for simpler in simpler_arguments(tuple(call), (), ()):
            yield names, list(_replaced(values, at, list(simpler)))


def _shorter_together(args: Args) -> Iterator[Args]:
    """Yield inputs with a range cut from one sequence, or from all that are as long."""
    rows = {len(each[0]) for each in args if _is_matrix(each)}
    lengths = {len(each) for each in args if isinstance(each, _SEQUENCE)} | rows
    for length in sorted(lengths, reverse=True):
        linked = [
            at
            for at, each in enumerate(args)
            if isinstance(each, _SEQUENCE) and len(each) == length
        ]
        for start, stop in _cuts(length):
            together = tuple(
                _without(each, start, stop) if at in linked else each
                for at, each in enumerate(args)
            )
            options = [together] if linked else []
            if len(linked) > 1:
                options += (_replaced(args, at, together[at]) for at in linked)
            if length in rows:
                options += (_fewer_columns(each, length, start, stop) for each in (args, together))
            for option in options:
                yield option
                yield from _with_moved_numbers(option, length, start, stop)


def _is_matrix(value: Value) -> bool:
    return (
        isinstance(value, list) and bool(value) and all(isinstance(row, _SEQUENCE) for row in value)
    )


def _fewer_columns(args: Args, length: int, start: int, stop: int) -> Args:
    return tuple(
        [_without(row, start, stop) for row in each]
        if _is_matrix(each) and len(each[0]) == length
        else each
        for each in args
    )


def _with_moved_numbers(args: Args, length: int, start: int, stop: int) -> Iterator[Args]:
    """Yield the input with numbers that count or index items adjusted to a cut."""

    def moved(number: int) -> int:
        return number - (stop - start) if number >= stop else min(number, start)

    counts = [
        at for at, each in enumerate(args) if type(each) is int and start < each <= length + 1
    ]
    if counts:
        yield tuple(moved(each) if at in counts else each for at, each in enumerate(args))
    if len(counts) > 1:
        yield from (_replaced(args, at, moved(args[at])) for at in counts)
    if all(number <= length + 1 for number in _numbers(args)):
        yield _mapped(args, {number: moved(number) for number in _numbers(args)})


def _fewer_nodes(args: Args, at: int) -> Iterator[Args]:
    """Merge the ends of an edge, which keeps a tree a tree, and close the gap in the labels."""
    edges = args[at]
    if any(len(edge) < 2 for edge in edges):  # each node's neighbours, not a list of edges
        return
    labels = {end for edge in edges for end in edge[:2]}
    for edge in edges[::-1]:
        for gone, kept in (edge[:2], edge[1::-1]):
            merged = {label: kept if label == gone else label for label in labels}
            renamed = {label: new - (new > gone) for label, new in merged.items()}
            rest = [
                type(row)([renamed[row[0]], renamed[row[1]], *row[2:]])
                for row in edges
                if renamed[row[0]] != renamed[row[1]]
            ]
            first = min(min(labels), 1)
            for pointers in (False, True):
                others = [
                    _without_node(each, gone - first, labels, renamed, pointers) for each in args
                ]
                yield _replaced(others, at, rest)


def _without_node(
    value: Value, index: int, labels: set[int], renamed: dict[int, int], pointers: bool
) -> Value:
    """Return another argument adjusted to a removed node: a count, a list or labels."""
    if type(value) is int and value == len(labels):
        return value - 1
    if isinstance(value, _SEQUENCE) and len(value) == len(labels) and not _is_matrix(value):
        return _without(value, index, index + 1)
    return _mapped(value, renamed) if pointers else value


def _simpler_trees(tree: list[Value]) -> Iterator[list[Value]]:
    """Yield the tree with one node removed or replaced by one of its children."""
    below = children(tree)

    def written(root: int | None, replaced: dict[int | None, int | None]) -> list[Value]:
        order = [replaced.get(root, root)]
        for node in order:
            if node is not None:
                order += (replaced.get(child, child) for child in below[node])
        values = [None if node is None else tree[node] for node in order]
        while values and values[-1] is None:
            values.pop()
        return values

    for node in below:
        for heir in dict.fromkeys((None, *below[node])):
            yield written(0, {node: heir})


def _numbers(value: Value) -> set[int]:
    if isinstance(value, list | tuple):
        return {number for item in value for number in _numbers(item)}
    return {value} if type(value) is int else set()


def _characters(value: Value) -> set[str]:
    if isinstance(value, list | tuple):
        return {character for item in value for character in _characters(item)}
    return set(value) if isinstance(value, str) else set()


def _mapped(value: Value, table: dict[Value, Value]) -> Value:
    """Return the value with its integers and characters translated by the table."""
    if isinstance(value, list | tuple):
        return type(value)(_mapped(item, table) for item in value)
    if isinstance(value, str):
        return "".join(table.get(character, character) for character in value)
    return table.get(value, value) if type(value) is int else value


def _renumbered(args: Args) -> Args:
    """Return the input with the smallest numbers that stand in the same order."""
    numbers = sorted(_numbers(args))
    above = enumerate((each for each in numbers if each > 0), 1)
    below = enumerate((each for each in numbers[::-1] if each < 0), 1)
    table = {each: rank for rank, each in above} | {each: -rank for rank, each in below}
    return tuple(_mapped(args, table))


def _replaced_everywhere(args: Args) -> Iterator[Args]:
    """Yield inputs with one value simplified wherever it occurs, so equal ones stay equal."""
    for value in (*sorted(_numbers(args), key=abs, reverse=True), *sorted(_characters(args))):
        options = _simpler_characters(value) if isinstance(value, str) else _simpler(value)
        yield from (_mapped(args, {value: simpler}) for simpler in islice(options, 4))


def _simpler_characters(character: str) -> Iterator[str]:
    first = "a" if character.islower() else "A" if character.isupper() else "0"
    return (each for each in map(chr, range(ord(first), ord(first) + 3)) if each < character)


def _simpler(value: Value, top: bool = False) -> Iterator[Value]:
    """Yield simpler values. With `top`, sequences keep their length: other passes cut them."""
    if isinstance(value, bool):
        yield False
    elif isinstance(value, int | float):
        yield from _simpler_numbers(value)
    elif isinstance(value, dict):
        yield from (dict(items) for items in _simpler(list(value.items())) if _are_pairs(items))
    elif isinstance(value, set | frozenset):
        yield from map(type(value), _simpler(sorted(value, key=repr)))
    elif isinstance(value, _SEQUENCE):
        if not top:
            yield from (_without(value, start, stop) for start, stop in _cuts(len(value)))
        for at, item in enumerate(value):
            if isinstance(value, str):
                yield from (value[:at] + new + value[at + 1 :] for new in _simpler_characters(item))
            else:
                yield from (type(value)(_replaced(value, at, new)) for new in _simpler(item))


def _are_pairs(items: list[Value]) -> bool:
    return all(len(item) == 2 for item in items)


def _simpler_numbers(value: Value) -> Iterator[Value]:
    yield from map(type(value), (0, 1, 2, -1))
    if isinstance(value, float):
        if abs(value) < 1e15:
            yield from (float(int(value)), float(int(value / 2)), round(value, 1))
        return
    yield abs(value)
    step = abs(value) // 2
    while step:
        yield value - step if value > 0 else value + step
        step //= 2
    yield from (value - 2, value - 1) if value > 0 else (value + 1,)
