"""Read what running prose says of the arguments, as in "a sorted array nums of length n"."""

import re
from collections.abc import Iterator

from falsework.core.constraints import Alphabet, Apply, Number, OneOf, Place, Relation, Rule, Trait
from falsework.inputs.scope import Scope
from falsework.intake.constraints.formulas import (
    UnreadableFormulaError,
    define,
    read_formula,
    read_term,
)

_QUALITY = (
    r"(?:positive|non-?negative|natural|non-?empty|non-?zero|distinct|unique|sorted|binary|even|odd"
    r"|lower-?case|upper-?case|english|square|strictly|increasing|ascending|decreasing|descending"
    r"|non-decreasing|non-increasing|[01]-indexed|2D|integer|search|perfect|singly|linked|whole"
    r"|\w+ x \w+|[mn] ?\* ?[mn])"
)
_NOUN = r"(?:integer|number|int|array|list|string|matrix|grid|tree|permutation|word|sequence)s?"
_NAMES = r"\w+(?:, \w+)*(?:,? and \w+)?"
_CONTENT = rf"(?:of|with|containing|consisting of) (?:\w+ )??(?:{_QUALITY},? )*(?:{_NOUN}|values|elements|letters)\b"  # noqa: E501
_ORDER = r",? (?:(?:that|which|where (?:the )?\w+) (?:is|are) )?(?:already )?(?:sorted|in (?:\S+ ){1,2}order)(?: in (?:\S+ ){1,2}order)?(?: (?:both )?row-wise and column-wise)?"  # noqa: E501
_SIZE = r",? (?:both |each )?(?:of|with) (?:the same |equal |(even|odd) )?(?:length|size)(?: ((?:\d+ \* )?\w+(?: ?[-+] ?\d+)?))?"  # noqa: E501
_PHRASE = re.compile(rf"\b((?:{_QUALITY},? )*)({_NOUN})\b", re.I)
_SHAPE = re.compile(r"(\w+)(?: x | ?\* ?)(\w+)")
_ALIKE = re.compile(
    r"^All (?:the )?\w+ (?:of|in) (\w+) (?:are of|have) the same length$"
    r"|\b(?:strings|words|rows) (\w+), (?:all|each) of (?:the same|equal) length$"
)
_ROW = re.compile(r"\b(\w+(?:\[\w\])?) ==? [\[(](\w+(?:, ?\w+)+)[\])]")
_INTRODUCED = re.compile(r"\b(?:given|takes?|accepts?|receives?|input|have|for)\b", re.I)
_ANSWERED = re.compile(r"\b(?:return|find|output|print|compute|determine)s?\b", re.I)


def define_rows(sentence: str, scope: Scope) -> list[Rule]:
    """`edges[i] = [ai, bi]` names the columns and fixes their number."""
    rules: list[Rule] = []
    for whole, members in _ROW.findall(sentence):
        try:
            row = read_term(whole, scope)
        except UnreadableFormulaError:
            continue
        names = re.split(r", ?", members)
        if isinstance(row, Place) and scope.is_sequence(row) and all(map(str.isidentifier, names)):
            for column, name in enumerate(names):
                if not scope.find(name):
                    scope.aliases[name] = row.at(column)
            rules.append(Relation(scope.length(row), "==", Number(len(names))))
    return rules


