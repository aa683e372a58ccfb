"""Mend each statement that does not parse on its own, so that faults cannot mask each other."""

import ast
import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from falsework.languages.python.lexer import logical_lines, rewrite
from falsework.languages.python.parser import parse
from falsework.quickfix.edit import AppliedEdit, Variant
from falsework.quickfix.syntax import foreign_words, punctuation
from falsework.quickfix.syntax.slip import GUESS, Mend, Statement

_MENDERS = (
    punctuation.colons,
    punctuation.unclosed_brackets,
    punctuation.unopened_brackets,
    punctuation.quotes,
    punctuation.equals_signs,
    punctuation.gaps,
    punctuation.strays,
    foreign_words.translations,
    foreign_words.typography,
    foreign_words.comments,
    foreign_words.keywords,
)
_MARGIN = 3.1
_TRIALS = 400
_EXPANSIONS = 40
_MOST_FAULTS = 60
_MOST_GUESSES = 6
_AGAIN = 0.1
"""What a guessed slip costs when it has been made before in the same file."""
_CONTEXTS = {
    "elif": "if x: pass\n{}",
    "else": "if x: pass\n{}",
    "except": "try: pass\n{}",
    "finally": "try: pass\n{}",
    "try": "{}\nfinally: pass",
    "@": "{}\ndef f(): pass",
}


@dataclass(frozen=True)
class _Option:
    start: int
    end: int
    text: str
    steps: tuple[AppliedEdit, ...]

    @property
    def cost(self) -> float:
        return sum(step.cost for step in self.steps)

    @property
    def is_guess(self) -> bool:
        return self.cost >= GUESS or any(step.kind != "syntax" for step in self.steps)


@lru_cache(maxsize=4096)
def is_sound(text: str) -> bool:
    """Whether a statement parses, given whatever its kind needs around it."""
    text = text.strip()
    first = re.match(r"\w+|@|", text)
    word = first.group() if first else ""
    headed = bool(re.search(r":\s*(#.*)?$", text))
    if headed and word in ("match", "case"):
        framed = f"{text}\n case _: pass" if word == "match" else f"match x:\n {text}\n  pass"
        return parse(framed) is not None
    context = _CONTEXTS.get(word, "{}")
    if headed and parse(context.replace("{}", f"{text}\n pass")):
        return True
    return parse(context.replace("{}", text)) is not None


def _is_idle(text: str) -> bool:
    """Return whether a statement does nothing, as `x == 1`, `done: True` or `if (a, b):`."""
    match parse(f"{text} pass" if text.endswith(":") else text):
        case ast.Module(body=[ast.If(test=ast.Tuple()) | ast.While(test=ast.Tuple())]):
            return True
        case ast.Module(body=[ast.AnnAssign(value=None)]):
            return True
        case ast.Module(body=[ast.Expr(value=value)]):
            return not isinstance(value, ast.Call | ast.Constant | ast.Yield | ast.Await)
    return False


@lru_cache(maxsize=256)
def _mendings(text: str, heads_block: bool) -> list[tuple[str, tuple[Mend, ...]]]:
    """Return the cheapest chains of alterations after which a statement parses."""
    queue: list[tuple[float, str, tuple[Mend, ...]]] = [(0.0, text, ())]
    seen: set[str] = set()
    found: list[tuple[float, str, tuple[Mend, ...]]] = []
    expansions = 0
    while queue and len(seen) < _TRIALS:
        cost, current, chain = heapq.heappop(queue)
        if found and cost > min(found)[0] + _MARGIN:
            break
        if current in seen:
            continue
        seen.add(current)
        line = Statement(current)
        if is_sound(current):
            misfit = heads_block != (line.words[-1:] == [":"])
            doubt = 2.5 * _is_idle(current) + 1.5 * misfit
            last = chain[-1]._replace(cost=chain[-1].cost + doubt)
            found.append((cost + doubt, current, (*chain[:-1], last)))
        elif expansions < _EXPANSIONS and not (found and cost > 1.4) and line.words:
            expansions += 1
            for mend in (mend for mender in _MENDERS for mend in mender(line)):
                heapq.heappush(queue, (cost + mend.cost + 0.05, mend.text, (*chain, mend)))
    found.sort()
    return [(text, chain) for cost, text, chain in found[:12] if cost <= found[0][0] + _MARGIN]


def _options(code: str, start: int, end: int) -> list[_Option]:
    line = code.count("\n", 0, start) + 1
    margin = start - code.rfind("\n", 0, start) - 1
    below = re.compile(r"(?:\n[ \t]*(?:#.*)?)*\n([ \t]*)\S").match(code, end)
    heads_block = bool(below and len(below[1]) > margin)
    options = []
    for text, chain in _mendings(code[start:end], heads_block):
        steps = tuple(
            AppliedEdit("syntax" if m.cost < GUESS else "syntax-guess", line, m.fault, m.cost)
            for m in chain
        )
        options.append(_Option(start if text else start - margin, end, text, steps))
    return options


def _faults(code: str) -> Iterator[list[_Option]]:
    """Yield, for each statement that does not parse, the ways to mend it."""
    for line in logical_lines(code):
        start, end = line.lexemes[0].start, code.find("\n", line.lexemes[-1].end)
        end = len(code) if end < 0 else end
        if is_sound(code[start:end]):
            continue
        whole = _options(code, start, end)
        if line.first == line.last or (whole and whole[0].cost < GUESS):
            yield whole
            continue
        # Brackets of different statements may have been paired with each other.
        rows = re.compile(r"\S.*").finditer(code, start, end)
        faulty = [row.span() for row in rows if not is_sound(row.group())]
        apart = list(takewhile(bool, (_options(code, *span) for span in faulty)))
        if len(apart) == len(faulty) and (
            not whole or sum(o[0].cost for o in apart) < whole[0].cost
        ):
            yield from apart
        else:
            yield whole


def _discounted(earlier: tuple[_Option, ...], option: _Option) -> _Option:
    """Return the option, made cheaper where it only repeats an earlier guess."""
    made = {step.fault for other in earlier for step in other.steps if step.kind != "syntax"}
    if not made:
        return option
    steps = (
        replace(step, cost=_AGAIN) if step.kind != "syntax" and step.fault in made else step
        for step in option.steps
    )
    return replace(option, steps=tuple(steps))


def mend_statements(variant: Variant, limit: int) -> list[Variant]:
    """Return the cheapest programs in which every statement parses, indentation aside."""
    choices: list[tuple[float, tuple[_Option, ...]]] = [(0.0, ())]
    for count, options in enumerate(_faults(variant.code)):
        if not options or count > _MOST_FAULTS:
            return []
        pairs = (
            (cost, chosen, _discounted(chosen, o)) for cost, chosen in choices for o in options
        )
        longer = [(cost + o.cost, (*chosen, o)) for cost, chosen, o in pairs]
        choices = sorted(longer, key=lambda choice: choice[0])[:limit]
        if sum(o.is_guess for o in choices[0][1]) > _MOST_GUESSES:
            return []
    return [
        Variant(
            rewrite(variant.code, [(o.start, o.end, o.text) for o in chosen]),
            variant.steps + tuple(step for o in chosen for step in o.steps),
        )
        for _, chosen in choices
    ]
