"""The inputs on which to compare two functions or design classes."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import combinations, islice
from random import Random

from falsework.core.constraints import Number, Place, Relation, Rule
from falsework.core.signature import Parameter, literal_default
from falsework.core.values import Args, Value, show
from falsework.inputs import edge_cases, largest
from falsework.inputs import style as styles
from falsework.inputs.arguments import Named, calls, named
from falsework.inputs.defaults import keeps_default, with_kept_defaults, with_omitted_defaults
from falsework.inputs.domain import Domain
from falsework.inputs.evaluate import checker
from falsework.inputs.expectations import Expectation, expectations, words_of
from falsework.inputs.mutator import Mutator, Vocabulary, is_mixed
from falsework.inputs.parts import NUMBERS, Part, changed_at
from falsework.inputs.repair import Repair
from falsework.inputs.space import distinct, simplest_first
from falsework.inputs.style import Style
from falsework.inputs.terms import places_of

_SMALL = (Style(3, "small", ceiling=100), Style(2, "narrow", ceiling=100), Style(5, "small"))
_MOST_AROUND = 240
_LONGEST_AROUND = 1100
_DOUBTED_SHARE = 0.25
"""The chance that a mutation is kept though it raises a new doubt."""


class FunctionSpace:
    """An `InputSpace` that goes beyond a domain's typical inputs, and knows when it has.

    `constants` are the reference's. With `strict`, it gives no input that raises a doubt.
    """

    def __init__(
        self,
        domain: Domain,
        description: str = "",
        constants: Sequence[Value] = (),
        *,
        strict: bool = False,
    ) -> None:
        self._constants = constants
        self._domain, self._description, self._strict = domain, description, strict
        self._signature = domain.signature
        self._is_design = self._signature.kind == "design"
        self._fixed = {each.name for each in self._signature.parameters if keeps_default(each)}
        self._parts = [
            part
            for name, type_ in domain.scope.types.items()
            if name not in self._fixed
            for part in Part(name, type_).walk()
        ]
        # An unread constraint among listed ones is likely to be what rules the unusual out.
        self._only_typical = domain.is_bounded and bool(domain.constraints.unread)

    @property
    def states_largest(self) -> bool:
        return bool(self._size_limits)

    def edges(self) -> list[Args]:
        rng = Random(0)
        found = [*islice(self._draws([], [Style(0, "lowest"), Style(1, "lowest")], rng), 2)]
        for part in self._parts:
            for rules in edge_cases.rules_for(part, self._domain):
                found += self._draw_where(rules, rng)
        for base in [] if self._is_design else self._bases:
            found += self._as_inputs(self._substituted(self._named(base)))
        for given in [] if self._is_design else map(self._named, self._bases[:1]):
            for name, text in given.items():
                is_text = isinstance(text, str) and name not in self._fixed
                for odd in edge_cases.with_odd_characters(text) if is_text else ():
                    found += self._as_inputs([given | {name: odd}])
        return simplest_first(filter(self._admits, found))

    def sample(self, count: int, seed: int = 0) -> list[Args]:
        """Draw typical inputs, then those that meet every expectation, then freer ones."""
        rng = Random(seed)
        is_free = bool(self._domain.assumed or self._expected) and not self._only_typical
        typical = self._domain.sample(count // 4 if is_free else 3 * count // 4, seed)
        found = list(filter(self._admits, typical))
        if is_free:
            growing = [styles.moderate(2 + n % 8, 3 + n % 10, rng) for n in range(3 * count // 8)]
            found += filter(self._admits, self._draws(self._expected_rules, growing, rng))
        parents, rest = [*self._bases, *found[-20:]], count - len(found)
        found += self._mutants(self._examples, self._constants, rest // 2, rng, redrawn=0.2)
        found += self._mutants(parents, self._constants, count - len(found), rng, redrawn=0.7)
        found = distinct(found)
        if 4 * len(found) < 3 * count:  # the rules are such that few edits obey them
            found += filter(self._admits, self._domain.sample(count - len(found), seed + 1))
        return distinct(found)

    def around(self, constants: Sequence[Value], seed: int = 0) -> list[Args]:
        rng = Random(seed)
        placings = [
            (part, value)
            for constant in constants
            for part in self._parts
            for value in edge_cases.values_near(constant, part)
        ]
        if len(placings) > _MOST_AROUND:
            placings = rng.sample(placings, _MOST_AROUND)
        found: list[Args] = []
        for part, value in placings:
            found += self._with_value(part, value, rng)
        for rules in self._lengths_near(constants):
            found += self._draw_where(rules, rng)
        found += self._mutants([*self._bases, *found[:40]], constants, 60, rng, redrawn=0.7)
        found += self._mutants(self._examples, constants, 40, rng, redrawn=0)
        return simplest_first(filter(self._admits, found)) if constants else []

    def mutations(
        self, args: Args, constants: Sequence[Value], count: int, seed: int = 0
    ) -> list[Args]:
        parents = [args] if self._domain.valid(args) else []
        return self._mutants(parents, constants, count, Random(seed), redrawn=0.1)

    def large(self, count: int, seed: int = 0) -> list[Args]:
        if not self._domain.is_bounded:
            return []
        if self._is_design:
            return self._domain.large(count, seed)
        rules = [*self._domain.assumed, *self._expected_rules]
        drawn = largest.draw(self._domain, rules, self._size_limits, count, Random(seed))
        return [self._with_defaults(args) for args in drawn] or self._domain.large(count, seed)

    def smaller(self, args: Args) -> Iterator[Args]:
        met = [each for each in self._expected if self._meets(args, each)]
        simpler = self._domain.smaller(args, keep_assumed=self._only_typical or self._strict)
        for proposal in simpler:
            kept = proposal == self._with_defaults(proposal)
            if kept and all(self._meets(proposal, each) for each in met):
                yield proposal

    def doubt(self, args: Args) -> str:
        if not self._domain.valid(args):
            return "it does not fit the stated types and constraints"
        return next((each.doubt for each in self._expected if not self._meets(args, each)), "")

    def is_typical(self, args: Args) -> bool:
        if not self._domain.is_typical(args) or self.doubt(args):
            return False
        shows_none = any(None in given.values() for given in self._domain.shown)
        return shows_none or all(value is not None for value in args)

    def is_largest(self, args: Args) -> bool:
        return any(largest.reaches(self._size_limits, given) for given in self._calls(args))

    def untried(self, inputs: Sequence[Args]) -> tuple[str, ...]:
        given = [each for args in inputs for each in self._calls(args)]
        missing = edge_cases.untried(self._parts, given, self._domain)
        fixed = [each.name for each in self._signature.parameters if each.name in self._fixed]
        missing += [f"other values of `{name}`" for name in fixed]
        if self.states_largest and not any(largest.reaches(self._size_limits, g) for g in given):
            missing.append("the largest stated size")
        return tuple(missing)

    @cached_property
    def _size_limits(self) -> list[Relation]:
        return [] if self._is_design else largest.size_limits(self._domain)

    @cached_property
    def _expected(self) -> list[Expectation]:
        found = expectations(self._domain, self._parts, self._description, self._constants)
        for parameter in [] if self._is_design else self._signature.parameters:
            found += self._about_parameter(parameter)
        return found

    def _about_parameter(self, parameter: Parameter) -> Iterator[Expectation]:
        """Yield the doubts about a parameter that may be private, or whose type is a guess."""
        name, default = parameter.name, literal_default(parameter)
        if name in self._fixed or any(name in given for given in self._domain.shown):
            return
        if default and not parameter.keyword_only and name not in self._description:
            doubt = f"no example or description gives `{name}` another value than its default"
            yield Expectation(doubt, lambda given: given.get(name, default[0]) == default[0])
        if parameter.type.kind == "any" and not is_mixed(Part(name, parameter.type)):
            yield Expectation(f"nothing says what type `{name}` has", lambda g: name not in g)

    @cached_property
    def _expected_rules(self) -> list[Rule]:
        return [each.rule for each in self._expected if each.rule]

    @cached_property
    def _repair(self) -> Repair:
        return Repair([*self._expected_rules, *self._domain.constraints.rules])

    @cached_property
    def _repair_stated(self) -> Repair:
        return Repair(self._domain.constraints.rules)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        wording = f"{words_of(self._signature.name)}. {self._description}"
        return Vocabulary(self._parts, self._domain.shown, wording)

    @cached_property
    def _examples(self) -> list[Args]:
        """The valid examples that are small enough to edit many times."""
        small = (args for args in self._domain.examples if len(show(args, None)) < 1000)
        return list(islice(filter(self._domain.valid, small), 20))

    @cached_property
    def _bases(self) -> list[Args]:
        """A few small inputs into which single values are put: examples, then drawn ones."""
        rules = [*self._domain.assumed, *self._expected_rules]
        drawn = self._draws(rules, _SMALL * 3, Random(0))
        return [*self._examples[:3], *islice(drawn, 3)]

    def _calls(self, args: Args) -> Iterator[Named]:
        return named(self._signature, args)

    def _named(self, args: Args) -> Named:
        """Return a function's arguments by name, with the defaults that the input leaves out."""
        return next(self._calls(with_omitted_defaults(self._signature, args)))

    def _as_inputs(self, proposals: Iterable[Named]) -> Iterator[Args]:
        return (tuple(self._repair(given).values()) for given in proposals)

    def _meets(self, args: Args, expectation: Expectation) -> bool:
        return all(map(expectation.holds, self._calls(args)))

    def _admits(self, args: Args) -> bool:
        if self._strict:
            return not self.doubt(args)
        return self._domain.is_typical(args) if self._only_typical else self._domain.valid(args)

    def _with_defaults(self, args: Args) -> Args:
        return with_kept_defaults(self._signature, args)

    def _draws(self, rules: Sequence[Rule], wanted: Iterable[Style], rng: Random) -> Iterator[Args]:
        """Yield valid inputs drawn under further rules. Some leave optional parameters out."""
        parameters = self._signature.parameters
        needed = max((at + 1 for at, each in enumerate(parameters) if each.required), default=0)
        for args in self._domain.draw_under(rules, wanted, rng):
            omit = not self._is_design and rng.random() < 0.4
            yield self._with_defaults(args[:needed] if omit else args)

    def _draw_where(self, rules: Sequence[Rule], rng: Random) -> list[Args]:
        """Draw an input that obeys the rules, and as many of the expectations as go with them."""
        checks = list(map(checker, rules))
        if not all(self._domain.allows(rule) for rule in rules):
            return []
        ruled = {place for rule in rules for place in places_of(rule)}
        usual = [*self._domain.assumed, *self._expected_rules]
        elsewhere = [rule for rule in usual if ruled.isdisjoint(places_of(rule))]
        for others in ([*elsewhere, *self._expected_rules], elsewhere, []):
            for args in self._domain.draw_under([*others, *rules], _SMALL, rng):
                if all(check(given) for given in self._calls(args) for check in checks):
                    return [self._with_defaults(args)]
        return []

    def _substituted(self, base: Named) -> Iterator[Named]:
        """Yield the arguments with one at an edge of its type, or with two of them equal."""
        whole = [part for part in self._parts if not part.steps and part.name in base]
        for part in whole:
            for value in edge_cases.values_for(part, base[part.name]):
                yield base | {part.name: value}
        for one, other in islice(combinations(whole, 2), 10):
            if one.kind == other.kind:
                yield base | {other.name: deepcopy(base[one.name])}

    def _with_value(self, part: Part, value: Value, rng: Random) -> list[Args]:
        """Return an input that has this value at the part, if one can be found."""
        for base in [] if self._is_design else rng.sample(self._bases, min(2, len(self._bases))):
            given = self._named(base)
            if part.name in given:
                given[part.name] = changed_at(given[part.name], part.steps, lambda _: value, rng)
                args = next(self._as_inputs([given]))
                if self._admits(args) and value in part.values(self._named(args)):
                    return [args]
        if part.kind in NUMBERS and not part.steps:
            return self._draw_where([Relation(Place(part.name), "==", Number(value))], rng)
        return []

    def _lengths_near(self, constants: Sequence[Value]) -> Iterator[list[Rule]]:
        counts = [each for each in constants if type(each) is int and 2 < each < _LONGEST_AROUND]
        lengths = sorted({count + step for count in counts[:8] for step in (-1, 0, 1)})
        for place in self._domain.scope.of_kind("list", "tuple", "str", "linked-list")[:3]:
            for length in lengths:
                yield [Relation(self._domain.scope.length(place), "==", Number(length))]

    def _mutants(
        self,
        parents: Sequence[Args],
        constants: Sequence[Value],
        count: int,
        rng: Random,
        *,
        redrawn: float,
    ) -> list[Args]:
        """Draw changed copies of the parents. `redrawn` is the share that is changed throughout."""
        mutator = Mutator(self._vocabulary, constants, rng)
        found: dict[str, Args] = {}
        shown = {show(parent, None): self.doubt(parent) for parent in parents}
        for _ in range(max(4 * count, 150) if parents and self._parts else 0):
            if len(found) >= count:
                break
            parent = rng.choice(parents)
            change = mutator.redrawn if rng.random() < redrawn else mutator.mutated
            try:
                if self._is_design:
                    args = self._changed_calls(parent, mutator, rng)
                else:
                    keeps_order = self._strict or rng.random() > _DOUBTED_SHARE
                    repair = self._repair if keeps_order else self._repair_stated
                    args = tuple(repair(change(self._named(parent))).values())
            except (TypeError, ValueError, AttributeError, ArithmeticError):
                continue  # such as a list for a dict's key
            text = show(args, None)
            if text in shown or text in found or not self._admits(args):
                continue
            if self.doubt(args) in ("", shown[show(parent, None)]) or rng.random() < _DOUBTED_SHARE:
                found[text] = args
        return list(found.values())

    def _changed_calls(self, args: Args, mutator: Mutator, rng: Random) -> Args:
        """Return a design class's calls with one changed, and perhaps repeated or moved."""
        made = list(calls(self._signature, args))
        at = rng.randrange(len(made))
        called, values = made[at]
        given = dict(zip((each.name for each in called.parameters), values, strict=False))
        changed = (called, list(mutator.mutated(given).values()))
        if at and rng.random() < 0.5:
            made.insert(rng.randint(1, len(made)), changed)
        else:
            made[at] = changed
        return [entry.name for entry, _ in made], [list(values) for _, values in made]
