"""Read interactive sessions into examples, and into scripts for doctest. Nothing runs.

Many descriptions only borrow the look of a doctest, and write `"a"` or `true` where Python shows
`'a'` or `True`. Such a session could never pass, so its calls are read as ordinary examples.
"""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from falsework.core.task import Script
from falsework.core.values import show
from falsework.intake.call_examples import PROMPT, plain_call
from falsework.intake.examples import Example, FoundExamples
from falsework.intake.literals import UnreadableError
from falsework.languages.python.parser import parse


@dataclass(frozen=True)
class _Prompt:
    """One statement of a session, with the output that is wanted."""

    name: str
    source: str
    want: str
    statement: ast.stmt | None
    example: Example | None = None
    """Where it is a call with literal values."""
    reason: str = ""
    """Why it is not."""

    @property
    def is_loose(self) -> bool:
        """Whether it is an example that doctest could not pass, whatever the code."""
        if self.example is None:
            return False
        match self.statement:
            case ast.Expr(ast.Call() as call):
                names = [node for node in ast.walk(call) if isinstance(node, ast.Name)]
                return len(names) > 1 or not _is_repr(self.want, self.example.expected)
        return not (isinstance(self.statement, ast.Expr) and self.want == "True")

    @property
    def changes_state(self) -> bool:
        """Whether later calls may depend on it, as they do on `random.seed(1)`."""
        match self.statement:
            case ast.Assign(targets):
                return not all(isinstance(target, ast.Name | ast.Tuple) for target in targets)
            case ast.Expr(ast.Call()) | ast.With() | ast.For() | ast.Delete() | ast.AugAssign():
                return not self.want
        return False

    @property
    def output(self) -> str:
        """What is wanted. A comparison that shows nothing is meant to be true."""
        match self.statement:
            case ast.Expr(ast.Compare()):
                return self.want or "True"
        return self.want

    def text(self) -> str:
        return ">>> " + self.source.replace("\n", "\n... ") + f"\n{self.output}".rstrip("\n") + "\n"


def doctest_examples(
    text: str,
    names: Collection[str],
    language: str,
    where: str,
    printing: Collection[str] = (),
    *,
    is_test: bool = False,
) -> FoundExamples:
    """Return literal calls of `names` as examples, and the rest of the session as one script.

    `is_test` says that the user runs the text with doctest, as one does a docstring.
    """
    prompts = list(_prompts(text, set(names) - set(printing), language, where))
    verbatim = is_test and not any(prompt.is_loose for prompt in prompts)
    found = FoundExamples()
    session: list[_Prompt] = []
    earlier_calls: list[_Prompt] = []
    changed_by: set[str | None] = set()
    for prompt in prompts:
        example = prompt.example
        if example and (prompt.is_loose or changed_by <= {example.function}):
            shows_its_value = isinstance(getattr(prompt.statement, "value", None), ast.Call)
            found.examples.append(replace(example, verbatim=verbatim and shows_its_value))
            if not prompt.is_loose:  # the session may depend on what the call leaves behind
                earlier_calls.append(_Prompt(prompt.name, f"_ = {prompt.source}", "", None))
        elif prompt.statement:
            session += [*earlier_calls, prompt]
            earlier_calls.clear()
        else:
            found.skip(prompt.name, prompt.reason)
        if prompt.changes_state:
            changed_by.add(example.function if example else None)
    found.scripts += _script(session, f"{where}s")
    return found


def whole_session(text: str, names: Collection[str], name: str) -> list[Script]:
    """Return a docstring's session as a script, if it checks anything."""
    prompts = _prompts(text, names, "python", name)
    return _script([each for each in prompts if each.statement and not each.is_loose], name)


def calls_of(text: str, functions: Collection[str], name: str) -> list[Script]:
    """Return a script of a session's literal calls of `functions`, up to any change of state."""
    calls = []
    for prompt in _prompts(text, functions, "python", name):
        if prompt.changes_state:
            break
        if prompt.example and not prompt.is_loose:
            calls.append(prompt)
    return _script(calls, name)


def _script(session: list[_Prompt], name: str) -> list[Script]:
    if not any(each.output or isinstance(each.statement, ast.Assert) for each in session):
        return []
    return [Script("".join(prompt.text() for prompt in session), name, doctest=True)]


def _prompts(text: str, names: Collection[str], language: str, where: str) -> Iterator[_Prompt]:
    for number, found in enumerate(PROMPT.finditer(text), 1):
        source = re.sub(r"\n[ \t]*\.\.\. ?", "\n", found["source"])
        # Output that is indented under its prompt keeps that indentation, as doctest has it.
        want = re.sub(rf"(?m)^{found['indent']}", "", found["want"]).strip("\n")
        module = parse(source) if language == "python" else None
        statement = module.body[0] if module and module.body else None
        prompt = _Prompt(f"{where} {number}", source, want, statement)
        try:
            example = plain_call(prompt.name, source, textwrap.dedent(want), names, language)
        except UnreadableError as reason:
            if not (module and not module.body):  # a comment is no example at all
                yield replace(prompt, reason=str(reason))
        else:
            yield replace(prompt, example=example)


def _is_repr(want: str, value: object) -> bool:
    """Return whether Python could show `value` as `want`. A set may come in any order."""
    shown = "" if value is None else show(value, None)
    return want.strip() == shown or ("{" in shown and sorted(want.strip()) == sorted(shown))
