"""Read conditions that are put in words, such as "all the values of nums are distinct".

Each reader takes the phrases that it knows out of a clause. The clause is understood only if
nothing but filler is left, so a condition with a qualification is never half read. For that to
hold, no pattern here may match words that it does not name, and no filler may state a condition.
"""

import re
import string
from collections.abc import Callable

from falsework.core.constraints import (
    Alphabet,
    Apply,
    Comparator,
    Distinct,
    Number,
    OneOf,
    Place,
    Rearranges,
    Relation,
    Rule,
    Term,
    Trait,
    TraitKind,
    Within,
)
from falsework.inputs.arguments import NODES, SEQUENCES
from falsework.inputs.scope import Scope
from falsework.intake.constraints.clauses import VERB, is_one_clause
from falsework.intake.constraints.formulas import UnreadableFormulaError, read_term, relate

_FILLER = frozenset(
    re.findall(
        r"\S+",
        """a all also always an and any are array arrays assume assumed at be both by can character
    characters consist consisting consists contain containing contains each either element elements
    entries every for from given guaranteed has have in input inputs integer integers is it item
    items its list lists may must number numbers node nodes of only or order points represent
    represents s some string strings symbols that the there to value values val will with word words
    you tree trees graph linked made up composed inclusive row rows grid matrix n-ary id ids
    coordinates positions""",
    )
)
_FILLER_PHRASES = re.compile(
    r"\b(?:binary(?= tree)|one(?= of)|equals?(?= to)|(?<=all )digits"
    r"|pairs?(?= \(?§| of §| are| is))\b",
    re.I,
)
"""Words that say nothing in these places, and state a condition in others."""
_PUNCTUATION = r"\s,.:;()\[\]{}/'\"-"
_ITEMS = r"(?:elements?|items?|nodes?|characters?|entries|integers?|numbers?|values?|strings?)"
_COMMON_NOUNS = ("letters", "length", "range", "digit", "digits", "pair", "pairs", "set", "total")
_MENTION = r"(?<![\w'\"{.-])[A-Za-z_]\w*(?:\[[^\[\]]*\])*(?:\.length|\.size\(\))?|len\(\w+\)"
_ADJECTIVE_OF_EDGES = re.compile(r"\b(?:repeated|duplicate|multiple|parallel|self) $")
_TERM = r"-?(?:[\d§][\d§.e^()]*)(?: ?[-+*/^] ?[\d§][\d§.e^()]*)*"
PRINTABLE = "".join(map(chr, range(32, 127)))
_CLASSES = (
    (r"(?:printable|any valid|any)? ?ascii", PRINTABLE),
    (r"digits? (?:from )?\(?'?1'? ?(?:-|to) ?'?9'?\)?", "123456789"),
    (r"digits?(?: (?:from )?\(?'?0'? ?(?:-|to) ?'?9'?\)?)?", string.digits),
    (r"lower[- ]?case", string.ascii_lowercase),
    (r"upper[- ]?case|capital", string.ascii_uppercase),
    (r"alphanumeric", string.ascii_letters + string.digits),
    (r"(?:white ?)?spaces?", " "),
    (r"round brackets|parentheses", "()"),
)
_LIMITS: tuple[tuple[str, Comparator], ...] = (
    (r"less than or equal to|at most|no more than|up to|(?:does |do )?not exceed", "<="),
    (r"greater than or equal to|at least|no less than", ">="),
    (r"less than|smaller than|below", "<"),
    (r"greater than|larger than|more than|above", ">"),
)
_TRAITS: tuple[tuple[str, TraitKind], ...] = (
    (r"(?:sorted in (?:a )?)?(?:non-?increasing|(?<![\w-])de(?:creas|scend)ing)", "descending"),
    (r"(?:sorted )?(?:in )?(?:a )?(?:non-?decreasing|increasing|ascending)|sorted", "ascending"),
    (
        r"(?:no|(?:do(?:es)? |will )?(?:not|don't|doesn't) \w+(?: any)?|without) leading "
        r"(?:zero(?:e?s)?|0'?s)(?: except (?:for )?(?:the )?(?:number )?(?:zero|0)(?: itself)?)?",
        "no-leading-zero",
    ),
    (
        r"(?:separated by )?(?:a |only )?(?:single|one) spaces?"
        r"(?: between (?:any |every )?(?:two |2 )?(?:consecutive |adjacent )?words)?"
        r"(?:,? (?:without(?: any)?|with no) leading or trailing spaces)?"
        r"|no leading or trailing spaces",
        "single-spaced",
    ),
    (r"(?:valid|balanced) (?:parenthes[ei]s|brackets?)(?: sequence)?", "balanced"),
    (r"binary search tree|\bBST\b", "search-tree"),
    (r"perfect", "perfect-tree"),
)  # fmt: skip
_UNIQUE = (
    r"(?:pairwise )?(?:unique|distinct|different)|no (?:letter|character) occurs more than once"
    r"|(?:no|(?:does|do) not (?:contain|have)(?: any)?) (?:duplicates?|repeated)"
    r"|no two(?=[\w §]* the same$)"
)


