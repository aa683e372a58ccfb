"""Put back code that a reply only alludes to, as in `# the rest stays the same`."""

import re

from falsework.languages.python.roles import is_elision
from falsework.text.hunks import Hunk, hunks, paired
from falsework.workspace.protocol import RefusedEdit

_FILLER = r"(?:pass|\.\.\.|…|;)"
_STAND_IN = re.compile(rf"\s*(?P<filler>{_FILLER})?\s*(?P<comment>(?:#|//|/\*).*)?")
_POINTS_BACK = re.compile(
    r"\.\.\.|…|\b(?:same|existing|original|previous|keep|kept|rest of|remaining"
    r"|as (?:is|above|it was)|no changes?|untouched|not shown)\b",
    re.I,
)


def with_alluded_code(original: str, code: str) -> str:
    """Return `code` with each allusion replaced by the lines of `original` that it stands for.

    Raises `RefusedEdit` where new code beside an allusion leaves open which lines those are.
    """
    old, new = original.split("\n"), code.split("\n")
    known = {row.strip() for row in old}
    allusions = {at for at, row in enumerate(new) if row.strip() not in known and _alludes(row)}
    gaps = [gap for hunk in hunks(old, new) if allusions for gap in _gaps(hunk, old, new)]
    for gap in reversed(gaps):
        if allusions.isdisjoint(gap.new) or not any(_is_code(old[at]) for at in gap.old):
            continue
        if any(_is_code(new[at]) and at not in allusions for at in gap.new):
            if not any(_stands_for_code(new[at]) for at in allusions & set(gap.new)):
                continue  # an ordinary comment on the new code
            quoted = new[min(allusions & set(gap.new))].strip()
            raise RefusedEdit(f"It leaves out code, and only alludes to it with `{quoted}`.")
        new = gap.undone(old, new)
    return "\n".join(new)


def _gaps(hunk: Hunk, old: list[str], new: list[str]) -> list[Hunk]:
    """Return the parts of a hunk that lie between its edited lines."""
    gaps, i, j = [], hunk.old.start, hunk.new.start
    for edited, edit in [*paired(hunk, old, new), (hunk.old.stop, hunk.new.stop)]:
        gaps.append(Hunk(range(i, edited), range(j, edit)))
        i, j = edited + 1, edit + 1
    return gaps


def _alludes(row: str) -> bool:
    found = _STAND_IN.fullmatch(row)
    return _stands_for_code(row) or bool(found and _POINTS_BACK.search(found["comment"] or ""))


def _stands_for_code(row: str) -> bool:
    found = _STAND_IN.fullmatch(row)
    if found is None:
        return False
    filler, comment = found["filler"], (found["comment"] or "").lstrip("#/* ")
    is_dots = filler in ("...", "…")
    return is_dots or is_elision(f"# {comment}") or bool(filler and _POINTS_BACK.search(comment))


def _is_code(row: str) -> bool:
    return bool(row.strip()) and not row.lstrip().startswith(("#", "//", "/*"))
