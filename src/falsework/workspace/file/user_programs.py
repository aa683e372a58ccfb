"""The user's own input generator and answer checker, which are programs like any other."""

import json
import re
from contextlib import closing

from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature
from falsework.core.task import Program
from falsework.core.values import Args, Value, to_json
from falsework.errors import InputError
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox

_PROGRAM = Signature("main", "program")
_CPU = 10.0
_ACCEPTED_BY_KATTIS = "exit status 42"
_REFUSES = re.compile(r"\s*(wa|pe|no|wrong|incorrect|fail(ed)?|false|rejected)\b", re.I)


def draw_inputs(generator: Program, seeds: range, sandbox: Sandbox) -> list[str]:
    """What the generator prints for each seed, until it has had its share of time."""
    calls: list[Args] = [("", (str(seed),), {}) for seed in seeds]
    language = language_named(generator.language)
    drawn, spent = [], 0.0
    with closing(language.run(sandbox, generator.code, _PROGRAM, calls, Conditions(_CPU))) as runs:
        for seed, outcome in zip(seeds, runs, strict=False):
            if not outcome.returned or not outcome.value.strip():
                cause = _cause(outcome) if not outcome.returned else "it printed nothing"
                raise InputError(f"The generator failed with the seed {seed}: {cause}.")
            drawn.append(outcome.value)
            if (spent := spent + outcome.cpu) > _CPU:
                break
    return drawn


def accepts(checker: Program, args: Args, expected: Value, actual: Value, sandbox: Sandbox) -> bool:
    """Run `checker INPUT OUTPUT ANSWER`. A checker that refuses the answer itself is broken."""
    if _refusal(checker, args, expected, actual, sandbox) is None:
        return True
    if cause := _refusal(checker, args, expected, expected, sandbox):
        raise InputError(
            f"The checker refuses even the expected answer ({cause}). It is run as "
            "`checker INPUT OUTPUT ANSWER`, and accepts by exiting with 0."
        )
    return False


def _refusal(
    checker: Program, args: Args, expected: Value, actual: Value, sandbox: Sandbox
) -> str | None:
    whole = len(args) == 1 and all(isinstance(v, str) for v in (*args, expected, actual))
    values = {"input.txt": args[0] if whole else args, "output.txt": actual, "answer.txt": expected}
    files = {name: v if whole else json.dumps(to_json(v)) for name, v in values.items()}
    call = (files["output.txt"], tuple(files), files)
    language = language_named(checker.language)
    (outcome,) = language.run(sandbox, checker.code, _PROGRAM, [call], Conditions(_CPU))
    if outcome.ending in ("compile-error", "time-limit", "memory-limit"):
        raise InputError(f"The checker failed: {_cause(outcome)}.")
    if outcome.returned:
        return outcome.value.strip()[:80] if _REFUSES.match(outcome.value) else None
    return None if _ACCEPTED_BY_KATTIS in outcome.error else _cause(outcome)


def _cause(outcome: Behaviour) -> str:
    return (outcome.error or outcome.ending) + (f" at line {outcome.line}" if outcome.line else "")
