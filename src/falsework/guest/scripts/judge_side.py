"""The test's end of a link."""

import random
import sys

from ..calls import reports
from ..calls.clock import Clock
from ..calls.plan import JobChannel, JobPlan
from ..calls.reports import Report
from .assert_messages import instrumented
from .doctests import run_session
from .link import Link
from .namespace import names_for_test
from .pytest_api import Skipped
from .pytest_functions import run_function

Script = tuple[str, str | None, bool]
"""The source, the function to call, and whether it is a doctest session."""


def judge(script: Script, plan: JobPlan, peer: JobChannel, seconds: float, clock: Clock) -> Report:
    link = Link(peer, judges=True)
    link.show = lambda text: sys.stdout.write(text)
    random.seed(0)
    report: Report = {"ending": "returned"}
    try:
        clock.limit(seconds, lambda: _run(script, plan, link))
    except Skipped:
        report["value"] = "skipped"
    except BaseException as error:
        report = reports.failure(error) | {"line": vars(error).get("_program_line")}
    if link.lost:  # even if the test caught that
        report = {"ending": "crashed", "error": "the program stopped answering the test"}
    return report | {"cpu": clock.spent}


def _run(script: Script, plan: JobPlan, link: Link) -> None:
    source, function, is_doctest = script
    names = names_for_test(link, plan)
    if is_doctest:
        run_session(source, names, link)
        return
    exec(instrumented(source, names), names)
    if function:
        run_function(names, function)
