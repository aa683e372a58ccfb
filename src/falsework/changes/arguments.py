"""Make and vary arguments, keeping to the types that a project shows it could pass.

A type is taken from recorded calls, an annotation, a default, or the code's own `isinstance` and
`is None` tests. Failing those it is guessed, and the script is marked as doubtful.
"""

import ast
import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from random import Random

from falsework.changes.definitions import Definition
from falsework.changes.guess import guessed_type
from falsework.changes.hints import Hints, tested_types
from falsework.changes.scripts import Call, Code, Script, children, parts_of, read_value, source_of
from falsework.changes.signatures import Parameter, Signatures
from falsework.changes.typed_values import DEEPEST, TypedValues, is_hashable
from falsework.changes.vary import other_float, other_integer, other_length, other_text
from falsework.core.values import Value

_MOST_SEEN = 60
_FALSY = (0, "", None, False)
_LIBRARY = {
    "Decimal": "decimal.Decimal('12.50')",
    "Fraction": "fractions.Fraction(1, 3)",
    "date": "datetime.date(2020, 2, 28)",
    "datetime": "datetime.datetime(2020, 2, 28, 11, 30, 15)",
    "time": "datetime.time(11, 30, 15)",
    "timedelta": "datetime.timedelta(1, 30)",
    "Path": "pathlib.Path('notes.txt')",
}
_TIME_FIELDS = {
    "year": (1970, 2000, 2020, 2023, 2100),
    "month": (1, 2, 3, 6, 12),
    "day": (1, 2, 15, 28, 29, 30, 31),
    "hour": (0, 1, 11, 12, 13, 23),
    "minute": (0, 1, 30, 59),
    "second": (0, 1, 30, 59),
}
_ANY_TYPE = ("int", "str", "list[int]", "list[str]", "dict[str, int]", "float", "list[list[int]]")


