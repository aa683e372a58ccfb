"""What a script did, and in what two such observations differ."""

import ast
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sized
from dataclasses import dataclass, field
from typing import Literal

from falsework.changes.scripts import Script, parts_of, source_of
from falsework.core.behaviour import Behaviour
from falsework.core.values import Value
from falsework.languages.python.parser import parse_expression
from falsework.workspace.project.copy import Message

_MISUSE = ("TypeError", "AttributeError")
_PRIVATE = re.compile(r"\._(?!_\w+__)")
_FLOAT = re.compile(r"(?<![\w.])(?:0|[1-9]\d*)\.(?:0|\d*[1-9])(?:e[-+]\d+)?(?![\w.])")
_NUMBER = re.compile(r"[-+.e\d]+")
_MODEST = 100
"""Only inputs with no larger number or length can show that a stack or the memory runs out."""
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Observation(Behaviour):
    """`value` maps expressions to the text of what they give.

    It covers the script's results, and its arguments and objects as it leaves them. A script that
    uses up its time or its memory counts as `raised`, so that `compare` does not pass it over.
    """

    meant: bool = False
    """The exception comes from a `raise` statement of the project, and not from Python."""
    exhausted: Literal["", "time", "memory"] = ""
    reading: str = ""
    """The variable whose iterator or coroutine raised the exception."""
    effects: Mapping[str, str] = field(default_factory=dict)
    """Warnings, standard error, and the globals that it altered."""
    lines_by_path: Mapping[str, frozenset[int]] = field(default_factory=dict)
    shown: Mapping[str, str] = field(default_factory=dict)
    """The `repr` of values whose fact is no literal. It is for reports, and never compared."""
    route: int = 0
    """Equal for two runs that took the same branches."""

    @property
    def facts(self) -> Mapping[str, str]:
        return self.value or {}

    @property
    def exception(self) -> str:
        return self.error.partition(":")[0]

    @property
    def is_accident(self) -> bool:
        return self.ending == "raised" and not self.meant


@dataclass(frozen=True)
class Contrast:
    """One thing in which two observations differ."""

    kind: Literal["ending", "value", "printed", "file", "effect"]
    subject: str
    """A value's expression, a file's name, or an effect's."""
    before: str
    after: str

    @property
    def is_private(self) -> bool:
        return self.kind in ("value", "effect") and bool(_PRIVATE.search(self.subject))

    @property
    def is_order(self) -> bool:
        """Whether the two texts are made of the same characters, as two orders of a set are.

        Two numbers with the same digits are not: they are alike by chance.
        """
        return sorted(self.before) == sorted(self.after) and not _NUMBER.fullmatch(self.before)

    @property
    def is_part(self) -> bool:
        """Whether something is left to compare if this is left out."""
        is_inner = self.kind == "value" and self.subject.endswith("]")
        return is_inner or self.is_order or self.kind == "effect" or "." in self.subject

    @property
    def place(self) -> str:
        """Its subject, whatever the positions in it. Noise is known by its place."""
        subject = re.sub(r"(?<=\[)\d+(?=\])|_\d+\b", "", self.subject)
        return f"{self.kind} {subject}{' in order' if self.is_order else ''}"


UNREADABLE = Observation("crashed", error="its report could not be read")
OUT_OF_TIME = Observation("raised", error="it does not end", exhausted="time")


