"""A declared type, in the terms that hold for every language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from falsework.core.signature import Type
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import joined, split

Words: TypeAlias = tuple[str, ...]
Layout: TypeAlias = Literal["linked-list", "tree", "nary-tree", "graph", "random-list", "fields"]

LABELS = ("val", "value", "data", "key")
_MAX_DEPTH = 12
_QUALIFIERS = {"const", "&", "&&", "?", "extends", "struct", "volatile"}
_INT = Type("int", bits=32)


@dataclass(frozen=True)
class Structure(Type):
    """A class whose objects are written as plain data, in the notation that `layout` names."""

    layout: Layout = "fields"
    fields: Words = ()
    by_value: bool = False
    """It is held in place, as C++ can, and not through a pointer."""


@dataclass(frozen=True)
class TypeScope:
    """What the names of types mean in one file."""

    dialect: Dialect
    aliases: Mapping[str, Words] = field(default_factory=dict)
    classes: Mapping[str, Mapping[str, Words]] = field(default_factory=dict)
    """Each class's fields, with their types."""

    def expanded(self, words: Sequence[str], within: Words = ()) -> Words:
        """Return a type's words with aliases replaced. `within` holds those being replaced."""
        found: list[str] = []
        for word in words:
            if word in self.aliases and word not in within and len(within) < _MAX_DEPTH:
                found += self.expanded(self.aliases[word], (*within, word))[:200]
            else:
                found.append(word)
        return tuple(found)

    def read(self, words: Sequence[str]) -> Type:
        """Return the type that the words spell."""
        return replace(self._read(self.expanded(words), 0), spelled=joined(words))

    def _read(self, spelling: Sequence[str], depth: int) -> Type:
        qualifiers = self.dialect.modifiers | _QUALIFIERS
        words = [word for word in spelling if word not in qualifiers]
        found = self._bare(words, depth + 1) if words and depth < _MAX_DEPTH else Type()
        return replace(found, spelled=joined(spelling))

    def _bare(self, words: list[str], depth: int) -> Type:
        """Return the type of words that hold no qualifiers."""
        if words[-1] in ("]", "...", "*"):
            return self._indirect(words, depth)
        cut = words.index("<") if "<" in words else len(words)
        head = words[:cut]
        while len(head) > 2 and head[1] in ("::", "."):
            head = head[2:]
        name = " ".join(head)
        if name in self.classes:
            return self._structure(name, depth)
        if name in self.dialect.scalars:
            kind, bits = self.dialect.scalars[name]
            return Type(kind, bits=bits)
        kind = self.dialect.containers.get(name, "any")
        if kind == "any":
            return Type()
        inner = words[cut + 1 : -1] if words[-1] == ">" else words[cut + 1 :]
        items = tuple(self._read(part, depth) for part in split(inner))
        if name == "array" and len(items) == 2 and items[1].spelled in ("1", "2", "3", "4"):
            return Type("tuple", items[:1] * int(items[1].spelled))
        count = {"dict": 2, "tuple": len(items)}.get(kind, 1)  # not comparators or allocators
        return Type(kind, items[:count])

    def _indirect(self, words: list[str], depth: int) -> Type:
        """Return the type of an array, a pointer or Java's variable arguments."""
        array = words[-1] == "]" and "[" in words
        cut = len(words) - 1 - words[::-1].index("[") if array else -1
        inner = self._read(words[:cut], depth)
        if isinstance(inner, Structure) and inner.by_value and words[-1] == "*":
            return replace(inner, by_value=False)
        if inner.kind == "char" and self.dialect.labelled_access:
            return Type("str")
        return Type("list", (inner,))

    def _structure(self, name: str, depth: int) -> Type:
        """Return a class's type, with the layout that the names of its fields suggest."""
        fields = self.classes[name]
        plain = Structure(fields=tuple(fields), by_value=self.dialect.labelled_access)
        label = next((label for label in LABELS if label in fields), None)
        if label is not None:
            held: tuple[Type, ...] = (self._read(self.expanded(fields[label]), depth),)
            held = () if held[0].kind == "int" else held
            if "neighbors" in fields:
                return replace(plain, kind="list", items=(Type("list", (_INT,)),), layout="graph")
            if "random" in fields:
                return replace(plain, kind="list", items=(Type("list"),), layout="random-list")
            if "left" in fields and "right" in fields:
                return replace(plain, kind="tree", items=held, layout="tree")
            if "children" in fields:
                return replace(plain, kind="nary-tree", items=held, layout="nary-tree")
            if "next" in fields:
                return replace(plain, kind="linked-list", items=held, layout="linked-list")
        if not fields or depth > 4 or any(name in words for words in fields.values()):
            return Type()
        items = tuple(self._read(self.expanded(words), depth) for words in fields.values())
        return replace(plain, kind="tuple", items=items)
