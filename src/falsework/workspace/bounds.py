"""Which files a fix may change: a project's own source and data, and nothing that judges it."""

import os
import re
import sys
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from falsework.workspace.protocol import RefusedEdit

_TEST_FOLDER = re.compile(r"test|(?:unit|.*[_-])?tests|test_?suite")
_CONFIGURATION = (
    *("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml"),
    *("noxfile.py", "makefile", "manifest.in", "requirements*.txt", "constraints*.txt"),
    *("pipfile*", "*.lock", "*.pth", "sitecustomize.py", "usercustomize.py", "pyvenv.cfg"),
)
_INSTALLED = ("site-packages", "node_modules", "__pycache__", "*.egg-info", "*.dist-info")
_RUNNER_MODULES = frozenset({"pytest", "_pytest", "pluggy", *sys.stdlib_module_names})


def is_test_file(name: str) -> bool:
    path = PurePosixPath(name)
    by_name = path.stem.startswith("test_") or path.stem.endswith(("_test", "_tests"))
    folders = path.parts[:-1]
    # Deeper down, `testing` is usually a part of the product, as in `numpy.testing`.
    in_folder = folders[:1] == ("testing",) or any(map(_TEST_FOLDER.fullmatch, folders))
    return by_name or in_folder or path.stem in ("conftest", "test", "tests")


def is_environment(folder: Path) -> bool:
    return any(os.access(folder / mark, os.F_OK) for mark in ("pyvenv.cfg", "conda-meta"))


def require_editable(name: str, root: Path) -> None:
    """Raise `RefusedEdit` unless a fix may change, make or delete the file `name` under `root`."""
    if reason := _objection(name, root):
        raise refusal(name, reason)


def refusal(name: str, reason: str) -> RefusedEdit:
    return RefusedEdit(
        f"The patch changes {name}, which {reason}. A fix may change only the project's own "
        "source and data."
    )


def _objection(name: str, root: Path) -> str | None:
    path, parts = root / name, PurePosixPath(name.lower()).parts
    if not parts or parts[0] == "/" or ".." in parts or not name.isprintable():
        return "is outside the project"
    if any(part.startswith(".") for part in parts):
        return "is hidden"
    if is_test_file(name.lower()):
        return "is a test"
    if any(fnmatch(parts[-1], pattern) for pattern in _CONFIGURATION):
        return "configures the build or the tests"
    if Path(os.path.realpath(path)) != path:
        return "is reached through a link"
    folders = path.parents[: len(parts) - 1]
    installed = any(fnmatch(part, pattern) for part in parts for pattern in _INSTALLED)
    if installed or any(map(is_environment, folders)):
        return "belongs to an environment"
    if not os.path.lexists(path) and _shadows_the_runner(path, root):
        return "would take the place of a module that runs the tests"
    return None


def _shadows_the_runner(path: Path, root: Path) -> bool:
    module = path.parent if path.name == "__init__.py" else path.with_suffix("")
    in_package = module.parent != root and (module.parent / "__init__.py").exists()
    return path.suffix == ".py" and module.name in _RUNNER_MODULES and not in_package
