"""Merging a proposal into a file, declaration by declaration. The rest of the file is kept."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from falsework.core.signature import Signature
from falsework.languages.native.declarations import declarations
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import comments, lex, names, split
from falsework.languages.native.outline import KEYWORDS, Declaration, name_position, outline, walk
from falsework.languages.native.provided import provided_classes
from falsework.languages.native.syntax import diagnose
from falsework.text.source import ending_like

_ELISION = (
    r"(?i)\.\.\.|…|\bunchanged\b|\b(?:rest|remainder) of\b|\bsame as\b|\bas before\b"
    r"|\b(?:other|existing|remaining) (?:code|methods|functions)\b"
)
_ELSEWHERE = re.compile(
    r'(?m)^[ \t]*#[ \t]*include[ \t]*(?:"|<(?!bits/)\w+[/.](?!h>))|\bimport\s+static\b'
    r"|\b(?:class|enum|interface|record)\s+\w+[^{};]{0,200}\b(?:extends|implements)\b"
    r"|\b(?:class|struct)\s+\w+\s*:"
)
"""What may bring functions that the file does not define."""
_INHERITED = frozenset(
    "toString hashCode equals getClass clone wait notify notifyAll static_assert".split()  # noqa: SIM905
)
_Change = tuple[int, int, str]
"""The text from one offset up to another, and what takes its place."""


def splice(dialect: Dialect, original: str, proposal: str, entry: Signature | None) -> str:
    """Return the original with the proposal's declarations in place of their old versions."""
    if not lex(proposal):
        return original
    proposal = _with_entry_name(dialect, original, proposal, entry)
    if not lex(original):
        return proposal.strip("\n") + "\n"
    if _is_one_line_fix(original, proposal):
        return ending_like(original, proposal)
    if not any(item.kind in ("function", "class") for _, item in walk(outline(proposal))):
        return original
    merge = _Merge(dialect, original, proposal, entry)
    merged = _apply(original, list(merge.changes()))
    merge_broke_it = diagnose(dialect, merged) and not diagnose(dialect, proposal)
    if merge_broke_it and merge.stands_alone():
        return ending_like(original, proposal)
    return merged


def _is_one_line_fix(original: str, proposal: str) -> bool:
    """Return whether the proposal is the whole file with at most one line changed."""
    old, new = original.rstrip("\n").split("\n"), proposal.rstrip("\n").split("\n")
    if len(old) != len(new) or _function_names(outline(original)) - names(proposal):
        return False
    differing = [line for before, line in zip(old, new, strict=True) if before != line]
    return len(differing) <= 1 and not _is_abridged("".join(differing))


def _is_abridged(code: str) -> bool:
    """Return whether the code leaves parts out, with dots or a comment such as "unchanged"."""
    dots = re.search(r"(?m)^\s*\.\.\.;?\s*$|\{\s*\.\.\.\s*\}", code)
    return bool(dots) or any(re.search(_ELISION, remark[0]) for remark in comments(code))


def _function_names(items: Sequence[Declaration]) -> set[str]:
    return {item.name for _, item in walk(items) if item.kind == "function"}


def _with_entry_name(dialect: Dialect, original: str, code: str, entry: Signature | None) -> str:
    """Return the code with the entry point's name on the one function that can be meant for it."""
    if entry is None or entry.kind != "function" or entry.name in names(code):
        return code
    functions = [item for _, item in walk(outline(code)) if item.kind == "function"]
    called = {name for f in functions if f.name != "main" for name in f.mentions - {f.name}}
    known = called | _function_names(outline(original))
    unknown_functions = {
        function.signature.name
        for function in declarations(dialect, code).functions
        if len(function.types) == len(entry.parameters)
        and not (function.constructs or function.is_main or function.signature.name in known)
    }
    if len(unknown_functions) != 1:
        return code
    return _apply(
        code, [(x.start, x.end, entry.name) for x in lex(code) if x.text in unknown_functions]
    )


def _apply(text: str, changes: Sequence[_Change]) -> str:
    parts, done = [], 0
    for start, end, new in sorted(changes, key=lambda change: change[:2]):
        parts += [text[done:start], new]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _is_import(item: Declaration) -> bool:
    words = item.words
    included = re.match(r"#\s*include", words[0])
    return (
        bool(included) or words[0] in ("import", "package") or words[:2] == ("using", "namespace")
    )