class Arguments:
    """Since the last `begin`, `setup` has gained what the values need, and `doubtful` any guess."""

    def __init__(self, signatures: Signatures, hints: Hints, rng: Random) -> None:
        self.setup: dict[str, str] = {}
        self.doubtful = False
        self.guesses_widely = False
        self._signatures, self._hints, self._rng = signatures, hints, rng
        self._seen: dict[Hashable, dict[str, tuple[Value, Mapping[str, str]]]] = {}
        self._tested: dict[Definition, list[tuple[str, str]]] = {}
        self._typed = TypedValues(hints, rng, of_class=self._of_class, doubt=self._doubt)

    def begin(self) -> None:
        self.setup, self.doubtful = {}, False

    def note(self, script: Script) -> None:
        """Remember a recorded script's arguments, by their parameter and by its name alone."""
        variables = {step.variable for step in script.steps}
        parts = (part for step in script.steps for part in parts_of(step.value))
        for call in (part for part in parts if isinstance(part, Call)):
            for place, value in _by_place(call).items():
                names = {part.text for part in parts_of(value) if isinstance(part, Code)}
                if names.isdisjoint(variables):
                    parameter = self._signatures.parameter_at(call, place)
                    self._note((parameter.callee, parameter.name), value, script.setup)
                    self._note(parameter.name, value, script.setup)

    def call_of(self, definition: Definition, receiver: Value = None, depth: int = 0) -> Call:
        """Return a new call of a function, a class, or a method of `receiver`."""
        if receiver is None:
            self.reference(definition)
        if any("property" in decorator for decorator in definition.decorators):
            return Call(definition.short_name, receiver=receiver, form="get")
        args: list[Value] = []
        kwargs: dict[str, Value] = {}
        for parameter in self._signatures.parameters(definition):
            if parameter.starred:
                count = 0 if kwargs else self._rng.choice((0, 1, 2, 2, 3))
                args += [self.draw(parameter, depth) for _ in range(count)]
            elif parameter.positional and not parameter.default:
                args.append(self.draw(parameter, depth))
            elif not parameter.default or self._rng.random() < 0.25:
                kwargs[parameter.name] = self.draw(parameter, depth)
        return Call(definition.short_name, tuple(args), kwargs, receiver)

    def reference(self, definition: Definition) -> Code:
        """Return the name of a definition, and have its outermost part imported."""
        name = definition.name.partition(".")[0]
        self.setup[name] = (
            f"from {self._signatures.tree.module_name(definition.path)} import {name}"
        )
        return Code(definition.name)

    def draw(self, parameter: Parameter, depth: int = 0) -> Value:
        """Return a new argument for a parameter."""
        place, rng = (parameter.callee, parameter.name), self._rng
        tested = self._tested_for(parameter)
        ways: list[Callable[[], Value]] = []
        if place in self._seen:
            ways += [lambda: self._recalled(place)] * 3
        if annotation := parameter.annotation:
            ways += [lambda: self._typed.of_type(annotation, parameter, depth)] * 2
        default = parameter.default[0] if parameter.default else None
        if default is not None and not any(isinstance(p, Code | Call) for p in parts_of(default)):
            ways.append(lambda: self.vary(default, place))
        if not ways:
            ways += [lambda: self._guess(parameter, depth)] * 2
        if tested:
            ways.append(lambda: self._typed.of_name(rng.choice(tested), parameter, depth))
        return rng.choice(ways)()

    def vary_call(self, call: Call) -> Call:
        """Return a call with one argument varied, drawn anew, added or left out."""
        rng, parameters = self._rng, self._signatures.of_call(call)
        values = _by_place(call)
        places = list(values)
        given = {self._signatures.parameter_at(call, place).name for place in places}
        unused = [p for p in parameters if p.default and p.name not in given]
        chance = rng.random()
        if unused and call.form == "call" and (chance < 0.2 or not places):
            # A parameter that the change mentions is the likeliest to matter.
            parameter = rng.choice(unused + [p for p in unused if p.name in self._hints.words] * 3)
            return replace(call, kwargs={**call.kwargs, parameter.name: self.draw(parameter)})
        if not places:
            return call
        place = rng.choice(places)
        parameter = self._signatures.parameter_at(call, place)
        if chance > 0.94 and (parameter.starred or (parameter.default and place in call.kwargs)):
            del values[place]
        elif chance > 0.88 and parameter.starred:
            values[len(call.args)] = self.vary(values[place], (parameter.callee, parameter.name))
        else:
            values[place] = self._vary_argument(values[place], parameter)
        args = tuple(value for at, value in values.items() if isinstance(at, int))
        return replace(
            call, args=args, kwargs={k: v for k, v in values.items() if isinstance(k, str)}
        )

    def vary(self, value: Value, place: Hashable) -> Value:
        """Return a value of the same type."""
        hints, rng = self._hints, self._rng
        match value:
            case bool():
                return not value
            case int():
                return other_integer(value, hints, rng)
            case float():
                return other_float(value, hints, rng)
            case str():
                seen = [v for v, _ in self._seen.get(place, {}).values() if isinstance(v, str)]
                return other_text(value, seen, hints, rng)
            case bytes():
                return self.vary(value.decode("latin-1"), place).encode("latin-1", "replace")
            case list():
                return self._vary_items(value, place)
            case tuple():
                items = self._vary_items(list(value), place)
                self.doubtful |= len(items) != len(value)  # it may be a record
                return tuple(items)
            case set():
                return set(filter(is_hashable, self._vary_items(children(value), place)))
            case dict():
                return self._vary_dict(value, place)
            case Call(name="range"):
                return replace(
                    value, args=tuple(rng.choice((a, rng.randint(0, 6))) for a in value.args)
                )
            case Call(name="date" | "datetime", receiver=Code("datetime")) if value.args:
                return self._vary_date(value)
            case Call() if value.name not in ("loads", "compile"):
                return self.vary_call(value)
        return self._recalled(place) if place in self._seen else value

    def _doubt(self) -> None:
        self.doubtful = True

    def _vary_argument(self, value: Value, parameter: Parameter) -> Value:
        place, rng = (parameter.callee, parameter.name), self._rng
        chance = rng.random()
        is_sequence = isinstance(value, list | tuple | str) or getattr(value, "name", "") == "range"
        if chance < 0.12 and is_sequence and _takes_iterators(parameter):
            return Call("iter", (value,))
        if chance < 0.2 and isinstance(value, Call) and value.name == "range":
            return self._vary_items(list(range(rng.randint(0, 6))), place)
        if chance > 0.92 and self._hints.types and not parameter.annotation:
            # The change tests a type, though perhaps of another value than this.
            self.doubtful = True
            return self._typed.of_name(rng.choice(self._hints.types), parameter, 0)
        known = parameter.definition or place in self._seen
        if known and (chance > 0.75 or value is None or isinstance(value, Code)):
            return self.draw(parameter)
        return self.vary(value, place)

    def _vary_items(self, items: list[Value], place: Hashable) -> list[Value]:
        rng, inner = self._rng, (place, "item")
        if not items:
            self.doubtful |= inner not in self._seen
            return [self._recalled(inner) if inner in self._seen else rng.randint(0, 3)]
        at = rng.randrange(len(items))
        head, item, tail = items[:at], items[at], items[at + 1 :]
        options: list[Callable[[], list[Value]]] = [
            *[lambda: [*head, self._vary_item(item, inner), *tail]] * 5,
            *[lambda: [*head, self._vary_item(item, inner), item, *tail]] * 2,
            lambda: [*items, self._vary_item(item, inner)],
            lambda: [*items, item],
            lambda: head + tail,
            lambda: rng.choice(([], [item], head, [item] * len(items))),
            lambda: rng.sample(items, len(items)),
            lambda: (items * 200)[
                : min(other_length(self._hints, rng), 200 // len(children(item) or [0]))
            ],
        ]
        return rng.choice(options)()

    def _vary_item(self, item: Value, place: Hashable) -> Value:
        chance = self._rng.random()
        if chance < 0.25 and place in self._seen:
            return self._recalled(place)
        if chance > 0.9 and "None" in self._hints.types:
            self.doubtful = True
            return self._rng.choice(_FALSY)
        return self.vary(item, place)

    def _vary_dict(self, value: dict[Value, Value], place: Hashable) -> dict[Value, Value]:
        rng, chance = self._rng, self._rng.random()
        if not value:
            self.doubtful = True
            return {self._typed.text(): rng.randint(0, 3)}
        key = rng.choice(list(value))
        if chance < 0.6:
            return value | {key: self._vary_item(value[key], (place, source_of(key)))}
        rest = {other: item for other, item in value.items() if other != key}
        if chance < 0.75:
            return rest
        named = isinstance(key, str) and rng.random() < 0.5
        other = self._typed.text() if named else self.vary(key, (place, "key"))
        return rng.choice((value, rest)) | {other: value[key]} if is_hashable(other) else {}

    def _vary_date(self, call: Call) -> Call:
        rng = self._rng
        zoned = any("tz" in word or "utc" in word.lower() for word in self._hints.words)
        if call.name == "datetime" and zoned and rng.random() < 0.4:
            zone = f"datetime.timezone(datetime.timedelta(hours={rng.choice((-12, 0, 2, 14))}))"
            return replace(call, kwargs={"tzinfo": Code(zone)})
        at = rng.randrange(min(len(call.args), len(_TIME_FIELDS)))
        other = rng.choice(list(_TIME_FIELDS.values())[at])
        return replace(call, args=(*call.args[:at], other, *call.args[at + 1 :]))

    def _from_library(self, expression: str) -> Value:
        module = expression.partition(".")[0]
        self.setup[module] = f"import {module}"
        return read_value(ast.parse(expression, mode="eval").body)

    def _note(self, place: Hashable, value: Value, setup: Mapping[str, str]) -> None:
        seen = self._seen.setdefault(place, {})
        text = source_of(value)
        if len(seen) >= _MOST_SEEN or text in seen:
            return
        seen[text] = value, setup
        if isinstance(value, dict):
            for key, item in list(value.items())[:20]:
                self._note((place, "key"), key, setup)
                self._note((place, source_of(key)), item, setup)
        elif not isinstance(value, Call):
            for item in children(value)[:20]:
                self._note((place, "item"), item, setup)

    def _recalled(self, place: Hashable) -> Value:
        value, setup = self._rng.choice(list(self._seen[place].values()))
        self.setup = {**setup, **self.setup}
        return value

    def _tested_for(self, parameter: Parameter) -> list[str]:
        definition = parameter.definition
        if definition and definition not in self._tested:
            self._tested[definition] = tested_types(definition.statements)
        tests = self._tested[definition] if definition else []
        return [name for subject, name in tests if subject == parameter.name]

    def _guess(self, parameter: Parameter, depth: int) -> Value:
        self.doubtful = True
        if parameter.name in self._seen and self._rng.random() < 0.8:
            return self._recalled(parameter.name)
        wide = self.guesses_widely and self._rng.random() < 0.6
        name = self._rng.choice(_ANY_TYPE) if wide else guessed_type(parameter)
        return self._typed.of_name(name, parameter, depth)

    def _of_class(self, name: str, parameter: Parameter, depth: int) -> Value:
        """Return an instance of the project's class or a library's, or a value of an alias."""
        definitions = self._signatures.named(name) if depth < DEEPEST else []
        for definition in definitions[:1]:
            node = definition.nodes[0]
            if isinstance(node, ast.ClassDef):
                members = self._signatures.members(definition).values()
                choices = [member for member in members if member.kind == "constant"]
                if choices and any(
                    re.search("Enum|Flag", ast.unparse(base)) for base in node.bases
                ):
                    return self.reference(self._rng.choice(choices))
                return self.call_of(definition, depth=depth)
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                return self._typed.of_type(node.value, parameter, depth)
        if name in _LIBRARY:
            return self._from_library(_LIBRARY[name])
        place = (parameter.callee, parameter.name)
        if place in self._seen:
            return self._recalled(place)
        self.doubtful = True
        return self._guess(parameter, depth) if depth < 2 else self._rng.randint(0, 5)


def _by_place(call: Call) -> dict[int | str, Value]:
    """Return a call's arguments by their position or their keyword."""
    return dict([*enumerate(call.args), *call.kwargs.items()])


def _takes_iterators(parameter: Parameter) -> bool:
    declared = ast.unparse(parameter.annotation) if parameter.annotation else parameter.name
    return "iterable" in declared.lower()
