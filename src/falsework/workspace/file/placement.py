"""Put a proposal into a single file, and say what of it was left out."""

from collections import defaultdict
from pathlib import Path, PurePosixPath

from falsework.core.signature import Signature
from falsework.core.task import Program
from falsework.errors import InputError
from falsework.languages import Language, language_named
from falsework.text.apply_diff import FileDiff, is_diff, read_diff
from falsework.workspace.bounds import require_editable
from falsework.workspace.protocol import RefusedEdit


def place(
    proposal: str, program: Program, name: str, entry: Signature | None
) -> tuple[str, tuple[str, ...]]:
    """Return the whole new text of the file `name`, and the parts of the proposal not in it."""
    language = language_named(program.language)
    if not is_diff(proposal) or language.diagnose(proposal) is None:
        code = language.splice(program.code, proposal, entry)
        return code, _left_out(proposal, code, language)
    try:
        return _own_part(read_diff(proposal), name).apply(program.code), ()
    except InputError as error:
        raise RefusedEdit(str(error)) from None


def _own_part(files: list[FileDiff], name: str) -> FileDiff:
    """Return the one file of a diff. It may bear a name that no file has, as a model's does."""
    own = PurePosixPath(name).name
    for file in files:
        if None in (file.old_name, file.new_name):
            raise InputError(
                f"The patch makes or deletes {file.names[0]}, but only {name} was given."
            )
        if own in (PurePosixPath(each).name for each in file.names):
            continue
        for other in file.names:
            require_editable(other, Path.cwd())
            if len(files) > 1 or Path(other).exists():
                raise InputError(
                    f"The patch changes {other}, but only {name} was given. To change several "
                    "files, give a failing test with --pytest."
                )
    if len(files) > 1:
        raise InputError(f"The patch changes {len(files)} files named {own}, but one was given.")
    return files[0]


def _left_out(proposal: str, code: str, language: Language) -> tuple[str, ...]:
    """Return the proposal's top-level definitions and lines of code that the result lacks."""
    offered = [each for each in language.definitions(proposal) if each.owner is None]
    kept = {each.name for each in language.definitions(code)}
    if not any(each.name in kept for each in offered):
        return ()  # it was a bare body, a script, or one function under another name
    inside = {line for each in offered for line in range(each.first_line, each.last_line + 1)}
    present = set(_words_by_line(code, language).values())
    rows = proposal.split("\n")
    lines = [
        rows[line - 1].strip()
        for line, words in _words_by_line(proposal, language).items()
        if line not in inside and words not in present and "import" not in words
    ]
    return (*(each.name for each in offered if each.name not in kept), *lines)


def _words_by_line(code: str, language: Language) -> dict[int, tuple[str, ...]]:
    words: dict[int, tuple[str, ...]] = defaultdict(tuple)
    for token in language.tokens(code):
        if token.text.strip():
            words[token.line] += (token.text,)
    return words
