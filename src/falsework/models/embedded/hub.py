"""List, look up and download files of the Hugging Face hub, with errors that users can act on."""

import io
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from tqdm import tqdm  # type: ignore[import-untyped, unused-ignore]

from falsework.errors import ModelError, UnreachableError
from falsework.models.causes import causes


class RefusedError(ModelError):
    """The hub answered, and does not offer the file."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    size: int
    etag: str
    revision: str | None = None


def list_files(repository: str, revision: str | None = None) -> list[str]:
    """Return the repository's paths, less any that would lead out of a folder."""
    with _explained(repository):
        paths = map(PurePosixPath, hub.list_repo_files(repository, revision=revision))
        return [str(path) for path in paths if not path.is_absolute() and ".." not in path.parts]


def cached_folder(repository: str, files: list[str], revision: str | None) -> Path | None:
    """Return the folder in the hub's own cache that holds all of these files, if there is one."""
    found = [hub.try_to_load_from_cache(repository, file, revision=revision) for file in files]
    folders = {Path(path).parent if isinstance(path, str) else None for path in found}
    return folders.pop() if len(folders) == 1 else None


def look_up(repository: str, name: str, revision: str | None) -> HubFile:
    """Return a file's size and version, without downloading it."""
    with _explained(repository):
        about = hub.get_hf_file_metadata(hub.hf_hub_url(repository, name, revision=revision))
        if not (about.commit_hash and about.etag):
            raise ValueError("the answer came from something else, such as a login page")
    return HubFile(repository, name, about.size or 0, about.etag, revision)


def download(file: HubFile, folder: Path, progress: Callable[[int], None]) -> Path:
    """Download `file` into `folder` unless it is there, calling `progress` with the bytes done."""
    with _explained(file.repository):
        bar = _reporting_bar(progress)
        hub.hf_hub_download(
            file.repository, file.name, revision=file.revision, local_dir=folder, tqdm_class=bar
        )
    return folder / file.name


def _reporting_bar(progress: Callable[[int], None]) -> Any:
    """Return a tqdm class that draws nothing and reports to `progress`.

    The hub's Xet client keeps two bars for one file, and updates them from threads of its own.
    """
    context = copy_context()
    furthest = 0

    class Bar(tqdm):  # type: ignore[misc, unused-ignore]
        def __init__(self, **settings: Any) -> None:
            super().__init__(total=settings.get("total"), file=io.StringIO(), disable=False)

        def update(self, n: float | None = 1) -> None:
            nonlocal furthest
            super().update(n)
            furthest = max(furthest, int(self.n))
            context.copy().run(progress, furthest)

    return Bar


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    """Silence the hub's log, and turn its exceptions into ours."""
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    except Exception as error:
        raise _explain(error, repository) from error
    finally:
        logger.setLevel(level)


def _explain(error: Exception, repository: str) -> Exception:
    for cause in causes(error):
        if isinstance(cause, errors.HfHubHTTPError):
            status = cause.response.status_code
            if status in (401, 403, 404):
                return (ModelError if status == 401 else RefusedError)(
                    f"The Hugging Face hub does not offer {repository} (HTTP {status}). "
                    "Check the name, and set HF_TOKEN if the model is gated or private."
                )
    if isinstance(error, OSError) and error.errno:
        return error
    reason = str(causes(error)[-1]).partition("\n")[0][:200] or type(error).__name__
    if hub.is_offline_mode():
        reason = "HF_HUB_OFFLINE is set"
    return UnreachableError(
        f"Could not fetch {repository} from the Hugging Face hub ({reason}). Check the network "
        "and run again, name a local file with --model embedded:PATH, or pass --model none."
    )