def read_prose(sentence: str, scope: Scope, opening: bool) -> Iterator[list[Rule]]:
    """Each reading by itself, since the examples may contradict one and not the next."""
    consumed = 0
    for phrase in _PHRASE.finditer(sentence):
        if phrase.start() < consumed:
            continue
        before, rest = sentence[: phrase.start()], sentence[phrase.end() :]
        qualities, noun = phrase[1], phrase[2].lower()
        subjects, content, tail = _subjects(rest, scope)
        consumed = phrase.end() + len(content) * rest.startswith(f" {content}")
        if not subjects and noun in scope.types and re.search(r"\b[a-z] ?[x*] ?[a-z]\b", qualities):
            subjects = [Place(noun)]
        elif not subjects and _speaks_of_input(before, opening, sentence):
            meant = scope.called(noun)
            subjects = meant if len(meant) == 1 or noun.endswith("s") else []
        elif not _INTRODUCED.search(before) and not opening:
            continue
        for subject in subjects:
            words = f"{qualities} {noun} {content} {tail}" + " duplicates" * ("duplicates" in rest)
            yield from ([rule] for rule in _qualities(subject, words.lower(), scope))
            yield from _sizes(subject, subjects[0], qualities, content, tail, scope)
    if entry := re.match(
        r"(?::param )?(\w+)(?: \([^()]*\))?(?::| is| must be| --?) (.*)", sentence
    ):
        named = scope.find(entry[1])
        said = re.match(rf"(?:an? |the )?((?:{_QUALITY}|{_NOUN}|of|,| )+)\b", entry[2], re.I)
        if isinstance(named, Place) and said and not re.search(r"\b(?:if|when)\b", sentence):
            yield from ([rule] for rule in _qualities(named, said[1].lower(), scope))
    yield from _inline_formulas(sentence, scope)
    alike = _ALIKE.search(sentence)
    if alike and isinstance(whole := scope.find(alike[1] or alike[2]), Place):
        yield [Relation(scope.length(whole.each()), "==", scope.length(whole.at(0)))]


def _speaks_of_input(before: str, opening: bool, sentence: str) -> bool:
    given = [found.end() for found in _INTRODUCED.finditer(before) if found[0].lower() != "for"]
    asked = [found.end() for found in _ANSWERED.finditer(before)]
    if given and max(given) > max(asked, default=0):
        return not re.search(r"\b(?:if|whether|where|such)\b|, \w+ the $", before[max(given) :])
    # "Return the median of a non-empty list."
    return opening and bool(re.search(r"\b(?:of|in|from|for) (?:an?|two|the given) $", before))


def _subjects(rest: str, scope: Scope) -> tuple[list[Place], str, str]:
    """The names after a noun, what they are said to hold, and the qualifiers that follow."""
    content = ""
    subjects: list[Place] = []
    tail = ""
    for _ in range(5):
        if not content and (found := re.match(rf" ({_CONTENT})", rest, re.I)):
            content = found[1]
        elif found := _size(rest, scope) or re.match(_ORDER, rest):
            tail += found[0] + " respectively" * ("respectively" in rest)
        elif not subjects and (found := re.match(rf",? (?:called |named )?({_NAMES})", rest)):
            for name in re.split(r",? and |, ", found[1]):
                place = scope.find(name)
                if not isinstance(place, Place) or (name == "a" and subjects):
                    break
                subjects.append(place)
            if not subjects:
                break
        else:
            break
        rest = rest[found.end() :]
    return subjects, content, tail


def _size(rest: str, scope: Scope) -> re.Match[str] | None:
    """In "two strings of the same length s and t", `s` is no size."""
    found = re.match(_SIZE, rest)
    named = scope.find(found[2]) if found and found[2] else None
    if found and isinstance(named, Place) and scope.is_sequence(named):
        return re.match(_SIZE, rest[: found.start(2)].rstrip())
    return found


def _qualities(place: Place, words: str, scope: Scope) -> Iterator[Rule]:
    def says(pattern: str) -> bool:
        return bool(re.search(rf"(?<![\w-])(?:{pattern})\b", words))

    leaves, kind = scope.leaves(place), scope.kind(place)
    if scope.kind(leaves) in ("int", "float", "any"):
        if says("positive|natural"):
            yield Relation(leaves, ">", Number(0))
        if says("non-?negative|whole"):
            yield Relation(leaves, ">=", Number(0))
        if says("non-?zero"):
            yield Relation(leaves, "!=", Number(0))
        if says("(?:even|odd) (?:integer|number)s?"):
            yield Relation(Apply("%", (leaves, Number(2))), "==", Number(int(says("odd"))))
        if says("binary") and kind == "list":
            yield OneOf(leaves, (0, 1))
    elif says("binary"):
        yield Alphabet(leaves, "01")
    if scope.is_sequence(place):
        yield from _sequence_qualities(place, words, scope)


