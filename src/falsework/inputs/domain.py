"""The valid inputs of one entry point."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from random import Random

from falsework.core.constraints import Constraints, Number, Relation, Rule, Trait
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.inputs import style as styles
from falsework.inputs.arguments import calls, named, typed
from falsework.inputs.assumptions import assumed
from falsework.inputs.conformity import accepts
from falsework.inputs.draw import DrawBudget, Drawing
from falsework.inputs.enumeration import every_input
from falsework.inputs.evaluate import COMPARE, checker
from falsework.inputs.mutate import mutated
from falsework.inputs.plan import Plan, sides
from falsework.inputs.scope import Scope
from falsework.inputs.shrink import simpler_arguments, simpler_calls, weight
from falsework.inputs.style import Style
from falsework.inputs.terms import places_of

_CORNERS = (
    Style(0, "lowest"),
    Style(1, "lowest"),
    Style(1, "small"),
    Style(2, "lowest"),
    Style(2, "narrow"),
    Style(4, "lowest"),
    Style(1, "highest", ceiling=100),
    Style(3, "bounds", ceiling=100),
)


class _RuleCheck:
    """A compiled rule, with the names of the parameters that it concerns."""

    def __init__(self, rule: Rule) -> None:
        self.holds = checker(rule)
        self.names = {place.name for place in places_of(rule)}


class Domain:
    """Checks, draws and shrinks the inputs of one entry point.

    An input is valid if it has the right types and obeys the stated constraints. It is typical if
    it also obeys what the examples suggest where nothing is stated.
    """

    def __init__(
        self, signature: Signature, constraints: Constraints, examples: Sequence[Args]
    ) -> None:
        self.signature = typed(signature, examples)
        self.constraints = constraints
        self.examples = list(examples)
        self.shown = [given for args in examples for given in named(self.signature, args)]
        self.scope = Scope(self.signature, ())
        self.assumed = assumed(self.scope, constraints, self.shown)
        self._stated_checks = list(map(_RuleCheck, constraints.rules))
        self._assumed_checks = list(map(_RuleCheck, self.assumed))

    @cached_property
    def is_bounded(self) -> bool:
        """Whether the description puts a number on how large anything may be."""
        return bool(self.constraints.calls) or any(
            rule.comparator in ("<", "<=") and isinstance(rule.right, Number)
            for rule in sides(self.constraints.rules)
        )

    def allows(self, rule: Rule) -> bool:
        """Return False if the rule sets a place to a number that a stated bound rules out."""
        if not isinstance(rule, Relation) or not isinstance(rule.right, Number):
            return True
        number = rule.right.value - (rule.comparator == "<")
        return rule.comparator == ">" or all(
            COMPARE[stated.comparator](number, stated.right.value)
            for stated in sides(self.constraints.rules)
            if stated.left == rule.left and isinstance(stated.right, Number)
        )

    def valid(self, args: Args) -> bool:
        """Return whether the input has the right types and obeys every stated rule."""
        return self._well_formed(args) and self._obeys(args, self._stated_checks)

    def sample(self, count: int, seed: int = 0, size: int = 10) -> list[Args]:
        """Draw distinct typical inputs: corner cases, then longer ones, up to about `size` items.

        There are fewer than `count` if the domain is small or hard to hit.
        """
        rng = Random(seed)
        found: dict[str, Args] = {}
        repeats, budget = 0, DrawBudget(100 * (count + 20) * max(size, 10))
        for turn in range(6 * count + 30 if self.signature.kind != "program" else 0):
            if len(found) >= count:
                break
            progress = min(1.0, max(len(found) / count, turn / (3 * count)))
            length = 2 + round((size - 2) * progress)
            if turn < len(_CORNERS):
                args = self._draw(_CORNERS[turn], rng, budget)
            elif self.examples and self.signature.kind == "function" and rng.random() < 0.12:
                args = mutated(rng.choice(self.examples), rng)
            else:
                args = self._draw(
                    styles.moderate(length, 2 + length + repeats // 2, rng), rng, budget
                )
            if args is None:
                continue
            if (key := repr(args)) in found:
                repeats += 1
            elif self.is_typical(args):
                found[key] = args
        return list(found.values())

    def large(
        self, count: int, seed: int = 0, cells: int = 30_000, effort: int = 12_000
    ) -> list[Args]:
        """Draw typical inputs near the stated limits, with up to about `cells` items in each.

        `effort` bounds the parts, of all the inputs together, that are drawn one by one, as rows
        and calls are. Where it runs short, there are fewer inputs or smaller ones.
        """
        slots = self._plan.slots.values()
        slow_parts = sum(slot.is_drawn_one_by_one for slot in slots) + bool(self.signature.methods)
        if slow_parts:
            cells = min(cells, effort // (5 * slow_parts * max(count, 1)))
        budget = DrawBudget(effort)
        rng = Random(seed)
        found: list[Args] = []
        for turn in range(count + 3 if self.is_bounded else 0):
            if len(found) >= count or budget.left < 0:
                break
            style = styles.large(turn, cells, rng)
            # A limit on a sum or a product is met by trying smaller inputs.
            for divisor in (1, 2, 5, 20, 100, 1000):
                room = max(cells // divisor, 10)
                args = self._draw(replace(style, size=room, cells=room), rng, budget)
                budget.left -= room // 20
                if args is not None and args not in found and self.is_typical(args):
                    found.append(args)
                    break
        return found

    def draw_under(
        self,
        rules: Sequence[Rule],
        wanted: Iterable[Style],
        rng: Random,
        budget: DrawBudget | None = None,
    ) -> Iterator[Args]:
        """Yield a valid input for each style that gives one, with every parameter of a function.

        Drawing follows `rules` in place of the assumptions, but does not check them. Without a
        `budget` for all, each input has one that suits a small input.
        """
        plan = Plan(self.scope, (*self.constraints.rules, *rules), self.shown)
        for style in wanted:
            args = self._draw(style, rng, budget or DrawBudget(3000), plan)
            if args is not None and self.valid(args):
                yield args

    def variants(self, parents: Sequence[Args], count: int, seed: int = 0) -> list[Args]:
        """Return up to `count` typical inputs that differ only a little from one of `parents`."""
        if self.signature.kind != "function" or not parents:
            return []
        rng = Random(seed)
        changed = (mutated(rng.choice(parents), rng) for _ in range(3 * count))
        return list(islice(filter(self.is_typical, changed), count))

    def whole(self, limit: int) -> list[Args] | None:
        """Return every valid input, or None if the stated rules allow more than `limit`."""
        if self.signature.kind != "function":
            return None
        plan = Plan(self.scope, self.constraints.rules, self.shown)
        listed = every_input(plan.slots, 10 * limit)
        if listed is None:
            return None
        names = [parameter.name for parameter in self.signature.parameters]
        inputs = [tuple(given[name] for name in names) for given in listed]
        valid = [args for args in inputs if self.valid(args)]
        return valid if len(valid) <= limit else None

    def smaller(self, args: Args, keep_assumed: bool = True) -> Iterator[Args]:
        """Yield valid inputs that are strictly smaller, the largest reduction first.

        With `keep_assumed`, each keeps the assumptions that `args` obeys.
        """
        if not self._well_formed(args) or self.signature.kind == "program":
            return
        if self.signature.kind == "design":
            proposals = simpler_calls(args)
        else:
            types = [parameter.type for parameter in self.signature.parameters]
            proposals = simpler_arguments(args, types, self._graphs(args))
        kept = [
            check for check in self._assumed_checks if keep_assumed and self._obeys(args, [check])
        ]
        heaviest, tried = weight(args), set()
        for proposal in proposals:
            if (key := hash(repr(proposal))) not in tried:
                tried.add(key)
                fits = self.valid(proposal) and self._obeys(proposal, kept)
                if fits and weight(proposal) < heaviest:
                    yield proposal

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self.scope, (*self.constraints.rules, *self.assumed), self.shown)

    def _graphs(self, args: Args) -> list[int]:
        """Return the positions of the arguments that are the edges of a connected graph."""
        joined = {
            rule.place.name
            for rule in self.constraints.rules
            if isinstance(rule, Trait) and rule.kind in ("tree-edges", "connected")
        }
        parameters = self.signature.parameters[: len(args)]
        return [at for at, each in enumerate(parameters) if each.name in joined]

    def is_typical(self, args: Args) -> bool:
        """Return whether the input is valid, and obeys the assumptions too."""
        return self._well_formed(args) and self._obeys(
            args, self._stated_checks + self._assumed_checks
        )

    def _obeys(self, args: Args, checks: list[_RuleCheck]) -> bool:
        made = zip(calls(self.signature, args), named(self.signature, args), strict=True)
        # What concerns only the constructor is not checked again for each of thousands of calls.
        return all(
            check.holds(given)
            for (called, _), given in made
            for check in checks
            if called is self.signature or any(p.name in check.names for p in called.parameters)
        )

    def _well_formed(self, args: Args) -> bool:
        """Return whether every call has the right number of arguments, of the right types."""
        if self.signature.kind == "program":
            return len(args) == 1 and isinstance(args[0], str)
        made = list(calls(self.signature, args))
        if self.signature.kind == "design":
            most = self.constraints.calls or len(made)
            if not made or not len(made) == len(args[0]) == len(args[1]) <= most + 1:
                return False
        return all(accepts(called, values) for called, values in made)

    def _draw(
        self, style: Style, rng: Random, budget: DrawBudget, plan: Plan | None = None
    ) -> Args | None:
        """Draw one input, which may break a rule, or return None if it cannot be finished."""
        drawing = Drawing(plan or self._plan, style, rng, budget)
        try:
            if plan and self.signature.kind == "function":
                return tuple(drawing.arguments(list(self.scope.types)).values())
            first = drawing.arguments(self._drawn_names(self.signature, rng))
            if self.signature.kind == "function":
                return tuple(first.values())
            return self._draw_calls(drawing, list(first.values()), rng)
        except (LookupError, TypeError, ValueError, ArithmeticError):
            return None  # the rules left no way to finish this input

    def _drawn_names(self, entry: Signature, rng: Random) -> list[str]:
        """Return the parameters to draw: the required ones, and those that an example passes."""
        required = sum(each.required for each in entry.parameters)
        count = required
        if required < len(entry.parameters):
            made = [call for args in self.examples for call in calls(self.signature, args)]
            count = rng.choice([len(values) for called, values in made if called is entry] or [0])
        return [each.name for each in entry.parameters[: max(count, required)]]

    def _draw_calls(self, drawing: Drawing, first: list[object], rng: Random) -> Args:
        """Draw a design class's calls, after a constructor call with the arguments `first`."""
        style, signature = drawing.style, self.signature
        shown = {name for args in self.examples if args for name in args[0]}
        methods = [each for each in signature.methods if each.name in shown] or signature.methods
        most = self.constraints.calls
        count = min(
            most or 50, style.cells if style.large else 1 + rng.randint(1, 3 * style.size + 1)
        )
        weights = [rng.random() + 0.2 + bool(method.parameters) / 2 for method in methods]
        names, values, constructed = [signature.name], [first], dict(drawing.given)
        drawing.style = replace(style, size=min(style.size, 6), cells=10) if style.large else style
        for method in rng.choices(methods, weights, k=count) if methods else ():
            drawing.given = dict(constructed)
            names.append(method.name)
            values.append(list(drawing.arguments(self._drawn_names(method, rng)).values()))
        return names, values
