"""The user's generator, answer checker and input validators, each run by its own convention."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, partial

from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature
from falsework.core.task import Program
from falsework.core.values import Args, Value, to_json
from falsework.errors import InputError
from falsework.events import Notice, emit
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from falsework.workspace.answers import Match

_PROGRAM = Signature("main", "program")
_CPU = 10.0
_CONDITIONS = Conditions(_CPU, sanitize=False)
_KATTIS_ACCEPTS, _KATTIS_REJECTS = 42, 43
_SAMPLES_TRIED = 3
_TESTLIB_FAILS = 3
"""The checker found a fault on the judge's side, such as an output that beats the answer."""
_EXIT_STATUS = re.compile(r"exit(?:ed with)? status (\d+)")
_NAMES_FEEDBACK = re.compile(r"judgemessage|teammessage|feedback_?dir", re.I)
_REFUSES = re.compile(r"\s*(wa|pe|no|wrong|incorrect|fail(ed)?|false|rejected)\b", re.I)
_CONVENTIONS = (
    "It is run as `checker INPUT OUTPUT ANSWER` and accepts by exiting with 0, or as "
    "`checker INPUT ANSWER FEEDBACK_DIR < OUTPUT` and accepts by exiting with 42."
)


def draw_inputs(generator: Program, seeds: range, sandbox: Sandbox) -> list[str]:
    """Return what the generator prints for each seed, until it has had its share of time."""
    calls: list[Args] = [("", (str(seed),), {}) for seed in seeds]
    language = language_named(generator.language)
    drawn, spent = [], 0.0
    with closing(language.run(sandbox, generator.code, _PROGRAM, calls, _CONDITIONS)) as runs:
        for seed, outcome in zip(seeds, runs, strict=False):
            if not outcome.returned or not outcome.value.strip():
                cause = _cause(outcome) if not outcome.returned else "it printed nothing"
                raise InputError(f"The generator failed with the seed {seed}: {cause}.")
            drawn.append(outcome.value)
            if (spent := spent + outcome.cpu) > _CPU:
                break
    return drawn


def check_answer(
    checker: Program, args: Args, expected: Value, actual: Value, sandbox: Sandbox
) -> Match:
    """Return the checker's verdict on an answer. One that refuses the expected answer is broken.

    Its convention shows in how it ends. Only a checker that exits with 42 can be Kattis's, and
    only one that does so when its third argument is a folder.
    """
    is_text = len(args) == 1 and all(isinstance(value, str) for value in (*args, expected, actual))
    values: Args = (args[0] if is_text else args, expected, actual)
    given, answer, output = (value if is_text else json.dumps(to_json(value)) for value in values)
    as_testlib = partial(_run_as_testlib, checker, sandbox, given)
    as_kattis = partial(_run_as_kattis, checker, sandbox, given)

    if _NAMES_FEEDBACK.search(checker.code):
        status = _status(as_kattis(answer, output))
        if status in (_KATTIS_ACCEPTS, _KATTIS_REJECTS):
            return "same" if status == _KATTIS_ACCEPTS else "different"

    outcome = as_testlib(answer, output)
    if _status(outcome) == _KATTIS_ACCEPTS:
        # In this order, a Kattis validator has only compared the output with itself.
        if _status(as_kattis(answer, output)) == _KATTIS_ACCEPTS:
            return "same"
        return "different" if _status(as_kattis(output, output)) == _KATTIS_ACCEPTS else "same"
    if _refusal(outcome) is None:
        return "same"

    cause = _refusal(as_testlib(answer, answer))
    if cause is None:
        blames_judge = _status(outcome) == _TESTLIB_FAILS and "registerTestlibCmd" in checker.code
        return "undecided" if blames_judge else "different"
    if _status(as_kattis(answer, output)) == _KATTIS_ACCEPTS:
        return "same"
    if _status(as_kattis(answer, answer)) == _KATTIS_ACCEPTS:
        return "different"
    raise InputError(f"The checker refuses even the expected answer ({cause}). {_CONVENTIONS}")


def _run_as_testlib(
    checker: Program, sandbox: Sandbox, given: str, answer: str, output: str
) -> Behaviour:
    files = {"input.txt": given, "output.txt": output, "answer.txt": answer}
    return _run(checker, "checker", sandbox, (output, (*files, *checker.arguments), files))


