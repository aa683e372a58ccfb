"""Java's types, and LeetCode's classes as Java spells them."""

from collections.abc import Mapping

from falsework.core.signature import TypeKind
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import word_set

PROBES = "FalseworkLines"
"""The class in which a program with probes records them. The harness knows it by this name."""

_INTEGERS = {"byte": 8, "short": 16, "int": 32, "long": 64}
_INTEGERS |= {"Byte": 8, "Short": 16, "Integer": 32, "Long": 64}
_OTHERS: dict[TypeKind, str] = {
    "none": "void",
    "bool": "boolean Boolean",
    "int": "BigInteger",
    "char": "char Character",
    "float": "float double Float Double",
    "str": "String CharSequence StringBuilder",
}
_CONTAINERS: dict[TypeKind, str] = {
    "list": "List ArrayList LinkedList Collection Iterable Deque ArrayDeque Queue Stack Vector",
    "set": "Set HashSet TreeSet LinkedHashSet SortedSet",
    "dict": "Map HashMap TreeMap LinkedHashMap SortedMap",
    "tuple": "Pair Entry",
    "optional": "Optional",
}


def _supplied(name: str, fields: Mapping[str, str]) -> str:
    """Return the source of a node class, with a constructor for each prefix of its fields."""
    types = {"int": "int", "ints": "List<Integer>", "link": name, "links": f"List<{name}>"}
    declared = [f"{types[role]} {field}" for field, role in fields.items()]
    text = ""
    for head in declared:
        initial = " = new ArrayList<>()" if head.startswith("List<") else ""
        text += f"public {head}{initial}; "
    for count in range(len(fields) + 1):
        copies = "".join(f"this.{field} = {field}; " for field in list(fields)[:count])
        text += f"public {name}({', '.join(declared[:count])}) {{ {copies}}} "
    return f"class {name} {{ {text}}}\n"


JAVA = Dialect(
    name="java",
    scalars={
        **{name: ("int", bits) for name, bits in _INTEGERS.items()},
        **{name: (kind, None) for kind, names in _OTHERS.items() for name in names.split()},
    },
    containers={name: kind for kind, names in _CONTAINERS.items() for name in names.split()},
    modifiers=word_set(
        "public private protected static final abstract synchronized strictfp transient "
        "volatile default"
    ),
    supplied=_supplied,
    labelled_access=False,
    probe=PROBES + ".hit[{}] = 1",
)
