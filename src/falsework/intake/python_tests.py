"""A file of assert lines, pytest functions or unittest classes, split into tests. Nothing runs."""

import ast
import copy
import re
import sys
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from falsework.core.signature import Signature
from falsework.core.task import ALL_FUNCTIONS, Case, Script, Test
from falsework.errors import InputError
from falsework.intake.assertions import AssertedFunction, is_inert, table_rows
from falsework.intake.description import plain_typography
from falsework.text.limits import check_count

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.ClassDef, *_FUNCTIONS)
_HOOKS = re.compile("setup_function|setup_module|setUpModule|pytestmark|autouse")
_KEEPS_STATE = re.compile(r"\bself\.\w+(?::[^=\n]+)? *[-+*|]?=(?!=)|\bself\.\w+[.\[]")
_EMPTY = r"(?:\[\]|\{\}|(?:set|list|dict|deque|Counter)\(\)|defaultdict\(\w*\))"
_LASTING_STATE = re.compile(
    rf"(?m)^ *global |^\w+(?::[^=\n]+)? *= *{_EMPTY}|^ *def .*= *{_EMPTY} *[,)]"
)
"""A global that is assigned or filled, or a mutable default."""
_LASTING_SETUP = re.compile(r"scope='(?!function)|\b(?:setUpClass|setup_class)\b|\bglobal ")
_JSON_WORDS = {"true": True, "false": False, "null": None}


def parse_tests(text: str, file: str) -> list[ast.stmt]:
    """Return the top-level statements, with those under `if __name__ == "__main__"`."""
    check_count(len(re.findall(r"(?m)^[ \t]*+(?:assert\b|self\.assert)", text)), file)
    try:
        module = _parsed(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", "unreadable")
        raise InputError(
            f"{file}, line {line}: {cause}. Tests are assert lines, pytest functions or JSON Lines."
        ) from None
    statements: list[ast.stmt] = []
    for statement in module.body:
        match statement:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()]), body):
                statements += body
            case ast.Try(body) if all(_imports_from(each) for each in body):
                statements += body  # a name that the program lacks fails only where it is used
            case _:
                statements.append(statement)
    return statements


