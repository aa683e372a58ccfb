"""Find, fetch and convert the weights that `embedded:...` names, and keep them as GGUF."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from falsework.errors import InputError, ModelError
from falsework.events import Notice, Progress, emit
from falsework.models.embedded import gguf_files
from falsework.models.embedded.header import read_header
from falsework.models.profile import parameters_in_name
from falsework.models.records import read_record, write_record
from falsework.storage import cache_folder, replacing

Report: TypeAlias = Callable[[Progress | None], None]
"""Called with progress, or with None while there is none. Raises if the work should stop."""

_UNFINISHED = "unfinished"
"""The folder in which files arrive. Those that are complete outlive a run that is stopped."""
_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/([^/].*\.gguf)|:(\w+))?")
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


@dataclass(frozen=True)
class WeightsSource:
    """A hub repository with, perhaps, the file or quantisation wanted; or a path."""

    place: str | Path
    choice: str = ""

    @property
    def folder(self) -> Path:
        """Where what is fetched or converted is kept."""
        if isinstance(self.place, str):
            name = f"{self.place}/{self.choice}".strip("/")
        else:
            files = [(path, path.stat()) for path in sorted(self.place.glob("*.*"))]
            state = repr([(path, stat.st_size, stat.st_mtime_ns) for path, stat in files])
            name = f"{self.place.name}/{hashlib.sha256(state.encode()).hexdigest()[:12]}"
        return cache_folder() / "models" / re.sub(r"[^\w.-]", "--", name)


DEFAULT = WeightsSource("HuggingFaceTB/SmolLM3-3B")
FALLBACK = WeightsSource("HuggingFaceTB/SmolLM2-1.7B-Instruct")
_EARLIER_DEFAULTS = (
    WeightsSource(
        "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", "qwen2.5-coder-1.5b-instruct-q4_k_m.gguf"
    ),
    FALLBACK,
)
_MEASURED_REVISIONS = {
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
}


def find_source(text: str) -> WeightsSource:
    """Return the source that the text after `embedded:` names.

    No text names the default, unless the user has only an earlier release's.
    """
    if not text:
        for source in (DEFAULT, *_EARLIER_DEFAULTS):
            if (source.folder / "ready.json").exists():
                return source
        return FALLBACK if _is_default_refused() else DEFAULT
    path = Path(text).expanduser().absolute()
    if path.exists():
        return WeightsSource(path)
    match = _HUB_ID.fullmatch(text)
    if match is None or match[1].endswith(".gguf") or ".." in text:
        raise InputError(
            f"{text} is neither a file or folder nor a hub id such as OWNER/NAME. "
            "Check what follows `embedded:`."
        )
    return WeightsSource(match[1], match[2] or match[3] or "")


def stored(source: WeightsSource) -> Path | None:
    """Return the GGUF file, if it is on this machine and complete."""
    if isinstance(source.place, Path):
        if source.place.is_file():
            return source.place
        if files := gguf_files.choose([path.name for path in source.place.iterdir()]):
            return source.place / files[0]
    folder = source.folder
    sizes = read_record(folder / "ready.json").get("sizes")
    if not sizes or not isinstance(sizes, dict):
        return None
    paths = {folder / name: size for name, size in sizes.items()}
    whole = all(path.is_file() and path.stat().st_size == size for path, size in paths.items())
    return min(paths) if whole else None


def parameter_count(source: WeightsSource) -> float | None:
    """Return the model's size, from its hub id or else from its weights. Nothing is fetched."""
    if isinstance(source.place, str):
        named = parameters_in_name(source.choice) or parameters_in_name(source.place)
        if named:
            return named
    first = stored(source)
    if first is None:
        return parameters_in_name(Path(source.place).name)
    return sum(read_header(part).parameters for part in gguf_files.parts_of(first))


def obtain(text: str, report: Report) -> Path:
    """Return the GGUF file that `text` names, fetching and converting it if need be."""
    source = find_source(text)
    if not text and source != DEFAULT and not _is_default_refused():
        emit(
            Notice(
                f"The embedded model is {source.place}, which you have. To change to today's "
                f"default, pass --model embedded:{DEFAULT.place} once. It downloads 6.2 GB."
            )
        )
    try:
        return stored(source) or _fetch_or_fall_back(source, not text, report)
    except OSError as error:
        raise ModelError(
            f"Could not store the weights of {source.place} in {cache_folder()} "
            f"({error.strerror or error}). "
            "Free some space and run again, set FALSEWORK_CACHE_DIR to another folder, or pass "
            "--model none."
        ) from error


def _refusal() -> Path:
    return cache_folder() / "models" / "default.json"


