"""Read the samples of a whole program from its statement, as it was pasted or saved."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import dropwhile

from falsework.core.task import Case, UnreadSample
from falsework.intake.samples import columns
from falsework.intake.samples.blocks import Block, labelled_blocks
from falsework.intake.samples.output_end import is_clearly_remark, split_output, words_of
from falsework.intake.samples.sessions import prompts_of, read_sessions, with_run_label
from falsework.text.limits import check_count

_PROSE = re.compile(
    r"\b(?:contains?|consists?|print|output|denot\w+|given|separated|lines?|integers?)\b", re.I
)
_SENTENCE = re.compile(r"[^\W\d]{2} [^\W\d]{2,}+[.:]\s*+$|[，。]|다\.", re.M)
_NO_INPUT = re.compile(
    r"(?i)\W*+(?:(?:there is |this \w+ has )?no input\b.{0,40}|\((?:none|empty|nothing)\)|n/a)\W*+"
)
_SECOND_LINE = re.compile(r"(?i)\bthe second line (?:of (?:the )?input )?(?:contains|has|holds)\b")
_STRING = re.compile(r""""(?>(?:[^"\\\n]|\\.){1,200})"|'(?>(?:[^'\\\n]|\\.){1,200})'""")
_RANDOM = re.compile(r"\b(?:random|rand|Random)\s*+[.(]|\bfrom random\b")
_REPEATS = re.compile(r"(?i)\b(?:until|repeat\w*|loops?|again|keeps?|menu)\b")
_SHOWS_DATA = re.compile(
    r"(?im)\b(?:sample|example) (?:input|output)\W{0,3}\d"
    r"|^ *+-?\d++(?>(?: ++-?\d++)+) *+$|^```\n *+-?\d"
)
_FOOTER = re.compile(r"\d{4}.* Problem [A-Z]{1,2}[.:] \w")
_PAGE_NUMBER = re.compile(r"\s*+Page \d++ of \d++\s*+")
_MOST_STACKED_LINES = 200


@dataclass
class Samples:
    """What a statement shows of its program's inputs and outputs."""

    cases: tuple[Case, ...] = ()
    unread: tuple[UnreadSample, ...] = ()
    warnings: tuple[str, ...] = ()
    inline: bool = True
    """All stand on their labels' lines, as the examples of a function would."""


