"""C++ as LeetCode builds and calls it."""

import re
from collections.abc import Generator, Sequence
from dataclasses import replace

from falsework.bench.judge.compiled.caller import (
    CALLER,
    Caller,
    Submission,
    interface,
    through_caller,
)
from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.languages.cpp import runtime, unit
from falsework.languages.cpp.cpp_types import CPP
from falsework.languages.cpp.toolchain import BuildRecipe
from falsework.languages.native.declarations import NativeFunction, declarations
from falsework.languages.native.lexer import joined
from falsework.languages.native.provided import FIXED, provided_classes
from falsework.languages.native.types import Words
from falsework.languages.protocol import Conditions
from falsework.sandbox import Sandbox

_EVERYWHERE = ("ListNode", "TreeNode")
"""LeetCode defines these for every problem, so a program that defines them does not compile."""
_MAIN = "int main(int, char*[]) { return 1; }\n"
_QUALIFIERS = ("const", "&", "&&")

QUICK = BuildRecipe(
    compilers=("clang++", "g++"),
    common=("-std=gnu++20", "-pipe", "-pthread", "-DONLINE_JUDGE", "-Wfatal-errors"),
    checks=("-O0", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"),
    extras=(("-Werror=return-type", "-Werror=narrowing"), ("-fno-sanitize=vptr,function",)),
    prelude="using namespace std;\n" + "".join(CPP.supplied(n, FIXED[n]) for n in _EVERYWHERE),
    library=True,
)
OPTIMISED = replace(QUICK, checks=("-O2", *QUICK.checks[1:]), library=False)


def make_caller(model: str, entry: Signature) -> Caller:
    """Return a problem's caller. `model` is a program that declares the entry point rightly."""
    first, *methods = interface(declarations(CPP, model), entry)
    if entry.kind == "design":
        members = [f"{CALLER}({_parameters(first)}) : it(new {entry.name}({_passed(first)})) {{}}"]
        members += [_forwarding(method, "it->") for method in methods]
        members += ["private:", f"{entry.name}* it;"]
    else:
        members = [_forwarding(first, f"{entry.owner}()." if entry.owner else "::")]
    classes = [pair for pair in provided_classes(model).items() if pair[0] not in _EVERYWHERE]
    supplied = "".join(CPP.supplied(*pair) for pair in classes) + unit.apis(model)
    return Caller("\n".join([f"struct {CALLER} {{", *members, "};\n"]), supplied)


def submit(
    sandbox: Sandbox,
    submission: Submission,
    entry: Signature,
    inputs: Sequence[Args],
    conditions: Conditions,
) -> Generator[Behaviour, None, None]:
    """Build a submission with its caller, and yield its behaviour on each input."""
    given = submission.caller
    declared = declarations(CPP, given.text)
    functions = [f for f in declared.functions if f.signature.owner == CALLER]
    driver = given.source + _MAIN + unit.driver(declared, given.text, functions)
    text = unit.assembled(given.supplied, submission.code, driver)
    recipe = OPTIMISED if submission.optimised else QUICK
    build = runtime.Build(submission.code, unit.CppUnit((unit.EVERYTHING,), text), recipe)
    return runtime.run_build(sandbox, build, declared, through_caller(entry), inputs, conditions)


def _forwarding(function: NativeFunction, receiver: str) -> str:
    name = function.signature.name
    call = f"{receiver}{name}({_passed(function)});"
    result = _plain(function.result)
    body = call if result == "void" else f"return {call}"
    return f"{result} {name}({_parameters(function)}) {{ {body} }}"


def _parameters(function: NativeFunction) -> str:
    return ", ".join(f"{_plain(words)}& fw_{n}" for n, words in enumerate(function.types))


def _passed(function: NativeFunction) -> str:
    return ", ".join(f"fw_{n}" for n in range(len(function.types)))


def _plain(words: Words) -> str:
    """The type that LeetCode holds, however one program chooses to receive it."""
    text = joined([word for word in words if word not in _QUALIFIERS])
    return re.sub(r"\bstring_view\b", "string", text)
