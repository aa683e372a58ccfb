"""Choose the lightest runner that judges a test as pytest would. Importing pytest takes 0.2 s."""

import ast
import re
from functools import lru_cache

from falsework.core.task import Script
from falsework.guest.scripts.request import Runner
from falsework.languages.python.parser import parse

_PYTEST_MACHINERY = re.compile(
    r"\b(?:pytestmark|fixture|mark|pytest_\w+|(?:setup|teardown)_(?:module|function|class|method))\b"
)
_MODULE_HOOKS = re.compile(r"\b(?:setUp|tearDown)Module\b")


@lru_cache(maxsize=256)
def runner_for(script: Script) -> Runner:
    if script.doctest:
        return "doctest"
    if script.function is None:
        return "script"
    has_conftest = any(path.endswith("conftest.py") for path, _ in script.files)
    if has_conftest or _PYTEST_MACHINERY.search(script.source):
        return "pytest"
    module = parse(script.source)
    name = script.function.partition(".")[0]
    named = [node for node in module.body if getattr(node, "name", "") == name] if module else []
    match named[-1:]:
        case [ast.ClassDef(bases=bases)] if any("TestCase" in ast.unparse(b) for b in bases):
            return "unittest"
        case [ast.FunctionDef(args=parameters, decorator_list=[])] if not (
            ast.unparse(parameters) or _MODULE_HOOKS.search(script.source)
        ):
            return "function"
    return "pytest"


def imports_pytest(script: Script) -> bool:
    """Return whether the test's job needs pytest, if only for `raises` or `approx`."""
    return runner_for(script) == "pytest" or "pytest" in script.source
