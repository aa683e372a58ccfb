"""Read a unified diff and apply it, as tools write them and as models do.

Models miscount lines and drop the space of an empty one, so a hunk is placed by its text. Its
line number only chooses among several places that fit.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from falsework.errors import InputError

_HUNK = re.compile(r"@@(?: -(?P<start>\d{1,9})(?:,(?P<length>\d{1,9}))? \+[\d,]+ @@)?")
_OPENING = re.compile(
    r"^--- .*\n\+\+\+ .*\n@@|\A\s*@@ .*@@|^diff --git .*\n(?:index|new|deleted|similarity|old) ",
    re.MULTILINE,
)
_UNSUPPORTED = re.compile(r"^(?:GIT binary patch|Binary files .* differ)$", re.MULTILINE)
_ABSENT = "/dev/null"


@dataclass
class DiffHunk:
    start: int | None
    """The index of its first line in the old file, if its header says."""
    length: int | None
    rows: list[str] = field(default_factory=list)
    """Each begins with a space, `-`, `+` or a backslash."""

    @property
    def old(self) -> list[str]:
        return [row[1:] for row in self.rows if row[0] in " -"]


@dataclass
class FileDiff:
    """The hunks for one file. A name is None for no file, and empty if the diff gives none."""

    old_name: str | None = ""
    new_name: str | None = ""
    hunks: list[DiffHunk] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [name for name in (self.old_name, self.new_name) if name]

    def apply(self, text: str) -> str:
        """Return the text with every hunk applied, or raise `InputError` naming one that fails."""
        rows = text.removesuffix("\n").split("\n") if text else []
        ends_in_newline = text.endswith("\n") or not text
        shift = 0
        for number, hunk in enumerate(self.hunks, 1):
            at = self._place(number, hunk, rows, shift)
            new = list(_new_rows(hunk, rows[at:]))
            rows[at : at + len(hunk.old)] = new
            shift = at + len(new) - len(hunk.old) - (at if hunk.start is None else hunk.start)
            marks = "".join(row[0] for row in hunk.rows)
            if "\\" in marks:
                ends_in_newline = not re.search(r"[ +]\\", marks)
        return "\n".join(rows) + ("\n" if ends_in_newline and rows else "")

    def _place(self, number: int, hunk: DiffHunk, rows: list[str], shift: int) -> int:
        which = f"hunk {number}" + (f" of {self.names[0]}" if self.names else "")
        places = _matches(hunk.old, rows, str) or _matches(hunk.old, rows, str.rstrip)
        if not places:
            missing = next((row for row in hunk.old if row not in rows), None)
            why = (
                f"the file has no line `{missing.strip()[:80]}`" if missing else "its lines differ"
            )
            raise InputError(f"The patch does not apply: at {which}, {why}.")
        if hunk.start is None and len(places) > 1:
            raise InputError(f"The patch does not apply: {which} fits {len(places)} places.")
        expected = (hunk.start or 0) + shift
        return min(places, key=lambda at: abs(at - expected))


def is_diff(text: str) -> bool:
    return bool(_OPENING.search(text))


def read_diff(text: str) -> list[FileDiff]:
    """Return the files of a diff with `\\n` line ends. Prose around it is passed over."""
    if _UNSUPPORTED.search(text):
        raise InputError("The patch changes a binary file, and only text can be patched.")
    files: list[FileDiff] = []
    hunk: DiffHunk | None = None
    rows = text.rstrip("\n").split("\n")
    for previous, row, following in zip(["", *rows], rows, [*rows[1:], ""], strict=False):
        if row.startswith("--- ") and following.startswith("+++ "):
            hunk = None
            opened = FileDiff(_name(row, "a/"), _name(following, "b/"))
            renaming = files and not files[-1].hunks and files[-1].names == opened.names
            files += [] if renaming else [opened]
        elif row.startswith("rename to ") and previous.startswith("rename from "):
            files.append(FileDiff(previous.removeprefix("rename from "), row.split(" ", 2)[2]))
        elif header := _HUNK.match(row):
            files = files or [FileDiff()]
            hunk = _open_hunk(header)
            files[-1].hunks.append(hunk)
        elif hunk and _continues(hunk, row):
            hunk.rows.append(row or " ")
        else:
            hunk = None
    for each in (hunk for file in files for hunk in file.hunks):
        while each.rows and each.rows[-1].isspace() and len(each.old) != each.length:
            each.rows.pop()  # blank lines between it and what follows
    if not files:
        raise InputError("The patch holds no change to any text.")
    return files


def _open_hunk(header: re.Match[str]) -> DiffHunk:
    if header["start"] is None:
        return DiffHunk(None, None)
    length = int(header["length"] or 1)
    # A hunk that only adds lines gives the number of the line before them.
    return DiffHunk(int(header["start"]) - bool(length), length)


def _continues(hunk: DiffHunk, row: str) -> bool:
    if row == "-- " and len(hunk.old) == hunk.length:  # the signature of `git format-patch`
        return False
    return row[:1] in ("", " ", "+", "-", "\\")


def _name(header: str, prefix: str) -> str | None:
    name = header[4:].partition("\t")[0].strip()
    if re.fullmatch(r'"(?:[ !#-\[\]-~]|\\[0-3][0-7]{2}|\\["\\tn])*"', name):  # as git quotes it
        name = ast.literal_eval(f"b{name}").decode(errors="replace")
    return None if name == _ABSENT else name.removeprefix(prefix)


def _matches(wanted: list[str], rows: list[str], normal: Callable[[str], str]) -> list[int]:
    wanted, rows = list(map(normal, wanted)), list(map(normal, rows))
    starts = (at for at in range(len(rows) + 1) if not wanted or rows[at : at + 1] == wanted[:1])
    return [at for at in starts if rows[at : at + len(wanted)] == wanted]


def _new_rows(hunk: DiffHunk, rows: list[str]) -> Iterator[str]:
    """Yield the hunk's new lines. Those that it keeps are copied from the file."""
    old = iter(rows)
    for row in hunk.rows:
        if row[0] == "+":
            yield row[1:]
        elif row[0] == " ":
            yield next(old)
        elif row[0] == "-":
            next(old)