class _Sentence:
    """A sentence with its subjects replaced by `§0`, `§1` and so on."""

    def __init__(self, text: str, scope: Scope) -> None:
        self.whole, self.scope = text, scope
        self.mentions: list[Term] = []
        self.text = re.sub(rf"'[^']{{1,8}}'|\"[^\"]*\"|{_MENTION}", self._mention, text)
        self._untaken = self.text

    def _mention(self, found: re.Match[str]) -> str:
        before, after = self.whole[: found.start()], self.whole[found.end() :]
        if after[:1].isdigit():  # it would run into the number of its placeholder
            return found[0]
        if _ADJECTIVE_OF_EDGES.search(before) and found[0] in ("edges", "roads", "connections"):
            return found[0]
        if found[0] in _FILLER - {"s"} or found[0].lower() in _COMMON_NOUNS:
            # A parameter called `words` or `a` is the subject only where a name can stand.
            opens = re.search(r"(?:^|\b(?:of|in|and|the)|,) ?$", before)
            closes = re.match(
                r"$|,| (?:and|is|are|consists?|contains?|has|have|only|will|do|does)\b", after
            )
            if not (opens and closes):
                return found[0]
        try:
            term = read_term(found[0], self.scope)
        except UnreadableFormulaError:
            return found[0]
        if not isinstance(term, Place | Apply):
            return found[0]
        if term not in self.mentions:
            self.mentions.append(term)
        return f"§{self.mentions.index(term)}"

    def take(self, pattern: str) -> re.Match[str] | None:
        """Remove the first match of the pattern from the text, and return it."""
        found = re.search(pattern, self.text, re.I)
        if found:
            self.text = f"{self.text[: found.start()]} {self.text[found.end() :]}"
        return found

    def term(self, text: str) -> Term:
        for at, mention in enumerate(self.mentions):
            self.scope.aliases[f"_{at}"] = mention
        return read_term(text.replace("§", "_"), self.scope)

    def subjects(self) -> list[Place]:
        """Return the places still named in the sentence, or else those that its nouns can mean."""
        named = [self.mentions[int(at)] for at in re.findall(r"§(\d+)", self.text)]
        places = [term for term in named if isinstance(term, Place)]
        if len(places) < len(named):
            raise UnreadableFormulaError
        if places:
            return places
        if re.search(r"\bnodes?\b", self.whole, re.I):
            return self.scope.structures(self.whole)
        for noun in reversed(re.findall(r"[a-z]+", self.whole.lower())):
            if meant := self.scope.called(noun):
                return meant
        sequences = self.scope.of_kind(*SEQUENCES, "str") or list(map(Place, self.scope.types))
        return sequences if len(sequences) == 1 else []

    def relates_two_names(self) -> bool:
        """Return whether names are left on both sides of the verb, as in "xs is sorted by k"."""
        left = set(re.findall(r"§\d+", self.text))
        before, *after = VERB.split(self._untaken, maxsplit=1)
        subjects, objects = (set(re.findall(r"§\d+", part)) for part in (before, "".join(after)))
        return bool(left & subjects and left & objects - subjects)

    def is_spent(self) -> bool:
        """Return whether only names, filler and punctuation are left."""
        rest = re.sub(r"§\d+", "", _FILLER_PHRASES.sub("", self.text))
        words = re.findall(rf"\w[\w-]*|[^{_PUNCTUATION}]", rest)
        return all(word.lower() in _FILLER for word in words)


