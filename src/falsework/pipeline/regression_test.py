"""Write a counterexample down as a pytest test that fails before the fix and passes after it."""

import ast
import errno
import json
import os
from pathlib import Path

from falsework.core.result import Counterexample
from falsework.core.signature import Signature, Type
from falsework.core.task import Answers, Case, Script, Task
from falsework.core.values import Value, show, to_json
from falsework.errors import InputError
from falsework.pipeline import regression_parts as parts
from falsework.storage import replacing
from falsework.text import notebook
from falsework.text.source import Source

_NODES = {"linked-list": "linked_list", "tree": "tree"}


def save_test(path: Path, text: str) -> None:
    try:
        with replacing(path, users_file=True) as partial:
            partial.unlink()  # made anew, it has the mode of any new file of the user's
            with partial.open("x", encoding="utf-8") as file:
                file.write(text)
            if os.path.lexists(path):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    except OSError as error:
        raise InputError(f"Cannot write the test {path}: {error.strerror}.") from None


def regression_test(path: Path, source: Source, task: Task, failure: Counterexample) -> str:
    """The text of a test that is to be saved as `path`."""
    target = os.path.relpath((source.path or Path(task.name)).resolve(), path.resolve().parent)
    entry = task.spec.signature
    if failure.kind == "syntax-error" or failure.program == "result":
        if not _is_script(task):
            return _through_falsework(target, task, None)
        return _file(target, [], [], ['compile(SOURCE.read_bytes(), str(SOURCE), "exec")'])
    if failure.kind == "error" and failure.args is None:  # the file fails as a script
        return _file(
            target, ["import runpy"], [], ['runpy.run_path(str(SOURCE), run_name="__main__")']
        )
    if entry is None or not _stands_alone(task, entry, failure):
        return _through_falsework(target, task, failure)

    types = [p.type for p in entry.parameters] + [entry.returns]
    leetcode = entry.leetcode
    support = [parts.NODES[kind] for kind in _NODES if any(t.kind == kind for t in types)]
    names = ", ".join(parts.NODE_CLASSES[k] for k in _NODES if any(t.kind == k for t in types))
    support.append(parts.load(leetcode=leetcode, names=names))
    body = _calls(entry, failure, task.spec.answers)
    case = next((t for t in task.tests if isinstance(t, Case) and t.name == failure.source), None)
    if failure.aspect != "value":
        body = _observing(body, failure)
    elif case and case.verbatim and not _holds_a_set(case.expected):
        body.append(f"assert repr(answer) == {show(failure.expected, None)!r}")
    elif case and (case.exact or case.verbatim):
        body.append(f"assert answer == {show(failure.expected, None)}")
    elif failure.source:
        body.append(_assertion(failure.expected, task.spec.answers))
    support += [text for name, text in parts.COMPARISONS.items() if f"{name}(" in body[-1]]
    needed = [f"import {name}" for name in ("contextlib", "io", "os", "runpy", "tempfile")]
    text = "\n".join([*support, *body])
    return _file(target, [line for line in needed if f"{line[7:]}." in text], support, body)


def _stands_alone(task: Task, entry: Signature, failure: Counterexample) -> bool:
    """Whether a few lines of plain Python can make the call. An endless loop needs a limit."""
    simple = _is_script(task) and entry.kind != "program" and not task.spec.answers.printed
    if not simple or failure.kind not in ("wrong-answer", "error") or task.spec.answers.many_valid:
        return False
    if task.surroundings.modules:  # running the file by its path would not find them
        return False
    types = [p.type for s in (entry, *entry.methods) for p in s.parameters] + [entry.returns]
    if any(_has_nodes(t) and (t.kind not in _NODES or entry.kind == "design") for t in types):
        return False
    try:
        ast.literal_eval(show((failure.args, failure.expected), None))
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        return False
    return True


def _is_script(task: Task) -> bool:
    return task.language == "python" and not task.name.lower().endswith(notebook.SUFFIX)


def _holds_a_set(value: Value) -> bool:
    members = value.values() if isinstance(value, dict) else value
    is_nested = isinstance(value, dict | list | tuple) and any(map(_holds_a_set, members))
    return isinstance(value, set) or is_nested


def _has_nodes(declared: Type) -> bool:
    return declared.kind in (*_NODES, "nary-tree") or any(map(_has_nodes, declared.items))


def _calls(entry: Signature, failure: Counterexample, answers: Answers) -> list[str]:
    """Return the lines that make the failing call, after any that must come first."""
    inputs = (*failure.earlier, failure.args or ())
    return ["program = load()", *(line for args in inputs for line in _call(entry, args, answers))]


