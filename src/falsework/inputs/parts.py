"""The parts of an input: each parameter, and its items, columns, keys and values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, TypeAlias

from falsework.core.constraints import Place
from falsework.core.signature import Type
from falsework.core.values import Value
from falsework.inputs.arguments import SEQUENCES, Named, item_type

Step: TypeAlias = Literal["item", "key", "value"] | int

NUMBERS = ("int", "float", "any")
TEXTS = ("str", "char")
CONTAINERS = (*SEQUENCES, "dict")


@dataclass(frozen=True)
class Part:
    """Like a `Place`, but it has a type, and reaches into dicts."""

    name: str
    declared: Type
    steps: tuple[Step, ...] = ()

    @property
    def type(self) -> Type:
        """The type of a value that is not None."""
        if self.declared.kind != "optional":
            return self.declared
        return self.declared.items[0] if self.declared.items else Type()

    @property
    def kind(self) -> str:
        return self.type.kind

    @property
    def is_record(self) -> bool:
        """Whether it is a tuple of fixed length."""
        return self.kind == "tuple" and len(self.type.items) > 1

    @property
    def place(self) -> Place | None:
        """How rules name it. They cannot name what is in a dict."""
        place = Place(self.name)
        for step in self.steps:
            if step in ("key", "value"):
                return None
            place = place.at(step) if isinstance(step, int) else place.each()
        return place

    @property
    def label(self) -> str:
        """How a message names it, such as `rows[i][0]` in backticks."""
        text = self.name
        for depth, step in enumerate(self.steps):
            if step in ("key", "value"):
                return f"the {step}s of `{text}`"
            text += f"[{'ijk'[min(depth, 2)] if step == 'item' else step}]"
        return f"`{text}`"

    def children(self) -> list["Part"]:
        """Return a record's members, a dict's key and value, or a sequence's item."""
        types: dict[Step, Type] = {}
        if self.is_record:
            types = dict(enumerate(self.type.items))
        elif self.kind == "dict":
            key, value = self.type.items if len(self.type.items) == 2 else (Type("str"), Type())
            types = {"key": key, "value": value}
        elif self.kind in SEQUENCES:
            types = {"item": item_type(self.type)}
        return [Part(self.name, type_, (*self.steps, step)) for step, type_ in types.items()]

    def walk(self) -> Iterator["Part"]:
        """Yield this part and all within it."""
        yield self
        for child in self.children():
            yield from child.walk()

    def values(self, given: Named) -> list[Value]:
        """Return the values that are at this part of the arguments, other than None."""
        found = [given.get(self.name)]
        for step in self.steps:
            found = [item for holder in found for item in _inside(holder, step)]
        return [value for value in found if value is not None]


def _inside(holder: Value, step: Step) -> Sequence[Value]:
    if isinstance(holder, dict):
        return list(holder.values() if step == "value" else holder)
    if isinstance(holder, set | frozenset):
        return sorted(holder, key=repr)
    if not isinstance(holder, list | tuple):
        return ()
    return holder[step : step + 1] if isinstance(step, int) else holder


def changed_at(
    value: Value, steps: Sequence[Step], change: Callable[[Value], Value], rng: Random
) -> Value:
    """Return a copy in which `change` has replaced one of the values at the end of `steps`.

    The copy is equal to `value` if the way there is empty.
    """
    if not steps:
        return change(value)
    step, items = steps[0], list(_inside(value, "item"))
    if not items or (isinstance(step, int) and step >= len(items)):
        return value
    at = (
        step if isinstance(step, int) else rng.choice((0, -1, *rng.choices(range(len(items)), k=3)))
    )
    if step == "value":
        return value | {items[at]: changed_at(value[items[at]], steps[1:], change, rng)}
    items[at] = changed_at(items[at], steps[1:], change, rng)
    if isinstance(value, dict):
        return dict(zip(items, value.values(), strict=True))
    return type(value)(items)