def _key(item: Declaration) -> tuple[str, ...]:
    """Return a key that two items share if they are versions of one thing."""
    words = item.words
    if item.name:
        return item.kind, item.name
    if macro := re.match(r"#\s*define\s+(\w+)", words[0]):
        return "macro", macro[1]
    if item.kind == "directive" or _is_import(item):
        return ("".join("".join(words).split()).rstrip(";"),)
    cut = next((at for at, word in enumerate(words) if word in ("=", "(", "{", ";")), len(words))
    first = re.sub(r"\[.*", "", " ".join((split(words[:cut]) or [[]])[0]))
    return "statement", *re.findall(r"\w+", first)[-1:]


def _parameters(item: Declaration) -> list[list[str]]:
    at = name_position(item.header) if item.kind == "function" else None
    return [] if at is None else [part[:-1] for part in split(item.header[at + 2 : -1])]


def _pair(ours: Sequence[Declaration], theirs: Sequence[Declaration]) -> dict[int, Declaration]:
    """Return the original's item for each position in the proposal that has one.

    Overloads are paired by equal parameters first, then by their number, then by name alone.
    """
    pairs: dict[int, Declaration] = {}
    free: dict[tuple[str, ...], list[Declaration]] = {}
    for old in ours:
        free.setdefault(_key(old), []).append(old)
    keys = [_key(new) for new in theirs]
    versions = Counter(keys)
    for closeness in range(3):
        for at, new in enumerate(theirs):
            same = [] if at in pairs else free.get(keys[at], [])
            if closeness == 0:
                same = [old for old in same if _parameters(old) == _parameters(new)]
            elif closeness == 1:
                same = [old for old in same if len(_parameters(old)) == len(_parameters(new))]
            elif new.name in new.mentions and versions[keys[at]] == 1:
                same = same if len(same) == 1 else []
            if same:
                pairs[at] = same[0]
                free[keys[at]].remove(same[0])
    return pairs


def _margin(code: str, item: Declaration) -> str:
    """Return the indentation of the line on which an item begins."""
    line = code[code.rfind("\n", 0, item.start) + 1 : item.start]
    return line[: len(line) - len(line.lstrip())]


