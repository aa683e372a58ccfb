"""Run Python programs in the sandbox. `falsework.guest` is the other side."""

import marshal
import socket
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.task import ALL_FUNCTIONS, Script
from falsework.core.values import Args
from falsework.guest.calls.plan import JobPlan
from falsework.guest.calls.reports import LOADED, LOADED_FOR_ONE_CALL
from falsework.guest.scripts.request import NEVER_CALLED, TestRequest
from falsework.languages import program_io
from falsework.languages.jobs import GARBLED, from_exit, wall_limit
from falsework.languages.protocol import Conditions
from falsework.languages.python import outcomes, requests
from falsework.languages.python.runner_choice import imports_pytest, runner_for
from falsework.sandbox import Job, Sandbox, Worker
from falsework.sandbox.early_start import PYTHON_CALLS

_SCRIPTS = Worker("falsework.guest.scripts.main")
_PYTEST = Worker("falsework.guest.scripts.pytest_main")

_FINISHED = ("returned", "raised")
_SESSION_CPU = 1.0  # pytest's own work is not the test's
_COMPILE_CPU = 10.0
_BATCH_ITEMS = 128
_BATCH_BYTES = 1 << 17
_UNLIMITED = 1e7  # each answer has its own limit, so a job of many needs none


class _Call(NamedTuple):
    code: str
    args: Args
    seconds: float


def compile_program(sandbox: Sandbox, code: str) -> Diagnostic | None:
    """Compile without running. Even that is confined, since a compiler can be made to crash."""
    plan = requests.plan(Signature(""), Conditions(), ())._replace(kind="compile")
    with sandbox.fork(PYTHON_CALLS, requests.limits(Conditions(), _COMPILE_CPU)) as job:
        job.send(marshal.dumps(tuple(plan)))
        job.send(marshal.dumps(code))
        frame = job.receive()
        if frame is None:
            cause = from_exit(job.finish(), _COMPILE_CPU).error
            return Diagnostic(f"The compiler gave up: {cause}")
        return outcomes.diagnostic(frame)


def run(
    sandbox: Sandbox, code: str, entry: Signature, inputs: Sequence[Args], conditions: Conditions
) -> Generator[Behaviour, None, None]:
    seconds = requests.allowances(conditions, len(inputs))
    calls = [_Call(code, args, seconds[at]) for at, args in enumerate(inputs)]
    return _run_calls(sandbox, entry, calls, conditions)


def run_many(
    sandbox: Sandbox, codes: Sequence[str], entry: Signature, args: Args, conditions: Conditions
) -> Generator[Behaviour, None, None]:
    seconds = requests.allowances(conditions, len(codes))
    calls = [_Call(code, args, seconds[at]) for at, code in enumerate(codes)]
    # Each variant is called once, so there is no state to save.
    return _run_calls(sandbox, entry, calls, replace(conditions, keep_state=True))


def run_script(
    sandbox: Sandbox, code: str, entry: Signature, script: Script, conditions: Conditions
) -> Behaviour:
    """Run a test against the program. See `Language.run_script`."""
    runner = runner_for(script)
    seconds = requests.allowances(conditions, 1)[0] + (_SESSION_CPU if runner == "pytest" else 0)
    plan = requests.plan(entry, replace(conditions, keep_state=True), [seconds])
    function = None if script.function == ALL_FUNCTIONS else script.function
    test = TestRequest(script.source, runner, function, script.folder, dict(script.files))
    limits = requests.limits(conditions, wall_limit(plan.load_cpu) + wall_limit(seconds))
    fork = partial(sandbox.fork, _PYTEST if imports_pytest(script) else _SCRIPTS, limits)
    if script.together:
        siblings = plan.siblings | requests.siblings(script.modules)
        plan = plan._replace(with_test=True, siblings=siblings)
        return _run_together(fork, plan, seconds, code, test)
    return _run_apart(fork, plan, seconds, code, test)


def _run_together(
    fork: Callable[..., Job], plan: JobPlan, seconds: float, code: str, test: TestRequest
) -> Behaviour:
    with fork() as job:
        job.send(marshal.dumps((tuple(plan), seconds, code, tuple(test))))
        if isinstance(loading := _await_loading(job, plan), Behaviour):
            return loading
        return _outcome(job, job.receive(wall_limit(seconds)), seconds)


def _run_apart(
    fork: Callable[..., Job], plan: JobPlan, seconds: float, code: str, test: TestRequest
) -> Behaviour:
    with ExitStack() as jobs:
        near, far = socket.socketpair()
        with near, far:
            program = jobs.enter_context(fork(peer=near))
            judge = jobs.enter_context(fork(peer=far))
        program.send(marshal.dumps((tuple(plan), seconds, code, None)))
        if isinstance(loading := _await_loading(program, plan), Behaviour):
            return loading
        judge.send(marshal.dumps((tuple(plan), seconds, None, tuple(test))))
        verdict = _outcome(judge, judge.receive(wall_limit(seconds), alongside=[program]), seconds)
        judge.finish()  # which is how the program learns that no more is asked
        wait = wall_limit(0 if verdict.ending == "time-limit" else seconds)
        program_side = _outcome(program, program.receive(wait), seconds)
    # When the program breaks off, the test only knows that it has gone.
    cause = verdict if program_side.returned else program_side
    idle = cause.returned and program_side.value == NEVER_CALLED
    return replace(
        cause,
        value=cause.value or (NEVER_CALLED if idle else None),
        cpu=max(program_side.cpu, verdict.cpu),
        lines=program_side.lines,
        trace=program_side.trace,
        calls=program_side.calls,
    )


