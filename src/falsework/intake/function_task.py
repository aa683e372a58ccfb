"""Read a function's code, description and tests into a `Task`."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from falsework.core.signature import LEETCODE_CLASS, Signature
from falsework.core.task import Answers, Case, Spec, Task, Test
from falsework.core.values import show
from falsework.errors import InputError
from falsework.intake.answer_rules import read_answers, says_to_print
from falsework.intake.bind_examples import bind, keyword_call, with_bare_strings
from falsework.intake.call_examples import bare_pairs, call_examples
from falsework.intake.comments import commented_calls
from falsework.intake.constraints import read_constraints
from falsework.intake.described_arguments import with_conventions, with_omitted_lengths
from falsework.intake.description import clean_description, plain_typography, without_code
from falsework.intake.doctests import doctest_examples
from falsework.intake.entry import choose_entry, named_entry
from falsework.intake.examples import Example, FoundExamples, labelled_examples
from falsework.intake.inference import with_nodes, with_types, with_variadics
from falsework.intake.json_tests import doubts_about_keys, is_json, json_examples
from falsework.intake.literals import UnreadableError
from falsework.intake.output_rules import time_limit, with_output_rules
from falsework.intake.own_tests import own_test_names, own_tests, stray_docstrings
from falsework.intake.python_tests import parse_tests, python_tests
from falsework.intake.questions import reported_examples
from falsework.languages import Definition, Language, language_named
from falsework.text.limits import check_count, is_too_deep, long_integers, too_deep
from falsework.text.source import with_lf

_MODULE_DOCSTRING = re.compile(r"(?:[ \t]*(?:#.*)?\n)*r?(\"\"\"|''')((?s:.*?))\1")
_RETURNS_VALUE = re.compile(r"\b(?:return[ \t]+(?!None\b)[^\s#;]|yield\b)")


@dataclass(frozen=True)
class _File:
    """The file to be debugged, with its outline."""

    code: str
    name: str
    language: str
    signatures: Sequence[Signature]
    definitions: Sequence[Definition]

    def definition(self, name: str | None, owner: str | None = None) -> Definition | None:
        return next((d for d in self.definitions[::-1] if (d.name, d.owner) == (name, owner)), None)

    def body(self, definition: Definition | None) -> str:
        """Return a definition's code without its docstring, whose prose would pass for code."""
        if definition is None:
            return self.code
        lines = self._lines[definition.first_line - 1 : definition.last_line]
        return re.sub(r"(?s)(\"\"\"|''').*?\1", "", "\n".join(lines))

    @cached_property
    def _lines(self) -> list[str]:
        return self.code.split("\n")

    def docstrings(self, entry: Signature | None) -> list[str]:
        """Return the entry point's docstring, its class's or its methods', then the module's."""
        found: Sequence[Definition | None] = self.definitions
        if entry:
            members = [d for d in self.definitions if d.owner == entry.name]
            found = [
                self.definition(entry.name, entry.owner),
                self.definition(entry.owner),
                *members,
            ]
        texts = [definition.docstring for definition in found if definition]
        if module := _MODULE_DOCSTRING.match(self.code):
            texts.append(inspect.cleandoc(module[2]))
        if self.language == "python":
            texts += stray_docstrings(self.code)
        return [text for text in texts if text.strip()]

    def doctests(self, text: str, where: str) -> FoundExamples:
        bodies = {d.name: self.body(d) for d in self.definitions if "print" in d.mentions}
        printing = [name for name, body in bodies.items() if not _RETURNS_VALUE.search(body)]
        own = "\n".join(self.docstrings(None)) if ">>>" in text else ""
        is_own = self.language == "python" and all(x in own for x in re.findall(">>>.*", text))
        found = doctest_examples(text, self.names, self.language, where, printing, is_test=is_own)
        # The program can read its own docstrings, so there is nothing to hide from it.
        found.scripts = [replace(script, together=is_own) for script in found.scripts]
        return found

    def commented_calls(self) -> FoundExamples:
        functions = [d for d in self.definitions if d.kind == "function" and d.name != "main"]
        inside = {line for d in functions for line in range(d.first_line, d.last_line + 1)}
        return commented_calls(self.code, self.names, self.language, inside)

    @property
    def names(self) -> set[str]:
        return {signature.name for signature in self.signatures if signature.kind == "function"}


