"""Where the jobs of a test begin if it needs pytest, which their fork server imports once."""

import inspect
import os
import sys
import unittest.mock
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from ..calls.entry_point import awaited
from ..calls.folder import write_files
from ..calls.plan import JobChannel
from . import main as without_pytest
from .assert_messages import instrumented
from .doctests import Failed
from .namespace import ProgramView
from .request import MODULE, TestRequest

_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise "
    "threadexception unraisableexception"
)
"""They only report, warn or keep records."""
_OPTIONS = [
    *("--config-file", os.devnull, "--assert=plain", "--capture=sys", "--tb=no", "-x", "-qq"),
    "--disable-plugin-autoload",
    *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
]


def main(channel: JobChannel, peer: int | None) -> None:
    without_pytest.main(channel, peer, run_session)


def run_session(test: TestRequest, program: ProgramView) -> None:
    """Run a test under pytest. Raises its first failure, or `SkipTest` if no case of it passed."""
    root = Path.cwd()
    path = Path(test.folder, f"{MODULE}.py")
    write_files(root, {str(path): test.source.encode()})
    results = _Results()
    importer = _TestImporter(root, program)
    sys.meta_path.insert(0, importer)
    node = "::".join([str(path), *(test.function.split(".") if test.function else ())])
    places = [f"--rootdir={root}", f"--confcutdir={root}", f"--basetemp={root}/.pytest"]
    status = pytest.main([node, *_OPTIONS, *places], plugins=[results])
    if error := importer.error or results.error:
        raise error
    if status in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR):
        raise Failed(f"pytest stopped with status {status}")
    if not results.passed:
        raise unittest.SkipTest("skipped")


class _Results:
    """A pytest plugin that notes what became of the cases of one test."""

    def __init__(self) -> None:
        self.passed = False
        self.error: BaseException | None = None
        # The recorder watches every call until the program's first, which slows pytest's start.
        self._watcher = sys.getprofile()
        sys.setprofile(None)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            sys.setprofile(self._watcher)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Any:
        report = yield
        if report.failed and not self.error:
            self.error = call.excinfo.value if call.excinfo else Failed(report.longreprtext)
        if isinstance(self.error, pytest.FixtureLookupError):
            self.error = Failed(f"fixture {self.error.argname!r} not found")
        self.passed |= report.passed and report.when == "call"
        return report

    def pytest_exception_interact(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and call.when == "collect":
            self.error = self.error or call.excinfo.value

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        """Run an `async def` test, for which a user has some plugin that is not loaded here."""
        if not inspect.iscoroutinefunction(pyfuncitem.obj):
            return None
        wanted = inspect.signature(pyfuncitem.obj).parameters
        given = {name: value for name, value in pyfuncitem.funcargs.items() if name in wanted}
        awaited(pyfuncitem.obj(**given))
        return True


class _TestImporter:
    """Loads the test and each conftest.py for pytest, with the program's names in reach."""

    def __init__(self, root: Path, program: ProgramView) -> None:
        self.error: Exception | None = None
        """Why one could not be loaded, of which pytest would keep only the text."""
        self._root = root
        self._program = program

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in (MODULE, "conftest") else None
        if spec is None or not Path(spec.origin or "").is_relative_to(self._root):
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        names["__builtins__"] = self._program.builtins()
        try:
            exec(instrumented(Path(names["__file__"]).read_text(), names), names)
        except Exception as error:
            self.error = error
            raise


# This imports pytest's own plugins once for all jobs. It is not confined, so it loads nothing else.
pytest.main([*_OPTIONS, "--noconftest", "--markers"])
