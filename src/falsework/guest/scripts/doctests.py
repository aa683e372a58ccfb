"""Checking an interactive session as `doctest` would."""

import doctest
import re
import sys
from typing import Any

from .link import Link
from .pytest_api import Failed

_MODULE_OF_ERROR = re.compile(r"\A(?:\w+\.)+(?=\w+(?::|$))")


def run_session(source: str, names: dict[str, Any], link: Link) -> None:
    session = doctest.DocTestParser().get_doctest(source, names, "session", None, 0)
    for example in session.examples:
        if example.exc_msg:  # the program has no one module name here
            example.exc_msg = _MODULE_OF_ERROR.sub("", example.exc_msg)
    checker = _Checker()
    link.show = checker.show
    try:
        doctest.DebugRunner(checker, verbose=False).run(session, out=len, clear_globs=False)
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


class _Checker(doctest.OutputChecker):
    """What the program prints may be part of the answer, or only there for debugging."""

    def __init__(self) -> None:
        self._printed: list[str] = []

    def show(self, text: str) -> None:
        self._printed.append(text)
        sys.stdout.write(text)

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        quiet = got
        for text in self._printed:
            quiet = quiet.replace(text, "", 1)
        self._printed.clear()
        forms = (got, quiet, _MODULE_OF_ERROR.sub("", got) if ": " in want else got)
        check = super().check_output
        return any(check(want, form, optionflags) for form in forms)
