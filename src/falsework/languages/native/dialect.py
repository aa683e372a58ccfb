"""Where C, C++ and Java differ, as far as reading goes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from falsework.core.signature import TypeKind


@dataclass(frozen=True, eq=False)
class Dialect:
    """The words and rules with which one language's declarations are read."""

    name: str
    scalars: Mapping[str, tuple[TypeKind, int | None]]
    """A type's words, less qualifiers, with its kind and its width."""
    containers: Mapping[str, TypeKind]
    modifiers: frozenset[str]
    """Words of a declaration that are no part of its type."""
    supplied: Callable[[str, Mapping[str, str]], str]
    """The source of one of LeetCode's classes, from its name and its fields' roles."""
    labelled_access: bool
    """Access goes by labels such as `public:`, and what a `class` leaves unlabelled is private."""
    probe: str
    """An expression that records that probe number `{}` has run."""
