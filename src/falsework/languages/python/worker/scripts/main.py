"""Where the two jobs of a test begin. They have a fork server of their own, for its imports."""

import marshal
import sys

from .. import reports
from ..calling import Program
from ..clock import Clock
from ..environment import grant_stack_requests
from ..main import silence
from ..plan import Channel, Plan
from .hosting import host
from .judging import judge

_TEST_DEPTH = 20_000


def main(channel: Channel, peer: int) -> None:
    """The request holds a plan, seconds, and either the program's code or the test."""
    fields, seconds, subject = marshal.loads(channel.receive())
    plan, clock = Plan(*fields), Clock()
    grant_stack_requests()
    silence()
    stream = type(channel)(peer)  # the sandbox's own framing serves between the two jobs too
    if isinstance(subject, str):
        program = Program(subject, plan, clock)
        channel.send(reports.LOADED)
        report = host(program, stream, seconds)
    else:
        sys.setrecursionlimit(_TEST_DEPTH)
        report = judge(subject, plan, stream, seconds, clock)
    channel.send(reports.frame(report))