@long_integers()
def read_task(
    code: str,
    *,
    language: str = "python",
    name: str = "solution.py",
    description: str | None = None,
    tests: str | None = None,
    tests_name: str = "tests",
    function: str | None = None,
) -> Task:
    """Read all that the user gave. Nothing is executed; unusable input is an `InputError`."""
    reader = language_named(language)
    code = _plain(code)
    file = _outlined(code, name, reader, bool(description or tests))
    tests = None if tests is None else _unfenced(_plain(tests))
    stated = without_code(clean_description(description or ""), code, file.definitions)
    found = _examples(file, stated)
    check_count(len(found.examples), "The description")
    json_tests = json_examples(tests, tests_name) if tests and is_json(tests, tests_name) else []
    try:
        entry, doubt = _entry(
            file, function, [*found.examples, *json_tests], description or "", tests or ""
        )
    except InputError:
        # A file that does not parse may hide its function, and can be mended without one.
        checkable = function or found.examples or tests
        if reader.diagnose(code) is None or (file.signatures and checkable):
            raise
        if tests and not json_tests and not tests.lstrip().startswith(">>>"):
            parse_tests(tests, tests_name)  # a broken tests file is refused all the same
        unused = f"No function can be made out in {name}, so the examples and tests were not used."
        warnings = (unused,) if found.examples or tests else ()
        bare = Task(code, Spec(stated), language=language, name=name)
        return replace(bare, warnings=warnings, tests_unused=bool(warnings))

    docstrings = file.docstrings(entry)
    if stated:
        found.extend(_own_doctests(file, entry, docstrings))
    else:
        stated = "\n\n".join(
            text if ">>>" in text else plain_typography(text) for text in docstrings
        )
        found = _examples(file, stated)
    body = file.body(file.definition(entry.name, entry.owner))
    returns_value = bool(_RETURNS_VALUE.search(body))
    printing = False
    if not returns_value and entry.kind == "function" and says_to_print(stated):
        printed = _printed_examples(file, stated)
        printing = bool(_as_text(json_tests) if tests else printed.examples)
        if printing:
            found, json_tests = printed, _as_text(json_tests)
    if not (found.examples or found.scripts or tests):
        found.extend(file.commented_calls())
    examples = [e for e in found.examples if e.function in (None, entry.name)]
    found.warnings += [doubt] if doubt else []
    entry = with_variadics(entry, max((len(e.arguments) for e in examples + json_tests), default=0))
    entry = with_nodes(entry, code, body, [e.expected for e in examples + json_tests])
    if language == "c" and any(example.called for example in examples):
        raise InputError(
            "The examples call a class's methods in turn, which Falsework cannot do in C. Give a "
            "`main` that makes the calls, with samples of its input and output."
        )
    if language in ("c", "cpp"):
        examples = [with_omitted_lengths(example, entry) for example in examples]
    if language != "python" or entry.owner == LEETCODE_CLASS:
        entry, examples = with_conventions(entry, examples, code)
    wording = "\n".join(dict.fromkeys([stated, *docstrings[:1]]))
    answers = read_answers(wording, entry, examples + json_tests, returns_value)
    if printing:
        outputs = [example.expected for example in examples + json_tests]
        answers = with_output_rules(replace(answers, printed=True), stated, outputs)
    shown = _bound(examples, entry, answers, language, found)
    given = [] if tests is None else _tests(file, tests, tests_name, json_tests, entry, answers)
    own, other_tests = own_tests(code, name, language, entry, docstrings, answers)
    given += own
    found.warnings += doubts_about_keys(json_tests, entry)
    cases = [*shown, *(test for test in given if isinstance(test, Case))]
    entry = with_types(entry, cases, returns=answers.in_place is None and not printing)
    spec = Spec(
        description=stated,
        signature=entry,
        examples=tuple(shown),
        constraints=read_constraints(stated, entry, tuple(cases)),
        answers=answers,
        time_limit=time_limit(stated),
    )
    return Task(
        code=code,
        spec=spec,
        tests=(*shown, *dict.fromkeys(found.scripts), *given),
        language=language,
        name=name,
        warnings=tuple(dict.fromkeys(found.warnings)),
        other_tests=other_tests,
    )


def _plain(text: str) -> str:
    return with_lf(text.removeprefix("\ufeff"))


def _unfenced(text: str) -> str:
    """Return the text without a Markdown fence around it. Lines keep their numbers."""
    fenced = re.fullmatch(r"(?s)(\s*)```+\w*[ \t]*(\n.*\n)```+\s*", text)
    return fenced[1] + fenced[2] if fenced else text


def _outlined(code: str, name: str, reader: Language, described: bool) -> _File:
    signatures = reader.signatures(code)
    if not signatures and described:  # a misplaced docstring quote may have swallowed the function
        code = re.sub("\"{3}|'{3}", " ", code)
        signatures = reader.signatures(code)
    return _File(code, name, reader.name, signatures, reader.definitions(code))