def _run_calls(
    sandbox: Sandbox, entry: Signature, calls: list[_Call], conditions: Conditions
) -> Generator[Behaviour, None, None]:
    plan = requests.plan(entry, conditions, [call.seconds for call in calls])
    if entry.kind == "program":
        yield from (_run_standalone(sandbox, plan, call, conditions) for call in calls)
        return
    done = 0
    while done < len(calls):
        with ExitStack() as owned:
            job = conditions.spare.take() if conditions.spare else None
            worker = replace(PYTHON_CALLS, hash_seed=conditions.hash_seed)
            job = job or sandbox.fork(worker, requests.limits(conditions, _UNLIMITED))
            for outcome, reusable in _run_in_job(owned.enter_context(job), plan, calls[done:]):
                done += 1
                if reusable and done == len(calls) and conditions.spare:
                    job.send(marshal.dumps([]))
                    owned.pop_all()
                    conditions.spare.keep(job)
                yield outcome


def _run_in_job(job: Job, plan: JobPlan, calls: list[_Call]) -> Iterator[tuple[Behaviour, bool]]:
    """Yield outcomes for one call or more, each with whether the job can still be used."""
    job.send(marshal.dumps(tuple(plan)))
    done, loaded = 0, LOADED
    for batch in _batches(calls):
        job.send(marshal.dumps(batch))
        for code, encoded, seconds in batch:
            if code is not None:
                loading = _await_loading(job, plan)
                if isinstance(loading, Behaviour):
                    for call in calls[done:]:
                        if call.code != code:
                            break
                        yield loading, False
                    return
                loaded = loading
            frame = job.receive(wall_limit(seconds, len(encoded)))
            outcome = _outcome(job, frame, seconds)
            # After a memory error, what the program still holds would starve the next call.
            spent = frame is None or outcome is GARBLED or outcome.ending == "memory-limit"
            reusable = not spent and loaded == LOADED
            if plan.effects and outcome.arguments is None and outcome.ending in _FINISHED:
                outcome = replace(outcome, arguments=calls[done].args)  # they are unchanged
            done += 1
            yield outcome, reusable
            if not reusable:
                return


def _batches(calls: list[_Call]) -> Iterator[list[tuple[str | None, bytes, float]]]:
    """Yield the calls in batches, encoded as they come due, with code only where it changes."""
    batch: list[tuple[str | None, bytes, float]] = []
    size = 0
    previous: _Call | None = None
    encoded = b""
    for call in calls:
        if previous is None or call.args is not previous.args:
            encoded = requests.encoded(call.args)
        code = None if previous and call.code == previous.code else call.code
        batch.append((code, encoded, call.seconds))
        size += len(encoded) + len(code or "")
        previous = call
        if len(batch) >= _BATCH_ITEMS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _run_standalone(
    sandbox: Sandbox, plan: JobPlan, call: _Call, conditions: Conditions
) -> Behaviour:
    from falsework.guest.calls import standalone  # with half of the guest's modules

    request = standalone.Request(
        call.code,
        call.seconds,
        argv=call.args[1] if len(call.args) > 1 else (),
        files=program_io.given_files(call.code, call.args),
        environment={"OUTPUT_PATH": program_io.OUTPUT_PATH},
    )
    stdin = program_io.standard_input(call.args)
    with sandbox.fork(PYTHON_CALLS, requests.limits(conditions, _UNLIMITED), stdin=stdin) as job:
        job.send(marshal.dumps(tuple(plan)))
        job.send(marshal.dumps(tuple(request)))
        frame = job.receive(wall_limit(call.seconds))
        end = job.finish()
    if frame is not None and end.limit is None:
        outcome = outcomes.from_program(frame, end.stdout)
        return program_io.with_answer(outcome, dict(outcome.files), conditions.effects)
    if end.ok:  # it left by os._exit(0)
        return Behaviour("returned", end.stdout.decode("utf-8", "replace"), cpu=end.cpu)
    return from_exit(end, call.seconds)


def _await_loading(job: Job, plan: JobPlan) -> bytes | Behaviour:
    """Wait for the program's top level to run. Return the job's word on that, or its failure."""
    frame = job.receive(wall_limit(plan.load_cpu))
    if frame is None:
        return from_exit(job.finish(), plan.load_cpu)
    return frame if frame in (LOADED, LOADED_FOR_ONE_CALL) else GARBLED


def _outcome(job: Job, frame: bytes | None, seconds: float) -> Behaviour:
    return from_exit(job.finish(), seconds) if frame is None else outcomes.from_frame(frame)
