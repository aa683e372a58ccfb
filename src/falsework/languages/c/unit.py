"""The text that is compiled for a C program: the program, and a driver that calls it.

The driver describes each type to the harness, in the terms of cpp/harness/c_calls.h. It leaves
sizes and offsets to the compiler.
"""

import re
from collections.abc import Sequence
from functools import cache

from falsework.languages.c.c_types import C
from falsework.languages.c.parameters import CFunction, Role, Slot, c_declarations, is_known
from falsework.languages.cpp import toolchain
from falsework.languages.cpp.unit import CppUnit, assembled, reads_input, target
from falsework.languages.native.declarations import NativeFunction, variable_names
from falsework.languages.native.lexer import joined, word_set
from falsework.languages.native.outline import outline
from falsework.languages.native.provided import provided_classes
from falsework.languages.native.types import TypeScope, Words

_LEETCODE_HEADERS = ("ctype", "limits", "math", "stdbool", "stdint", "stdio", "stdlib", "string")
_LEETCODE_NAMES = r"\b(?:returnSize|numsSize|struct (?:List|Tree)Node)\b"
_USED_BY_HARNESS = word_set(
    "atof calloc close dup2 fflush fmod free ftruncate getenv ldexp lseek memcmp memcpy memmove "
    "memset mmap open raise read signal srand strchr strcmp strlen strnlen strtod strtol write"
)
"""A C program may define these itself, and its versions would then take the library's place."""
_SCALAR_KINDS = {"bool": "FW_BOOL", "char": "FW_CHAR", "float": "FW_REAL"}


def likely_entries(code: str) -> tuple[NativeFunction, ...]:
    """Return the functions that get a driver before the entry point is known."""
    declared = c_declarations(code)
    if declared.main and reads_input(code):
        return ()
    return tuple(
        function
        for function in declared.functions
        if not function.is_main
        and is_known(function.signature.returns)
        and all(is_known(parameter.type) for parameter in function.signature.parameters)
    )


def unit(code: str, functions: Sequence[NativeFunction], compiled: str) -> CppUnit:
    """Return the unit for a program. `compiled` is its text, which may have probes."""
    declared = c_declarations(code)
    prelude = [_harness_header()]
    has_includes = bool(re.search(r"(?m)^\s*#\s*include", code))
    if declared.main is None and (not has_includes or re.search(_LEETCODE_NAMES, code)):
        prelude += [f"#include <{name}.h>\n" for name in _LEETCODE_HEADERS]
    prelude += [C.supplied(*pair) for pair in provided_classes(code).items()]
    prelude += [f"#define {name} fw_own_{name}\n" for name in _replaced_functions(code)]

    driver = _Driver(declared.scope)
    ending = driver.text([each for each in functions if isinstance(each, CFunction)])
    if declared.main and declared.main.signature.returns.kind == "none":
        # `void main` would exit with whatever a register holds.
        passed = ", ".join(["fw_count", "fw_words"][: len(declared.main.types)])
        prelude.append("#define main fw_own_main\n")
        ending += "#undef main\n"
        ending += f"signed main(signed fw_count, char** fw_words) {{ fw_own_main({passed}); }}\n"
    return CppUnit((), assembled("".join(prelude), compiled, ending), language="c")


@cache
def _harness_header() -> str:
    return (toolchain.HARNESS / "c_calls.h").read_text("utf-8")


def _replaced_functions(code: str) -> list[str]:
    """Return the names of the library's functions that the program defines for itself."""
    items = outline(code)
    defined = {item.name for item in items if item.kind == "function"}
    defined.update(name for item in items for name in variable_names(C, item))
    return sorted(defined & _USED_BY_HARNESS)


