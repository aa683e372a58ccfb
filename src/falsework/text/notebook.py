"""A Jupyter notebook as one Python program, and the way back to its cells.

The program is the code cells, each under a `# %% cell N` line. Asserts and IPython's own lines are
held back from it, so no fix can change them.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from falsework.errors import InputError
from falsework.text.align import Alignment
from falsework.text.limits import SOURCE_BYTES, TEXT_BYTES, too_large
from falsework.text.source import Source, read_file, with_lf

SUFFIX = ".ipynb"

_IPYTHON = re.compile(r"(\s*+)(?:%{1,2}[a-zA-Z]|![\w./]|\w++ *+= *+[!%][a-zA-Z]|\?\w|[\w.]++\?+$)")
_OTHER_LANGUAGE = re.compile(r"\s*+%%(?!time|capture|prun)")
_IMPORT = re.compile(r"(?:import|from) [\w., *]++(?:#.*)?")
_MARKER = re.compile(r"# %% cell \d+")
_SOURCE_KEY = re.compile(r'(?<!\\)"source"\s*+:\s*+')
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Cell:
    number: int
    """Its place among all the cells, from 1."""
    kind: str
    lines: tuple[str, ...]
    shown: dict[int, str] = field(default_factory=dict)
    """The program's text for each of the lines that it has, by position."""
    tests: tuple[int, ...] = ()
    """The positions of the lines that are tests."""


@dataclass(frozen=True, kw_only=True)
class Notebook(Source):
    """A source whose `text` is the program in a notebook's cells."""

    file: Source
    """The notebook's JSON."""
    cells: tuple[Cell, ...]

    def restore(self, new_text: str) -> str:
        """Return the notebook's JSON with the program `new_text` in its cells."""
        return self.file.restore(self._json(new_text))

    def encode(self, new_text: str) -> bytes:
        """Return the notebook's bytes, in which only the changed cells' sources differ."""
        return self.file.encode(self._json(new_text))

    def place(self, line: int) -> str:
        """Return where a line of the program is, as in `cell 2, line 3`."""
        cell, position = self._places[min(max(line, 1), len(self._places)) - 1]
        return f"cell {cell.number}, line {max(position, 0) + 1}"

    def prose_above(self, line: int) -> str:
        """Return the last run of Markdown cells above a line of the program."""
        cell, _ = self._places[min(max(line, 1), len(self._places)) - 1]
        texts: list[str] = []
        for above in reversed(self.cells[: cell.number - 1]):
            if above.kind == "markdown":
                texts.insert(0, "\n".join(above.lines))
            elif texts or above.tests:  # the cells of an earlier exercise
                break
        return "\n\n".join(texts)

    @cached_property
    def _places(self) -> list[tuple[Cell, int]]:
        """The cell and the position of each line of the program. A marker has position -1."""
        return [(cell, at) for cell in self.cells if cell.shown for at in (-1, *cell.shown)]

    def _json(self, new_text: str) -> str:
        text, position = self.file.text, 0
        edited = self._edited(new_text)
        pieces, copied = [], 0
        for cell in self.cells[: max(edited, default=0)]:
            start, position = _source_span(text, position, "\n".join(cell.lines))
            if cell.number in edited:
                pieces += [text[copied:start], _spelled(edited[cell.number], text[start:position])]
                copied = position
        return "".join([*pieces, text[copied:]])

    def _edited(self, new_text: str) -> dict[int, str]:
        """Return the new source of each cell that `new_text` changes, by number."""
        old, new = (text.rstrip("\n").split("\n") for text in (self.text, with_lf(new_text)))
        cells: dict[int, dict[int, list[str]]] = {}
        for tag, first, last, start, stop in Alignment(old, new).get_opcodes():
            if tag == "equal":
                continue
            for cell, at in self._places[first:last]:
                cells.setdefault(cell.number, {})[at] = []
            cell, at = self._places[first if last > first else max(first - 1, 0)]
            for line in new[start:stop]:
                if not _MARKER.fullmatch(line):
                    kept = list(cell.lines[at : at + 1] if at >= 0 else ())
                    cells.setdefault(cell.number, {}).setdefault(at, kept).append(line)
        sources = {}
        for number, changes in cells.items():
            lines = self.cells[number - 1].lines
            runs = [changes.get(-1, []), *(changes.get(at, [x]) for at, x in enumerate(lines))]
            merged = [line for run in runs for line in run]
            if merged != list(lines):
                sources[number] = "\n".join(merged)
        return sources


