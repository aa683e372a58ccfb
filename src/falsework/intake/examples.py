"""Read examples written as `Input:` and `Output:`, before any signature is known."""

import re
from dataclasses import dataclass, field

from falsework.core.task import Script
from falsework.core.values import Value
from falsework.intake.literals import LiteralReader, UnreadableError
from falsework.intake.samples.output_end import is_clearly_remark, split_output
from falsework.intake.tables import with_tables_spelled

_LEAD = r"(?:^[ \t]*+(?:[-*•]|\d++[.)])?[ \t]*+(?:example[ \t]*+#?\d*+[ \t]*+[:.][ \t]*+)?)"
_KIND = r"(?:(?:sample|example|expected|test)[ \t]++)?"
_COLON = r"(?:[ \t]*+#?\d++)?[ \t]*+(?::|$)"
_EXPECTED = r"expected(?:[ \t]++(?:output|result|answer))?"
_INPUT = re.compile(rf"{_LEAD}{_KIND}inputs?{_COLON}", re.I | re.M)
_OUTPUT = re.compile(
    rf"{_LEAD}(?:{_KIND}outputs?|{_EXPECTED}|result|answer){_COLON}"
    r"|(?:[-=]>|→)?[ \t]{0,80}+(?:expected )?output[ \t]*+:",
    re.I | re.M,
)
_OTHER_LABEL = re.compile(
    r"^([ \t]*+(?:[-*•][ \t]++)?)"
    r"(?:(Input|Output|INPUT|OUTPUT)[ \t]*+(?:[-=]>|→|=|[-–] )|(In|Out|输入|输出|解释)[ \t]*+:)",
    re.M,
)
_LABELS = {"In": "Input", "Out": "Output", "输入": "Input", "输出": "Output", "解释": "Explanation"}
_VALUE = r"""(?:[-\d\[({"']|(?i:true|false|null|none)\b)"""
# A judge's verdict, or a bug report, shows the wrong output and then the right one.
_OBSERVED = re.compile(
    r"^[ \t]*+(?:(?:(?:actual|your|my|current|wrong) )?(?:output|result|answer)|actual|got|stdout"
    rf"|use testcase){_COLON}(?:.*+\n){{1,12}}?(?=[ \t]*+{_EXPECTED}{_COLON}\s*+{_VALUE})",
    re.I | re.M,
)
_LONE_OUTPUT = re.compile(rf"{_LEAD}{_KIND}output[ \t]*+:\s*+({_VALUE}.{{0,30}})", re.I | re.M)
_COMMENT = r"(?:#|//)[^\n]*"
_OUTPUT_END = rf"[ \t]*+[.;]?[ \t]*+(?:{_COMMENT}|\([^\n]*\)\.?|(?i:expla\w+)\b[^\n]*)?(?:\n|\Z)"
_MORE_DATA = r"""[ \t]*+[-\d\[\]"., ]*[\d\]"][ \t]*+(\n|\Z)"""
_SEPARATOR = rf"[ \t]*+(?:[,;.]?[ \t]*+(?:{_COMMENT})?(?=\n|\Z)|[,;]|and\b|(?=\w+ *=))"
_LONE_WORD = r"\s*(?!(?i:str|string|text|word)\b)([A-Za-z]\w*)[ \t]*(?=\n|\Z)"
_NAMED_NODE = r"(?i)\s*(?:intersected at|tail connects to node index) '?(-?\d+)'?"
_NO_NODE = r"(?i)\s*no (intersection|cycle)\b"
_PARAGRAPH = r"[ \t]*+\n*+(.++(?>(?:\n(?!\W*+(?i:expla|example|note|constraint)).++)*))"
_DATA = re.compile(r"""^[ \t]*+[-\d\[({"']|=\s*+[-\d\[({"']""", re.M)


class Word(str):
    """Text without quotes, which is a value only where the signature asks for a string."""


@dataclass(frozen=True)
class Example:
    """A call and its result, as a description or a tests file writes them."""

    name: str
    arguments: tuple[tuple[str | None, Value], ...]
    """Each with its name, where one was written."""
    expected: Value
    function: str | None = None
    """Where the example is written as a call."""
    kept: tuple[str, list[Value]] | None = None
    """For `2, nums = [1,2,_]`: the argument that is changed, and its items that count."""
    verbatim: bool = False
    """It is a doctest, which passes only if the result is shown just so."""
    as_printed: bool = False
    """The result is written as `print` shows it."""

    @property
    def called(self) -> list[str] | None:
        """The names in a design class's call list, if that is what this is."""
        match [value for _, value in self.arguments], self.expected:
            case [[str(first), *_] as names, [*calls]], [None, *_] if (
                first.isidentifier()
                and len(names) == len(calls)
                and all(isinstance(name, str) for name in names)
            ):
                return list(names)
        return None


