"""Read a run, finished or not, one record at a time."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from falsework.bench.runs.json_lines import MANIFEST, RECORDS, decode, fields_of
from falsework.bench.runs.records import JobKey, JobRecord, Manifest
from falsework.errors import InputError


class Entry(NamedTuple):
    """Where a job's newest record lies, and what resuming must know of it."""

    offset: int
    failed: bool
    passed: bool | None
    cost: float
    suite: str


class StoredRun:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest

    def records(self) -> Iterator[JobRecord]:
        """Yield the newest record of each job. Its `verdict` is None until it is judged."""
        path = self.folder / RECORDS
        if not path.exists():
            return
        # One open file throughout, since a writer may put a compacted one in its place.
        with path.open("rb") as file:
            for offset in sorted(entry.offset for entry in index(file, path)[0].values()):
                file.seek(offset)
                yield record_in(file.readline(), path)

    def missing(self) -> list[JobKey]:
        """Return the planned jobs that have no record yet."""
        path = self.folder / RECORDS
        if not path.exists():
            return list(self.manifest.jobs())
        with path.open("rb") as file:
            entries, _ = index(file, path)
        return [job for job in self.manifest.jobs() if job not in entries]


def open_run(folder: Path) -> StoredRun:
    """Return the run in `folder`. This takes no lock, so a run can be read while it goes on."""
    path = folder / MANIFEST
    try:
        return StoredRun(folder, decode(Manifest, path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder} holds no run: it has no {MANIFEST}. Name the --out folder of `bench run`."
        ) from None
    except ValueError as error:
        raise InputError(
            f"{path} cannot be read: {_reason(error)}. Use the release that wrote it, "
            "or begin a new run in another folder."
        ) from None


def index(lines: Iterator[bytes], path: Path) -> tuple[dict[JobKey, Entry], int]:
    """Return each job's entry, and where the whole lines end. A kill may have cut the last."""
    entries: dict[JobKey, Entry] = {}
    offset = 0
    for number, line in enumerate(lines, 1):
        if not line.endswith(b"\n"):
            break
        try:
            fields = fields_of(line)
            job = JobKey(*(sys.intern(fields[name]) for name in JobKey._fields))
            paid = (*fields["exchanges"], *fields["unused"])
            entries[job] = Entry(
                offset=offset,
                failed=fields["error"] is not None,
                passed=fields["passed"],
                cost=sum(exchange["reply"]["usage"]["cost"] or 0.0 for exchange in paid),
                suite=sys.intern(fields["suite"]),
            )
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{path}, line {number}, is damaged: {_reason(error)}. "
                "Delete that line, and resume the run to make it again."
            ) from None
        offset += len(line)
    return entries, offset


def record_in(line: bytes, path: Path) -> JobRecord:
    try:
        return decode(JobRecord, line)
    except ValueError as error:
        raise InputError(
            f"{path} holds a damaged record ({_reason(error)}), which begins {line[:120]!r}. "
            "Delete that line, and resume the run to make it again."
        ) from None


def _reason(error: Exception) -> str:
    return f"it has no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
