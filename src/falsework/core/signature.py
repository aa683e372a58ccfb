"""How a program is called, in terms that hold for every language."""

import ast
from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.core.values import Value

LEETCODE_CLASS = "Solution"
"""The class in which LeetCode has its users write a solution."""

TypeKind: TypeAlias = Literal[
    "any",
    "none",
    "bool",
    "int",
    "float",
    "char",
    "str",
    "list",
    "tuple",
    "set",
    "dict",
    "optional",
    "linked-list",
    "tree",
    "nary-tree",
]


@dataclass(frozen=True)
class Type:
    """The type of a parameter or a result. A node type already admits the empty structure."""

    kind: TypeKind = "any"
    items: tuple["Type", ...] = ()
    """The element type; a dict's key and value; each member of a tuple of fixed length."""
    spelled: str = ""
    """As the source writes it."""
    bits: int | None = None
    """The width of an integer, where the language has one."""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type = Type()
    required: bool = True
    keyword_only: bool = False
    """An input still holds its value by position, in the order of the parameters."""
    default: str = ""
    """The default value as the source writes it, where that is known."""


def literal_default(parameter: Parameter) -> tuple[Value, ...]:
    """Return the parameter's default as a tuple of one value, or () if it is no literal."""
    try:
        value = ast.literal_eval(parameter.default)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return ()
    return () if value is ... else (value,)


@dataclass(frozen=True)
class Signature:
    """An entry point: a function or method, a design class, or a program that reads stdin."""

    name: str
    kind: Literal["function", "design", "program"] = "function"
    parameters: tuple[Parameter, ...] = ()
    """Without `self`. For a design class, its constructor's."""
    returns: Type = Type()
    owner: str | None = None
    """The class that holds a method."""
    methods: tuple["Signature", ...] = ()
    """A design class's public methods."""
    stub: str = ""
    """The declaration as source text, without any body, comment or docstring."""

    @property
    def leetcode(self) -> bool:
        """Whether LeetCode's conventions apply: its imports and node classes are provided, and
        None may stand for an empty list."""
        return self.owner == LEETCODE_CLASS or self.kind == "design"

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name
