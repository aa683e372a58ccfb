"""Bring together the inputs on which programs are compared."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache

from falsework.core.attempt import Suggestions
from falsework.core.constraints import Constraints
from falsework.core.signature import Parameter, Signature, Type
from falsework.core.task import Program, Task
from falsework.core.values import Args, Value, show
from falsework.errors import InputError
from falsework.inputs import Domain
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from falsework.workspace.file.user_programs import draw_inputs
from falsework.workspace.protocol import ENOUGH, Inputs

DRAWN = 200
USERS_DRAWN = 300
WHOLE_DOMAIN = 400
LARGE = 2

_STRESS_CPU = 3.0
"""The user's generator draws what their reference can answer, however slow that is."""
_GENERATE = Signature("generate", parameters=(Parameter("seed", Type("int")),))


def gather_inputs(
    task: Task, known: Sequence[Args], suggestions: Suggestions, sandbox: Sandbox
) -> Inputs:
    """The model's cases and generator, and what types, examples and constraints give."""
    entry, constraints = task.spec.signature, task.spec.constraints
    if entry is None:
        return Inputs()
    if task.generator:
        return _from_users_generator(task, task.generator, entry, known, sandbox)
    domain = Domain(entry, constraints, known)
    trusted = constraints != Constraints() and not constraints.unread
    if (whole := domain.whole(WHOLE_DOMAIN)) is not None:
        return Inputs(_fresh(whole, known), whole=True, trusted=trusted, smaller=domain.smaller)

    generated = _generate(suggestions.generator, entry, task.seed, sandbox)
    suggested = [args for args in (*suggestions.cases, *generated) if domain.valid(args)]
    if constraints.unread and len(usual := _fresh(suggested, known)) >= ENOUGH:
        # Only the model read every constraint, so an input drawn or edited here may be invalid.
        return Inputs(usual)
    return Inputs(
        _fresh([*suggested, *domain.sample(DRAWN, task.seed)], known),
        trusted=trusted,
        large=cache(lambda: domain.large(LARGE, task.seed)),
        smaller=domain.smaller,
    )


def as_args(value: Value, entry: Signature) -> Args | None:
    """Read what a model offers as one input: arguments in order or by name, or the only one."""
    if entry.kind == "program":
        return (value,) if isinstance(value, str) else _sole_text(value)
    names = ["names", "arguments"] if entry.kind == "design" else [p.name for p in entry.parameters]
    if isinstance(value, dict) and value and set(value) == set(names[: len(value)]):
        return tuple(value[name] for name in names[: len(value)])
    least = len(names) if entry.kind == "design" else sum(p.required for p in entry.parameters)
    if isinstance(value, list | tuple) and least <= len(value) <= len(names):
        return tuple(value)
    return (value,) if least == 1 else None


def _sole_text(value: Value) -> Args | None:
    sole = isinstance(value, list | tuple) and len(value) == 1 and isinstance(value[0], str)
    return tuple(value) if sole else None


def _from_users_generator(
    task: Task, generator: Program, entry: Signature, known: Sequence[Args], sandbox: Sandbox
) -> Inputs:
    """An edited input may be invalid, so a small one is had by drawing many and sorting them."""
    count = USERS_DRAWN * (10 if task.thorough else 1)
    printed = draw_inputs(
        generator, range(task.seed * count + 1, (task.seed + 1) * count + 1), sandbox
    )
    if entry.kind == "program":
        return Inputs(
            _fresh(((text,) for text in printed), known), trusted=True, reference_cpu=_STRESS_CPU
        )
    drawn = []
    for text in printed:
        try:
            args = as_args(json.loads(text), entry)
        except (ValueError, RecursionError):
            args = None
        if args is None:
            raise InputError(
                f"The generator printed {show(text, 60)}. For {entry.qualified}, it must print "
                "the arguments as a JSON list."
            )
        drawn.append(args)
    return Inputs(_fresh(drawn, known), trusted=True, reference_cpu=_STRESS_CPU)


def _generate(
    generator: Program | None, entry: Signature, seed: int, sandbox: Sandbox
) -> list[Args]:
    if generator is None:
        return []
    seeds = [(seed * DRAWN + index,) for index in range(DRAWN // 2)]
    language = language_named(generator.language)
    drawn = []
    with closing(language.run(sandbox, generator.code, _GENERATE, seeds, Conditions(0.5))) as runs:
        for outcome in runs:
            if outcome.ending not in ("returned", "raised"):
                break
            if outcome.returned and (args := as_args(outcome.value, entry)) is not None:
                drawn.append(args)
    return drawn


def _fresh(inputs: Iterable[Args], known: Sequence[Args]) -> tuple[Args, ...]:
    by_text = {show(args, None): args for args in inputs}
    for args in known:
        by_text.pop(show(args, None), None)
    return tuple(by_text[text] for text in sorted(by_text, key=len))