class _Driver:
    """Writes one driver. Type number N is the typedef `fw_tN`, and is described by `fw_dN`."""

    def __init__(self, scope: TypeScope) -> None:
        self._scope = scope
        self._lines: list[str] = []
        self._records: dict[str, int] = {}
        self._types = 0

    def text(self, functions: Sequence[CFunction]) -> str:
        targets = ""
        for number, function in enumerate(functions):
            body = self._call(function)
            self._lines.append(f"static void fw_call{number}(void) {{ {body} }}")
            targets += f'{{"{target(function, len(function.types))}", fw_call{number}}}, '
        entry_type = "struct { const char* fw_name; void (*fw_call)(void); }"
        start = "__attribute__((constructor)) static void fw_start(void)"
        self._lines.append(f"static const {entry_type} fw_targets[] = {{{targets}{{0, 0}}}};")
        self._lines.append(f"{start} {{ fw_c_serve(fw_targets); }}\n")
        return "\n".join(self._lines)

    def _call(self, function: CFunction) -> str:
        """Return the statements that build the arguments, make the call and report its result."""
        names = {parameter.name for parameter in function.signature.parameters}
        steps, passed = [], []
        length, row_lengths = "-1", "0"
        for at, slot in enumerate(function.slots):
            variable = f"fw_{at}"
            if slot.role == "length":
                passed.append(f"fw_c_length({slot.position})")
            elif slot.role == "row-lengths":
                passed.append(f"fw_c_row_lengths({slot.position})")
            elif slot.role in ("out-length", "out-row-lengths"):
                steps.append(f"__typeof__(*({_decayed(slot.words)})0) {variable} = 0;")
                passed.append(f"&{variable}")
                if slot.role == "out-length":
                    length = variable
                else:
                    row_lengths = variable
            else:
                number = self._parameter(slot, names)
                steps.append(
                    f"fw_t{number}* {variable} = fw_c_take({slot.position}, &fw_d{number});"
                )
                passed.append(f"*{variable}")
        call = f"{function.signature.name}({', '.join(passed)});"
        if function.result == ("void",):
            return " ".join([*steps, call])
        role: Role = "value" if length == "-1" else "array"
        number = self._describe(function.result, joined(function.result), role)
        report = f"fw_c_give(&fw_d{number}, &fw_result, {length}, {row_lengths});"
        return " ".join([*steps, f"fw_t{number} fw_result = {call}", report])

    def _parameter(self, slot: Slot, parameter_names: set[str]) -> int:
        """Describe a parameter's type, and return its number."""
        words = slot.words
        if "[" not in words:
            return self._describe(words, joined(words), slot.role)
        opening, closing = words.index("["), words.index("]")
        base, bound, rest = words[:opening], words[opening + 1 : closing], words[closing + 1 :]
        room = joined(bound) if bound and parameter_names.isdisjoint(bound) else "0"
        if parameter_names.isdisjoint(rest):
            item = self._describe(base + rest, joined(base + rest))
            return self._define(f"fw_t{item}*", "FW_LIST", item=item, room=room)
        cell = self._describe(base, joined(base))  # as in `int grid[rows][columns]`
        row = self._define("char", "FW_ARRAY", item=cell, size="0")
        return self._define("void*", "FW_LIST", item=row)

    def _describe(self, spelling: Words, c_type: str, role: Role = "value") -> int:
        """Describe the type that `spelling` spells and that C writes as `c_type`."""
        words = tuple(word for word in spelling if word not in ("const", "volatile"))
        if "[" in words:
            item_words = words[: words.index("[")] + words[words.index("]") + 1 :]
            item = self._describe(item_words, f"__typeof__((*(__typeof__({c_type})*)0)[0])")
            return self._define(c_type, "FW_ARRAY", item=item)
        if words[-1:] == ("*",) and words[:-1] != ("void",):
            item = self._describe(words[:-1], f"__typeof__(*({c_type})0)")
            kind = "FW_CELL" if role == "cell" else "FW_LIST"
            if role == "value" and item in self._records.values():
                kind = "FW_NODE"
            return self._define(c_type, kind, item=item)
        if words and words[-1] in self._scope.classes and words[0] not in ("union", "enum"):
            return self._record(words[-1], c_type)
        scalar = self._scope.read(words).kind
        if scalar == "int":
            return self._define(c_type, f"({c_type})-1 > 0 ? FW_UNSIGNED : FW_SIGNED")
        return self._define(c_type, _SCALAR_KINDS.get(scalar, "FW_OPAQUE"))

    def _record(self, name: str, c_type: str) -> int:
        """Describe a struct once. It is numbered first, since its fields may point back at it."""
        if name in self._records:
            return self._records[name]
        number = self._records[name] = self._declare(c_type)
        fields = ""
        for field, words in self._scope.classes[name].items():
            if ":" not in words:  # a bit field has no address
                field_type = f"__typeof__(((fw_t{number}*)0)->{field})"
                described = self._describe(self._scope.expanded(words), field_type)
                offset = f"__builtin_offsetof(fw_t{number}, {field})"
                fields += f'{{"{field}", {offset}, &fw_d{described}}}, '
        self._lines += [
            f"static struct fw_field fw_f{number}[] = {{{fields}{{0}}}};",
            f"static struct fw_type fw_d{number} = "
            f"{{FW_RECORD, sizeof(fw_t{number}), 0, 0, fw_f{number}}};",
        ]
        return number

    def _declare(self, c_type: str) -> int:
        self._types += 1
        number = self._types
        self._lines.append(
            f"typedef __typeof__({c_type}) fw_t{number}; static struct fw_type fw_d{number};"
        )
        return number

    def _define(
        self, c_type: str, kind: str, item: int = 0, room: str = "0", size: str = ""
    ) -> int:
        number = self._declare(c_type)
        parts = [kind, size or f"sizeof(fw_t{number})", room, f"&fw_d{item}" if item else "0"]
        self._lines.append(f"static struct fw_type fw_d{number} = {{{', '.join(parts)}}};")
        return number


def _decayed(words: Words) -> str:
    """Return a parameter's type with `[]` as the pointer that it stands for."""
    return re.sub(r"\[[^\]]*\]$", "*", joined(words))
