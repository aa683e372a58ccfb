"""Which lines of a program a comparison should run."""

from dataclasses import dataclass

from falsework.core.signature import Signature
from falsework.core.task import Program
from falsework.languages import Definition, language_named
from falsework.languages.reach import unreached
from falsework.text.hunks import places


@dataclass(frozen=True)
class TargetLines:
    changed: frozenset[int]
    reachable: frozenset[int]
    """The changed ones, and all that the entry point can come to."""


def target_lines(
    program: Program, original: str, entry: Signature | None, *, entry_alone: bool
) -> TargetLines:
    """Return a version's lines that can run. With `entry_alone`, others count only if changed."""
    language = language_named(program.language)
    functions = [d for d in language.definitions(program.code) if d.kind == "function"]
    runnable = language.runnable_lines(program.code)
    if entry is None or entry.kind != "program":
        runnable &= _lines_of(functions) - _headings(functions, program.code)  # the rest is loading
    apart = unreached(program.code, language, entry)
    if entry and entry_alone:
        apart = [d for d in functions if (d.owner, d.name) != (entry.owner, entry.name)]
    changed = runnable.intersection(places(program.code, original))
    return TargetLines(changed, changed | (runnable - _lines_of(apart)))


def _lines_of(definitions: list[Definition]) -> set[int]:
    return {line for each in definitions for line in range(each.first_line, each.last_line + 1)}


def _headings(functions: list[Definition], code: str) -> set[int]:
    """Return the lines of each Python function's decorators and header."""
    rows, found = code.split("\n"), set[int]()
    for each in functions:
        lines = range(each.first_line, each.last_line)
        end = next((at for at in lines if rows[at - 1].partition("#")[0].rstrip().endswith(":")), 0)
        is_python = rows[each.first_line - 1].lstrip().startswith(("def ", "async def ", "@"))
        found.update(range(each.first_line, end + 1) if is_python else ())
    return found
