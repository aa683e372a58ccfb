"""List every value that a plan allows, where there are few."""

import math
from collections.abc import Sequence
from itertools import product

from falsework.core.values import Value
from falsework.inputs.arguments import Named
from falsework.inputs.plan import Slot


def every_input(slots: dict[str, Slot], most: int) -> list[Named] | None:
    """Return a superset of the valid arguments, or None if it would hold more than `most`."""
    found: list[Named] = [{}]
    for name, slot in slots.items():
        grown: list[Named] = []
        for given in found:
            values = _every_value(slot, given, most - len(grown))
            if values is None:
                return None
            grown += (given | {name: value} for value in values)
        found = grown
    return found


def _every_value(slot: Slot, given: Named, most: int) -> Sequence[Value] | None:
    kind = slot.type.kind
    values: Sequence[Value] | None = None
    if slot.choices or kind == "bool":
        values = slot.choices or (False, True)
    elif kind == "char" and slot.alphabet:
        values = slot.alphabet
    elif kind == "int":
        low, high, _ = slot.value.resolve(given, ())
        values = range(low, high + 1) if high - low < most else None
    elif kind in ("str", "list", "tuple", "linked-list"):
        values = _every_sequence(slot, given, most)
    if values is None or len(values) > most:
        return None
    return [*values, None] if slot.nullable else values


def _every_sequence(slot: Slot, given: Named, most: int) -> list[Value] | None:
    assert slot.item is not None
    low, high, _ = slot.length.resolve(given, ())
    if high > 64:
        return None
    shared = slot.alphabet or _every_value(slot.item, given, most)
    own = {at: _every_value(column, given, most) for at, column in slot.columns}
    build = {"str": "".join, "tuple": tuple}.get(slot.type.kind, list)
    found: list[Value] = []
    for length in range(max(low, 0), high + 1):
        columns = [own.get(at) or shared for at in range(length)]
        known = [column for column in columns if column is not None]
        if len(known) < length or len(found) + math.prod(map(len, known)) > most:
            return None
        found += map(build, product(*known))  # type: ignore[call-overload]
    return found
