"""Give a fix the original's names, comments and layout back. Nothing here runs any code."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import TypeAlias

from falsework.core.task import Task
from falsework.languages import Definition, Language, language_named
from falsework.languages.python.outline import outline
from falsework.text.align import Alignment, common_ends
from falsework.text.file_edit import FileEdit
from falsework.text.hunks import hunks, paired, undo_in_bulk, undo_while
from falsework.verify.reformatting import with_original_lines

_REWRITE_LINES = 5
_REWRITE_KEPT = 0.4
_MOST_RENAMINGS = 40
_FEW_LINES = 8
_LONG_FILE = 200
_BLOCK_COMMENT = re.compile(r'(?ms)^[ \t]*(?:("{3}|\'{3}).*?\1|/\*.*?\*/)')
_COMMENT_START = re.compile(r"\s*(#|//)")


_Restore: TypeAlias = Callable[[str, str, Language], str]


def _on_changed_part(restore: _Restore) -> _Restore:
    """Show a function only the definitions that differ: each of its trials reads all it has."""

    @wraps(restore)
    def narrowed(original: str, fixed: str, language: Language) -> str:
        head, old, new, tail = _changed_part(original, fixed, language)
        return head + restore(old, new, language) + tail

    return narrowed


def _changed_part(original: str, fixed: str, language: Language) -> tuple[str, str, str, str]:
    """Cut long Python files between definitions: the common head, both middles, the common tail."""
    old, new = original.split("\n"), fixed.split("\n")
    if len(old) < _LONG_FILE or language.name != "python":
        return "", original, fixed, ""
    same_head, same_tail = common_ends(old, new)
    starts = [each.first_line - 1 for each in language.definitions(original) if not each.owner]
    start = max((at for at in starts if at < same_head), default=0)
    end = min((at for at in starts if at > len(old) - same_tail), default=len(old))
    head, tail = "".join(f"{row}\n" for row in old[:start]), "".join(f"\n{r}" for r in old[end:])
    return head, "\n".join(old[start:end]), "\n".join(new[start : len(new) - len(old) + end]), tail


@_on_changed_part
def restore_names(original: str, fixed: str, language: Language) -> str:
    """Undo the renaming of variables. The result must be run before it is believed, because
    code can reach a name in ways that its text does not show."""
    for new, old in _renamings(original, fixed, language)[:_MOST_RENAMINGS]:
        tokens = language.tokens(fixed)
        # An underscore marks a value that is not used, and the fix may use it.
        if not old.strip("_") or any(token.text == old for token in tokens):
            continue
        trial = re.sub(rf"(?<![\w.]){re.escape(new)}(?!\w)", old, fixed)
        wanted = [old if t.renamable and t.text == new else t.text for t in tokens]
        if _texts(trial, language) == wanted:
            fixed = trial
    return fixed


@_on_changed_part
def restore_layout(original: str, fixed: str, language: Language) -> str:
    """Undo every change that leaves the tokens as they are."""
    wanted = _texts(fixed, language)

    def harmless(lines: list[str]) -> bool:
        code = "\n".join(lines)
        return _texts(code, language) == wanted and language.diagnose(code) is None

    old, lines = original.split("\n"), fixed.split("\n")
    # Each question below costs the whole file, so a reformatted file is first mended in one pass.
    if sum(len(hunk.new) for hunk in hunks(old, lines)) > _FEW_LINES:
        restored = with_original_lines(original, fixed, language)
        lines = restored if harmless(restored) else lines
    lines = undo_in_bulk(old, lines, harmless)
    lines = _without_new_docstrings(original, lines, harmless)
    lines = undo_while(old, lines, harmless)
    for hunk in hunks(old, lines):
        same_length = len(hunk.old) == len(hunk.new)
        for i, j in (
            zip(hunk.old, hunk.new, strict=True) if same_length else paired(hunk, old, lines)
        ):
            for line in _without_new_comment(old[i], lines[j]):
                if line == lines[j]:
                    break
                if harmless(trial := [*lines[:j], line, *lines[j + 1 :]]):
                    lines = trial
                    break
    return "\n".join(lines)


def is_cosmetic(edits: Sequence[FileEdit], task: Task) -> bool:
    """Return whether a patch changes nothing but names, comments and layout."""
    language = language_named(task.language)
    if [edit.name for edit in edits] != [task.name]:
        return False
    renamed = restore_names(task.code, edits[0].text or "", language)
    return _texts(renamed, language) == _texts(task.code, language)


def rewrites(edits: Sequence[FileEdit], task: Task) -> bool:
    """Return whether a patch rewrites a function in any of its files."""
    language = language_named(task.language)
    return any(
        is_rewrite(edit.source.text, edit.text, language)
        for edit in edits
        if edit.text and (edit.name == task.name or edit.name.endswith(language.suffixes))
    )


@lru_cache(maxsize=16)
def is_rewrite(original: str, fixed: str, language: Language) -> bool:
    """Return whether the functions that were touched keep little of their code.

    Added definitions and changed constants do not count.
    """
    _, original, fixed, _ = _changed_part(original, fixed, language)
    fixed = restore_layout(original, restore_names(original, fixed, language), language)
    before, after = language.definitions(original), language.definitions(fixed)
    known = {each.name for each in before}
    # Where all of them have new names, they are the old ones renamed.
    added = [each for each in after if each.name not in known and known <= {a.name for a in after}]
    old = _without(original, _constant_lines(original, language))
    new = _without(fixed, _constant_lines(fixed, language) | _lines_of(added))
    lost: set[int] = set()
    size = 0
    for hunk in hunks(old, new):
        edited = {i for i, _ in paired(hunk, old, new)}
        lost |= {i + 1 for i in hunk.old if i not in edited and old[i]}
        written = (
            sum(bool(rows[at]) for at in span) for rows, span in ((old, hunk.old), (new, hunk.new))
        )
        size += max(written) - len(edited)
    working = {token.line for token in language.tokens(original) if token.text.strip("{} \t\n")}
    bodies = [working & _lines_of([d]) - {d.first_line} for d in before if d.kind == "function"]
    touched = set().union(*(body for body in bodies if body & lost)) or working
    return size >= _REWRITE_LINES and len(touched - lost) < _REWRITE_KEPT * len(touched)


def _without(code: str, lines: set[int]) -> list[str]:
    """Return a file's stripped lines, with the given ones blank."""
    return ["" if at in lines else row.strip() for at, row in enumerate(code.split("\n"), 1)]


