"""Make a value occur in a drawn argument as often as a rule says."""

from collections.abc import Iterator, Sequence
from random import Random

from falsework.core.constraints import Occurs
from falsework.core.values import Value


def with_occurrences(whole: Value, rules: Sequence[Occurs], rng: Random) -> Value:
    """Return the argument with cells overwritten so that each rule's count is met."""
    cells = list(_cells(whole))
    capped = {rule.value for rule in rules if rule.most is not None}
    others = [cell for cell in cells if cell not in capped]
    cells = [rng.choice(others) if cell in capped and others else cell for cell in cells]
    wanted: list[Value] = []
    for rule in rules:
        if rule.most is not None:
            wanted += [rule.value] * rng.randint(rule.least, rule.most)
        else:
            wanted += [rule.value] * (rule.least - cells.count(rule.value))
    for at, value in zip(rng.sample(range(len(cells)), len(wanted)), wanted, strict=True):
        cells[at] = value
    return _refilled(whole, iter(cells))


def _cells(value: Value) -> Iterator[Value]:
    """Yield the numbers and characters in a value, however deep."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _cells(item)
    elif isinstance(value, str):
        yield from value
    elif value is not None:
        yield value


def _refilled(value: Value, cells: Iterator[Value]) -> Value:
    """Return a value of the same shape, holding `cells` in order."""
    if isinstance(value, list | tuple):
        return type(value)([_refilled(item, cells) for item in value])
    if isinstance(value, str):
        return "".join([next(cells) for _ in value])
    return None if value is None else next(cells)
