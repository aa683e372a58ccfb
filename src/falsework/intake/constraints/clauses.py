"""Cut a sentence into clauses, so that each must be understood by itself."""

import re
from itertools import pairwise

from falsework.intake.constraints.formulas import COMPARATOR

_AUXILIARY = r"(?:will|must|may|can|does|do)(?: not| never| always| only)?|doesn't|don't"
_MAIN = r"is|are|has|have|(?:consist|contain|represent|form|occur|appear|exist|exceed)s?|equals"
VERB = re.compile(rf"\b(?:(?:{_AUXILIARY}) \w+|{_MAIN})\b", re.I)

_QUOTED = re.compile(r"'[^']{1,8}'|\"[^\"]*\"")
_SURE_JOINT = re.compile(r"; (?:and )?|, and (?!/)")
_JOINT = re.compile(r" and (?!/)|, ")
"""It may also stand inside a clause, between the members of a list."""
_SINGULAR = re.compile(r"\w+s\b")
_RELATIVE = re.compile(r"\b(?:that|which) $")
_PRONOUN = re.compile(r"^(?:it|they) ", re.I)


def clauses(sentence: str) -> list[str]:
    """Return the sentence's clauses, each with a subject.

    "s is sorted and has no repeats" gives "s is sorted" and "s has no repeats". Clauses that are
    joined in any other way than by "and", a comma or a semicolon stay together.
    """
    masked = _masked(sentence)
    heads = sorted([*_verbs(masked), *re.finditer(COMPARATOR, masked)], key=re.Match.start)
    found, start = [], 0
    for head, following in pairwise(heads):
        if joint := _joint_between(head, following, masked):
            found.append(sentence[start : joint.start()])
            start = joint.end()
    found.append(sentence[start:])
    for at in range(1, len(found)):
        predicate, verb = _PRONOUN.sub("", found[at]), VERB.search(found[at - 1])
        if verb and VERB.match(predicate):
            found[at] = found[at - 1][: verb.start()] + predicate
    return found


def is_one_clause(text: str) -> bool:
    """Return whether the text makes at most one statement."""
    return len(_verbs(_masked(text))) <= 1


def _joint_between(
    head: re.Match[str], next_head: re.Match[str], text: str
) -> re.Match[str] | None:
    """Return what parts the clauses of two verbs or comparators, if that is certain."""
    if sure := list(_SURE_JOINT.finditer(text, head.end(), next_head.start())):
        return sure[-1]
    joints = list(_JOINT.finditer(text, head.end(), next_head.start()))
    if not joints:
        return None
    # In "k is in xs and ys and zs are sorted", `ys` could belong to either clause.
    has_no_list_as_subject = _SINGULAR.match(next_head[0]) or joints[-1].end() == next_head.start()
    return joints[-1] if len(joints) == 1 or has_no_list_as_subject else None


def _verbs(text: str) -> list[re.Match[str]]:
    """Return the verbs that begin a statement. One after "that" goes on with the same one."""
    return [verb for verb in VERB.finditer(text) if not _RELATIVE.search(text[: verb.start()])]


def _masked(text: str) -> str:
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
