"""An input as a short Python script: a call, after the calls that build its objects.

Tests, docstrings and models all give scripts as text. They are read into plain data and `Call`s,
which can be varied, and written out again to be run, shown, or saved as a test.
"""

import ast
import keyword
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Literal, TypeAlias

from falsework.core.values import Value, show
from falsework.languages.python.parser import parse

_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
_OPERATORS |= {"pow": "**", "and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_BUILTINS = ("len", "iter", "next", "repr", "str", "bool", "hash", "int", "float", "abs", "bytes")
SYNTAX: dict[str, str] = {
    **{
        f"__{name}__": f"({{0}} {sign} {{1}})" for name, sign in (_OPERATORS | _COMPARISONS).items()
    },
    **{f"__r{name}__": f"({{1}} {sign} {{0}})" for name, sign in _OPERATORS.items()},
    **{f"__i{name}__": f"{{0}} {sign}= {{1}}" for name, sign in _OPERATORS.items()},
    **{f"__{name}__": f"{name}({{0}})" for name in (*_BUILTINS, "reversed")},
    "__contains__": "({1} in {0})",
    "__getitem__": "{0}[{1}]",
    "__setitem__": "{0}[{1}] = {2}",
    "__delitem__": "del {0}[{1}]",
    "__format__": "format({0}, {1})",
    "__neg__": "(-{0})",
    "__invert__": "(~{0})",
}
"""How special methods are called. A version that lacks one still answers to its syntax."""

_WORD = re.compile(r"[^\W\d]\w*")
_STATEMENT = re.compile(r"del |[^(]* \S*= ")

Source: TypeAlias = Literal["test", "docstring", "model", "signature", "guess"]


@dataclass(frozen=True)
class Code:
    """An expression that is never varied, such as a name or a lambda."""

    text: str


@dataclass(frozen=True, eq=False)
class Call:
    name: str
    args: tuple[Value, ...] = ()
    kwargs: Mapping[str, Value] = field(default_factory=dict)
    receiver: Value = None
    form: Literal["call", "get", "set"] = "call"
    """`get` reads the receiver's attribute, and `set` gives it the one argument."""

    @property
    def is_statement(self) -> bool:
        return self.form == "set" or bool(_STATEMENT.match(self.syntax or ""))

    @property
    def syntax(self) -> str | None:
        template = SYNTAX.get(self.name) if self.receiver is not None else None
        fits = template and not self.kwargs and template.count("{") == 1 + len(self.args)
        return template if fits else None


@dataclass(frozen=True, eq=False)
class Step:
    variable: str
    """Holds the result. It is empty for a statement."""
    value: Value

    @cached_property
    def pieces(self) -> tuple[list[str], list[str]]:
        """The arguments that the call could alter, and the text before, between and after them."""
        alterable: list[str] = []

        def cut_out(value: Value) -> Value:
            constructed = isinstance(value, Call) and value.name[:1].isupper()
            if not (constructed or isinstance(value, list | dict | set)):
                return value
            alterable.append(source_of(value))
            return Code("\0")

        call = self.value
        if isinstance(call, Call):
            args = tuple(map(cut_out, call.args))
            kwargs = {name: cut_out(argument) for name, argument in call.kwargs.items()}
            call = replace(call, args=args, kwargs=kwargs)
        return alterable, source_of(call).split("\0")


@dataclass(frozen=True)
class Origin:
    source: Source
    name: str = ""
    """The test's node id, or the name of what the docstring documents."""
    varied: bool = False
    doubtful: bool = False
    """The type of some argument is a guess."""

    def describe(self) -> str:
        text = {
            "test": f"a call that {self.name} makes",
            "docstring": f"an example in the docstring of {self.name}",
            "model": "the model's suggestion",
            "signature": "the signature and the code's constants",
            "guess": "a guess at the arguments' types",
        }[self.source]
        recorded = self.source in ("test", "docstring", "model")
        return f"a variation on {text}" if self.varied and recorded else text


@dataclass(frozen=True, eq=False, repr=False)
class Script:
    steps: tuple[Step, ...]
    setup: Mapping[str, str]
    """For each name that the steps may use, the statement that defines it."""
    origin: Origin

    @cached_property
    def body(self) -> list[tuple[str, str]]:
        """Each line's variable and expression. Arguments that a call could alter get variables."""
        lines: list[tuple[str, str]] = []
        names = ("argument" if number == 1 else f"argument_{number}" for number in count(1))
        for step in self.steps:
            alterable, (text, *rest) = step.pieces
            for argument, after in zip(alterable, rest, strict=True):
                lines.append((next(names), argument))
                text += lines[-1][0] + after
            lines.append((step.variable, text))
        return lines

    @cached_property
    def preamble(self) -> list[str]:
        """The statements of `setup` that are needed, each after those that it needs."""
        ordered: dict[str, str] = {}
        pending = {step.variable for step in self.steps}

        def require(text: str) -> None:
            for name in sorted(self.setup.keys() & _WORD.findall(text)):
                if name not in pending:
                    pending.add(name)
                    if not self.setup[name].startswith(("import ", "from ")):
                        require(self.setup[name])
                    ordered[name] = self.setup[name]

        require("\n".join(text for _, text in self.body))
        return list(ordered.values())

    @cached_property
    def code(self) -> str:
        return "\n".join([*self.preamble, *(assignment(*line) for line in self.body)])

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.code))

    @property
    def calls(self) -> list[Call]:
        return [step.value for step in self.steps if isinstance(step.value, Call)]

    def varied(
        self,
        steps: tuple[Step, ...],
        setup: Mapping[str, str] | None = None,
        doubtful: bool = False,
    ) -> "Script":
        origin = replace(self.origin, varied=True, doubtful=doubtful or self.origin.doubtful)
        return Script(steps, {**setup, **self.setup} if setup else self.setup, origin)

    def followed_by(self, value: Value) -> tuple[Step, ...]:
        """Return the steps, and one more."""
        is_statement = isinstance(value, Call) and value.is_statement
        taken = [step.variable for step in self.steps]
        return (*self.steps, Step("" if is_statement else unused("result", taken), value))


