"""Telling a library that is not installed, which is no bug, from a misspelt standard one."""

import re
from difflib import get_close_matches

from falsework.languages.native.lexer import word_set
from falsework.languages.native.outline import outline, walk

_C_HEADERS = word_set(
    "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal "
    "stdalign stdarg stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn "
    "string tgmath threads time uchar wchar wctype"
)
_CPP_HEADERS = word_set(
    "algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex "
    "concepts condition_variable coroutine deque exception execution expected filesystem flat_map "
    "flat_set format forward_list fstream functional future generator initializer_list iomanip "
    "ios iosfwd iostream istream iterator latch limits list locale map mdspan memory "
    "memory_resource mutex new numbers numeric optional ostream print queue random ranges ratio "
    "regex scoped_allocator semaphore set shared_mutex source_location span spanstream sstream "
    "stack stacktrace stdexcept stdfloat stop_token streambuf string string_view syncstream "
    "system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility "
    "valarray variant vector version bits/stdc++.h bits/extc++.h"
)
_HEADERS = _CPP_HEADERS | {form.format(name) for name in _C_HEADERS for form in ("{}.h", "c{}")}
_SYSTEM_HEADERS = re.compile(r"(?:sys|bits|ext)/.*|(?:unistd|fcntl|pthread|strings|malloc)\.h")
_JAVA_ROOTS = ("java", "javax")
_JAVA_PACKAGES = [f"java.{name}" for name in ("io", "lang", "math", "nio", "text", "time", "util")]

_NO_HEADER = re.compile(r"(\S+): No such file or directory|'([^']+)' file not found")
_NO_PACKAGE = re.compile(r"package (\S+) does not exist")
_NO_SYMBOL = re.compile(r"undefined reference to '(\w+)")
_INCLUDE = re.compile(r"(?m)^[ \t]*#[ \t]*include[ \t]*([<\"])([^>\"\n]+)")


def missing_library(code: str, error: str) -> str | None:
    """Return the header or package that a compile error shows to be absent from this machine.

    Returns None for any other error, and for a misspelling of something standard.
    """
    includes = {name: bracket for bracket, name in _INCLUDE.findall(code)}
    if found := _NO_HEADER.search(error):
        header = found[1] or found[2]
        is_misspelt = _is_misspelt_header(header, quoted=includes.get(header) == '"')
        return None if is_misspelt else f"the header {header}"
    if found := _NO_PACKAGE.search(error):
        package = found[1]
        # javac says the same of `Sytem.out`, which is why only an import counts.
        is_imported = re.search(rf"\bimport\s+(?:static\s+)?{re.escape(package)}\b", code)
        return f"the package {package}" if is_imported and not _is_of_the_jdk(package) else None
    if found := _NO_SYMBOL.search(error):
        foreign = [h for h in includes if h not in _HEADERS and not _SYSTEM_HEADERS.fullmatch(h)]
        declared = (item.header for _, item in walk(outline(code)))
        if foreign and not any(found[1] in header for header in declared):
            return f"the library behind {' or '.join(foreign)}"
    return None


def _is_misspelt_header(header: str, quoted: bool) -> bool:
    if header in _HEADERS:
        return False  # the compiler is too old for it, or it belongs to the other language
    if quoted:  # the user's own, such as "queue.h" or "mystring.h", may resemble a standard one
        alike = [name for name in _HEADERS if len(name) == len(header)]
        return bool(get_close_matches(header, alike, cutoff=0.85))
    # Only the standard library has headers in lower case with neither a folder nor a suffix.
    has_standard_form = re.fullmatch(r"[a-z_]+", header) or header.lower() in _HEADERS
    return bool(has_standard_form or get_close_matches(header, _HEADERS, cutoff=0.8))


def _is_of_the_jdk(package: str) -> bool:
    """Return whether a package that does not exist was meant to be one of the JDK's."""
    root, *rest = package.lower().split(".")
    if root in _JAVA_ROOTS:
        return root == "java"  # javax has many packages that are installed apart
    return bool(get_close_matches(".".join([root, *rest[:1]]), _JAVA_PACKAGES, cutoff=0.85))
