"""Read formulas such as `1 <= k <= nums.length <= 10^5`."""

import re
from itertools import pairwise, product
from typing import TypeAlias, cast

from falsework.core.constraints import (
    Apply,
    Comparator,
    Index,
    Number,
    OneOf,
    Place,
    Relation,
    Rule,
    Term,
    Trait,
)
from falsework.inputs.scope import Scope
from falsework.inputs.terms import applied, indices, places

COMPARATOR = r"<=|>=|==|!=|<|>|="
_TOKEN = re.compile(rf"\d+(?:\.\d+)?(?:[eE]-?\d+)?|[A-Za-z_]\w*|{COMPARATOR}|\*\*|\S")
_INDICES = frozenset(["i", "j", "k", "r", "c", "u", "v", "row", "col"])
_FLATTENED = re.compile(
    r"(?<![\w.^])(?:(10)([3-9]|1[0-8]|100)|(2)(15|16|28|3[012]|6[34]|[1-6]\d(?= ?- ?1\b)))"
    r"(?![\w^]|\.\d)"
)
_ALL_PAIRS = re.compile(
    r"(\w+)\[i\] ([<>]=?) \1\[j\] for (?:all |any |every )?(?:[01] <= )?i < j(?: <=? [\w.()]+)?"
)
_FOR_EACH = re.compile(
    r",? for (?:all|each|every|any) (?:valid )?(?:[ij]|node(?: in the (?:tree|list))?)$"
)

Chain: TypeAlias = tuple[list[list[Term]], list[Comparator]]


class UnreadableFormulaError(Exception):
    """The text is no formula, or it names something unknown."""


def restore_powers(text: str) -> str:
    """Return the text with its powers back. Copying from a page turns 10⁵ into 105."""
    return _FLATTENED.sub(lambda m: f"{m[1] or m[3]}^{m[2] or m[4]}", text)


class _Parser:
    def __init__(self, text: str, scope: Scope) -> None:
        self.tokens = _TOKEN.findall(text)[::-1]
        self.scope = scope
        if len(self.tokens) > 200:
            raise UnreadableFormulaError

    def take(self, *wanted: str) -> str | None:
        return str(self.tokens.pop()) if self.tokens and self.tokens[-1] in wanted else None

    def expect(self, wanted: str) -> None:
        if not self.take(wanted):
            raise UnreadableFormulaError

    def several(self) -> list[Term]:
        terms = [self.sum()]
        while self.take(","):
            terms.append(self.sum())
        return terms

    def sum(self) -> Term:
        term = self.product()
        while sign := self.take("+", "-"):
            term = applied(sign, term, self.product())
        return term

    def product(self) -> Term:
        term = self.power()
        while sign := self.take("*", "/", "%", "x"):
            term = applied(sign.replace("x", "*"), term, self.power())
        return term

    def power(self) -> Term:
        if self.take("-"):
            return applied("-", Number(0), self.power())
        term = self.atom()
        return applied("^", term, self.power()) if self.take("^", "**") else term

    def atom(self) -> Term:
        if self.take("("):
            term = self.sum()
            self.expect(")")
            return term
        if self.take("|"):
            term = self.sum()
            self.expect("|")
            return self.function("len" if self.is_sequence(term) else "abs", [term])
        word = self.tokens.pop() if self.tokens else ""
        if word[:1].isdigit():
            return Number(int(word)) if word.isdigit() else applied("abs", Number(float(word)))
        if word in ("len", "length", "min", "max", "sum", "abs", "int") and self.take("("):
            operands = self.several()
            self.expect(")")
            return self.function(word, operands)
        return self.named(word)

    def is_index(self, word: str) -> bool:
        return word in _INDICES or (word.isalpha() and not self.scope.find(word))

    def is_sequence(self, term: Term) -> bool:
        return isinstance(term, Place) and self.scope.is_sequence(term)

    def function(self, name: str, operands: list[Term]) -> Term:
        first = operands[0]
        if name in ("len", "length", "size"):
            if not isinstance(first, Place):
                raise UnreadableFormulaError
            return self.scope.length(first)
        if name in ("min", "max", "sum") and len(operands) == 1 and isinstance(first, Place):
            return Apply(name, (self.scope.leaves(first),))
        return applied(name, *operands)

    def named(self, word: str) -> Term:
        term = self.scope.find(word)
        if term is None:
            if word in ("i", "j"):
                return Index(word)
            whole = self.scope.find(word[:-1]) if word.endswith("i") else None
            if not (isinstance(whole, Place) and self.is_sequence(whole)):
                raise UnreadableFormulaError
            term = whole.each()
        while isinstance(term, Place) and self.take("["):
            if self.tokens[-2:-1] == ["]"] and self.is_index(self.tokens[-1]):
                step: Term = Index(self.tokens.pop())
            else:
                step = self.sum()
            self.expect("]")
            if self.is_sequence(term) or not term.steps:
                term = Place(term.name, (*term.steps, step))
        if self.take("."):
            if not self.take("length", "size"):
                raise UnreadableFormulaError
            if self.take("("):
                self.expect(")")
            return self.function("len", [term])
        return term


