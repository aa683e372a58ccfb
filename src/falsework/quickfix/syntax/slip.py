"""A statement that does not parse, and one way to alter it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from falsework.languages.python.lexer import Lexeme, lex, pair_brackets
from falsework.quickfix.edit import contrast

GUESS = 1.5
"""An alteration that costs this much or more chooses a meaning."""


class Mend(NamedTuple):
    """A statement's altered text, with the alteration's cost and the fault that it mends."""

    text: str
    cost: float
    fault: str


@dataclass(frozen=True)
class Statement:
    """The text of one logical line, from its first lexeme to the end of any comment."""

    text: str

    @cached_property
    def lexemes(self) -> list[Lexeme]:
        return [x for x in lex(self.text) if x.kind != "comment"]

    @cached_property
    def words(self) -> list[str]:
        return [x.text for x in self.lexemes]

    @cached_property
    def partners(self) -> dict[int, int]:
        return pair_brackets(self.lexemes)

    def replace(self, start: int, end: int, new: str, cost: float, fault: str = "") -> Mend:
        text = self.text[:start] + new + self.text[end:]
        return Mend(text, cost, fault or contrast(self.text[start:end], new))

    def swap(self, lexeme: Lexeme, new: str, cost: float, fault: str = "") -> Mend:
        return self.replace(lexeme.start, lexeme.end, new, cost, fault)

    def insert(self, position: int, new: str, cost: float, fault: str = "") -> Mend:
        return self.replace(position, position, new, cost, fault)

    def drop(self, lexeme: Lexeme, cost: float) -> Mend:
        end = lexeme.end
        if self.text[end : end + 1] == " " and self.text[: lexeme.start][-1:] in ("", *" ([{"):
            end += 1
        return self.replace(lexeme.start, end, "", cost)
