"""Read examples written as calls: doctests, and lines such as `f(1) => 2`."""

import re
import textwrap
from collections.abc import Collection

from falsework.core.values import Value
from falsework.intake.examples import Example, FoundExamples
from falsework.intake.literals import LiteralReader, UnreadableError

PROMPT = re.compile(
    r"^(?P<indent>[ \t]*)>>>[ \t]*(?P<source>.*(?:\n[ \t]*\.\.\.(?: .*)?$)*)"
    r"(?P<want>(?:\n(?![ \t]*(?:>>>|$|\"\"\"|\*/)).*)*)",
    re.M,
)
_CALL = re.compile(r"(?<![\w.])(?:\w+(?:\(\))?\.)?([A-Za-z_]\w*)\(")
_ARROW = r"={1,3}>|-{1,2}>|[➞→⇒⟶]|={1,3}"
_VERB = r"(?:(?:should|must|will|would) )?(?:returns?|gives?|yields?|equals?|be|is)\b:?"
_CONNECTOR = re.compile(rf"[ \t]*+(?:(?:#|//)[ \t]*+)?(?P<sign>{_ARROW}|{_VERB})[ \t]*")
_WORKING = r"(?=[-+*/\d() .]*+=)[-+*/\d() .]*\d[ )]*+[-+*/][-+*/\d() .]++=[ \t]*"
_ENDING = (
    r"(?m)[ \t]*+(?:[.;,]?[ \t]*+(?:$|#|//|\"\"\"|\*/)|\.[ \t]+[A-Z]|\([A-Za-z]"
    r"|,?[ \t]*(?:because|since)\b|(?:[,;]|,?[ \t]*and)[ \t]+\w+\()"
)
_OPENING = re.compile(
    r"""(?:^[\s*•#/"-]*(?:\d+[.)])?|[,:;.]|\b(?:assert|for|so|thus|and|examples?|calling))\s*$""",
    re.I,
)
_COMPLAINT = re.compile(
    r"\b(?:currently|now|bugs?|buggy|wrong\w*|incorrect\w*|instead|but|actual\w*|got)\b", re.I
)
_FOR = re.compile(r"^[ \t*-]*For (?=\w+ *=)", re.M)
_PAIR = re.compile(
    r"""^[ \t]*+(?:[-*•] )?(-?[\d\[("'].{0,200}?(?:[-=]>|[➞→⇒⟶]) *+"""
    r"""(?:[-\d\[("']|(?i:true|false)\b).*)""",
    re.M,
)
_SHOULD_BE = r",?[ \t]{0,80}+the (?:output|result|answer) (?:should be|is):?"


def call_examples(text: str, names: Collection[str], language: str, earlier: int) -> FoundExamples:
    """Return examples such as `f(1) == 2`, numbered after the text's `earlier` examples."""
    text = PROMPT.sub("", text)
    findings, of_other_functions = FoundExamples(), FoundExamples()
    equations = []
    for call in _CALL.finditer(text):
        before = text[max(0, call.start() - 200) : call.start()].rpartition("\n")[2]
        if not _OPENING.search(before):
            continue
        line = text[call.start() : call.start() + 200].partition("\n")[0]
        name = f"the example `{textwrap.shorten(line, 60, placeholder='...')}`"
        reader = LiteralReader(text, call.end(), language)
        try:
            arguments = reader.arguments()
            connector = reader.take(_CONNECTOR)
            # Beside other examples, `f(2) = 3` is a step in an explanation.
            if not connector or (earlier and connector["sign"] == "="):
                continue
            if _COMPLAINT.search(before) and not connector["sign"].startswith(("should", "must")):
                raise UnreadableError("it may show the bug, not the right answer")
            expected = _result(reader)
        except UnreadableError as reason:
            if call[1] in names and _promises_a_value(line):
                findings.skip(name, reason)
            continue
        if call[1] in names:
            label = f"example {earlier + len(findings.examples) + 1}"
            findings.examples.append(Example(label, tuple(arguments), expected, call[1]))
            if connector["sign"] == "=":
                equations.append(findings.examples[-1])
        elif connector["sign"] != "=":
            of_other_functions.skip(name, f"the file defines no `{call[1]}`")
    _drop_recurrences(findings, equations, text)
    findings.extend(_sentences(text, language, earlier + len(findings.examples)))
    return findings if earlier or findings.examples or findings.warnings else of_other_functions


