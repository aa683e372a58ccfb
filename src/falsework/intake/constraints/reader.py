"""From a description to `Constraints`, keeping only the readings that the examples bear out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from falsework.core.constraints import (
    Alphabet,
    Apply,
    Constraints,
    Number,
    Place,
    Relation,
    Rule,
    Term,
)
from falsework.core.signature import Signature
from falsework.core.task import Case
from falsework.core.values import show
from falsework.inputs.arguments import Named, named, typed
from falsework.inputs.evaluate import checker
from falsework.inputs.scope import Scope
from falsework.intake.constraints import sentences
from falsework.intake.constraints.clauses import VERB, clauses
from falsework.intake.constraints.formulas import (
    COMPARATOR,
    UnreadableFormulaError,
    define,
    read_formula,
    read_term,
    restore_powers,
)
from falsework.intake.constraints.idioms import define_adjacency, read_idiom
from falsework.intake.constraints.phrases import read_phrase
from falsework.intake.constraints.prose import define_rows, read_prose, read_tree_of_edges

_LONGEST_SENTENCE = 600
_NO_CONDITION = re.compile(
    r"this (?:question|problem) is the same as \d+(?:: \S+)?"
    r"|answers? within \S+ of the \w+ (?:value|answer) (?:will be|is|are) accepted"
    r"|all \w+ are integers"
    r"|(?:can|could|what|how|is there)\b[^;]*\?"
    r"|(?:you|your|solve|use|try)\b[^,;]* (?:extra space|complexity)"
    r"(?: for this problem| (?:of|is|should be|must be) O\([^()]*\))?",
    re.I,
)
"""Whole sentences that stand among the constraints, and say nothing of the input."""
_NODE_COUNT = re.compile(
    r"The number of nodes (?:in|of) ((?:the )?(?:linked |binary )?\w+) is (?:in the )?(\w+)"
)
_PREAMBLE = re.compile(
    r"^(?:it(?: is|'s) (?:also )?guaranteed|(?:you (?:may|can) )?assume)(?: that)?:? ", re.I
)
_CALLS = re.compile(
    r"(?:at most|no more than|up to|exactly),? (\d[\d ^*()]*) (?:\w+ )?"
    r"(?:calls|operations|queries)"
    r"|\bcalls(?: (?:of|to) [\w()]+)? (?:is|will be) "
    r"(?:between|in the range) \[\d+, (\d[\d ^*]*)\]",
    re.I,
)
_CALL_WORDS = re.compile(
    r"a|all|and|are|be|both|combined|considering|each|for|functions?|in|is|made|methods?|number|of"
    r"|or|performed|separately|the|there|to|total|will",
    re.I,
)
"""What a limit on calls may be wrapped in, beside the methods' names."""


def read_constraints(
    description: str, signature: Signature | None, examples: Sequence[Case]
) -> Constraints:
    """Return what the description says of valid inputs.

    A sentence that is not understood whole, or that an example contradicts, is left in `unread`.
    """
    return _constraints(
        description, signature, _Examples(show([case.args for case in examples], None), examples)
    )


@dataclass(frozen=True)
class _Examples:
    text: str
    cases: Sequence[Case] = field(compare=False)


@lru_cache(maxsize=256)  # a benchmark reads each description once for every bug
def _constraints(description: str, signature: Signature | None, known: _Examples) -> Constraints:
    text, examples = sentences.split(description), known.cases
    stated = [each for each in (*text.listed, *text.promised) if _is_condition(each)]
    if signature is None or signature.kind == "program":
        return Constraints(tuple(stated))
    signature = typed(signature, [case.args for case in examples])
    shown = [given for case in examples for given in named(signature, case.args)]
    prose = [each for each in text.prose if len(each) <= _LONGEST_SENTENCE]
    scope = Scope(signature, text.example_names)
    scope.directed = bool(re.search(r"(?<![\w-])(?:directed|unidirectional)", description))
    scope.backwards = bool(re.search(r"\bdigits\b[^.]{0,80} in reverse", description))
    scope.adopt(_strangers(text.listed), " ".join((*prose, *stated)))
    flattened = not any("^" in each for each in text.listed)
    clean = {
        each: _PREAMBLE.sub("", restore_powers(each) if flattened else each) for each in stated
    }

    rules: list[Rule] = []
    unread: list[str] = []
    limits = []
    for source, reading in _readings(clean, prose, scope):
        if signature.kind == "design" and (limit := _call_limit(clean.get(source, ""), scope)):
            limits.append(limit)
            if not _only_limits_calls(clean[source], signature):
                unread.append(source)
            continue
        held = [rule for first in reading or () if (rule := _borne_out(first, shown))]
        if reading is None or len(held) < len(reading):
            unread.append(source)
        rules += held
    wording = " ".join(prose)
    return Constraints(
        unread=tuple(dict.fromkeys(unread)),
        rules=tuple(dict.fromkeys(rules)),
        calls=min(limits, default=None),
        negatives=bool(re.search(r"(?<!non-)(?<!not )(?<!no )\bnegative", wording, re.I)),
        empties=bool(re.search(r"(?<!non-)(?<!not )(?<!never )(?<!not be )\bempty", wording, re.I)),
        matrices=bool(re.search(r"\b(?:matrix|matrices|grid)\b", wording, re.I))
        and not re.search(r"\b[jr]agged|(?:different|unequal|varying) (?:length|size)", wording),
    )


