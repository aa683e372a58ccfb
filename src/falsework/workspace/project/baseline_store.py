"""Keep baselines in the cache, each under a digest of all that it is known to depend on."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

from falsework.storage import cache_folder, write_atomically
from falsework.workspace.project.baseline import Baseline
from falsework.workspace.project.copy import ProjectCopy
from falsework.workspace.project.runs import TestRun, bits_in

FORMAT_VERSION = 1
_KEPT = 30
_MOST_STAMPED = 100_000


def place_of_baseline(copy: ProjectCopy) -> Path | None:
    """Return the file for this tree in this environment, or None if it reads too much to tell."""
    granted = list(islice(_files_under(copy.granted), _MOST_STAMPED + 1))
    if len(granted) > _MOST_STAMPED:
        return None
    installed = [entry for folder in copy.import_path for entry in _entries(folder)]
    layout = copy.layout
    described = {
        "version": FORMAT_VERSION,
        "tree": [_content(file, copy.pristine) for file in _files_under([copy.pristine])],
        "our code": [_content(file, copy.tools) for file in _files_under([copy.tools])],
        "paths": [layout.name_of(path) for path in layout.paths],
        "settings": copy.settings,
        "files": _stamps([copy.python, *installed, *granted]),
    }
    name = hashlib.sha256(json.dumps(described).encode()).hexdigest()
    return cache_folder() / "baselines" / f"{name}.json.z"


def load_baseline(place: Path) -> Baseline | None:
    """Return None if there is none, it is damaged or of another version, or a library changed."""
    try:
        stored = json.loads(zlib.decompress(place.read_bytes()))
        if stored.pop("version") != FORMAT_VERSION:
            return None
        if stored.pop("stamps") != _stamps(map(Path, stored["libraries"])):
            return None
        tests = {run.node: run for run in map(_test_run, stored["tests"])}
        return replace(Baseline(**stored), tests=tests, shared=bits_in(stored["shared"]))
    except (OSError, ValueError, TypeError, LookupError, AttributeError, zlib.error):
        return None


def save_baseline(place: Path, baseline: Baseline) -> None:
    """Store a baseline and drop the oldest. A cache that cannot be written costs only time."""
    stored = {
        **vars(baseline),
        "version": FORMAT_VERSION,
        "stamps": _stamps(map(Path, baseline.libraries)),
        "tests": [asdict(run) | {"lines": _in_hex(run.lines)} for run in baseline.tests.values()],
        "shared": _in_hex(baseline.shared),
    }
    with suppress(OSError):
        write_atomically(place, zlib.compress(json.dumps(stored).encode(), 1))
        by_age = sorted(place.parent.glob("*.json.z"), key=lambda file: file.stat().st_mtime)
        for old in by_age[:-_KEPT]:
            old.unlink()


def _test_run(fields: dict[str, Any]) -> TestRun:
    run = TestRun(**fields)
    frames, (path, line) = tuple((path, line) for path, line in run.frames), run.place
    return replace(run, frames=frames, place=(path, line), lines=bits_in(run.lines))


def _in_hex(lines: Mapping[str, int]) -> dict[str, str]:
    return {path: f"{bits:x}" for path, bits in lines.items()}


def _files_under(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if name != "__pycache__")
            links = [name for name in folders if Path(folder, name).is_symlink()]
            yield from (Path(folder, name) for name in sorted(names + links))


def _entries(folder: Path) -> list[Path]:
    """Return what is installed in a folder. Bytecode comes and goes without meaning anything."""
    with suppress(OSError):
        return sorted(p for p in folder.iterdir() if p.suffix and p.name != "__pycache__")
    return []


def _content(file: Path, root: Path) -> list[object]:
    data = os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
    return [str(file.relative_to(root)), file.lstat().st_mode, hashlib.sha256(data).hexdigest()]


def _stamps(files: Iterable[Path]) -> str:
    """Return a digest of the files' names, sizes and times of change."""
    stamps: list[object] = []
    for file in files:
        stamps.append(str(file))
        with suppress(OSError, ValueError):
            status = file.stat()
            stamps += [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return hashlib.sha256(json.dumps(stamps).encode()).hexdigest()
