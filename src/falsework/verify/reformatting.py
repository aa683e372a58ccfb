"""Undo the reformatting of a whole file in one pass, by aligning its tokens with the original's."""

from itertools import pairwise

from falsework.languages import Language, Token
from falsework.text.align import Alignment


def with_original_lines(original: str, fixed: str, language: Language) -> list[str]:
    """Return `fixed`'s lines, with the original's in place of each run that has the same tokens.

    The result is a guess, whose tokens the caller must compare with those of `fixed`.
    """
    old_lines, new_lines = original.split("\n"), fixed.split("\n")
    old, new = language.tokens(original), language.tokens(fixed)
    old_texts, new_texts = ([token.text for token in tokens] for tokens in (old, new))
    # A cut is a pair of matched tokens that both begin a line: their positions, and their lines'.
    cuts = [(0, 0, 0, 0)]
    for first, start, size in Alignment(old_texts, new_texts).get_matching_blocks():
        for i, j in zip(range(first, first + size), range(start, start + size), strict=True):
            if _begins_line(old, i) and _begins_line(new, j):
                cuts.append((i, j, old[i].line - 1, new[j].line - 1))
    indents = {_indent(new_lines[b]): _indent(old_lines[a]) for _, _, a, b in cuts[1:]}
    cuts.append((len(old), len(new), len(old_lines), len(new_lines)))
    lines: list[str] = []
    for (i, j, a, b), (next_i, next_j, next_a, next_b) in pairwise(cuts):
        if old_texts[i:next_i] == new_texts[j:next_j]:
            lines += old_lines[a:next_a]
        else:
            for line in new_lines[b:next_b]:
                lines.append(indents.get(_indent(line), _indent(line)) + line.lstrip(" \t"))
    return lines


def _begins_line(tokens: list[Token], at: int) -> bool:
    return at == 0 or tokens[at].line > tokens[at - 1].line


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
