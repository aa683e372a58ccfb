"""Draw arguments that follow a plan. Most are valid; the domain checks each and drops the rest."""

import math
import string
from collections.abc import Collection, Hashable
from copy import copy, deepcopy
from random import Random

from falsework.core.constraints import Distinct, Place
from falsework.core.values import Value
from falsework.inputs import shapes
from falsework.inputs.arguments import TREES, Named
from falsework.inputs.numbers import NoValueError, Numbers
from falsework.inputs.occurrences import with_occurrences
from falsework.inputs.plan import Plan, Slot
from falsework.inputs.style import Style
from falsework.inputs.terms import collector, evaluator
from falsework.inputs.traits import frozen

Path = tuple[int, ...]

_GRAPHS = frozenset(["tree-edges", "connected", "acyclic", "no-repeated-edges"])
_UNSTATED_LENGTH = 12


class DrawBudget:
    """A count of the parts that may still be drawn one by one. Hard rules use it up."""

    def __init__(self, parts: int) -> None:
        self.left = parts

    def spend(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise LookupError("drawing has taken too long")


class Drawing:
    """Draws one input. The parts drawn so far are in `given`, where rules can see them."""

    def __init__(self, plan: Plan, style: Style, rng: Random, budget: DrawBudget) -> None:
        self.plan, self.style, self.rng, self.budget = plan, style, rng, budget
        self.given: Named = {}
        self.numbers = Numbers(style, rng)
        self.taken: dict[Distinct, set[Hashable]] = {}
        self.sources: dict[Place, list[Value]] = {}
        self.weights: dict[tuple[Value, ...], list[float]] = {}
        self.texts: list[str] = []
        self.alphabets: dict[str, str] = {}
        self.cells = style.cells

    def arguments(self, names: Collection[str]) -> Named:
        """Draw the named arguments, in the plan's order, and return them by name."""
        for name in names:
            self.given.pop(name, None)
        for name, slot in self.plan.slots.items():
            if name in names:
                self.cells = self.style.cells
                self.put(slot, (), self.given, name)
                counted = [rule for rule in self.plan.counted if rule.place.name == name]
                if counted:
                    self.given[name] = with_occurrences(self.given[name], counted, self.rng)
        for place, value in self.plan.pins:
            if place.name in names:
                row = evaluator(Place(place.name, place.steps[:-1]))(self.given, {})
                row[int(evaluator(place.steps[-1])(self.given, {}))] = value(self.given, {})
        return {name: self.given[name] for name in names}

    def put(self, slot: Slot, path: Path, holder: Value, key: Value) -> None:
        """Draw one part into `holder[key]`, retrying until it differs from those it must.

        It is drawn in place so that a rule can look at the items drawn so far.
        """
        for attempt in range(40):
            self.budget.spend()
            if slot.item is None or slot.choices or slot.within or slot.key:
                holder[key] = self.single(slot, path, insist=attempt > 2)
            else:
                holder[key] = None
                length = self.length(slot, path, longer=attempt // 3)
                holder[key] = items = list[Value]()
                holder[key] = self.sequence(slot, path, items, length)
            if not slot.pools:
                return
            mark = frozen(holder[key])
            taken = [self.taken.setdefault(pool, set()) for pool in slot.pools]
            if not any(mark in pool for pool in taken):
                for pool in taken:
                    pool.add(mark)
                return
            self.numbers.widen()
        raise NoValueError

    def single(self, slot: Slot, path: Path, insist: bool = False) -> Value:
        """Draw a value that is no sequence. `insist` widens the range after repeated clashes."""
        rng, kind = self.rng, slot.type.kind
        if slot.nullable and None in slot.seen and rng.random() < 0.15:
            return None
        if slot.within and (source := self.source(slot.within)):
            return deepcopy(rng.choice(source))
        if slot.choices or kind == "char":
            low, high, excluded = slot.value.resolve(self.given, path)
            options = slot.choices or self.alphabet(slot.alphabet)
            allowed = [each for each in options if each not in excluded]
            if low == high:
                return low
            if slot.choices and slot.value.by_position and not excluded:
                return rng.choices(slot.choices, self.choice_weights(slot.choices))[0]
            return rng.choice(allowed or list(options))
        if kind in ("bool", "none"):
            return rng.random() < 0.5 if kind == "bool" else None
        if slot.key and slot.item:
            return self.mapping(slot, slot.key, slot.item)
        if kind not in ("int", "float") and slot.seen:
            return deepcopy(rng.choice(slot.seen))
        return self.numbers.draw(slot, self.given, path, insist)

    def choice_weights(self, choices: tuple[Value, ...]) -> list[float]:
        """Return weights for the choices, fixed for this input so that it is sparse or dense."""
        if choices not in self.weights:
            self.weights[choices] = [self.rng.random() ** 2 + 0.02 for _ in choices]
        return self.weights[choices]

    def source(self, place: Place) -> list[Value]:
        """Return the values already drawn at a place."""
        if place not in self.sources:
            self.sources[place] = collector(place)(self.given)
        return self.sources[place]

    def mapping(self, slot: Slot, key: Slot, item: Slot) -> Value:
        drawn = {}
        for _ in range(self.length(slot, ())):
            pair: list[Value] = [None, None]
            self.put(key, (0,), pair, 0)
            self.put(item, (0,), pair, 1)
            drawn[frozen(pair[0])] = pair[1]
        return drawn

    def length(self, slot: Slot, path: Path, longer: int = 0) -> int:
        """Draw a sequence's length within its bounds, plus `longer` where they allow it."""
        if slot.type.kind == "tuple" and len(slot.type.items) > 1:
            return len(slot.type.items)
        low, high, _ = slot.length.resolve(self.given, path)
        low, style, rng = max(low, 0), self.style, self.rng
        if low > 4 * style.cells + 2000:
            raise NoValueError
        if style.large and high < math.inf:
            room = self.cells ** rng.choice(style.outer_shares) if slot.nested else self.cells
            room /= max(1, len(slot.item.columns) if slot.item else 1)
            length = max(low, min(high, int(room)))
            is_ragged = path and not style.distinct_rows
            if (is_ragged or (slot.item and slot.item.pools)) and rng.random() < 0.5:
                length = rng.randint(low, length)
        else:
            size = min(style.size, _UNSTATED_LENGTH) if style.large else style.size
            room = min(size, math.isqrt(self.cells) + 2 if slot.nested else self.cells)
            top = min(high, max(room, low + room // 3))
            # The power favours the longer lengths.
            length = low + int(rng.random() ** 0.6 * (top - low + 1)) if top > low else low
        return self.numbers.rounded(int(min(length + longer, high)), slot.length, self.given, low)

    def sequence(self, slot: Slot, path: Path, items: list[Value], length: int) -> Value:
        """Draw a sequence of the slot's type, collecting its items in `items`."""
        kind = slot.type.kind
        if (derived := self.derived(slot, length)) is not None:
            return "".join(derived) if kind == "str" else derived
        if "mutual" in slot.traits:
            return shapes.adjacency(length, "reachable" in slot.traits, self.rng)
        if kind == "str":
            return self.text(slot, path, items, length)
        cells, self.cells = self.cells, max(2, self.cells // max(length, 1))
        self.fill(slot, path, items, length)
        self.cells = cells
        if kind == "tree":
            return shapes.binary_tree(items, slot.traits, self.rng)
        if kind == "nary-tree":
            return shapes.nary_tree(items, self.rng)
        if kind == "set":
            return set(map(frozen, items))
        return tuple(items) if kind == "tuple" else items

    def derived(self, slot: Slot, length: int) -> list[Value] | None:
        """Return a shuffle or a part of another sequence, or None if no rule asks for one."""
        source = slot.rearranges or slot.part_of
        try:
            items = list(deepcopy(evaluator(source)(self.given, {}))) if source else None
        except LookupError:
            return None
        if not items:  # the first row, while it is being drawn, is its own empty source
            return None
        if slot.rearranges:
            self.rng.shuffle(items)
            return items
        kept = self.rng.sample(range(len(items)), min(length, self.rng.randint(1, len(items))))
        return [items[at] for at in sorted(kept)]

    def fill(self, slot: Slot, path: Path, items: list[Value], length: int) -> None:
        """Draw `length` items into `items`, and arrange them as the slot's traits ask."""
        item = slot.item
        assert item is not None
        unique = "unrepeated" in slot.traits
        # A rule may bound the items by the length, so the list has its length from the start.
        items += [0 if slot.type.kind in TREES else None] * length
        free = slot.has_free_items
        if free and item.type.kind == "int" and not (item.choices or item.within):
            items[:] = self.numbers.several(item, self.given, length, unique)
        elif free and item.choices and not unique:
            items[:] = self.rng.choices(item.choices, self.choice_weights(item.choices), k=length)
        elif free and item.within and unique:
            source = self.source(item.within)
            items[:] = deepcopy(self.rng.sample(source, min(length, len(source))))
        elif 0 < 10 * self.style.distinct_rows < length and self.may_repeat(slot):
            self.one_by_one(slot, item, path, items, self.style.distinct_rows, False)
            items += map(copy, self.rng.choices(items, k=length - len(items)))
        else:
            self.one_by_one(slot, item, path, items, length, unique)
        if slot.traits & _GRAPHS and items:
            self.join_as_edges(slot, item, path, items)
        if slot.traits & {"ascending", "descending"}:
            items.sort(reverse="descending" in slot.traits)
        elif free and item.type.kind in ("int", "float"):
            items[:] = shapes.patterned(items, self.style.pattern, not unique, self.rng)
        if "no-leading-zero" in slot.traits and len(items) > 1 and not items[0]:
            items[0] = 1
        if "no-trailing-zero" in slot.traits and len(items) > 1 and not items[-1]:
            items[-1] = 1
        if slot.traits & {"ascending-columns", "descending-columns"}:
            falling = "descending-columns" in slot.traits
            columns = [sorted(column, reverse=falling) for column in zip(*items, strict=True)]
            items[:] = map(list, zip(*columns, strict=True))

    def may_repeat(self, slot: Slot) -> bool:
        """Return whether copies can stand in for items, or will be made the edges of a graph."""
        item = slot.item
        assert item is not None
        parts = [item, *([item.item] if item.item else []), *dict(item.columns).values()]
        must_differ = "unrepeated" in slot.traits or any(part.pools for part in parts)
        return not slot.columns and (not must_differ or bool(slot.traits & _GRAPHS))

    def one_by_one(
        self, slot: Slot, item: Slot, path: Path, items: list[Value], length: int, unique: bool
    ) -> None:
        """Draw items that depend on their position or each other. Stop short if many fail."""
        columns = dict(slot.columns)
        marks: set[Hashable] = set()
        at, misses = 0, 0.0
        while at < length and misses < 20 + length // (1 if length < 100 else 4):
            cells = self.cells
            try:
                self.put(columns.get(at, item), (*path, at), items, at)
            except NoValueError:
                if item.item is None:
                    raise
                self.cells, misses = cells, misses + 0.25  # a row can be begun again
                continue
            if unique and (mark := frozen(items[at])) in marks:
                misses += 1
                self.numbers.widen()
                continue
            if unique:
                marks.add(mark)
            at += 1
        del items[at:]

    def join_as_edges(self, slot: Slot, row: Slot, path: Path, rows: list[Value]) -> None:
        """Turn independent rows into the edges of a graph, keeping their other columns."""
        columns = dict(row.columns)
        first, second = (columns.get(at, row.item) for at in (0, 1))
        assert first is not None and second is not None
        low = first.value.resolve(self.given, (*path, len(rows), 0))[0]
        high = second.value.resolve(self.given, (*path, len(rows), 1))[1]
        if low == -math.inf:
            low = min((min(each[:2]) for each in row.seen), default=0)
        if high == math.inf or "tree-edges" in slot.traits:
            high = low + len(rows)
        rising = any(
            bound.comparator in ("<", "<=") and bound.depths for bound in first.value.bounds
        )
        ends = shapes.edges(len(rows), range(low, high + 1), slot.traits, self.rng)
        rows[:] = [
            type(rows[0])([*(sorted(pair) if rising else pair), *rows[at % len(rows)][2:]])
            for at, pair in enumerate(ends)
        ]

    def alphabet(self, allowed: str) -> str:
        """Return the few of the allowed characters that this input uses, so that they repeat."""
        if allowed not in self.alphabets:
            whole, rng = allowed or string.ascii_lowercase, self.rng
            reach = self.style.reach
            count = {"lowest": 1, "highest": 1, "narrow": 2, "wide": len(whole)}.get(reach)
            count = min(len(whole), count or rng.choice((2, 3, 4, 6)))
            chosen = whole[:count] if rng.random() < 0.4 else "".join(rng.sample(whole, count))
            marks = [each for each in whole if not each.isalnum() and each not in chosen]
            if marks and count > 1 and rng.random() < 0.7:
                chosen += " " if " " in marks and rng.random() < 0.7 else rng.choice(marks)
            self.alphabets[allowed] = chosen
        return self.alphabets[allowed]

    def text(self, slot: Slot, path: Path, items: list[Value], length: int) -> str:
        rng, item = self.rng, slot.item
        assert item is not None
        allowed = slot.alphabet or "".join(map(str, item.choices)) or item.alphabet
        if "balanced" in slot.traits:
            return "".join(shapes.balanced(length, allowed, rng))
        if "unrepeated" in slot.traits:
            letters = allowed or string.ascii_lowercase
            items += rng.sample(
                letters[: max(length + 3, self.style.spread)], min(length, len(letters))
            )
        elif self.texts and not self.style.large and rng.random() < 0.3:
            items += self.near_copy(slot, path, length, self.alphabet(allowed))
        else:
            drawn = rng.choices(self.alphabet(allowed), k=length)
            items += shapes.patterned(drawn, self.style.pattern, True, rng)
        for at, column in slot.columns:
            if at < len(items):
                items[at] = self.single(column, (*path, at))
        if slot.traits & {"ascending", "descending"}:
            items.sort(reverse="descending" in slot.traits)
        if "no-leading-zero" in slot.traits and len(items) > 1 and items[0] == "0":
            items[0] = rng.choice(allowed.replace("0", "") or "1")
        text = "".join(items)
        if "single-spaced" in slot.traits:
            text = " ".join(text.split())
        self.texts.append(text)
        return text

    def near_copy(self, slot: Slot, path: Path, length: int, letters: str) -> list[str]:
        """Return the characters of a piece, a shuffle or a near copy of an earlier string."""
        rng = self.rng
        items = list(rng.choice(self.texts))
        way = rng.randrange(5)
        if way == 0:
            rng.shuffle(items)
        elif way == 1:
            items = items[rng.randint(0, len(items) // 2) :][:length]
        elif way == 2:
            items = [each for each in items if rng.random() < 0.7]
        elif way == 3:
            items.insert(rng.randint(0, len(items)), rng.choice(letters))
        low, high, _ = slot.length.resolve(self.given, path)
        items += rng.choices(letters, k=int(max(0, low - len(items))))
        return items[: int(min(high, len(items)))]
