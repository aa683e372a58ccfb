"""Items that DebugBench files under Java, though their solution and buggy program are Python.

The Python solution gives the expected values, and its annotations give Java's declarations.
"""

import re

from falsework.bench.datasets import Item
from falsework.core.signature import Signature, Type

_TYPES = {
    "none": "void",
    "bool": "boolean",
    "int": "int",
    "float": "double",
    "char": "char",
    "str": "String",
    "linked-list": "ListNode",
    "tree": "TreeNode",
}
_TAKE_LISTS = frozenset({"add-edges-to-make-degrees-of-all-nodes-even"})
"""Where LeetCode's Java has a `List` and not an array, which Python's annotations cannot show."""


def language_of_solution(item: Item) -> str:
    """Return the language that the item's solution is really written in."""
    is_python = re.search(r"(?m)^class \w+:\s*$", item.solution) and "def " in item.solution
    return "python" if item.language == "java" and is_python else item.language


def in_java(slug: str, entry: Signature) -> str:
    """Return a Java class that declares the entry point, with empty bodies."""

    def head(signature: Signature, result: str) -> str:
        types = (_spelled(each.type, slug in _TAKE_LISTS) for each in signature.parameters)
        parameters = ", ".join(f"{text} p{number}" for number, text in enumerate(types))
        return f"    public {result} {signature.name}({parameters}) {{}}\n"

    design = entry.kind == "design"
    heads = [head(entry, "")] if design else []
    heads += [head(each, _spelled(each.returns)) for each in (entry.methods if design else [entry])]
    return f"class {entry.owner or entry.name} {{\n{''.join(heads)}}}\n"


def _spelled(declared: Type, lists: bool = False) -> str:
    if declared.kind == "optional":
        return _spelled(declared.items[0], lists)
    if declared.kind != "list":
        return _TYPES[declared.kind]
    inner = _spelled(declared.items[0], lists)
    return f"List<{'Integer' if inner == 'int' else inner}>" if lists else f"{inner}[]"
