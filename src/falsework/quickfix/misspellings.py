"""Score how likely one word is to be a misspelling of another."""

import re
from difflib import SequenceMatcher
from functools import lru_cache


@lru_cache(maxsize=4096)
def resemblance(written: str, meant: str) -> float:
    """Return 0 for unrelated words, up to 1 for words that differ only in case or underscores."""
    one, other = (word.lower().replace("_", "") for word in (written, meant))
    if one == other:
        return 1.0
    if min(len(one), len(other)) < 2:
        return 0.6 if one[:1] == other[:1] else 0.0
    if sorted(one) == sorted(other):
        return 0.9
    if len(set(one) & set(other)) < 2:
        return 0.0
    ratio = SequenceMatcher(None, one, other).ratio()
    if _parts(meant) <= _parts(written) or _parts(written) <= _parts(meant):
        return max(ratio, 0.75)
    return max(ratio, 0.7) if one.startswith(other) or other.startswith(one) else ratio


def _parts(name: str) -> set[str]:
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[^\W_]", name)}
