"""A small model's reply as the line that changes: what it is shown, may write, and meant.

The reply is a sentence that quotes a line and its replacement. Asked for a diff instead, such a
model starts at the top, loses the indentation, and seldom reaches the fault.
"""

import json
import re
import textwrap
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import reduce
from typing import NamedTuple, Self

OPENING = "The bug is in the line `"
_LINK = "`. It should be"
_LONGEST_LINE = 200
_MOST_NEW_LINES = 4
_EDIT = re.compile(rf"{OPENING}(.+?){_LINK}:?(?: `([^`\n]+)`|\n+```\w*\n((?:[^`\n]*\n)+)```)")
_WORD = re.compile(r"\w+|\s+|.")


class LineEdit(NamedTuple):
    """It names its place by text, so it can be tried again after other lines have changed."""

    old: str
    new: tuple[str, ...]
    """Their margins are relative to the old line's."""


@dataclass(frozen=True)
class Listing:
    """The lines of a file that a model sees and may change."""

    rows: tuple[str, ...]
    shown: tuple[int, ...]
    """Indexes into `rows`. Blank lines are left out."""

    @classmethod
    def of(cls, code: str, excerpt: str) -> Self:
        rows = tuple(code.split("\n"))
        whole, part = ([row.strip() for row in text.split("\n")] for text in (code, excerpt))
        blocks = SequenceMatcher(None, whole, part, autojunk=False).get_matching_blocks()
        shown = (at for start, _, size in blocks for at in range(start, start + size))
        return cls(rows, tuple(at for at in shown if whole[at]))

    @property
    def text(self) -> str:
        return "\n".join(self.rows[at].rstrip() for at in self.shown)

    def lines(self, numbers: Collection[int] | None = None) -> list[str]:
        """Return the distinct lines that a reply can quote, or those of them with these numbers."""
        rows = (self.rows[at].strip() for at in self.shown if numbers is None or at + 1 in numbers)
        return [row for row in dict.fromkeys(rows) if len(row) <= _LONGEST_LINE and "`" not in row]

    def readings(self, edit: LineEdit) -> Iterator[str]:
        """Yield the file with an edit wherever it fits, and with its slip mended throughout."""
        for at in self._places(edit):
            yield self._with({at: edit.new})
        if len(edit.new) == 1:
            wrong, right = _slip(edit.old, edit.new[0])
            rows = {at: self.rows[at].strip() for at in self.shown}
            mended = {at: (wrong.sub(lambda _: right, row),) for at, row in rows.items()}
            yield self._with({at: new for at, new in mended.items() if new != (rows[at],)})

    def combined(self, edits: Sequence[LineEdit]) -> str:
        return self._with({at: edit.new for edit in edits for at in self._places(edit)[:1]})

    def _places(self, edit: LineEdit) -> list[int]:
        return [at for at in self.shown if self.rows[at].strip() == edit.old]

    def _with(self, changes: dict[int, tuple[str, ...]]) -> str:
        rows = list(self.rows)
        for at, new in changes.items():
            margin = rows[at][: -len(rows[at].lstrip())]
            rows[at] = "\n".join(margin + line for line in self._without_echo(at, new))
        return "\n".join(rows)

    def _without_echo(self, at: int, new: tuple[str, ...]) -> tuple[str, ...]:
        """Drop the last new lines, where they only repeat those that follow in the file."""
        following = [self.rows[later].strip() for later in self.shown if later > at]
        for kept in range(1, len(new)):
            if [line.strip() for line in new[kept:]] == following[: len(new) - kept]:
                return new[:kept]
        return new


def edit_grammar(lines: Sequence[str]) -> str:
    """Return GBNF for what follows `OPENING`: one of these lines, and something else for it."""
    rules = [
        "root ::= " + " | ".join(f"edit{number}" for number in range(len(lines))),
        r"rest ::= [^`\n]*",
        r'row ::= " "* [^ `\n] rest "\n"',
        rf'block ::= "\n"+ "```" [a-z+]* "\n" row{{1,{_MOST_NEW_LINES}}} "```"',
    ]
    for number, line in enumerate(lines):
        quoted = json.dumps(line + _LINK, ensure_ascii=False)
        rules.append(f'edit{number} ::= {quoted} (":"? " `" {_other_than(line)} "`" | ":" block)')
    return "\n".join(rules)


def read_edits(reply: str) -> list[LineEdit]:
    """Return each draw's edit, unless it was cut off or changes only spaces."""
    return [
        LineEdit(old, tuple(textwrap.dedent(line or block).rstrip().split("\n")))
        for old, line, block in _EDIT.findall(reply)
        if "".join((line or block).split()) not in ("", "".join(old.split()))
    ]


def _other_than(line: str) -> str:
    """Return GBNF for any line that differs from this one in more than spaces or a comment."""

    def departing(later: str, letter: str) -> str:
        escaped = f"\\U{ord(letter):08x}"
        return rf'(" "? ("{escaped}" {later} | [^{escaped} `\n] rest))?'

    return reduce(departing, reversed("".join(line.split())), r'" "? [^ #`\n] rest')


def _slip(old: str, new: str) -> tuple[re.Pattern[str], str]:
    """Return what an edit first replaces and with what, with a word on either side."""
    before, after = ([word for word in _WORD.findall(line) if word.strip()] for line in (old, new))
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    _, start, end, new_start, new_end = next(step for step in steps if step[0] != "equal")
    wrong = before[max(start - 1, 0) : end + 1]
    spans = [match.span() for match in _WORD.finditer(new) if match[0].strip()]
    right = spans[max(new_start - 1, 0) : new_end + 1]
    pattern = r"\s*".join(rf"\b{w}\b" if re.match(r"\w", w) else re.escape(w) for w in wrong)
    return re.compile(pattern), new[right[0][0] : right[-1][1]]
