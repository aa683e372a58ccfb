"""Read a checker, a validator or a generator, with the files that it needs from beside it."""

import re
from pathlib import Path

from falsework.core.task import Program
from falsework.errors import InputError
from falsework.languages import LANGUAGES, Language
from falsework.text.source import read_source, read_text

_HEADERS = (".h", ".hpp")
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<(testlib\.h)>)[^\n]*')
_PRAGMA_ONCE = re.compile(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b")
_HAS_MAIN = re.compile(r"\bmain\s*\(|__main__")


def read_helper(path: Path, arguments: tuple[str, ...] = ()) -> Program:
    """Return the program in a file, or in a folder of its own. It will be given `arguments`."""
    file = _main_file(path) if path.is_dir() else path
    language = _language(file)
    if language is None:
        raise InputError(f"{file} is in none of the languages that Falsework runs.")
    program = Program(read_source(file).text, language.name, arguments=arguments)
    return with_headers(program, file)


def with_headers(program: Program, file: Path) -> Program:
    """Return a C or C++ program with the headers that lie beside `file` written into it."""
    if program.language not in ("c", "cpp"):
        return program
    code = _inlined(program.code, file.parent, file.resolve().parent, set())
    return Program(code, program.language, arguments=program.arguments)


def _inlined(code: str, folder: Path, root: Path, seen: set[Path]) -> str:
    """Return the code with each header under `root` in place of its first `#include`."""

    def header_text(include: re.Match[str]) -> str:
        path = (folder / (include[1] or include[2])).resolve()
        # A package from elsewhere must not bring the user's other files into its program.
        if path.suffix not in _HEADERS or not path.is_relative_to(root) or not path.is_file():
            return include[0]
        if path in seen:
            return ""
        seen.add(path)
        text = _PRAGMA_ONCE.sub("", read_text(path, "header"))
        next_line = code.count("\n", 0, include.end()) + 2
        return f"{_inlined(text, path.parent, root, seen)}\n#line {next_line}"

    return _INCLUDE.sub(header_text, code)


def _main_file(folder: Path) -> Path:
    sources = [
        path
        for path in sorted(folder.iterdir())
        if path.is_file() and path.suffix not in _HEADERS and _language(path)
    ]
    if len(sources) > 1:
        sources = [path for path in sources if _HAS_MAIN.search(read_source(path).text)]
    if len(sources) != 1:
        raise InputError(f"{folder} holds no single program in a language that Falsework runs.")
    return sources[0]


def _language(file: Path) -> Language | None:
    return next((each for each in LANGUAGES.values() if file.suffix.lower() in each.suffixes), None)
