"""Search for a script on which one change shows."""

import re
import time
from collections.abc import Sequence
from random import Random

from falsework.changes.callers import called_as
from falsework.changes.corpus import Corpus
from falsework.changes.definitions import Definition
from falsework.changes.find import Change
from falsework.changes.hints import read_hints
from falsework.changes.mutate import Mutator, is_entry, specimen_of
from falsework.changes.scripts import Origin, Script, Step
from falsework.changes.signatures import Signatures
from falsework.changes.surroundings import Context, Surroundings
from falsework.changes.trial import Evidence, Trial
from falsework.core.values import Value

_BATCH = 350
_ROUNDS = 6
_ROUNDS_WITHOUT_A_LEAD = 3
_ROUNDS_FOR_A_HELPER = 2
"""For an added or removed definition that was already run in the hunts for its callers."""
_CPU = 3.0
"""Seconds that the scripts of one change may take on each side."""
_PRIVATE_NAME = re.compile(r"\b_[^\W_]")


class Hunt:
    """Scripts that take a new route through the changed code are kept, and varied further."""

    def __init__(
        self,
        context: Context,
        around: Surroundings,
        change: Change,
        computed: Sequence[Value],
        seconds: float,
    ) -> None:
        """`computed` holds the values of constants that only running the code can show.

        After `seconds` it stops, though not before it has tried some inputs.
        """
        self._deadline = time.monotonic() + seconds
        self._context, self._around, self._change = context, around, change
        self._rng = Random(f"{context.seed} {change.path} {change.name}")
        self._corpus = Corpus(change)
        self._calls_private = False
        self._trial = Trial(
            context.sides,
            change,
            others=[other for other in context.callers if other is not change],
            focus=around.focus(),
            reverted=around.reverted(),
            known_error=context.known_error,
        )
        readers = [user for variable in around.variables for user in around.tree.users(variable)]
        self._mutator = Mutator(
            signatures=Signatures(around.tree, [*around.callers, *around.nested_functions]),
            hints=read_hints(
                change.edited, around.definitions, [*computed, *around.attribute_names]
            ),
            recorded=around.examples,
            readers=[d for d in readers if d.function and not d.parent and d.is_public],
            rng=self._rng,
        )
        self._one_sided = {c.definition for c in context.callers if not (c.old and c.new)}
        self._new_signatures = {
            name
            for other in context.callers
            if not other.keeps_signature
            for name in (other.definition.short_name, called_as(other.definition))
        }

    @property
    def evidence(self) -> Evidence:
        return self._trial.evidence

    @property
    def is_direct(self) -> bool:
        """Whether the difference was found by using a private name, as no user would."""
        found = self.evidence.difference
        return bool(found and self._calls_private and _PRIVATE_NAME.search(found.call))

    async def run(self, suggested: Sequence[Script] = ()) -> None:
        """Go through the public callers. Only if they lead nowhere, call private code itself."""
        is_helper = (
            self._change.definition in self._one_sided and self._change in self._context.leads
        )
        await self._search(suggested, _ROUNDS_FOR_A_HELPER if is_helper else _ROUNDS)
        if self._change.definition.kind == "constant" and not self.evidence.difference:
            await self._read_constant()
        if not (self.evidence.agreed or self.evidence.difference or self._calls_private):
            self._calls_private = True
            await self._search(suggested, _ROUNDS // 2)

    async def _search(self, suggested: Sequence[Script], rounds: int) -> None:
        mutator, effort = self._mutator, self._context.effort
        callers = self._around.callers.items()
        mutator.entries = {
            caller: distance for caller, distance in callers if self._may_call(caller)
        }
        end = self._trial.cpu + _CPU * effort
        await self._attempt([*suggested, *self._around.seeds])
        for number in range(round(rounds * effort)):
            has_lead = self._corpus or number < _ROUNDS_WITHOUT_A_LEAD
            is_late = time.monotonic() > self._deadline and (number > 0 or self.evidence.agreed)
            if self.evidence.difference or self._trial.cpu > end or is_late or not has_lead:
                break
            mutator.arguments.guesses_widely = number > 0 and not self._corpus.reaches
            if not await self._attempt(self._new_scripts()):
                break

    def _new_scripts(self) -> list[Script]:
        """Return some scripts made from signatures, and the rest varied from those that ran."""
        rng, mutator = self._rng, self._mutator
        generated = _BATCH // 8 if self._corpus.has_sure_types else _BATCH // 3
        scripts = [script for _ in range(generated) if (script := mutator.generate())]
        if self._corpus:
            parents, weights = self._corpus.weighted()
            chosen = rng.choices(parents, weights, k=_BATCH - generated)
            scripts += [mutator.mutate(parent, rng.choice(parents)) for parent in chosen]
        rng.shuffle(scripts)  # a batch that takes too long loses its end
        return scripts

    async def _attempt(self, scripts: Sequence[Script]) -> bool:
        """Try scripts, and keep those that do something new. Return whether any was untried."""
        untried = [s for s in scripts if not self._trial.knows(s) and self._is_allowed(s)]
        for run in await self._trial.attempt(untried):
            specimen = specimen_of(run.script, run.new.facts, hidden=self._trial.contrasts(run))
            if self._corpus.add(specimen, run):
                self._mutator.note(specimen)
                for other in filter(run.reaches, self._context.callers):
                    self._context.leads.setdefault(other, []).append(run.script)
        return bool(untried)

    async def _read_constant(self) -> None:
        """Compare the value itself. That of a private constant matters only to its readers."""
        definition, arguments = self._change.definition, self._mutator.arguments
        is_local = definition.outermost_function is not definition
        if is_local or (self.evidence.agreed and not definition.is_public):
            return
        arguments.begin()
        step = Step("result", arguments.reference(definition))
        self._calls_private = not definition.is_public
        await self._trial.attempt([Script((step,), arguments.setup, Origin("signature"))])

    def _may_call(self, definition: Definition) -> bool:
        """A method that one version lacks may still be inherited there, or have its syntax."""
        exists = definition.owner is not None or definition not in self._one_sided
        return is_entry(definition) and exists and (definition.is_public or self._calls_private)

    def _is_allowed(self, script: Script) -> bool:
        """A private function's contract, or a signature, may change together with its callers."""
        names = [call.name for call in script.calls]
        is_private = any(map(_PRIVATE_NAME.match, names))
        return self._new_signatures.isdisjoint(names) and (self._calls_private or not is_private)
