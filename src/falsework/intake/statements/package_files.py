"""Read the files that both kinds of problem package have: statements, settings and validators."""

import re
from collections.abc import Sequence
from pathlib import Path

from falsework.core.task import Program
from falsework.errors import InputError
from falsework.intake.helper_programs import read_helper
from falsework.text.limits import SETTINGS_BYTES, too_large
from falsework.text.source import read_data

_TEX = (
    (r"(?<!\\)%.*", ""),
    (r"\\illustration(?:\s*+\{[^{}]*+\}){2}|\\includegraphics(?:\[[^\]\n]*+\])?\{[^{}]*+\}", ""),
    (r"\\(?:problemname|(?:sub)*section\*?)\s*+\{([^{}]*+)\}", r"\n\1\n"),
    (r"\\(Input|Output)File\b|\\begin\{(Input|Output|Interaction)\}", r"\n\1\2\n"),
    (r"\\(?:texttt|tt|t)\{([^{}]*+)\}", r"`\1`"),
    (r"\\(?:emph|text(?:bf|it|rm)?|mathrm)\{([^{}]*+)\}", r"\1"),
    (r"\\(?:begin|end)\{(?:itemize|enumerate|center|Input|Output|Interaction)\}", ""),
    (r"\\item\b", "-"),
    (r"(?<=\d)(?:\\[, ]|\{,\})(?=\d)", ""),
    (r"``|''", '"'),
    (r"(?<=\w)~", " "),
)


def statement_file(path: Path) -> str:
    """Return a statement's text. LaTeX loses its layout commands and keeps its formulas."""
    text = read_data(path)
    for pattern, plain in _TEX if path.suffix == ".tex" else ():
        text = re.sub(pattern, plain, text)
    return text


def settings_file(path: Path) -> str:
    """Return the text of a YAML, XML or INI file, or "" if there is none."""
    if not path.is_file():
        return ""
    if path.stat().st_size > SETTINGS_BYTES:
        raise too_large(str(path), SETTINGS_BYTES)
    return read_data(path)


def inside(folder: Path, path: Path) -> Path:
    """Return `path`, or raise `InputError` if it leads out of the package."""
    try:
        if path.resolve().is_relative_to(folder.resolve()):
            return path
    except (OSError, ValueError, RuntimeError):
        pass
    raise InputError(f"{path} leads outside the package {folder}, so it was not read.")


def helpers(
    paths: Sequence[Path], arguments: Sequence[str], role: str, warnings: list[str]
) -> tuple[Program, ...]:
    """Return the programs that can be run, and add a warning for each of the others."""
    programs = []
    for path in paths:
        try:
            programs.append(read_helper(path, tuple(arguments)))
        except InputError as error:
            warnings.append(f"The package's {role} {path.name} is not used. {error}")
    return tuple(programs)
