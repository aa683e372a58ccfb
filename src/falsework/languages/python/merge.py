"""Merging a proposal into a file, statement by statement."""

import builtins
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from falsework.core.signature import Signature
from falsework.languages.python import roles
from falsework.languages.python.indentation import indent_unit, reindent
from falsework.languages.python.lexer import logical_lines
from falsework.languages.python.outline import Statement, outline, walk
from falsework.languages.python.parser import diagnose, parse
from falsework.languages.python.rows import Change, apply, import_change, with_comments
from falsework.languages.python.syntax import mentions

_BUILT_IN = frozenset(dir(builtins))


def _key(item: Statement) -> tuple[str, ...]:
    if item.is_definition:
        return "definition", item.name
    return (item.kind, item.name) if item.name else item.words


def _counterpart(item: Statement, same: Sequence[Statement], exact: bool) -> int | None:
    """The last of the statements with the item's key that it can stand for."""
    places = range(len(same) - 1, -1, -1)
    if exact:
        found = (at for at in places if same[at].words == item.words)
        return None if item.is_definition else next(found, None)
    marks = [line.words for line in item.decorators]
    alike = (at for at in places if [line.words for line in same[at].decorators] == marks)
    return next(alike if marks else iter(()), places[0] if same else None)


def _likeness(one: Statement, other: Statement) -> float:
    return SequenceMatcher(None, " ".join(one.words)[:600], " ".join(other.words)[:600]).ratio()


