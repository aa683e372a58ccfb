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
    r"same as \d+|^answers? within|^all \w+ are integers$|\?$|extra space|time complexity", re.I
)
_PREAMBLE = re.compile(
    r"^(?:it(?: is|'s) (?:also )?guaranteed|(?:you (?:may|can) )?assume)(?: that)?:? ", re.I
)
_CALLS = re.compile(
    r"(?:at most|no more than|up to|exactly),? (\d[\d ^*()]*) (?:\w+ )?"
    r"(?:calls|operations|queries)|\bcalls\b.* (?:between|in the range) \[\d+, (\d[\d ^*]*)\]",
    re.I,
)


def read_constraints(
    description: str, signature: Signature | None, examples: Sequence[Case]
) -> Constraints:
    """What is stated but not understood, or is contradicted by an example, is left in `unread`."""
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
    stated = [each for each in (*text.listed, *text.promised) if not _NO_CONDITION.search(each)]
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
    """The rule, or else what its author must have meant, if the examples obey it."""
    meant = rule
    if isinstance(rule, Alphabet):  # "only letters" is often said of words with spaces between
        meant = replace(rule, characters=f"{rule.characters} ")
    elif isinstance(rule, Relation):
        meant = Relation(_as_length(rule.left), rule.comparator, _as_length(rule.right))
    return next((each for each in (rule, meant) if all(map(checker(each), shown))), None)


def _as_length(term: Term) -> Term:
    """A bound on a string that spells no number is on its length."""
    if isinstance(term, Apply) and term.operator == "int" and isinstance(term.operands[0], Place):
        return replace(term.operands[0], measure="length")
    return term


def _readings(
    stated: dict[str, str], prose: list[str], scope: Scope
) -> Iterator[tuple[str, list[Rule] | None]]:
    """Each sentence with its rules, or with None. Names are learnt before they are used."""
    for sentence in (*prose, *stated):
        yield sentence, define_rows(sentence, scope)
    for source, sentence in list(stated.items()):
        counted = re.fullmatch(r"The number of nodes (?:in|of) (.*) is (?:in the )?(\w+)", sentence)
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
    for reader in (read_formula, read_idiom, read_phrase):
        try:
            return reader(sentence, scope)
        except UnreadableFormulaError:
            continue
    if rows := re.fullmatch(r"\S+ ==? \[[\w, ]+\]", sentence) and define_rows(sentence, scope):
        return rows
    clauses = re.split(r",? and (?!/)|; ", sentence, maxsplit=1)
    if len(clauses) == 2 and all(" " in clause for clause in clauses):
        first, second = (_read(clause, scope) for clause in clauses)
        return first + second if first and second else None
    return None


def _call_limit(sentence: str, scope: Scope) -> int | None:
    found = _CALLS.search(sentence)
    try:
        limit = read_term(found[1] or found[2], scope) if found else None
    except UnreadableFormulaError:
        return None
    return int(limit.value) if isinstance(limit, Number) else None


def _strangers(listed: Sequence[str]) -> list[tuple[str, bool]]:
    """The names in the formulas that nothing defines, and whether each is used as a sequence."""
    formulas = " ; ".join(each for each in listed if re.search(COMPARATOR, each))
    sequences = re.findall(r"\b([A-Za-z_]\w*)(?=\[|\.length|\.size)|len\((\w+)\)", formulas)
    used = {name: True for pair in sequences for name in pair if name}
    defined = {*re.findall(r"\b(\w+) ==", formulas), *re.findall(r"== (\w+)", formulas)}
    for name in re.findall(r"[<,]=? ([A-Za-z_]\w*)(?= <|,| ;|$)", formulas):
        if name not in defined:
            used.setdefault(name, False)
    return list(used.items())
