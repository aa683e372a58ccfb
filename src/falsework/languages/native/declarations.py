"""The functions and classes of a file, with their types."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from falsework.core.signature import LEETCODE_CLASS, Parameter, Signature, Type
from falsework.languages.native import grammar
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import comments, joined, lex, split
from falsework.languages.native.outline import Declaration, name_position, outline, walk
from falsework.languages.native.provided import provided_classes
from falsework.languages.native.types import TypeScope, Words


@dataclass(frozen=True)
class NativeFunction:
    """A function, method or constructor as the code declares it."""

    signature: Signature
    types: tuple[Words, ...]
    """Each parameter's type, without aliases."""
    result: Words = ()
    namespace: Words = ()
    public: bool = True
    static: bool = False
    generic: bool = False

    @property
    def constructs(self) -> bool:
        return self.signature.name == self.signature.owner

    @property
    def is_main(self) -> bool:
        signature = self.signature
        free = signature.owner is None
        return signature.name == "main" and (free or signature.returns.kind == "none")


@dataclass(frozen=True)
class Declarations:
    """The types and the functions of one file."""

    scope: TypeScope
    functions: tuple[NativeFunction, ...]
    """Each class that declares no constructor has its default one here."""

    @property
    def main(self) -> NativeFunction | None:
        return next((function for function in self.functions if function.is_main), None)

    def leetcode(self, imports: bool) -> bool:
        """Return whether the file counts on LeetCode's imports. `imports`: it has some itself."""
        owners = {f.signature.owner for f in self.functions if not (f.static or f.constructs)}
        if LEETCODE_CLASS in self.scope.classes or LEETCODE_CLASS in owners:
            return True
        return self.main is None and (not imports or bool(owners - {None}))


@lru_cache(maxsize=32)
def declarations(dialect: Dialect, code: str) -> Declarations:
    """Return what a file declares, with the classes that LeetCode would provide."""
    supplied = "".join(dialect.supplied(*pair) for pair in provided_classes(code).items())
    items = [item for text in (supplied, code) for _, item in walk(outline(text))]
    classes = {item.name: _fields(dialect, item) for item in items if item.kind == "class"}
    scope = TypeScope(dialect, dict(alias for item in items for alias in _aliases(item)), classes)
    return Declarations(scope, tuple(_functions(scope, outline(code), ())))


def signatures(dialect: Dialect, code: str) -> list[Signature]:
    """Return every possible entry point. Of overloads, the likeliest comes last."""
    found = entry_points(dialect, declarations(dialect, code))
    # A misplaced comment mark may have swallowed them all.
    block_comments = [remark for remark in comments(code) if remark[0].startswith("/*")]
    for remark in reversed(block_comments[-3:]):
        if not found:
            freed = re.sub(r"(?m)^[ \t]*\*.*", "", remark[0][2:-2])
            text = code[: remark.start()] + freed + code[remark.end() :]
            found = entry_points(dialect, declarations(dialect, text))
    return found


def entry_points(dialect: Dialect, declared: Declarations) -> list[Signature]:
    """Return the functions, the classes that can be called many times, and `main`."""
    found: list[Signature] = []
    for owner in dict.fromkeys(function.signature.owner for function in declared.functions):
        own = [f for f in declared.functions if f.signature.owner == owner and not f.is_main]
        methods = [function for function in own if not function.constructs]
        offered = [function for function in methods if function.public] or methods
        first = {f.signature.name: at for at, f in reversed(list(enumerate(offered)))}
        offered.sort(key=lambda f: (first[f.signature.name], -len(f.types)))
        found += [function.signature for function in offered]
        constructors = [function for function in own if function.constructs]
        if constructors and not all(function.static for function in offered):
            found.append(_design(dialect, constructors, offered))
    if declared.main:
        found.append(
            replace(declared.main.signature, kind="program", parameters=(), returns=Type())
        )
    return found


def _design(
    dialect: Dialect, constructors: list[NativeFunction], methods: list[NativeFunction]
) -> Signature:
    """Return a class as an entry point that is constructed and then called many times."""
    constructor = max(constructors, key=lambda function: function.public).signature
    public = tuple(function.signature for function in methods)
    heads = [signature.stub.split("\n")[-2] for signature in (constructor, *public)]
    stub = _in_class(dialect, constructor.name, "\n".join(heads).lstrip())
    return Signature(constructor.name, "design", constructor.parameters, methods=public, stub=stub)


def _functions(
    scope: TypeScope, items: Sequence[Declaration], namespace: Words
) -> Iterator[NativeFunction]:
    """Yield every function, method and constructor among `items`."""
    for item in items:
        if item.kind == "namespace":
            yield from _functions(scope, item.members, (*namespace, item.name))
        elif item.kind == "function" and _is_callable(item):
            yield replace(_function(scope, item, None), namespace=namespace)
        elif item.kind == "class" and item.name and "interface" not in item.header:
            members = [m for m in item.members if m.kind == "function" and _is_callable(m)]
            found = [_function(scope, member, item) for member in members]
            if not any(function.constructs for function in found):
                head = f"{'' if scope.dialect.labelled_access else 'public '}{item.name}();"
                stub = _in_class(scope.dialect, item.name, head)
                found.append(NativeFunction(Signature(item.name, owner=item.name, stub=stub), ()))
            generic = item.header[0] == "template"
            yield from (
                replace(f, namespace=namespace, generic=f.generic or generic) for f in found
            )


def _is_callable(item: Declaration) -> bool:
    return item.name != "operator" and item.name[0] != "~" and "friend" not in item.header


