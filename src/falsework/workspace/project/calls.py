"""Record the calls that tests make to a function, and make them again on other versions of it."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from falsework.core.behaviour import Behaviour
from falsework.core.values import Args, Opaque
from falsework.guest import wire
from falsework.guest.project.arguments import EXAMPLES, RECURSIVE
from falsework.workspace.project.copy import Message, Overlay, ProjectCopy
from falsework.workspace.project.failure import Failure, stand_in
from falsework.workspace.project.functions import Function
from falsework.workspace.project.objects import read_call, write_call
from falsework.workspace.project.prompt_context import has_receiver
from falsework.workspace.project.runs import run_pytest

_MOST_TESTS = 60
_LOADING = 30.0
_ENDINGS = ("returned", "raised", "time-limit", "output-limit")


@dataclass(frozen=True)
class Recording:
    """Calls, with their arguments in the order of the task's signature."""

    failing: tuple[Args, ...] = ()
    others: tuple[Args, ...] = ()
    module: str = ""
    paths: list[str] = field(default_factory=list)
    """The tests' `sys.path`, by which their classes are found again."""
    examples: tuple[Args, ...] = ()
    """Those of the others that the docstring makes."""


async def record(
    copy: ProjectCopy, function: Function, failure: Failure, tests: Sequence[str]
) -> Recording:
    module = function.module
    described = {
        "name": function.name,
        "first": function.first,
        "line": function.node.lineno,
        "parameters": [parameter.arg for parameter in function.parameters],
        "docstring": ast.get_docstring(function.node) or "",
    }
    if failure.command and failure.first.late:
        return Recording()
    if failure.command:
        overlay = stand_in(copy, module.name, module.source.text, record=described)
        session = await failure.run(copy, overlay, cpu=failure.watching_cpu)
    else:
        nodes = [*failure.nodes, *tests[:: 1 + len(tests) // _MOST_TESTS]]
        session = await run_pytest(
            copy,
            path=module.name,
            nodes=list(dict.fromkeys(node.partition("::")[0] for node in nodes)),
            only=nodes,
            cpu=failure.watching_cpu,
            waits=failure.first.late,
            record=described,
        )
    failing: list[Args] = []
    others: list[Args] = []
    examples: list[Args] = []
    reports = [report for report in session.transcript.of("calls") if report.get("module")]
    for report in reports:
        for node, texts in report["calls"].items():
            calls = [call for text in texts if (call := read_call(text)) is not None]
            turned = [(*c[1:], c[0]) if has_receiver(function) else c for c in calls]
            failed = node != RECURSIVE if failure.command else node in failure.nodes
            (failing if failed else others).extend(turned)
            examples += turned if node == EXAMPLES else []
    if not reports:
        return Recording()
    name, paths = reports[0]["module"], reports[0]["paths"]
    return Recording(tuple(failing), tuple(others), name, paths, tuple(examples))


async def replay(
    copy: ProjectCopy,
    function: Function,
    recording: Recording,
    overlay: Overlay,
    inputs: Sequence[Args],
    *,
    cpu: float,
    cover: bool,
    max_timeouts: int,
) -> list[Behaviour]:
    """Return what each input does to `function`, which is the version that `overlay` holds.

    A crash or a hang ends the list.
    """
    turned = [(args[-1], *args[:-1]) if has_receiver(function) else args for args in inputs]
    request = {
        "do": "replay",
        "module": recording.module,
        "paths": recording.paths,
        "path": function.module.name,
        "function": {"name": function.name, "first": function.first},
        "inputs": [write_call(args) for args in turned],
        "cpu": cpu,
        "cover": cover,
        "max_timeouts": max_timeouts,
    }
    transcript = await copy.ask(request, overlay, _LOADING + 3 * cpu)
    reports = transcript.of("outcome")[: len(inputs)]
    outcomes = [_outcome(message, function) for message in reports]
    if len(outcomes) < len(inputs) and not transcript.of("done"):
        outcomes.append(Behaviour("crashed", error=transcript.ending))
    return outcomes


def _outcome(message: Message, function: Function) -> Behaviour:
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        if (ending := message["ending"]) in _ENDINGS:
            outcome = Behaviour(
                ending,
                error=str(message.get("error", "")).partition("\n")[0][:300],
                line=next(map(int, message.get("line", ())), None),
                path=function.module.name,
                cpu=float(message["cpu"]),
                lines=frozenset(map(int, message["lines"])),
                files=tuple((name, str(text)) for name, text in message["files"].items()),
            )
            return _with_result(outcome, message, function) if outcome.returned else outcome
    return Behaviour("crashed", error="its answer could not be read")


def _with_result(outcome: Behaviour, message: Message, function: Function) -> Behaviour:
    value, printed, arguments = (
        wire.loads(bytes.fromhex(message[key]), Opaque) for key in ("value", "printed", "arguments")
    )
    receiver = None
    if has_receiver(function) and arguments:
        state, *arguments = arguments
        # An object is reported as its fields under the name of its class.
        receiver = next(iter(state.values()), None) if isinstance(state, dict) else None
    return replace(
        outcome, value=value, printed=str(printed), arguments=tuple(arguments), receiver=receiver
    )
