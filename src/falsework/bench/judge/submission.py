"""Turn a submission into the program that LeetCode would run."""

from importlib import resources
from importlib.resources.abc import Traversable

from falsework.bench.judge.compiled.caller import CALLER
from falsework.bench.judge.suites import SuiteError

DRIVEN = "Solution.judged"
"""The method that a driver adds. It takes and returns plain data, and calls the submission."""


def driven(language: str) -> str:
    """Return the name of the entry point that a driver adds."""
    return DRIVEN if language == "python" else f"{CALLER}.judged"


def needs_driver(name: str | None, language: str) -> bool:
    """Return whether this calling convention needs a driver in this language.

    C++ and Java understand most special calling conventions by themselves.
    """
    return name is not None and (language == "python" or _file(name, language).is_file())


def driver(name: str, language: str) -> str:
    """Return the source of the named driver."""
    file = _file(name, language)
    if not file.is_file():
        raise SuiteError(f"The judge has no {name} driver for {language}.")
    return file.read_text(encoding="utf-8")


def submitted(code: str, language: str, root: str, driver_name: str | None) -> str:
    """Return the program to run. `root` is the class through which the entry point is reached."""
    if language == "python":
        code = _all_or_nothing(code, root)
    return f"{code}\n{driver(driver_name, language)}" if driver_name else code


def _file(name: str, language: str) -> Traversable:
    return resources.files(__package__) / "drivers" / language / f"{name}.txt"


def _all_or_nothing(code: str, root: str) -> str:
    """Return a program that loads `code`, and fails if any of its top-level statements does.

    Our harness forgives a broken demo or import at the top of a file, and LeetCode's does not.
    Loading under another module name also keeps the program's own node classes out of its inputs.
    """
    return (
        "def _load():\n"
        "    globals()['__name__'] = '__main__'\n"
        f"    exec(compile({code.removeprefix(chr(0xFEFF))!a}, 'submission', 'exec'), globals())\n"
        "    globals()['__name__'] = 'solution'\n"
        f"    return eval({root!a})\n"
        f"{root} = _load()\n"
    )
