"""Give a fix the original's names, comments and layout back. Nothing here runs any code."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from falsework.languages import Language
from falsework.text.align import Alignment
from falsework.text.hunks import hunks, paired, undo_in_bulk, undo_while

_REWRITE_LINES = 5
_REWRITE_KEPT = 0.4
_MOST_RENAMINGS = 40
_BLOCK_COMMENT = re.compile(r'(?ms)^[ \t]*(?:("{3}|\'{3}).*?\1|/\*.*?\*/)')
_COMMENT_START = re.compile(r"\s*(#|//)")


def restore_names(original: str, fixed: str, language: Language) -> str:
    """Undo the renaming of variables. The result must be run before it is believed, because
    code can reach a name in ways that its text does not show."""
    for new, old in _renamings(original, fixed, language)[:_MOST_RENAMINGS]:
        tokens = language.tokens(fixed)
        if any(token.text == old for token in tokens):
            continue
        trial = re.sub(rf"(?<![\w.]){re.escape(new)}(?!\w)", old, fixed)
        wanted = [old if t.renamable and t.text == new else t.text for t in tokens]
        if _texts(trial, language) == wanted:
            fixed = trial
    return fixed


def restore_layout(original: str, fixed: str, language: Language) -> str:
    """Undo every change that leaves the tokens as they are."""
    wanted = _texts(fixed, language)

    def harmless(lines: list[str]) -> bool:
        code = "\n".join(lines)
        return _texts(code, language) == wanted and language.diagnose(code) is None

    old = original.split("\n")
    lines = undo_in_bulk(old, fixed.split("\n"), harmless)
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


@lru_cache(maxsize=16)
def is_rewrite(original: str, fixed: str, language: Language) -> bool:
    """Whether the definitions that were touched keep little of their code."""
    fixed = restore_layout(original, restore_names(original, fixed, language), language)
    old, new = ([line.strip() for line in code.split("\n")] for code in (original, fixed))
    lost: set[int] = set()
    size = 0
    for hunk in hunks(old, new):
        edited = {i for i, _ in paired(hunk, old, new)}
        lost |= {i + 1 for i in hunk.old if i not in edited}
        size += max(len(hunk.old), len(hunk.new)) - len(edited)
    working = {token.line for token in language.tokens(original) if token.text.strip("{} \t\n")}
    bodies = [
        working & set(range(d.first_line + 1, d.last_line + 1))
        for d in language.definitions(original)
        if d.kind == "function"
    ]
    touched = set().union(*(body for body in bodies if body & lost)) or working
    return size >= _REWRITE_LINES and len(touched - lost) < _REWRITE_KEPT * len(touched)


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
