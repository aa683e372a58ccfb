"""Work that every submission would repeat, done once: inputs, references' runs, model replies.

All of it stays in this process. A submission is sent its own code and its inputs, and no more.
"""

import asyncio
import hashlib
import io
import math
import pickle
import threading
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.signature import Signature
from falsework.core.task import Case, Program, Script, Surroundings, Task
from falsework.core.usage import Usage
from falsework.core.values import Args
from falsework.errors import ModelError
from falsework.languages import Conditions
from falsework.models import Model, Reply, Request, profile_of
from falsework.sandbox import Sandbox
from falsework.workspace.file.callee import Execute, FileCallee
from falsework.workspace.file.collect_inputs import typed_signature
from falsework.workspace.protocol import Inputs, Workspace

T = TypeVar("T")
P = ParamSpec("P")

_MOST_OUTCOMES = 20_000
_MOST_DRAWS = 1_000


class Memo(Generic[T]):
    """Values by key. Past `size` of them, the one that has gone unused longest is dropped."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[bytes, T] = OrderedDict()
        self._locks: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    def get(self, key: bytes) -> T | None:
        if key in self._values:
            self._values.move_to_end(key)
        return self._values.get(key)

    def put(self, key: bytes, value: T) -> T:
        self._values[key] = value
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return value

    def lock(self, key: bytes) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())

    async def once(self, key: bytes, make: Callable[[], Awaitable[T]]) -> T:
        """Return the key's value. One caller makes it, and the next if that one is cancelled."""
        async with self.lock(key):
            known = self.get(key)
            return self.put(key, await make()) if known is None else known


class Outcomes(Memo[Behaviour]):
    """What programs did on single inputs. A call that ended would end alike with more time."""

    def recall(self, key: bytes, cpu: float) -> Behaviour | None:
        known = self.get(key)
        return known if known and known.cpu <= cpu else self.get(_digest(key, cpu))

    def remember(self, key: bytes, cpu: float, outcome: Behaviour) -> Behaviour:
        in_time = outcome.ending != "time-limit" and outcome.cpu <= cpu
        return self.put(key if in_time else _digest(key, cpu), outcome)


@dataclass(frozen=True)
class SharedRuns:
    inputs: Memo[Inputs] = field(default_factory=lambda: Memo(16))
    answers: Outcomes = field(default_factory=lambda: Outcomes(_MOST_OUTCOMES))
    """What a reference did on one input or one test script."""
    sessions: Memo[list[Behaviour]] = field(default_factory=lambda: Memo(64))
    """What it did on calls that depend on each other."""


class SharingCallee(FileCallee):
    """A submission's callee, which takes its inputs and its references' answers from `shared`."""

    def __init__(
        self,
        task: Task,
        workspace: Workspace,
        sandbox: Sandbox,
        execute: Execute,
        *,
        shared: SharedRuns,
        first: Sequence[Args],
        references: dict[Program, Patch],
    ) -> None:
        """`first` are tried before the usual inputs. `references` collects those that are used."""
        super().__init__(task, workspace, sandbox, execute)
        self._shared, self._first = shared, tuple(first)
        self._references = references
        self._own_inputs: dict[bytes, Inputs] = {}
        self._own_answers = Outcomes(_MOST_OUTCOMES)

    def stand_in(self, reference: Program) -> Patch:
        return self._references.setdefault(reference, super().stand_in(reference))

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        key = _digest(suggestions)
        if key not in self._own_inputs:
            recipe = _digest(suggestions, await self._recipe())
            inputs = await self._shared.inputs.once(recipe, partial(self._gather, suggestions))
            if self._first and not inputs.whole:
                others = (args for args in inputs.usual if args not in self._first)
                inputs = replace(inputs, usual=(*self._first, *others))
            self._own_inputs[key] = inputs
        return self._own_inputs[key]

    async def run(
        self,
        patch: Patch,
        inputs: Sequence[Args],
        conditions: Conditions,
        max_timeouts: int,
        budget: float = math.inf,
    ) -> list[Behaviour]:
        run = partial(
            super().run, patch, conditions=conditions, max_timeouts=max_timeouts, budget=budget
        )
        is_reference = patch in self._references.values()
        # A submission is hunted in beside the reference and then alone, on much the same inputs.
        is_hunted = conditions.cover and not conditions.keep_state
        if conditions.spare or not (is_reference or is_hunted):
            return await run(inputs)
        setting = self._setting(patch, conditions)
        keys = [_digest(setting, args) for args in inputs]
        cpu, batch = (
            cast(float, conditions.cpu),
            _digest(keys, conditions.cpu, max_timeouts, budget),
        )
        if conditions.keep_state:
            return await self._shared.sessions.once(batch, partial(run, inputs))
        answers = self._shared.answers if is_reference else self._own_answers
        async with answers.lock(batch):
            outcomes = [answers.recall(key, cpu) for key in keys]
            wanted = _length_within(outcomes, max_timeouts, budget)
            missing = [at for at in range(wanted) if outcomes[at] is None]
            fresh = await run([inputs[at] for at in missing])
            for at, outcome in zip(missing, fresh, strict=False):
                outcomes[at] = answers.remember(keys[at], cpu, outcome)
        # The first gap is where the run was cut short.
        end = missing[len(fresh)] if len(fresh) < len(missing) else len(outcomes)
        return list(filter(None, outcomes[: _length_within(outcomes[:end], max_timeouts, budget)]))

    async def run_script(self, patch: Patch, script: Script, conditions: Conditions) -> Behaviour:
        run = partial(super().run_script, patch, script, conditions)
        if patch not in self._references.values():
            return await run()
        key = _digest(self._setting(patch, conditions), script, conditions.cpu)
        return await self._shared.answers.once(key, run)

    def _setting(self, patch: Patch, conditions: Conditions) -> bytes:
        """Return a key for a program and how it is called, less the limit and the file's name."""
        general = replace(conditions, cpu=0.0, surroundings=Surroundings())
        modules = self.task.surroundings.modules
        return _digest(self.program(patch), _as_called(self.signature), general, modules)

    async def _gather(self, suggestions: Suggestions) -> Inputs:
        """Return the inputs, made to remember what hunts draw from them."""
        inputs = await super().inputs(suggestions)
        return replace(
            inputs, around=_remembering(inputs.around), mutations=_remembering(inputs.mutations)
        )

    async def _recipe(self) -> object:
        """Return all that the inputs are drawn from, as far as submissions differ in it."""
        task, entry = self.task, self.signature
        report = await self._workspace.test(ORIGINAL)
        called = [args for check in report.checks for args, _ in check.outcome.calls]
        if task.generator and entry:
            return task.tests, called, entry.kind, [each.required for each in entry.parameters]
        known = [test.args for test in task.tests if isinstance(test, Case)] + called
        typed = entry and replace(typed_signature(task, entry, known), stub="")
        return task.tests, called, replace(task.spec, signature=typed)


