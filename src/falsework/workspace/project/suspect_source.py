"""Choose the source that a model is shown first: the suspects, and what they use."""

import ast
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import groupby

from falsework.workspace.project.excerpt import docstring_lines, header_end
from falsework.workspace.project.explorer import Span, defined_in
from falsework.workspace.project.functions import (
    Definition,
    Function,
    Module,
    first_line,
    last_line,
    names_in,
)
from falsework.workspace.project.investigation import Investigation

_Part = tuple[Module, set[int]]

_WITH_DOCSTRING = 3
_MOST_SUSPECTS = 80
_SHORT_DOCSTRING = 3
_SPAN_COST = 60
"""Characters for the heading and the fences of one span."""


def suspect_source(found: Investigation, room: int) -> list[Span]:
    """Return the spans that fit in `room` characters, the likeliest file first."""
    chosen: dict[Module, set[int]] = {}
    for module, lines in _parts(found, room):
        new = lines - chosen.get(module, set())
        cost = sum(len(module.rows[n - 1]) + 1 + _SPAN_COST * (n - 1 not in lines) for n in new)
        if new and cost <= room:
            chosen.setdefault(module, set()).update(new)
            room -= cost
    return [span for module, lines in chosen.items() for span in _spans(module, lines)]


def _parts(found: Investigation, room: int) -> Iterator[_Part]:
    """Yield pieces of source, the most wanted first."""
    suspects = found.suspects[:_MOST_SUSPECTS]
    running = [function for function in suspects if function not in found.trace.loading]
    test = found.trace.test
    in_test = names_in(test.node) if test else set(re.findall(r"\w+", found.failure.first.error))
    homes = list(dict.fromkeys([*(function.module for function in running), *found.modules]))

    for path, line in reversed(found.trace.frames):  # a failure on import lies in no function
        for module in (m for m in homes if m.name == path and m.at(line) is None):
            yield module, set(range(max(line - 15, 1), min(line + 5, len(module.rows)) + 1))
    for rank, function in enumerate(running):
        yield _function(function, found, room // 3, documented=rank < _WITH_DOCSTRING)
        yield from _named(names_in(function.node), [function.module], constants=True)
        if rank == 0:
            yield _imports(function.module)
            yield from _named(in_test, homes, constants=True)
    yield from ((module, _whole(module)) for module in homes[:1])
    for function in running[:10]:
        yield from _named(names_in(function.node), homes, constants=True)
    yield from _named(in_test, homes, constants=False)
    for function in running[:10]:
        yield from _named(names_in(function.node), [function.module], constants=False)
        yield _imports(function.module)
    yield from ((f.module, _lines(f.owner)) for f in running[:10] if f.owner)
    alike = [twin for function in running[:_WITH_DOCSTRING] for twin in _named_alike(function)]
    for function in (*alike, *suspects):
        yield _function(function, found, room // 3, documented=False)
    yield from ((module, _whole(module)) for module in homes[:3])


def _named_alike(function: Function) -> list[Function]:
    """Return the functions of its file with names like its own, which often share a fault."""
    others = {other.qualified: other for other in function.module.functions if other != function}
    return [others[name] for name in get_close_matches(function.qualified, others, n=2, cutoff=0.8)]


def _function(function: Function, found: Investigation, most: int, *, documented: bool) -> _Part:
    """Return a function under its classes' headers. A long one keeps the lines that ran."""
    rows = function.module.rows
    lines = _lines(function.node)
    undocumented = lines - set(docstring_lines(function.node, rows)[_SHORT_DOCSTRING:])
    ran = {function.node.lineno, *found.trace.executed.get(function, ())}
    around = {line + step for line in ran for step in range(-2, 4)} & lines
    choices = [lines] * documented + [undocumented]
    fitting = (each for each in choices if sum(len(rows[n - 1]) + 1 for n in each) <= most)
    headers = {n for c in function.classes for n in range(first_line(c), header_end(c, rows) + 1)}
    return function.module, next(fitting, around) | headers


def _named(names: set[str], modules: Iterable[Module], *, constants: bool) -> Iterator[_Part]:
    """Yield the constants that have these names, with those that they use, or else the code."""
    for module in modules:
        kind = [
            (name.rpartition(".")[2], statement)
            for name, statement in defined_in(module.tree)
            if constants != isinstance(statement, Definition | ast.ClassDef)
        ]
        direct = [statement for name, statement in kind if name in names]
        through = set().union(*map(names_in, direct)) if constants else set()
        for statement in (*direct, *(statement for name, statement in kind if name in through)):
            yield module, _lines(statement)


def _imports(module: Module) -> _Part:
    imports = [s for s in module.tree.body if isinstance(s, ast.Import | ast.ImportFrom)]
    return module, set().union(*map(_lines, imports))


def _whole(module: Module) -> set[int]:
    return set(range(1, len(module.rows) + 1))


def _lines(statement: ast.stmt) -> set[int]:
    return set(range(first_line(statement), last_line(statement) + 1))


def _spans(module: Module, lines: set[int]) -> Iterator[Span]:
    """Yield the runs of chosen lines. Blank lines do not part two runs."""
    rows = list(enumerate(module.rows, 1))
    for shown, run in groupby(rows, key=lambda row: row[0] in lines or not row[1].strip()):
        written = [number for number, text in run if text.strip()]
        if shown and written:
            yield Span(module.name, written[0], written[-1])
