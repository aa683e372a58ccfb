"""Which parts of a file an entry point depends on."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from falsework.core.signature import Signature
from falsework.languages.protocol import Definition, Language, Token


def unreached(code: str, language: Language, entry: Signature | None) -> list[Definition]:
    """Return the definitions that the entry point cannot reach by any chain of names."""
    definitions = language.definitions(code)
    if entry is None or entry.kind == "program":
        return []
    reached = [d for d in definitions if d.name == entry.name and d.owner == entry.owner]
    if not reached:
        return []
    named, owned = defaultdict(list), defaultdict(list)
    for each in definitions:
        named[each.name].append(each)
        owned[each.owner].append(each)
    seen = set(reached)
    for definition in reached:  # grows while it is walked
        names = {*definition.mentions, "__init__", definition.owner or ""}
        members = owned[definition.name] if definition.kind == "class" else []
        mentioned = [each for name in names for each in named.get(name, ())]
        for other in (*members, *mentioned):
            if other not in seen and _leads_to(definition, other, entry):
                seen.add(other)
                reached.append(other)
    return [d for d in definitions if d not in seen and d.name != entry.owner]


def _leads_to(definition: Definition, other: Definition, entry: Signature) -> bool:
    """Return whether a definition that is reached makes `other` reached too."""
    if definition.kind == "class":
        return other.owner == definition.name or other.name in definition.mentions
    if other.name == entry.owner and other.kind == "class":
        return False  # the entry's own class is kept method by method
    constructor = other.owner == definition.owner and other.name in ("__init__", other.owner)
    return constructor or other.name in definition.mentions


def excerpt(code: str, language: Language, entry: Signature | None) -> str:
    """Return the file without the definitions that the entry point never uses."""
    if language.diagnose(code):
        return code  # the error may lie in any part
    dropped = _lines_of(unreached(code, language, entry))
    kept: list[str] = []
    for number, line in enumerate(code.split("\n"), 1):
        after_gap = number - 1 in dropped or (kept and not kept[-1].strip() and dropped)
        if number not in dropped and (line.strip() or not after_gap):
            kept.append(line)
    return "\n".join(kept)


def skeleton(code: str, language: Language, entry: Signature | None) -> list[str | int]:
    """Return the tokens that the entry point depends on, with its own names numbered.

    Two programs that differ only in names, headings, comments and layout have equal skeletons.
    """
    definitions = [d for d in language.definitions(code) if d.kind == "function"]
    used = _lines_of(definitions) - _lines_of(unreached(code, language, entry))
    whole = entry is None or entry.kind == "program" or not used
    names: dict[str, int] = {}
    tokens = language.tokens(code)
    headings = {at for definition in definitions for at in _heading(definition, tokens)}
    return [
        names.setdefault(token.text, len(names)) if token.renamable else token.text
        for at, token in enumerate(tokens)
        if (whole or token.line in used) and token.text.strip() and at not in headings
    ]


def _heading(function: Definition, tokens: Sequence[Token]) -> range:
    """Return the positions of a function's tokens that come before its body."""
    first = bisect_left(tokens, function.first_line, key=lambda token: token.line)
    depth = 0
    for at in range(first, len(tokens)):
        if tokens[at].line > function.last_line:
            break
        if not depth and tokens[at].text in (":", "{"):
            return range(first, at)
        depth += (tokens[at].text in ("(", "[")) - (tokens[at].text in (")", "]"))
    return range(0)


def _lines_of(definitions: list[Definition]) -> set[int]:
    return {line for d in definitions for line in range(d.first_line, d.last_line + 1)}
