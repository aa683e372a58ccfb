"""Write a run so that a kill at any moment loses nothing that was finished."""

import hashlib
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from falsework.bench.runs.json_lines import MANIFEST, RECORDS, UNFINISHED, decode, encode
from falsework.bench.runs.reader import Entry, index, open_run, record_in
from falsework.bench.runs.records import Exchange, JobKey, JobRecord, Manifest
from falsework.errors import InputError
from falsework.storage import replacing, write_atomically

_LOCK = ".lock"
_SECONDS_BETWEEN_SYNCS = 5.0


class RunWriter:
    """The one process that may change a run. Use it as a context manager, from one thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest: Manifest | None = None
        self._path = folder / RECORDS
        self._entries: dict[JobKey, Entry] = {}
        self._synced = time.monotonic()

    def __enter__(self) -> Self:
        self._claim_folder()
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.folder / _LOCK, timeout=0))
            except Timeout:
                raise InputError(
                    f"Another process is writing to {self.folder}. "
                    "Wait for it to end, or choose another --out."
                ) from None
            if (self.folder / MANIFEST).exists():
                self.manifest = open_run(self.folder).manifest
            self._file = stack.enter_context(self._path.open("a+b"))
            self._file.seek(0)
            self._entries, self._end = index(self._file, self._path)
            self._file.truncate(self._end)
            self._sweep()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._stack:
            os.fsync(self._file.fileno())
            if kind is None:
                self._compact()

    @property
    def entries(self) -> Mapping[JobKey, Entry]:
        return self._entries

    def finished(self, job: JobKey) -> bool:
        """Return whether the job has a record without an error, judged or not."""
        return job in self._entries and not self._entries[job].failed

    def plan(self, manifest: Manifest) -> None:
        write_atomically(self.folder / MANIFEST, encode(manifest, indent=1))
        self.manifest = manifest

    def add(self, record: JobRecord) -> None:
        """Store a record in place of the job's earlier one and of its unfinished exchanges."""
        line = encode(record)
        self._file.write(line)
        self._file.flush()
        paid = (*record.exchanges, *record.unused)
        self._entries[JobKey(*map(sys.intern, record.job))] = Entry(
            offset=self._end,
            failed=record.error is not None,
            passed=record.passed,
            cost=sum(exchange.reply.usage.cost or 0.0 for exchange in paid),
            suite=sys.intern(record.suite),
        )
        self._end += len(line)
        self._unfinished(record.job).unlink(missing_ok=True)
        if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def record(self, job: JobKey) -> JobRecord:
        self._file.seek(self._entries[job].offset)
        return record_in(self._file.readline(), self._path)

    def note(self, job: JobKey, exchange: Exchange) -> None:
        """Keep a finished request of a job that is not finished."""
        with self._unfinished(job).open("ab") as file:
            # The newline in front parts it from a line that a kill cut short.
            file.write(b"\n" + encode(exchange))

    def paid(self, job: JobKey) -> tuple[Exchange, ...]:
        """Return every request of the job that has been answered so far."""
        record = self.record(job) if job in self._entries else None
        earlier = (*record.exchanges, *record.unused) if record else ()
        noted = (e for e in _exchanges(self._unfinished(job)) if e not in earlier)
        return (*earlier, *noted)

    def spent(self) -> float:
        """Return the US dollars spent on all the run's answers whose price is known."""
        noted = (e for path in (self.folder / UNFINISHED).iterdir() for e in _exchanges(path))
        recorded = sum(entry.cost for entry in self._entries.values())
        return recorded + sum(exchange.reply.usage.cost or 0.0 for exchange in noted)

    def _claim_folder(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file. Give --out a new or empty folder.")
        self.folder.mkdir(parents=True, exist_ok=True)
        has_records = self._path.exists() and self._path.stat().st_size
        if has_records and not (self.folder / MANIFEST).exists():
            raise InputError(
                f"{self.folder} holds {RECORDS} but no {MANIFEST}, so its settings are unknown. "
                "Restore the manifest, or choose another --out."
            )

    def _sweep(self) -> None:
        """Remove what a kill left between two steps of writing."""
        (self.folder / UNFINISHED).mkdir(exist_ok=True)
        for name in (MANIFEST, RECORDS):
            for partial in self.folder.glob(f".{name}.*.part"):
                partial.unlink()
        left = set((self.folder / UNFINISHED).iterdir())
        for job, entry in self._entries.items() if left else ():
            if not entry.failed and (path := self._unfinished(job)) in left:
                path.unlink()

    def _compact(self) -> None:
        """Leave one line for each job, in the order of the plan."""
        planned = self.manifest.jobs() if self.manifest else ()
        jobs = dict.fromkeys((*(job for job in planned if job in self._entries), *self._entries))
        with replacing(self._path) as partial, partial.open("wb") as compact:
            for job in jobs:
                self._file.seek(self._entries[job].offset)
                compact.write(self._file.readline())

    def _unfinished(self, job: JobKey) -> Path:
        name = hashlib.sha256(ascii(tuple(job)).encode()).hexdigest()[:32]
        return self.folder / UNFINISHED / f"{name}.jsonl"


def _exchanges(path: Path) -> Iterator[Exchange]:
    with suppress(FileNotFoundError):
        for line in path.read_bytes().split(b"\n"):
            with suppress(ValueError):
                yield decode(Exchange, line)
