"""Choose which of a file's functions or classes is the one meant."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from falsework.core.signature import LEETCODE_CLASS, Signature
from falsework.errors import InputError
from falsework.intake.bind_examples import fit
from falsework.intake.examples import Example
from falsework.languages import Definition

_NODE_CLASSES = ("ListNode", "TreeNode", "Node")
_MOST_EXAMPLES = 50


class AmbiguousEntry(InputError):
    """Several functions may be the one that is meant."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.names = list(dict.fromkeys(names))


def named_entry(signatures: Sequence[Signature], function: str, file: str) -> Signature:
    """Return the entry point that `--function` names, or raise `InputError` with the choices."""
    wanted = function.strip().removesuffix("()").replace("::", ".")
    found = [s for s in signatures if s.qualified == wanted]
    found = found or [s for s in signatures if s.name == wanted]
    if len({signature.qualified for signature in found}) == 1:
        return found[-1]  # a later definition replaces an earlier one
    if found:
        raise _ambiguous(found, file)
    choices = f"Give --function one of: {_listed(signatures)}." if signatures else "It has none."
    raise InputError(f"{file} has no function or class `{function}`. {choices}")


def choose_entry(
    signatures: Sequence[Signature],
    definitions: Sequence[Definition],
    examples: Sequence[Example],
    description: str,
    tests: str,
    file: str,
) -> tuple[Signature, str | None]:
    """Return the likeliest entry point, with a warning if it is a guess.

    One kind of evidence after another narrows the choice.
    """
    classes = {s.name: s for s in signatures if s.kind == "design"}
    for example in examples:
        if example.called and example.called[0] in classes:
            return classes[example.called[0]], None
    callables = [_as_method(s, classes) for s in signatures if s.kind != "design"]
    choices = [s for s in callables if not s.name.startswith("__")] or list(classes.values())
    if not choices:
        raise InputError(
            f"{file} defines no function. Put the code in one, and name it with --function."
        )
    tested = {*re.findall(r"(?<!def )\b(\w++)\s*+\(", tests)}
    tested |= {*re.findall(r"check\((\w+)\)", tests)}
    shown = {example.function for example in examples}
    words = set(re.findall(r"\w+", description))
    unnamed = [example for example in examples if example.function is None][:_MOST_EXAMPLES]
    evidence: list[Callable[[Signature], int]] = [
        lambda s: not (s.name.startswith("test_") and not s.parameters),
        lambda s: s.name in tested,
        lambda s: s.name in shown,
        lambda s: s.owner not in _NODE_CLASSES and (s.name != "main" or bool(s.parameters)),
        lambda s: sum(fit(e, s) for e in unnamed),
        lambda s: s.name in words and _is_named(s.name, description),
        lambda s: s.owner == LEETCODE_CLASS,
    ]
    for score in evidence:
        choices = _best(choices, score)
    rivals = {signature.name for signature in callables if signature.name != "main"}
    callers = [d for d in definitions if d.name in rivals and not d.name.startswith("test_")]
    if design := _stateful_class(choices, classes):
        return design, None
    called = {name for d in callers for name in d.mentions - {d.name}}
    choices = _best(choices, lambda s: s.name not in called)
    choices = _best(choices, lambda s: not s.name.startswith("_"))
    # LeetCode's own stub is the method with annotations.
    choices = _best(choices, lambda s: s.owner == LEETCODE_CLASS and bool(s.returns.spelled))
    if len({choice.qualified for choice in choices}) == 1:
        return choices[-1], None  # of overloads, a language lists the likeliest last
    # A submission has one entry point. The rest are drafts, named after it or left above it.
    if not all(s.owner == LEETCODE_CLASS and any(fit(e, s) for e in examples) for s in choices):
        raise _ambiguous(choices, file)
    guess = _best(choices, lambda s: all(other.name.startswith(s.name) for other in choices))[-1]
    doubt = f"The examples suit {_listed(choices)}. Taking {guess.name}; --function names another."
    return guess, doubt


def _as_method(signature: Signature, classes: dict[str, Signature]) -> Signature:
    """Return a function that takes `self` as a method, which has lost its indentation."""
    stray = signature.owner is None and re.match(r"def \w+\(self\b", signature.stub)
    if not (stray and LEETCODE_CLASS in classes):
        return signature
    return replace(
        signature, owner=LEETCODE_CLASS, stub=f"class {LEETCODE_CLASS}:\n    {signature.stub}"
    )


def _best(choices: list[Signature], score: Callable[[Signature], int]) -> list[Signature]:
    """Return the choices with the highest score."""
    scores = [score(choice) for choice in choices]
    top = max(scores)
    return [choice for choice, earned in zip(choices, scores, strict=True) if earned == top]


def _is_named(name: str, description: str) -> bool:
    """Return whether the description names a function. A plain word must be marked as code."""
    word = re.escape(name)
    if re.search(r"_|\d|[a-z][A-Z]", name):
        return bool(re.search(rf"\b{word}\b", description))
    marked = (
        rf"\b{word}\(|`{word}`|>{word}<|\b(?:function|method) {word}\b|\b{word} (?:function|method)"
    )
    return bool(re.search(marked, description))


def _stateful_class(choices: list[Signature], classes: dict[str, Signature]) -> Signature | None:
    """Return the choices' class, if its methods work together or need a constructed object."""
    owners = {choice.owner for choice in choices}
    design = classes.get(choices[0].owner or "") if len(owners) == 1 else None
    if design is None:
        return None
    needs_arguments = any(parameter.required for parameter in design.parameters)
    return (
        design if needs_arguments or (len(choices) > 1 and design.name != LEETCODE_CLASS) else None
    )


def _ambiguous(choices: Sequence[Signature], file: str) -> InputError:
    return AmbiguousEntry(
        f"{file} has several functions, and nothing says which is meant. "
        f"Give --function one of: {_listed(choices)}.",
        [choice.qualified for choice in choices],
    )


def _listed(signatures: Sequence[Signature]) -> str:
    names = list(dict.fromkeys(signature.qualified for signature in signatures))
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
