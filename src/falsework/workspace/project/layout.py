"""Where a project begins, and where its packages lie."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from falsework.errors import InputError
from falsework.languages.python.parser import parse
from falsework.workspace.bounds import is_environment

OUTSIDE = "outside_tests"
"""The folder of the copy that holds a test file from outside the project."""

_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "PKG-INFO", ".git")
_SOURCE_FOLDERS = ("src", "lib", "python")
_SEARCH_DEPTH = 3
_MOST_FOLDERS = 2000


@dataclass(frozen=True)
class Layout:
    root: Path
    here: Path
    """The user's folder, or the root if they are outside the project."""
    paths: tuple[Path, ...]
    """The folders that hold top-level packages."""
    outsider: Path | None = None
    """A test file that lies outside the root."""

    def name_of(self, path: Path) -> str:
        """A file's path within the copy."""
        if path == self.outsider:
            return f"{OUTSIDE}/{path.name}"
        return path.relative_to(self.root).as_posix()

    def file_named(self, name: str) -> Path:
        if self.outsider and name.startswith(f"{OUTSIDE}/"):
            return self.outsider.parent / name.removeprefix(f"{OUTSIDE}/")
        return self.root / name


def find_layout(here: Path, test: Path | None, file: Path | None, within: Path | None) -> Layout:
    """`test` and `file` are what the user named, as real paths."""
    wanted = _imported_by(test) if test and test.is_file() else []
    anchor = file or test
    starts = [anchor if anchor.is_dir() else anchor.parent, here] if anchor else [here]
    roots = list(dict.fromkeys(root for start in starts for root in _roots(start, here)))
    if within:
        roots = [root if root.is_relative_to(within) else within for root in roots] or [within]
    if file:
        roots = [root for root in roots if file.is_relative_to(root)]
    if not roots:
        raise InputError(f"{here} is no project's folder. Run Falsework inside the project.")
    root = _likeliest(roots, wanted, test)
    homes = [home for name in wanted if (home := _home_of(name, root))]
    inherited = [Path(here, p).resolve() for p in os.environ.get("PYTHONPATH", "").split(":") if p]
    source = root / "src"
    paths = [
        *(path for path in inherited if path.is_relative_to(root)),
        root,
        *([source] if source.is_dir() and not (source / "__init__.py").exists() else []),
        *homes,
        *([_above_packages(file.parent)] if file else []),
    ]
    outsider = test if test and not test.is_relative_to(root) else None
    if outsider and outsider.is_dir():
        raise InputError(f"{outsider} is outside the project {root}. Name one test file in it.")
    inside = tuple(dict.fromkeys(path for path in paths if path.is_relative_to(root)))
    return Layout(root, here if here.is_relative_to(root) else root, inside, outsider)


def _likeliest(roots: list[Path], wanted: list[str], test: Path | None) -> Path:
    """Return the first root that holds what the test imports.

    A module beside the test may be only its helper, so that counts last.
    """
    beside = {name for name in wanted if test and (test.parent / f"{name}.py").is_file()}

    def holds(root: Path, names: Iterable[str]) -> bool:
        return any(_home_of(name, root) or any((root / name).glob("*.py")) for name in names)

    def configures_test(root: Path) -> bool:
        settings = any((root / name).is_file() for name in ("pytest.ini", "conftest.py"))
        return bool(beside and settings and test and test.is_relative_to(root))

    ranked = (
        *(root for root in roots if holds(root, set(wanted) - beside)),
        *filter(configures_test, roots),
        *(root for root in roots if holds(root, beside)),
    )
    return next(iter(ranked), roots[0])


def _roots(start: Path, here: Path) -> Iterator[Path]:
    """The folders that may be the root, the likeliest first."""
    too_wide = {Path.home().resolve(), *map(Path, ("/", "/tmp", "/home", "/Users"))}
    for folder in (start, *start.parents):
        if folder in too_wide:
            break
        if any((folder / name).exists() for name in _MARKERS) or any(folder.glob("*.dist-info")):
            yield folder
        if (folder / ".git").exists():
            return
    own = _above_packages(start)
    plain = [_above_packages(here)] if start.is_relative_to(here) else []
    if own.name in ("test", "tests", "src"):
        plain.append(own.parent)
    yield from (folder for folder in (*plain, own) if folder not in too_wide)


def _above_packages(folder: Path) -> Path:
    while (folder / "__init__.py").exists() and folder != folder.parent:
        folder = folder.parent
    return folder


def _imported_by(test: Path) -> list[str]:
    try:
        tree = parse(test.read_text("utf-8", "replace"))
    except OSError as error:
        raise InputError(f"Cannot read {test}: {error.strerror}.") from None
    names = []
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    tops = dict.fromkeys(name.partition(".")[0] for name in names)
    return [n for n in tops if n not in sys.stdlib_module_names and n not in ("pytest", "tests")]


def _home_of(name: str, root: Path) -> Path | None:
    """The folder from which a top-level name is imported, if the project holds it."""
    for folder in (root, *(root / usual for usual in _SOURCE_FOLDERS)):
        if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
            return folder
    level = [root]
    for _ in range(_SEARCH_DEPTH):
        level = [child for folder in level[:_MOST_FOLDERS] for child in _plain_folders(folder)]
        for folder in level:
            if os.access(folder / name / "__init__.py", os.R_OK):
                return folder
    return None


def _plain_folders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []
    return [
        folder / name
        for name in names
        if name[0] not in "._"
        and name not in ("build", "node_modules")
        and not is_environment(folder / name)
        and not os.access(folder / name / "__init__.py", os.F_OK)
    ]