@dataclass(frozen=True)
class Merge:
    original: str
    proposal: str
    entry: Signature | None
    broken: bool
    whole: bool
    """The proposal needs nothing of the original, and leaves out nothing but unused helpers."""
    unit: str | None
    """The original's step of indentation, if the proposal's is another."""

    @classmethod
    def of(
        cls, original: str, proposal: str, entry: Signature | None, classes: set[str]
    ) -> "Merge":
        """`classes` names those that the proposal's author wrote out, not just a method of."""
        theirs = {x.name for _, x in walk(outline(proposal)) if not roles.is_placeholder(x)}
        shown = roles.usage(original, entry)
        ours = [x for owner, x in walk(outline(original)) if (owner or x) not in shown]
        helpers = {name for x in ours if x.kind == "function" for name in mentions(x) - {x.name}}
        helpers |= {m.name for x in ours if x.name in classes for m in x.members}
        needed = {name for x in outline(proposal) for name in mentions(x)}
        nested = {
            line.words[1] for line in logical_lines(proposal) if line.words[:-1][:1] == ("def",)
        }
        missing = {x.name for x in ours} - theirs
        whole = not missing or (
            not roles.is_abridged(proposal)
            and missing <= (helpers | {"__init__"}) - (needed - nested)
            and (entry is None or entry.name in theirs)
        )
        unit = indent_unit(original)
        broken = diagnose(original) is not None
        differs = unit != indent_unit(proposal)
        return cls(original, proposal, entry, broken, whole, unit if differs else None)

    def text(self) -> str:
        ours = outline(self.original)
        needed = frozenset().union(
            *(roles.free_names(self.original, x) for x in ours if x.is_definition)
        )
        shown = () if diagnose(self.proposal) else roles.usage(self.proposal, self.entry, needed)
        changes = list(self._block(ours, outline(self.proposal), "", shown))
        return apply(self.original.split("\n"), changes)

    def _block(
        self,
        ours: Sequence[Statement],
        theirs: Sequence[Statement],
        margin: str,
        shown: Collection[Statement] = (),
    ) -> Iterator[Change]:
        pairs = self._pair(ours, theirs, shown)
        for index, item in enumerate(theirs):
            old = pairs.get(index)
            if old is not None:
                yield from self._replace(old, item, margin, item in shown)
            elif item not in shown and self._is_news(item, ours, theirs, shown):
                yield self._insert(index, ours, theirs, pairs, margin)
        paired = set(pairs.values())
        for old in ours:
            if old not in paired and self._is_remnant(old, theirs, shown, margin):
                yield old.first - 1, old.last, []

    def _pair(
        self, ours: Sequence[Statement], theirs: Sequence[Statement], shown: Collection[Statement]
    ) -> dict[int, Statement]:
        """For positions in the proposal, the statements of the original that they stand for."""
        pairs: dict[int, Statement] = {}
        by_key: dict[tuple[str, ...], list[Statement]] = {}
        for old in ours:
            by_key.setdefault(_key(old), []).append(old)
        for exact in (True, False):
            for index, item in reversed(list(enumerate(theirs))):
                same = by_key.get(_key(item), [])
                if index not in pairs and (at := _counterpart(item, same, exact)) is not None:
                    pairs[index] = same.pop(at)
        paired = set(pairs.values())
        free = [old for old in ours if old not in paired]
        for index, item in enumerate(theirs):
            if index in pairs or (item in shown and not self.broken):
                continue
            rivals = [x for x in free if self._may_mend(x, item, item in shown)]
            if rivals:
                best = max(rivals, key=lambda x: _likeness(x, item))
                if _likeness(best, item) > 0.7:
                    pairs[index] = best
                    free.remove(best)
        return pairs

    def _may_mend(self, old: Statement, new: Statement, shown: bool) -> bool:
        if self._is_broken(old):
            return not old.is_definition
        if shown or old.kind != new.kind or old.name or old.header.is_text:
            return False
        if old.kind != "import":
            return old not in roles.usage(self.original, self.entry)
        lost = roles.changed_names(self.original, old) - roles.changed_names(self.proposal, new)
        users = [x for x in outline(self.original) if x.kind != "import"]
        used = any(lost & mentions(x) for x in (*users, *outline(self.proposal)))
        misspelt = self.whole and not used and _likeness(old, new) > 0.85
        return not lost or misspelt

    def _is_broken(self, item: Statement) -> bool:
        return self.broken and roles.tree_of(self.original, item) is None

    def _replace(
        self, old: Statement, new: Statement, margin: str, shown: bool
    ) -> Iterator[Change]:
        misplaced = self.broken and old.header.margin != margin
        mend = misplaced or self._is_broken(old)
        if roles.is_placeholder(new) and not roles.is_placeholder(old):
            return
        if old.members and new.members and not (shown and not mend):
            yield from self._merge_class(old, new, margin)
        elif mend or not (shown or (old.words == new.words and not new.is_definition)):
            yield old.first - 1, old.last, self._rows(new, margin)

    def _merge_class(self, old: Statement, new: Statement, margin: str) -> Iterator[Change]:
        heading = (*new.decorators, new.header)
        says_more = [x.words for x in heading] != [x.words for x in (*old.decorators, old.header)]
        sound = parse(" ".join(old.header.words) + " pass") and old.header.margin == margin
        if not sound or (says_more and (new.decorators or "(" in new.header.words)):
            start = old.first if new.decorators else old.header.first
            yield start - 1, old.header.last, [reindent(self.proposal, heading, margin)]
        inner = old.members[0].header.margin
        if self.broken:
            replaced = {_key(x) for x in new.members if not roles.is_placeholder(x)}
            kept = [x for x in old.members if x.is_definition and _key(x) not in replaced]
            step = self.unit or new.members[0].header.margin
            inner = (kept[0].header.margin if kept else "") or margin + step
        yield from self._block(old.members, new.members, inner)

    def _rows(self, item: Statement, margin: str) -> list[str]:
        return reindent(self.proposal, item.lines, margin, self.unit).split("\n")

    def _is_news(
        self,
        item: Statement,
        ours: Sequence[Statement],
        theirs: Sequence[Statement],
        shown: Collection[Statement],
    ) -> bool:
        """Whether a statement without a counterpart is worth adding."""
        if item.is_definition:
            return item.decorators != () or all(
                x.name != item.name for x in theirs[theirs.index(item) + 1 :]
            )
        if item.kind != "import":
            return not (roles.is_placeholder(item) or item.header.is_text)
        names = roles.changed_names(self.proposal, item)
        users = [x for x in theirs if x.kind != "import" and names & mentions(x)]
        if users and all(x in shown for x in users):
            return False
        return not any(x.kind == "import" and _covers(x, item) for x in ours)

    def _insert(
        self,
        index: int,
        ours: Sequence[Statement],
        theirs: Sequence[Statement],
        pairs: dict[int, Statement],
        margin: str,
    ) -> Change:
        item, rows = theirs[index], self.original.split("\n")
        source = self.proposal.split("\n")
        above = source[with_comments(source, item) : item.first - 1]
        new = self._rows(item, margin)
        if item.kind == "import" and not margin:
            return import_change(rows, ours, item, new)
        new = [margin + row.lstrip() for row in above] + new
        gap = [""] * (1 if margin or "\n\n\n" not in self.original else 2)
        earlier = [old for at, old in pairs.items() if at < index and old.kind != "import"]
        later = [old for at, old in pairs.items() if at > index and old.kind != "import"]
        shown = () if margin else roles.usage(self.original, self.entry)
        earlier, later = ([x for x in side if x not in shown] for side in (earlier, later))
        if earlier and (item.is_definition or not later or not earlier[-1].is_definition):
            end = max(old.last for old in earlier)
            return end, end, gap + new if item.is_definition or earlier[-1].body else new
        following = later or [x for x in ours if x.kind != "import" and not x.header.is_text]
        if not following:
            return ours[-1].last, ours[-1].last, gap + new
        start = min(with_comments(rows, old) for old in following)
        run_goes_on = index + 1 < len(theirs) and index + 1 not in pairs
        tight = run_goes_on and not (item.is_definition or theirs[index + 1].is_definition)
        return start, start, new if tight else new + gap

    def _is_remnant(
        self, old: Statement, theirs: Sequence[Statement], shown: Collection[Statement], margin: str
    ) -> bool:
        """Whether a statement that the proposal leaves out would spoil the result."""
        if old.is_definition:
            return self.whole and self._is_broken(old)
        if self._is_broken(old) or (self.broken and old.header.margin != margin):
            return self.whole
        if not self.whole or old.kind == "import" or old.header.is_text:
            return False
        if roles.is_main_guard(old):
            return False
        own = roles.changed_names(self.original, old)
        needed = roles.free_names(self.original, old) - _BUILT_IN
        if unbound := {name for name in needed if self._bindings[name] <= (name in own)}:
            acts = old.kind == "other" and (bool(margin) or self.broken)
            if acts and "import *" not in self.original:
                return True
            bodies = [item for item in theirs if item.is_definition]
            if self.broken and any(unbound.intersection(item.words) for item in bodies):
                return True
            if any(line.words == old.header.words for item in bodies for line in item.body):
                return True
        if old.kind != "other" or not own:
            return False
        rebound = {
            x.name
            for x in theirs
            if x.kind == "assignment" and x not in shown and not _has_twin(x, self.original)
        }
        return bool(own & rebound)

    @cached_property
    def _bindings(self) -> Counter[str]:
        """How many statements of either text bind each name."""
        return Counter(
            name
            for code in (self.original, self.proposal)
            for item in outline(code)
            for part in (item, *item.members)
            for name in roles.changed_names(code, part)
        )


def _has_twin(item: Statement, code: str) -> bool:
    return any(x.words == item.words for x in outline(code))


def _covers(old: Statement, new: Statement) -> bool:
    """Whether one `import` already brings all that another does."""
    if "as" in old.words + new.words or "import" not in old.words or "import" not in new.words:
        return False
    cut = old.words.index("import") + 1
    return old.words[:cut] == new.words[:cut] and set(new.words[cut:]) <= set(old.words[cut:])
