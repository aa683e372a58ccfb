"""Reshaping a proposal so that it can be called as the entry point."""

from collections.abc import Iterator, Sequence

from falsework.core.signature import LEETCODE_CLASS, Signature
from falsework.languages.python.indentation import flush_left, indent_unit, reindent
from falsework.languages.python.lexer import Lexeme, lex, logical_lines, rewrite
from falsework.languages.python.outline import Statement, outline, walk
from falsework.languages.python.parser import diagnose
from falsework.languages.python.signatures import signatures
from falsework.languages.python.syntax import mentions


def adapt(proposal: str, original: str, entry: Signature | None) -> str:
    known = {(o.name if o else None, item.name): item for o, item in walk(outline(original))}
    code = flush_left(proposal)
    if entry and entry.kind == "function":
        code = _give_header(code, entry)
    code = _house_methods(code, known, entry)
    if entry is None or entry.kind == "program" or diagnose(code):
        return code
    if entry.kind == "design":
        return _adapt_design(code, known, entry)
    return _adapt_function(code, known, entry)


_Known = dict[tuple[str | None, str], Statement]


def _give_header(code: str, entry: Signature) -> str:
    """A body alone is the entry point's body."""
    problem, lines = diagnose(code), logical_lines(code)
    if not (problem and entry.stub and "'return' outside function" in problem.message):
        return code
    if any(item.name == entry.name for _, item in walk(outline(code))):
        return code
    margin = "    " * (2 if entry.owner else 1)
    return f"{entry.stub}\n{reindent(code, lines, margin, '    ')}\n"


def _span(item: Statement, code: str) -> tuple[int, int]:
    start = code.rfind("\n", 0, item.lines[0].lexemes[0].start) + 1
    end = code.find("\n", item.lines[-1].lexemes[-1].end)
    return start, len(code) if end < 0 else end


def _house_methods(code: str, known: _Known, entry: Signature | None) -> str:
    """Put methods that came without their class into it."""
    usual = entry and (entry.name if entry.kind == "design" else entry.owner)
    homes: dict[str, list[Statement]] = {}
    for item in outline(code):
        if item.kind != "function":
            continue
        if (None, item.name) in known and known[None, item.name].takes_self == item.takes_self:
            continue
        owners = [owner for owner, name in known if owner and name == item.name]
        if item.takes_self or item.decorated("staticmethod"):
            home = usual if usual in owners or not owners else owners[0]
            homes.setdefault(home or next(iter(homes), LEETCODE_CLASS), []).append(item)
        elif owners and not (entry and entry.name == item.name and not entry.owner):
            called = any(item.name in _bare_names(x) for x in outline(code) if x.is_definition)
            if not called and known[owners[0], item.name].decorated("staticmethod"):
                return _house_methods(_decorate(code, item), known, entry)
    changes = [c for home, items in homes.items() for c in _move_into(code, home, items)]
    return rewrite(code, changes)


def _decorate(code: str, item: Statement) -> str:
    start = _span(item, code)[0]
    return rewrite(code, [(start, start, "@staticmethod\n")])


def _move_into(code: str, home: str, items: Sequence[Statement]) -> Iterator[tuple[int, int, str]]:
    holder = next((x for x in outline(code) if x.kind == "class" and x.name == home), None)
    unit = indent_unit(code) or "    "
    margin = holder.body[0].margin if holder and holder.body else unit
    text = "\n\n".join(reindent(code, item.lines, margin) for item in items)
    spans = [_span(item, code) for item in items]
    if holder and holder.body:
        end = _span(holder, code)[1]
        yield end, end, f"\n\n{text}"
    else:
        yield *spans.pop(), f"class {home}:\n{text}"
    yield from ((start, end, "") for start, end in spans)


def _adapt_design(code: str, known: _Known, entry: Signature) -> str:
    classes = [item for item in outline(code) if item.kind == "class"]
    wanted = {method.name for method in entry.methods}
    if any(item.name == entry.name for item in classes):
        return code
    for item in classes:
        if (None, item.name) not in known and wanted <= {m.name for m in item.members}:
            return _rename(code, item.name, entry.name, method=False)
    return code