def _lines_of(definitions: list[Definition]) -> set[int]:
    return {line for each in definitions for line in range(each.first_line, each.last_line + 1)}


def _constant_lines(code: str, language: Language) -> set[int]:
    """Return the lines of a Python module's assignments. A script's count only if in capitals."""
    top = outline(code) if language.name == "python" else ()
    items = [each for item in top for each in (item, *item.members)]
    is_module = any(item.is_definition for item in items)
    constants = [x for x in items if x.kind == "assignment" and (is_module or x.name.isupper())]
    return {line for item in constants for line in range(item.first, item.last + 1)}


@lru_cache(maxsize=64)
def _texts(code: str, language: Language) -> list[str]:
    return [token.text for token in language.tokens(code)]


def _renamings(original: str, fixed: str, language: Language) -> list[tuple[str, str]]:
    old, new = language.tokens(original), language.tokens(fixed)
    old_texts, new_texts = {t.text for t in old}, {t.text for t in new}
    masked = [
        ["" if t.renamable and t.text not in other else t.text for t in tokens]
        for tokens, other in ((old, new_texts), (new, old_texts))
    ]
    if "" not in masked[0] or "" not in masked[1]:
        return []
    votes: Counter[tuple[str, str]] = Counter()
    for i, j, size in Alignment(masked[0], masked[1], autojunk=True).get_matching_blocks():
        votes.update(
            (new[j + k].text, old[i + k].text) for k in range(size) if not masked[0][i + k]
        )
    return [pair for pair, _ in votes.most_common() if all(name.isidentifier() for name in pair)]


def _without_new_docstrings(
    original: str, lines: list[str], harmless: Callable[[list[str]], bool]
) -> list[str]:
    """Undone line by line, they would leave their empty quotes behind."""
    known = {found[0].strip() for found in _BLOCK_COMMENT.finditer(original)}
    for found in reversed(list(_BLOCK_COMMENT.finditer(code := "\n".join(lines)))):
        if found[0].strip() in known or found[0].strip() in original:
            continue
        first, last = (code.count("\n", 0, at) for at in found.span())
        trial = [*lines[:first], *lines[last + 1 :]]
        if harmless(trial):
            lines = trial
    return lines


def _without_new_comment(old: str, new: str) -> list[str]:
    """Ways to end the new line as the old one ends. Only the tokens can tell which is sound."""
    bare = [new[: match.start()] for match in _COMMENT_START.finditer(new)] + [new]
    comments = [old[match.start() :] for match in _COMMENT_START.finditer(old)] + [""]
    return [code + comment for code in bare for comment in comments if code.strip()]
