"""The part of the `Language` protocol that C, C++ and Java meet in the same way."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import replace

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.task import Script
from falsework.core.values import Args
from falsework.errors import InputError
from falsework.languages.jobs import cpu_limits
from falsework.languages.native import coverage, declarations, splice, syntax
from falsework.languages.native.dialect import Dialect
from falsework.languages.protocol import Conditions, Definition, Token
from falsework.sandbox import Sandbox


class NativeLanguage(ABC):
    """A compiled language with C's syntax. Subclasses give the dialect, and compile and run."""

    title: str
    dialect: Dialect

    def diagnose(self, code: str) -> Diagnostic | None:
        return syntax.diagnose(self.dialect, code)

    def definitions(self, code: str) -> list[Definition]:
        return syntax.definitions(code)

    def signatures(self, code: str) -> list[Signature]:
        return declarations.signatures(self.dialect, code)

    def tokens(self, code: str) -> list[Token]:
        return syntax.tokens(self.dialect, code)

    def runnable_lines(self, code: str) -> frozenset[int]:
        return coverage.runnable_lines(code)

    def splice(self, original: str, proposal: str, entry: Signature | None) -> str:
        return splice.splice(self.dialect, original, proposal, entry)

    @abstractmethod
    def run(
        self,
        sandbox: Sandbox,
        code: str,
        entry: Signature,
        inputs: Sequence[Args],
        conditions: Conditions,
    ) -> Generator[Behaviour, None, None]: ...

    def run_many(
        self,
        sandbox: Sandbox,
        codes: Sequence[str],
        entry: Signature,
        args: Args,
        conditions: Conditions,
    ) -> Generator[Behaviour, None, None]:
        for code, seconds in zip(codes, cpu_limits(conditions, len(codes)), strict=False):
            yield from self.run(sandbox, code, entry, [args], replace(conditions, cpu=seconds))

    def run_script(
        self, sandbox: Sandbox, code: str, entry: Signature, script: Script, conditions: Conditions
    ) -> Behaviour:
        raise InputError(
            f"{script.name or 'A test'} is Python that must be executed, which cannot be done "
            f"against {self.title}. Write it as `assert f(1, 2) == 3` with literal values, or as "
            'JSON Lines such as {"args": [1, 2], "expected": 3}.'
        )

    def is_own_test(self, script: Script) -> bool:
        """Return whether a test is a `main` in this language, which passes if it returns."""
        main = declarations.declarations(self.dialect, script.source).main
        return main is not None and main.result in (("int",), ("void",))


def refused(diagnostic: Diagnostic, count: int) -> list[Behaviour]:
    """Return a compile error as the behaviour of each of `count` inputs."""
    return [Behaviour("compile-error", error=diagnostic.message, line=diagnostic.line)] * count
