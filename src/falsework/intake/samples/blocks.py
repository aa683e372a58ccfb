"""Cut a statement into the blocks that stand under labels such as `Sample Input 1`."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

Side: TypeAlias = Literal["input", "output", "both", "run"]

_MARKS = r"[ \t#*_`>=|\[【-]*+"
_CLOSING = r"[ \t*_`=|\]】-]*+"
_NUMBER = r"(?:[ \t]*+(?:#|№|no\.)?[ \t]*+\d++)?"
_COPY = r"copy(?: to clipboard)?|copied!?|download|复制|复製|コピー|복사|скопировать"
_SAMPLE = r"(?:samples?|examples?|test)[ \t]*+(?:case)?|样例|樣例|範例|예제"
_INPUT = r"inputs?|stdin|输入|輸入|入力|입력|входные данные"
_OUTPUT = r"outputs?|stdout|输出|輸出|出力|출력|выходные данные"
_LABEL = re.compile(
    rf"{_MARKS}(?P<sample>(?:{_SAMPLE}){_NUMBER}[ \t:*_-]*+)?"
    r"(?:(?P<expected>expected |correct )|(?P<observed>your |my |actual )|standard )?"
    rf"(?:(?P<input>{_INPUT})|{_OUTPUT})"
    r"(?P<sample_after>[ \t]*+(?:samples?|examples?|例|样例|樣例|範例"
    r"|for (?:the )?sample(?: input)?))?"
    rf"(?:[ \t*_`]*+(?:{_COPY}|data|#?\d++|\([^()]{{1,40}}\))){{0,4}}"
    rf"{_CLOSING}(?:[:：;][*_`]*+[ \t]*+(?P<rest>.*))?",
    re.I,
)
_RUN = re.compile(
    r"(?:[^\n]{0,300}?[.:] )??"
    rf"{_MARKS}(?:(?:here|below|this|the following) (?:is|are) )?(?:(?:an?|some|two|three|the) )?"
    r"(?:(?:sample|example|test) (?:program )?(?:runs?|sessions?|executions?|dialog(?:ue)?s?"
    rf"|interactions?)(?: of (?:the|your) program)?{_NUMBER}|run #?\d++)"
    rf"(?: ?\([^()]{{1,60}}\))?{_CLOSING}[:.]?{_CLOSING}",
    re.I,
)
_HEADING = re.compile(
    rf"{_MARKS}(?:(?P<examples>examples?|samples?|sample (?:tests?|cases?)|test ?case|примеры?"
    r"|输入输出样例|样例)|notes?|(?:sample |output )?explanations?|constraints|hints?|scoring"
    r"|subtasks?|примечание|说明|说明/提示|提示|样例解释|힌트"
    r"|(?:input|output) (?:format|specification|details|description))\b"
    r"(?:[ \t#\d*_:：]*+| (?:of|for) (?:the )?(?:sample|example|output|test).{0,30}"
    r"| ?\([^()]{1,60}\):?|[^:\n]{0,30}:.*)",
    re.I,
)
_FENCE = re.compile(r"\s*+(```++|~~~++)[\w-]*+\s*+")
_BUTTON = re.compile(rf"\s*+(?:{_COPY})?\s*+", re.I)
_COLUMN_GAP = re.compile(
    r"\s*+\|\s*+|\t\s*+| {2,}+| (?=(?:sample|example|standard) output|(?<=input )output$)", re.I
)
_LONGEST_LABEL = 400


@dataclass
class Block:
    """The lines under one label, up to the next label or heading, or within one fence."""

    side: Side
    """`both` has `Input` and `Output` side by side, and `run` is a session at a terminal."""
    label: str
    marked: bool = False
    """It is called a sample, or stands under such a heading."""
    named: bool = False
    """Its own label calls it a sample."""
    role: Literal["", "expected", "observed"] = ""
    lines: list[str] = field(default_factory=list)
    fenced: bool = False
    on_label: bool = False
    """Its first line stands on the label's line."""


def labelled_blocks(statement: str) -> list[Block]:
    """Return the statement's blocks in order. What stands right under `Example` is a `run`."""
    blocks: list[Block] = []
    block: Block | None = None
    fence, under_examples, follows_fence = "", False, False
    for line in statement.split("\n"):
        mark = _FENCE.fullmatch(line)
        if fence and mark and mark[1].startswith(fence):
            fence, block = "", None
        elif mark and not fence:
            fence = mark[1]
            block = _second_of_pair(blocks) if follows_fence else _opened(block)
        elif fence and block and block.fenced and (block.lines or not _labelled(line)):
            block.lines.append(line)
        elif labelled := _labelled(line):
            block = labelled
            block.marked = block.named or under_examples or _answers_sample(block, blocks[-1:])
            blocks.append(block)
        elif heading := _HEADING.fullmatch(line.rstrip()):
            block = Block("run", line) if heading["examples"] else None
            under_examples = under_examples or bool(block)
            blocks += [block] if block else []
        elif block and (block.lines or not _BUTTON.fullmatch(line)):
            block.lines.append(line)
        if line.strip():
            follows_fence = bool(mark) and not fence
    for each in blocks:
        while each.lines and not each.lines[-1].strip():
            each.lines.pop()
    return blocks


def _answers_sample(block: Block, before: list[Block]) -> bool:
    """Return whether the block is the output of the sample in the block before it, if any."""
    follows = any(b.marked and (b.side == "input" or block.role) for b in before)
    return block.side == "output" and follows


def _second_of_pair(blocks: list[Block]) -> Block | None:
    """Return the block for a fence right after another, where both labels stood above both."""
    if blocks and blocks[-1].side == "both" and blocks[-1].fenced:
        blocks[-1].side = "input"
        blocks.append(replace(blocks[-1], side="output", lines=[]))
        return blocks[-1]
    match blocks[-2:]:
        case [
            Block("input", lines=[], fenced=False) as given,
            Block("output", fenced=True) as answer,
        ]:
            given.lines, given.fenced, answer.lines = answer.lines, True, []
            return answer
    return None


def _opened(block: Block | None) -> Block | None:
    """Return the block that a fence fills: the open one, unless it has data of its own."""
    if block is None:
        return None
    filled = [line.rstrip() for line in block.lines if line.strip()]
    if filled and not (block.side == "run" and filled[-1].endswith(":")):
        return None
    block.lines, block.fenced = [], True
    return block


def _labelled(line: str) -> Block | None:
    """Return the block that this line opens, if it is a label."""
    line = line.rstrip()
    if len(line) < _LONGEST_LABEL:
        columns = [_LABEL.fullmatch(cell) for cell in _COLUMN_GAP.split(line.strip("| \t"))[:2]]
        labels = [label for label in columns if label and not label["rest"]]
        if len(labels) == 2 and labels[0]["input"] and not labels[1]["input"]:
            return Block("both", line, named=True)
        if _RUN.fullmatch(line):
            return Block("run", line, named=True)
    label = _LABEL.fullmatch(line)
    if label is None:
        return None
    rest = (label["rest"] or "").strip("` ")
    lines = [] if _BUTTON.fullmatch(rest) else [rest]
    return Block(
        side="input" if label["input"] else "output",
        label=line,
        named=bool(label["sample"] or label["sample_after"]),
        role="expected" if label["expected"] else "observed" if label["observed"] else "",
        lines=lines,
        on_label=bool(lines),
    )
