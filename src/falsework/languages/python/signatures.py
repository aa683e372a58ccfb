"""Entry points, read from headers that need not be well formed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from falsework.core.signature import Parameter, Signature, Type, TypeKind
from falsework.languages.python.annotations import read_type
from falsework.languages.python.lexer import CLOSER, CLOSERS, Lexeme
from falsework.languages.python.outline import Statement, outline
from falsework.languages.python.parser import parse_expression

_TYPE_FIELD = re.compile(r"^[ \t]*:(?:type[ \t]+(\w+)|rtype)[ \t]*:[ \t]*([\w\[\], .|]*)", re.M)


@dataclass(frozen=True)
class _Slot:
    """One entry of a parameter list, as source text."""

    name: str
    annotation: str = ""
    default: str = ""

    def __str__(self) -> str:
        if self.annotation:
            return f"{self.name}: {self.annotation}" + (
                f" = {self.default}" if self.default else ""
            )
        return f"{self.name}={self.default}" if self.default else self.name


def signatures(code: str) -> list[Signature]:
    found: list[Signature] = []
    for item in outline(code):
        if item.kind == "function":
            found.append(_function(code, item, None))
        elif item.kind == "class":
            found += _class(code, item)
    # Of two definitions with one name, the later is the one that runs.
    return list({(s.kind, s.qualified): s for s in found}.values())


def _class(code: str, item: Statement) -> list[Signature]:
    functions = [m for m in item.members if m.kind == "function" and not m.decorated("setter")]
    by_name = {member.name: _function(code, member, item.name) for member in functions}
    constructor = by_name.get("__init__")
    methods = [method for name, method in by_name.items() if not name.endswith("__")]
    public = tuple(method for method in methods if not method.name.startswith("_"))
    if not public:
        return methods
    shown = (constructor, *public) if constructor else public
    stubs = "\n\n".join(method.stub.partition("\n")[2] for method in shown)
    parameters = constructor.parameters if constructor else ()
    stub = f"class {item.name}:\n{stubs}"
    return [*methods, Signature(item.name, "design", parameters, methods=public, stub=stub)]


def _function(code: str, item: Statement, owner: str | None) -> Signature:
    slots, returns = _read_header(code, item)
    documented = _documented_types(code, item)
    node_kind = _node_kind(code)
    passed = list(slots)
    names = [slot.name for slot in slots]
    if owner and not item.decorated("staticmethod") and _has_receiver(item, slots):
        passed = passed[1:]
    elif owner and not item.decorated("staticmethod"):
        slots = [_Slot("self"), *slots]
    elif names[:1] == ["self"]:
        passed = passed[1:]
    parameters = []
    keyword_only = False
    for slot in passed:
        if slot.name.startswith("*"):
            keyword_only = True
        elif slot.name != "/":
            parameter = Parameter(
                slot.name,
                read_type(slot.annotation or documented.get(slot.name, ""), node_kind),
                required=not slot.default,
                keyword_only=keyword_only,
                default=slot.default,
            )
            parameters.append(parameter)
    result = read_type(returns or documented.get("", ""), node_kind)
    if not returns and re.match(r"(None|void)\b", result.spelled):
        result = Type("none", spelled="None")
    stub = _stub(item, owner, slots, returns)
    return Signature(
        item.name, parameters=tuple(parameters), returns=result, owner=owner, stub=stub
    )


def _has_receiver(item: Statement, slots: Sequence[_Slot]) -> bool:
    """Return whether a method's first parameter is `self`, which its author may have left out."""
    if item.takes_self or not slots:
        return bool(slots)
    first = slots[0]
    if first.annotation or first.name.startswith("*") or "self" in item.words:
        return False
    return (
        first.name in ("_", "this", "me", "Self", "slf", "mcs")
        or sorted(first.name) == sorted("self")
        or (item.name.endswith("__") or item.decorated("classmethod", "property"))
        or any(slot.annotation for slot in slots)
    )


def _stub(item: Statement, owner: str | None, slots: Sequence[_Slot], returns: str) -> str:
    word = "async def" if item.header.words[0] == "async" else "def"
    header = f"{word} {item.name}({', '.join(map(str, slots))}){returns and f' -> {returns}'}:"
    if owner is None:
        return header
    marks = [f"@{name}" for name in ("staticmethod", "classmethod") if item.decorated(name)]
    return "\n    ".join([f"class {owner}:", *marks, header])


