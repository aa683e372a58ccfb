"""Read the tests that a Python file holds itself: test functions, and other functions' doctests.

A fix must not break them. They are read from the original, so a fix cannot rewrite them either.
"""

import ast
import inspect
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from falsework.core.signature import Signature
from falsework.core.task import Answers, Case, Script, Test
from falsework.intake.doctests import calls_of, whole_session
from falsework.intake.python_tests import can_fail, is_test, python_tests
from falsework.languages.python.outline import outline
from falsework.languages.python.parser import parse, parse_expression
from falsework.languages.python.syntax import definitions

_Subject: TypeAlias = Literal["entry", "helper", "other"]

_HOLDS_CODE = re.compile(r"(?m)^\s*(?:def|class) \w+")
_SUPPORTS_TESTS = re.compile(r"(?:setup|teardown)_(?:module|function)|(?:setUp|tearDown)Module")


def stray_docstrings(code: str) -> list[str]:
    """Return the strings with a doctest that stand between definitions, and document none."""
    texts = []
    for statement in outline(code)[1:] if ">>>" in code else ():
        if statement.header.is_text:
            match parse_expression(" ".join(statement.header.words)):
                case ast.Constant(str(text)) if ">>>" in text and not _HOLDS_CODE.search(text):
                    texts.append(inspect.cleandoc(text))
    return texts


def own_tests(
    code: str,
    file: str,
    language: str,
    entry: Signature,
    read_already: Sequence[str],
    answers: Answers,
) -> tuple[list[Test], tuple[Script, ...]]:
    """Return a file's tests of the entry point, and its tests of other functions.

    The entry point's examples in the docstrings `read_already` are left out.
    """
    if language != "python" or not re.search(r">>>|\bdef test", code):
        return [], ()
    helpers = _used_by(code, entry)
    tests: list[Test] = []
    scripts = list(_other_doctests(code, entry, helpers, read_already))
    for test in _test_functions(code, file, entry, literal=answers.in_place is None):
        if isinstance(test, Case):
            tests.append(test)
        else:
            scripts.append(replace(test, subject=_subject_of(test.source, entry, helpers)))
    scripts = [replace(script, together=True) for script in scripts]
    tests += [script for script in scripts if script.subject == "entry"]
    return tests, tuple(script for script in scripts if script.subject != "entry")


def _used_by(code: str, entry: Signature) -> set[str]:
    """Return the names of the file's definitions that the entry point reaches."""
    mentions: dict[str, set[str]] = {}
    for definition in definitions(code):
        mentions.setdefault(definition.name, set()).update(definition.mentions)
    reached: set[str] = set()
    waiting = [entry.name]
    while waiting:
        found = (mentions.get(waiting.pop(), set()) & mentions.keys()) - reached
        reached |= found
        waiting += found
    return reached - {entry.name}


def _other_doctests(
    code: str, entry: Signature, helpers: set[str], read_already: Sequence[str]
) -> Iterator[Script]:
    functions = {each.name for each in definitions(code) if each.kind == "function"}
    for definition in definitions(code):
        if ">>>" in definition.docstring and definition.docstring not in read_already:
            name = ".".join(filter(None, [definition.owner, definition.name]))
            subject: _Subject = "helper" if definition.name in helpers else "other"
            for script in whole_session(definition.docstring, functions, f"the doctest of {name}"):
                yield replace(script, subject=subject)
    for text in read_already:
        for name in sorted((functions - {entry.name}) & set(re.findall(r"(\w+)\(", text))):
            subject = "helper" if name in helpers else "other"
            for script in calls_of(text, {name}, f"the doctest of {name}"):
                yield replace(script, subject=subject)


def own_test_names(code: str) -> set[str]:
    """Return the names of a file's test functions and test classes."""
    module = parse(code) if "def test" in code else None
    body = module.body if module else []
    has_pytest = "pytest" in code
    return {getattr(each, "name", "") for each in body if _is_own_test(each, has_pytest)}


def _test_functions(code: str, file: str, entry: Signature, literal: bool) -> list[Test]:
    names = own_test_names(code) - {entry.owner or entry.name}
    module = parse(code) if names else None
    if module is None:
        return []
    # All else that a test names is found in the program.
    statements = [s for s in module.body if getattr(s, "name", "") in names or _supports_tests(s)]
    return python_tests(statements, file, entry, literal and entry.kind == "function", code)


def _is_own_test(statement: ast.stmt, has_pytest: bool) -> bool:
    """Return whether a definition is a test. `test_prime(n)` is more likely the program's own."""
    if not (is_test(statement) and can_fail(statement)):
        return False
    match statement:
        case ast.ClassDef(bases=bases):
            return bool(bases) or not any(_is_constructor(each) for each in statement.body)
        case ast.FunctionDef(args=parameters) | ast.AsyncFunctionDef(args=parameters):
            return has_pytest or not parameters.args
    return False


def _is_constructor(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and statement.name == "__init__"


def _supports_tests(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef(name, decorator_list=marks):
            is_fixture = any("fixture" in ast.unparse(mark) for mark in marks)
            return is_fixture or bool(_SUPPORTS_TESTS.fullmatch(name))
        case ast.Assign([ast.Name("pytestmark")]):
            return True
    return False


def _subject_of(source: str, entry: Signature, helpers: Collection[str]) -> _Subject:
    words = set(re.findall(r"\w+", source))
    if entry.name in words:
        return "entry"
    return "helper" if words.intersection(helpers) else "other"
