"""Where the jobs of a test begin. They have a fork server of their own, for its imports."""

import marshal
import sys

from ..calls import reports
from ..calls.entry_point import JobContext, LoadedProgram
from ..calls.environment import grant_stack_requests, prepare_interpreter
from ..calls.plan import JobChannel, JobPlan
from ..calls.reports import Report
from .link import Link
from .namespace import ProgramView
from .program_side import program_operations, serve
from .recorder import CallRecorder
from .request import NEVER_CALLED, TestRequest
from .runners import SessionRunner, run_test

_TEST_DEPTH = 20_000
_USUAL_DEPTH = 1000


def main(channel: JobChannel, peer: int | None, session: SessionRunner | None = None) -> None:
    """Serve one request: a plan, seconds, and the program's code, the test, or both."""
    fields, seconds, code, test = marshal.loads(channel.receive())
    plan, job = JobPlan(*fields), JobContext()
    grant_stack_requests()
    if code is not None:
        program = LoadedProgram(code, plan, job)
        channel.send(reports.LOADED)
        if program.broken:
            report = program.broken
        elif peer is None:
            report = _run_together(program, TestRequest(*test), seconds, session)
        else:
            report = serve(program, type(channel)(peer), seconds)
    else:
        assert peer is not None
        sys.setrecursionlimit(_TEST_DEPTH)
        link = Link(type(channel)(peer), judges=True)  # the sandbox's framing serves here too
        view = ProgramView(plan, link.ask, link=link)
        report = run_test(TestRequest(*test), view, job.clock, seconds, session)
        if link.lost:  # even if the test caught that
            report |= {"ending": "crashed", "error": "the program stopped answering the test"}
    channel.send(reports.frame(report))


def _run_together(
    program: LoadedProgram, test: TestRequest, seconds: float, session: SessionRunner | None
) -> Report:
    if "RecursionError" in test.source:  # it expects the usual limit to be met
        sys.setrecursionlimit(_USUAL_DEPTH)
    recorder = CallRecorder(program)
    operations = program_operations(program)
    view = ProgramView(program.plan, lambda name, *args: operations[name](*args), program=program)
    with program.observer, recorder:
        report = run_test(test, view, program.clock, seconds, session)
    if report["ending"] == "returned" and not recorder.ran:
        report.setdefault("value", NEVER_CALLED)
    return report | {"calls": recorder.calls} | program.observer.take()


prepare_interpreter()
