"""Calling a test function as pytest would: with its marks, parameters and fixtures."""

import contextlib
import inspect
import io
import itertools
import sys
import tempfile
from collections import namedtuple
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CoroutineType, GeneratorType, SimpleNamespace
from typing import Any

from ..calls.entry_point import awaited
from .pytest_api import Failed, Fixture, Mark, Param, Skipped, marks_of

_Captured = namedtuple("_Captured", "out err")


def run_function(names: dict[str, Any], path: str) -> None:
    """Raises `Skipped` if every case of the test is skipped."""
    *owners, name = path.split(".")
    holders: list[Any] = [SimpleNamespace(**names)]
    for part in (*owners, name):
        holders.append(getattr(holders[-1], part))
    cls = holders[-2] if owners else None
    unittest = sys.modules.get("unittest")
    with contextlib.ExitStack() as stack:
        for suffix in ("Module", "_module"):
            _set_up(stack, holders[0], suffix, sys.modules[names["__name__"]])
        if unittest and cls and issubclass(cls, unittest.TestCase):
            _run_unittest(stack, cls, name, unittest)
            return
        _set_up(stack, cls, "_class", cls)
        marks = [mark for holder in holders for mark in marks_of(holder)]
        fixtures = _fixtures(holders[:-1])
        ran = [
            _run_case(cls, name, holders, fixtures, values, marks + more)
            for values, more in _cases(marks, fixtures, holders[-1])
        ]
    if not any(ran):
        raise Skipped


def _fixtures(holders: list[Any]) -> dict[str, Fixture]:
    members = [getattr(holder, name, None) for holder in holders for name in dir(holder)]
    return {member.name: member for member in members if type(member) is Fixture}


def _cases(
    marks: list[Mark], fixtures: dict[str, Fixture], test: Any
) -> Iterator[tuple[dict[Any, Any], list[Mark]]]:
    """Each combination of parameters. A fixture's own is keyed by ("param", its name)."""
    axes = [_axis(*m.args, **m.keywords) for m in marks if m.name == "parametrize"]
    wanted = [*_wanted(test), *(name for name, fixture in fixtures.items() if fixture.autouse)]
    for name in wanted:
        if name in fixtures:
            wanted += [more for more in _wanted(fixtures[name].function) if more not in wanted]
            if fixtures[name].params is not None:
                axes.append(_axis(name, fixtures[name].params, indirect=True))
    for rows in itertools.product(*axes):
        values = {key: value for row, _ in rows for key, value in row.items()}
        yield values, [mark for _, more in rows for mark in more]


def _axis(argnames: Any, argvalues: Any, indirect: Any = False, **_: object) -> list[Any]:
    text = isinstance(argnames, str)
    names = argnames.replace(",", " ").split() if text else list(argnames)
    keys = [("param", n) if indirect is True or n in (indirect or ()) else n for n in names]
    rows = []
    for row in argvalues:
        marked = type(row) is Param
        values = row.values if marked else (row,) if text and len(names) == 1 else row
        rows.append((dict(zip(keys, values, strict=True)), marks_of(row) if marked else []))
    return rows


def _run_case(
    cls: Any,
    name: str,
    holders: list[Any],
    fixtures: dict[str, Fixture],
    values: dict[Any, Any],
    marks: list[Mark],
) -> bool:
    """Whether it ran. A case that is expected to fail proves nothing, so it counts as skipped."""
    if any(map(_skips, marks)):
        return False
    instance = cls() if cls else None
    test = getattr(instance, name) if cls else holders[-1]
    with contextlib.suppress(Skipped), contextlib.ExitStack() as stack:
        _set_up(stack, instance or holders[0], "_method" if cls else "_function", test)
        supply = _Supply(fixtures, values, instance, stack)
        used = [n for mark in marks if mark.name == "usefixtures" for n in mark.args]
        for fixture in (*(f.name for f in fixtures.values() if f.autouse), *used):
            supply.get(fixture)
        result = test(**{wanted: supply.get(wanted) for wanted in _wanted(test)})
        if isinstance(result, CoroutineType):
            awaited(result)
        return True
    return False


def _skips(mark: Mark) -> bool:
    condition = mark.args[0] if mark.args else mark.keywords.get("condition", True)
    return mark.name == "skip" or (mark.name in ("skipif", "xfail") and bool(condition))


def _wanted(function: Any) -> list[str]:
    return [
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is parameter.empty
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


def _set_up(stack: contextlib.ExitStack, holder: Any, suffix: str, subject: object) -> None:
    """Call `setup_method` and its kin, which may or may not take their subject."""

    def call(hook: Callable[..., object] | None) -> None:
        if hook is not None:
            hook(*[subject][: len(_wanted(hook))])

    before, after = ("setup", "teardown") if suffix.startswith("_") else ("setUp", "tearDown")
    call(getattr(holder, before + suffix, None))
    stack.callback(call, getattr(holder, after + suffix, None))


class _Supply:
    """The fixtures of one case."""

    def __init__(
        self,
        fixtures: dict[str, Fixture],
        values: dict[Any, Any],
        instance: object,
        stack: contextlib.ExitStack,
    ) -> None:
        self._fixtures = fixtures
        self._values = {**values, "self": instance}
        self._stack = stack

    def get(self, name: str, asker: str = "") -> Any:
        if name == "request":
            param = self._values.get(("param", asker))
            finalise = self._stack.callback
            return SimpleNamespace(param=param, getfixturevalue=self.get, addfinalizer=finalise)
        if name not in self._values:
            self._values[name] = self._make(name)
        return self._values[name]

    def _make(self, name: str) -> Any:
        if name in self._fixtures:
            function = self._fixtures[name].function
            value = function(**{wanted: self.get(wanted, name) for wanted in _wanted(function)})
            if inspect.isgeneratorfunction(function) and isinstance(value, GeneratorType):
                self._stack.callback(next, value, None)
                return next(value)
            return value
        if name == "capsys":
            return self._capsys()
        if name == "tmp_path":
            return Path(tempfile.mkdtemp(dir="."))
        raise Failed(f"the fixture {name!r} is not available; run this test with --pytest")

    def _capsys(self) -> SimpleNamespace:
        output = self._stack.enter_context(contextlib.redirect_stdout(io.StringIO()))

        def readouterr() -> _Captured:
            text = output.getvalue()
            output.seek(0)
            output.truncate()
            return _Captured(text, "")

        return SimpleNamespace(readouterr=readouterr)


def _run_unittest(stack: contextlib.ExitStack, cls: Any, name: str, unittest: Any) -> None:
    case = cls(name)
    if getattr(getattr(case, name), "__unittest_expecting_failure__", False):
        raise Skipped
    try:
        cls.setUpClass()
        stack.callback(cls.tearDownClass)
    except unittest.SkipTest:
        raise Skipped from None
    errors: list[BaseException] = []
    result = unittest.TestResult()
    result.addError = result.addFailure = lambda _, info: errors.append(info[1])
    result.addSubTest = lambda _, __, info: errors.extend(info[1:2] if info else ())
    case.run(result)
    if errors:
        raise errors[0]
    if result.skipped:
        raise Skipped