def assignment(variable: str, expression: str) -> str:
    return f"{variable} = {expression}" if variable else expression


def unused(name: str, taken: list[str]) -> str:
    numbered = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3)))
    return next(candidate for candidate in numbered if candidate not in taken)


def source_of(value: Value) -> str:
    """Return the Python expression, or for some calls the statement, that a value stands for."""
    if type(value) is str or value is None:
        return repr(value)
    match value:
        case Code(text):
            return text
        case int():
            return show(value, None)
        case Call():
            return _call_source(value)
        case float() if not math.isfinite(value):
            return f"float({str(value)!r})"
        case list():
            return f"[{', '.join(map(source_of, value))}]"
        case tuple():
            return f"({', '.join(map(source_of, value))}{',' * (len(value) == 1)})"
        case set() if value:
            return f"{{{', '.join(sorted(map(source_of, value)))}}}"
        case dict():
            return f"{{{', '.join(f'{source_of(k)}: {source_of(v)}' for k, v in value.items())}}}"
    return show(value, None)


def _call_source(call: Call) -> str:
    args = [source_of(argument) for argument in call.args]
    callee = call.name
    if call.receiver is not None:
        receiver = source_of(call.receiver)
        if call.syntax:
            return call.syntax.format(receiver, *args)
        callee = receiver if call.name == "__call__" else f"{receiver}.{call.name}"
    if call.form != "call":
        return " = ".join([callee, *args])
    args += [f"{name}={source_of(argument)}" for name, argument in call.kwargs.items()]
    return f"{callee}({', '.join(args)})"


def parts_of(value: Value) -> Iterator[Value]:
    """Yield a value and all that it holds."""
    yield value
    for child in children(value):
        yield from parts_of(child)