def _adapt_function(code: str, known: _Known, entry: Signature) -> str:
    found = _stand_in(code, known, entry)
    if found is None:
        return _make_methods(code, known, entry)
    words = {x.text for x in lex(code)}
    in_template = any(x.is_template and found.name in x.text for x in lex(code))
    if found.name != entry.name:
        if entry.name in words or in_template:
            return _delegate(code, found, entry)
        code = _rename(code, found.name, entry.name, method=bool(found.owner))
        found = next(s for s in signatures(code) if (s.owner, s.name) == (found.owner, entry.name))
    if found.owner and entry.owner and found.owner != entry.owner:
        if entry.owner in words:
            return _delegate(code, found, entry)
        code = _rename(code, found.owner, entry.owner, method=False)
    elif found.owner and not entry.owner:
        return _dissolve(code, found.owner) or _delegate(code, found, entry)
    code = _make_methods(code, known, entry)
    if any(s.qualified == entry.qualified for s in signatures(code)):
        return code
    return _delegate(code, found, entry)


def _stand_in(code: str, known: _Known, entry: Signature) -> Signature | None:
    """The function of the proposal that is meant as the entry point."""
    functions = [s for s in signatures(code) if s.kind == "function"]
    exact = [s for s in functions if s.qualified == entry.qualified]
    fresh = [s for s in functions if (s.owner, s.name) not in known]
    if named := exact or [s for s in fresh if s.name == entry.name]:
        return named[-1]
    defined = list(walk(outline(code)))
    # Special methods and setters have no signature, and no other function stands in for one.
    members = {(owner.name, item.name) for owner, item in defined if owner}
    if (entry.owner, entry.name) in members or (entry.owner and entry.name.endswith("__")):
        return None
    items = [item for _, item in defined if item.kind == "function"]
    drivers = [item for item in items if item.name == "main" or item.name.startswith("test")]
    used = {name for item in items if item not in drivers for name in mentions(item) - {item.name}}
    taken = used | {name for _, name in known} | {item.name for item in drivers}
    if entry.qualified in {f"{o}.{n}" if o else n for o, n in known}:
        # What the original already calls is a missing helper, not a replacement for its caller.
        taken |= {name for item in known.values() for name in _called(item)}
    count = len(entry.parameters)
    fitting = [
        s
        for s in fresh
        if s.name not in taken
        and sum(p.required for p in s.parameters) <= count <= len(s.parameters)
    ]
    return fitting[-1] if fitting else None


def _called(item: Statement) -> set[str]:
    words = item.words
    local = {words[i + 1] for i, word in enumerate(words[:-1]) if word == "def"}
    return {word for i, word in enumerate(words[:-1]) if words[i + 1] == "("} - local


def _neighbours(lexemes: Sequence[Lexeme]) -> Iterator[tuple[str, Lexeme, str]]:
    words = ["", *(x.text for x in lexemes), ""]
    return zip(words, lexemes, words[2:], strict=False)


def _lexemes(item: Statement) -> list[Lexeme]:
    return [x for line in item.lines for x in line.lexemes]


def _bare_names(item: Statement) -> set[str]:
    """Names that are used as variables: neither attributes nor being defined."""
    return {x.text for before, x, _ in _neighbours(_lexemes(item)) if before not in (".", "def")}


def _rename(code: str, old: str, new: str, *, method: bool) -> str:
    lexemes = [x for x in lex(code) if x.kind != "comment"]
    headers = set(_method_names(code))
    changes = []
    for index, (before, lexeme, _) in enumerate(_neighbours(lexemes)):
        receiver = lexemes[index - 2].text if before == "." else None
        if method:
            meant = receiver in ("self", "cls") or (receiver or "")[:1].isupper()
            meant = meant or lexeme in headers
        else:
            meant = receiver is None and lexeme not in headers
        if lexeme.text == old and meant:
            changes.append((lexeme.start, lexeme.end, new))
    return rewrite(code, changes)


