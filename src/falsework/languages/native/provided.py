"""The classes that LeetCode provides to a program that names them without defining them."""

import re

from falsework.languages.native.lexer import lex
from falsework.languages.native.outline import outline, walk

Fields = dict[str, str]
"""Each field's role: `int`, `ints`, `link` or `links`."""

FIXED: dict[str, Fields] = {
    "ListNode": {"val": "int", "next": "link"},
    "TreeNode": {"val": "int", "left": "link", "right": "link"},
    "Employee": {"id": "int", "importance": "int", "subordinates": "ints"},
}
_LINKS = ("left", "right", "prev", "next", "random", "child", "parent", "children", "neighbors")


def missing_names(code: str) -> set[str]:
    """Return the names that the code uses and defines no class, function or alias for."""
    words = [lexeme.text for lexeme in lex(code)]
    defined = {item.name for _, item in walk(outline(code))}
    defined |= {
        name
        for before, name, after in zip(words, words[1:], words[2:], strict=False)
        if before in ("class", "struct", "record", "using") and after in ("{", "=", "(", "<")
    }
    for _, item in walk(outline(code)):
        if item.words[0] == "typedef":
            defined.update(item.words[-2:])
    in_macros = re.findall(r"\w+", " ".join(word for word in words if word.startswith("#")))
    return {*words, *in_macros} - defined - set(re.findall(r"#\s*define\s+(\w+)", code))


def provided_classes(code: str) -> dict[str, Fields]:
    """Return the fields of each LeetCode class that the code needs."""
    missing = missing_names(code)
    found = {name: fields for name, fields in FIXED.items() if name in missing}
    if "Node" in missing and (fields := _node_fields(code)):
        found["Node"] = fields
    return found


def _node_fields(code: str) -> Fields:
    """Return the fields of `Node` that the code uses or a comment shows. Problems differ in it."""
    pattern = r"(?:\.|->|\bNode ?[*>]* ?\*?)(\w+)\b(?!\s*\()"
    shown = re.search(r"(?s)(?:class|struct) Node\b.*?(?:\*/|\n\n\n|\Z)", code)
    used = set(re.findall(pattern, shown[0]) if shown else ())
    used |= set(re.findall(r"(?:\.|->)\s*(\w+)\b(?!\s*\()", code))
    if used & {"left", "right"}:
        used |= {"left", "right"}
    links = {n: "links" if n in ("children", "neighbors") else "link" for n in _LINKS if n in used}
    return {"val": "int", **links} if links else {}
