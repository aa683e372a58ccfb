"""Java as LeetCode compiles and calls it."""

import re
from collections.abc import Generator, Sequence

from falsework.bench.judge.compiled.caller import (
    CALLER,
    Caller,
    Submission,
    interface,
    through_caller,
)
from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.languages.java import runtime, unit
from falsework.languages.java.java_types import JAVA
from falsework.languages.native.declarations import NativeFunction, declarations
from falsework.languages.native.language import refused
from falsework.languages.native.lexer import joined, names
from falsework.languages.native.outline import Declaration, outline
from falsework.languages.native.provided import FIXED, provided_classes
from falsework.languages.protocol import Conditions
from falsework.sandbox import Sandbox

_IMPORTS = unit.IMPORTS.replace("import java.math.*; ", "")
_LIBRARY = {name: JAVA.supplied(name, FIXED[name]) for name in ("ListNode", "TreeNode")}
_LIBRARY |= unit.SUPPLIED
"""On LeetCode's class path, so that a program's own class of the same name takes its place."""


def make_caller(model: str, entry: Signature) -> Caller:
    """Return a problem's caller. `model` is a program that declares the entry point rightly."""
    first, *methods = interface(declarations(JAVA, model), entry)
    if entry.kind == "design":
        made = f"it = new {entry.name}({_passed(first)});"
        members = [f"private {entry.name} it;", f"{CALLER}({_parameters(first)}) {{ {made} }}"]
        members += [_forwarding(method, "it") for method in methods]
    else:
        members = [_forwarding(first, f"new {entry.owner}()")]
    classes = [pair for pair in provided_classes(model).items() if pair[0] not in _LIBRARY]
    supplied = "".join(JAVA.supplied(*pair) for pair in classes)
    return Caller("\n".join([f"class {CALLER} {{", *members, "}\n"]), supplied)


def submit(
    sandbox: Sandbox,
    submission: Submission,
    entry: Signature,
    inputs: Sequence[Args],
    conditions: Conditions,
) -> Generator[Behaviour, None, None]:
    """Build a submission with its caller, and yield its behaviour on each input."""
    code, given = submission.code, submission.caller
    classes: list[Declaration] = [item for item in outline(code) if item.kind == "class"]
    # The harness lets a public class have any name, and so would let a file have two.
    for second in [item for item in classes if "public" in item.header][1:]:
        message = f"class {second.name} is public, should be declared in a file of its own"
        yield from refused(Diagnostic(message, second.lexemes[0].line), len(inputs))
        return
    missing = (names(code) | names(given.text)) - {item.name for item in classes}
    library = "".join(text for name, text in _LIBRARY.items() if name in missing)
    sources = (_IMPORTS + code, _IMPORTS + given.text + library)
    built = unit.JavaUnit(code, sources, package="", shifts=((0, len(_IMPORTS)),), assertions=False)
    declared = declarations(JAVA, given.text)
    yield from runtime.run_unit(sandbox, built, declared, through_caller(entry), inputs, conditions)


def _forwarding(function: NativeFunction, receiver: str) -> str:
    name = function.signature.name
    call = f"{receiver}.{name}({_passed(function)});"
    # One program may return a narrower type than the problem declares, or receive a wider one.
    result = re.sub(r"^(?:Array|Linked)List\b", "List", joined(function.result))
    body = call if result == "void" else f"return {call}"
    return f"{result} {name}({_parameters(function)}) {{ {body} }}"


def _parameters(function: NativeFunction) -> str:
    spelled = (joined(words).replace("...", "[]") for words in function.types)
    plain = (re.sub(r"^(?:Collection|Iterable)\b", "List", text) for text in spelled)
    return ", ".join(f"{text} param{n}" for n, text in enumerate(plain))


def _passed(function: NativeFunction) -> str:
    return ", ".join(f"param{n}" for n in range(len(function.types)))
