"""Make every generated input valid, or drop it, before any program is judged on it."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from falsework.core.task import Task
from falsework.core.values import Args, show
from falsework.events import Notice, emit
from falsework.languages.native.lengths import lengths_of, with_lengths
from falsework.sandbox import Sandbox
from falsework.workspace.file.user_programs import InputValidators
from falsework.workspace.protocol import Inputs

_BATCH_SECONDS = 15.0
"""Inputs that slow validators have not reached by then are dropped."""


def screened(inputs: Inputs, task: Task, known: Sequence[Args], sandbox: Sandbox) -> Inputs:
    """Return the inputs with each of their sources screened. `known` are the user's own.

    A whole program's inputs must pass the problem's validators. In C and C++, a length parameter
    must suit its array.
    """
    entry = task.spec.signature
    if entry is None:
        return inputs
    if task.language in ("c", "cpp") and (lengths := lengths_of(entry, known)):
        return _through(inputs, lambda args: with_lengths(args, lengths))
    validators = InputValidators(task.input_validators, known, sandbox)
    if entry.kind != "program" or not validators.in_use:
        return inputs

    def validated(args: Args) -> Args | None:
        return next((each for each in (args, _tidied(args)) if validators.accept(each)), None)

    valid = _through(inputs, validated)
    if inputs.usual and not valid.usual:
        emit(Notice("The input validators refuse every generated input, so none is used."))
    if task.has_unused_validators or not validators.all_in_use:
        return valid
    # The problem itself says that these are valid, however little they resemble its samples.
    return replace(valid, trusted=True, doubt=lambda _: "", typical=lambda _: True)


def _through(inputs: Inputs, screen: Callable[[Args], Args | None]) -> Inputs:
    """Return the inputs with `screen` applied to all that they hold or will draw."""

    def each(drawn: Iterable[Args]) -> Iterator[Args]:
        seen, deadline = set(), time.monotonic() + _BATCH_SECONDS
        for args in drawn:
            valid = screen(args)
            if valid is not None and (text := show(valid, None)) not in seen:
                seen.add(text)
                yield valid
            if time.monotonic() > deadline:
                return

    return replace(
        inputs,
        usual=tuple(each(inputs.usual)),
        edges=tuple(each(inputs.edges)),
        large=cache(lambda: list(each(inputs.large()))),
        smaller=lambda args: (less for less in each(inputs.smaller(args)) if less != args),
        around=lambda constants: list(each(inputs.around(constants))),
        mutations=lambda *given: list(each(inputs.mutations(*given))),
        screen=screen,
    )


def _tidied(args: Args) -> Args:
    """Return an input with the exact line ends on which validators insist."""
    return (re.sub(r"(?<! ) ++$", "", args[0], flags=re.M).rstrip("\n") + "\n", *args[1:])
