"""Tell which tests must run in the program's own process. The rest keep their answers from it."""

import ast
import copy
import re
from collections.abc import Callable, Iterator, Sequence

from falsework.core.signature import LEETCODE_CLASS
from falsework.core.task import ALL_FUNCTIONS, Script
from falsework.intake.python_tests import is_test
from falsework.languages.python.parser import parse
from falsework.languages.python.syntax import definitions

_REACHES_IN = {
    "patching": "patch monkeypatch mocker Mock MagicMock AsyncMock create_autospec freeze_time",
    "shared files": "open tmp_path tmp_path_factory tmpdir tempfile write_text read_text chdir",
    "captures": "caplog capfd recwarn warns deprecated_call catch_warnings assertLogs assertWarns",
    "the process": "stdin argv environ threading ThreadPoolExecutor RecursionError",
    "real objects": "inspect importlib runpy pickle asdict astuple is_dataclass pandas",
}
"""The names by which a test uses what two processes cannot share."""
_WORDS = frozenset(" ".join(_REACHES_IN.values()).split())
_NEEDS_REAL_CLASSES = frozenset({"type", "deepcopy", "__class__"})
_RUNS_UNASKED = re.compile(r"autouse|def (?:pytest_|set_?up|tear_?down)", re.I)

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Import = ast.Import | ast.ImportFrom


def needs_one_process(
    script: Script, code: str, conftests: Sequence[str], is_local: Callable[[_Import], bool]
) -> bool:
    """Return whether a test, or anything that it uses, reaches into the program `code`.

    `is_local` says whether an import is of a module beside the program, whose objects it shares.
    """
    source = (
        re.sub(r"(?m)^(?:>>> |\.\.\. |.*$)", "", script.source) if script.doctest else script.source
    )
    modules = [parse(text) for text in (source, *conftests)]
    statements = [statement for module in modules if module for statement in module.body]
    used = _used_statements(statements, script.function)
    words = {word for statement in used for word in _words(statement)}
    classes = {each.name for each in definitions(code) if each.kind == "class"} - {LEETCODE_CLASS}
    nodes = [node for statement in used for node in ast.walk(statement)]
    # A class statement runs whether or not this test uses the class.
    defined = (each for each in (*statements, *nodes) if isinstance(each, ast.ClassDef))
    bases = {word for each in defined for base in each.bases for word in _words(base)}
    return bool(
        words & _WORDS
        or bases & classes
        or (words & classes and words & _NEEDS_REAL_CLASSES)
        or ("seed" in words and "random" in code)
        or any(isinstance(node, _Import) and is_local(node) for node in nodes)
    )


def _used_statements(statements: list[ast.stmt], function: str | None) -> list[ast.stmt]:
    """Return the statements that run anyway, the test, and the definitions that those name."""
    used = []
    by_name: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        if isinstance(statement, _Import):
            for alias in statement.names:
                alone = copy.copy(statement)
                alone.names = [alias]
                by_name.setdefault((alias.asname or alias.name).split(".")[0], []).append(alone)
        elif isinstance(statement, _Definition) and not _runs_unasked(statement):
            by_name.setdefault(statement.name, []).append(statement)
        else:
            used.append(statement)
    used += by_name.pop("*", []) + by_name.pop((function or "").partition(".")[0], [])
    if function == ALL_FUNCTIONS:
        used += filter(is_test, statements)
    for statement in used:  # which grows on the way
        for word in _words(statement):
            used += by_name.pop(word, [])
    return used


def _runs_unasked(definition: _Definition) -> bool:
    heading = "".join(map(ast.unparse, definition.decorator_list)) + f"def {definition.name}"
    return bool(_RUNS_UNASKED.search(heading))


def _words(tree: ast.AST) -> Iterator[str]:
    """Yield the names that a piece of code uses, those of fixtures in `usefixtures` too."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(word) | ast.Attribute(attr=word) | ast.arg(word) | ast.alias(word):
                yield from word.split(".")
            case ast.ImportFrom(str(module)):
                yield from module.split(".")
            case ast.Call(ast.Attribute(attr="usefixtures" | "getfixturevalue"), names):
                yield from (str(name.value) for name in names if isinstance(name, ast.Constant))