def children(value: Value) -> list[Value]:
    match value:
        case Call():
            receiver = [] if value.receiver is None else [value.receiver]
            return [*receiver, *value.args, *value.kwargs.values()]
        case dict():
            return [*value, *value.values()]
        case list() | tuple():
            return list(value)
        case set():
            return sorted(value, key=source_of)
    return []


def mapped(value: Value, change: Callable[[Value], Value]) -> Value:
    """Return a value with `change` applied to each of its leaves."""
    match value:
        case Call():
            return replace(
                value,
                args=mapped(value.args, change),
                kwargs={name: mapped(item, change) for name, item in value.kwargs.items()},
                receiver=None if value.receiver is None else mapped(value.receiver, change),
            )
        case dict():
            return {mapped(key, change): mapped(item, change) for key, item in value.items()}
        case list() | tuple() | set():
            return type(value)(mapped(item, change) for item in value)
    return change(value)


def read_script(code: str, setup: Mapping[str, str], origin: Origin) -> Script | None:
    """Return the script that this text is, or None if it has no call or does not parse."""
    tree = parse(_with_short_variables(code, setup))
    definitions = dict(setup)
    script = Script((), definitions, origin)
    try:
        for node in tree.body if tree else ():
            steps = script.steps
            match node:
                case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                    for alias in aliases:
                        node.names = [alias]
                        definitions[alias.asname or alias.name.partition(".")[0]] = ast.unparse(
                            node
                        )
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    definitions[node.name] = ast.unparse(node)
                case ast.Assign(targets=[ast.Name(id=variable)]):
                    steps = (*steps, Step(variable, read_value(node.value)))
                case ast.Assign(targets=[ast.Attribute(value=owner, attr=name)]):
                    value = (read_value(node.value),)
                    steps = script.followed_by(Call(name, value, {}, read_value(owner), "set"))
                case ast.Expr(value=ast.Attribute(value=owner, attr=name)):
                    steps = script.followed_by(Call(name, (), {}, read_value(owner), "get"))
                case ast.Expr():
                    steps = script.followed_by(read_value(node.value))
                case _:
                    steps = (*steps, Step("", Code(ast.unparse(node))))
            script = replace(script, steps=steps)
    except (RecursionError, TypeError, ValueError):  # too deep, or a key that cannot be hashed
        return None
    return script if script.steps else None


def read_value(node: ast.expr) -> Value:
    starred = any(isinstance(child, ast.Starred) for child in ast.iter_child_nodes(node))
    match node:
        case ast.Constant(value=value) if value is not ...:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items) if not starred:
            kind = {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)]
            return kind(map(read_value, items))
        case ast.Dict(keys=keys, values=values) if all(keys):
            return {read_value(k): read_value(v) for k, v in zip(keys, values, strict=True) if k}
        case ast.Call(
            func=ast.Name(id="float"), args=[ast.Constant("inf" | "-inf" | "nan" as special)]
        ):
            return float(special)
        case ast.Call(func=ast.Name(id="set"), args=[]):
            return set()
        case ast.Call(func=ast.Name() | ast.Attribute() as callee, keywords=named) if not starred:
            kwargs = {word.arg: read_value(word.value) for word in named if word.arg}
            args = tuple(map(read_value, node.args))
            if len(kwargs) == len(named) and isinstance(callee, ast.Name):
                return Call(callee.id, args, kwargs)
            if len(kwargs) == len(named) and isinstance(callee, ast.Attribute):
                return Call(callee.attr, args, kwargs, read_value(callee.value))
    text = ast.unparse(node)
    return Code(text if isinstance(node, ast.Name | ast.Attribute | ast.Call) else f"({text})")


def _with_short_variables(code: str, setup: Mapping[str, str]) -> str:
    """Turn the recorder's `cart__17` into `cart`, or into `cart_2` if that is taken."""
    taken = [*setup, *keyword.kwlist, *_BUILTINS, *re.findall(r"(?<![\w.])(\w+)\(", code), "result"]
    for long, short in re.findall(r"^((\w+)__\d+) = ", code, re.MULTILINE):
        taken.append(unused(short, taken))
        code = re.sub(rf"\b{long}\b", taken[-1], code)
    return code
