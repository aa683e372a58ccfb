"""Where the two jobs of a test begin. They have a fork server of their own, for its imports."""

import marshal
import sys

from ..calls import reports
from ..calls.entry_point import JobContext, LoadedProgram
from ..calls.environment import grant_stack_requests
from ..calls.plan import JobChannel, JobPlan
from .judge_side import judge
from .program_side import host

_TEST_DEPTH = 20_000


def main(channel: JobChannel, peer: int) -> None:
    """The request holds a plan, seconds, and either the program's code or the test."""
    fields, seconds, subject = marshal.loads(channel.receive())
    plan, job = JobPlan(*fields), JobContext()
    grant_stack_requests()
    stream = type(channel)(peer)  # the sandbox's own framing serves between the two jobs too
    if isinstance(subject, str):
        program = LoadedProgram(subject, plan, job)
        channel.send(reports.LOADED)
        report = host(program, stream, seconds)
    else:
        sys.setrecursionlimit(_TEST_DEPTH)
        report = judge(subject, plan, stream, seconds, job.clock)
    channel.send(reports.frame(report))