def read_observation(message: Message) -> Observation:
    """Return what the sandbox reported. Code under test can write there, so nothing is trusted."""
    try:
        ending = message["ending"]
        exhausted: dict[str, Literal["time", "memory"]]
        exhausted = {"time-limit": "time", "memory-limit": "memory"}
        return Observation(
            ending=ending if ending in ("returned", "compile-error") else "raised",
            value=_texts(message["facts"]),
            error=str(message.get("error", OUT_OF_TIME.error if ending in exhausted else "")),
            cpu=float(message["cpu"]),
            printed=str(message["printed"]),
            files=tuple(_texts(message["files"]).items()),
            meant=bool(message.get("meant")),
            exhausted=exhausted.get(ending, ""),
            reading=str(message.get("reading", "")),
            effects=_texts(message["effects"]),
            lines_by_path={p: frozenset(map(int, lines)) for p, lines in message["lines"].items()},
            shown=_texts(message["shown"]),
            route=int(message["route"]),
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return UNREADABLE


def _texts(mapping: Mapping[object, object]) -> dict[str, str]:
    return {str(key): str(text) for key, text in mapping.items()}


def is_comparable(script: Script, old: Observation, new: Observation) -> bool:
    """Whether a script is a fair input to both versions."""
    sides = (old, new)
    if any(side.ending not in ("returned", "raised") for side in sides):
        return False
    if any(side.exhausted for side in sides):
        in_reach = "memory" not in (old.exhausted, new.exhausted) or largest(script) < _MODEST
        other = new if old.exhausted else old
        return in_reach and not other.is_accident
    if script.origin.doubtful:
        return not any(side.is_accident for side in sides)
    misused = any(side.exception in _MISUSE for side in sides)
    return not (misused and old.is_accident and new.is_accident)


def contrasts(
    script: Script, old: Observation, new: Observation, noise: Collection[str] = ()
) -> list[Contrast]:
    """Return all that differs, the most telling first. `noise` holds the places to leave out."""
    # The wording of Python's own errors follows the code's form, and so is no behaviour.
    worded = old.meant or new.meant
    endings = [(o.ending, o.error if worded else o.exception) for o in (old, new)]
    if endings[0] != endings[1]:
        ending = Contrast("ending", "", old.error, new.error)
        return [] if ending.place in noise else [ending]
    if old.is_accident or new.is_accident:
        return []
    last = script.steps[-1].variable
    subjects = [subject for subject in new.facts if subject in old.facts]
    subjects.sort(key=lambda subject: not re.search(rf"\b{last}\b", subject))
    found = []
    for subject in subjects:
        before, after = old.facts[subject], new.facts[subject]
        # A private field that has changed its type is another field.
        if before != after and not (_PRIVATE.search(subject) and _form(before) != _form(after)):
            parts = list(_differing_parts(subject, before, after))
            whole = Contrast("value", subject, before, after)
            found += (
                [whole, *parts] if parts and all(p.place not in noise for p in parts) else parts
            )
    if old.printed != new.printed:
        found.append(Contrast("printed", "", repr(old.printed), repr(new.printed)))
    found += _differing("file", dict(old.files), dict(new.files))
    found += _differing("effect", old.effects, new.effects)
    return [contrast for contrast in found if contrast.place not in noise]


def largest(script: Script) -> float:
    """Return the largest number or length in a script."""
    parts = [part for step in script.steps for part in parts_of(step.value)]
    numbers = [abs(part) for part in parts if isinstance(part, int | float)]
    return max([longest(script), *numbers])


def longest(script: Script) -> int:
    """Return the length of the longest text or collection in a script."""
    parts = [part for step in script.steps for part in parts_of(step.value)]
    return max((len(part) for part in parts if isinstance(part, Sized)), default=0)


def literal_value(text: str) -> tuple[Value] | tuple[()]:
    """Return the value that a fact's text stands for, if it is a literal."""
    try:
        return (ast.literal_eval(node),) if (node := parse_expression(text)) else ()
    except (ValueError, TypeError, RecursionError):
        return ()


def _form(text: str) -> str:
    return "" if text[:1] not in "[({<" else text[:1]


def _differing(
    kind: Literal["file", "effect"], old: Mapping[str, str], new: Mapping[str, str]
) -> list[Contrast]:
    pairs = {name: (old.get(name, ""), new.get(name, "")) for name in {**new, **old}}
    return [Contrast(kind, name, *pair) for name, pair in pairs.items() if pair[0] != pair[1]]


def _differing_parts(subject: str, before: str, after: str) -> Iterator[Contrast]:
    old, new = literal_value(before), literal_value(after)
    if old and new and not subject.startswith(("repr(", "str(")):
        yield from _differing_values(subject, old[0], new[0])
    elif _rounded(before) != _rounded(after):
        yield Contrast("value", subject, before, after)


def _rounded(text: str) -> str:
    return _FLOAT.sub(lambda found: repr(float(f"{float(found[0]):.9g}")), text)


def _differing_values(subject: str, old: Value, new: Value) -> Iterator[Contrast]:
    """Yield the smallest parts that differ. Floats may differ by their rounding."""
    alike = type(old) is type(new)
    in_step = alike and isinstance(old, list | tuple) and len(old) == len(new)
    if in_step and (old == new or sorted(map(source_of, old)) != sorted(map(source_of, new))):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from _differing_values(f"{subject}[{at}]", *pair)
    elif alike and isinstance(old, dict) and old.keys() == new.keys():
        for key in old:
            yield from _differing_values(f"{subject}[{key!r}]", old[key], new[key])
    elif alike and isinstance(old, float):
        if not math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE / 1000):
            yield Contrast("value", subject, repr(old), repr(new))
    elif not alike or old != new:
        yield Contrast("value", subject, source_of(old), source_of(new))
