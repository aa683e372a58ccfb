"""Store what a run's jobs hand in, and tell listeners how far the run has come."""

from falsework.bench.runs import Exchange, JobKey, JobRecord, RunWriter
from falsework.events import Progress, emit


class Books:
    """Writes jobs' results to the run, and counts the jobs that the current stage still awaits."""

    def __init__(self, writer: RunWriter) -> None:
        self.writer = writer
        self._stage = ""
        self._waiting: set[JobKey] = set()
        self._total = 0

    def begin(self, stage: str, jobs: list[JobKey]) -> None:
        self._stage, self._waiting, self._total = stage, set(jobs), len(jobs)
        self._tell()

    @property
    def left(self) -> int:
        return len(self._waiting)

    def awaits(self, job: JobKey) -> bool:
        return job in self._waiting

    async def note(self, job: JobKey, exchange: Exchange) -> None:
        self.writer.note(job, exchange)

    async def add(self, record: JobRecord) -> None:
        self.enter(record)

    def enter(self, record: JobRecord) -> None:
        self.writer.add(record)
        if record.job in self._waiting:
            self._waiting.remove(record.job)
            self._tell()

    def _tell(self) -> None:
        if self._total:
            emit(Progress(self._stage, self._total - len(self._waiting), self._total, unit="jobs"))