def _sequence_qualities(place: Place, words: str, scope: Scope) -> Iterator[Rule]:
    def says(pattern: str) -> bool:
        return bool(re.search(rf"(?<![\w-])(?:{pattern})\b", words))

    if says("non-?empty"):
        yield Relation(scope.length(place), ">=", Number(1))
    if says("distinct|unique|strictly|permutation"):
        yield Trait(place, "unrepeated")
    falling = says("decreasing|descending|non-increasing")
    if says("column-wise"):
        yield Trait(place.each(), "descending" if falling else "ascending")
        yield Trait(place, "descending-columns" if falling else "ascending-columns")
    elif falling or says("sorted|increasing|ascending|non-decreasing"):
        yield Trait(place, "descending" if falling else "ascending")
    if says("square"):
        yield Relation(scope.length(place.each()), "==", scope.length(place))
    if scope.kind(place) == "tree" and says("search"):
        yield Trait(place, "search-tree")
        if not says("duplicates"):
            yield Trait(place, "unrepeated")
    if scope.kind(place) == "tree" and says("perfect"):
        yield Trait(place, "perfect-tree")


def _sizes(
    place: Place, first: Place, qualities: str, content: str, tail: str, scope: Scope
) -> Iterator[list[Rule]]:
    if not scope.is_sequence(place) or place.steps:
        return
    equations = []
    if shape := _SHAPE.search(qualities) or re.search(r"size (\w+) x (\w+)", tail):
        equations = [f"{place.name}.length == {shape[1]}", f"{place.name}[i].length == {shape[2]}"]
    elif size := re.search(_SIZE, tail):
        if size[1]:
            equations.append(f"{place.name}.length % 2 == {int(size[1] == 'odd')}")
        if size[2] and place != first and "respectively" in tail:
            return
        if size[2] and re.search(r"\b[a-zA-Z]\b|\d", size[2]):
            equations.append(f"{place.name}.length == {size[2]}")
        elif place != first and re.search("same|equal", size[0]):
            equations.append(f"{place.name}.length == {first.name}.length")
    elif count := re.match(r"of ([nmk]) ", content):
        equations.append(f"{place.name}.length == {count[1]}")
    for equation in equations:
        define(equation, scope)
        try:
            yield read_formula(equation, scope)
        except UnreadableFormulaError:
            continue


def _inline_formulas(sentence: str, scope: Scope) -> Iterator[list[Rule]]:
    """Bounds in brackets or after "where", as in "given n (1 <= n <= 100)"."""
    if re.search(r"\b(?:if|such that|when|whether|unless)\b", sentence, re.I):
        return
    bracketed = re.findall(r"\(((?:[^()]|\([^()]*\))*[<>](?:[^()]|\([^()]*\))*)\)", sentence)
    trailing = re.findall(r"\b(?:where|with|for|[Rr]equires) ([^:]*[<>].*)", sentence)
    for text in (*bracketed, *trailing):
        for candidate in (text, re.split(r", (?=[a-z]{3,} [a-z])", text)[0]):
            try:
                if not re.search(r"(?<![\w\[])[ij]\b", candidate):
                    yield read_formula(candidate, scope)
                break
            except UnreadableFormulaError:
                continue


def read_tree_of_edges(text: str, scope: Scope) -> Iterator[list[Rule]]:
    """A tree that is given as a list of edges, which prose often says and the list leaves out."""
    tree = re.search(r"\b(?:is|[Gg]iven|exists|forms?) an? (?:[\w-]+,? ){0,3}tree\b", text)
    if (
        tree
        and re.search(r"\b(?:edges?|roads?)\b", text)
        and scope.edge_lists()
        and not scope.structures()
    ):
        yield [Trait(scope.edge_lists()[0], "tree-edges")]
