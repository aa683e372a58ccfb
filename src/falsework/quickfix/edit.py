"""Edits, and the variants of a program that chains of them make."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from falsework.languages.python.lexer import rewrite

Change: TypeAlias = tuple[int, int, str]
"""A span of the text, and what takes its place."""

_QUOTED = 60
_SAFE = 1.0

Kind: TypeAlias = Literal["syntax", "syntax-guess", "name", "logic"]


class Edit(NamedTuple):
    """One small change to a program that parses."""

    changes: tuple[Change, ...]
    line: int
    weight: float
    """How often such a slip is made, relative to the other edits on offer."""
    fault: str = ""
    """What was wrong, to follow "line 3". If empty, the old text and the new say it."""
    context: tuple[int, int] | None = None
    """The span to quote when saying so, if it is more than the change."""


@dataclass(frozen=True, slots=True)
class AppliedEdit:
    """An edit that was made, with the fault that it mends in words."""

    kind: Kind
    line: int
    fault: str
    cost: float
    """The negative logarithm of the chance that this is the right edit, before any test is run."""


@dataclass(frozen=True, slots=True)
class Variant:
    """A program's text, with the edits that led to it."""

    code: str
    steps: tuple[AppliedEdit, ...] = ()

    @property
    def cost(self) -> float:
        return sum(step.cost for step in self.steps)

    @property
    def guesses(self) -> int:
        return self.count("name") + self.count("logic")

    @property
    def is_safe(self) -> bool:
        """Whether it holds only repairs of syntax and edits that are all but certain."""
        return all(step.kind == "syntax" or step.cost < _SAFE for step in self.steps)

    def count(self, kind: Kind) -> int:
        return sum(step.kind == kind for step in self.steps)

    def cause(self, real_line: Callable[[int], int] = int) -> str:
        """Return what was wrong, in a sentence. `real_line` says where a line is in the file."""
        said = (f"line {real_line(step.line)} {step.fault}" for step in self.steps)
        faults = list(dict.fromkeys(said))
        if len(faults) > 4:
            faults[3:] = [f"there were {len(faults) - 3} more slips"]
        text = ", and ".join(filter(None, [", ".join(faults[:-1]), *faults[-1:]]))
        return f"{text[:1].upper()}{text[1:]}."

    def edited(self, edit: Edit, kind: Kind, cost: float) -> "Variant":
        """Return the variant that one more edit makes."""
        start, end, text = edit.changes[0]
        first, last = edit.context or (start, end)
        if last - first > _QUOTED:
            first, last = start, end
        new = self.code[first:start] + text + self.code[end:last]
        fault = edit.fault or contrast(self.code[first:last], new)
        step = AppliedEdit(kind, edit.line, fault, cost)
        return Variant(rewrite(self.code, edit.changes), (*self.steps, step))


def quoted(text: str) -> str:
    flat = " ".join(text.split())
    return f"`{flat if len(flat) <= _QUOTED else flat[: _QUOTED - 3] + '...'}`"


def contrast(old: str, new: str) -> str:
    """Word a fault as its old and new text, to follow "line 3"."""
    if not new.strip():
        return f"had a stray {quoted(old)}"
    if not old.strip():
        return f"lacked {quoted(new)}"
    return f"had {quoted(old)} where {quoted(new)} was needed"