def _borne_out(rule: Rule, shown: Sequence[Named]) -> Rule | None:
    """Return the rule, or else what its author must have meant, if the examples obey it."""
    meant = rule
    if isinstance(rule, Alphabet):  # "only letters" is often said of words with spaces between
        meant = replace(rule, characters=f"{rule.characters} ")
    elif isinstance(rule, Relation):
        meant = Relation(_as_length(rule.left), rule.comparator, _as_length(rule.right))
    return next((each for each in (rule, meant) if all(map(checker(each), shown))), None)


def _as_length(term: Term) -> Term:
    """Return the term as a length, for a bound on a string that spells no number."""
    if isinstance(term, Apply) and term.operator == "int" and isinstance(term.operands[0], Place):
        return replace(term.operands[0], measure="length")
    return term


def _readings(
    stated: dict[str, str], prose: list[str], scope: Scope
) -> Iterator[tuple[str, list[Rule] | None]]:
    """Yield each sentence with its rules, or with None. Names are learnt before they are used."""
    for sentence in (*prose, *stated):
        yield sentence, define_rows(sentence, scope)
    for source, sentence in list(stated.items()):
        counted = _NODE_COUNT.fullmatch(sentence)
        if counted and scope.structures() and counted[2].isalpha() and not scope.find(counted[2]):
            del stated[source]
            named_one = scope.find(counted[1])
            structure = named_one if isinstance(named_one, Place) else scope.structures(sentence)[0]
            scope.aliases[counted[2]] = scope.length(structure)
        define(sentence, scope)
        define_adjacency(sentence, scope)
    for position, sentence in enumerate(prose):
        for reading in read_prose(sentence, scope, opening=not position):
            yield sentence, reading
    for reading in read_tree_of_edges(" ".join(prose), scope):
        yield "The edges form a tree", reading
    for source, sentence in stated.items():
        yield source, _read(sentence, scope) if len(sentence) <= _LONGEST_SENTENCE else None


def _read(sentence: str, scope: Scope) -> list[Rule] | None:
    """Return the rules of a sentence, or None unless every clause of it is understood."""
    whole = _read_clause(sentence, scope)
    if whole is not None:
        return whole
    rules: list[Rule] = []
    for clause in clauses(sentence):
        reading = _read_clause(clause, scope) if clause != sentence else None
        if not reading:
            return None
        rules += reading
    return rules


def _read_clause(clause: str, scope: Scope) -> list[Rule] | None:
    for reader in (read_formula, read_idiom, read_phrase):
        try:
            return reader(clause, scope)
        except UnreadableFormulaError:
            continue
    if re.fullmatch(r"\S+ ==? \[[\w, ]+\]", clause):
        return define_rows(clause, scope) or None
    # One verb may have two objects, as in "s has only digits and no leading zeros".
    first, joint, second = clause.partition(" and ")
    verb = VERB.search(first)
    if joint and verb and " " in second and not VERB.search(second):
        halves = first.removesuffix(","), f"{first[: verb.end()]} {second}"
        one, other = (_read_clause(half, scope) for half in halves)
        return one + other if one and other else None
    return None


def _is_condition(sentence: str) -> bool:
    return not _NO_CONDITION.fullmatch(sentence)


def _only_limits_calls(sentence: str, signature: Signature) -> bool:
    names = {signature.name, *(method.name for method in signature.methods)}
    rest = re.findall(r"\w+|[^\s,:()]", _CALLS.sub(" ", sentence, count=1))
    return all(word in names or _CALL_WORDS.fullmatch(word) for word in rest)


def _call_limit(sentence: str, scope: Scope) -> int | None:
    found = _CALLS.search(sentence)
    try:
        limit = read_term(found[1] or found[2], scope) if found else None
    except UnreadableFormulaError:
        return None
    return int(limit.value) if isinstance(limit, Number) else None


def _strangers(listed: Sequence[str]) -> list[tuple[str, bool]]:
    """Return the formulas' undefined names, each with whether it is used as a sequence."""
    formulas = " ; ".join(each for each in listed if re.search(COMPARATOR, each))
    sequences = re.findall(r"\b([A-Za-z_]\w*)(?=\[|\.length|\.size)|len\((\w+)\)", formulas)
    used = {name: True for pair in sequences for name in pair if name}
    defined = {*re.findall(r"\b(\w+) ==", formulas), *re.findall(r"== (\w+)", formulas)}
    for name in re.findall(r"[<,]=? ([A-Za-z_]\w*)(?= <|,| ;|$)", formulas):
        if name not in defined:
            used.setdefault(name, False)
    return list(used.items())
