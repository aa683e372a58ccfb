"""The functions through which a change can be reached, found by name."""

from falsework.changes.definitions import Definition
from falsework.changes.find import Change
from falsework.changes.tree import SourceTree

_MOST_STEPS = 4
_MOST_CALLERS = 60


def callers_of(change: Change, tree: SourceTree) -> dict[Definition, int]:
    """Return the definitions that may run a change, each with the number of calls between them.

    `tree` is the version that has the changed definition.
    """
    distances = {change.definition: 0}
    side = "new" if change.new else "old"
    distances |= {mark.definition: 0 for mark in change.marks if mark.side == side}
    for distance in range(1, _MOST_STEPS + 1):
        for definition in [d for d, steps in distances.items() if steps == distance - 1]:
            if len(distances) < _MOST_CALLERS:
                users = [user for user in tree.users(definition) if user not in distances]
                distances |= dict.fromkeys(users[:_MOST_CALLERS], distance)
    return distances


def called_as(definition: Definition) -> str:
    """Return the name that a caller writes. A special method is reached through its class."""
    owner = definition.owner
    return owner.short_name if owner and definition.is_special else definition.short_name
