"""Read the actions out of a model's reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from falsework.strategies.replies.thoughts import without_thoughts

_ACTION = re.compile(r"[ #*>`\d.-]{0,8}Action[*` ]{0,3}:[*` ]*(\w+)[*`: ]*(.*)", re.IGNORECASE)
_CAUSE = re.compile(r"[ #*]{0,5}(?:Root cause|Cause)\**:\**(.*)", re.IGNORECASE)
_FENCE = re.compile(r"( {0,3})(`{3,}|~{3,})[^`]*")
_INVENTED = re.compile(r"\W{0,4}Observation\W{0,3}:")
_CAUSE_LENGTH = 600


@dataclass(frozen=True)
class Action:
    verb: str
    argument: str = ""
    body: str = ""
    """The code below it."""


@dataclass(frozen=True)
class Turn:
    """One reply, as far as it is the model's to write."""

    text: str
    actions: tuple[Action, ...]
    blocks: tuple[str, ...]
    """Its code blocks."""
    cause: str


def read_turn(reply: str) -> Turn:
    """Return a reply's actions. One with several code blocks is repeated for each."""
    text = without_thoughts(reply.replace("\r\n", "\n"))
    headed: list[tuple[Action, list[str], list[str]]] = [(Action(""), [], [])]
    cause = ""
    for part, is_code in _parts(text):
        _, blocks, prose = headed[-1]
        if is_code:
            blocks.append(part)
        elif action := _ACTION.fullmatch(part):
            headed.append((Action(action[1].lower(), _unquoted(action[2])), [], []))
        elif _INVENTED.match(part) and len(headed) > 1:
            text = text[: text.index(part)]  # the model has gone on to make up the answer
            break
        elif stated := _CAUSE.fullmatch(part):
            cause = stated[1].strip()[:_CAUSE_LENGTH]
        else:
            prose.append(part)
    actions = [
        Action(action.verb, action.argument, body)
        for action, blocks, prose in headed[1:]
        for body in _bodies(action, blocks, prose)
    ]
    every_block = tuple(block for _, blocks, _ in headed for block in blocks)
    return Turn(text, tuple(actions), every_block, cause)


def _bodies(action: Action, blocks: list[str], prose: list[str]) -> list[str]:
    if action.verb not in ("edit", "probe", "test"):
        return [""]
    return blocks or ["\n".join(prose).strip("\n")]


def _unquoted(argument: str) -> str:
    argument = argument.strip().removesuffix("**").strip("` ")
    quoted = len(argument) > 2 and argument[0] == argument[-1] and argument[0] in "\"'"
    return argument[1:-1] if quoted else argument


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each row of prose and each code block, with whether it is code.

    Only a fence at the opening one's margin closes a block, since a diff may quote another.
    """
    rows = iter(text.split("\n"))
    for row in rows:
        if not (fence := _FENCE.fullmatch(row)):
            yield row, False
            continue
        margin, mark = fence.groups()
        block = []
        for inner in rows:
            if inner.startswith(margin + mark) and not inner.strip().strip(mark[0]):
                break
            block.append(inner.removeprefix(margin))
        yield "\n".join(block) + "\n", True