def bare_pairs(text: str) -> FoundExamples:
    """Return a warning for a line such as `[1, 2] -> 3`: an example, or an edge of a graph."""
    findings = FoundExamples()
    if pair := _PAIR.search(text):
        name = f"the line `{textwrap.shorten(pair[1][:200], 60, placeholder='...')}`"
        findings.skip(name, "if it is an example, write it with `Input:` and `Output:`")
    return findings


def plain_call(name: str, source: str, want: str, names: Collection[str], language: str) -> Example:
    """Return one prompt of a session as an example, if it is a call with literal values."""
    reader = LiteralReader(source, language=language)
    call = reader.take(_CALL)
    # A method of a named object depends on what the session did to that object.
    if not call or call[1] not in names or re.match(r"\w+\.", call[0]):
        raise UnreadableError("it is not a plain call of the function")
    arguments = tuple(reader.arguments())
    if reader.take(_CONNECTOR) and want != "False":
        return Example(name, arguments, _result(reader), call[1])
    if not reader.sees(r"[ \t;]*(?:#(?! *doctest).*)?\Z"):
        raise UnreadableError("it is not a plain call of the function")
    reader = LiteralReader(want, language=language)
    expected = reader.value() if want else None
    if not reader.sees(r"[ \t]*(?:#.*)?(?:\Z|\n\s*(?!True|False|None)[A-Za-z])"):
        raise UnreadableError("its output is not one value")
    return Example(name, arguments, expected, call[1])


def _result(reader: LiteralReader) -> Value:
    reader.take(_WORKING)
    value = reader.value()
    if not reader.sees(_ENDING):
        raise UnreadableError("its result is not one value")
    return value


def _promises_a_value(line: str) -> bool:
    """Return whether a line is a broken example, not a formula such as `f(n) = f(n - 1) + 1`."""
    after = rf"""\){_CONNECTOR.pattern}(?:[-\d\[({{"']|(?i:true|false|none)\b)"""
    return bool(re.search(after, line)) and not re.match(r"\w+\([a-z]\w*[^)]*\) *= ", line)


def _drop_recurrences(findings: FoundExamples, equations: list[Example], text: str) -> None:
    """Remove examples that are terms of a formula.

    `f(1) = 3` beside `f(n) = ...` may define a sequence, of which `f` returns a whole list.
    """
    lists = {e.function for e in findings.examples if isinstance(e.expected, list)}
    defined = lists.intersection(re.findall(r"\b(\w++)\([a-z]\w*+\) *+=", text))
    terms = {id(e) for e in equations if e.function in defined and not isinstance(e.expected, list)}
    for example in findings.examples:
        if id(example) in terms:
            findings.skip(example.name, "it reads as a term of a formula, not as a call")
    findings.examples = [example for example in findings.examples if id(example) not in terms]


def _sentences(text: str, language: str, count: int) -> FoundExamples:
    """Return examples such as `For n = 3 the output should be 6.`"""
    findings = FoundExamples()
    for number, opening in enumerate(_FOR.finditer(text), count + 1):
        reader = LiteralReader(text, opening.end(), language)
        if not reader.sees(rf".*{_SHOULD_BE}"):
            continue
        try:
            arguments = [reader.argument()]
            while not reader.take(_SHOULD_BE):
                reader.take(r"[ \t]*(?:,|and\b)")
                arguments.append(reader.argument())
            example = Example(f"example {number}", tuple(arguments), _result(reader))
            findings.examples.append(example)
        except UnreadableError as reason:
            findings.skip(f"example {number}", reason)
    return findings