def read_phrase(text: str, scope: Scope) -> list[Rule]:
    """Return the rules of one clause. Raise `UnreadableFormulaError` unless all of it is read."""
    if not is_one_clause(text):
        raise UnreadableFormulaError
    for reader in _READERS:
        sentence = _Sentence(text, scope)
        try:
            rules = reader(sentence)
        except UnreadableFormulaError:
            continue
        loose_name = reader is not _membership and sentence.relates_two_names()
        if rules and sentence.is_spent() and not loose_name:
            return rules
    raise UnreadableFormulaError


def _bounds(sentence: _Sentence) -> list[Rule]:
    """Read ranges and limits of values, lengths and sums."""
    unit = re.search(r"(?:least|most|than|up to|and|to) -?[\d§][\d§.e^()]* (\w+)$", sentence.text)
    limits = _limits(sentence)
    scope = sentence.scope
    total = sentence.take(r"\bsum of")
    counted = sentence.take(r"(?:total )?number of (?:the )?(?:nodes|elements|items)|lengths?|size")
    # A tree is no higher than it has nodes, so this narrower reading never admits a bad input.
    counted = counted or sentence.take(r"depth|height")
    if unit and unit[1] != "inclusive":  # "at least 2 items" counts them, and "2 words" does not
        counted = sentence.take(rf"\b{_ITEMS}$")
        if not counted:
            return []
    empty = sentence.take(r"non-?empty|(?:not|never)(?: be)? empty")
    rules: list[Rule] = []
    for subject in sentence.subjects():
        place = scope.length(subject) if counted else scope.leaves(subject)
        term = Apply("sum", (place,)) if total else place
        rules += [rule for sign, limit in limits for rule in relate(term, sign, limit, scope)]
        if empty:
            rules.append(Relation(scope.length(subject), ">=", Number(1)))
    return rules


def _limits(sentence: _Sentence) -> list[tuple[Comparator, Term]]:
    span = sentence.take(rf"(?:(?:with)?in (?:the )?range|between) ?\[({_TERM}), ?({_TERM})\]")
    span = span or sentence.take(rf"(?:between|(?:ranges? )?from) ({_TERM}) (?:and|to) ({_TERM})")
    if span:
        return [(">=", sentence.term(span[1])), ("<=", sentence.term(span[2]))]
    limits: list[tuple[Comparator, Term]] = []
    for pattern, sign in _LIMITS:
        if found := sentence.take(rf"(?:{pattern}) ({_TERM})"):
            limits.append((sign, sentence.term(found[1])))
    if sentence.take(r"non-?negative|(?:not|never)(?: be)? negative"):
        limits.append((">=", Number(0)))
    elif sentence.take(r"(?<!non-)\bpositive"):
        limits.append((">", Number(0)))
    if not limits and (exact := sentence.take(rf"(?<=\bis )({_TERM})$")):
        limits.append(("==", sentence.term(exact[1])))
    return limits