@dataclass(frozen=True)
class _Merge:
    """One proposal and one file. `ours` are the original's items, and `theirs` the proposal's."""

    dialect: Dialect
    original: str
    proposal: str
    entry: Signature | None

    def stands_alone(self) -> bool:
        """Return whether the proposal needs nothing that only the original defines."""
        ours, theirs = outline(self.original), outline(self.proposal)
        lost = _function_names(ours) - _function_names(theirs)
        classes = {item.name for item in ours if item.kind == "class"}
        wanted = names(self.proposal) | {"main", self.entry.name if self.entry else ""}
        whole = classes <= names(self.proposal) and not lost & wanted
        return whole and not _is_abridged(self.proposal)

    def changes(self) -> Iterator[_Change]:
        """Yield the edits to the original's text."""
        ours = outline(self.original)
        theirs = [item for item in outline(self.proposal) if not self._is_surplus(item, None)]
        home = self._home(ours, theirs)
        if home is None:
            yield from self._block(ours, self._unwrapped(ours, theirs), None)
            return
        known = {_key(item) for item in ours}
        outer = [x for x in theirs if _is_import(x) or x.kind == "directive" or _key(x) in known]
        placed = set(map(id, outer))
        inner = [m for x in theirs if id(x) not in placed for m in self._as_members(x)]
        yield from self._block(ours, outer, None)
        yield from self._block(home.members, inner, home)

    def _as_members(self, item: Declaration) -> Sequence[Declaration]:
        """Return the members of a class that holds the entry point, or else the item itself."""
        if not self._wraps_entry(item):
            return [item]
        return [m for m in item.members if m.name != "main" and m.name != item.name]

    def _wraps_entry(self, item: Declaration) -> bool:
        name = self.entry.name if self.entry else None
        return item.kind == "class" and any(member.name == name for member in item.members)

    def _unwrapped(
        self, ours: Sequence[Declaration], theirs: Sequence[Declaration]
    ) -> Sequence[Declaration]:
        """Return the proposal's items out of their class, if the entry point is in none."""
        if not (
            self.entry and any(x.kind == "function" and x.name == self.entry.name for x in ours)
        ):
            return theirs
        known = {_key(item) for item in ours}
        found = [m for x in theirs for m in ([x] if _key(x) in known else self._as_members(x))]
        return [item for item in found if item.kind != "label"]

    def _home(
        self, ours: Sequence[Declaration], theirs: Sequence[Declaration]
    ) -> Declaration | None:
        """Return the original's class or namespace whose members the proposal gives without it."""
        loose = {m.name for x in theirs for m in self._as_members(x) if m.kind == "function"}
        loose -= {item.name for item in ours}
        written = {item.name for item in theirs if item.members}
        homes = [x for _, x in walk(ours) if loose & {m.name for m in x.members}]
        owner = self.entry.owner if self.entry else None
        home = max(homes, key=lambda item: item.name == owner, default=None)
        return None if home is None or home.name in written else home

    def _is_surplus(self, item: Declaration, owner: Declaration | None) -> bool:
        """Return whether a proposed item is a demonstration, or a class that the judge supplies."""
        ours = outline(self.original)
        if item.kind == "class" and owner is None:
            if item.name in provided_classes(self.original):
                return True
            shows = _function_names([item]) == {"main"} and item.name not in names(self.original)
            return shows and not (self.entry and self.entry.kind == "program")
        if item.words[0] == "package":
            return True
        return item.name == "main" and "main" not in _function_names(ours)

    def _block(
        self, ours: Sequence[Declaration], theirs: Sequence[Declaration], owner: Declaration | None
    ) -> Iterator[_Change]:
        """Yield the edits for the items of one file, namespace or class."""
        theirs = [x for x in theirs if not self._is_surplus(x, owner) and x.words != ("...",)]
        pairs = _pair(ours, theirs)
        paired = {id(old) for old in pairs.values()}
        for old in ours:
            if id(old) not in paired and self._is_dropped(old, owner):
                yield len(self.original[: old.start].rstrip()), old.end, ""
        for at, new in enumerate(theirs):
            if at in pairs:
                yield from self._replace(pairs[at], new)
            elif _is_import(new):
                yield self._import(ours, new)
            elif new.kind != "label" and new.words != (";",) and not self._is_placeholder(new):
                yield self._insert(at, ours, theirs, pairs, owner)

    def _is_dropped(self, old: Declaration, owner: Declaration | None) -> bool:
        """Return whether the proposal leaves an item out on purpose, because it cannot compile."""
        words = old.words
        restated = owner is None or owner.name in self._proposed
        if not restated or self._abridged:
            return False
        if old.kind == "statement":
            called = name_position(words) == 0 and words[0][0].islower()
            misplaced = words[0] in ("return", "if", "for", "while", "}")
            return misplaced or (called and not self._may_be_macro(words[0]))
        if old.kind != "function" or old.name in ("main", "operator", owner and owner.name):
            return False
        used = old.name in self._proposed or self._callers[old.name] > (old.name in old.mentions)
        if used or (self.entry and old.name == self.entry.name):
            return False
        body = words[len(old.header) :]
        has_result = {"void", "::"}.isdisjoint(old.header) and old.name[0] != "~"
        lacks_return = has_result and body == ("{", "}")
        # The standard library has no name in camel case, and a Java method is never free.
        unknown = r"[a-z]+[A-Z]\w*" if self.dialect.labelled_access else r"[a-z]\w*"
        calls = re.findall(rf"(?:[;{{}}=(,]|return) ({unknown}) \(", " ".join(body))
        return lacks_return or not (self._has_imports or self._callable.issuperset(calls))

    def _may_be_macro(self, name: str) -> bool:
        defined = re.search(rf"#\s*define\s+{re.escape(name)}\b", self.original)
        return name in _INHERITED or self._has_imports or bool(defined)

    @cached_property
    def _proposed(self) -> frozenset[str]:
        return frozenset(names(self.proposal))

    @cached_property
    def _abridged(self) -> bool:
        return _is_abridged(self.proposal)

    @cached_property
    def _has_imports(self) -> bool:
        return bool(_ELSEWHERE.search(self.original))

    @cached_property
    def _callers(self) -> Counter[str]:
        """How many of the functions that the proposal leaves alone mention each name."""
        replaced = _function_names(outline(self.proposal))
        functions = (x for _, x in walk(outline(self.original)) if x.kind == "function")
        return Counter(name for x in functions if x.name not in replaced for name in x.mentions)

    @cached_property
    def _callable(self) -> set[str]:
        """The names that may be called: functions, and what may be a lambda or a macro."""
        found = {*_function_names(outline(self.original)), *self._proposed, *KEYWORDS, *_INHERITED}
        for lexeme, following in pairwise(lex(self.original)):
            if lexeme.kind == "directive" or following.text != "(":
                found.update(re.findall(r"\w+", lexeme.text) if lexeme.kind != "text" else ())
        declared = (x for _, x in walk(outline(self.original)) if x.kind == "statement")
        return found.union(*(x.words for x in declared if name_position(x.words)))

    def _is_placeholder(self, item: Declaration) -> bool:
        """Return whether a proposed item's body only says that it is unchanged."""
        body = item.words[len(item.header) :]
        empty = item.kind in ("function", "class") and set(body) <= {"{", "}", "...", ";"}
        return empty and _is_abridged(self.proposal[item.start : item.end])

    def _replace(self, old: Declaration, new: Declaration) -> Iterator[_Change]:
        """Yield the edits that put `new` in the place of `old`, keeping members that it omits."""
        text = self.proposal[new.start : new.end]
        if self._is_placeholder(new):
            return
        if old.members and new.members:
            kept = {id(member) for member in _pair(old.members, new.members).values()}
            lost = [member for member in old.members if id(member) not in kept]
            needed = any(m.kind == "function" or _key(m)[-1] in new.mentions for m in lost)
            surplus = any(self._is_surplus(member, new) for member in new.members)
            if needed or surplus or _is_abridged(text):
                yield from self._block(old.members, new.members, old)
                return
        if old.kind == new.kind == "class" and old.words[-1] == ";" != new.words[-1]:
            yield old.start, old.end, self._reindented(new, _margin(self.original, old)) + ";"
        elif old.words != new.words or self._is_broken(old):
            yield old.start, old.end, self._reindented(new, _margin(self.original, old))

    def _is_broken(self, item: Declaration) -> bool:
        """Return whether the outline had to add or drop some of an item's braces."""
        return any(x.start == x.end or x.kind == "stray" for x in item.lexemes)

    def _reindented(self, item: Declaration, margin: str) -> str:
        """Return the item's text for a place whose first line is already indented by `margin`."""
        own = _margin(self.proposal, item)
        first, *rest = self.proposal[item.start : item.end].split("\n")
        if own == margin or any(x.kind == "text" and "\n" in x.text for x in item.lexemes):
            return "\n".join([first, *rest])
        moved = (margin + line.removeprefix(own) if line.strip() else line for line in rest)
        return "\n".join([first, *moved])

    def _import(self, ours: Sequence[Declaration], new: Declaration) -> _Change:
        """Return the edit that adds an import behind the original's last one."""
        text = self.proposal[new.start : new.end]
        imports = [item for item in ours if _is_import(item)]
        if new.kind == "directive":
            imports = [item for item in imports if item.kind == "directive"]
        if not imports:
            return 0, 0, f"{text}\n"
        end = self._line_end(imports[-1])
        return end, end, f"\n{text}"

    def _insert(
        self,
        at: int,
        ours: Sequence[Declaration],
        theirs: Sequence[Declaration],
        pairs: dict[int, Declaration],
        owner: Declaration | None,
    ) -> _Change:
        """Return the edit that adds `theirs[at]` beside its neighbours in the proposal."""
        new = theirs[at]
        anchors = {
            n: old for n, old in pairs.items() if old.kind != "label" and not _is_import(old)
        }
        later = [old for n, old in anchors.items() if n > at]
        earlier = [old for n, old in anchors.items() if n < at]
        gap = "\n\n" if new.kind in ("function", "class") else "\n"
        # Outside a class, C++ wants a thing declared before it is used.
        versions = [
            *((old, old) for old in ours),
            *((old, theirs[n]) for n, old in anchors.items()),
        ]
        users = [old for old, item in versions if _key(new)[-1] in item.mentions and owner is None]
        following = later + users or ([] if earlier else [x for x in ours if x.kind == "function"])
        if not following:
            last = max(earlier or ours, key=lambda old: old.end)
            margin, end = _margin(self.original, last), self._line_end(last)
            return end, end, gap + margin + self._reindented(new, margin)
        first = min(following, key=lambda old: old.start)
        margin, start = _margin(self.original, first), self._with_comments(first)
        return start, start, self._reindented(new, margin) + gap + margin

    def _line_end(self, item: Declaration) -> int:
        """Return the offset after an item and any comment that follows it on its line."""
        trailing = re.compile(r"[ \t]*//[^\n]*").match(self.original, item.end)
        return trailing.end() if trailing else item.end

    def _with_comments(self, item: Declaration) -> int:
        """Return the offset at which the comments right above an item begin."""
        code, start = self.original, item.start
        for remark in reversed(comments(code[:start])):
            alone = not code[code.rfind("\n", 0, remark.start()) + 1 : remark.start()].strip()
            if not (alone and re.fullmatch(r"[ \t]*\n?[ \t]*", code[remark.end() : start])):
                break
            start = remark.start()
        return start
