"""A whole program that reads stdin, read into a `Task`, and how to tell one from a function."""

import re
from collections.abc import Callable
from functools import partial

from falsework.core.signature import Parameter, Signature, Type
from falsework.core.task import Case, Spec, Task
from falsework.errors import InputError
from falsework.intake.answer_rules import read_answers
from falsework.intake.comments import comment_statement
from falsework.intake.description import clean_description, statement_text, without_code
from falsework.intake.function_task import read_task
from falsework.intake.json_tests import is_json, json_examples
from falsework.intake.output_rules import is_interactive, time_limit, with_output_rules
from falsework.intake.samples import Samples, described_samples
from falsework.intake.statements import Statement
from falsework.languages import language_named
from falsework.languages.program_io import input_files
from falsework.text.source import with_lf

PROGRAM = Signature("main", "program", (Parameter("stdin", Type("str")),), Type("str"))

_READS_STDIN = re.compile(
    r"(?<![\w.])(?:input|raw_input|scanf(?:_s)?|getchar(?:_unlocked)?)\s*+\("
    r"|\b(?:stdin|cin|fileinput|System\.in|FileDescriptor\.in)\b"
    r"|\b(?:open|read|FileIO)\(\s*+0\b|^\w++ *+= *+input *+$|\biter\(input,",
    re.M,
)
_COMMENT = re.compile(r"^[ \t]*+(?:#(?!define)|//).*", re.M)
_PRINTS = re.compile(r"\b(?:print(?:f|ln)?|puts|cout|stdout)\b")
_ACTS = re.compile(r"""\bmain\s*+\(|^(?!def |class |import |from )[^\s#@"'/)]""", re.M)
"""A `main`, or a statement at the top level."""
_INTERACTIVE = (
    "This task is interactive: the program converses with a judge, so its samples are no tests, "
    "and Falsework runs no interactor. Put the logic in a function, and test that."
)
_LITERALS = re.compile(r"""\w ?= ?\S|^\s*[\["]""")


def read_either(
    code: str,
    *,
    language: str,
    name: str,
    description: str | Statement | None = None,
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
    statement = Statement(description) if isinstance(description, str) else description
    in_comment = "" if statement else comment_statement(with_lf(code), language) or ""
    statement = statement or Statement(in_comment)

    def as_function() -> Task:
        read = partial(
            read_task,
            code,
            language=language,
            name=name,
            tests=tests,
            tests_name=tests_name,
            function=function,
        )
        if not in_comment:
            return read(description=None if description is None else statement.text)
        return _better_described(read, in_comment)

    if function:
        return as_function()
    is_program = bool(pairs) or statement.samples is not None
    reads_stdin = _reads_stdin(code, language)
    reads_input = reads_stdin or bool(input_files(code))
    if not (is_program or reads_input or _PRINTS.search(code)):
        return as_function()
    samples = Samples(statement.samples or ())
    if statement.samples is None:
        samples = described_samples(statement_text(statement.text), code, reads_input)
    if not (is_program or reads_stdin):
        # It is a program all the same if the samples show its named file, or that it has no input.
        fit = [case for case in samples.cases if reads_input or not case.args[0]]
        if tests or not fit or not _ACTS.search(code):
            return as_function()
        task = _function_if_tested(as_function, samples)
        return task or _program_task(code, language, name, statement, samples, ())
    given = pairs or _json_pairs(tests, tests_name)
    literal = any(_LITERALS.search(case.args[0]) for case in samples.cases)
    if not (is_program or given or generated) and (tests or samples.inline or literal):
        task = _function_if_tested(as_function, samples)
        if task:
            return task
    if tests and not given:
        return as_function()
    return _program_task(code, language, name, statement, samples, given)


def _better_described(read: Callable[..., Task], comment: str) -> Task:
    """Return the task with a comment as its description, unless its docstrings say more."""
    try:
        documented = read()
    except InputError:  # the comment may tell which of several functions is meant
        return read(description=comment)
    commented = read(description=comment)
    has_more = len(commented.tests) > len(documented.tests)
    return commented if has_more or not documented.spec.description else documented


def _function_if_tested(as_function: Callable[[], Task], samples: Samples) -> Task | None:
    """Return the function's task if there is one, and something shows that it is meant."""
    try:
        task = as_function()
    except InputError:
        return None
    entry = task.spec.signature
    is_meant = entry and entry.name != "main" and (task.tests or _called_alone(task, samples))
    return task if is_meant else None


def _program_task(
    code: str,
    language: str,
    name: str,
    statement: Statement,
    samples: Samples,
    given: tuple[Case, ...],
) -> Task:
    stated = without_code(clean_description(statement.text), code, [])
    if statement.interactive or (statement.samples is None and is_interactive(stated)):
        if not given:
            raise InputError(_INTERACTIVE)
        samples = Samples()  # a dialogue, and no test
    answers = statement.answers
    if answers is None:
        likely = [sample.likeliest for sample in samples.unread if sample.likeliest]
        outputs = [case.expected for case in (*samples.cases, *likely, *given[:20])]
        answers = with_output_rules(read_answers(stated, PROGRAM, [], True), stated, outputs)
    spec = Spec(
        description=stated,
        signature=PROGRAM,
        examples=samples.cases,
        answers=answers,
        time_limit=statement.time_limit or time_limit(stated),
    )
    return Task(
        code=code,
        spec=spec,
        tests=(*samples.cases, *statement.tests, *given),
        language=language,
        name=name,
        answer_checker=statement.answer_checker,
        input_validators=statement.input_validators,
        has_unused_validators=statement.has_unused_validators,
        warnings=(*statement.warnings, *samples.warnings),
        unread_samples=samples.unread,
    )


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


def _called_alone(task: Task, samples: Samples) -> bool:
    """Return whether a described function is meant, so that `input()` is only its demo."""
    entry = task.spec.signature
    described = bool(entry and entry.parameters and task.spec.description)
    shown = samples.cases or samples.unread
    return described and not shown and bool(entry and entry.name in task.spec.description)


def _json_pairs(tests: str | None, name: str) -> tuple[Case, ...]:
    """Return JSON Lines tests as a program's, if every input is one text of whole lines."""
    examples = json_examples(tests, name) if tests and is_json(tests, name) else []
    cases = tuple(Case(tuple(v for _, v in e.arguments), e.expected, e.name) for e in examples)
    texts = all(len(c.args) == 1 and {type(c.args[0]), type(c.expected)} == {str} for c in cases)
    return cases if texts and any("\n" in case.args[0] for case in cases) else ()
