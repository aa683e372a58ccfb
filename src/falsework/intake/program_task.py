"""A whole program that reads stdin, read into a `Task`, and how to tell one from a function."""

import re
from contextlib import suppress

from falsework.core.signature import Parameter, Signature, Type
from falsework.core.task import Case, Spec, Task
from falsework.errors import InputError
from falsework.intake.answer_rules import read_answers
from falsework.intake.description import clean_description, is_page, without_code
from falsework.intake.function_task import read_task
from falsework.intake.json_tests import is_json, json_examples
from falsework.intake.samples import described_samples
from falsework.languages import language_named
from falsework.text.source import with_lf

PROGRAM = Signature("main", "program", (Parameter("stdin", Type("str")),), Type("str"))

_READS_STDIN = re.compile(
    r"(?<![\w.])(?:input|raw_input|scanf(?:_s)?|getchar(?:_unlocked)?)\s*+\("
    r"|\b(?:stdin|cin|fileinput|System\.in|FileDescriptor\.in)\b"
    r"|\b(?:open|read|FileIO)\(\s*+0\b|^\w++ *+= *+input *+$|\biter\(input,",
    re.M,
)
_COMMENT = re.compile(r"^[ \t]*+(?:#(?!define)|//).*", re.M)
_LITERALS = re.compile(r"""\w ?= ?\S|^\s*[\["]""")


def read_either(
    code: str,
    *,
    language: str,
    name: str,
    description: str | None = None,
    tests: str | None = None,
    tests_name: str = "tests",
    function: str | None = None,
    pairs: tuple[Case, ...] = (),
    generated: bool = False,
) -> Task:
    """Return a function's task or a whole program's, whichever the code and samples make it.

    `pairs` come from a folder of tests, and `generated` says that there is a generator.
    """
    if pairs and (function or tests):
        raise InputError("A folder of tests is for a whole program. Leave out --function.")

    def as_function() -> Task:
        return read_task(
            code,
            language=language,
            name=name,
            description=description,
            tests=tests,
            tests_name=tests_name,
            function=function,
        )

    if not pairs and (function or not _reads_stdin(code, language)):
        return as_function()
    raw = with_lf(description or "").replace("\u00a0", " ")
    # Markdown's marks are data in a sample, as in a grid of `#` and `*`.
    samples = described_samples(clean_description(raw) if is_page(raw) else raw)
    given = pairs or _json_pairs(tests, tests_name)
    literal = any(_LITERALS.search(case.args[0]) for case in samples.cases)
    if not (given or generated) and (tests or samples.inline or literal):
        with suppress(InputError):
            task = as_function()
            entry = task.spec.signature
            if (
                entry
                and entry.name != "main"
                and (task.tests or _called_alone(task, samples.cases))
            ):
                return task
    if tests and not given:
        return as_function()
    stated = without_code(clean_description(description or ""), code, [])
    answers = read_answers(stated, PROGRAM, [], True)
    spec = Spec(stated, PROGRAM, samples.cases, answers=answers)
    return Task(code, spec, (*samples.cases, *given), language, name, warnings=samples.warnings)


def _reads_stdin(code: str, language: str) -> bool:
    """Return whether the code reads stdin. Words in a docstring or a comment do not count."""
    if not _READS_STDIN.search(_COMMENT.sub("", code)):
        return False
    reader = language_named(language)
    if reader.diagnose(code):  # a stray quote may hide the very line
        return True
    words: dict[int, list[str]] = {}
    for token in reader.tokens(code):
        prose = token.text[0] in "\"'" and " " in token.text
        if not prose and not re.fullmatch(r"<\w+>", token.text):
            words.setdefault(token.line, []).append(token.text)
    lines = (re.sub(r" ?([.(,]) ?", r"\1", " ".join(line)) for line in words.values())
    return any(map(_READS_STDIN.search, lines))


def _called_alone(task: Task, samples: tuple[Case, ...]) -> bool:
    """Return whether a described function is meant, so that `input()` is only its demo."""
    entry = task.spec.signature
    described = bool(entry and entry.parameters and task.spec.description)
    return described and not samples and bool(entry and entry.name in task.spec.description)


def _json_pairs(tests: str | None, name: str) -> tuple[Case, ...]:
    """Return JSON Lines tests as a program's, if every input is one text of whole lines."""
    examples = json_examples(tests, name) if tests and is_json(tests, name) else []
    cases = tuple(Case(tuple(v for _, v in e.arguments), e.expected, e.name) for e in examples)
    texts = all(len(c.args) == 1 and {type(c.args[0]), type(c.expected)} == {str} for c in cases)
    return cases if texts and any("\n" in case.args[0] for case in cases) else ()