def _imports_from(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module not in sys.stdlib_module_names


def _parsed(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            module = ast.parse(textwrap.dedent(text))
        except SyntaxError:
            text = plain_typography(text)
            module = ast.parse(textwrap.dedent(text))
    if re.search(r"\b(?:true|false|null)\b", text):
        names = [node for node in ast.walk(module) if isinstance(node, ast.Name | ast.arg)]
        bound = {ast.unparse(n) for n in names if not isinstance(getattr(n, "ctx", None), ast.Load)}
        _JsonWords(_JSON_WORDS.keys() - bound).visit(module)
    return module


@dataclass
class _JsonWords(ast.NodeTransformer):
    """Reads `true`, `false` and `null` as constants: tests are often pasted from a description."""

    words: set[str]

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.words:
            return node
        return ast.copy_location(ast.Constant(_JSON_WORDS[node.id]), node)


def python_tests(
    statements: Sequence[ast.stmt], file: str, entry: Signature, literal: bool, code: str
) -> list[Test]:
    """Return a file's tests of `code`. With `literal` false, every test stays a script."""
    # A pasted copy of the code would be tested in the place of the code itself.
    statements = [s for s in statements if getattr(s, "name", None) != (entry.owner or entry.name)]
    collected = {getattr(s, "name", "") for s in statements if is_test(s) or _is_check(s)}
    statements = [s for s in statements if not _runs_tests(s, collected) and not is_inert(s)]
    hooked = any(_HOOKS.search(ast.unparse(s)) for s in statements if not isinstance(s, ast.Assert))
    spellings = _spellings(statements, entry) if literal and not hooked else frozenset()
    subject = AssertedFunction(entry, spellings, stateless=not _KEEPS_STATE.search(code))
    for statement in statements:
        subject = subject.with_instance(statement) or subject
    tests_file = _TestsFile(file, statements, subject)
    tests = list(tests_file.tests())
    # Cases share one program, as they would under pytest, but each script gets a fresh one.
    has_script = any(isinstance(test, Script) and test.function for test in tests)
    if has_script and len(tests) > 1 and _shares_state(statements, code):
        return list(tests_file.tests(in_one_session=True))
    return tests


def _shares_state(statements: Sequence[ast.stmt], code: str) -> bool:
    """Return whether one test function may see what an earlier one left."""
    return bool(_LASTING_STATE.search(code) or _LASTING_SETUP.search(_source(statements)))


@dataclass(frozen=True)
class _TestsFile:
    name: str
    statements: Sequence[ast.stmt]
    subject: AssertedFunction

    def tests(self, in_one_session: bool = False) -> Iterator[Test]:
        """Yield the tests. With `in_one_session`, all test functions and classes are one script."""
        yield from self._loose_tests()
        if in_one_session:
            source = _source([each for each in self.statements if not self._checks(each)])
            yield Script(source, f"{self.name}::*", function=ALL_FUNCTIONS)
        for statement in self.statements:
            if in_one_session and is_test(statement):
                continue
            if isinstance(statement, ast.ClassDef) and is_test(statement):
                yield from self._class_tests(statement)
            elif isinstance(statement, _FUNCTIONS) and is_test(statement):
                yield from self._function_tests(statement, self.subject)
            elif isinstance(statement, ast.FunctionDef) and _is_check(statement):
                yield from self._check_tests(statement)

    def _loose_tests(self) -> Iterator[Test]:
        """Yield the tests that stand at the top level, outside any test function."""
        rest = []
        for statement in self.statements:
            if case := self.subject.case(statement, self._place(statement)):
                yield case
            else:
                rest.append(statement)
        checks = [s for s in rest if self._checks(s)]
        setup = [s for s in rest if not self._checks(s)]
        fixed = all(isinstance(s, _DECLARATIONS) or self.subject.with_instance(s) for s in setup)
        if fixed and all(isinstance(check, ast.Assert | ast.Expr) for check in checks):
            for check in checks:
                yield Script(self._with_setup(check, after=True), self._place(check))
        elif checks:  # they may share state, so they run together and in order
            yield Script(_source(rest), self._place(checks[0]))

    def _class_tests(self, group: ast.ClassDef) -> Iterator[Test]:
        plain = all(ast.unparse(base).endswith("TestCase") for base in group.bases)
        subject: AssertedFunction | None = (
            self.subject if plain and not group.decorator_list else None
        )
        for member in group.body:
            if isinstance(member, ast.FunctionDef) and member.name in ("setUp", "setup_method"):
                for statement in member.body:
                    subject = subject.with_instance(statement) if subject else None
            elif not is_test(member) and not is_inert(member):
                subject = None
        common = [member for member in group.body if not self._stands_apart(member)]
        for member in group.body:
            if isinstance(member, _FUNCTIONS) and is_test(member):
                alone = copy.copy(group)
                alone.body = sorted({*common, member}, key=lambda each: each.lineno)
                yield from self._function_tests(member, subject, alone)

    def _function_tests(
        self,
        test: ast.FunctionDef | ast.AsyncFunctionDef,
        subject: AssertedFunction | None,
        group: ast.ClassDef | None = None,
    ) -> Iterator[Test]:
        path = f"{group.name}.{test.name}" if group else test.name
        cases = self._cases(test, subject) if subject else None
        if cases is None:
            name = f"{self.name}::{path.replace('.', '::')}"
            yield Script(self._with_setup(group or test), name, path)
        else:
            yield from cases

    def _cases(
        self, test: ast.FunctionDef | ast.AsyncFunctionDef, subject: AssertedFunction
    ) -> list[Case] | None:
        """Return a test function's cases, or None if it must be executed."""
        rows = table_rows(test.decorator_list, self._tables)
        parameters = {argument.arg for argument in test.args.args} - {"self"}
        if not rows or parameters != rows[0].keys():
            return None
        cases = []
        for number, row in enumerate(rows, 1):
            found = replace(subject, row=row).cases(test.body, self.name)
            if found is None:
                return None
            cases += [replace(c, name=f"{c.name}, row {number}") if row else c for c in found]
        return cases

    def _with_setup(self, own: ast.stmt, *, after: bool = False) -> str:
        """Return the source of one test and what it shares, without the file's other tests."""
        if after:
            return "".join(text for _, text in self._setup) + _source([own])
        added = [(own.lineno, _source([own]))] if self._stands_apart(own) else []
        return "".join(text for _, text in sorted(self._setup + added, key=lambda part: part[0]))

    @cached_property
    def _setup(self) -> list[tuple[int, str]]:
        shared = (s for s in self.statements if not (self._checks(s) or self._stands_apart(s)))
        return [(statement.lineno, _source([statement])) for statement in shared]

    def _stands_apart(self, statement: ast.stmt) -> bool:
        """Return whether a statement is a test that nothing else in the file refers to."""
        return is_test(statement) and getattr(statement, "name", "") not in self._mentioned

    @cached_property
    def _mentioned(self) -> set[str]:
        nodes = (node for statement in self.statements for node in ast.walk(statement))
        named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
        return {node.id if isinstance(node, ast.Name) else node.attr for node in named}

    def _checks(self, statement: ast.stmt) -> bool:
        """Return whether a statement asserts, itself or through one of the file's functions."""
        if isinstance(statement, _DECLARATIONS):
            return False
        calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
        return can_fail(statement) or any(ast.unparse(func) in self._helpers for func in calls)

    @cached_property
    def _helpers(self) -> set[str]:
        return {s.name for s in self.statements if isinstance(s, _FUNCTIONS) and can_fail(s)}

    @cached_property
    def _tables(self) -> dict[str, ast.expr]:
        """Module constants that nothing but decorators ever mention again."""
        others = [s for s in self.statements if not isinstance(s, _DECLARATIONS)]
        uses = Counter(n.id for s in others for n in ast.walk(s) if isinstance(n, ast.Name))
        return {
            name: s.value
            for s in others
            if isinstance(s, ast.Assign) and uses[name := ast.unparse(s.targets[0])] == 1
        }

    def _check_tests(self, check: ast.FunctionDef) -> Iterator[Test]:
        subject, entry = self.subject, self.subject.signature
        if subject.spellings:
            subject = subject.also(check.args.args[0].arg)
        rest = []
        for statement in check.body:
            if case := subject.case(statement, self._place(statement)):
                yield case
            elif not is_inert(statement):
                rest.append(statement)
        if any(map(_asserts, rest)):
            callee = f"{entry.owner}().{entry.name}" if entry.owner else entry.name
            yield Script(f"{self._with_setup(check)}check({callee})\n", self._place(check))

    def _place(self, statement: ast.stmt) -> str:
        return f"{self.name}:{statement.lineno}"


def _spellings(statements: Sequence[ast.stmt], entry: Signature) -> frozenset[str]:
    """Return the expressions by which the file can name the entry point."""
    head = entry.owner or entry.name
    heads = {head}
    for statement in statements:
        match statement:
            case ast.ImportFrom(names=names):
                heads |= {alias.asname for alias in names if alias.name == head and alias.asname}
            case ast.Import(names) if not any(a.name in sys.stdlib_module_names for a in names):
                heads |= {f"{alias.asname or alias.name}.{head}" for alias in names}
            case ast.Assign([ast.Name(name)]) if name == head:
                return frozenset()
            case ast.Assign([ast.Attribute() | ast.Subscript()]) | ast.Expr(ast.Call()) if (
                _may_set_up(statement)
            ):
                return frozenset()
    return frozenset(f"{head}().{entry.name}" if entry.owner else head for head in heads)


def _may_set_up(statement: ast.stmt) -> bool:
    """Return whether a top-level statement may change what the tests' calls give."""
    text = ast.unparse(statement)
    return not text.startswith(("sys.", "print(")) and not can_fail(statement)


def is_test(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ClassDef):
        return statement.name.startswith("Test") or any(
            "Test" in ast.unparse(base) for base in statement.bases
        )
    return (
        isinstance(statement, _FUNCTIONS)
        and statement.name.startswith("test")
        and not any("fixture" in ast.unparse(mark) for mark in statement.decorator_list)
    )


def _is_check(statement: ast.stmt) -> bool:
    """Return whether a statement is a `def check(candidate)`, as HumanEval writes its tests."""
    match statement:
        case ast.FunctionDef("check", ast.arguments(args=[ast.arg(name)])):
            calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
            return any(ast.unparse(call.func) == name for call in calls)
    return False


def _runs_tests(statement: ast.stmt, collected: set[str]) -> bool:
    """Return whether a statement only starts tests, which are run one by one anyway."""
    if not isinstance(statement, ast.Expr | ast.Raise):
        return False
    called = {ast.unparse(n.func) for n in ast.walk(statement) if isinstance(n, ast.Call)}
    return bool(called & {"unittest.main", "pytest.main", *collected})


def _asserts(statement: ast.stmt) -> bool:
    return not isinstance(statement, _DECLARATIONS) and can_fail(statement)


def can_fail(statement: ast.stmt) -> bool:
    return any(
        isinstance(node, ast.Assert | ast.Raise)
        or (isinstance(node, ast.Attribute) and node.attr.startswith(("assert", "raises")))
        or (isinstance(node, ast.Name) and node.id.startswith("assert_"))
        for node in ast.walk(statement)
    )


def _source(statements: Sequence[ast.stmt]) -> str:
    return "".join(f"{ast.unparse(statement)}\n" for statement in statements)
