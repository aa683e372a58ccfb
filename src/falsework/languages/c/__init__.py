"""C, built by the C++ toolchain in its C mode and called through the same harness."""

from collections.abc import Generator, Sequence

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.languages.c import parameters, unit
from falsework.languages.c.c_types import C as DIALECT
from falsework.languages.cpp import runtime
from falsework.languages.native.declarations import entry_points
from falsework.languages.native.language import NativeLanguage
from falsework.languages.protocol import Conditions
from falsework.sandbox import Sandbox

_FRONT_END = runtime.FrontEnd(DIALECT, parameters.c_declarations, unit.likely_entries, unit.unit)


class C(NativeLanguage):
    name = "c"
    title = "C"
    suffixes: tuple[str, ...] = (".c",)
    dialect = DIALECT

    def signatures(self, code: str) -> list[Signature]:
        """Return every possible entry point, less callbacks such as `qsort`'s comparison."""
        used = {name for each in self.definitions(code) for name in each.mentions}
        found = entry_points(DIALECT, parameters.c_declarations(code))
        return [each for each in found if not (each.name in used and _takes_void_pointer(each))]

    def compile(self, sandbox: Sandbox, code: str) -> Diagnostic | None:
        return _FRONT_END.compile(sandbox, code)

    def run(
        self,
        sandbox: Sandbox,
        code: str,
        entry: Signature,
        inputs: Sequence[Args],
        conditions: Conditions,
    ) -> Generator[Behaviour, None, None]:
        parameters.require_callable(entry)
        return _FRONT_END.run(sandbox, code, entry, inputs, conditions)


def _takes_void_pointer(function: Signature) -> bool:
    return any("void*" in parameter.type.spelled for parameter in function.parameters)
