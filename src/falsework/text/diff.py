"""A fix as a patch that `git apply` takes, and the measure of its size."""

import base64
import hashlib
import os
import re
import string
import zlib
from collections.abc import Iterator

from falsework.text.align import Alignment
from falsework.text.source import Source

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_QUOTING = re.compile(r'["\\\x00-\x1f\x7f\udc80-\udcff]')
_LENGTH_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def unified_diff(source: Source, new_text: str, name: str, absent: str | None = None) -> bytes:
    """The patch that turns the file's bytes into `source.encode(new_text)`; empty if they agree."""
    new = source.encode(new_text)
    if new == source.raw:
        return b""
    if source.wide:
        return _binary_patch(source.raw, new, _from_top(source, name))
    # Latin-1 carries any bytes through the comparison unchanged.
    hunks = _hunks(source.raw.decode("latin-1"), new.decode("latin-1"))
    return _header(name, absent).encode() + hunks.encode("latin-1")


def readable_diff(source: Source, new_text: str, name: str, absent: str | None = None) -> str:
    """The patch as text. For a UTF-8 file it is `unified_diff`, decoded."""
    mark = "" if source.wide else source.mark.decode()
    hunks = _hunks(mark + source.restore(source.text), mark + source.restore(new_text))
    return _header(name, absent) + hunks if hunks else ""


def changed_lines(old: str, new: str) -> int:
    """For each hunk the larger of removed and added, without blank lines and trailing spaces."""
    before, after = (
        [kept for line in text.split("\n") if (kept := line.rstrip())] for text in (old, new)
    )
    return sum(
        max(last - first, stop - start)
        for tag, first, last, start, stop in Alignment(before, after).get_opcodes()
        if tag != "equal"
    )


def _hunks(old: str, new: str) -> str:
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in _hunk_lines(_LINE.findall(old), _LINE.findall(new))
    )


def _hunk_lines(old: list[str], new: list[str]) -> Iterator[str]:
    for group in Alignment(old, new).get_grouped_opcodes():
        before, after = _span(group[0][1], group[-1][2]), _span(group[0][3], group[-1][4])
        yield f"@@ -{before} +{after} @@\n"
        for tag, first, last, start, stop in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[first:last])
            yield from ("+" + line for line in new[start:stop] if tag != "equal")


def _span(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


def _from_top(source: Source, name: str) -> str:
    """Git reads the path of a binary patch from the top of the repository, and skips it in silence
    if that lies outside the working folder."""
    if source.path is None:
        return name
    real = source.path.resolve()
    for folder in real.parents[name.count("/") :]:
        if (folder / ".git").exists():
            return real.relative_to(folder).as_posix()
    return name


def _header(name: str, absent: str | None) -> str:
    """`absent` is the side, `a` or `b`, on which the file does not exist."""
    # With no `diff --git` line, git reads the path from the working folder, as the user wrote it.
    end = "\t\n" if " " in name else "\n"
    old, new = ("/dev/null" if side == absent else _quoted(side, name) for side in "ab")
    return f"--- {old}{end}+++ {new}{end}"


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