def _multiples(sentence: _Sentence) -> list[Rule]:
    """Read "even", "odd" and "a multiple of"."""
    if found := sentence.take(rf"(?:multiple of|divisible by) ({_TERM})"):
        divisor, remainder = sentence.term(found[1]), 0
    elif found := sentence.take(r"\b(even|odd)\b"):
        divisor, remainder = Number(2), int(found[1] == "odd")
    else:
        return []
    scope = sentence.scope
    measure = scope.length if sentence.take(r"length") else scope.leaves
    total = sentence.take(r"\bsum\b")
    terms: list[Term] = [measure(subject) for subject in sentence.subjects()]
    terms = [Apply("sum", (term,)) for term in terms] if total else terms
    return [Relation(Apply("%", (term, divisor)), "==", Number(remainder)) for term in terms]


def _characters(sentence: _Sentence) -> tuple[str, list[str]]:
    """Take and return the members of the named classes of characters, and what is in quotes."""
    characters = ""
    for pattern, members in _CLASSES[:3]:
        characters += members if sentence.take(rf"\b(?:{pattern})") else ""
    sentence.take(r"(?<=letters )\(?(?:from )?'?a'? ?(?:-|to) ?'?z'?\)?")
    quoted = []
    while found := sentence.take(r"(?<!\w)'([^']{1,8}|')'|\"([^\"]*)\"|(?<=\w)'([^'])'"):
        quoted.append(found[1] or found[2] or found[3] or "")
    cased = False
    for pattern, members in _CLASSES[3:]:
        if sentence.take(rf"\b(?:{pattern})\b"):
            characters, cased = characters + members, cased or members.isalpha()
    letters = sentence.take(r"\b(?:letters?|alphabets?)\b")
    if letters and not cased and not re.search(r"letters? '", sentence.whole):
        characters += string.ascii_letters
    if not characters:
        sentence.take(r"\bthe set\b")
    if sentence.take(r"binary(?= string)"):
        characters += "01"
    sentence.take(r"english|latin")
    return characters, quoted


def _choices(sentence: _Sentence) -> list[Rule]:
    """Read alphabets of strings, and enumerations of strings or numbers."""
    scope = sentence.scope
    characters, quoted = _characters(sentence)
    numbers = []
    while found := sentence.take(r"(?<![§\d])-?\d+(?:'?s\b)?"):
        numbers.append(int(found[0].rstrip("'s")))
    # In "lowercase letters from 'a' to 'f'", the members narrow the class and do not add to it.
    if any(each.isalnum() and each in characters for each in (*quoted, *map(str, numbers))):
        return []
    rules: list[Rule] = []
    for place in map(scope.leaves, sentence.subjects()):
        whole = scope.kind(place) == "char" or not re.search(r"consist|contain", sentence.whole)
        if scope.kind(place) not in ("str", "char"):
            digits = [int(each) for each in characters if each.isdigit()]
            rules += [OneOf(place, (*numbers, *digits))] if numbers or digits else []
        elif quoted and whole and not characters:
            rules.append(OneOf(place, tuple(quoted)))
        elif any(len(each) > 1 and each.isalnum() for each in quoted) or numbers[2:]:
            return []
        elif letters := characters + "".join(quoted) + "".join(map(str, numbers)):
            rules.append(Alphabet(place, "".join(dict.fromkeys(letters))))
    return rules


def _traits(sentence: _Sentence) -> list[Rule]:
    """Read properties of a whole sequence, such as "sorted" and "distinct"."""
    scope = sentence.scope
    strict = sentence.take(r"strictly ?")
    sentence.text = " ".join(sentence.text.split())
    kinds = [kind for pattern, kind in _TRAITS if sentence.take(pattern)]
    if scope.backwards:
        kinds = ["no-trailing-zero" if kind == "no-leading-zero" else kind for kind in kinds]
    unique = sentence.take(_UNIQUE)
    if unique and unique[0].lower() == "no two":
        sentence.take(r"(?:exactly )?the same$")
    pooled = unique and sentence.take(r"combined|together")
    subjects = list(dict.fromkeys(sentence.subjects()))
    rules: list[Rule] = [Trait(place, kind) for place in subjects for kind in kinds]
    if strict or "search-tree" in kinds:
        rules += [Trait(place, "unrepeated") for place in subjects]
    if not unique:
        return rules
    if pooled:
        return [*rules, Distinct(tuple(map(scope.leaves, subjects)))]
    if len(subjects) == 2 and subjects[0].steps[:-1] == subjects[1].steps[:-1] != ():
        subjects = [Place(subjects[0].name)]  # "all pairs (ui, vi) are distinct"
    elif len(subjects) > 1 and not all(map(scope.is_sequence, subjects)):
        return []
    return rules + [_unique(place, sentence) for place in subjects]


