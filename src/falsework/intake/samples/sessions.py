"""Read a course's sample runs, in which prompts, typed answers and output share the lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

_STRING = r"""(?P<quote>["'])(?P<text>(?>(?:(?!(?P=quote))[^\\\n{]|\\.){2,200}))(?P=quote)"""
_ASKED = re.compile(rf"\binput\(\s*+f?{_STRING}")
_PRINTED_THEN_READ = re.compile(
    rf"""{_STRING}[^"']{{0,100}}?(?:\bcin\b|\bscanf|\bgetline|\bfgets|\.next\w*\(|\.readLine"""
    r"|\binput\(\))"
)
_ASKING = re.compile(
    r"(?i)\s*+(?:(?:please|enter|input|type|give|choose|select|pick|guess|insert|provide)\b"
    r"[^:?>]{0,120}+[:?>]|(?:what|how|which|who|where|when|do|would|are|is)\b[^?]{0,120}+\?"
    r"(?: ?\([^()]{1,20}\))?:?)(?=\s|$)"
)
_COMMAND = re.compile(r"\s*+(?:[$%>] *+)?(?:python3? \S+\.py|java [A-Z]\w*+\s*+$|\./\w)")
_INTRODUCTION = re.compile(r"(?i)\b(?:example|sample|like|follows|below|run|output|so)\b.*:\W*+$")
_LONGEST_BANNER = 6
_TYPED = re.compile(r"(\*\*|__|`)(.*)\1")
_RETURN_KEY = re.compile(r"(?i)(?:[↵⏎]|[<\[](?:enter|return)[>\]])$")


@dataclass
class Session:
    """One run of the program."""

    typed: list[str] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    """What was printed, without the prompts."""
    screen: list[str] = field(default_factory=list)
    """What was printed, with the prompts."""


def prompts_of(code: str) -> list[str]:
    """Return the strings that the code shows just before it reads, longest first."""
    found = [*_ASKED.finditer(code), *_PRINTED_THEN_READ.finditer(code)]
    texts = {match["text"].replace("\\n", " ").replace("\\", "").strip() for match in found}
    return sorted((t for t in texts if len(t) > 1 and "%" not in t[:2]), key=len, reverse=True)


def with_run_label(statement: str, prompts: Sequence[str]) -> str:
    """Return the statement with `Sample run` where a sentence or a fence leads to a prompt."""
    lines = statement.split("\n")
    asked = (at for at, line in enumerate(lines) if line.strip().startswith(tuple(prompts)))
    first = next(asked, 0)
    for at in reversed(range(max(0, first - _LONGEST_BANNER), first)):
        is_fence = lines[at].lstrip().startswith("```")
        if is_fence or _INTRODUCTION.search(lines[at][-200:]):
            start = at if is_fence else at + 1
            return "\n".join([*lines[:start], "Sample run", *lines[start:]])
    return statement


def read_sessions(lines: Sequence[str], prompts: Sequence[str], repeats: bool) -> list[Session]:
    """Return the runs that the lines show. `repeats`: one run may ask the same thing again."""
    sessions = [Session()]
    opening, answer_follows = None, False
    for at, line in enumerate(lines):
        prompt = None if answer_follows else _prompt_in(line, prompts)
        after_gap = at > 0 and not lines[at - 1].strip()
        starts_again = after_gap and (prompt or line).strip() == opening and not repeats
        if _COMMAND.match(line) or starts_again:
            sessions.append(Session())
        session = sessions[-1]
        if _COMMAND.match(line) or not (line.strip() or session.screen):
            continue
        opening = opening or (prompt or line).strip()
        if answer_follows:
            session.typed += [_as_typed(line)] if line.strip() else []
            answer_follows = not line.strip()
        elif prompt:
            answer = line[len(prompt) :].strip()
            session.screen.append(prompt)
            session.typed += [_as_typed(answer)] if answer else []
            answer_follows = not answer
        else:
            session.output.append(line)
            session.screen.append(line)
    return [session for session in sessions if session.screen]


def _prompt_in(line: str, prompts: Sequence[str]) -> str | None:
    """Return the start of the line that is a prompt: the code's own, a request or a question."""
    indent = len(line) - len(line.lstrip())
    for prompt in prompts:
        if line.startswith(prompt, indent):
            end = indent + len(prompt)
            return line[: end + (line[end : end + 1] in (":", "?"))]
    asking = _ASKING.match(line)
    return asking[0] if asking else None


def _as_typed(answer: str) -> str:
    answer = _RETURN_KEY.sub("", answer.strip()).strip()
    marked = _TYPED.fullmatch(answer)
    return marked[2] if marked else answer
