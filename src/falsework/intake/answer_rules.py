"""Read from a description's wording how answers are compared."""

import re
from collections.abc import Sequence

from falsework.core.signature import Signature
from falsework.core.task import Answers
from falsework.core.values import Value
from falsework.intake.bind_examples import NODES
from falsework.intake.examples import Example

_ANSWER = r"\b(?:return\w*|answers?|outputs?|results?|print\w*)\b"
_FREELY = r"\b(?:any|arbitrary|no particular|whatever) order\b"
_ANY_ORDER = re.compile(
    rf"(?<!not ){_ANSWER}(?:(?!\b(?:if|can be (?!returned)|after|by)\b).)*{_FREELY}"
    rf"|{_FREELY}.*\b(?:accepted|fine|acceptable)"
    rf"|^(?=.*{_ANSWER}|\W*(?:the )?order (?:does|is)).*\border\b.*"
    r"(?:(?:not|n't) (?:matter|important|significant)|irrelevant|unimportant|arbitrary\W*$)"
)
_REORDERED = re.compile(r"order of .* (?:may|can) be changed")
_ALL_GROUPS = re.compile(
    r"\breturn\b.*\ball\b.*\b(?:pairs|triplets|combinations|permutations|subsets)"
)
_ORDER_WORDS = re.compile(r"order|sort|ascending|descending|lexicograph|first|smallest|largest")
_WITHIN = re.compile(r"\b(?:in|within|inside) (?:the (?:lists|groups|arrays)|each \w+) ")
_GROUPS = re.compile(r"\b(?:group|combination|subset|triplet|quadruplet|component)s?\b")
_MANY = re.compile(
    r"(?<!not )\b(?:return|print|output)s? (?:any(?! order)|either(?! true| false)(?!.* or ))\b"
    r"|\b(?:return|print|output)\b.*\bany (?:one )?of (?:them|the(?:se|m)?)\b(?!.*\b(?:is|are)\b)"
    r"|\bany (?:valid |such |correct )?(?:answer|solution|one|of them)\b.*\b(?:accepted|will do)"
    r"|\b(?:multiple|many|several) (?:\w+ )?(?:answers|solutions)\b.*\b(?:accepted|any)\b"
)
_RANDOM = re.compile(
    r"\b(?:return|print|output)s? (?:(?:an? |the )?(?:uniform\w* )?(?:random|arbitrary)\b(?! order)"
    r"|.*\b(?:random(?:ly)? shuffl|random permutation))"
)
_ALSO_RIGHT = re.compile(
    r"\balso (?:be )?(?:an? )?(?:considered )?(?:accepted|(?:valid|correct|possible) answer)"
    r"|\b(?:another|other|one) (?:\w+ )?(?:accepted|valid|correct|possible) (?:answer|output)"
)
_IN_PLACE = re.compile(r"\bin[- ]?place\b(?! of)|(?:not|n't) return anything|\bmutates?\b")
_TOLERANCE = re.compile(
    r"(?:within|error|differ\w*|tolerance|precision)\b.{0,60}?\b(?:10\^?\(?-|1e-|10\*\*-)(\d\d?)"
)
_SUBJECT = re.compile(r"\b(?:an?|the|each|every|this|some|two|several) \w+")
_OUR_SUBJECT = re.compile(r"\b(?:function|method|program|code|solution|algorithm|class|you|your)\b")
_GIVEN = re.compile(r"\b(?:given|provided|helper|api)\b")
_PRINTS = re.compile(r"(?i)\b(?:print|display)(?:s|ed|ing)?\b")


def says_to_print(text: str) -> bool:
    """Return whether a function is described as printing its answer."""
    return bool(_PRINTS.search(text)) and not re.search(
        r"(?i)(?<!not )(?<!n't )(?<!than )\breturns?\b(?! nothing| none)|\bin[- ]?place\b", text
    )


