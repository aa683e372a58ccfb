"""Files from the Hugging Face hub, with progress told as events."""

import io
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants, errors
from tqdm import tqdm  # type: ignore[import-untyped, unused-ignore]

from falsework.errors import ModelError
from falsework.models.causes import causes


class RefusedError(ModelError):
    """The hub answered, and does not offer the file."""


def list_files(repository: str) -> list[str]:
    with _explained(repository):
        return hub.list_repo_files(repository)


def cached_folder(repository: str, files: list[str]) -> Path | None:
    """Where other tools have already put all of these files, if they have."""
    found = [hub.try_to_load_from_cache(repository, file) for file in files]
    folders = {Path(path).parent if isinstance(path, str) else None for path in found}
    return folders.pop() if len(folders) == 1 else None


def download(
    repository: str, file: str, folder: Path, progress: Callable[[int, int | None], None]
) -> Path:
    class Bar(tqdm):  # type: ignore[misc, unused-ignore]
        def __init__(self, **settings: Any) -> None:
            total, initial = settings.get("total"), settings.get("initial", 0)
            super().__init__(total=total, initial=initial, file=io.StringIO(), disable=False)

        def display(self, *_: object, **__: object) -> None:
            """Draw nothing."""

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress(int(self.n), self.total and int(self.total))

    with _explained(repository):
        return Path(hub.hf_hub_download(repository, file, local_dir=folder, tqdm_class=Bar))


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    # Xet transfers report on two bars, and cannot be stopped from a progress callback.
    xet_disabled, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        yield
    except Exception as error:
        raise _explain(error, repository) from error
    finally:
        logger.setLevel(level)
        constants.HF_HUB_DISABLE_XET = xet_disabled


def _explain(error: Exception, repository: str) -> Exception:
    for cause in causes(error):
        if isinstance(cause, errors.HfHubHTTPError):
            status = cause.response.status_code
            if status in (401, 403, 404):
                return (ModelError if status == 401 else RefusedError)(
                    f"The Hugging Face hub does not offer {repository} (HTTP {status}). "
                    "Check the name, and set HF_TOKEN if the model is gated or private."
                )
    if type(error) is OSError and error.errno:
        return error
    reason = str(causes(error)[-1]).partition("\n")[0][:200] or type(error).__name__
    return ModelError(
        f"Could not fetch {repository} from the Hugging Face hub ({reason}). "
        "Check the network, or name a local file with --model embedded:PATH."
    )
