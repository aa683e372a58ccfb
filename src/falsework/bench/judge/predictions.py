"""Judge a file of predictions, a line at a time, taking up where a stopped run left off."""

import json
import os
from codecs import BOM_UTF8
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from filelock import FileLock, Timeout

from falsework.bench.datasets import DATASETS
from falsework.bench.datasets.items import require_language
from falsework.bench.judge.dataset_judge import Judge
from falsework.bench.judge.suites import VERSION
from falsework.bench.judge.verdicts import Judgement, Verdict
from falsework.cores import core_count
from falsework.errors import InputError
from falsework.events import Notice, emit
from falsework.languages import language_named

Line: TypeAlias = dict[str, Any]

_AHEAD = 256  # lines in hand, so that one slow program does not idle the other cores
_SPELLINGS = {"python3": "python", "c++": "cpp"}
_VERDICT_KEYS = frozenset(Judgement("accepted").as_json())


@dataclass
class Tally:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    resumed: int = 0
    """How many of the verdicts come from a stopped run."""
    refused: int = 0
    """Lines that were no prediction for this dataset. Each was reported as a `Notice`."""


def judge_file(
    dataset: str,
    data: Path | None,
    predictions: Path,
    out: Path,
    *,
    seed: int = 0,
    workers: int | None = None,
    confined: bool = True,
    progress: Callable[[Tally], None] = lambda _: None,
) -> Tally:
    """Judge each line of `predictions`, write it to `out` with its verdict, and return the counts.

    `out` appears only when it is complete. Until then the verdicts grow in a file beside it.
    """
    if dataset not in DATASETS:
        raise InputError(f"Unknown dataset {dataset!r}. Choose from: {', '.join(DATASETS)}.")
    tally = Tally()
    with ExitStack() as stack:
        source = stack.enter_context(_open_predictions(predictions, out))
        sink = stack.enter_context(_partial_output(out, f"{dataset}-{VERSION}-{seed}"))
        pool = ThreadPoolExecutor(workers or core_count())
        stack.callback(pool.shutdown, cancel_futures=True)
        judges: dict[str, Judge] = {}

        def judge_of(language: str) -> Judge:
            if language not in judges:  # entered after the pool, so that its jobs are killed first
                judge = Judge(dataset, language, data, seed, confined=confined)
                judges[language] = stack.enter_context(judge)
            return judges[language]

        waiting: deque[tuple[Line, Future[Judgement]]] = deque()

        def write_done(most_waiting: int) -> None:
            while waiting and (len(waiting) > most_waiting or waiting[0][1].done()):
                line, future = waiting.popleft()
                judgement = future.result()
                sink.write(json.dumps(line | judgement.as_json()).encode() + b"\n")
                sink.flush()
                tally.verdicts[judgement.verdict] += 1
                progress(tally)

        for line in _not_yet_judged(
            _valid_lines(source, predictions, judge_of, tally), sink, tally
        ):
            judge = judge_of(_language(line))
            waiting.append((line, pool.submit(judge.judge, line["slug"], line["code"])))
            write_done(_AHEAD)
        write_done(0)
    if not (tally.verdicts or tally.refused):
        emit(Notice(f"{predictions} holds no predictions."))
    return tally


def _open_predictions(predictions: Path, out: Path) -> BinaryIO:
    try:
        if out.exists() and (not out.is_file() or out.samefile(predictions)):
            raise InputError(f"Cannot write the verdicts to {out}. Give --out a file of its own.")
        return predictions.open("rb")
    except OSError as error:
        raise InputError(f"{predictions} cannot be read: {error.strerror}.") from None


@contextmanager
def _partial_output(out: Path, run: str) -> Iterator[BinaryIO]:
    """Yield the locked file in which verdicts grow. It becomes `out` if the block ends well."""
    out = out.resolve()
    partial = out.with_name(f"{out.name}.{run}.partial")
    lock = out.with_name(f".{out.name}.lock")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock, timeout=0), partial.open("a+b") as sink:
            try:
                yield sink
                os.fsync(sink.fileno())
                partial.replace(out)
            finally:
                if partial.exists() and not partial.stat().st_size:
                    partial.unlink()
                lock.unlink(missing_ok=True)
    except Timeout:
        raise InputError(f"Another run is writing {out}. Wait, or give another --out.") from None
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from None


def _valid_lines(
    source: BinaryIO, name: Path, judge_of: Callable[[str], Judge], tally: Tally
) -> Iterator[Line]:
    """Yield the predictions without any earlier verdict, and report each line that is none."""

    def refuse(number: int, error: InputError) -> None:
        tally.refused += 1
        emit(Notice(f"{name}, line {number}: {error}"))

    for number, raw in enumerate(_rows(source), 1):
        if not raw.strip():
            continue
        try:
            line = _parsed(raw)
        except InputError as error:
            refuse(number, error)
            continue
        judge = judge_of(_language(line))  # a dataset that cannot be loaded ends the run
        try:
            judge.require(line["slug"])
        except InputError as error:
            refuse(number, error)
            continue
        yield {key: value for key, value in line.items() if key not in _VERDICT_KEYS}


def _rows(source: BinaryIO) -> Iterator[bytes]:
    """Yield the file's lines, or the members of the one JSON array that it holds."""
    rows = [source.readline()]
    if rows[0].removeprefix(BOM_UTF8).lstrip().startswith(b"["):
        rows += source
        with suppress(ValueError, RecursionError):
            rows = [json.dumps(member).encode() for member in json.loads(b"".join(rows))]
    return chain(rows, source)


def _parsed(raw: bytes) -> Line:
    try:
        line = json.loads(raw.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise InputError("not JSON in UTF-8. Write one object a line.") from None
    if not isinstance(line, dict):
        raise InputError('not an object with "id", "slug", "language" and "code".')
    for key in ("slug", "language", "code"):
        if not isinstance(line.get(key), str):
            raise InputError(f'"{key}" is missing, or is not a string.')
    require_language(_language(line))
    language_named(_language(line))
    return line


def _language(line: Line) -> str:
    name = str(line["language"]).strip().lower()
    return _SPELLINGS.get(name, name)


def _not_yet_judged(lines: Iterator[Line], sink: BinaryIO, tally: Tally) -> Iterator[Line]:
    """Skip the lines whose verdicts stand at the start of `sink`, and cut off what follows them."""
    sink.seek(0)
    end, rest = 0, []
    for line in lines:
        verdict = _earlier_verdict(sink.readline(), line)
        if verdict is None:
            rest = [line]
            break
        end = sink.tell()
        tally.verdicts[verdict] += 1
        tally.resumed += 1
    sink.seek(end)
    sink.truncate()
    return chain(rest, lines)


def _earlier_verdict(raw: bytes, line: Line) -> Verdict | None:
    """Return the verdict in a stopped run's line, if that is whole and is for this prediction."""
    try:
        earlier = json.loads(raw)
        same = {key: value for key, value in earlier.items() if key not in _VERDICT_KEYS} == line
        verdict: Verdict = earlier["verdict"]
    except (ValueError, AttributeError, KeyError):
        return None
    return verdict if same and raw.endswith(b"\n") and verdict != "judge-error" else None
