"""Say what a fix changes, for when no model has said why."""

import re
from difflib import SequenceMatcher

from falsework.text.hunks import Hunk, hunks

_MOST_HUNKS = 3
_WORD = re.compile(r"\w+|\s+|[<>=!+\-*/%&|^]+|.")


def describe_change(original: str, fixed: str) -> str:
    """Return a sentence for each of the first few hunks in which `fixed` differs."""
    old, new = original.split("\n"), fixed.split("\n")
    changed = [
        hunk
        for hunk in hunks(old, new)
        if any(old[i].strip() for i in hunk.old) or any(new[j].strip() for j in hunk.new)
    ]
    sentences = [_describe(hunk, old, new) for hunk in changed[:_MOST_HUNKS]]
    if len(changed) > _MOST_HUNKS:
        sentences.append(f"The diff has {len(changed) - _MOST_HUNKS} more.")
    return " ".join(sentences)


def _describe(hunk: Hunk, old: list[str], new: list[str]) -> str:
    first, last = hunk.old.start + 1, hunk.old.stop
    if not hunk.old:
        return f"Code was missing {f'after line {last}' if last else 'at the top'}."
    where = f"Line {first}" if first == last else f"Lines {first}-{last}"
    if not hunk.new:
        return f"{where} had to go."
    if [old[i].strip() for i in hunk.old] == [new[j].strip() for j in hunk.new]:
        return f"{where} had the wrong indentation."
    if len(hunk.old) > 1 or len(hunk.new) > 1:
        return f"{where} had to be replaced."
    before, after = (_WORD.findall(line.strip()) for line in (old[last - 1], new[hunk.new.start]))
    edits = [op for op in SequenceMatcher(None, before, after).get_opcodes() if op[0] != "equal"]
    had = "".join(before[edits[0][1] : edits[-1][2]]).strip()
    needs = "".join(after[edits[0][3] : edits[-1][4]]).strip()
    if had and needs:
        return f"{where} has `{had}` where it needs `{needs}`."
    return f"{where} lacks `{needs}`." if needs else f"{where} has a stray `{had}`."
