"""What a test gets from `import pytest`: the part of its interface that function tests use."""

import importlib
import math
import re
from collections.abc import Callable, Mapping
from numbers import Number
from typing import Any, NamedTuple, NoReturn


class Failed(BaseException):
    """As in pytest, `except Exception` does not catch it."""


class Skipped(BaseException):
    pass


def fail(reason: str = "", pytrace: bool = True) -> NoReturn:
    raise Failed(reason)


def skip(reason: str = "", allow_module_level: bool = False) -> NoReturn:
    raise Skipped(reason)


xfail = skip


def importorskip(name: str, *_: object, **__: object) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        skip(f"{name} is not installed")


class approx:
    __array_ufunc__ = None  # so that `array == approx(...)` comes here whole

    def __init__(
        self,
        expected: Any,
        rel: float | None = None,
        abs: float | None = None,
        nan_ok: bool = False,
    ) -> None:
        self.expected = expected
        self._rel = (1e-6 if abs is None else 0.0) if rel is None else float(rel)
        self._abs = 1e-12 if abs is None else float(abs)
        self._nan_ok = nan_ok

    def __eq__(self, actual: object) -> bool:
        return self._close(actual, self.expected)

    def __repr__(self) -> str:
        return f"approx({self.expected!r})"

    def _close(self, actual: Any, expected: Any) -> bool:
        actual, expected = (
            v.tolist() if type(v).__module__ == "numpy" else v for v in (actual, expected)
        )
        if isinstance(expected, Mapping):
            return (
                isinstance(actual, Mapping)
                and actual.keys() == expected.keys()
                and all(self._close(actual[key], expected[key]) for key in expected)
            )
        if isinstance(expected, (list, tuple)):
            sized = isinstance(actual, (list, tuple)) and len(actual) == len(expected)
            return sized and all(map(self._close, actual, expected))
        if actual == expected:
            return True
        numbers: list[Any] = [actual, expected]
        if not all(isinstance(v, Number) and not isinstance(v, bool) for v in numbers):
            return False
        a, b = map(complex, numbers)
        if math.isnan(abs(b)):
            return self._nan_ok and math.isnan(abs(a))
        return math.isfinite(abs(b)) and abs(a - b) <= max(self._rel * abs(b), self._abs)


class _Raised:
    value: BaseException
    type: Any

    def __init__(self, expected: Any, pattern: Any) -> None:
        self._expected = expected
        self._pattern = pattern

    def __enter__(self) -> "_Raised":
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: object) -> bool:
        if error is None:
            fail(f"DID NOT RAISE {getattr(self._expected, '__name__', self._expected)}")
        if not isinstance(error, self._expected):
            return False
        self.value, self.type, self.typename = error, kind, kind.__name__
        return self._pattern is None or self.match(self._pattern)

    def match(self, pattern: Any) -> bool:
        if not re.search(pattern, str(self.value)):
            raise AssertionError(f"the message {str(self.value)!r} does not match {pattern!r}")
        return True

    def errisinstance(self, kind: Any) -> bool:
        return isinstance(self.value, kind)


def raises(expected: Any, *call: Any, **keywords: Any) -> _Raised:
    if not call:
        return _Raised(expected, keywords.get("match"))
    with _Raised(expected, None) as caught:
        call[0](*call[1:], **keywords)
    return caught


class Mark(NamedTuple):
    name: str
    args: tuple[Any, ...]
    keywords: dict[str, Any]

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Decorate a test, or take arguments first."""
        if len(args) == 1 and not keywords and callable(args[0]):
            args[0].pytestmark = [*marks_of(args[0]), self]
            return args[0]
        return Mark(self.name, self.args + args, self.keywords | keywords)


def marks_of(holder: object) -> list[Mark]:
    marks = getattr(holder, "pytestmark", [])
    return [marks] if isinstance(marks, Mark) else list(marks)


class _Marks:
    def __getattr__(self, name: str) -> Mark:
        return Mark(name, (), {})


mark = _Marks()


class Param(NamedTuple):
    values: tuple[Any, ...]
    pytestmark: Any


def param(*values: Any, marks: Any = (), id: str | None = None) -> Param:
    return Param(values, marks)


class Fixture(NamedTuple):
    function: Callable[..., Any]
    name: str
    params: Any
    autouse: bool


def fixture(
    function: Any = None,
    *,
    name: str | None = None,
    params: Any = None,
    autouse: bool = False,
    **_: object,
) -> Any:
    def declare(function: Callable[..., Any]) -> Fixture:
        return Fixture(function, name or function.__name__, params, autouse)

    return declare if function is None else declare(function)


def main(*_: object) -> int:
    """The chosen test is run anyway."""
    return 0
