"""Tests that are written in C++: a `main` with assertions, built with the program and no checks."""

import hashlib
from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.languages.cpp import messages, toolchain, unit
from falsework.languages.jobs import cpu_limits, from_exit
from falsework.languages.native import runner, stores
from falsework.languages.native.outline import outline
from falsework.languages.protocol import Conditions
from falsework.sandbox import Sandbox

_PLAIN = toolchain.BuildRecipe(
    compilers=("g++", "clang++"),
    common=("-std=gnu++17", "-w", "-pipe", "-pthread", "-Wfatal-errors"),
    checks=("-O0",),
    prelude="using namespace std;\n",
    harness=False,
)


def run(sandbox: Sandbox, code: str, tests: str, conditions: Conditions) -> Behaviour:
    """Build the program with its tests, and run them. `returned` means that they passed."""
    # A program cannot hold its own digest, so it cannot print this and leave early.
    proof = hashlib.sha256(code.encode(errors="replace")).hexdigest()
    program = f"{code}\n\n#undef main"
    text = unit.assembled("#define main fw_own_main\n", program, _proving(tests, proof))
    (seconds,) = cpu_limits(conditions, 1)
    tools = toolchain.find(sandbox, stores.toolchains(), _PLAIN)
    with sandbox.scratch() as scratch:
        end = tools.compile(sandbox, scratch, unit.CppUnit((unit.EVERYTHING,), text))
        if not end.ok:
            diagnostic, _ = messages.diagnostic(end, code)
            return Behaviour("compile-error", error=diagnostic.message, line=diagnostic.line)
        limits = runner.limits(conditions.memory)
        with sandbox.spawn([scratch / "program"], limits=limits, scratch=scratch) as job:
            end = job.wait(seconds)
    if end.ok and proof.encode() in end.stdout:
        return Behaviour("returned", cpu=end.cpu)
    fault = None if end.limit else messages.fault(end.stderr.decode("utf-8", "replace"))
    return replace(fault, cpu=end.cpu) if fault else from_exit(end, seconds)


def _proving(tests: str, proof: str) -> str:
    """Return the tests, changed to print `proof` when `main` returns.

    A local's destructor prints it, so a program that calls `exit` does not pass.
    """
    main = next(item for item in outline(tests) if (item.kind, item.name) == ("function", "main"))
    at = next(lexeme.end for lexeme in main.lexemes if lexeme.text == "{")
    guard = f' struct fw_proof {{ ~fw_proof() {{ std::fputs("{proof}", stdout); }} }} fw_guard;'
    return tests[:at] + guard + tests[at:]