def _has_random_answer(sentence: str, signature: Signature) -> bool:
    """Return whether the code, and not something else such as a sensor, is to answer at random."""
    verb = _RANDOM.search(sentence)
    if verb is None:
        return False
    clause = re.split(r"[,;:]|\bthen\b", sentence[: verb.start()])[-1]
    names = {member.name.lower() for member in (signature, *signature.methods)}
    if names.intersection(re.findall(r"\w+", clause)) or re.search(r"\band $", clause):
        return True
    if _GIVEN.search(clause):
        return False
    return bool(_OUR_SUBJECT.search(clause)) or not _SUBJECT.search(clause)


def read_answers(
    text: str, signature: Signature, examples: Sequence[Example], returns_value: bool
) -> Answers:
    """Return the rules of comparison that `text` states.

    `returns_value` tells whether the code has a `return` with a value.
    """
    text = re.sub(r"(?<=[a-z,])\n[ \t]*(?=[a-z])", " ", text).lower()
    sentences = [s for s in re.split(r"(?<=[.!?])\s+|\n", text) if len(s) < 1000]
    expected = [example.expected for example in examples]
    sentences = list(dict.fromkeys(sentences))
    kept = next((example.kept for example in examples if example.kept), None)
    ordering = [s for s in sentences if _ANY_ORDER.search(s) or (kept and _REORDERED.search(s))]
    if signature.returns.kind in NODES:
        ordering = []
    inner = [s for s in ordering if _WITHIN.search(s)]
    nested = any(isinstance(e, list) and e and isinstance(e[0], list | tuple) for e in expected)
    nested = nested or any(item.kind in ("list", "tuple") for item in signature.returns.items)
    if nested and not ordering and not _ORDER_WORDS.search(text):
        ordering = [s for s in sentences if _ALL_GROUPS.search(s)]
    design = signature.kind == "design"
    asked = " ".join(s for s in sentences if re.search(rf"{_ANSWER}|^\W*(?:find|given)", s))
    scalar = signature.returns.kind in ("int", "float", "bool")
    return Answers(
        any_order=not design and len(ordering) > (len(inner) if nested else 0),
        any_inner_order=bool(
            ordering and (design or (nested and (inner or _GROUPS.search(asked))))
        ),
        many_valid=signature.returns.kind != "bool"
        and (
            any(_MANY.search(s) or _has_random_answer(s, signature) for s in sentences)
            or (not ordering and not scalar and bool(_ALSO_RIGHT.search(text)))
        ),
        tolerance=_tolerance(text, expected),
        in_place=_in_place(text, signature, examples, returns_value),
        counted=kept is not None,
    )


def _in_place(
    text: str, signature: Signature, examples: Sequence[Example], returns_value: bool
) -> int | None:
    """Return the position of the argument that holds the answer, if the function changes one."""
    names = [parameter.name for parameter in signature.parameters]
    mutable = [
        place
        for place, parameter in enumerate(signature.parameters)
        if parameter.type.kind in ("list", "dict", "set", "any", *NODES)
    ]
    if signature.kind != "function" or not mutable:
        return None
    for example in examples:
        if example.kept:
            return names.index(example.kept[0]) if example.kept[0] in names else mutable[0]
    declared = signature.returns.kind == "none"
    said = bool(_IN_PLACE.search(text))
    shown = any(isinstance(example.expected, list | dict) for example in examples)
    silent = not signature.returns.spelled and not returns_value
    if not ((declared and (said or shown)) or (silent and said)):
        return None
    for place in mutable:
        name = re.escape(names[place].lower())
        if re.search(rf"\b(?:modify|into|inside(?: the array)?) {name}\b", text):
            return place
    return mutable[0]


def _tolerance(text: str, expected: Value) -> float:
    """Return the stated tolerance, or else one that suits the examples."""
    if stated := _TOLERANCE.search(text):
        return float(f"1e-{stated[1]}")
    # An answer shown to five places, as LeetCode shows them, was rounded to five places.
    return 1e-5 if re.search(r"\.\d{5}\b", repr(_floats(expected))) else Answers().tolerance


def _floats(value: Value) -> list[float]:
    if isinstance(value, list | tuple):
        return [number for member in value for number in _floats(member)]
    return [value] if isinstance(value, float) else []
