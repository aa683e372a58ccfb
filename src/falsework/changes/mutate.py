"""Make new scripts: from the signatures of a change's callers, and by varying scripts that ran."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from falsework.changes.arguments import Arguments
from falsework.changes.definitions import Definition
from falsework.changes.hints import Hints, matching_text, parsed_pattern
from falsework.changes.observation import Contrast, literal_value
from falsework.changes.scripts import Call, Code, Origin, Script, Step, mapped, parts_of, unused
from falsework.changes.signatures import Signatures
from falsework.core.values import Value
from falsework.guest.project.facts import FUNCTION

_MOST_STEPS = 14
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_NEVER_CALLED = re.compile(
    r"__(init|new|post_init|init_subclass|del|[gs]et|[gs]etattr|[gs]etstate|reduce|exit)__"
)
_TAKES_A_PEER = re.compile(r"other|rhs|__(eq|ne|lt|le|gt|ge)__")


@dataclass(frozen=True)
class Specimen:
    """A script that has run."""

    script: Script
    objects: Mapping[str, str]
    """For each variable that holds an object or a function, the name of its class."""
    hides: bool = False
    """It leaves private state differently, so a visible difference may be near."""
    patterns: Sequence[Any] = ()
    """Regular expressions that it makes the versions build differently, parsed."""


def specimen_of(script: Script, facts: Mapping[str, str], hidden: Sequence[Contrast]) -> Specimen:
    """`hidden` holds the differences in private state that the script leaves."""
    texts = {step.variable: facts.get(step.variable, "") for step in script.steps}
    objects = {name: text[1:-1] for name, text in texts.items() if re.fullmatch(r"<\w+>", text)}
    values = [v for c in hidden[:3] for text in (c.before, c.after) for v in literal_value(text)]
    patterns = [parsed_pattern(value) for value in values if isinstance(value, str)]
    return Specimen(script, objects, bool(hidden), list(filter(None, patterns)))


class Mutator:
    """`readers` are the functions that read the globals which the changed one may alter."""

    def __init__(
        self,
        signatures: Signatures,
        hints: Hints,
        recorded: Sequence[Script],
        readers: Sequence[Definition],
        rng: Random,
    ) -> None:
        self.arguments = Arguments(signatures, hints, rng)
        self.entries: Mapping[Definition, int] = {}
        """The functions to call, each with its distance from the change."""
        self._readers = readers
        self._signatures, self._rng = signatures, rng
        self._instances: dict[Definition, list[tuple[Script, str]]] = {}
        self._lineages: dict[str, list[Definition]] = {}
        self._members: dict[str, list[Definition]] = {}
        self._method_calls: dict[str, list[tuple[Call, Script]]] = {}
        for script in recorded:
            self.arguments.note(script)
            for call in script.calls[-1:]:
                if isinstance(call.receiver, Code):
                    self._method_calls.setdefault(call.name, []).append((call, script))

    def note(self, specimen: Specimen) -> None:
        """Remember a script's objects, so that other methods can be called on them."""
        for variable, class_name in specimen.objects.items():
            for definition in self._lineage(class_name):
                known = self._instances.setdefault(definition, [])
                known += [(specimen.script, variable)] if len(known) < 200 else []

    def generate(self) -> Script | None:
        """Return a new call of one of the entries, the nearer the likelier."""
        if not self.entries:
            return None
        weights = [4.0**-distance for distance in self.entries.values()]
        (entry,) = self._rng.choices(list(self.entries), weights)
        self.arguments.begin()
        script = Script((), {}, Origin("signature"))
        owner = entry.owner
        if owner is None or entry.short_name in _CONSTRUCTORS:
            call = self.arguments.call_of(owner or entry)
        elif {"staticmethod", "classmethod"} & set(entry.decorators):
            call = self.arguments.call_of(entry, self.arguments.reference(owner))
        else:
            script, variable = self._instance_of(owner)
            call = self._method_call(entry, script, variable)
        made = script.varied(
            script.followed_by(call), self.arguments.setup, self.arguments.doubtful
        )
        is_guess = made.origin.source == "signature" and made.origin.doubtful
        return replace(made, origin=replace(made.origin, source="guess")) if is_guess else made

    def mutate(self, specimen: Specimen, other: Specimen) -> Script:
        """Return a script that is a few changes from one that ran. `other` may lend arguments."""
        self.arguments.begin()
        script, rng = specimen.script, self._rng
        ways: list[Callable[[Script], tuple[Step, ...]]] = [self._vary_step] * 10
        ways += [self._replace_value, lambda script: self._cross(script, other.script)]
        if len(script.steps) > 1:
            ways += [self._rearrange] * 2
        if specimen.objects:
            ways += [lambda script: self._add_call(script, specimen.objects)] * 5
        if specimen.hides and self._readers:
            ways += [self._read_globals] * 10
        if specimen.patterns:
            ways += [lambda script: self._match(script, rng.choice(specimen.patterns))] * 6
        for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 5))):
            steps = rng.choice(ways)(script)
            script = script.varied(steps, self.arguments.setup, self.arguments.doubtful)
        return script

    def _vary_step(self, script: Script) -> tuple[Step, ...]:
        steps = script.steps
        at = self._rng.choice((len(steps) - 1, self._rng.randrange(len(steps))))
        varied = self.arguments.vary(steps[at].value, steps[at].variable)
        return (*steps[:at], Step(steps[at].variable, varied), *steps[at + 1 :])

    def _replace_value(self, script: Script) -> tuple[Step, ...]:
        """Replace a number or a text wherever it occurs, perhaps by another of the script's."""
        parts = (part for step in script.steps for part in parts_of(step.value))
        leaves = [part for part in parts if type(part) in (int, float, str)]
        if not leaves:
            return script.steps
        old = self._rng.choice(leaves)
        peers = [leaf for leaf in leaves if type(leaf) is type(old)]
        new = self._rng.choice((self._rng.choice(peers), self.arguments.vary(old, None)))

        def replaced(leaf: Value) -> Value:
            return new if type(leaf) is type(old) and leaf == old else leaf

        return tuple(Step(step.variable, mapped(step.value, replaced)) for step in script.steps)

    def _read_globals(self, script: Script) -> tuple[Step, ...]:
        return script.followed_by(self.arguments.call_of(self._rng.choice(self._readers)))

    def _match(self, script: Script, pattern: Any) -> tuple[Step, ...]:
        """Replace one of the last step's texts by one that a pattern matches."""
        last = script.steps[-1]
        texts = [part for part in parts_of(last.value) if isinstance(part, str)]
        old, new = self._rng.choice(texts or [""]), matching_text(pattern, self._rng)
        value = mapped(last.value, lambda leaf: new if texts and leaf is old else leaf)
        return (*script.steps[:-1], Step(last.variable, value))

    def _cross(self, script: Script, other: Script) -> tuple[Step, ...]:
        """Give the last call an argument of the other script's."""
        last, lender = script.steps[-1], other.steps[-1].value
        call = last.value
        if not (isinstance(call, Call) and isinstance(lender, Call) and call.name == lender.name):
            return self._vary_step(script)
        self.arguments.setup = {**other.setup, **self.arguments.setup}
        self.arguments.doubtful |= other.origin.doubtful
        pairs = zip(call.args, (*lender.args, *call.args[len(lender.args) :]), strict=False)
        args = tuple(self._rng.choice(pair) for pair in pairs)
        crossed = replace(call, args=args, kwargs={**lender.kwargs, **call.kwargs})
        return (*script.steps[:-1], Step(last.variable, crossed))

    def _rearrange(self, script: Script) -> tuple[Step, ...]:
        """Drop a step, or repeat one at the end, perhaps varied."""
        steps, at = script.steps, self._rng.randrange(1, max(len(script.steps), 2))
        if at >= len(steps) or len(steps) >= _MOST_STEPS or self._rng.random() < 0.3:
            return steps[:at] + steps[at + 1 :]
        value = steps[at].value
        return script.followed_by(self._rng.choice((value, self.arguments.vary(value, None))))

    def _add_call(self, script: Script, objects: Mapping[str, str]) -> tuple[Step, ...]:
        """Call a method of one of the objects, at the end or just before it."""
        variable, class_name = self._rng.choice(list(objects.items()))
        members = self._members_of(class_name)
        near = [member for member in members if self.entries.get(member, 9) < 2]
        if len(script.steps) >= _MOST_STEPS:
            return script.steps
        if f"<{class_name}>" == FUNCTION:
            call = self._function_call(variable)
        elif members:
            member = self._rng.choice(near if near and self._rng.random() < 0.4 else members)
            call = self._method_call(member, script, variable)
        else:
            return self._vary_step(script)
        *earlier, last, added = script.followed_by(call)
        if last.variable != variable and self._rng.random() < 0.4:
            return (*earlier, added, last)
        return (*earlier, last, added)

    def _function_call(self, variable: str) -> Call:
        """Return a call of a function that the project returned."""
        nested = [d for d in self._signatures.preferred if d.parent and d.parent.kind == "function"]
        if nested:
            call = self.arguments.call_of(self._rng.choice(nested), Code(variable))
            return replace(call, name=variable, receiver=None)
        self.arguments.doubtful = True
        return Call(variable, tuple(self._rng.sample(range(9), self._rng.choice((0, 1, 1, 2)))))

    def _method_call(self, method: Definition, script: Script, variable: str) -> Call:
        rng, name = self._rng, method.short_name
        if name in self._method_calls and rng.random() < 0.6:
            call, lender = rng.choice(self._method_calls[name])
            self.arguments.setup = {**lender.setup, **self.arguments.setup}
            call = replace(call, receiver=Code(variable))
        else:
            doubtful = self.arguments.doubtful
            call = self.arguments.call_of(method, Code(variable))
            first = [parameter.name for parameter in self._signatures.parameters(method)[:1]]
            if call.args and any(map(_TAKES_A_PEER.fullmatch, (name, *first))):
                self.arguments.doubtful = doubtful
                made = [step.value for step in script.steps if step.variable == variable]
                twin = rng.choice((*made, self.arguments.vary(made[0], None))) if made else None
                peers = [
                    Code(s.variable) for s in script.steps if s.variable.startswith(variable[:5])
                ]
                call = replace(call, args=(rng.choice((twin, twin, *peers)), *call.args[1:]))
        # An argument that an earlier call had, such as a key, is likely to find something.
        earlier = [argument for other in script.calls for argument in other.args]
        alike = [value for value in earlier if call.args and type(value) is type(call.args[0])]
        if alike and rng.random() < 0.5:
            call = replace(call, args=(rng.choice(alike), *call.args[1:]))
        return call

    def _instance_of(self, owner: Definition) -> tuple[Script, str]:
        """Return a script that makes an instance of a class, and the variable that holds it."""
        known = self._instances.get(owner)
        if known and self._rng.random() < 0.85:
            return self._rng.choice(known)
        owner = self._rng.choice(self._signatures.family(owner))  # a base class may be abstract
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", owner.short_name).strip("_").lower()
        variable = unused(words, [owner.short_name, "class", "list", "set", "range", "iter"])
        step = Step(variable, self.arguments.call_of(owner))
        return Script((step,), {}, Origin("signature")), variable

    def _lineage(self, class_name: str) -> list[Definition]:
        if class_name not in self._lineages:
            definition = self._signatures.class_named(class_name)
            self._lineages[class_name] = self._signatures.lineage(definition) if definition else []
        return self._lineages[class_name]

    def _members_of(self, class_name: str) -> list[Definition]:
        """Return a class's public methods and properties. A hash varies, and so shows nothing."""
        if class_name not in self._members:
            lineage = self._lineage(class_name)
            members = self._signatures.members(lineage[0]).values() if lineage else ()
            self._members[class_name] = [
                member
                for member in members
                if member.is_public and is_callable(member) and member.short_name != "__hash__"
            ]
        return self._members[class_name]


def is_callable(definition: Definition) -> bool:
    """Whether a script can call a function by its name or its syntax."""
    return definition.kind == "function" and not _NEVER_CALLED.fullmatch(definition.short_name)


def is_entry(definition: Definition) -> bool:
    """Whether a script can be made that calls a definition, or the class that it constructs."""
    constructs = definition.kind == "class" or definition.short_name in _CONSTRUCTORS
    return definition.outermost_function is definition and (constructs or is_callable(definition))
