"""Make a value that a type annotation allows."""

import ast
from collections.abc import Callable
from random import Random

from falsework.changes.hints import Hints
from falsework.changes.scripts import Call, Code, parts_of
from falsework.changes.signatures import Parameter
from falsework.changes.vary import other_float, other_integer, other_text
from falsework.core.values import Value
from falsework.languages.python.parser import parse_expression

DEEPEST = 4
_SEQUENCES = ("list", "sequence", "mutablesequence", "collection", "iterable", "sized", "container")
_MAPPINGS = ("dict", "mapping", "mutablemapping")
_WRAPPERS = ("optional", "union", "annotated", "final")
_FUNCTIONS = ("lambda x: x", "lambda x: bool(x)", "lambda x: len(str(x))", "lambda *values: values")


class TypedValues:
    def __init__(
        self,
        hints: Hints,
        rng: Random,
        of_class: Callable[[str, Parameter, int], Value],
        doubt: Callable[[], None],
    ) -> None:
        """`of_class` makes what is not built in. `doubt` is called for each guess."""
        self._hints, self._rng = hints, rng
        self._of_class, self._doubt = of_class, doubt

    def of_name(self, text: str, parameter: Parameter, depth: int) -> Value:
        return self.of_type(parse_expression(text) or ast.Constant(None), parameter, depth)

    def of_type(self, node: ast.expr, parameter: Parameter, depth: int) -> Value:
        """Return a value that an annotation allows."""
        inner: list[ast.expr] = []
        match node:
            case ast.Constant(value=str(text)) if depth < DEEPEST:
                return self.of_name(text, parameter, depth + 1)
            case ast.Constant():
                return None
            case ast.BinOp(left=left, right=right):
                return self.of_type(self._rng.choice((left, right)), parameter, depth)
            case ast.Subscript(value=node, slice=index):
                inner = list(index.elts) if isinstance(index, ast.Tuple) else [index]
        name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
        if (
            name == "Literal"
            and inner
            and isinstance(choice := self._rng.choice(inner), ast.Constant)
        ):
            return choice.value
        if name.lower() in _WRAPPERS and inner:
            choices = {"Optional": [*inner, *inner, ast.Constant(None)], "Union": inner}
            return self.of_type(self._rng.choice(choices.get(name, inner[:1])), parameter, depth)
        made = self._scalar(name) or self._container(name.lower(), inner, parameter, depth + 1)
        return made[0] if made else self._of_class(name, parameter, depth + 1)

    def _scalar(self, name: str) -> tuple[Value] | None:
        hints, rng = self._hints, self._rng
        match name:
            case "bool":
                return (rng.random() < 0.5,)
            case "int" | "Integral":
                return (other_integer(rng.randint(0, 5), hints, rng),)
            case "float" | "Real" | "Number":
                return (other_float(rng.randint(0, 20) / 2, hints, rng),)
            case "str" | "AnyStr":
                return (self.text(),)
            case "bytes":
                return (self.text().encode("utf-8", "replace"),)
            case "Callable":
                self._doubt()
                return (Code(f"({rng.choice(_FUNCTIONS)})"),)
        return None

    def _container(
        self, name: str, inner: list[ast.expr], parameter: Parameter, depth: int
    ) -> tuple[Value] | None:
        def item(at: int) -> Value:
            if at >= len(inner):
                self._doubt()
            return self.of_type(inner[at] if at < len(inner) else ast.Name("int"), parameter, depth)

        count = range(self._rng.choice((0, 1, 2, 3, 3, 4, 6) if depth < 3 else (0, 1, 2)))
        if name == "tuple" and inner and ast.unparse(inner[-1]) != "...":
            return (tuple(map(item, range(len(inner)))),)
        if name in _MAPPINGS:
            keys = [item(0) if inner else self.text() for _ in count]
            return ({key: item(1) for key in keys if is_hashable(key)},)
        if name not in (*_SEQUENCES, "tuple", "set", "frozenset", "iterator", "generator"):
            return None
        items = [item(0) for _ in count]
        if name in ("iterator", "generator", "frozenset"):
            return (Call("frozenset" if name == "frozenset" else "iter", (items,)),)
        if name == "set":
            return (set(filter(is_hashable, items)),)
        return (tuple(items) if name == "tuple" else items,)

    def text(self) -> str:
        start = self._rng.choice(("a", "abc", "Hello World", "a b c", "12", "a,b", "x=1", " a "))
        texts = self._hints.texts
        chance = self._rng.random()
        if texts and chance < 0.3:
            return self._rng.choice(texts)
        return start if chance > 0.7 else other_text(start, [], self._hints, self._rng)


def is_hashable(value: Value) -> bool:
    return not any(isinstance(part, list | dict | set) for part in parts_of(value))