def read_notebook(path: Path) -> Notebook:
    """Read a notebook of Python cells, or refuse with the cause."""
    file = read_file(path, "notebook", TEXT_BYTES)
    cells = tuple(_cell(n, kind, text) for n, (kind, text) in enumerate(_stored_cells(file), 1))
    program = "".join(
        "\n".join([f"# %% cell {cell.number}", *cell.shown.values(), ""])
        for cell in cells
        if cell.shown
    )
    if not program:
        raise InputError(f"The notebook {path} has no code cell to check. Was it saved?")
    return Notebook(path, file.raw, program, file.encoding, file.mark, file=file, cells=cells)


def _stored_cells(file: Source) -> list[tuple[str, str]]:
    """Return each cell's type and source."""
    from nbformat import ValidationError, reader

    try:
        notebook = reader.reads(file.text)  # type: ignore[no-untyped-call]
        version = notebook.nbformat
        kernel = notebook.metadata.get("kernelspec", {}).get("language")
        language = (kernel or notebook.metadata.get("language_info", {}).get("name", "")).lower()
        cells = [(c.cell_type, with_lf(c.source)) for c in notebook.cells] if version > 3 else []
        size = sum(len(source.encode()) for kind, source in cells if kind == "code")
    except (ValidationError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError(
            f"{file.path} is no notebook that Jupyter can open: its JSON is damaged or cut short."
        ) from None
    if version < 4:
        raise InputError(f"{file.path} is in an old format. Open it in Jupyter and save it again.")
    if language and "python" not in language:
        raise InputError(f"{file.path} is a notebook of {language}, and only Python's are read.")
    if size > SOURCE_BYTES:
        raise too_large(f"The code in {file.path}", SOURCE_BYTES)
    return cells


def _cell(number: int, kind: str, source: str) -> Cell:
    lines = tuple(source.split("\n"))
    if kind != "code" or not source.strip() or _OTHER_LANGUAGE.match(source):
        return Cell(number, kind, lines)
    shown = dict(enumerate(lines))
    statements = _parsed(source)
    if statements is None:
        for at, line in enumerate(lines):
            if own := _IPYTHON.match(line):
                shown[at] = f"{own[1]}pass" if own[1] else ""
        statements = _parsed("\n".join(shown.values())) or []
    tests = [at for at in sorted(set(_test_lines(statements))) if shown[at] == lines[at]]
    for at in tests:
        if not _IMPORT.fullmatch(lines[at]):  # later cells may need it too
            del shown[at]
    shown = {at: text for at, text in shown.items() if text or not lines[at]}
    if tests and all(text.lstrip()[:1] in ("", "#") for text in shown.values()):
        shown = {}
    return Cell(number, kind, lines, shown, tuple(tests))


def _parsed(source: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _test_lines(statements: list[ast.stmt]) -> Iterator[int]:
    """Yield the positions of a cell's tests: its asserts, and all else if it defines nothing."""
    tests = [statement for statement in statements if _is_test(statement)]
    defines = any(isinstance(s, _DEFINITIONS) and not _is_test(s) for s in statements)
    if tests and not defines:
        tests = statements
    for test in tests:
        first = min(node.lineno for node in (test, *getattr(test, "decorator_list", ())))
        yield from range(first - 1, test.end_lineno or first)


def _is_test(statement: ast.stmt) -> bool:
    if isinstance(statement, _DEFINITIONS) and not statement.name.lower().startswith("test"):
        return False
    for node in ast.walk(statement):
        called = node.func if isinstance(node, ast.Call) else None
        name = getattr(called, "attr", None) or getattr(called, "id", "")
        if isinstance(node, ast.Assert) or name.startswith("assert"):
            return True
    return False


def _source_span(text: str, position: int, source: str) -> tuple[int, int]:
    """Return where the next `"source"` with this value starts and ends in a notebook's JSON."""
    for key in _SOURCE_KEY.finditer(text, position):
        value, end = json.JSONDecoder().raw_decode(text, key.end())
        parts = value if isinstance(value, list) else [value]
        if all(isinstance(part, str) for part in parts) and with_lf("".join(parts)) == source:
            return key.end(), end
    raise InputError("The notebook's cells are stored in an unusual way. Save it with Jupyter.")


def _spelled(source: str, old: str) -> str:
    """Return a cell's source as JSON, laid out as its `old` JSON is."""
    if "\\r\\n" in old.replace("\\\\", ""):
        source = source.replace("\n", "\r\n")
    escapes = old.isascii() and "\\u" in old
    layout = re.fullmatch(r"(?s)\[(\s*+).*\"(\s*+)\]", old)
    if layout is None:
        return json.dumps(source, ensure_ascii=escapes)
    lines = [json.dumps(line, ensure_ascii=escapes) for line in re.findall(r".*\n|.+", source)]
    return f"[{layout[1]}{f',{layout[1]}'.join(lines)}{layout[2]}]"
