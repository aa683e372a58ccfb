"""Where the two jobs of a test begin. They have a fork server of their own, for its imports."""

import marshal
import sys

from ..calls import reports
from ..calls.clock import Clock
from ..calls.entry_point import LoadedProgram
from ..calls.environment import grant_stack_requests
from ..calls.main import silence
from ..calls.plan import JobChannel, JobPlan
from .judge_side import judge
from .program_side import host

_TEST_DEPTH = 20_000


def main(channel: JobChannel, peer: int) -> None:
    """The request holds a plan, seconds, and either the program's code or the test."""
    fields, seconds, subject = marshal.loads(channel.receive())
    plan, clock = JobPlan(*fields), Clock()
    grant_stack_requests()
    silence()
    stream = type(channel)(peer)  # the sandbox's own framing serves between the two jobs too
    if isinstance(subject, str):
        program = LoadedProgram(subject, plan, clock)
        channel.send(reports.LOADED)
        report = host(program, stream, seconds)
    else:
        sys.setrecursionlimit(_TEST_DEPTH)
        report = judge(subject, plan, stream, seconds, clock)
    channel.send(reports.frame(report))
