"""Infer the types that annotations and examples leave open, from names and from the code.

The result is only a signature, so a reference written from it stays blind.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from falsework.core.signature import Signature, Type, TypeKind, literal_default
from falsework.core.values import Args
from falsework.inputs.arguments import typed
from falsework.inputs.expectations import words_of
from falsework.languages.python.annotations import read_type
from falsework.languages.python.parser import parse

Path: TypeAlias = tuple[int | str, ...]
"""A parameter's position, then a step for each level: "item", "value", or a member's position."""
_Function: TypeAlias = ast.FunctionDef | ast.Lambda

_METHODS = {
    "str": set(dir(str)) - set(dir(list)),
    "dict": {"keys", "values", "items", "get", "setdefault"},
    "set": {"add", "discard", "union", "intersection", "difference", "issubset", "issuperset"},
    "list": {"append", "extend", "insert", "sort", "reverse", "remove", "pop"},
}
_OF_SEQUENCES = {"len", "sorted", "reversed", "enumerate", "list", "set", "tuple", "zip", "Counter"}
_SAME_ITEMS = {"sorted", "reversed", "list", "set", "tuple", "iter", "copy", "deepcopy", "deque"}
_SAME_TYPE = {*_SAME_ITEMS, "abs", "min", "max", "lower", "upper", "strip", "replace"}
_OF_NUMBERS = {"range", "abs", "bin", "chr", "divmod", "pow", "sqrt", "gcd", "factorial"}
_OF_FLOATS = {"round", "floor", "ceil", "trunc"}
_NAMES = {
    r"(?:words|names|strings|strs|lines|texts|tokens|sentences)$": "list[str]",
    r"(?:matrix|grid|board|table|rows)$": "list[list[int]]",
    r"\b(?:s\d?|str|string\d?|text|txt|word|sentence|name|message|prefix|suffix|date|line)$": "str",
    r"\b(?:xs|ys|lst\d?|list\d?|l|arr\d?|array|seq|nums|numbers|items|values|data)$": "list[int]",
    r"\b(?:dict|dictionary|mapping)$": "dict[str, int]",
    r"^(?:is|has|flag|reverse)\b": "bool",
    r"^(?:[nkmi]|num|number|count|size|index)$": "int",
}
_ROUNDS = 3
"""How many assignments and calls a value is followed through."""


def with_inferred_types(
    signature: Signature, examples: Sequence[Args], codes: Sequence[str]
) -> Signature:
    """Return the signature with open types filled in. `codes` are Python programs that have it.

    Annotations come first, then examples, defaults, the code's use of a parameter, and its name.
    """
    if signature.kind != "function":
        return signature
    usage = _Usage()
    for code in codes:
        usage.read(code, signature)
    parameters = [
        replace(each, type=_opened(each.type, usage, (at,)))
        for at, each in enumerate(typed(signature, examples).parameters)
    ]
    signature = typed(replace(signature, parameters=tuple(parameters)), examples)
    parameters = []
    for at, each in enumerate(signature.parameters):
        alone = Signature("", parameters=(each,))
        if each.type.kind == "any":
            each = typed(alone, [literal_default(each)]).parameters[0]
        named = _named(each.name)
        guesses = (usage.annotated.get(at, Type()), usage.type_at((at,), named), named)
        type_ = each.type
        for guess in guesses:
            type_ = _merged(type_, guess)
        parameters.append(replace(each, type=type_))
    return replace(signature, parameters=tuple(parameters))


def _named(name: str) -> Type:
    spelled = next((t for nouns, t in _NAMES.items() if re.search(nouns, words_of(name))), "")
    return read_type(spelled)


def _merged(known: Type, guess: Type) -> Type:
    """Return `known`, with what it leaves open taken from `guess`."""
    if known.kind == "any":
        return known if known.spelled else guess
    alike = {known.kind, guess.kind} <= {"list", "tuple", "set"} or known.kind == guess.kind
    if not alike or not guess.items:
        return known
    if not known.items:
        return replace(known, items=guess.items)
    if len(known.items) != len(guess.items):
        return known
    return replace(known, items=tuple(map(_merged, known.items, guess.items)))


def _opened(type_: Type, usage: "_Usage", path: Path) -> Type:
    """Let a tuple have any length, if only the examples fixed it and it is used as a sequence."""
    if type_.kind == "list" and type_.items:
        return replace(type_, items=(_opened(type_.items[0], usage, (*path, "item")),))
    kinds = {item.kind for item in type_.items}
    is_annotated = type_.spelled.lower() not in ("", "tuple")
    if type_.kind != "tuple" or is_annotated or len(type_.items) < 2 or len(kinds) > 1:
        return type_
    if usage.clues[path]["sequence"] or len(type_.items) > 4:
        return replace(type_, items=(Type(),))
    return type_


class _Usage:
    """Collects clues to the type at each path, by following parameters through variables."""

    def __init__(self) -> None:
        self.clues: defaultdict[Path, Counter[str]] = defaultdict(Counter)
        self.members: dict[Path, int] = {}
        """The length of each tuple that is unpacked."""
        self.annotated: dict[int, Type] = {}
        self._paths: dict[str, Path] = {}
        self._unrelated: set[ast.AST] = set()

    def read(self, code: str, signature: Signature) -> None:
        tree = parse(code) or ast.Module([], [])
        functions = {f.name: f for f in ast.walk(tree) if isinstance(f, ast.FunctionDef)}
        if signature.name not in functions:
            return
        entry = functions[signature.name]
        arguments = _arguments(entry)[: len(signature.parameters)]
        for at, argument in enumerate(arguments):
            if argument.annotation:
                self.annotated.setdefault(at, read_type(ast.unparse(argument.annotation)))
        paths: dict[str, Path] = {each.arg: (at,) for at, each in enumerate(arguments)}
        waiting: list[tuple[_Function, dict[str, Path]]] = [(entry, paths)]
        del functions[signature.name]
        while waiting:
            function, paths = waiting.pop()
            self._paths = dict(paths)
            nodes = list(ast.walk(function))
            self._unrelated = _unrelated_names(function)
            for node in nodes * _ROUNDS:
                self._follow(node)
            for node in nodes:
                self._note(node)
                if not isinstance(node, ast.Call):
                    continue
                if helper := functions.pop(_callee(node), None):
                    passed = zip(_arguments(helper), map(self._path, node.args), strict=False)
                    waiting.append((helper, {each.arg: path for each, path in passed if path}))
                waiting += self._key_functions(node, functions)

    def _key_functions(
        self, call: ast.Call, unread: dict[str, ast.FunctionDef]
    ) -> Iterator[tuple[_Function, dict[str, Path]]]:
        """Yield the function that a call such as `sorted` gives each item of a parameter to."""
        whole = call.args[0] if call.args else getattr(call.func, "value", call)
        path = self._path(whole)
        for key in (each.value for each in call.keywords if each.arg == "key" and path):
            function = unread.pop(key.id, None) if isinstance(key, ast.Name) else key
            if isinstance(function, _Function):
                yield function, {each.arg: (*path, "item") for each in _arguments(function)[:1]}

    def type_at(self, path: Path, named: Type) -> Type:
        """Return the type that the clues suggest. `named` decides between a string and a list."""
        clues, item = self.clues[path], (*path, "item")
        if path in self.members:
            members = (self.type_at((*path, at), Type()) for at in range(self.members[path]))
            return Type("tuple", tuple(members))
        if clues["mixed"]:
            return Type(spelled="Any")
        if clues["dict"]:
            key = _merged(self.type_at(item, Type()), Type("str"))
            return Type("dict", (key, self.type_at((*path, "value"), Type())))
        if clues["str"] or clues["char"]:
            return Type("str")
        if clues["list"] or clues["set"] or clues["sequence"] or clues["indexed"]:
            of_characters = bool(self.clues[item]["char"]) and not self.clues[item]["str"]
            # Items that are only measured, as in `len(word)`, are more often words than rows.
            of_characters |= len(path) > 1 and not self.clues[item] and not clues["indexed"]
            if (
                not clues["list"]
                and named.kind != "list"
                and (of_characters or named.kind == "str")
            ):
                return Type("str")
            kind: TypeKind = "set" if clues["set"] else "list"
            return Type(kind, (self.type_at(item, named.items[0] if named.items else Type()),))
        if clues["float"] and not clues["int"]:
            return Type("float")
        return Type("int") if clues["int"] or clues["number"] else Type()

    def _path(self, node: ast.AST) -> Path:
        """Return the part of the input that an expression is, or () if it is none."""
        match node:
            case ast.Name(id=name) if node not in self._unrelated:
                return self._paths.get(name, ())
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self._path(left) or self._path(right)
            case ast.Subscript(value=whole, slice=ast.Slice()):
                return self._path(whole)
            case ast.Subscript(value=whole) if path := self._path(whole):
                return (*path, "value" if self.clues[path]["dict"] else "item")
            case ast.Call(args=[whole]) if _callee(node) in _SAME_ITEMS:
                return self._path(whole)
            case ast.Call(func=ast.Attribute(value=whole, attr="copy" | "keys")):
                return self._path(whole)
        return ()

    def _follow(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=[target], value=value):
                self._bind(target, self._path(value))
            case (
                ast.For(target=target, iter=source) | ast.comprehension(target=target, iter=source)
            ):
                self._bind_items(target, source)
            case ast.Attribute(value=whole, attr=method) if method in _METHODS["dict"]:
                self._clue(whole, "dict")

    def _bind_items(self, target: ast.expr, source: ast.expr) -> None:
        match target, source:
            case ast.Tuple(elts=[_, item]), ast.Call(
                func=ast.Name(id="enumerate"), args=[whole, *_]
            ):
                self._bind_items(item, whole)
            case ast.Tuple(elts=items), ast.Call(func=ast.Name(id="zip"), args=wholes):
                for item, whole in zip(items, wholes, strict=False):
                    self._bind_items(item, whole)
            case ast.Tuple(elts=[key, item]), ast.Call(
                func=ast.Attribute(value=whole, attr="items")
            ):
                self._bind_items(key, whole)
                self._bind(item, self._path(whole) and (*self._path(whole), "value"))
            case _, ast.Call(func=ast.Attribute(value=whole, attr="values")):
                self._bind(target, self._path(whole) and (*self._path(whole), "value"))
            case _ if path := self._path(source):
                self.clues[path]["sequence"] += 1
                self._bind(target, (*path, "item"))

    def _bind(self, target: ast.expr, path: Path) -> None:
        if path and isinstance(target, ast.Name):
            self._paths.setdefault(target.id, path)
        elif path and isinstance(target, ast.Tuple) and len(target.elts) > 1:
            self.members[path] = len(target.elts)
            for at, member in enumerate(target.elts):
                self._bind(member, (*path, at))

    def _clue(self, node: ast.expr, clue: str, *steps: str) -> None:
        if clue and (path := self._path(node)):
            self.clues[(*path, *steps)][clue] += 1

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Attribute(value=whole, attr=method):
                kind = next((kind for kind, names in _METHODS.items() if method in names), "")
                self._clue(whole, "char" if kind == "str" and _suits_a_character(method) else kind)
            case ast.Subscript(value=whole, slice=ast.Constant(value=key)):
                self._clue(whole, "dict" if isinstance(key, str) else "indexed")
            case ast.Subscript(value=whole, slice=index, ctx=context):
                self._clue(whole, "list" if isinstance(context, ast.Store) else "sequence")
                self._clue(index, "number" if self._path(whole) else "")
            case ast.Compare(left=left, ops=[ast.In() | ast.NotIn()], comparators=[right]):
                self._clue(right, "str" if _literal_kind(left) in ("str", "char") else "sequence")
                self._clue(left, "char" if _literal_kind(right) in ("str", "char") else "")
            case ast.Compare(left=left, ops=[sign, *_], comparators=[right, *_]):
                is_order = isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
                for one, other in ((left, right), (right, left)):
                    self._clue(one, _literal_kind(other) or "number" * is_order)
            case ast.BinOp(left=left, op=op, right=right) | ast.AugAssign(left, op, right):
                for one, other in ((left, right), (right, left)):
                    self._clue(one, _operand_kind(op, other))
            case ast.Call(args=[first, *_]):
                self._note_call(_callee(node), first, node.args)

    def _note_call(self, name: str, first: ast.expr, arguments: list[ast.expr]) -> None:
        if name in _OF_SEQUENCES or (name in ("min", "max", "sum", "join") and len(arguments) == 1):
            self._clue(first, "sequence")
            self._clue(first, {"sum": "number", "join": "str"}.get(name, ""), "item")
        elif name in _OF_NUMBERS or name in ("min", "max"):
            for argument in arguments:
                self._clue(argument, "number" if name in ("abs", "sqrt", "min", "max") else "int")
        elif name in _OF_FLOATS:
            self._clue(first, "float")
        elif name in ("isinstance", "type", "ord"):
            self._clue(first, "char" if name == "ord" else "mixed")
        elif name in ("match", "fullmatch", "search", "findall", "sub"):
            self._clue(arguments[-1], "str")


def _unrelated_names(function: _Function) -> set[ast.AST]:
    """Return the uses of names that an inner function hides, or that were given another type."""
    found: set[ast.AST] = set()
    uses = defaultdict(list)
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            uses[node.id].append(node)
    for node in ast.walk(function):
        match node:
            case ast.Lambda() | ast.FunctionDef() if node is not function:
                hidden = {each.arg for each in node.args.args}
                found |= {x for x in ast.walk(node) if isinstance(x, ast.Name) and x.id in hidden}
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if _converts(value):
                found |= {use for use in uses.pop(name, ()) if use.lineno > node.lineno}
    return found


def _converts(value: ast.expr) -> bool:
    """Return whether an expression is likely to be of another type than its operands."""
    is_call = isinstance(value, ast.Call) and _callee(value) not in _SAME_TYPE
    return is_call or isinstance(value, ast.ListComp)


def _arguments(function: _Function) -> list[ast.arg]:
    every = [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]
    return [each for each in every if each.arg not in ("self", "cls")]


def _callee(call: ast.Call) -> str:
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def _suits_a_character(method: str) -> bool:
    return method.startswith("is") or method in ("lower", "upper", "swapcase")


def _literal_kind(node: ast.expr) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return "char" if len(text) == 1 else "str"
        case ast.Constant(value=float()):
            return "float"
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            return "number"
        case ast.List(elts=[]):
            return "list"
        case ast.List(elts=[first, *_]) | ast.Tuple(elts=[first, *_]) if (
            _literal_kind(first) == "char"
        ):
            return "char"
    return ""


def _operand_kind(operator: ast.operator, other: ast.expr) -> str:
    literal = "list" if isinstance(other, ast.List) else _literal_kind(other)
    if isinstance(operator, ast.Add):
        return literal
    if isinstance(operator, ast.Mod) and literal in ("str", "char"):
        return ""  # formatting takes any type
    if isinstance(operator, ast.Sub | ast.Mult | ast.Div | ast.Pow):
        return "float" if literal == "float" else "number"
    return "int"
