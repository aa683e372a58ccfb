"""Bring together the inputs on which programs are compared."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

from falsework.core.attempt import Suggestions
from falsework.core.constraints import Constraints
from falsework.core.signature import Parameter, Signature, Type
from falsework.core.task import Program, Task
from falsework.core.values import Args, Value, show
from falsework.errors import InputError
from falsework.inputs import Domain, FunctionSpace, InputSpace, constants_of, with_inferred_types
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from falsework.workspace.file.screen_inputs import screened
from falsework.workspace.file.user_programs import draw_inputs
from falsework.workspace.protocol import ENOUGH, Inputs

DRAWN = 200
USERS_DRAWN = 300
WHOLE_DOMAIN = 400
LARGE = 3

_FORMAT_EXAMPLES = 50
_STRESS_CPU = 3.0
"""The user's generator draws what their reference can answer, however slow that is."""
_GENERATE = Signature("generate", parameters=(Parameter("seed", Type("int")),))
_LARGEST = replace(_GENERATE, name="largest")


def gather_inputs(
    task: Task, known: Sequence[Args], suggestions: Suggestions, sandbox: Sandbox
) -> Inputs:
    """Return the user's or the model's inputs, and those that types, examples and words give."""
    return screened(_unscreened(task, known, suggestions, sandbox), task, known, sandbox)


def _unscreened(
    task: Task, known: Sequence[Args], suggestions: Suggestions, sandbox: Sandbox
) -> Inputs:
    entry = task.spec.signature
    if entry is None:
        return Inputs()
    domain = Domain(typed_signature(task, entry, known), task.spec.constraints, known)
    if task.generator:
        inputs = _with_users_generator(task, task.generator, entry, known, sandbox)
        cases = _fresh(filter(domain.valid, suggestions.cases), [*known, *inputs.usual])
        inputs = replace(inputs, usual=(*cases, *inputs.usual))
    else:
        inputs = _drawn(task, domain, known, suggestions, sandbox)
    if suggestions.generator and "def largest(" in suggestions.generator.code:
        written = partial(_generate, suggestions.generator, _LARGEST, entry, task.seed, sandbox)
        return _with_largest(inputs, cache(lambda: list(filter(domain.valid, written()))))
    return inputs


def _with_largest(inputs: Inputs, written: Callable[[], Sequence[Args]]) -> Inputs:
    """Put a model's inputs of the largest size first. It has read the whole statement."""

    def is_written(args: Args) -> bool:
        return args in written()

    return replace(
        inputs,
        large=cache(lambda: [*written(), *(a for a in inputs.large() if not inputs.doubt(a))]),
        doubt=lambda args: "" if is_written(args) else inputs.doubt(args),
        is_largest=lambda args: is_written(args) or inputs.is_largest(args),
    )


def _drawn(
    task: Task, domain: Domain, known: Sequence[Args], suggestions: Suggestions, sandbox: Sandbox
) -> Inputs:
    entry, constraints = domain.signature, task.spec.constraints
    trusted = constraints != Constraints() and not constraints.unread
    space = _space(task, domain, known)
    if space and (whole := domain.whole(WHOLE_DOMAIN)) is not None:
        usual = _fresh(whole, known)
        return Inputs(usual, whole=True, trusted=trusted, smaller=space.smaller, doubt=space.doubt)

    generated = _generate(suggestions.generator, _GENERATE, entry, task.seed, sandbox)
    suggested = _fresh(filter(domain.valid, (*suggestions.cases, *generated)), known)
    if space is None:
        return Inputs(suggested)
    hunted = _hunted(
        space, task, vouched=[*known, *suggested] if entry.kind == "program" else known
    )
    is_guessed = constraints.unread or (entry.kind == "program" and space.doubt(known[0]))
    if is_guessed and len(suggested) >= ENOUGH:
        # Only the model read every constraint, so nothing is drawn or edited here but for size.
        return Inputs(
            suggested,
            large=hunted.large,
            doubt=hunted.doubt,
            typical=suggested.__contains__,
            untried=space.untried,
            states_largest=space.states_largest,
            is_largest=space.is_largest,
        )
    edges = _fresh(space.edges(), known)
    drawn = _fresh([*suggested, *space.sample(DRAWN, task.seed)], [*known, *edges])
    sure_first = sorted((*edges, *drawn), key=lambda args: bool(hunted.doubt(args)))
    return replace(hunted, usual=tuple(sure_first), edges=edges, trusted=trusted)