def _read_header(code: str, item: Statement) -> tuple[list[_Slot], str]:
    """Return a function's parameters and its return annotation."""
    words = item.header.words
    start = words.index(item.name, 1) + 1
    if words[start : start + 1] == ("[",) and "(" in words[start:]:
        start = words.index("(", start)
    start += words[start : start + 1] == ("(",)
    groups, rest = _split_parameters(item.header.lexemes[start:])
    slots = [slot for group in groups if (slot := _slot(code, group))]
    marks = [x.text for x in rest]
    colon = marks.index(":") if ":" in marks else len(marks)
    if "->" not in marks[:colon]:
        return slots, ""
    return slots, _source(code, rest[marks.index("->") + 1 : colon])


def _split_parameters(lexemes: Sequence[Lexeme]) -> tuple[list[list[Lexeme]], Sequence[Lexeme]]:
    """Return the lexemes of each parameter, and those after the parameter list."""
    groups: list[list[Lexeme]] = [[]]
    stack: list[str] = []
    marks = [x.text for x in lexemes]
    for index, lexeme in enumerate(lexemes):
        text, so_far = lexeme.text, [x.text for x in groups[-1]]
        ends_header = text == ":" and not stack and ":" in so_far and "lambda" not in so_far
        if text == "->" or ends_header or (text == ")" and ")" not in stack):
            return groups, lexemes[index:]
        # `name:` after a comma starts a parameter, even if a bracket before it was left open.
        annotated = marks[index + 2 : index + 3] == [":"] and "=" not in so_far
        if text == "," and (not stack or annotated):
            groups.append([])
            stack.clear()
            continue
        if text in CLOSER:
            stack.append(CLOSER[text])
        elif text in CLOSERS and stack:
            stack.pop()
        groups[-1].append(lexeme)
    return groups, ()


def _slot(code: str, group: Sequence[Lexeme]) -> _Slot | None:
    marks = [x.text for x in group]
    if not marks or not (group[0].kind == "name" or marks[0] in ("*", "**", "/")):
        return None
    named = 2 if marks[0] in ("*", "**") and marks[1:] else 1
    equals = next((i for i, mark in enumerate(marks) if mark in ("=", "==")), len(marks))
    annotation = group[named + (marks[named : named + 1] == [":"]) : equals]
    default = _source(code, group[equals + 1 :]) or ("..." if equals < len(marks) else "")
    return _Slot("".join(marks[:named]), _source(code, annotation), default)


def _source(code: str, lexemes: Sequence[Lexeme]) -> str:
    """Return the lexemes as one expression with balanced brackets, or else an empty string."""
    text, stack = "", []
    for index, lexeme in enumerate(lexemes):
        if lexeme.text in CLOSER:
            stack.append(CLOSER[lexeme.text])
        elif lexeme.text in CLOSERS and not stack:
            break
        spaced = index and code[lexemes[index - 1].end : lexeme.start]
        text += " " * bool(spaced) + (stack.pop() if lexeme.text in CLOSERS else lexeme.text)
    text += "".join(reversed(stack))
    if re.fullmatch(r"\w+<[\w<>, ]+>", text):
        text = text.replace("<", "[").replace(">", "]")
    return text if text and parse_expression(text) else ""


def _documented_types(code: str, item: Statement) -> dict[str, str]:
    """Return Sphinx's `:type x:` fields by name, and `:rtype:` under the empty name."""
    if not item.body:
        return {}
    text = code[item.header.lexemes[-1].end : item.body[-1].lexemes[-1].end]
    return {name: spelled.strip() for name, spelled in reversed(_TYPE_FIELD.findall(text))}


@lru_cache(maxsize=8)
def _node_kind(code: str) -> TypeKind:
    """Return what a class called `Node` is, by the fields that the code and comments name."""
    fields = set(re.findall(r"\.(children|left|right|next|random|neighbors|child|parent)\b", code))
    if fields == {"children"}:
        return "nary-tree"
    if fields and fields <= {"left", "right"}:
        return "tree"
    return "linked-list" if fields == {"next"} else "any"
