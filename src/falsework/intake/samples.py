"""Samples for a program that reads stdin: from its description, or from a folder of pairs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from falsework.core.task import Case
from falsework.errors import InputError
from falsework.text.limits import FOLDER_BYTES, MOST_PAIRS, too_large
from falsework.text.source import read_data

_MARKS = r"[ \t#*_`>=-]*+"
_LABEL = re.compile(
    rf"{_MARKS}(?P<sample>(?:sample|example|test)[ \t]*+(?:case)?[ \t]*+#?\d*+[ \t:]*+)?"
    r"(?:(?P<expected>expected )|standard )?(?P<side>input|output)"
    r"(?:[ \t]*+(?:copy|data|#?\d++))*"
    r"[ \t*_`]*+(?::[*_`]*+[ \t]*+(?P<rest>.*))?",
    re.I,
)
_HEADING = re.compile(
    rf"{_MARKS}(?:(?P<examples>examples?|samples?)|notes?|explanation|constraints|hints?|scoring"
    r"|(?:input|output) (?:format|specification))\b(?:[ \t#\d*_]*|[^:\n]{0,30}:.*)",
    re.I,
)
_FENCE = re.compile(r"\s*+(```++|~~~++)[\w-]*+\s*+")
_PROSE = re.compile(
    r"\b(?:contains?|consists?|print|output|denot\w+|given|separated|lines?|integers?)\b", re.I
)
_ANSWERS = (".out", ".ans", ".a")
_NUMBERS = re.compile(r"[-\d.\s]*+")
_NAMED_INPUT = re.compile(r"(?<![a-z])in(put)?(?=s?(?![a-z]))")


@dataclass(frozen=True)
class _Block:
    side: str
    lines: list[str]
    marked: bool
    """It is called a sample, or stands under such a heading."""
    inline: bool
    expected: bool

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n") + "\n"


@dataclass(frozen=True)
class Samples:
    cases: tuple[Case, ...]
    warnings: tuple[str, ...]
    inline: bool
    """All stand on their labels' lines, as the examples of a function would."""


def described_samples(description: str) -> Samples:
    """`Input` and `Output` head both the samples and the prose on their format."""
    blocks = list(_blocks(description.split("\n")))
    if any(block.marked for block in blocks):
        blocks = [block for block in blocks if block.marked]
    else:
        blocks = [block for block in blocks if len(_PROSE.findall(block.text)) < 2]
    # A judge's verdict shows the wrong output and then the right one.
    later = [*blocks[1:], None]
    blocks = [b for b, after in zip(blocks, later, strict=False) if not _gives_way(b, after)]
    cases: list[Case] = []
    warnings: list[str] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        name = f"sample {len(cases) + len(warnings) + 1}"
        if block.side == "input" and following and following.side == "output":
            if block.marked or not (_PROSE.search(block.text) and _PROSE.search(following.text)):
                cases.append(Case((block.text,), following.text, name))
        elif block.side == "input" and block.marked:
            warnings.append(f"Could not use {name}: no output follows its input.")
    return Samples(tuple(cases), tuple(warnings), all(block.inline for block in blocks))


def _gives_way(block: _Block, following: _Block | None) -> bool:
    return block.side == "output" and following is not None and following.expected


def _blocks(lines: list[str]) -> Iterator[_Block]:
    under_examples = marked = False
    for index, line in enumerate(lines):
        if label := _LABEL.fullmatch(line.rstrip()):
            side, rest = label["side"].lower(), (label["rest"] or "").strip("` ")
            following = (lines[at] for at in range(index + 1, len(lines)))
            body = _body(chain([rest] if rest else [], following), side)
            inline = bool(rest) and len(body) == 1
            marked = under_examples or bool(label["sample"]) or (marked and side == "output")
            yield _Block(side, body, marked, inline, bool(label["expected"]))
        elif heading := _HEADING.fullmatch(line.rstrip()):
            under_examples = under_examples or bool(heading["examples"])


def _body(lines: Iterable[str], side: str) -> list[str]:
    body: list[str] = []
    fenced = False
    for line in lines:
        if _FENCE.fullmatch(line):
            if fenced or body:
                break
            fenced = True
        elif fenced:
            body.append(line)
        elif _LABEL.fullmatch(line.rstrip()) or _HEADING.fullmatch(line.rstrip()):
            break
        elif side == "output" and body and not body[-1] and not _goes_on(body[0], line):
            break  # remarks often follow without a heading
        elif body or line.strip().lower() not in ("", "copy"):
            body.append(line.rstrip())
    while body and not body[-1].strip():
        body.pop()
    indented = not fenced and all(line.startswith("    ") for line in body if line)
    return [line[4:] for line in body] if indented else body


def _goes_on(first: str, line: str) -> bool:
    """Whether a line after a blank one is more output: numbers, or what begins as the first did."""
    words = line.split()
    alike = words[:1] == first.split()[:1] and len(words) <= len(first.split())
    numbers = bool(_NUMBERS.fullmatch(line)) and not re.fullmatch(r"\s*+(?:--++|\d++\.)\s*+", line)
    return alike or numbers or line.strip().lower() in ("yes", "no")


def folder_samples(folder: Path) -> tuple[Case, ...]:
    found = [p for p in folder.rglob("*.in") if p.name[0] != "."]
    found = found or [p for p in folder.rglob("*.txt") if _NAMED_INPUT.match(p.name)]
    inputs = sorted(found, key=_naturally)
    if not inputs:
        raise InputError(f"{folder} holds no tests. Put pairs such as 1.in and 1.out in it.")
    if len(inputs) > MOST_PAIRS:
        raise InputError(f"{folder} holds {len(inputs)} tests; the most is {MOST_PAIRS}.")
    pairs = [(given, _answer_to(given, folder)) for given in inputs]
    if sum(p.stat().st_size for pair in pairs for p in pair if p.is_file()) > FOLDER_BYTES:
        raise too_large(f"The folder {folder}", FOLDER_BYTES)
    return tuple(
        Case((read_data(given),), read_data(answer), str(given.relative_to(folder)))
        for given, answer in pairs
    )


def _answer_to(given: Path, folder: Path) -> Path:
    """`1.in` has `1.out`, and `input/input1.txt` has `output/output1.txt`."""
    renamed = folder / _NAMED_INPUT.sub(r"out\1", str(given.relative_to(folder)))
    for answer in (*map(given.with_suffix, _ANSWERS), renamed):
        if answer.is_file():
            return answer
    raise InputError(f"{given} has no answer. Put {renamed.name} beside it.")


def _naturally(path: Path) -> list[tuple[int, str]]:
    parts = re.split(r"([0-9]+)", str(path))
    return [(int(part), "") if at % 2 else (0, part) for at, part in enumerate(parts)]
