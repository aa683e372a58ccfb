"""What the compiler and the sanitizers say, reduced to one line and a place in the program."""

import re

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.languages.cpp.unit import DRIVER, PROGRAM
from falsework.languages.native.wire import printable
from falsework.sandbox import Exit

_PLACE = rf"{re.escape(PROGRAM)}:(\d+)(?::(\d+))?"
_UNDEFINED = r"""(?:undefined (?:reference to|symbol:) [`']?|Undefined symbols.*\s+"_?)([^'"\n]*)"""
_FAULTS = {
    "heap-buffer-overflow": "access outside an allocation",
    "stack-buffer-overflow": "access outside a local array",
    "dynamic-stack-buffer-overflow": "access outside a local array",
    "global-buffer-overflow": "access outside a global array",
    "heap-use-after-free": "use of memory that was freed",
    "stack-overflow": "recursion is too deep or endless",
    "SEGV": "access through a bad pointer",
}
_FRAMES = 64


def diagnostic(end: Exit, code: str) -> tuple[Diagnostic, bool]:
    """Return the first error, and whether it may be the driver's fault and not the program's."""
    if end.limit and end.limit != "output":
        return Diagnostic(f"The compiler went over its {end.limit} limit"), False
    said = end.stderr.decode("utf-8", "replace")
    if missing := re.search(_UNDEFINED, said):
        place = re.search(_PLACE, said)
        line = int(place[1]) if place else None
        return Diagnostic(printable(f"undefined reference to '{missing[1]}'"), line), False
    error = re.search(r"(?m)^(\S*?):? ?(?:fatal )?error: (.*)", said)
    if error is None:
        return Diagnostic(printable(f"The compiler gave up: {said[-200:]}")), False
    message = printable(error[2])
    # An error inside a template is traced back to the program: before it by g++, after by clang++.
    following = said[error.end() :].partition("error: ")[0]
    place = re.match(_PLACE, error[1])
    in_driver = DRIVER in said[: error.end()] + ("" if place else following)
    if not error[1].startswith(DRIVER):
        place = place or re.search(_PLACE, said[: error.start()]) or re.search(_PLACE, following)
    if place is None:
        return Diagnostic(message), True
    last = code.rstrip().count("\n") + 1
    return Diagnostic(message, min(int(place[1]), last), int(place[2] or 0) or None), in_driver


def fault(said: str) -> Behaviour | None:
    """Return the failure that a dying program reported on stderr. Some reports name no line."""
    if re.search(
        r"'?std::bad_alloc|Sanitizer:? (?:out of memory|allocator is out|requested)", said
    ):
        return Behaviour("memory-limit", error="it ran out of memory")
    if found := re.search(r"(?m)(\S*): runtime error: (.*)", said):
        place = re.search(_PLACE, found[1])
        message = re.sub(r" ?0x[0-9a-f]{6,}", "", found[2])
        return _raised(f"undefined behaviour: {message}", int(place[1]) if place else None)
    if found := re.search(r"throwing an instance of '(.*)'(?:\n\s*what\(\): *(.*))?", said):
        return _raised(f"{found[1]}: {found[2]}" if found[2] else f"{found[1]} was thrown")
    if found := re.search(r"uncaught exception of type (.*)", said):  # libc++'s wording
        return _raised(found[1] if ": " in found[1] else f"{found[1]} was thrown")
    if found := re.search(
        r"(?m)^Assertion failed: \((.*)\), function .*, line (\d+)", said
    ):  # macOS's
        return _raised(
            f"assertion failed: {found[1]}", int(found[2]) if PROGRAM in found[0] else None
        )
    if found := re.search(r"(?m)[Aa]ssertion .* failed: (.*)", said):  # libc++'s own checks
        return _raised(f"the standard library's check failed: {found[1]}")
    if found := re.search(r"Assertion [`'](.*)' failed", said):
        where = said[said.rfind("\n", 0, found.start()) + 1 : found.start()]
        if place := re.search(_PLACE, where):
            return _raised(f"assertion failed: {found[1]}", int(place[1]))
        if DRIVER in where:
            return _raised(f"assertion failed: {found[1]}")
        return _raised(_library_assertion(where, found[1]))
    if found := re.search(r"ERROR: AddressSanitizer: (?:attempting )?([\w-]+)", said):
        name = found[1]
        if name == "ABRT":
            return _raised("the program aborted")
        return _raised(f"{name}: {_FAULTS[name]}" if name in _FAULTS else name)
    return None


def addresses(said: str) -> tuple[str, ...]:
    """Return the program's own frames in the first stack trace, innermost first."""
    trace = re.search(r"(?m)(?:^ +#\d+ 0x.*\n)+", said)
    return tuple(re.findall(r"/program\+(0x[0-9a-f]+)\)", trace[0] if trace else ""))[:_FRAMES]


def first_line(places: str) -> int | None:
    """Return the first line of the program among the places that addr2line printed."""
    place = re.search(rf"\b{_PLACE}", places.replace(f"{PROGRAM}:0", ""))
    return int(place[1]) if place else None


def _library_assertion(where: str, condition: str) -> str:
    """Return a failed check of the standard library in plain words."""
    member = re.search(r"std::(?:__cxx11::)?(?:basic_)?(\w+)<[^(]*>::(operator\S\S?|\w+)\(", where)
    if member is None:
        return f"the standard library's check failed: {condition}"
    name = f"{member[1]}::{member[2]}"
    if "empty()" in condition:
        return f"{name} on an empty container"
    return (
        f"{name}: index out of range" if "size()" in condition else f"{name}: {condition} is false"
    )


def _raised(message: str, line: int | None = None) -> Behaviour:
    return Behaviour("raised", error=printable(message), line=line)