def _examples(file: _File, text: str) -> FoundExamples:
    """Return the examples that a text holds, in any of the forms that are read."""
    found = labelled_examples(text, file.language)
    if not any(example.called for example in found.examples):
        found.extend(call_examples(text, file.names, file.language, len(found.examples)))
    found.extend(file.doctests(text, "doctest"))
    if found == FoundExamples():
        found = reported_examples(text, file.code, file.names, file.language)
    return bare_pairs(text) if found == FoundExamples() else found


def _printed_examples(file: _File, text: str) -> FoundExamples:
    """Return the examples of a function that is described as printing, with text for answers."""
    found = labelled_examples(text, file.language, printed=True)
    if not found.examples:
        found.examples = _as_text([e for e in _examples(file, text).examples if not e.verbatim])
    found.scripts = file.doctests(text, "doctest").scripts
    return found


def _as_text(examples: list[Example]) -> list[Example]:
    """Return the examples with their results as printed, or none if one expects no result."""
    if any(example.expected is None for example in examples):
        return []
    return [replace(example, expected=str(example.expected)) for example in examples]


def _entry(
    file: _File, function: str | None, examples: list[Example], description: str, tests: str
) -> tuple[Signature, str | None]:
    """Return the entry point, with a warning if it is a guess."""
    if function:
        return named_entry(file.signatures, function, file.name), None
    if not (description or tests):
        examples = _examples(file, "\n\n".join(file.docstrings(None))).examples
    if not (examples or tests):
        examples = file.commented_calls().examples
    own = own_test_names(file.code) if file.language == "python" else set()
    signatures = [each for each in file.signatures if (each.owner or each.name) not in own]
    if not signatures:
        signatures, own = list(file.signatures), set()
    definitions = [each for each in file.definitions if (each.owner or each.name) not in own]
    return choose_entry(signatures, definitions, examples, description, tests, file.name)


def _own_doctests(file: _File, entry: Signature, docstrings: Sequence[str]) -> FoundExamples:
    about_entry = [text for text in docstrings if re.search(rf"\b{entry.name}\b", text)]
    return file.doctests("\n\n".join(about_entry), "doctest")


def _bound(
    examples: Sequence[Example],
    entry: Signature,
    answers: Answers,
    language: str,
    found: FoundExamples,
) -> list[Case]:
    """Return the examples as cases. Those that are no plain call go into `found`."""
    cases: dict[str, Case] = {}
    for example in examples:
        try:
            if answers.in_place is not None and example.expected is None:
                raise UnreadableError("it does not show the argument after the call")
            if answers.counted and not example.kept:
                raise UnreadableError("it shows the count but not the items")
            # What the description says of order or precision overrules a doctest's text.
            verbatim = example.verbatim and answers == Answers()
            case = bind(replace(example, verbatim=verbatim), entry, language)
            case = case if example.function else with_bare_strings(case, entry)
            cases.setdefault(show((case.args, case.expected), None), case)
        except UnreadableError as reason:
            plain = language == "python" and answers == Answers()
            if plain and (script := keyword_call(example, entry)):
                found.scripts.append(script)
            else:
                found.skip(example.name, reason)
    return list(cases.values())


def _tests(
    file: _File, text: str, name: str, json_tests: list[Example], entry: Signature, answers: Answers
) -> list[Test]:
    """Return the tests of the user's tests file, or raise `InputError` if it has none."""
    tests: list[Test] = []
    for example in json_tests:
        try:
            tests.append(bind(example, entry, file.language))
        except UnreadableError as reason:
            place = ", line ".join(example.name.rsplit(":", 1))
            raise InputError(f"{place} does not suit {entry.qualified}: {reason}.") from None
    if text.lstrip().startswith(">>>"):
        session = doctest_examples(
            text, {entry.name}, file.language, f"{name}, doctest", is_test=file.language == "python"
        )
        tests += [
            *_bound(session.examples, entry, answers, file.language, session),
            *session.scripts,
        ]
        if session.warnings:
            raise InputError(session.warnings[0])
    elif not json_tests:
        literal = entry.kind == "function" and answers.in_place is None
        tests += python_tests(parse_tests(text, name), name, entry, literal, file.code)
    check_count(len(tests), name)
    for test in tests[len(json_tests) :]:
        if isinstance(test, Case) and is_too_deep(test.expected, *test.args):
            raise too_deep(test.name)
    if not tests:
        raise InputError(
            f"{name} holds no tests. Write assert lines, pytest functions, or JSON Lines such as "
            '{"args": [1, 2], "expected": 3}.'
        )
    return tests