def _function(scope: TypeScope, item: Declaration, holder: Declaration | None) -> NativeFunction:
    """Read one function's header. `holder` is the class in whose body it stands."""
    dialect, header = scope.dialect, item.header
    at = name_position(header) or 0
    owner, before = holder.name if holder else None, header[:at]
    if before[-1:] == ("::",) and len(before) > 1:
        owner, before = before[-2], before[:-2]
    before = _unadorned(before)
    inside, after = _bracketed(header[at + 1 :])
    result = after[after.index("->") + 1 :] if "->" in after else before
    result = tuple(word for word in result if word not in dialect.modifiers)
    result = _after_angles(result) if result[:1] == ("<",) else result
    parts = [part for part in split(inside) if part != ["void"]]
    variables = [_variable(dialect, part, number) for number, part in enumerate(parts)]
    parameters = tuple(
        Parameter(name, scope.read(words), needed) for name, words, needed in variables
    )
    head = f"{joined([*before, item.name])}({joined(inside)});"
    if "->" in after:
        head = f"{head[:-1]} -> {joined(result)};"
    stub = _in_class(dialect, owner, head) if owner else head
    unlabelled = dialect.labelled_access and holder is not None and "class" in holder.header
    return NativeFunction(
        Signature(
            item.name, parameters=parameters, returns=scope.read(result), owner=owner, stub=stub
        ),
        types=tuple(scope.expanded(words) for _, words, _ in variables),
        result=scope.expanded(result),
        public=item.access == "public" or not (item.access or unlabelled),
        static="static" in before,
        generic=header[0] == "template" or "auto" in inside,
    )


def _in_class(dialect: Dialect, name: str, heads: str) -> str:
    """Return declarations wrapped in their class, for a stub."""
    if dialect.labelled_access:
        return f"class {name} {{\npublic:\n    {heads}\n}};"
    return f"class {name} {{\n    {heads}\n}}"


def _unadorned(words: Words) -> Words:
    """Return the words without annotations, attributes and template parameters."""
    text = " ".join(_after_angles(words[1:]) if words[:1] == ("template",) else words)
    return tuple(re.sub(r"@ \w+(?: \( .*? \))?|\[ \[ .*? \] \]", "", text).split())


def _after_angles(words: Words) -> Words:
    """Return what follows the angle brackets with which the words begin."""
    depth = 0
    for at, word in enumerate(words):
        depth += (word == "<") - (word == ">")
        if not depth:
            return words[at + 1 :]
    return words


def _bracketed(words: Words) -> tuple[Words, Words]:
    """Return what the opening bracket holds, and what follows. It may never be closed."""
    depth = 0
    for at, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if not depth:
            return words[1:at], words[at + 1 :]
    return words[1:], ()


def _variable(dialect: Dialect, part: Sequence[str], number: int) -> tuple[str, Words, bool]:
    """Return a parameter's or a field's name and type, and whether it lacks a default value."""
    cut = next((at for at, word in enumerate(part) if word in ("=", "{")), len(part))
    words = tuple(word for word in _unadorned(tuple(part[:cut])) if word not in dialect.modifiers)
    name = grammar.declared_name(dialect.name, words)
    if name is None:
        name = next((word for word in words[:0:-1] if word.isidentifier()), "")
    if name in words:
        at = len(words) - 1 - words[::-1].index(name)
        words = words[:at] + words[at + 1 :]
    return name or f"arg{number}", words, cut == len(part)


def _fields(dialect: Dialect, item: Declaration) -> dict[str, Words]:
    """Return the type of each field of a class that a harness can read and set."""
    if "record" in item.header and "(" in item.header:
        parts = split(_bracketed(item.header[item.header.index("(") :])[0])
        return {name: words for name, words, _ in (_variable(dialect, part, 0) for part in parts)}
    fields: dict[str, Words] = {}
    for member in item.members:
        words = member.words[:-1]
        closed = member.access != "public" if "class" in item.header else member.access == "private"
        skipped = {"static", "typedef", "using", "friend"} & set(words) or "enum" in item.header
        if member.kind != "statement" or skipped or (closed and dialect.labelled_access):
            continue
        if len(words) < 2 or name_position(words) is not None:
            continue
        first, *others = split(words)
        name, spelling, _ = _variable(dialect, first, 0)
        fields[name] = spelling
        base = [word for word in spelling if word != "*" or "<" in spelling]
        for other in others:
            name, spelling, _ = _variable(dialect, base + other, 0)
            fields[name] = spelling
    return fields


def variable_names(dialect: Dialect, item: Declaration) -> list[str]:
    """Return the names of the variables that a statement defines."""
    words = item.words[:-1]
    is_definition = item.kind == "statement" and len(words) > 1 and name_position(words) is None
    if not is_definition or words[0] in ("typedef", "extern"):
        return []
    first, *others = split(words)
    return [_variable(dialect, part, 0)[0] for part in (first, *(["int", *x] for x in others))]


def _aliases(item: Declaration) -> Iterator[tuple[str, Words]]:
    """Yield each name that a `typedef`, `using` or `#define` gives, with its meaning."""
    words = item.words
    if item.kind == "directive":
        if defined := re.match(r"#\s*define\s+(\w+)[ \t]+(.+)", words[0]):
            yield defined[1], tuple(x.text for x in lex(defined[2]))
    elif item.kind == "class" and words[0] == "typedef" and words[-1] == ";" and "}" in words:
        # As in `typedef struct node { ... } Node, *List;`
        is_tagged = item.name in item.header
        meaning = (item.header[-2], item.name) if is_tagged else (item.name,)
        for *stars, name in split(words[len(words) - words[::-1].index("}") : -1]):
            if name != item.name:
                yield name, (*meaning, *stars)
    elif item.kind == "statement" and len(words) >= 4:
        if words[0] == "typedef":
            yield words[-2], words[1:-2]
        elif words[0] == "using" and words[2] == "=":
            yield words[1], words[3:-1]