def read_terms(text: str, scope: Scope) -> list[Term]:
    """Return the terms of a text that has commas between them."""
    try:
        parser = _Parser(text, scope)
        terms = parser.several()
    except (ArithmeticError, TypeError, ValueError) as error:
        raise UnreadableFormulaError from error
    if parser.tokens:
        raise UnreadableFormulaError
    return terms


def read_term(text: str, scope: Scope) -> Term:
    first, *rest = read_terms(text, scope)
    if rest:
        raise UnreadableFormulaError
    return first


def define(text: str, scope: Scope) -> None:
    """Learn names from equations: `n == nums.length`, or `nums.length == 2 * n`."""
    pieces = re.split(f"({COMPARATOR})", text)
    for at in range(1, len(pieces), 2):
        if pieces[at] in ("==", "="):
            _solve(pieces[at - 1].strip(), pieces[at + 1], scope)
            _solve(pieces[at + 1].strip(), pieces[at - 1], scope)


def _solve(unknown: str, known: str, scope: Scope) -> None:
    form = re.fullmatch(r"(?:(\d+) ?\* ?)?([A-Za-z_]\w*)(?: ?([+-]) ?(\d+))?", unknown)
    if not form or scope.find(form[2]) or form[2] in ("i", "j"):
        return
    try:
        term = read_term(known, scope)
    except UnreadableFormulaError:
        return
    if isinstance(term, Place) and term.measure != "value":
        steps = tuple(Number(0) if isinstance(step, Index) else step for step in term.steps)
        term = Place(term.name, steps, term.measure)
    if form[3]:
        term = applied("-" if form[3] == "+" else "+", term, Number(int(form[4])))
    if form[1] and int(form[1]):
        term = applied("/", term, Number(int(form[1])))
    if places(term):
        scope.aliases[form[2]] = term


def read_formula(text: str, scope: Scope) -> list[Rule]:
    """Return the rules of one or more chains of comparisons."""
    if span := re.fullmatch(r"'(.)' <= (\S+) <= '(.)'", text):
        place = read_term(span[2], scope)
        if isinstance(place, Place):
            return [OneOf(place, tuple(map(chr, range(ord(span[1]), ord(span[3]) + 1))))]
    if order := _ALL_PAIRS.fullmatch(text):
        text = f"{order[1]}[i] {order[2]} {order[1]}[i + 1]"
    text = _FOR_EACH.sub("", text)
    clauses = re.split(r";|,? and ", text)
    if len(clauses) > 1:
        return [rule for clause in clauses for rule in read_formula(clause.strip(), scope)]
    if re.search(r"\b(?:Tree|List)?[Nn]ode\.val(?:ue)?\b", text):
        return _for_nodes(text, scope)
    return [rule for chain in _chains(text, scope) for rule in _rules(chain, scope)]


def _for_nodes(text: str, scope: Scope) -> list[Rule]:
    rules: list[Rule] = []
    for structure in scope.structures():
        scope.aliases["_node"] = structure.each()
        rules += read_formula(re.sub(r"\w*[Nn]ode\.val(?:ue)?", "_node", text), scope)
    if not rules:
        raise UnreadableFormulaError
    return rules