def typed_signature(task: Task, entry: Signature, examples: Sequence[Args]) -> Signature:
    """Return the signature with its open types inferred: all that inputs take from the code."""
    if task.language != "python":
        return entry
    programs = [Program(task.code, task.language), *filter(None, [task.reference])]
    codes = [program.code for program in programs if program.language == "python"]
    return with_inferred_types(entry, examples, codes)


def _space(task: Task, domain: Domain, examples: Sequence[Args]) -> InputSpace | None:
    """Return what inputs can be drawn from, or None for a program whose format is unknown."""
    if domain.signature.kind != "program":
        reference = task.reference or Program("")
        constants = constants_of(reference.code, language_named(reference.language))
        return FunctionSpace(domain, task.spec.description, constants)
    if any(len(args) != 1 for args in examples):  # it also takes arguments or files
        return None
    from falsework.intake.stdin_format import read_stdin_format

    return read_stdin_format(task.spec.description, [args[0] for args in examples])


def _hunted(space: InputSpace, task: Task, vouched: Sequence[Args]) -> Inputs:
    """Return the means of a hunt in the space. The `vouched` inputs raise no doubt."""
    count = LARGE * (2 if task.thorough else 1)
    return Inputs(
        large=cache(lambda: space.large(count, task.seed)),
        smaller=space.smaller,
        around=lambda constants: space.around(constants, task.seed),
        mutations=space.mutations,
        doubt=lambda args: "" if args in vouched else space.doubt(args),
        typical=space.is_typical,
        untried=space.untried,
        states_largest=space.states_largest,
        is_largest=space.is_largest,
    )


def _with_users_generator(
    task: Task, generator: Program, entry: Signature, known: Sequence[Args], sandbox: Sandbox
) -> Inputs:
    """Return what the generator draws, and further inputs only where they are surely valid."""
    drawn = _from_users_generator(task, generator, entry, sandbox)
    examples = [*known, *drawn[:: max(1, len(drawn) // _FORMAT_EXAMPLES)]]
    domain = Domain(typed_signature(task, entry, examples), task.spec.constraints, examples)
    space = _space(task, domain, examples)
    inputs = Inputs(_fresh(drawn, known), trusted=True, reference_cpu=_STRESS_CPU)
    if space is None or not space.states_largest:
        return inputs
    if task.spec.constraints.unread or not space.is_typical(examples[-1]):
        return replace(inputs, untried=space.untried, states_largest=True)
    hunted = _hunted(space, task, vouched=[*known, *drawn])

    def typical(draw: Callable[..., Iterable[Args]]) -> Callable[..., list[Args]]:
        return lambda *arguments: list(filter(space.is_typical, draw(*arguments)))

    return replace(
        hunted,
        usual=inputs.usual,
        trusted=True,
        reference_cpu=_STRESS_CPU,
        around=typical(hunted.around),
        mutations=typical(hunted.mutations),
        smaller=lambda args: filter(space.is_typical, space.smaller(args)),
        typical=inputs.typical,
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
    task: Task, generator: Program, entry: Signature, sandbox: Sandbox
) -> list[Args]:
    """Draw many inputs, so that a small one is had without editing any."""
    count = USERS_DRAWN * (10 if task.thorough else 1)
    printed = draw_inputs(
        generator, range(task.seed * count + 1, (task.seed + 1) * count + 1), sandbox
    )
    if entry.kind == "program":
        return [(text,) for text in printed]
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
    return drawn


def _generate(
    generator: Program | None, function: Signature, entry: Signature, seed: int, sandbox: Sandbox
) -> list[Args]:
    """Return what one function of a model's generator draws."""
    if generator is None:
        return []
    count, cpu = (LARGE, _STRESS_CPU) if function is _LARGEST else (DRAWN // 2, 0.5)
    seeds = [(seed * DRAWN + index,) for index in range(count)]
    language = language_named(generator.language)
    drawn = []
    with closing(language.run(sandbox, generator.code, function, seeds, Conditions(cpu))) as runs:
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
