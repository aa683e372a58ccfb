"""Give a Python task what lies around its files: local modules, conftest.py, and tests' data."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from falsework.core.signature import Signature
from falsework.core.task import Case, Script, Surroundings, Task, Test
from falsework.intake.local_modules import (
    Import,
    LocalModules,
    folders_up_to_here,
    imports_in,
    read_module,
)
from falsework.intake.one_process import needs_one_process
from falsework.intake.python_tests import parse_tests, python_tests
from falsework.languages.python.syntax import definitions
from falsework.text.source import read_text

_PROJECT_MARKS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", ".git")
_AFFECTS_EVERY_TEST = re.compile(r"autouse|def pytest_")
_NAMED_FILE = re.compile(r"""["']((?:\w[\w.-]*/)*\w[\w.-]*)["']""")
_LARGEST_DATA = 4_000_000


def with_surroundings(
    task: Task,
    path: Path | None,
    tests: Path | None,
    withheld: Collection[Path],
    alone: bool = False,
) -> Task:
    """Return the task of the file at `path`, ready to be run as it is where it lies.

    `withheld` are files that the program must not import, such as the reference. With
    `alone`, it may import no local module at all.
    """
    if task.language != "python":
        return task
    modules = LocalModules(path, task.code, withheld, alone) if path else None
    if modules:
        programs = [task.code, *task.candidates]
        if task.reference and task.reference.language == "python":
            programs.append(task.reference.code)
        task = replace(task, surroundings=Surroundings(modules.name, modules.needed_by(programs)))
    entry = task.spec.signature
    if entry is None or entry.kind == "program" or not (task.tests or task.other_tests):
        return task
    setting = _TestSetting.around(task.code, entry, path, tests)
    given = task.tests
    if tests and tests.suffix == ".py" and setting.affects_every_test:
        given = _as_scripts(task, entry, tests)
    placed = (test if isinstance(test, Case) else setting.place(test) for test in given)
    other_tests = tuple(map(setting.place, task.other_tests))
    return replace(task, tests=tuple(placed), other_tests=other_tests)


def _as_scripts(task: Task, entry: Signature, tests: Path) -> tuple[Test, ...]:
    """Return the task's tests with no shortcut taken for those of the file `tests`."""
    statements = parse_tests(read_text(tests, "tests file"), tests.name)
    scripts = python_tests(statements, tests.name, entry, False, task.code)
    return (*(test for test in task.tests if not test.name.startswith(f"{tests.name}:")), *scripts)


@dataclass(frozen=True)
class _TestSetting:
    """The folder in which a program's tests lie."""

    code: str
    modules: LocalModules | None = None
    folder: Path = Path()
    root: Path = Path()
    conftests: tuple[tuple[str, str], ...] = ()
    """By path under `root`, outermost first."""

    @classmethod
    def around(
        cls, code: str, entry: Signature, path: Path | None, tests: Path | None
    ) -> "_TestSetting":
        if path is None:
            return cls(code)
        folder = (tests or path).resolve().parent
        folders = _folders_up_to_project(folder)
        files = [each / "conftest.py" for each in reversed(folders)]
        conftests = tuple(
            (file.relative_to(folders[-1]).as_posix(), read_module(file))
            for file in files
            if file.is_file()
        )
        modules = LocalModules(path, code, withheld=())
        modules.roots += folders
        if tests and tests.suffix == ".py":
            modules.aliases = _other_versions(modules, read_module(tests), entry)
        return cls(code, modules, folder, folders[-1], conftests)

    @property
    def affects_every_test(self) -> bool:
        return any(_AFFECTS_EVERY_TEST.search(text) for _, text in self.conftests)

    def place(self, script: Script) -> Script:
        """Return a test with all that it needs, and with the process that it must run in."""
        conftests = dict(self.conftests if script.function else ())
        texts = list(conftests.values())
        together = script.together or needs_one_process(script, self.code, texts, self._is_local)
        if self.modules is None:
            return replace(script, together=together)
        sources = [re.sub(r"(?m)^>>> ", "", script.source), *texts]
        files = {name: text.encode() for name, text in conftests.items()}
        return replace(
            script,
            together=together,
            folder=self.folder.relative_to(self.root).as_posix(),
            files=tuple((files | self._data(sources)).items()),
            modules=self.modules.needed_by(sources, package="") if together else (),
        )

    def _is_local(self, statement: Import) -> bool:
        """Return whether an import takes from a local module what the program does not define."""
        if self.modules is None:
            return False
        located = map(self.modules.locate, self.modules.named_by(statement, ""))
        others = [file for file in located if file and not self.modules.is_the_file(file)]
        if isinstance(statement, ast.Import):
            packages_above = {each / "__init__.py" for each in self.modules.path.parents}
            return not packages_above.issuperset(others)
        own = {each.name for each in definitions(self.code)} | {self.modules.path.stem}
        return bool(others) and any(alias.name not in own for alias in statement.names)

    def _data(self, sources: list[str]) -> dict[str, bytes]:
        """Return the files that the sources name, in the tests' folder or in a folder they name."""
        names = {name for source in sources for name in _NAMED_FILE.findall(source)}
        names = {name for name in names if len(name) < 200}
        folders = [self.folder, self.root]
        folders += [path for name in names if (path := self.folder / name).is_dir()]
        paths = {each / name for each in folders for name in names if "." in name}
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for path in sorted(paths)
            if path.suffix != ".py" and self._is_data(path)
        }

    def _is_data(self, path: Path) -> bool:
        is_inside = path.is_file() and path.resolve().is_relative_to(self.root)
        return is_inside and path.stat().st_size <= _LARGEST_DATA


def _other_versions(modules: LocalModules, tests: str, entry: Signature) -> set[Path]:
    """Return the files that the tests were written for, if the file under test is not one.

    Tests that import `cart` are meant for `cart_v2.py` too, and for each student's copy.
    """
    names = {name for statement in imports_in(tests) for name in modules.named_by(statement, "")}
    files = {file.resolve() for file in map(modules.locate, names) if file}
    defines_entry = re.compile(rf"(?m)^(?:async )?(?:def|class) {entry.owner or entry.name}\b")
    versions = {file for file in files if defines_entry.search(read_module(file))}
    return set() if modules.path in files else versions


def _folders_up_to_project(folder: Path) -> list[Path]:
    """Return the folders in which pytest would look for a conftest.py, nearest first."""
    folders = [folder, *folder.parents]
    for depth, each in enumerate(folders[:-1]):
        if any((each / mark).exists() for mark in _PROJECT_MARKS):
            return folders[: depth + 1]
    return folders_up_to_here(folder)
