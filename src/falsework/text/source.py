"""Files as people save them, and the way back to the same bytes."""

import codecs
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from falsework.errors import InputError
from falsework.text.align import Alignment, common_ends
from falsework.text.limits import SOURCE_BYTES, TEXT_BYTES, too_large

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_USUAL = (
    *("cp1252", "cp1251", "gb18030", "cp932", "cp949", "big5", "cp1250", "cp1253", "cp1254"),
    *("latin_1", "utf_16_le", "utf_16_be"),
)
"""What editors save in where they do not use UTF-8, as charset-normalizer names it."""
_DOCUMENTS = {
    b"%PDF-": "a PDF. Copy its text into a text file",
    b"PK\x03\x04": "a zip archive or a Word file. Unpack it, or save its text as a text file",
    b"{\\rtf": "rich text. Save it as plain text",
}
_CHARSET = re.compile(rb"""(?i)<(?:meta\b[^>]*?charset|\?xml\b[^>]*?encoding)=["']?([-\w]+)""")
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_CODING = re.compile(
    rb"\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
_END_OF_FILE = "\x1a"  # which `copy` appends on Windows
_COLOUR = re.compile(r"(?:\x1b|\^\[|␛)\[[\d;]*[A-Za-z]")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class _Line:
    text: str
    end: str
    was: int | None = None
    """Its position in the original, if it is unchanged."""


@dataclass(frozen=True)
class Source:
    """A source file: the text to work on, and what is needed to save it as it was saved."""

    path: Path | None
    raw: bytes
    text: str
    """With `\\n` line ends and no byte order mark."""
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def wide(self) -> bool:
        """Whether it is in UTF-16 or UTF-32, which line-based tools take for binary."""
        return self.encoding.startswith(("utf-16", "utf-32"))

    def restore(self, new_text: str) -> str:
        """Return `new_text` with this file's line ends, and without a byte order mark."""
        return "".join(line.text + line.end for line in self._merge(new_text))

    def encode(self, new_text: str) -> bytes:
        """Return the bytes of a file that holds `new_text`. Unchanged lines keep theirs."""
        # Some encodings spell one character in two ways, so unchanged lines are copied.
        originals = [] if self.wide else self.raw[len(self.mark) :].splitlines()
        pieces = [self.mark]
        for number, line in enumerate(self._merge(new_text), 1):
            if line.was is not None and line.was < len(originals):
                pieces.append(originals[line.was] + line.end.encode(self.encoding))
            else:
                pieces.append(self._encode_line(line, number))
        return b"".join(pieces)

    def _encode_line(self, line: _Line, number: int) -> bytes:
        try:
            return (line.text + line.end).encode(self.encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"Line {number} of the fix holds {error.object[error.start]!a}, which "
                f"{self.path or 'the file'} cannot store in {self.encoding}. "
                "Save the file as UTF-8 and run again."
            ) from None

    def _merge(self, new_text: str) -> list[_Line]:
        """Return `new_text`'s lines, each with the line end of the old line in its place."""
        old = _lines(self.raw[len(self.mark) :].decode(self.encoding))
        new = [line.text for line in _lines(new_text.removeprefix("\ufeff"))]
        open_ended = bool(old) and not old[-1].end
        while open_ended and new and not new[-1]:
            new.pop()
        ends = [line.end for line in old if line.end] or ["\n"]
        merged: list[_Line] = []
        for text, (position, kept) in zip(new, _align([o.text for o in old], new), strict=True):
            end = ends[min(position, len(ends) - 1)]
            if end == "\n" and not text and merged and merged[-1].end == "\r":
                end = "\r\n"  # or the two line ends would read as one
            merged.append(_Line(text, end, position if kept else None))
        if open_ended and merged:
            merged[-1] = _Line(merged[-1].text, "", merged[-1].was)
        return merged


def read_source(path: Path) -> Source:
    """Read the program to be debugged, or refuse with the cause."""
    return _unless_empty(
        read_file(Path(path), "source file", SOURCE_BYTES), f"The source file {path}"
    )


def source_from_text(text: str) -> Source:
    """Return a source, with no path, for code that was handed over as a string."""
    try:
        raw = text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The code is not valid Unicode at character {error.start}.") from None
    if len(raw) > SOURCE_BYTES:
        raise too_large("The code", SOURCE_BYTES)
    mark = codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b""
    source = Source(None, raw, with_lf(text.removeprefix("\ufeff")), mark=mark)
    return _unless_empty(_unless_binary(source, "The code"), "The code")


def read_text(path: Path, what: str) -> str:
    """Read a description or tests. `what` names it in errors, as in `description`."""
    source = _unless_empty(read_file(Path(path), what, TEXT_BYTES), f"The {what} {path}")
    return source.text.removesuffix(_END_OF_FILE)


def read_data(path: Path) -> str:
    """Read a program's input or its answer, which may be empty."""
    return read_file(path, "test file", TEXT_BYTES).text.removesuffix(_END_OF_FILE)


def with_lf(text: str) -> str:
    """Return the text with `\\n` for every line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_colours(text: str) -> str:
    """Return the text without a terminal's colour codes, also as pagers and logs spell them."""
    return _COLOUR.sub("", text)


def read_file(path: Path, what: str, limit: int) -> Source:
    """Read a text file of at most `limit` bytes. `what` names it in errors."""
    subject = f"The {what} {path}"
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise InputError(f"{subject} is a folder. Name a file in it.")
        if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
            raise InputError(f"{subject} is not a regular file. Name a text file.")
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{subject} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"{subject} cannot be read: {error.strerror}.") from None
    if len(raw) > limit:
        raise too_large(subject, limit)
    for start, kind in _DOCUMENTS.items():
        if raw.startswith(start):
            raise InputError(f"{subject} is {kind}.")
    mark = next((mark for mark in _MARKS if raw.startswith(mark)), b"")
    for encoding in [_MARKS[mark]] if mark else _encodings(raw):
        try:
            text = raw[len(mark) :].decode(encoding)
        except (UnicodeError, LookupError):
            continue
        return _unless_binary(Source(path, raw, with_lf(text), encoding, mark), subject)
    raise InputError(f"{subject} is binary, or its text is damaged. Save it as UTF-8 text.")