def _method_names(code: str) -> list[Lexeme]:
    headers = (item.header for owner, item in walk(outline(code)) if owner)
    return [line.lexemes[1 + (line.words[0] == "async")] for line in headers]


def _make_methods(code: str, known: _Known, entry: Signature) -> str:
    """Give `self` to plain functions that stand for methods, if only they call one another."""
    if entry.owner is None:
        return code
    items = outline(code)
    present = {item.name for owner, item in walk(items) if owner and owner.name == entry.owner}
    names = {entry.name} | {name for owner, name in known if owner == entry.owner}
    names -= present | {name for owner, name in known if owner is None}
    movers = [item for item in items if item.kind == "function" and item.name in names]
    names = {item.name for item in movers}
    others = [item for item in items if item.is_definition and item not in movers]
    if any(item.decorators for item in movers) or any(names & _bare_names(x) for x in others):
        return code
    changes = []
    for item in movers:
        for before, lexeme, after in _neighbours(_lexemes(item)):
            if lexeme.is_template and any(name in lexeme.text for name in names):
                return code
            if lexeme.text not in names or before == ".":
                continue
            if lexeme in item.header.lexemes[:3] and after == "(":
                at = code.index("(", lexeme.end) + 1
                changes.append((at, at, "self" if code[at] == ")" else "self, "))
            elif before == "def" or after != "(":
                return code
            else:
                changes.append((lexeme.start, lexeme.start, "self."))
    return _house_methods(rewrite(code, changes), known, entry) if changes else code


def _dissolve(code: str, owner: str) -> str | None:
    """Turn a class that is only a bag of methods into plain functions."""
    holder = next(item for item in outline(code) if item.name == owner)
    names = {member.name for member in holder.members}
    plain = all(m.takes_self and not m.decorators and "__" not in m.name for m in holder.members)
    clashes = any((names | {owner}) & _bare_names(x) for x in holder.members) or any(
        x.name in names or (x.is_definition and (names | {owner}) & _bare_names(x))
        for x in outline(code)
        if x is not holder
    )
    if not plain or clashes:
        return None
    lexemes = _lexemes(holder)
    changes = []
    for index, lexeme in enumerate(lexemes):
        after = [x.text for x in lexemes[index + 1 : index + 3]]
        if lexeme.is_template and "self" in lexeme.text:
            return None
        if lexeme.text != "self":
            continue
        if any(lexeme in m.header.lexemes for m in holder.members) and after[0] in (",", ")"):
            changes.append((lexeme.start, lexemes[index + 1 + (after[0] == ",")].start, ""))
        elif after[:1] == ["."] and after[1] in names:
            changes.append((lexeme.start, lexemes[index + 2].start, ""))
        else:
            return None
    code = rewrite(code, changes)
    holder = next(item for item in outline(code) if item.name == owner)
    return rewrite(code, [(*_span(holder, code), reindent(code, holder.body, ""))])


def _delegate(code: str, found: Signature, entry: Signature) -> str:
    """Add an entry point that only calls the proposal's own."""
    unit = indent_unit(code) or "    "
    positional = [p for p in entry.parameters if not p.keyword_only]
    required = [p.name for p in positional if p.required]
    rest = ["*rest"] * (len(required) < len(positional))
    listed = ", ".join(required + rest + ["**named"] * (len(positional) < len(entry.parameters)))
    callee = f"{found.owner}().{found.name}" if found.owner else found.name
    receiver = "self, " if entry.owner else ""
    added = f"def {entry.name}({receiver}{listed}):\n{unit}return {callee}({listed})"
    end = _span([item for item in outline(code) if item.is_definition][-1], code)[1]
    return _house_methods(rewrite(code, [(end, end, f"\n\n\n{added}")]), {}, entry)
