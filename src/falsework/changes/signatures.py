"""The parameters and methods of what scripts call, looked up by name in the source."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from falsework.changes.definitions import Definition
from falsework.changes.scripts import Call, read_value
from falsework.changes.tree import SourceTree
from falsework.core.values import Value


@dataclass(frozen=True)
class Parameter:
    name: str
    callee: str
    """The name by which its function is called."""
    definition: Definition | None = None
    annotation: ast.expr | None = None
    default: tuple[Value] | tuple[()] = ()
    positional: bool = True
    starred: bool = False


class Signatures:
    """Where several definitions share a name, one of `preferred` is taken, or else the nearest."""

    def __init__(self, tree: SourceTree, preferred: Sequence[Definition]) -> None:
        self.tree = tree
        self.preferred = preferred
        self._named: dict[str, list[Definition]] = {}
        self._families: dict[Definition, list[Definition]] = {}
        self._parameters: dict[Definition, list[Parameter]] = {}

    def named(self, name: str) -> list[Definition]:
        if name not in self._named:
            found = self.tree.named(name, self.preferred[0].path)
            self._named[name] = sorted(found, key=lambda d: d not in self.preferred)
        return self._named[name]

    def class_named(self, name: str) -> Definition | None:
        return next((found for found in self.named(name) if found.kind == "class"), None)

    def of_call(self, call: Call) -> list[Parameter]:
        is_method = call.receiver is not None
        found = [d for d in self.named(call.name) if d.kind in ("function", "class")]
        found.sort(key=lambda d: (d.owner is not None) != is_method)
        return self.parameters(found[0]) if found else []

    def parameter_at(self, call: Call, place: int | str) -> Parameter:
        """Return the parameter that takes an argument, or a stand-in if it is not known."""
        known = self.of_call(call)
        if isinstance(place, str):
            fitting = [parameter for parameter in known if parameter.name == place]
        else:
            positional = [parameter for parameter in known if parameter.positional]
            fitting = positional[place : place + 1] or [p for p in known if p.starred]
        return fitting[0] if fitting else Parameter(str(place), call.name)

    def parameters(self, definition: Definition) -> list[Parameter]:
        """Return those of a function or of a class's constructor, without `self` and `**kwargs`."""
        if definition not in self._parameters:
            self._parameters[definition] = self._read(definition)
        return self._parameters[definition]

    def lineage(self, definition: Definition) -> list[Definition]:
        """Return a class and those of the project that it inherits from."""
        classes = [definition]
        for each in classes:  # grows while it is walked
            bases = [base for node in each.nodes for base in getattr(node, "bases", ())]
            names = [ast.unparse(base).partition("[")[0].rpartition(".")[2] for base in bases]
            classes += [c for name in names if (c := self.class_named(name)) and c not in classes]
        return classes

    def family(self, definition: Definition) -> list[Definition]:
        """Return a class and those that inherit from it directly."""
        if definition not in self._families:
            classes = [user for user in self.tree.users(definition) if user.kind == "class"]
            heirs = [other for other in classes if definition in self.lineage(other)]
            self._families[definition] = [definition, *heirs]
        return self._families[definition]

    def members(self, definition: Definition) -> dict[str, Definition]:
        """Return a class's methods and attributes by name, inherited ones too."""
        return {
            member.short_name: member
            for each in reversed(self.lineage(definition))
            for member in self.tree.definitions(each.path).values()
            if member.owner is each
        }

    def _read(self, definition: Definition) -> list[Parameter]:
        callee = definition.short_name
        if definition.kind != "class":
            return _of_function(definition, callee)
        members = self.members(definition)
        constructor = members.get("__init__") or members.get("__new__")
        if constructor:
            return _of_function(constructor, callee)
        fields = [(name, member.nodes[0]) for name, member in members.items()]
        return [
            Parameter(name, callee, None, node.annotation, _default(node.value))
            for name, node in fields
            if isinstance(node, ast.AnnAssign) and "ClassVar" not in ast.unparse(node.annotation)
        ]


def _of_function(definition: Definition, callee: str) -> list[Parameter]:
    if definition.function is None:
        return []
    given = definition.function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    parameters = [
        Parameter(arg.arg, callee, definition, arg.annotation, _default(default))
        for arg, default in zip(positional, defaults, strict=True)
    ]
    if definition.owner and "staticmethod" not in definition.decorators:
        del parameters[:1]
    if rest := given.vararg:
        parameters.append(Parameter(rest.arg, callee, definition, rest.annotation, starred=True))
    parameters += [
        Parameter(arg.arg, callee, definition, arg.annotation, _default(default), positional=False)
        for arg, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)
    ]
    return parameters


def _default(node: ast.expr | None) -> tuple[Value] | tuple[()]:
    try:
        return () if node is None else (read_value(node),)
    except TypeError:  # a key that cannot be hashed
        return (None,)