def _encodings(raw: bytes) -> Iterator[str]:
    """Yield the encodings to try in turn: a program's declared one, UTF-8, a page's, a guess."""
    if b"\0" not in raw:  # which is valid UTF-8, and half of all UTF-16
        yield from filter(_extends_ascii, map(bytes.decode, _CODING.findall(raw[:1000])))
        yield "utf-8"
        yield from filter(_extends_ascii, map(bytes.decode, _CHARSET.findall(raw[:4000])))
    from charset_normalizer import from_bytes

    matches = from_bytes(raw, cp_isolation=list(_USUAL), threshold=1, preemptive_behaviour=False)
    # A few accents read equally well in many encodings, so a near tie goes to the most common.
    ranked = [
        (match.chaos - 0.05 * (name == _USUAL[0]), -match.coherence, _USUAL.index(name), name)
        for match in matches
        for name in set(match.could_be_from_charset).intersection(_USUAL)
    ]
    yield from (name.replace("_", "-") for *_, name in sorted(ranked))


def _extends_ascii(encoding: str) -> bool:
    try:
        return "# coding\r\n".encode(encoding) == b"# coding\r\n"
    except (UnicodeError, LookupError):
        return False


def _unless_binary(source: Source, subject: str) -> Source:
    text = source.text
    if "\0" in text or len(_CONTROL.findall(text)) > max(2, len(text) // 20):
        raise InputError(f"{subject} is binary: it holds control bytes. Name a text file.")
    return source


def _unless_empty(source: Source, subject: str) -> Source:
    if not source.text.strip():
        raise InputError(f"{subject} is empty. Was it saved?")
    return source


def _lines(text: str) -> list[_Line]:
    # Unlike `str.splitlines`, and like compilers, this breaks at no form feed and no U+2028.
    parts = [*_LINE_END.split(text), ""]
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [_Line(body, end) for body, end in pairs if body or end]


def _align(old: list[str], new: list[str]) -> list[tuple[int, bool]]:
    """Return, for each new line, an old line's position and whether the two are equal.

    The old line is the one that the new line is, replaces or follows.
    """
    head, tail = common_ends(old, new)
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    places = [(position, True) for position in range(head)]
    for tag, first, last, start, stop in Alignment(before, after).get_opcodes():
        places += [
            (max(0, head + min(first + offset, last - 1)), tag == "equal")
            for offset in range(stop - start)
        ]
    return places + [(position, True) for position in range(len(old) - tail, len(old))]


def ending_like(original: str, code: str) -> str:
    """Return the code with the original's trailing newlines, or with one if that is empty."""
    ending = original[len(original.rstrip("\n")) :] if original else "\n"
    return code.rstrip("\n") + ending