@dataclass
class FoundExamples:
    """What a text holds. Whatever looks like an example is an example, a script or a warning."""

    examples: list[Example] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def extend(self, other: "FoundExamples") -> None:
        self.examples += other.examples
        self.scripts += other.scripts
        self.warnings += other.warnings

    def skip(self, name: str, reason: object) -> None:
        """Warn that an example cannot be used."""
        self.warnings.append(f"Could not use {name}: {reason}.")


def labelled_examples(text: str, language: str = "python", printed: bool = False) -> FoundExamples:
    """Return the examples under `Input:` and `Output:` labels, or in a table.

    With `printed`, an output is the text that the function prints, and need not be a value.
    """
    findings = FoundExamples()
    text = _OTHER_LABEL.sub(_usual_label, with_tables_spelled(text))
    labels = list(_INPUT.finditer(text))
    _name_lone_outputs(text[: labels[0].start()] if labels else text, findings)
    ends = [label.start() for label in labels[1:]] + [len(text)]
    number = 0
    for label, end in zip(labels, ends, strict=False):
        block = _OBSERVED.sub("", text[label.end() : end])
        reader = LiteralReader(block, language=language)
        name = f"example {number + 1}"
        try:
            findings.examples.append(_example(name, reader, printed))
            if not re.search(rf"(?im)^\W*{_EXPECTED}", block[: reader.position][-200:]):
                _name_lone_outputs(block[reader.position :], findings)
        except UnreadableError as reason:
            paragraph = block.strip().split("\n\n")[0]
            if not _DATA.search("\n".join(_OUTPUT.split(paragraph))):
                continue  # it describes the input in words
            findings.skip(name, reason)
        number += 1
    return findings


def _usual_label(found: re.Match[str]) -> str:
    return f"{found[1]}{found[2] or _LABELS[found[3]]}: "


def _name_lone_outputs(text: str, findings: FoundExamples) -> None:
    """Warn of each `Output:` that has no `Input:`."""
    for found in _LONE_OUTPUT.finditer(text):
        findings.skip(f"the example whose output is `{found[1]}`", "no `Input:` stands before it")


def _example(name: str, reader: LiteralReader, printed: bool) -> Example:
    arguments: list[tuple[str | None, Value]] = []
    while not _takes_output_label(reader):
        if reader.sees(r"\s*\Z"):
            raise UnreadableError("it has no `Output:`")
        arguments.append(_argument(reader))
        if not (reader.take(_SEPARATOR) or reader.sees(_OUTPUT)):
            raise UnreadableError("its input is not a list of values")
    if printed:
        return Example(name, tuple(arguments), _printed_text(reader))
    expected = _output(reader)
    kept = _kept(reader, expected)
    if not reader.take(_OUTPUT_END) or reader.sees(_MORE_DATA):
        raise UnreadableError("its output is not one value")
    return Example(name, tuple(arguments), expected, kept=kept)


def _printed_text(reader: LiteralReader) -> str:
    """Read the lines of an output, up to the first that may be a remark."""
    paragraph = reader.take(_PARAGRAPH)
    if paragraph is None:
        raise UnreadableError("its output is empty")
    lines, rest = split_output(paragraph[1].split("\n"), frozenset())
    if not is_clearly_remark(lines, rest):
        raise UnreadableError("it is not clear where its output ends")
    text = "\n".join(lines)
    quoted = re.fullmatch(r""" *+(["'])(.*)\1""", text)
    return quoted[2].replace("\\n", "\n") if quoted else text


def _output(reader: LiteralReader) -> Value:
    """Read the expected value. A list's node may be given in words, by value or by position."""
    if named := reader.take(_NAMED_NODE):
        return int(named[1])
    if absent := reader.take(_NO_NODE):
        return -1 if absent[1].lower() == "cycle" else None
    return _argument(reader)[1]


def _takes_output_label(reader: LiteralReader) -> bool:
    reader.take(r"\s*\n")
    return reader.take(_OUTPUT) is not None


def _argument(reader: LiteralReader) -> tuple[str | None, Value]:
    start = reader.position
    try:
        return reader.argument()
    except UnreadableError:
        reader.position = start
        name = reader.take(r"\s*(\w+) *=")
        if word := reader.take(_LONE_WORD):
            return name[1] if name else None, Word(word[1])
        raise


def _without_blanks(items: str) -> str:
    """Return `[1,2,_,_]` as `[1,2]`."""
    return items[:-1].rstrip(" \t_,") + "]"


def _kept(reader: LiteralReader, count: Value) -> tuple[str, list[Value]] | None:
    """Read the `, nums = [1,2,_]` after a count: the argument's name, and the items that count."""
    found = reader.take(r"[ \t]*,[ \t]*(\w+)[ \t]*=[ \t]*(\[[^\n]*\])")
    if not found:
        return None
    items = LiteralReader(_without_blanks(found[2])).value()
    if type(count) is not int or not 0 <= count <= len(items):
        raise UnreadableError("its output is not a count and the items that count")
    return found[1], items[:count]
