"""The text that is compiled: what LeetCode supplies, the program, and a driver that calls it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from falsework.core.signature import LEETCODE_CLASS, Type
from falsework.languages.cpp.cpp_types import CPP
from falsework.languages.native.declarations import Declarations, NativeFunction, declarations
from falsework.languages.native.lexer import joined, lex
from falsework.languages.native.outline import outline, walk
from falsework.languages.native.provided import missing_names, provided_classes
from falsework.languages.native.types import Words
from falsework.languages.program_io import input_files

PROGRAM = "program.cpp"
DRIVER = "driver.cpp"
EVERYTHING = "bits/stdc++.h"

_APIS = {
    "guess": "int guess(int n) { auto s = falsework::fw_secret(); return (s > n) - (s < n); }\n",
    "isBadVersion": "bool isBadVersion(int n) { return n >= falsework::fw_secret(); }\n",
}
_STANDARD = (
    r"c(?:assert|ctype|float|inttypes|limits|math|stddef|stdint|stdio|stdlib|string|time)"
    r"|(?:assert|ctype|float|limits|math|stdint|stdio|stdlib|string|time)\.h|algorithm|array|bit"
    r"|bitset|chrono|complex|deque|fstream|functional|iomanip|iostream|iterator|limits|list|map"
    r"|memory|numeric|optional|queue|random|ranges|regex|set|sstream|stack|stdexcept|string"
    r"|string_view|tuple|unordered_map|unordered_set|utility|variant|vector|bits/stdc\+\+\.h"
)


@dataclass(frozen=True)
class CppUnit:
    """One translation unit."""

    headers: tuple[str, ...]
    """The standard headers that come first, and so can be compiled beforehand."""
    text: str
    language: Literal["cpp", "c"] = "cpp"


def unit(code: str, functions: Sequence[NativeFunction], compiled: str) -> CppUnit:
    """Return the unit for a program, with a driver for `functions`.

    `compiled` is the program's text, which may have probes.
    """
    declared = declarations(CPP, code)
    leetcode = declared.leetcode(bool(re.search(r"(?m)^\s*#\s*include", code)))
    classes = provided_classes(code)
    prelude = "using namespace std;\n" if leetcode else "#include <vector>\n" * bool(classes)
    prelude += "".join(CPP.supplied(*pair) for pair in classes.items())
    prelude += apis(code) if leetcode else ""
    text = assembled(prelude, compiled, driver(declared, code, functions))
    return CppUnit((EVERYTHING,) if leetcode else _leading_headers(code), text)


def assembled(prelude: str, code: str, ending: str) -> str:
    """Return the unit's text, marked so that the compiler reports the program's own lines."""
    return f'{prelude}#line 1 "{PROGRAM}"\n{code}\n\n#line 1 "{DRIVER}"\n{ending}'


def apis(code: str) -> str:
    """Return the source of LeetCode's functions that the code calls and does not define."""
    return "".join(
        _APIS[name]
        for name in sorted(missing_names(code) & _APIS.keys())
        if re.search(rf"\b{name}\s*\(", code) and not re.search(rf"\b{name}\s*=", code)
    )


def likely_entries(code: str) -> tuple[NativeFunction, ...]:
    """Return the functions that get a driver before the entry point is known.

    One build then serves both `compile` and the runs that follow.
    """
    functions = declarations(CPP, code).functions
    if any(function.signature.owner == LEETCODE_CLASS for function in functions):
        functions = tuple(f for f in functions if f.signature.owner == LEETCODE_CLASS)
    elif declarations(CPP, code).main and reads_input(code):
        return ()
    return tuple(
        function
        for function in functions
        if function.public
        and not (function.generic or function.is_main)
        and all(_is_known(parameter.type) for parameter in function.signature.parameters)
    )


def reads_input(code: str) -> bool:
    return bool(re.search(r"\b(?:cin|scanf|getchar|stdin|argv)\b", code) or input_files(code))


def target(function: NativeFunction, count: int) -> str:
    """Return the harness's name for a function that is called with `count` arguments."""
    return f"{function.signature.qualified}({', '.join(map(joined, function.types))}) {count}"