class SharedReplies:
    """A model that is asked each question once. A blind reference is one question for a class."""

    def __init__(self, model: Model) -> None:
        self.name, self.local, self.profile = model.name, model.local, profile_of(model)
        self._model = model
        self._replies: Memo[Reply] = Memo(4096)
        self._refusal: ModelError | None = None

    @property
    def context(self) -> int | None:
        return self._model.context

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._model.price(input_tokens, output_tokens)

    async def answer(self, request: Request) -> Reply:
        """Return the reply. Only the first to ask is charged for it."""
        key = _digest(request)
        async with self._replies.lock(key):
            if known := self._replies.get(key):
                return replace(known, usage=Usage())
            if self._refusal:
                raise self._refusal
            try:
                return self._replies.put(key, await self._model.answer(request))
            except ModelError as error:
                self._refusal = error if error.permanent else None
                raise

    async def aclose(self) -> None:
        """Leave the model open for the other submissions."""


def _remembering(draw: Callable[P, Sequence[Args]]) -> Callable[P, Sequence[Args]]:
    """Return a seeded draw that is made once for equal arguments, which need not be hashable."""
    drawn: Memo[Sequence[Args]] = Memo(_MOST_DRAWS)
    lock = threading.Lock()  # hunts draw in threads

    def once(*args: P.args, **named: P.kwargs) -> Sequence[Args]:
        key = _digest(args, named)
        with lock:
            known = drawn.get(key)
        if known is None:
            known = draw(*args, **named)
            with lock:
                drawn.put(key, known)
        return known

    return once


def _as_called(entry: Signature | None) -> Signature | None:
    """Return the signature without the names that a call does not use."""
    if entry is None:
        return None
    parameters = (p if p.keyword_only else replace(p, name="") for p in entry.parameters)
    return replace(entry, parameters=tuple(parameters), stub="")


def _length_within(outcomes: Sequence[Behaviour | None], max_timeouts: int, budget: float) -> int:
    """Return how many inputs a run gets through, as far as the known outcomes tell."""
    timeouts, spent = 0, 0.0
    for count, outcome in enumerate(outcomes, 1):
        if outcome:
            timeouts += outcome.ending in ("time-limit", "memory-limit")
            spent += outcome.cpu
        if timeouts >= max_timeouts or spent > budget:
            return count
    return len(outcomes)


def _digest(*parts: object) -> bytes:
    """Return a key for equal values. Pickle's memo is off, as it tells equal strings apart."""
    data = io.BytesIO()
    pickler = pickle.Pickler(data)
    pickler.fast = True
    pickler.dump(parts)
    return hashlib.blake2b(data.getbuffer(), digest_size=16).digest()
