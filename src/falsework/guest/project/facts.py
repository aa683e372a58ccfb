"""What can be seen of a value, as pairs of a Python expression and the text of what it gives.

For a cart with one item, `cart` gives `<Cart>` and `cart.items` gives `['tea']`. A text is a
literal, or else a description in angle brackets.
"""

from __future__ import annotations

import enum
import hashlib
import importlib
import inspect
import io
import re
from collections.abc import Callable, Iterator, Mapping, Set
from itertools import islice
from typing import Any

from ..snapshots import fields

FUNCTION, ITERATOR = "<function>", "<iterator>"
MOST_ITEMS = 100
"""How much of an iterator is looked at, since it may be endless."""

_MOST_FACTS = 300
_DEEPEST = 6
_LONGEST = 4000
_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_ANONYMOUS = re.compile(r"<(generator object|function) [^ ]+?(?= at 0x)")


class _NotPlain(Exception):
    """A value holds something that no literal can say."""


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", _ANONYMOUS.sub(r"<\1", text)) if " at 0x" in text else text


def literal(value: Any) -> str | None:
    """Return plain data as text, in which sets and dicts are sorted; or None for anything else."""
    try:
        text = without_addresses(_literal(value, 0))
    except _NotPlain:
        return None
    if len(text) <= _LONGEST:
        return text
    digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
    return f"<{text[:_LONGEST]}... #{digest}>"


def _literal(value: Any, depth: int) -> str:
    kind = type(value)
    if kind in _SCALARS:
        return hex(value) if kind is int and value.bit_length() > 2000 else repr(value)
    if depth > 30 or kind not in (list, tuple, set, frozenset, dict):
        raise _NotPlain
    if kind is dict:
        pairs = [f"{_literal(k, depth + 1)}: {_literal(v, depth + 1)}" for k, v in value.items()]
        return "{" + ", ".join(sorted(pairs)) + "}"
    items = [_literal(item, depth + 1) for item in value]
    if kind is list:
        return f"[{', '.join(items)}]"
    if kind is tuple:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    members = "{" + ", ".join(sorted(items)) + "}" if items else "set()"
    return members if kind is set else f"frozenset({members})"


class Observer:
    """Fields are looked at where `is_local` says that a class is the project's or its tests'."""

    def __init__(self, is_local: Callable[[type], bool]) -> None:
        self.facts: dict[str, str] = {}
        self.values: dict[str, Any] = {}
        """Those that are no literal, by expression."""
        self._is_local = is_local
        self._seen: dict[int, Any] = {}

    def observe(self, expression: str, value: Any, depth: int = 0) -> None:
        """Add the facts of a value. An error in running an iterator or a coroutine is raised."""
        text = literal(value)
        if text is not None:
            self.facts[expression] = text
        elif id(value) not in self._seen and depth < _DEEPEST and len(self.facts) < _MOST_FACTS:
            self._seen[id(value)] = self.values[expression] = value
            self._compound(expression, value, depth + 1)

    def _compound(self, expression: str, value: Any, depth: int) -> None:
        kind = type(value)
        if isinstance(value, type):
            self.facts[f"{expression}.__name__"] = repr(value.__name__)
        elif isinstance(value, enum.Enum):
            self.facts[expression] = f"<{kind.__name__}>"
            self.facts[f"str({expression})"] = repr(str(value))
            self.observe(f"{expression}.value", value.value, depth)
        elif inspect.isroutine(value) or kind.__module__ == "functools":
            self.facts[expression] = FUNCTION
        elif inspect.iscoroutine(value) or inspect.isasyncgen(value):
            self._awaited(expression, value, depth)
        elif isinstance(value, io.IOBase):
            if hasattr(value, "getvalue") and not value.closed:
                self.observe(f"{expression}.getvalue()", value.getvalue())
        elif kind.__module__ == "contextlib" and hasattr(value, "__enter__"):
            with value as entered:
                self.observe(f"{expression}.__enter__()", entered, depth)
        elif isinstance(value, Iterator):
            self._drain(expression, value, depth)
        else:
            self.facts[expression] = (
                "<object>" if kind.__name__[:1] == "_" else f"<{kind.__name__}>"
            )
            self._fields(expression, value, depth)
            self._contents(expression, value, depth)

    def _drain(self, expression: str, iterator: Iterator[Any], depth: int) -> None:
        """Reading an iterator that a field holds would alter its owner, so that is left alone."""
        self.facts[expression] = ITERATOR
        if "." in expression.replace("asyncio.", ""):
            return
        items = list(islice(iterator, MOST_ITEMS))
        self.observe(f"list(islice({expression}, {MOST_ITEMS}))", items, depth)

    def _awaited(self, expression: str, value: Any, depth: int) -> None:
        async def collect() -> list[Any]:
            items = []
            async for item in value:
                items.append(item)
                if len(items) == MOST_ITEMS:
                    break
            return items

        asyncio = importlib.import_module("asyncio")
        if inspect.iscoroutine(value):
            self.observe(f"asyncio.run({expression})", asyncio.run(value), depth)
        else:
            self.observe(f"collected({expression})", asyncio.run(collect()), depth)

    def _fields(self, expression: str, value: Any, depth: int) -> None:
        kind = type(value)
        state = fields(value) if self._is_local(kind) or kind.__module__ == "types" else None
        for name, held in sorted((state or {}).items(), key=lambda pair: str(pair[0])[:1] == "_"):
            cached = "cached" in type(getattr(kind, str(name), None)).__name__.lower()
            if str(name).isidentifier() and not cached and not name.endswith("__"):
                self.observe(f"{expression}.{name}", held, depth)

    def _contents(self, expression: str, value: Any, depth: int) -> None:
        kind = type(value)
        if kind in (list, tuple):
            self.facts[f"len({expression})"] = str(len(value))
            for at, item in enumerate(value[:MOST_ITEMS]):
                self.observe(f"{expression}[{at}]", item, depth)
            return
        if kind is dict and all(type(key) in _SCALARS for key in value):
            self.observe(f"set({expression})", set(value))
            for key in islice(value, MOST_ITEMS):
                self.observe(f"{expression}[{key!r}]", value[key], depth)
            return
        for template, view in _views(value):
            try:
                self.observe(template.format(expression), view(value), depth)
            except Exception as error:
                self.facts[template.format(expression)] = f"<raises {type(error).__name__}>"


def _views(value: Any) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    """Yield the ways in which an object shows itself, each with the expression for it."""
    kind = type(value)
    if isinstance(value, Set):
        yield (
            "sorted(map(repr, {}))",
            lambda items: sorted(map(without_addresses, map(repr, items))),
        )
        return
    if hasattr(kind, "tolist"):
        yield "{}.tolist()", kind.tolist
    elif isinstance(value, Mapping):
        if kind.__name__ in ("defaultdict", "Counter"):
            yield "dict({})", dict
            return
        yield "list({}.items())", lambda held: list(held.items())
    elif hasattr(kind, "__len__") and hasattr(kind, "__iter__") and not isinstance(value, str):
        yield f"list(islice({{}}, {MOST_ITEMS}))", lambda held: list(islice(held, MOST_ITEMS))
    for name, view in (("repr", repr), ("str", str), ("bool", bool)):
        method = getattr(kind, f"__{name}__", None)
        if method is not getattr(object, f"__{name}__", None):
            yield name + "({})", view
