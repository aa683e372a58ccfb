"""Put a project's failure into words for the model that leads the repair."""

import textwrap

from falsework.core.patch import ORIGINAL, Patch
from falsework.strategies.project.looking import shortened, shown
from falsework.strategies.prompts import prompt
from falsework.text.fences import fenced
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.prompt_context import source_of
from falsework.workspace.project.runs import TestRun
from falsework.workspace.project.suspect_source import suspect_source
from falsework.workspace.project.workspace import ProjectWorkspace
from falsework.workspace.protocol import Report

_TESTS_SHOWN = 3
_TEST_LINES = 60
_FRAMES = 8
_OTHERS_NAMED = 5
_SUSPECTS_NAMED = 12
_SET_UP = ("setUp", "setUpClass", "setup_method", "setup_class")


def first_request(workspace: ProjectWorkspace, description: str, start: str, room: int) -> str:
    """Return the request, of about `room` characters. `start` tells of edits made already."""
    found = workspace.found
    facts = (
        shortened(failing_tests(found), room // 5),
        shortened(_traceback(found), room // 8),
        description and f"What the user says:\n{fenced(shortened(description, room // 5))}",
        _other_failures(found),
    )
    fields = {
        "looking": prompt("project_looking"),
        "failure": "\n\n".join(filter(None, facts)),
        "start": start,
    }
    ranking = _ranking(found)
    left = room - len(prompt("project_repair", source=ranking, **fields))
    source = shown(suspect_source(found, left), workspace.explorer, ORIGINAL)
    return prompt("project_repair", source=f"{ranking}\n\n{source}", **fields)


def failing_tests(found: Investigation) -> str:
    """Return the failing tests and their errors, with nothing of the code that they test."""
    by_test: dict[str, TestRun] = {}
    for run in found.failure.runs:
        by_test.setdefault(run.node.partition("[")[0], run)
    runs = list(by_test.values())
    texts = [_failing_test(found, run) for run in runs[:_TESTS_SHOWN]]
    others = [run.node for run in found.failure.runs if run not in runs[:_TESTS_SHOWN]]
    more = f"These must pass too: {shortened(', '.join(others), 600)}" if others else ""
    return "\n\n".join(filter(None, (*texts, more)))


def _failing_test(found: Investigation, run: TestRun) -> str:
    trace, is_first = found.trace, run is found.failure.first
    test = trace.test if is_first else None if run.doctest else found.index.at(*run.place)
    code = [trace.statement] if trace.statement else []
    if test:
        given = trace.given if is_first else {}
        set_up = [
            f for f in test.module.functions if f.classes == test.classes and f.name in _SET_UP
        ]
        code = [f"# {name} = {text}" for name, text in given.items()]
        code += [source_of(each) for each in set_up]
        code.append(source_of(test, trace.test_line if is_first else 0, _TEST_LINES))
    block = [fenced("\n".join(code), "python")] if code else []
    return "\n".join([f"`{run.node}` fails:", *block, fenced(shortened(run.error, 1500))])


def _traceback(found: Investigation) -> str:
    frames = list(dict.fromkeys(found.trace.frames))
    rows = [
        f"{path}:{line}: {module.rows[line - 1].strip()[:200]}"
        for path, line in (*frames[:1], *frames[1:][-_FRAMES:])
        if (module := found.index.module(path)) and 0 < line <= len(module.rows)
    ]
    for function, values in found.trace.variables:
        rows += [f"in {function}: {name} = {text}" for name, text in values.items()]
    listing = "\n".join(rows)
    return (
        listing and f"Where it failed, the innermost last, and the values there:\n{fenced(listing)}"
    )


def _other_failures(found: Investigation) -> str:
    failed = [run for run in found.suite.before.values() if run.outcome == "failed"]
    rows = [
        f"{run.node[:150]}: {textwrap.shorten(run.error, 150)}"
        for run in failed
        if not (run.obstacle or run.late)
    ]
    if not rows:
        return ""
    listing = fenced("\n".join(rows[:_OTHERS_NAMED]))
    return f"{len(rows)} other tests fail too. Mend only those that have the same cause:\n{listing}"


def _ranking(found: Investigation) -> str:
    labels = ", ".join(function.label for function in found.suspects[:_SUSPECTS_NAMED])
    ran = f"It runs these functions, the most suspicious first: {labels}."
    return (
        f"{ran if labels else 'It runs no function of the project.'} That is only advice: the "
        "cause may lie anywhere. Here is some of the source."
    )


def tests_answer(report: Report, workspace: ProjectWorkspace, patch: Patch) -> str:
    """Return what went wrong in a run of the tests."""

    def place(path: str, line: int | None) -> str:
        rows = dict(enumerate((workspace.read(patch, path) or "").split("\n"), 1)) if path else {}
        return f"\nAt {path}:{line}: {rows[line].strip()[:200]}" if line and line in rows else ""

    if problem := report.diagnostic:
        return f"It does not compile: {problem.message}{place(problem.path, problem.line)}"
    texts = []
    for check in report.failures[:_TESTS_SHOWN]:
        name, outcome = check.test.name, check.outcome
        verb = "still fails" if name in report.goals else "passed before your edits, and now fails"
        source = getattr(check.test, "source", "")
        code = f"\n{fenced(source, 'python')}" if source else ""
        texts.append(f"`{name}` {verb}: {outcome.error}{place(outcome.path, outcome.line)}{code}")
    return "\n\n".join(texts)
