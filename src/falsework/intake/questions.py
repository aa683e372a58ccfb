"""Read the example in a question or a bug report: a call, and further on what was expected."""

import re
from collections.abc import Collection, Iterator

from falsework.intake.examples import Example, FoundExamples
from falsework.intake.literals import LiteralReader, UnreadableError

_EXPECTED = re.compile(
    r"(?i)\b(?:(?:expected|desired|correct)(?: (?:output|result|answer))?(?: is| should be)?"
    r"|I (?:would |was )?(?:expect(?:ed|ing)?|want(?:ed)?)(?: (?:it )?to (?:get|see"
    r"|print|return|be))?"
    r"|(?:it|this|that|which|output|result) should (?:be|print|return|give|output))\b[ \t]*+:?\s*+"
)
_ENDING = r"(?m)(?:[ \t]*+[.,;]?[ \t]*+$|[.,;]? +(?:but|and|instead|not)\b|\. +[A-Z])"
_CALL = re.compile(r"(?<![\w.])(?:\w+\(\)\.)?(\w++)\(")


def reported_examples(text: str, code: str, names: Collection[str], language: str) -> FoundExamples:
    """Return an example for each expected value that one call, and only one, stands before.

    A question that shows no call and expects one value is about the only call in the code.
    """
    found = FoundExamples()
    promises = list(_EXPECTED.finditer(text))
    start = 0
    for promise in promises:
        calls = dict(_calls(text[start : promise.start()], names, language))
        if not calls and len(promises) == 1:
            calls = dict(_calls(text, names, language)) or dict(_calls(code, names, language))
        start = promise.end()
        reader = LiteralReader(text, promise.end(), language)
        try:
            expected = reader.value()
        except UnreadableError:
            continue  # it is said in words
        name = f"example {len(found.examples) + len(found.warnings) + 1}"
        if len(calls) != 1:
            found.skip(name, "no single call with plain values stands before what it expects")
        elif not reader.sees(_ENDING):
            found.skip(name, "what it expects is not one value")
        else:
            (call,) = calls.values()
            found.examples.append(
                Example(name, call.arguments, expected, call.function, as_printed=True)
            )
    return found


def _calls(text: str, names: Collection[str], language: str) -> Iterator[tuple[str, Example]]:
    """Yield each call with literal arguments, under a key that repeats of it share."""
    for call in _CALL.finditer(text):
        if call[1] in names and not text.endswith("def ", 0, call.start()):
            try:
                arguments = tuple(LiteralReader(text, call.end(), language).arguments())
            except UnreadableError:
                continue
            if arguments:
                yield repr((call[1], arguments)), Example("", arguments, None, call[1])