def _observing(calls: list[str], failure: Counterexample) -> list[str]:
    """Return the calls, with an assertion on something other than their result."""
    load, nested = calls[0], [f"    {line}" for line in calls[1:]]
    expected = show(failure.expected, None)
    match failure.aspect:
        case "exception":
            caught = f"    assert {expected} in [kind.__name__ for kind in type(error).__mro__]"
            unraised = ["else:", f'    raise AssertionError("{failure.expected} was not raised")']
            return [load, "try:", *nested, "except Exception as error:", caught, *unraised]
        case "printed":
            lines = "[line.rstrip() for line in printed.getvalue().rstrip().splitlines()]"
            capture = "with contextlib.redirect_stdout(io.StringIO()) as printed:"
            return [load, capture, *nested, f"assert {lines} == {expected}.splitlines()"]
        case "files":
            folder = "with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):"
            written = "{name: Path(name).read_text().rstrip() for name in os.listdir()}"
            return [load, folder, *nested, f"    assert {written} == {expected}"]
        case "receiver":
            return [*calls, f"assert vars(instance).items() >= {expected}.items()"]
    return [*calls, f"assert plain(arguments) == plain({expected})"]


def _call(entry: Signature, args: tuple[Value, ...], answers: Answers) -> list[str]:
    if entry.kind == "design":
        return [
            f"names, arguments = {show(args[0], None)}, {show(args[1], None)}",
            f"instance = program[{entry.name!r}](*arguments[0])",
            "calls = zip(names[1:], arguments[1:])",
            "answer = [None] + [getattr(instance, name)(*given) for name, given in calls]",
        ]
    written = [
        f"{_NODES[p.type.kind]}({show(v, None)})" if p.type.kind in _NODES else show(v, None)
        for p, v in zip(entry.parameters, args, strict=False)
    ]
    callee = (
        f"(instance := program[{entry.owner!r}]()).{entry.name}"
        if entry.owner
        else f"program[{entry.name!r}]"
    )
    passed = "*arguments"
    if named := [
        (at, p.name) for at, p in enumerate(entry.parameters[: len(args)]) if p.keyword_only
    ]:
        keywords = (f"{name}=arguments[{at}]" for at, name in named)
        passed = ", ".join([f"*arguments[:{named[0][0]}]", *keywords])
    lines = [f"arguments = [{', '.join(written)}]", f"answer = {callee}({passed})"]
    kind = entry.returns.kind
    if answers.in_place is not None:
        lines.append(f"answer = arguments[{answers.in_place}]{'[:answer]' * answers.counted}")
        kind = entry.parameters[answers.in_place].type.kind
    return [*lines, f"answer = {_NODES[kind]}_items(answer)"] if kind in _NODES else lines


def _assertion(expected: Value, answers: Answers) -> str:
    sides = ["answer", show(expected, None)]
    if not isinstance(expected, str | int | None):
        sides = [f"plain({side})" for side in sides]
    if isinstance(expected, list | tuple) and (answers.any_order or answers.any_inner_order):
        depth = 2 if answers.any_inner_order else 1
        sides = [f"unordered({side}, {depth})" for side in sides]
    return f"assert {sides[0]} == {sides[1]}"


def _through_falsework(target: str, task: Task, failure: Counterexample | None) -> str:
    arguments = {"model": "none"}
    script = next((t for t in task.tests if failure and t.name == failure.source), None)
    if failure and isinstance(script, Script) and not script.doctest:
        arguments["tests"] = script.source
    elif failure and failure.args is not None and failure.source:
        case = {"args": to_json(failure.args), "expected": to_json(failure.expected)}
        if task.reference and (failure.aspect != "value" or failure.earlier):
            arguments["reference"] = task.reference.code  # a case holds nothing but an answer
        else:
            arguments["tests"] = json.dumps(case)
    if task.spec.description:
        arguments["spec"] = task.spec.description
    if task.spec.signature and task.spec.signature.kind != "program":
        arguments["function"] = task.spec.signature.qualified
    body = ["result = falsework.check(", "    SOURCE,"]
    body += [f"    {name}={value!r}," for name, value in arguments.items()]
    body += [")", "assert not (result.counterexample or result.error)"]
    return _file(target, [], [], body, third_party="import falsework")


def _file(
    target: str, imports: list[str], support: list[str], body: list[str], third_party: str = ""
) -> str:
    head = [
        '"""A regression test from a counterexample that Falsework found."""',
        "\n".join([*imports, "from pathlib import Path"]),
        third_party,
        f"SOURCE = Path(__file__).parent / {target!r}",
    ]
    test = "\n    ".join(["def test_regression():", *body])
    return "\n\n\n".join(["\n\n".join(filter(None, head)), *map(str.strip, support), test]) + "\n"