def _run_as_kattis(
    checker: Program, sandbox: Sandbox, given: str, answer: str, output: str
) -> Behaviour:
    files = {"input.txt": given, "answer.txt": answer}
    return _run(checker, "checker", sandbox, (output, (*files, "./", *checker.arguments), files))


def _refusal(outcome: Behaviour) -> str | None:
    """Return why a checker that was run in testlib's order refused, or None if it accepted."""
    if outcome.returned:
        return outcome.value.strip()[:80] if _REFUSES.match(outcome.value) else None
    return None if _status(outcome) == _KATTIS_ACCEPTS else _cause(outcome)


class InputValidators:
    """A problem's input validators. Each reads an input from stdin, and is asked about it once.

    Kattis's accept by exiting with 42 and testlib's with 0. The samples show which. A validator
    that refuses a sample is not used, and a notice says so.
    """

    def __init__(
        self, validators: Sequence[Program], samples: Sequence[Args], sandbox: Sandbox
    ) -> None:
        self._validators, self._samples, self._sandbox = validators, samples, sandbox
        self._verdicts: dict[str, bool] = {}

    @property
    def in_use(self) -> bool:
        return bool(self._tests)

    @property
    def all_in_use(self) -> bool:
        return len(self._tests) == len(self._validators)

    def accept(self, args: Args) -> bool:
        """Return whether every validator accepts a whole program's input."""
        if not self._tests or not isinstance(args[0], str):
            return True
        if args[0] not in self._verdicts:
            self._verdicts[args[0]] = all(accepts(args[0]) for accepts in self._tests)
        return self._verdicts[args[0]]

    @cached_property
    def _tests(self) -> list[Callable[[str], bool]]:
        tests: list[Callable[[str], bool]] = []
        for validator in self._validators:
            try:
                tests.append(partial(self._accepts, validator, self._accepting_status(validator)))
            except InputError as error:
                emit(Notice(f"{error} It does not screen the generated inputs."))
        return tests

    def _accepting_status(self, validator: Program) -> int:
        # A sample that was pasted may have lost the line end on which validators insist.
        texts = [args[0].rstrip("\n") + "\n" for args in self._samples[:_SAMPLES_TRIED]]
        outcomes = [self._validate(validator, text) for text in texts]
        for outcome in outcomes:
            if _status(outcome) not in (0, _KATTIS_ACCEPTS):
                raise InputError(f"An input validator refuses a sample: {_cause(outcome)}.")
        if outcomes:
            return _KATTIS_ACCEPTS if _KATTIS_ACCEPTS in map(_status, outcomes) else 0
        self._validate(validator, "")  # which shows that it compiles
        is_kattis = "registerValidation" not in validator.code and "42" in validator.code
        return _KATTIS_ACCEPTS if is_kattis else 0

    def _accepts(self, validator: Program, status: int, text: str) -> bool:
        try:
            return _status(self._validate(validator, text)) == status
        except InputError:  # an invalid input, such as a huge count, may exhaust it
            return False

    def _validate(self, validator: Program, text: str) -> Behaviour:
        return _run(validator, "input validator", self._sandbox, (text, validator.arguments, {}))


def _run(program: Program, role: str, sandbox: Sandbox, call: Args) -> Behaviour:
    """Run a checker or a validator. Raise `InputError` if it gives no verdict at all."""
    language = language_named(program.language)
    (outcome,) = language.run(sandbox, program.code, _PROGRAM, [call], _CONDITIONS)
    if outcome.ending == "compile-error":
        from falsework.languages.native.libraries import missing_library

        if needed := missing_library(program.code, outcome.error):
            raise InputError(
                f"The {role} needs {needed}, which is neither installed nor beside it."
            )
    if outcome.ending in ("compile-error", "time-limit", "memory-limit"):
        raise InputError(f"The {role} failed: {_cause(outcome)}.")
    return outcome


def _status(outcome: Behaviour) -> int | None:
    """Return a program's exit status, or None if it crashed."""
    if outcome.returned:
        return 0
    found = _EXIT_STATUS.search(outcome.error)
    return int(found[1]) if found else None


def _cause(outcome: Behaviour) -> str:
    return (outcome.error or outcome.ending) + (f" at line {outcome.line}" if outcome.line else "")