def _is_default_refused() -> bool:
    return read_record(_refusal()).get("refused") == DEFAULT.place


def _fetch_or_fall_back(source: WeightsSource, may_fall_back: bool, report: Report) -> Path:
    from falsework.models.embedded.hub import RefusedError

    try:
        return _fetch(source, report)
    except RefusedError:
        if not may_fall_back or source != DEFAULT:
            raise
    emit(
        Notice(
            f"The hub refused {DEFAULT.place}, so the embedded model is {FALLBACK.place} "
            "from now on. It is weaker at code."
        )
    )
    path = stored(FALLBACK) or _fetch(FALLBACK, report)
    write_record(_refusal(), refused=DEFAULT.place)
    return path


def _fetch(source: WeightsSource, report: Report) -> Path:
    folder = source.folder
    with _locked(folder, report):
        if path := stored(source):
            return path
        if (folder / "ready.json").exists():
            emit(
                Notice(f"The stored weights of {source.place} are damaged, and are fetched again.")
            )
        # Whatever is here was left by a run that died. The record is written last.
        _keep_only_downloads(folder)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            if isinstance(source.place, Path):
                paths = [_convert(source.place, source, report)]
            else:
                paths = _download(source.place, source, report)
            sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in paths}
            write_record(folder / "ready.json", sizes=sizes)
        except BaseException:
            _keep_only_downloads(folder)
            raise
        shutil.rmtree(folder / _UNFINISHED, ignore_errors=True)
        return min(paths)


def _keep_only_downloads(folder: Path) -> None:
    with suppress(OSError):
        for path in set(folder.iterdir()) - {folder / _UNFINISHED}:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        folder.rmdir()


@contextmanager
def _locked(folder: Path, report: Report) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder.parent / ".locks" / folder.name)
    with ExitStack() as stack:
        waiting = False
        while not lock.is_locked:
            try:
                stack.enter_context(lock.acquire(timeout=0.2))
            except Timeout:
                report(None)
                if not waiting:
                    emit(Notice("Another run is fetching the same weights. Waiting for it."))
                waiting = True
        yield


def _download(repository: str, source: WeightsSource, report: Report) -> list[Path]:
    """Fetch the repository's GGUF files, or else fetch and convert its safetensors."""
    from falsework.models.embedded import hub
    from falsework.models.embedded.convert import check_architecture
    from falsework.models.embedded.download import download_files

    folder = source.folder / _UNFINISHED
    is_one_file = gguf_files.is_whole(source.choice)
    files, revision = ([source.choice], None) if is_one_file else _files_and_revision(repository)
    fetch = partial(download_files, repository, folder=folder, report=report, revision=revision)
    if chosen := gguf_files.choose(files, source.choice):
        return [path.replace(source.folder / path.name) for path in fetch(chosen)]
    tensors = [file for file in files if re.fullmatch(r"model[^/]*\.safetensors", file)]
    if source.choice or not tensors or "config.json" not in files:
        wanted = f"{source.choice} GGUF file" if source.choice else "GGUF or safetensors model"
        raise ModelError(f"{repository} holds no {wanted}. Check its files on the hub.")
    needed = [file for file in _SETTINGS if file in files] + tensors
    if cached := hub.cached_folder(repository, needed, revision):
        return [_convert(cached, source, report)]
    fetch(needed[:1])
    with _discarded_if_unusable(folder):
        check_architecture(folder, repository)
    fetch(needed[1:], to_convert=True)
    # The repository may have changed since an earlier run, and every shard here is converted.
    for stale in set(folder.glob("*.safetensors")) - {folder / file for file in tensors}:
        stale.unlink()
    with _discarded_if_unusable(folder):
        return [_convert(folder, source, report)]


def _files_and_revision(repository: str) -> tuple[list[str], str | None]:
    """Return the files of the revision that was measured, or else of the latest."""
    from falsework.models.embedded import hub

    if revision := _MEASURED_REVISIONS.get(repository):
        with suppress(hub.RefusedError):
            return hub.list_files(repository, revision), revision
    files = hub.list_files(repository)
    if revision:
        emit(Notice(f"The hub lacks the measured revision of {repository}, so its latest is used."))
    return files, None


@contextmanager
def _discarded_if_unusable(folder: Path) -> Iterator[None]:
    try:
        yield
    except ModelError:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _convert(folder: Path, source: WeightsSource, report: Report) -> Path:
    from falsework.models.embedded.convert import check_architecture, convert

    check_architecture(folder, str(source.place))
    target = source.folder / "model.gguf"
    text = f"Converting {source.place}"
    with replacing(target) as draft:
        convert(folder, draft, lambda done, total: report(Progress(text, done, total, "tensors")))
    return target
