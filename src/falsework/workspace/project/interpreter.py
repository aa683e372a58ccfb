"""Which Python runs the project's tests. It is only named here, never started."""

import base64
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import platformdirs

from falsework.errors import InputError
from falsework.workspace.bounds import is_environment
from falsework.workspace.project.target import Target

_USUAL = (".venv", "venv", "env")


def interpreters(target: Target, root: Path) -> list[Path]:
    """The project's own; or, if it has none, those worth trying in turn."""
    if target.python:
        return [_given(target.python, target.root, root)]
    if named := _in_command(target.command or "", target.root, root):
        return [named]
    folders = [root / name for name in _USUAL] + sorted(root.iterdir())
    folders += [Path(os.environ[name]) for name in ("VIRTUAL_ENV",) if os.environ.get(name)]
    folders += [above / ".venv" for above in _workspace(root, target.within)]
    folders += _poetry_environments(root)
    for folder in folders:
        if is_environment(folder) and (folder / "bin/python").exists():
            return [folder / "bin/python"]
    on_path = [_behind_shim(Path(p), root) for p in map(shutil.which, ("python", "python3")) if p]
    found, own = [path for path in on_path if path], [Path(sys.executable)]
    conda = [Path(p, "bin/python") for p in [os.environ.get("CONDA_PREFIX")] if p]
    own[:0] = filter(Path.exists, conda)
    # A command means the Python that the user's shell would have found.
    return list(dict.fromkeys(found + own if target.command else own + found))


def user_packages(python: Path) -> list[Path]:
    """What `pip install --user` has installed, which a private home would hide."""
    if is_environment(python.parent.parent):
        return []
    return list(Path.home().glob(".local/lib/python3*/site-packages"))


def _poetry_environments(root: Path) -> list[Path]:
    """Return the project's environments among Poetry's, the one last made or changed first.

    Poetry names each `NAME-HASH-pyX.Y`, with a hash of the project's path.
    """
    configured = _poetry_settings(root)
    cache = os.environ.get("POETRY_CACHE_DIR") or configured.get("cache-dir")
    cache = cache or platformdirs.user_cache_dir("pypoetry")
    home = os.environ.get("POETRY_VIRTUALENVS_PATH") or configured.get("path")
    home = str(home or "{cache-dir}/virtualenvs").replace("{cache-dir}", str(cache))
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(root)).digest()).decode()[:8]
    found = (root / os.path.expanduser(home)).glob(f"*-{digest}-py*")  # noqa: PTH111 - never raises
    return sorted(found, key=lambda folder: folder.lstat().st_mtime, reverse=True)


def _poetry_settings(root: Path) -> dict[str, object]:
    folder = os.environ.get("POETRY_CONFIG_DIR") or platformdirs.user_config_dir("pypoetry")
    settings: dict[str, object] = {}
    for file in (Path(folder, "config.toml"), root / "poetry.toml"):
        with suppress(OSError, ValueError, TypeError):
            read = tomllib.loads(file.read_text("utf-8"))
            settings |= read | read.get("virtualenvs", {})
    return settings


def _workspace(root: Path, within: Path | None) -> list[Path]:
    """The folders above a package up to the top of its repository, whose environment it shares."""
    folders = [f for f in (root, *root.parents) if not within or f.is_relative_to(within.resolve())]
    top = next((at for at, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return folders[1 : top + 1]


def _given(python: Path, here: Path, root: Path) -> Path:
    path = here / python.expanduser()
    if is_environment(path):
        path = path / "bin/python"
    elif len(python.parts) == 1 and not path.is_file():
        path = Path(shutil.which(python) or path)
    found = _behind_shim(path, root) if path.is_file() and os.access(path, os.X_OK) else None
    if found is None:
        raise InputError(f"--python {python} is not a program. Give the path of an interpreter.")
    return Path(os.path.normpath(found))  # not resolved: an environment's Python is a link


def _in_command(command: str, here: Path, root: Path) -> Path | None:
    """The Python of the installation that a command names by its path."""
    with suppress(ValueError):
        for word in shlex.split(command):
            program = Path(os.path.normpath(here / word))
            if "/" in word and program.parent.name == "bin" and program.is_file():
                python = program if program.name[:6] == "python" else program.with_name("python")
                if python.exists():
                    return _behind_shim(python, root)
    return None


def _behind_shim(program: Path, root: Path) -> Path | None:
    """The shims of pyenv, asdf and mise are scripts that cannot work in the sandbox."""
    if program.parent.name != "shims":
        return program
    home = program.parent.parent
    name = home.name.lstrip(".")
    tool = shutil.which(name) or shutil.which(home / "bin" / name)
    with suppress(OSError, subprocess.SubprocessError):
        if tool:
            asked = [tool, "which", program.name]
            answer = subprocess.run(asked, cwd=root, capture_output=True, check=True, timeout=20)
            return Path(os.fsdecode(answer.stdout).strip())
    return None
