"""Search for a script on which one change shows, and say what the search found."""

import ast
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from falsework.changes.definitions import Definition
from falsework.changes.find import Change
from falsework.changes.hints import read_hints
from falsework.changes.mutate import Mutator, Specimen, is_entry, specimen_of
from falsework.changes.observation import literal_value
from falsework.changes.recording import Recording
from falsework.changes.scripts import Origin, Script, Step, parts_of, read_script
from falsework.changes.sides import Focus, Sides, spans_of
from falsework.changes.signatures import Signatures
from falsework.changes.tree import SourceTree
from falsework.changes.trial import Evidence, Run, Trial
from falsework.core.values import Value
from falsework.workspace.project.copy import Overlay
from falsework.workspace.project.functions import first_line, last_line

_SEEDS = 250
_BATCH = 350
_ROUNDS = 6
_CPU = 3.0
"""Seconds that the scripts of one change may take on each side."""
_PER_ROUTE = 3


@dataclass(frozen=True)
class Ground:
    """All that the hunts of one comparison share."""

    sides: Sides
    old: SourceTree
    new: SourceTree
    callers: Mapping[Change, Mapping[Definition, int]]
    recording: Recording
    effort: float
    seed: int
    known_error: str = ""


class Hunt:
    """Scripts that take a new route through the changed code are kept, and varied further."""

    def __init__(self, ground: Ground, change: Change) -> None:
        self._calls_private = False
        self._ground, self._change = ground, change
        self._rng = Random(f"{ground.seed} {change.path} {change.name}")
        self._tree = ground.new if change.new else ground.old
        self._callers = ground.callers[change]
        others = [other for other in ground.callers if other is not change]
        self._trial = Trial(
            ground.sides,
            change,
            others,
            self._focus(),
            _reverted(ground, change),
            ground.known_error,
        )
        self._signatures = Signatures(self._tree, [*self._callers, *self._nested()])
        self._seeds = self._recorded()
        self._mutator = self._new_mutator([])
        self._altered = {c.definition.short_name for c in ground.callers if not c.keeps_signature}
        self._routes: Counter[object] = Counter()
        self._reaching: list[tuple[Specimen, Run]] = []
        self._near: list[Specimen] = []
        self._promising: set[Script] = set()
        """These leave private state differently, so a visible difference may be near."""

    @property
    def evidence(self) -> Evidence:
        return self._trial.evidence

    @property
    def is_direct(self) -> bool:
        """Whether the difference was found by using a private name, as no user would."""
        found = self.evidence.difference
        return bool(found and self._calls_private and re.search(r"\b_[^\W_]", found.call))

    async def run(self, suggested: Sequence[Script] = ()) -> None:
        """Go through the public callers. Only if they lead nowhere, call private code itself."""
        if not self._routes and (computed := await self._computed_constants()):
            self._mutator = self._new_mutator(computed)
        await self._search(suggested, _ROUNDS)
        definition = self._change.definition
        if definition.kind == "constant" and not self.evidence.difference:
            await self._read_constant()
        if not (self.evidence.agreed or self.evidence.difference or self._calls_private):
            self._calls_private = True
            await self._search(suggested, _ROUNDS // 2)

    async def _search(self, suggested: Sequence[Script], rounds: int) -> None:
        mutator, effort = self._mutator, self._ground.effort
        mutator.entries = {d: far for d, far in self._callers.items() if self._may_call(d)}
        mutator.arguments.guesses_widely = False
        end = self._trial.cpu + _CPU * effort
        await self._attempt([*suggested, *self._seeds])
        for number in range(round(rounds * effort)):
            barren = number >= 3 and not self._reaching and not self._near
            if self.evidence.difference or self._trial.cpu > end or barren:
                break
            if not await self._attempt(self._offspring()):
                break
            mutator.arguments.guesses_widely = not self._reaching

    def _new_mutator(self, computed: Sequence[Value]) -> Mutator:
        hints = read_hints(self._change.edited, self._surroundings(), computed)
        module = f"from {self._tree.module_name(self._change.definition.path)} "
        beside = [script for script in self._ground.recording.scripts if module in script.code]
        return Mutator(self._signatures, hints, {}, [*self._seeds, *beside[:_SEEDS]], self._rng)

    async def _computed_constants(self) -> list[Value]:
        """Return what is in those constants nearby that are computed, as `[10**n for ...]` is."""
        constants = [d for d in self._surroundings() if d.kind == "constant" and not d.parent]
        texts = [
            f"from {self._tree.module_name(d.path)} import {d.name}\nresult = {d.name}"
            for d in constants
            if any(
                isinstance(p, ast.BinOp | ast.Call | ast.comprehension)
                for p in d.statements[0].parts
            )
        ]
        scripts = [
            script for text in texts if (script := read_script(text, {}, Origin("signature")))
        ]
        sides = self._ground.sides
        facts = [
            seen.facts.get("result", "") for seen in await sides.run(sides.new, scripts, Focus())
        ]
        values = [value for text in facts for value in literal_value(text)]
        return [
            part for value in values for part in islice(parts_of(value), _SEEDS // 5) if part != ""
        ]

    def _recorded(self) -> list[Script]:
        """Return recorded scripts: those that may reach the change, and some that use its class."""
        recording = self._ground.recording
        reaching = [s for s, changes in recording.reaching.items() if self._change in changes]
        names = {d.short_name for d, far in self._callers.items() if far < 2 and not d.is_special}
        names |= {d.owner.short_name for d, far in self._callers.items() if far < 2 and d.owner}
        related = [script for script in recording.scripts if not names.isdisjoint(script.words)]
        others = [] if reaching or related else recording.scripts
        most = round(_SEEDS * self._ground.effort)
        groups = ((reaching, 2 * most), (related, most // 2), (others, most))
        return [script for group, count in groups for script in group[:: 1 + len(group) // count]]

    def _offspring(self) -> list[Script]:
        rng, mutator = self._rng, self._mutator
        parents, weights = self._parents()
        trusted = any(not specimen.script.origin.doubtful for specimen, _ in self._reaching)
        generated = _BATCH // 8 if trusted else _BATCH // 2 if parents else _BATCH // 3
        scripts = [script for _ in range(generated) if (script := mutator.generate())]
        for parent in rng.choices(parents, weights, k=_BATCH - generated) if parents else ():
            scripts.append(mutator.mutate(parent, rng.choice(parents)))
        rng.shuffle(scripts)
        return scripts

    def _parents(self) -> tuple[list[Specimen], list[float]]:
        """Short scripts that end well and run seldom reached statements are varied most."""
        marks = self._change.marks
        hits = Counter(mark for _, run in self._reaching for mark in marks if run.hits(mark))
        weights = []
        for specimen, run in self._reaching:
            rarity = 1 / len(self._reaching) + sum(1 / hits[m] for m in marks if run.hits(m))
            quality = 0.2 if run.new.is_accident or specimen.script.origin.doubtful else 1.0
            quality *= 1 if specimen.script.origin.varied else 3
            quality *= 4 if specimen.script in self._promising else 1
            weights.append(
                rarity * quality / (1 + len(specimen.script.code) / 300 + 300 * run.new.cpu)
            )
        # Those that only come near may still open a branch that none has taken.
        share = 0.2 if len(hits) == len(marks) else 1.0
        weight = share * (sum(weights) or 1) / max(len(self._near), 1)
        parents = [*(specimen for specimen, _ in self._reaching), *self._near]
        return parents, weights + [weight] * len(self._near)

    async def _attempt(self, scripts: Sequence[Script]) -> bool:
        """Try scripts, and keep those that do something new. Return whether any was new itself."""
        fresh = [s for s in scripts if not self._trial.knows(s) and self._is_allowed(s)]
        for run in await self._trial.attempt(fresh):
            if (
                run.new.exhausted
                or run.old.exhausted
                or "compile-error" in (run.old.ending, run.new.ending)
            ):
                continue
            hidden = self._trial.contrasts(run)
            specimen = specimen_of(run.script, run.new.facts, hidden)
            origin = run.script.origin
            route = (run.old.route, run.new.route, run.new.exception, origin.doubtful, not hidden)
            self._routes[route] += 1
            if not origin.varied or self._routes[route] <= _PER_ROUTE:
                self._mutator.note(specimen)
                if run.reaches(self._change):
                    self._reaching.append((specimen, run))
                    self._promising.update([run.script] if hidden else [])
                elif run.new.lines_by_path or run.old.lines_by_path or specimen.objects:
                    self._near.append(specimen)
        return bool(fresh)

    async def _read_constant(self) -> None:
        """Compare the value itself. That of a private constant matters only to its readers."""
        definition, arguments = self._change.definition, self._mutator.arguments
        if definition.outermost_function is definition:
            arguments.begin()
            step = Step("result", arguments.reference(definition))
            script = Script((step,), arguments.setup, Origin("signature"))
            if definition.is_public or not self.evidence.agreed:
                self._calls_private = not definition.is_public
                await self._trial.attempt([script])

    def _may_call(self, definition: Definition) -> bool:
        """A private class's methods can be called on the objects that public code returns."""
        one_sided = {c.definition for c in self._ground.callers if not (c.old and c.new)}
        exists = definition.owner is not None or definition not in one_sided
        return is_entry(definition) and exists and (definition.is_public or self._calls_private)

    def _is_allowed(self, script: Script) -> bool:
        """A private function's contract, or a signature, may change together with its callers."""
        names = [call.name for call in script.calls]
        private = any(name.startswith("_") and not name.endswith("__") for name in names)
        constructed = {
            change.definition.owner.short_name
            for change in self._ground.callers
            if change.definition.owner
            and change.definition.is_special
            and not change.keeps_signature
        }
        altered = not (self._altered | constructed).isdisjoint(names)
        return not altered and (self._calls_private or not private)

    def _nested(self) -> list[Definition]:
        definition = self._change.definition
        siblings = self._tree.definitions(definition.path).values()
        return [d for d in siblings if d.parent is definition and definition.kind == "function"]

    def _surroundings(self) -> list[Definition]:
        """Return the definition's versions, its readers, and the constants that they read."""
        change = self._change
        near = [
            *filter(None, (change.old, change.new)),
            *(mark.definition for mark in change.marks),
        ]
        near += [caller for caller, distance in self._callers.items() if distance == 1][:3]
        names = {name for definition in near for name in definition.names}
        beside = self._tree.definitions(change.definition.path).values()
        read = [d for d in beside if d.kind == "constant" and d.short_name in names]
        return list(dict.fromkeys([*near, *read]))

    def _focus(self) -> tuple[Focus, Focus]:
        """Trace every change's functions, and on the new side this one's nearest callers too."""
        ground = self._ground
        marks = [mark for change in ground.callers for mark in (*change.marks, *change.replaced)]
        old = [mark.definition for mark in marks if mark.side == "old"]
        new = [mark.definition for mark in marks if mark.side == "new"]
        (new if self._change.new else old).extend(d for d, far in self._callers.items() if far < 3)
        definition = self._change.definition
        globals_ = [d for d in self._tree.definitions(definition.path).values() if not d.parent]
        state = [
            (self._tree.module_name(d.path), d.name)
            for d in globals_
            if d.kind == "constant"
            and d.name in definition.names
            and d.name in ground.old.definitions(d.path)
        ]
        return Focus(spans_of(dict.fromkeys(old)), state), Focus(
            spans_of(dict.fromkeys(new)), state
        )


def _reverted(ground: Ground, change: Change) -> Overlay | None:
    """Return the new version with one definition as it was, if it is one statement in both."""
    old, new = change.old, change.new
    if not (old and new and change.how == "changed" and len(old.nodes) == len(new.nodes) == 1):
        return None
    was, now = old.nodes[0], new.nodes[0]
    if was.col_offset != now.col_offset or new.kind == "class":
        return None
    before, after = ground.old.text(old.path).split("\n"), ground.new.text(new.path).split("\n")
    after[first_line(now) - 1 : last_line(now)] = before[first_line(was) - 1 : last_line(was)]
    return {**ground.sides.new.overlay, new.path: "\n".join(after).encode()}
