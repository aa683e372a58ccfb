"""Where a job begins. The fork server imports this once, so every job starts warm.

Requests are trusted and come marshalled: a plan, then batches of (code or None, input, seconds).
Each new code is answered with `LOADED`, and each input with one report. After an empty batch
comes the plan of another run.
"""

import contextlib
import marshal

from . import environment, module_loader, reports, standalone
from .entry_point import JobContext, LoadedProgram
from .plan import JobChannel, JobPlan


def main(channel: JobChannel, peer: int | None) -> None:
    plan = JobPlan(*marshal.loads(channel.receive()))
    environment.grant_stack_requests()  # not before the fork: the sandbox sets the real limit
    if plan.kind == "compile":
        channel.send(reports.frame(_compile(marshal.loads(channel.receive()))))
    elif plan.kind == "program":
        request = standalone.Request(*marshal.loads(channel.receive()))
        channel.send(reports.frame(standalone.run(request, plan)))
    else:
        job = JobContext()
        with contextlib.suppress(EOFError):
            while True:
                _serve(channel, plan, job)
                plan = JobPlan(*marshal.loads(channel.receive()))


def _serve(channel: JobChannel, plan: JobPlan, job: JobContext) -> None:
    while batch := marshal.loads(channel.receive()):
        for code, encoded, seconds in batch:
            if code is not None:
                program = LoadedProgram(code, plan, job)
                channel.send(reports.LOADED if program.reusable else reports.LOADED_FOR_ONE_CALL)
            channel.send(reports.frame(program.answer(encoded, seconds)))


def _compile(code: str) -> reports.Report:
    try:
        module_loader.compiled(code)
    except Exception as error:
        return reports.refusal(error)
    return {"ending": "returned"}


environment.prepare_interpreter()
