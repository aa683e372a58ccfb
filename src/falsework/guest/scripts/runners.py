"""Run one test with its runner, and report how it ended."""

import random
import sys
import unittest
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from ..calls import reports
from ..calls.clock import Clock
from ..calls.folder import write_files
from ..calls.reports import Report
from .assert_messages import instrumented
from .doctests import run_session
from .namespace import ProgramView
from .request import MODULE, SKIPPED, TestRequest

SessionRunner = Callable[[TestRequest, ProgramView], None]
"""Runs a test under pytest. Only the fork server that has imported pytest has one."""


def run_test(
    test: TestRequest,
    program: ProgramView,
    clock: Clock,
    seconds: float,
    session: SessionRunner | None,
) -> Report:
    """Return a report that ends in `returned` if the test passed or was skipped."""
    write_files(Path.cwd(), test.files)
    random.seed(0)
    run = session if session and test.runner == "pytest" else _run_without_pytest
    report: Report = {"ending": "returned"}
    try:
        clock.limit(seconds, lambda: run(test, program))
    except BaseException as error:
        report = {"ending": "returned", "value": SKIPPED} if _skips(error) else program.blame(error)
    return report | {"cpu": clock.spent}


def _skips(error: BaseException) -> bool:
    """Return whether the test excused itself. The program cannot excuse it."""
    excuses = [unittest.SkipTest]
    if pytest := sys.modules.get("pytest"):
        excuses += [pytest.skip.Exception, pytest.xfail.Exception]
    return isinstance(error, tuple(excuses)) and reports.line_of(error) is None


def _run_without_pytest(test: TestRequest, program: ProgramView) -> None:
    if test.runner == "doctest":
        run_session(test.source, program)
        return
    module = sys.modules[MODULE] = ModuleType(MODULE)
    module.__file__ = str(Path(test.folder, f"{MODULE}.py").absolute())
    names = vars(module)
    names["__builtins__"] = program.builtins()
    exec(instrumented(test.source, names), names)
    owner, _, name = (test.function or "").rpartition(".")
    if test.runner == "unittest":
        _run_unittest(names[owner](name))
    elif test.runner == "function":
        names[name]()


def _run_unittest(case: unittest.TestCase) -> None:
    result = _FirstError()
    unittest.TestSuite([case]).run(result)  # a suite also runs the class's and the module's hooks
    if result.error:
        raise result.error
    if result.unexpectedSuccesses:
        raise AssertionError("the test was expected to fail, and passed")
    if result.skipped or result.expectedFailures:
        raise unittest.SkipTest("skipped")


class _FirstError(unittest.TestResult):
    """Keeps the first exception itself, where unittest would keep its text."""

    error: BaseException | None = None

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.error = self.error or err[1]

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)
