"""Read what a file's comments say it should do: a statement, and answers beside calls."""

import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import replace

from falsework.core.values import Value
from falsework.intake.examples import Example, FoundExamples
from falsework.intake.literals import LiteralReader, UnreadableError

_PYTHON_COMMENT = re.compile(
    r"""(?m)^(?P<lines>(?>(?:#.*+\n(?:[ \t]*+\n(?=#))?)+))|^[rR]?(?P<quote>"{3}|'{3})"""
    r"(?P<block>(?s:.*?))(?:(?P=quote)|\Z)"
)
_C_COMMENT = re.compile(
    r"(?m)^(?P<lines>(?>(?://.*+\n(?:[ \t]*+\n(?=//))?)+))|^/\*++(?P<block>(?s:.*?))(?:\*/|\Z)"
)
_FOR_TOOLS = re.compile(r"(?m)^(?:!/.*|.*?(?:@lc |-\*- coding|@author\b).*)\n?")
_PREAMBLE = re.compile(r"\s*+(?:$|#|(?:import|from|package|using)\b)")
_LABELLED = re.compile(
    r"(?im)^\W*+(?:(?:sample|example|expected) )?output\b|\b(?:sample|example) run"
)
_TASK = re.compile(
    r"(?im)(?:^\W*+|[.:)] )(?:you are given|given an?|write an?|your task|find the)\b"
)
_LICENCE = re.compile(r"(?i)\bcopyright\b|\blicen[sc]ed? under\b")
_CODE_LINE = re.compile(
    r"(?m)^[ \t]*+(?:(?:def|for|while|if|elif|class) .*:|return\b[^.\n]*+|print\(.*\)"
    r"|.*\) *+\{|.*[)\]+];)[ \t]*+$"
)

_PRINTS = r"print\(|System\.out\.println\(|(?:std::)?cout *+<< *+"
_CALL = re.compile(
    rf"[ \t]*+(?P<prints>{_PRINTS})?(?:(?:new )?\w+\(\)\.|(?i:s|sol|solution)\.)?(?P<name>\w++)\("
)
_COMMENT_AFTER = re.compile(
    r"""\)?(?: *+<< *+(?:(?:std::)?endl|"\\n"|'\\n'))?;?[ \t]*+"""
    r"(?P<below>\n[ \t]*+)?(?:#|//)(?P<remark>.*)"
)
_PROMISE = re.compile(
    r"(?i)\b(?:should|must) (?:be|print|return|output|give|equal)\b:?"
    r"|\b(?:expect(?:ed|s|ing)?|correct|want(?:ed)?)(?: (?:output|result|answer|value))?(?: is)?\b"
    r" *+[:=]?"
)
_STATEMENT = re.compile(r"(?i) *+(?:(?:outputs?|prints?|returns?|result|answer)\b:?|[=-]*+>|→|==?)")
_COMPLAINT = re.compile(r"(?i)\b(?:wrong|bug|why|got|actual\w*|incorrect|instead|but)\b|\?")
_REMARK_END = r"(?:[.!]?[ \t]*+$|[,;.]? +(?:\(|but\b|because\b|since\b|got\b|not\b))"
_ASSIGNMENT = re.compile(r"[ \t]*+(\w++) *+= *+")
_MOST_LINE = 2000


def comment_statement(code: str, language: str) -> str | None:
    """Return the comment that holds the task: one with samples, or a header that sets a task."""
    pattern = _PYTHON_COMMENT if language == "python" else _C_COMMENT
    header = None
    is_header, end = True, 0
    for comment in pattern.finditer(code + "\n"):
        between = code[end : comment.start()].split("\n")
        is_header, end = is_header and all(map(_PREAMBLE.match, between)), comment.end()
        text = textwrap.dedent(_FOR_TOOLS.sub("", _uncommented(comment))).strip("\n")
        if len(_CODE_LINE.findall(text)) > 2:
            continue  # an earlier attempt, which a blind reference must not see
        if _LABELLED.search(text) and (is_header or re.search(r"(?i)\binput\b", text)):
            return text
        if is_header and _TASK.search(text) and not _LICENCE.search(text):
            header = header or text
    return header


def _uncommented(comment: re.Match[str]) -> str:
    if comment["lines"]:
        return re.sub(r"(?m)^(?:#|//)", "", comment["lines"])
    first, *rest = comment["block"].rstrip("*").split("\n")
    if all(line.lstrip().startswith("*") for line in rest if line.strip()):
        rest = [line.lstrip().removeprefix("*") for line in rest]
    return first.strip() + "\n" + textwrap.dedent("\n".join(rest))


def commented_calls(
    code: str, names: Collection[str], language: str, inside: Collection[int]
) -> FoundExamples:
    """Return the examples in lines such as `print(f(2))  # should be 4`.

    `inside` holds the lines of function bodies, where a comment explains and promises nothing.
    """
    found = FoundExamples()
    bare_numbers = []
    for number, call, arguments, after in _calls(code, names, language, inside):
        remark = after["remark"]
        promise = _PROMISE.search(remark)
        stated = promise or _STATEMENT.match(remark)
        if not promise and _COMPLAINT.search(remark):
            continue
        if not stated and (after["below"] or not call["prints"]):
            continue
        try:
            expected = _answer(remark[stated.end() if stated else 0 :], language, bool(stated))
        except UnreadableError as reason:
            if stated:
                found.skip(f"the comment at line {number}", reason)
            continue
        example = Example(f"the comment at line {number}", arguments, expected, call["name"])
        found.examples.append(replace(example, as_printed=bool(call["prints"])))
        bare_numbers += [] if stated else [expected]
    numbered = bare_numbers == list(range(1, len(found.examples) + 1))
    return FoundExamples() if numbered and len(bare_numbers) > 1 else found


Arguments = tuple[tuple[str | None, Value], ...]


def _calls(
    code: str, names: Collection[str], language: str, inside: Collection[int]
) -> Iterator[tuple[int, re.Match[str], Arguments, re.Match[str]]]:
    """Yield each call with literal arguments and a comment after it, with its line's number."""
    variables: dict[str, Value] = {}
    lines = [line[:_MOST_LINE] for line in code.split("\n")]
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if number in inside:
            continue
        reader = LiteralReader(f"{line}\n{below}", language=language, variables=variables)
        call = reader.take(_CALL)
        assigned = None if call else reader.take(_ASSIGNMENT)
        bound = {}
        try:
            if call and call["name"] in names:
                arguments = tuple(reader.arguments())
                if after := reader.take(_COMMENT_AFTER):
                    yield number, call, arguments, after
            elif assigned:
                value = reader.value()
                bound = {assigned[1]: value} if reader.sees(r"[ \t]*+(?:#|\n)") else {}
        except UnreadableError:
            pass
        for name in re.findall(r"\w+", line):  # whatever else is done to it may change it
            variables.pop(name, None)
        variables |= bound


def _answer(text: str, language: str, is_stated: bool) -> Value:
    """Return the value that a comment begins with. After `should be`, one word is a string."""
    reader = LiteralReader(text, language=language)
    try:
        value = reader.value()
    except UnreadableError:
        word = re.fullmatch(r" *+([A-Za-z]\w*+) *+", text)
        if word and is_stated and not re.search(r"(?i)error|exception|empty|nothing", text):
            return word[1]
        raise
    if not reader.sees(_REMARK_END):
        raise UnreadableError("its answer is not one value")
    return value
