"""The sources that are compiled: the program with LeetCode's imports, and what it supplies."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from falsework.core.signature import LEETCODE_CLASS
from falsework.languages.java.java_types import JAVA, PROBES
from falsework.languages.native.coverage import Probes, with_probes
from falsework.languages.native.declarations import NativeFunction, declarations
from falsework.languages.native.outline import outline
from falsework.languages.native.provided import missing_names, provided_classes

_PACKAGES = (
    "util util.function util.stream util.regex util.concurrent util.concurrent.atomic "
    "util.concurrent.locks math io"
)
IMPORTS = "".join(f"import java.{name}.*; " for name in _PACKAGES.split())
_WRAPPER = LEETCODE_CLASS
_SECRET = 'Long.getLong("falsework.secret")'
_PAIR = """
public class Pair<K, V> extends java.util.AbstractMap.SimpleImmutableEntry<K, V> {
    public Pair(K key, V value) { super(key, value); }
    @Override public int hashCode() {
        return java.util.Objects.hashCode(getKey()) * 13 + java.util.Objects.hashCode(getValue());
    }
}
"""
SUPPLIED = {
    "Pair": _PAIR,
    "GuessGame": f"class GuessGame {{ int guess(int n) {{ return Long.compare({_SECRET}, n); }} }}",
    "VersionControl": (
        f"class VersionControl {{ boolean isBadVersion(int n) {{ return n >= {_SECRET}; }} }}"
    ),
}


@dataclass(frozen=True)
class JavaUnit:
    """What javac is given for one program."""

    code: str
    """The program as the user wrote it."""
    sources: tuple[str, ...]
    """The program comes first, with every line in its place."""
    package: str
    shifts: tuple[tuple[int, int], ...]
    """Where text was put into the program, and how much."""
    assertions: bool = True
    """Run it with `assert` enabled."""
    probes: Probes = ()

    def target(self, function: NativeFunction) -> str:
        """Return the class, the method and its parameters' classes, as reflection names them."""
        owner = ".".join(filter(None, [self.package, function.signature.owner or _WRAPPER]))
        name = "<init>" if function.constructs else function.signature.name
        erased = (
            re.sub(r"<.*>", "", "".join(words)).replace("...", "[]") for words in function.types
        )
        return f"{owner} {name} {','.join(text.rpartition('.')[2] for text in erased)}"

    def offset(self, position: int) -> int:
        """Return where a position in the compiled text lies in the program."""
        for start, length in self.shifts:
            position -= min(length, max(0, position - start))
        return position


def probed_unit(code: str) -> JavaUnit:
    """Return the sources of a program with probes, and of the class in which they record."""
    probed = with_probes(JAVA, code)
    sources = unit(probed.code)
    hit = f"static final byte[] hit = new byte[{len(probed.lines)}];"
    recorder = f"{_package_line(sources.package)}class {PROBES} {{ {hit} }}"
    return replace(sources, code=code, sources=(*sources.sources, recorder), probes=probed.lines)


def _package_line(package: str) -> str:
    return f"package {package}; " if re.fullmatch(r"\w+(?:\.\w+)*", package) else ""


@lru_cache(maxsize=32)
def unit(code: str) -> JavaUnit:
    """Return the sources to compile for a program."""
    items = outline(code)
    opening = [item for item in items if item.words[0] in ("package", "import")]
    imports = [item for item in opening if item.words[0] == "import"]
    packaged = [item for item in opening[:1] if item.words[0] == "package"]
    package = "".join(packaged[0].words[1:]).rstrip(";") if packaged else ""
    insertions = []
    leetcode = declarations(JAVA, code).leetcode(bool(imports))
    if leetcode:
        insertions.append((packaged[0].end if packaged else 0, IMPORTS))
    ending = ""
    kinds = [item.kind for item in items if item.kind in ("function", "class")]
    if "function" in kinds[:1]:  # methods that were given without a class
        insertions.append((opening[-1].end if opening else 0, f"class {_WRAPPER} {{ "))
        ending = "\n}"
    text = code
    for start, inserted in reversed(insertions):
        text = text[:start] + inserted + text[start:]
    supplied = _supplied(code, package, {item.words[-2] for item in imports if item.words[1:]})
    shifts = tuple((start, len(inserted)) for start, inserted in insertions)
    return JavaUnit(code, (text + ending, *supplied), package, shifts)


def _supplied(code: str, package: str, imported: set[str]) -> list[str]:
    """Return the sources of the classes that the program uses and LeetCode would provide."""
    classes = [JAVA.supplied(*pair) for pair in provided_classes(code).items()]
    classes += [SUPPLIED[name] for name in sorted(missing_names(code) & SUPPLIED.keys() - imported)]
    opening = _package_line(package)
    sources = [f"{opening}import java.util.*;\n{''.join(classes)}"] if classes else []
    return sources + [f"package javafx.util;{_PAIR}"] * ("javafx.util.Pair" in code)
