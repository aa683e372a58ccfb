"""Put a difference into words, and into a test."""

import re
import textwrap

from falsework.changes.observation import Contrast, Observation, literal_value
from falsework.changes.scripts import Script, assignment
from falsework.core.diff_result import Difference
from falsework.guest.project.facts import FUNCTION, ITERATOR, MOST_ITEMS

_LONGEST = 400
_LIMITED = re.compile(rf"islice\((.*), {MOST_ITEMS}\)")


def describe(script: Script, contrast: Contrast, old: Observation, new: Observation) -> Difference:
    """Return the script as one would type it, ending in the line that shows the contrast."""
    subject, before, after = contrast.subject, contrast.before, contrast.after
    match contrast.kind:
        case "ending":
            subject = _shown_subject(script, old, new)
            before, after = _ending(old, subject), _ending(new, subject)
        case "value":
            shown_old, shown_new = old.shown.get(subject, before), new.shown.get(subject, after)
            before, after = (shown_old, shown_new) if shown_old != shown_new else (before, after)
        case "printed":
            before, after = f"prints {before}", f"prints {after}"
        case "file":
            before, after = (_file(subject, content) for content in (before, after))
        case "effect":
            before, after = (f"{subject}: {text or 'no change'}" for text in (before, after))
    shown = subject if contrast.kind in ("ending", "value") else ""
    lines = _folded(script, shown)
    is_short = all(text.count(",") < MOST_ITEMS - 1 for text in (before, after))
    call = "\n".join(lines)
    return Difference(
        call=_LIMITED.sub(r"\1", call) if is_short else call,
        before=_cut(before, after),
        after=_cut(after, before),
        source=script.origin.describe(),
        setup="\n".join(script.preamble),
        test="\n".join([*script.preamble, "", *_checks(script, contrast, shown, new)]).strip(),
    )


def _shown_subject(script: Script, old: Observation, new: Observation) -> str:
    """Return the expression that gives a result on one side, and raises on the other."""
    variable = old.reading or new.reading or script.steps[-1].variable
    facts = {**old.facts, **new.facts}
    drained = f"list(islice({variable}, {MOST_ITEMS}))"
    views = (drained, f"asyncio.run({variable})", f"repr({variable})")
    lazy = (old.reading or new.reading) and facts.get(variable) == ITERATOR
    return drained if lazy else next((view for view in views if view in facts), variable)


def _ending(observation: Observation, subject: str) -> str:
    if observation.exhausted == "time":
        return "does not end"
    if not observation.returned:
        return f"raises {observation.error}"
    return observation.shown.get(subject) or observation.facts.get(subject, "no exception")


def _file(name: str, content: str) -> str:
    return f"leaves {name} with {content}" if content else f"leaves no {name}"


def _folded(script: Script, subject: str) -> list[str]:
    """Return the script's lines and the subject, without the variables that nothing needs."""
    lines = [*script.body, *([("", subject)] if subject else [])]
    folded: list[tuple[str, str]] = []
    for variable, expression in reversed(lines):
        word = re.compile(rf"(?<![\w.'\"]){variable}\b(?![='\"])")
        users = [at for at, (_, text) in enumerate(folded) for _ in word.findall(text)]
        is_argument = variable.startswith("argument")
        ends = len(folded) == 1 and bool(subject)
        if variable and len(users) == 1 and (is_argument or ends):
            name, text = folded[users[0]]
            folded[users[0]] = name, word.sub(expression.replace("\\", r"\\"), text)
        else:
            folded.insert(0, (variable if users else "", expression))
    return [assignment(*line) for line in folded]


def _checks(script: Script, contrast: Contrast, subject: str, new: Observation) -> list[str]:
    """Return lines that pass with the new version's behaviour, and fail with the old one's."""
    if new.exhausted == "time":
        return [f"pytest.skip({'It does not end: ' + '; '.join(_folded(script, subject))!r})"]
    if contrast.kind == "ending" or not new.returned:
        lines = _folded(script, subject if contrast.kind == "ending" else "")
    else:
        lines = _folded(script, subject)
    if not new.returned:
        lines = _raising(script, lines, contrast, new)
    elif subject:
        *lines, expression = lines
        lines.append(_assertion(expression, contrast, new.facts.get(subject, contrast.after)))
    return _with_effects(lines, contrast)


def _raising(script: Script, lines: list[str], contrast: Contrast, new: Observation) -> list[str]:
    if contrast.kind == "value":  # both raise, and leave something differently
        lines = [assignment(*line) for line in script.body]
    checks = [
        "with pytest.raises(BaseException) as caught:",
        textwrap.indent("\n".join(lines), "    "),
    ]
    checks.append(f"assert caught.typename == {new.exception!r}")
    message = new.error.partition(": ")[2]
    if new.meant and "<" not in message:
        checks.append(f"assert str(caught.value) == {message!r}")
    if contrast.kind == "value":
        checks.append(_assertion(contrast.subject, contrast, contrast.after))
    return checks


def _assertion(expression: str, contrast: Contrast, text: str) -> str:
    if text == ITERATOR:
        return f"assert hasattr({expression}, '__next__')"
    if text == FUNCTION:
        return f"assert callable({expression})"
    if named := re.fullmatch(r"<(\w+)>", text):
        is_known = named[1] != "object"
        return f"assert type({expression}).__name__ == {named[1]!r}" if is_known else expression
    value = literal_value(text)
    if text.startswith("<") or (contrast.kind == "ending" and not value):
        return f"assert repr({expression}) != {contrast.before!r}"
    if not value or value == literal_value(contrast.before):  # as 4 equals 4.0
        return f"assert repr({expression}) == {text!r}"
    return f"assert {expression} {'is' if text in ('None', 'True', 'False') else '=='} {text}"


def _with_effects(lines: list[str], contrast: Contrast) -> list[str]:
    subject, after = contrast.subject, contrast.after
    if contrast.kind == "printed":
        return [*lines, f"assert capsys.readouterr().out == {after}"]
    if contrast.kind == "file":
        file = f"Path({subject!r})"
        checks = {"": f"not {file}.exists()", "None": f"{file}.is_dir()"}
        return [*lines, f"assert {checks.get(after, f'{file}.read_bytes() == {after}')}"]
    if contrast.kind != "effect":
        return lines
    if subject == "standard error":
        return [*lines, f"assert capsys.readouterr().err == {after or repr('')}"]
    if subject == "warnings":
        heard = "[f'{w.category.__name__}: {w.message}' for w in recwarn]"
        return ["warnings.simplefilter('always')", *lines, f"assert {heard} == {after or []}"]
    first = f"import {subject.rpartition('.')[0]}"
    check = f"{subject} == {after}" if after else f"{subject} != {contrast.before}"
    return [first, *lines, f"assert {check}"]


def _cut(text: str, other: str) -> str:
    """Return a long text from a little before the place where it parts from the other."""
    if len(text) <= _LONGEST:
        return text
    pairs = enumerate(zip(text, other, strict=False))
    parting = next((at for at, (one, two) in pairs if one != two), min(len(text), len(other)))
    start = max(parting - _LONGEST // 4, 0)
    end = start + _LONGEST
    return "... " * (start > 0) + text[start:end] + " ..." * (end < len(text))
