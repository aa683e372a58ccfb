"""Samples for a program that reads stdin: from its description, or from a folder of pairs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from falsework.errors import InputError
from falsework.intake.source import read_data
from falsework.task import Case

MOST_PAIRS = 5000

_MARKS = r"[ \t#*_`>=-]*"
_LABEL = re.compile(
    rf"{_MARKS}(?P<sample>(?:sample|example|test)[ \t]*(?:case)?[ \t]*#?\d*[ \t:]*)?"
    r"(?:expected |standard )?(?P<side>input|output)(?:[ \t]*(?:copy|data|#?\d+))*"
    r"[ \t*_`]*(?::[*_`]*[ \t]*(?P<rest>.*))?",
    re.I,
)
_HEADING = re.compile(
    rf"{_MARKS}(?:(?P<examples>examples?|samples?)|notes?|explanation|constraints|hints?|scoring"
    r"|(?:input|output) (?:format|specification))\b(?:[ \t#\d*_]*|[^:\n]{0,30}:.*)",
    re.I,
)
_FENCE = re.compile(r"\s*(```+|~~~+)[\w-]*\s*")
_PROSE = re.compile(
    r"\b(?:contains?|consists?|print|output|denot\w+|given|separated|lines?|integers?)\b", re.I
)
_ANSWERS = (".out", ".ans", ".a")


@dataclass(frozen=True)
class _Block:
    side: str
    lines: list[str]
    marked: bool
    """It is called a sample, or stands under such a heading."""
    inline: bool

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


def _blocks(lines: list[str]) -> Iterator[_Block]:
    under_examples = False
    for index, line in enumerate(lines):
        if label := _LABEL.fullmatch(line.rstrip()):
            side, rest = label["side"].lower(), (label["rest"] or "").strip("` ")
            following = [rest, *lines[index + 1 : index + 2000]] if rest else lines[index + 1 :]
            body = _body(following, side)
            inline = bool(rest) and len(body) == 1
            yield _Block(side, body, under_examples or bool(label["sample"]), inline)
        elif heading := _HEADING.fullmatch(line.rstrip()):
            under_examples = under_examples or bool(heading["examples"])


def _body(lines: list[str], side: str) -> list[str]:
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
        elif not line.strip() and body and side == "output":
            break  # remarks often follow without a heading
        elif body or line.strip().lower() not in ("", "copy"):
            body.append(line.rstrip())
    while body and not body[-1].strip():
        body.pop()
    indented = not fenced and all(line.startswith("    ") for line in body if line)
    return [line[4:] for line in body] if indented else body


def folder_samples(folder: Path) -> tuple[Case, ...]:
    inputs = sorted((p for p in folder.rglob("*.in") if p.name[0] != "."), key=_naturally)
    if not inputs:
        raise InputError(f"{folder} holds no tests. Put pairs such as 1.in and 1.out in it.")
    if len(inputs) > MOST_PAIRS:
        raise InputError(f"{folder} holds {len(inputs)} tests; the most is {MOST_PAIRS}.")
    cases = []
    for given in inputs:
        answer = next((p for s in _ANSWERS if (p := given.with_suffix(s)).is_file()), None)
        if answer is None:
            raise InputError(f"{given} has no answer. Put {given.stem}.out or .ans beside it.")
        cases.append(Case((read_data(given),), read_data(answer), str(given.relative_to(folder))))
    return tuple(cases)


def _naturally(path: Path) -> list[tuple[int, str]]:
    parts = re.split(r"([0-9]+)", str(path))
    return [(int(part), "") if at % 2 else (0, part) for at, part in enumerate(parts)]