def _chains(text: str, scope: Scope) -> list[Chain]:
    pieces = re.split(f"({COMPARATOR})", text)
    if len(pieces) < 3:
        raise UnreadableFormulaError
    chains: list[Chain] = [([], [])]
    for at in range(0, len(pieces), 2):
        group = read_terms(pieces[at], scope)
        inner = 0 < at < len(pieces) - 1
        if inner and len(group) > 1 and any(isinstance(term, Number) for term in group):
            chains[-1][0].append(group[:1])  # as in `a <= 5, 1 <= b`
            chains.append(([], []))
            group = group[1:]
        chains[-1][0].append(group)
        if at + 1 < len(pieces):
            chains[-1][1].append(cast(Comparator, {"=": "=="}.get(pieces[at + 1], pieces[at + 1])))
    return chains


def _rules(chain: Chain, scope: Scope) -> list[Rule]:
    groups, signs = chain
    links = [(*pair, sign) for pair, sign in zip(pairwise(groups), signs, strict=True)]
    # A number at either end bounds the whole chain, which spares the drawing any inference.
    for first, last in product(range(len(groups)), repeat=2):
        between = set(signs[first:last])
        numeric = isinstance(groups[first][0], Number) or isinstance(groups[last][0], Number)
        if last - first > 1 and numeric and (sign := _implied(between)):
            links.append((groups[first], groups[last], sign))
    return [
        rule
        for lefts, rights, sign in links
        for left, right in product(lefts, rights)
        for rule in relate(left, sign, right, scope)
    ]


def _implied(signs: set[Comparator]) -> Comparator | None:
    if signs == {"=="}:
        return "=="
    if signs <= {"<", "<=", "=="}:
        return "<" if "<" in signs else "<="
    if signs <= {">", ">=", "=="}:
        return ">" if ">" in signs else ">="
    return None


def relate(left: Term, sign: Comparator, right: Term, scope: Scope) -> list[Rule]:
    """Return one comparison as the rules from which inputs are most easily drawn."""
    if not places(left) and not places(right):
        if indices(left) or indices(right):
            return []
        return [] if isinstance(left, Number) else [Relation(left, sign, right)]
    if left == right and sign == "==":
        return []
    if isinstance(left, Place) and isinstance(right, Place) and left.steps:
        last = left.steps[-1]
        if right == Place(left.name, (*left.steps[:-1], Apply("+", (last, Number(1))))):
            return _neighbours(left, sign)
    if isinstance(left, Number) and isinstance(right, Place):
        right = _numeric(right, scope)
    if isinstance(right, Number) and isinstance(left, Place):
        left = _numeric(left, scope)
    return _isolated(left, sign, right)


def _numeric(place: Place, scope: Scope) -> Term:
    """Return what a bound on this place is meant for: a list's items, or a string's number."""
    place = scope.leaves(place)
    return Apply("int", (place,)) if scope.kind(place) in ("str", "char") else place


def _neighbours(item: Place, sign: Comparator) -> list[Rule]:
    whole = Place(item.name, item.steps[:-1])
    if sign in ("==", "!="):
        before = Place(item.name, (*whole.steps, Apply("-", (item.steps[-1], Number(1)))))
        return [Relation(item, sign, before)]
    order: list[Rule] = [Trait(whole, "ascending" if "<" in sign else "descending")]
    return order if "=" in sign else [*order, Trait(whole, "unrepeated")]


def _isolated(left: Term, sign: Comparator, right: Term) -> list[Rule]:
    """Turn `length - 1 <= 9`, which an alias may yield, into `length <= 10`."""
    for term, other, flipped in ((left, right, False), (right, left, True)):
        if not isinstance(term, Apply) or not isinstance(other, Number):
            continue
        inner, last = term.operands[0], term.operands[-1]
        if term.operator == "abs" and sign in (("<", "<="), (">", ">="))[flipped]:
            below = cast(Comparator, sign.replace(">", "<"))
            return [Relation(Number(-other.value), below, inner), Relation(inner, below, other)]
        undo = {"+": "-", "-": "+", "/": "*"}.get(term.operator)
        if undo and isinstance(last, Number) and (undo != "*" or last.value > 0):
            moved = applied(undo, other, last)
            rules = _isolated(moved, sign, inner) if flipped else _isolated(inner, sign, moved)
            if undo == "*":
                rules.append(Relation(Apply("%", (inner, last)), "==", Number(0)))
            return rules
    return [Relation(left, sign, right)]