def described_samples(statement: str, code: str = "", reads_input: bool = False) -> Samples:
    """Return the samples of a statement. `code` only tells prompts and output from other text."""
    blocks = labelled_blocks(_without_footers(statement))
    check_count(len(blocks) // 2, "The description")
    prompts = prompts_of(code)
    samples = _sample_blocks(blocks)
    samples = samples or _sample_blocks(labelled_blocks(with_run_label(statement, prompts)))
    formats = {
        b.side: "\n".join(b.lines[:40]) for b in reversed(blocks) if not b.marked and _is_prose(b)
    }
    has_second_line = _SECOND_LINE.search(formats.get("input", statement))
    lengths = {len(block.lines) for block in samples if block.side == "input"}
    reader = _Reader(
        statement=statement,
        prompts=prompts,
        printable=words_of(" ".join(_STRING.findall(code)).replace("\\n", " ")),
        output_format=formats.get("output", "")[:4000],
        has_lost_breaks=bool(has_second_line) and lengths == {1},
        reads_input=reads_input,
        is_random=bool(_RANDOM.search(code)),
    )
    reader.read(samples)
    if not (reader.cases or reader.unread) and reads_input and _SHOWS_DATA.search(statement):
        reader.give_up("no labels that Falsework knows stand on lines above its input and output")
    return Samples(
        cases=tuple(reader.cases.values()),
        unread=tuple(reader.unread),
        warnings=tuple(reader.warnings),
        inline=all(block.on_label and len(block.lines) == 1 for block in samples),
    )


def _without_footers(statement: str) -> str:
    """Return the text of a PDF without the line that ends each page, even within a sample."""
    lines = statement.rstrip().split("\n")
    footer = lines[-1] if _FOOTER.search(lines[-1][:200]) else None
    return "\n".join(line for line in lines if line != footer and not _PAGE_NUMBER.fullmatch(line))


def _before_remarks(lines: list[str]) -> list[str]:
    """Return bare data without a paragraph of prose that follows it."""
    for at, line in enumerate(lines):
        if len(words_of(line)) > 3:
            after_gap = at > 1 and not lines[at - 1].strip()
            is_remark = after_gap and _SENTENCE.search("\n".join(lines[at:]))
            return _text(lines[:at]).splitlines() if is_remark else lines
    return lines


def _sample_blocks(blocks: list[Block]) -> list[Block]:
    """Return the blocks that hold samples. `Input` and `Output` also head the prose on format."""
    blocks = [b for b in blocks if b.role != "observed" and (b.lines or b.side != "run")]
    # A judge's verdict shows the wrong output and then the right one.
    pairs = zip(blocks, [*blocks[1:], None], strict=False)
    blocks = [b for b, after in pairs if not (b.side == "output" and after and after.role)]
    if any(block.marked for block in blocks):
        blocks = [block for block in blocks if block.marked or block.side == "run"]
    kept: list[Block] = []
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.side == "input" and after and after.side == "output":
            if block.named or not _describe_format(block, after):
                kept += [block, after]
        elif kept and kept[-1] is block:
            continue
        elif (
            block.named
            or block.role
            or block.side == "run"
            or (block.marked and not _is_prose(block))
        ):
            kept.append(block)
    return kept


def _describe_format(given: Block, answer: Block) -> bool:
    if _NO_INPUT.fullmatch("\n".join(given.lines)):
        return _is_prose(answer)
    if given.marked:
        return _is_prose(given) and _is_prose(answer)
    has_terms = [len(_PROSE.findall(_first_paragraph(block))) for block in (given, answer)]
    return max(has_terms) > 1 or (_is_prose(given) and _is_prose(answer))


def _is_prose(block: Block) -> bool:
    text = _first_paragraph(block)
    return not block.fenced and bool(_PROSE.search(text) or _SENTENCE.search(text))


def _first_paragraph(block: Block) -> str:
    return "" if block.fenced else "\n".join(block.lines).partition("\n\n")[0]


@dataclass
class _Reader:
    """Turns blocks into cases, and keeps what it cannot read with certainty."""

    statement: str
    prompts: list[str]
    printable: set[str]
    output_format: str
    has_lost_breaks: bool
    """Every input is on one line, though the format has a second."""
    reads_input: bool
    is_random: bool
    cases: dict[tuple[str, str], Case] = field(default_factory=dict)
    unread: list[UnreadSample] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The name of the sample that is being read."""
        return f"sample {len(self.cases) + len(self.unread) + 1}"

    def read(self, blocks: Sequence[Block]) -> None:
        has_inputs = any(block.side in ("input", "both") for block in blocks)
        for at, block in enumerate(blocks):
            before = blocks[at - 1].side if at else None
            after = blocks[at + 1] if at + 1 < len(blocks) else None
            if block.side == "input" and after and after.side == "output":
                self._pair(block, after)
            elif block.side == "input":
                self.give_up("no output follows its input")
            elif block.side == "both":
                self._side_by_side(block)
            elif has_inputs and block.side == "output" and before != "input":
                self.give_up("no input stands before its output")
            elif not has_inputs:
                self._sessions(block)

    def give_up(self, reason: str) -> None:
        self.unread.append(UnreadSample(self.name, reason, self.statement))

    @cached_property
    def _repeats(self) -> bool:
        return bool(_REPEATS.search(self.statement))

    def _pair(self, given: Block, answer: Block) -> None:
        inputs = columns.without_annotations(given.lines)
        # Markdown and comments indent a sample, but an output's own indentation may count.
        margin = 0 if given.fenced else _margin(inputs[given.on_label :] or answer.lines)
        inputs, outputs = _dedented(inputs, margin), _dedented(answer.lines, margin)
        is_missing = self.reads_input and not (inputs or given.fenced)
        if _NO_INPUT.fullmatch("\n".join(inputs)):
            inputs = []
        if is_missing:
            self.give_up("its input is empty, and the program reads input")
        elif self.has_lost_breaks and not given.fenced:
            self.give_up("its input is on one line, where the statement speaks of several")
        elif not (outputs or answer.fenced):
            self.give_up("its output is empty")
        elif not given.fenced and any("…" in line for line in [*inputs, *outputs[:1]]):
            self.give_up("part of it is left out")
        else:
            self._add(self._case(inputs, outputs, closed=answer.fenced))

    def _case(self, inputs: Sequence[str], outputs: Sequence[str], closed: bool) -> Case:
        """Return a case. `closed`: the end of the output is marked, as by a fence."""
        stdin = _text(inputs)
        rest: list[str] = []
        if not closed:
            outputs, rest = split_output(
                outputs, self.printable | words_of(stdin), self.output_format
            )
        return Case((stdin,), _text(outputs), self.name, trailing="\n".join(rest))

    def _add(self, case: Case) -> None:
        """Keep a case, unless it repeats one, as in a statement in two languages."""
        if self.cases.setdefault((case.args[0], case.expected), case) is not case:
            return
        rest = case.trailing.split("\n")
        if not is_clearly_remark(case.expected.split("\n"), rest):
            line = textwrap.shorten(rest[0][:200], 40, placeholder="...")
            self.warnings.append(
                f"The output of {case.name} is taken to end before `{line}`. "
                "If it goes on, put it between lines of ```."
            )

    def _side_by_side(self, block: Block) -> None:
        rows = columns.table_rows(block.lines)
        label_width = block.label.lower().find("input") + len("input")
        divided = None if rows else columns.split_columns(block.lines, label_width)
        for inputs, outputs in rows or filter(None, [divided]):
            self._add(self._case(inputs, outputs, closed=bool(rows)))
        if rows or divided:
            return
        if not self.reads_input:
            self._add(self._case([], block.lines, closed=block.fenced))
            return
        lines = _before_remarks(block.lines)
        paragraphs = [part.split("\n") for part in re.split(r"\n\s*\n", "\n".join(lines))]
        # A blank line may part two samples, or an input from its output, or be part of either.
        holds_several = not re.search(r"\d", block.label) and min(map(len, paragraphs)) > 1
        for sample in paragraphs if holds_several else [lines]:
            self._stacked(sample, is_exhaustive=all(map(str.strip, block.lines)))

    def _stacked(self, lines: list[str], is_exhaustive: bool) -> None:
        """Keep every way to divide a table that was copied as its input and then its output."""
        reason = "nothing marks where its input ends and its output begins"
        if len(lines) > _MOST_STACKED_LINES:
            self.give_up(reason)
            return
        starts = [at for at in range(len(lines) - 1, 0, -1) if lines[at].strip()]
        readings = tuple(self._case(lines[:at], lines[at:], closed=False) for at in starts)
        likeliest = None
        if readings and (len(readings) == 1 or columns.promises_one_line(self.output_format)):
            data, rest = split_output(lines, self.printable, self.output_format)
            ends_in_remark = len(data) > 1 and any(len(line.split()) > 1 for line in rest)
            likeliest = readings[starts.index(len(data) - 1) if ends_in_remark else 0]
        self.unread.append(
            UnreadSample(
                self.name,
                reason,
                self.statement,
                readings=readings,
                is_exhaustive=is_exhaustive,
                likeliest=likeliest,
            )
        )

    def _sessions(self, block: Block) -> None:
        """Read sample runs, or the output of a program that takes no input."""
        lines = _dedented(block.lines, 0 if block.fenced else _margin(block.lines))
        sessions = read_sessions(lines, self.prompts, self._repeats)
        if block.side == "run" and not (block.named or any(each.typed for each in sessions)):
            return  # prose under `Example`
        for session in sessions:
            if self.is_random:
                self.unread.append(UnreadSample(self.name, "the program draws random numbers"))
            elif self.reads_input and not session.typed:
                self.give_up("it shows nothing that was typed, and the program reads input")
            elif not session.typed:
                self._add(self._case([], session.output, closed=block.fenced))
            elif not any(map(str.strip, session.output)):
                self.give_up("it shows no output")
            else:
                plain = self._case(session.typed, _from_first(session.output), closed=block.fenced)
                rest = len(_from_first(session.output)) - plain.expected.count("\n")
                screen = session.screen[: len(session.screen) - rest]
                prompted = replace(plain, expected=_text(screen))
                reason = "it is not clear what was typed in it"
                readings = (plain, prompted)
                self.unread.append(
                    UnreadSample(self.name, reason, self.statement, readings, likeliest=plain)
                )


def _from_first(lines: list[str]) -> list[str]:
    return list(dropwhile(lambda line: not line.strip(), lines))


def _margin(lines: Sequence[str]) -> int:
    """Return the indentation that all the lines share."""
    return min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)


def _dedented(lines: Sequence[str], margin: int) -> list[str]:
    return [line[:margin].lstrip() + line[margin:] for line in lines]


def _text(lines: Sequence[str]) -> str:
    text = "\n".join(line.rstrip() for line in lines).strip("\n")
    return f"{text}\n" if text else ""
