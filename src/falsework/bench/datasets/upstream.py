"""A dataset's files at a pinned commit, downloaded once and checked against known checksums."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from urllib.parse import quote

from falsework.errors import FalseworkError
from falsework.storage import cache_folder, write_atomically

_LARGEST_FILE = 50_000_000
_TIMEOUT = 60


@dataclass(frozen=True)
class Upstream:
    name: str
    repository: str
    commit: str
    host: str = "https://raw.githubusercontent.com"

    def checksums(self) -> Mapping[str, str]:
        """Return each file's SHA-256 by its path, from the listing beside this module."""
        listing = resources.files("falsework.bench.datasets") / f"{self.name}.sha256"
        rows = (line.split("  ", 1) for line in listing.read_text(encoding="utf-8").splitlines())
        return {path: digest for digest, path in rows}

    def fetch(self, prefix: str) -> list[Path]:
        """Return the files whose paths start with `prefix`, downloaded if missing or damaged."""
        wanted = {path: sha for path, sha in self.checksums().items() if path.startswith(prefix)}
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(self._file, wanted, wanted.values()))

    def _file(self, path: str, digest: str) -> Path:
        file = cache_folder() / "datasets" / f"{self.name}-{self.commit}" / path
        if file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == digest:
            return file
        url = f"{self.host}/{self.repository}/{self.commit}/{quote(path)}"
        advice = f"Clone {self.repository} from GitHub and pass it as --data."
        try:
            content = _download(url)
            if hashlib.sha256(content).hexdigest() != digest:
                raise FalseworkError(f"{url} does not match its checksum. {advice}")
            write_atomically(file, content)
        except OSError as error:
            raise FalseworkError(f"Could not download {url}: {error}. {advice}") from None
        return file


def _download(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            return bytes(response.read(_LARGEST_FILE))
    except HTTPException as error:
        raise OSError(f"the reply broke off ({type(error).__name__})") from None
