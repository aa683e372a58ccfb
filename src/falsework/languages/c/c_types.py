"""C's types, and LeetCode's structs as C spells them."""

from collections.abc import Mapping

from falsework.languages.cpp.cpp_types import CPP
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import word_set


def _supplied(name: str, fields: Mapping[str, str]) -> str:
    """Return the source of a node. C has no lists, so a field that needs one is left out."""
    types = {"int": "int", "link": f"struct {name}*"}
    members = "".join(f"{types[role]} {field}; " for field, role in fields.items() if role in types)
    return f"struct {name} {{ {members}}};\n"


C = Dialect(
    name="c",
    scalars={
        **{name: scalar for name, scalar in CPP.scalars.items() if scalar[0] != "str"},
        **dict.fromkeys(("long unsigned", "long long unsigned", "long unsigned int"), ("int", 64)),
        "_Bool": ("bool", None),
    },
    containers={},
    modifiers=word_set("static inline extern register restrict __restrict _Noreturn"),
    supplied=_supplied,
    labelled_access=True,
    probe="fw_hit({})",
)
