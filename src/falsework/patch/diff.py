"""A fix as a patch that `git apply` takes, and the measure of its size."""

import base64
import difflib
import hashlib
import os
import re
import string
import zlib
from itertools import islice

from falsework.intake.source import Source

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_QUOTING = re.compile(r'["\\\x00-\x1f\x7f\udc80-\udcff]')
_LENGTH_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def unified_diff(source: Source, new_text: str, name: str) -> bytes:
    """The patch that turns the file's bytes into `source.encode(new_text)`; empty if they agree."""
    new = source.encode(new_text)
    if new == source.raw:
        return b""
    if source.wide:
        return _binary_patch(source.raw, new, name)
    # Latin-1 carries any bytes through `difflib` unchanged.
    hunks = _hunks(source.raw.decode("latin-1"), new.decode("latin-1"))
    return _header(name).encode() + hunks.encode("latin-1")


def readable_diff(source: Source, new_text: str, name: str) -> str:
    """The patch as text. For a UTF-8 file it is `unified_diff`, decoded."""
    mark = "" if source.wide else source.mark.decode()
    hunks = _hunks(mark + source.restore(source.text), mark + source.restore(new_text))
    return _header(name) + hunks if hunks else ""


def changed_lines(old: str, new: str) -> int:
    """For each hunk the larger of removed and added, without blank lines and trailing spaces."""
    before, after = (
        [kept for line in text.split("\n") if (kept := line.rstrip())] for text in (old, new)
    )
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=len(after) > 2000)
    return sum(
        max(last - first, stop - start)
        for tag, first, last, start, stop in matcher.get_opcodes()
        if tag != "equal"
    )


def _hunks(old: str, new: str) -> str:
    lines = difflib.unified_diff(_LINE.findall(old), _LINE.findall(new))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in islice(lines, 2, None)
    )


def _header(name: str) -> str:
    # With no `diff --git` line, git reads the path from the working folder, as the user wrote it.
    end = "\t\n" if " " in name else "\n"
    return f"--- {_quoted('a', name)}{end}+++ {_quoted('b', name)}{end}"


def _quoted(side: str, name: str) -> str:
    path = f"{side}/{name.lstrip('/')}"
    escaped = _NEEDS_QUOTING.sub(lambda found: f"\\{os.fsencode(found[0])[0]:03o}", path)
    return path if escaped == path else f'"{escaped}"'


def _binary_patch(old: bytes, new: bytes, name: str) -> bytes:
    return (
        f"diff --git {_quoted('a', name)} {_quoted('b', name)}\n"
        f"index {_blob_id(old)}..{_blob_id(new)}\n"
        f"GIT binary patch\n{_literal(new)}{_literal(old)}"
    ).encode()


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _literal(data: bytes) -> str:
    packed, width = zlib.compress(data), len(_LENGTH_LETTERS)
    chunks = (packed[start : start + width] for start in range(0, len(packed), width))
    rows = (_LENGTH_LETTERS[len(c) - 1] + base64.b85encode(c, pad=True).decode() for c in chunks)
    return "\n".join([f"literal {len(data)}", *rows, "\n"])
