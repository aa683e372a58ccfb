"""Check an interactive session with `doctest`."""

import doctest
import functools
import io
import operator
import re
import sys
import unittest
from typing import Any

from .namespace import ProgramView
from .request import MODULE

_MODULE_OF_ERROR = re.compile(r"\A(?:\w+\.)+(?=\w+(?::|$))")


class Failed(Exception):
    """A test failed in a way for which its runner raises nothing."""


def run_session(source: str, program: ProgramView) -> None:
    """Raise the first failure of a session, whose globals are the program's."""
    names = {"__name__": MODULE, "__builtins__": program.builtins()}
    flags = doctest.ELLIPSIS  # as pytest has it
    if program.program:
        names = program.program.names | {"__builtins__": program.builtins()}
        flags |= _flags_in(program.program.code)
    session = doctest.DocTestParser().get_doctest(source, names, "session", None, 0)
    for example in session.examples:
        if example.exc_msg:  # the module's name depends on how the file is run
            example.exc_msg = _MODULE_OF_ERROR.sub("", example.exc_msg)
    checker = _Checker({example.exc_msg for example in session.examples})
    if program.link:
        program.link.show = checker.show
    elif "print" not in program.names:
        program.ask("define", "print", checker.print)
    runner = doctest.DebugRunner(checker, verbose=False, optionflags=flags)
    try:
        results = runner.run(session, out=len, clear_globs=False)
    except doctest.DocTestFailure as failure:
        example = failure.example
        got, want = failure.got.strip() or "nothing", example.want.strip() or "nothing"
        if example.exc_msg:
            want = example.exc_msg.strip()
        if got.startswith("Traceback"):
            got = got.splitlines()[-1]
        raise Failed(f"{example.source.strip()} gave {got}, expected {want}") from None
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None
    if not results.attempted:
        raise unittest.SkipTest("skipped")


def _flags_in(code: str) -> int:
    """Return the options that the file names, as in `testmod(optionflags=doctest.ELLIPSIS)`."""
    named = re.findall(r"\bdoctest\.([A-Z_]+)\b", code)
    flags = (doctest.OPTIONFLAGS_BY_NAME.get(name, 0) for name in named)
    return functools.reduce(operator.or_, flags, 0) & doctest.COMPARISON_FLAGS


class _Checker(doctest.OutputChecker):
    """Also accepts an example's output without what the program printed for debugging."""

    def __init__(self, exceptions: set[str | None]) -> None:
        self._exceptions = exceptions
        self._printed: list[str] = []

    def show(self, stdout: str, stderr: str = "") -> None:
        """Take text that the program has printed."""
        self._printed.append(stdout)
        sys.stdout.write(stdout)

    def print(self, *values: object, **options: Any) -> None:
        """Take the place of the program's `print`."""
        if options.get("file") is not None or type(sys.stdout).__module__ != "doctest":
            print(*values, **options)
            return
        options["file"] = text = io.StringIO()
        print(*values, **options)
        self.show(text.getvalue())

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        quiet = got
        for text in self._printed:
            quiet = quiet.replace(text, "", 1)
        self._printed.clear()
        forms = [_MODULE_OF_ERROR.sub("", got)] if want in self._exceptions else [got, quiet]
        check = super().check_output
        return any(check(want, form, optionflags) for form in forms)
