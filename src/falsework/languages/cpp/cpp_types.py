"""C++'s types, and LeetCode's classes as C++ spells them."""

from collections.abc import Mapping

from falsework.core.signature import TypeKind
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import word_set

_WIDTHS = {"short": 16, "short int": 16, "int": 32, "long": 64, "long int": 64, "long long": 64}
_WIDTHS |= {"long long int": 64, "int long long": 64}
_INTEGERS = {
    **{
        f"{sign}{name}": bits
        for sign in ("", "signed ", "unsigned ")
        for name, bits in _WIDTHS.items()
    },
    **{f"{sign}int{bits}_t": bits for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "signed": 32,
    "unsigned": 32,
    "uint": 32,
    "signed char": 8,
    "unsigned char": 8,
    **dict.fromkeys(("size_t", "ssize_t", "ptrdiff_t", "__int128"), 64),
}
_OTHERS: dict[TypeKind, tuple[str, ...]] = {
    "none": ("void",),
    "bool": ("bool",),
    "char": ("char",),
    "float": ("float", "double", "long double"),
    "str": ("string", "string_view"),
}
_CONTAINERS: dict[TypeKind, str] = {
    "list": "vector deque list forward_list array multiset unordered_multiset queue stack",
    "set": "set unordered_set",
    "dict": "map unordered_map",
    "tuple": "pair tuple",
    "optional": "optional",
}


def _supplied(name: str, fields: Mapping[str, str]) -> str:
    """Return the source of a node class, with a constructor whose parameters are optional."""
    types = {
        "int": "int",
        "ints": "std::vector<int>",
        "link": f"{name}*",
        "links": f"std::vector<{name}*>",
    }
    members = "".join(f"{types[role]} {field}; " for field, role in fields.items())
    parameters = ", ".join(f"{types[role]} {field} = {{}}" for field, role in fields.items())
    copies = ", ".join(f"{field}({field})" for field in fields)
    return f"struct {name} {{ {members}{name}({parameters}) : {copies} {{}} }};\n"


CPP = Dialect(
    name="cpp",
    scalars={
        **{name: ("int", bits) for name, bits in _INTEGERS.items()},
        **{name: (kind, None) for kind, names in _OTHERS.items() for name in names},
    },
    containers={name: kind for kind, names in _CONTAINERS.items() for name in names.split()},
    modifiers=word_set(
        "static inline constexpr virtual explicit extern mutable register override final "
        "public private protected"
    ),
    supplied=_supplied,
    labelled_access=True,
    probe="(__builtin_is_constant_evaluated() || fw_hit({}))",
)