def _is_known(declared: Type) -> bool:
    return declared.kind != "any" and all(map(_is_known, declared.items))


def _leading_headers(code: str) -> tuple[str, ...]:
    """Return the standard headers that the code includes before anything else."""
    found = set()
    for lexeme in lex(code):
        if included := re.match(rf"#\s*include\s*[<\"]({_STANDARD})[>\"]", lexeme.text):
            found.add(included[1])
        elif not re.match(r"#\s*pragma", lexeme.text):
            break
    return (EVERYTHING,) if EVERYTHING in found else tuple(sorted(found))


def driver(declared: Declarations, code: str, functions: Sequence[NativeFunction]) -> str:
    """Return the code through which the harness calls `functions`."""
    paths = _paths(code)
    lines = [_visitor(declared, name, paths) for name in _classes_used(declared, functions)]
    table = ""
    for function in functions:
        least = sum(parameter.required for parameter in function.signature.parameters)
        for count in range(least, len(function.types) + 1):
            table += f'{{"{target(function, count)}", fw_call{len(lines)}}}, '
            lines.append(f"static void fw_call{len(lines)}() {{ {_call(function, count, paths)} }}")
    # Last in the file, so that it runs once the program's globals are made, and before main.
    lines.append(f"static const falsework::fw_target fw_targets[] = {{{table}{{}}}};")
    lines.append("static const bool fw_served = falsework::fw_serve(fw_targets);\n")
    return "\n".join(lines)


def _paths(code: str) -> dict[str, str]:
    """Return the full name of each class and namespace."""
    paths: dict[str, str] = {}
    for owner, item in walk(outline(code)):
        if item.kind in ("class", "namespace") and item.name:
            outer = paths.get(owner.name) if owner else None
            paths[item.name] = f"{outer}::{item.name}" if outer else item.name
    return paths


def _classes_used(declared: Declarations, functions: Sequence[NativeFunction]) -> Iterator[str]:
    """Yield the classes that the functions take or return, and those that their fields hold."""
    scope = declared.scope
    words = [word for f in functions for spelling in (*f.types, f.result) for word in spelling]
    seen = set()
    for word in words:  # grows while it is walked
        if word in scope.classes and word not in seen and scope.read([word]).kind != "any":
            seen.add(word)
            words += [
                w for spelling in scope.classes[word].values() for w in scope.expanded(spelling)
            ]
            yield word


def _visitor(declared: Declarations, name: str, paths: dict[str, str]) -> str:
    """Return a function through which the harness reads and writes a class's fields."""
    fields = (f for f, words in declared.scope.classes[name].items() if "[" not in words)
    visits = " ".join(f'fw_on("{field}", fw_it.{field});' for field in fields)
    head = f"template <class FW> void fw_fields(FW& fw_on, {paths.get(name, name)}& fw_it)"
    return f"{head} {{ {visits} }}"


def _call(function: NativeFunction, count: int, paths: dict[str, str]) -> str:
    """Return the statements that take `count` arguments, make the call and report its result."""
    signature = function.signature
    types = [_spelling(words, paths) for words in function.types[:count]]
    steps = [f"auto& fw_{n} = falsework::fw_take<{text}>({n});" for n, text in enumerate(types)]
    passed = ", ".join(
        f"static_cast<{text}>(fw_{n})" if text.endswith("&&") else f"fw_{n}"
        for n, text in enumerate(types)
    )
    owner = paths.get(signature.owner or "", signature.owner)
    if function.constructs:
        return " ".join([*steps, f"falsework::fw_keep(new {owner}({passed}));"])
    if owner is None:
        callee = "::".join(["", *filter(None, function.namespace), signature.name])
    elif function.static:
        callee = f"{owner}::{signature.name}"
    else:
        callee = f"falsework::fw_self<{owner}>()->{signature.name}"
    return " ".join([*steps, f"{callee}({passed}), falsework::fw_result();"])


def _spelling(words: Words, paths: dict[str, str]) -> str:
    """Return a type as it can be written at the end of the file. An array becomes a pointer."""
    full = [paths.get(w, w) if words[at - 1 : at] != ("::",) else w for at, w in enumerate(words)]
    return re.sub(r"\[[^\]]*\]$", "*", joined(full))