def _unique(place: Place, sentence: _Sentence) -> Rule:
    scope, text = sentence.scope, sentence.whole.lower()
    if re.search(r"letter|character", text):
        return Trait(scope.leaves(place), "unrepeated")
    inside = re.search(r"\b(?:values|elements|integers|numbers) (?:of|in)\b|contain", text)
    if place.steps and not (inside and scope.kind(place) in SEQUENCES):
        whole = Place(place.name)
        return (
            Trait(whole, "unrepeated") if place.steps == whole.each().steps else Distinct((place,))
        )
    if inside and not place.steps and scope.kind(place.each()) == "list" and "integers" in text:
        return Distinct((scope.leaves(place),))
    return Trait(place, "unrepeated")


def _membership(sentence: _Sentence) -> list[Rule]:
    """Read that one argument occurs in another, or rearranges it."""
    scope = sentence.scope
    found = sentence.take(
        r"(anagram of|permutation of)|(?:appears?|exists?|occurs?|present|is|are) in"
        r"|an element of"
    )
    if not found:
        return []
    subjects = sentence.subjects()
    if len(subjects) == 1 or re.search(r"in the (?:tree|BST|list)$", sentence.whole):
        sentence.take("BST")
        subjects += scope.structures()[:1]
    if len(subjects) < 2 or not scope.is_sequence(subjects[-1]):
        return []
    *members, source = subjects
    if found[1]:
        return [Rearranges(member, source) for member in members]
    if any(scope.kind(member) in NODES for member in members):
        return []
    return [Within(scope.leaves(member), scope.leaves(source)) for member in members]


def _graph(sentence: _Sentence) -> list[Rule]:
    """Read properties of a graph that is given as edges or adjacency lists."""
    scope = sentence.scope
    lists = [each for each in sentence.mentions if each in scope.edge_lists()]
    edges = next(iter(lists or scope.edge_lists()), None)
    if not isinstance(edges, Place):
        return []
    rules: list[Rule] = []
    if sentence.take(r"(?:no|or) self[- ]?(?:loops|edges)"):
        rules.append(Relation(edges.each().at(0), "!=", edges.each().at(1)))
    if sentence.take(
        r"no (?:repeated|duplicate|multiple|parallel) (?:edges|connections|roads)"
        r"|at most one (?:edge|road) between (?:any|every|each) (?:two|pair of) "
        r"(?:nodes|vertices|cities)"
    ):
        rules += no_repeated_edges(edges, scope)
    if sentence.take(r"(?:directed and )?acyclic|\bDAG\b|no cycles"):
        rules.append(Trait(edges, "acyclic"))
    if sentence.take(r"\bconnected"):
        rules.append(Trait(edges, "reachable" if edges in scope.adjacency else "connected"))
    if sentence.take(r"(?:represents?|forms?|is) an? (?:valid )?(?:undirected )?tree"):
        rules.append(Trait(edges, "tree-edges"))
    return rules


def no_repeated_edges(edges: Place, scope: Scope) -> list[Rule]:
    """Return the rule against repeated edges. Unweighted directed ones may run both ways."""
    third = edges.each().at(2)
    weighted = any(alias == third for alias in scope.aliases.values())
    return [Trait(edges, "unrepeated" if scope.directed and not weighted else "no-repeated-edges")]


_READERS: tuple[Callable[[_Sentence], list[Rule]], ...] = (
    _graph,
    _traits,
    _bounds,
    _multiples,
    _membership,
    _choices,
)
