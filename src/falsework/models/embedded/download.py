"""Download a model's files, after checking that they fit. A repeated download is announced."""

import errno
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from falsework.events import Notice, Progress, emit
from falsework.models.embedded import hub
from falsework.models.embedded.memory import require_memory
from falsework.models.records import read_record, write_record

_CONVERTED_SHARE = 0.3
"""About how large 16-bit weights are once they have been quantised."""


def download_files(
    repository: str,
    names: list[str],
    folder: Path,
    report: Callable[[Progress], None],
    *,
    revision: str | None,
    to_convert: bool = False,
) -> list[Path]:
    """Put these files into `folder`, which the caller holds against other runs.

    Files that are there already are kept. With `to_convert`, room for the conversion is required.
    """
    files = [hub.look_up(repository, name, revision) for name in names]
    folder.mkdir(parents=True, exist_ok=True)
    missing = [file for file in files if not _is_here(file, folder)]
    for leftover in [*folder.rglob("*.incomplete"), *(folder / file.name for file in missing)]:
        leftover.unlink(missing_ok=True)

    total = sum(file.size for file in files)
    converted = int(total * _CONVERTED_SHARE) if to_convert else 0
    require_memory(converted or total)
    _require_disk(folder, sum(file.size for file in missing) + converted)

    def advance(file: hub.HubFile, done: int) -> None:
        report(Progress(f"Downloading {repository}/{file.name}", done, file.size or None))

    for file in files:
        if file in missing and _origin(file, folder).exists():
            emit(
                Notice(
                    f"An earlier download of {repository}/{file.name} was stopped or is out of "
                    f"date, so it starts again ({file.size / 1e6:,.0f} MB)."
                )
            )
        write_record(_origin(file, folder), etag=file.etag)
        hub.download(file, folder, partial(advance, file))
    return [folder / file.name for file in files]


def _origin(file: hub.HubFile, folder: Path) -> Path:
    """Return the record of which version of the file was last asked for."""
    return folder / f"{file.name}.origin"


def _is_here(file: hub.HubFile, folder: Path) -> bool:
    path = folder / file.name
    is_current = read_record(_origin(file, folder)).get("etag") == file.etag
    return is_current and path.is_file() and path.stat().st_size == file.size


def _require_disk(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        shortage = f"they need {needed / 1e6:,.0f} MB of disk, and {free / 1e6:,.0f} MB are free"
        raise OSError(errno.ENOSPC, shortage)
